"""`@module`: a block that stays a module of its own in exported Verilog and VHDL."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from myhdl import _block

from .signals import Block, Wire

Definer = Callable[..., tuple[Any, ...]]
"""Takes a block and its arguments, converts it, and returns the arguments of its `Instance`."""

_definer: ContextVar[Definer | None] = ContextVar("definer", default=None)


class _Module(_block.block_decorator):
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
    """Use it in place of MyHDL's `@block`, which it equals everywhere but in an export.

    docs/circuit.md says how the arguments become ports, and the docstring comments.
    """
    return _Module(function)


@contextmanager
def defined_by(define: Definer) -> Iterator[None]:
    """While this lasts, a call of a module gives an instance of what `define` makes of it."""
    token = _definer.set(define)
    try:
        yield
    finally:
        _definer.reset(token)


class Instance(_block._Block):
    """Connects `wires` to the module's ports, by name. MyHDL's own simulator sees nothing here.

    To MyHDL it is a block with nothing inside. MyHDL finds a block's parent a fixed number of
    calls up, so the function that makes this must be called by the parent itself.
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
    """An instance of a module that is in another file."""
    instance = Instance(module, label, wires, inputs, {})
    instance.label = label
    return instance
