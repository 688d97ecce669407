"""`@module` and its instances, which keep a design's hierarchy in Verilog and VHDL.

MyHDL itself flattens every design into one module.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from myhdl import _block

from .signals import Block, Wire

Definer = Callable[..., tuple[Any, ...]]
"""A function that converts a block for these arguments, and returns those of its `Instance`."""

_definer: ContextVar[Definer | None] = ContextVar("definer", default=None)


class _Module(_block.block_decorator):
    """The decorator behind `@module`. A call gives an `Instance` in an export, and else a block."""

    def __call__(self, *args: Any, **kwargs: Any) -> Block:
        define = _definer.get()
        if define:
            return Instance(*define(self.func, *args, **kwargs))
        # This is all that the base class does. A call to it would hide the parent from MyHDL.
        name = _block._uniqueify_name(f"{self.func.__name__}{self.calls}")
        self.calls += 1
        source = self.srcfile, self.srcline
        return _block._Block(self.func, self, name, *source, False, *args, **kwargs)


def module(function: Callable[..., Block]) -> Any:
    """Decorate a block, as MyHDL's `@block` does, so that it stays a module in an export.

    docs/circuit.md says how the arguments become ports, and the docstring comments.
    """
    return _Module(function)


@contextmanager
def defined_by(define: Definer) -> Iterator[None]:
    """Make every call of a `@module` go to `define`, and give an `Instance`, while this lasts."""
    token = _definer.set(define)
    try:
        yield
    finally:
        _definer.reset(token)


class Instance(_block._Block):
    """An instance of a separately converted module, with `wires` connected to its ports by name.

    To MyHDL it is a block with nothing inside, so it cannot be simulated. MyHDL finds a block's
    parent a fixed number of calls up, so the function that makes this must be called by the parent
    itself.
    """

    def __init__(
        self,
        module: str,
        name: str,
        wires: Mapping[str, Wire],
        inputs: Collection[str],
        parameters: Mapping[str, int],
    ) -> None:
        self.module, self.name, self.parameters = module, name, parameters
        self.wires, self.inputs = wires, inputs
        self.label = ""
        self.callinfo = _block._getCallInfo()
        self.modctxt, self.callername = self.callinfo.modctxt, self.callinfo.name
        self.subs: list[Block] = []


def module_instance(
    module: str, label: str, wires: Mapping[str, Wire], inputs: Collection[str]
) -> Block:
    """Return an instance, called `label`, of a module that is in another file."""
    instance = Instance(module, label, wires, inputs, {})
    instance.label = label
    return instance
