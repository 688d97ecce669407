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
    """The decorator behind `@module`.

    During an export, calling the decorated function gives an `Instance` of a separate module. At
    other times it gives an ordinary MyHDL block.
    """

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

    The function `hold` becomes the module `perceptron_hold`, written once. Arguments that give
    other logic make `perceptron_hold_2`. `named("w1", hold(...))` is the instance `u_w1`.

    - A signal among the arguments is a port: an output if the block drives it, and left out if the
      block does not use it. Verilator's lint objects unless every bit of an input is read.
    - A bundle `sample` gives the ports `sample_valid` and so on. A tuple `weights` gives `weight0`
      and so on, but a process cannot index it.
    - An `int` that a process uses is a constant in capitals, or a parameter if it is an argument.
    - A signal that `wires.constant` drives is a constant in capitals. A condition that it settles,
      or that a Python bool does, is left out.
    - A plain `@block` inside is flattened, with its name in front of its signals. The first
      paragraph of its docstring becomes a comment, and so do comment lines in a process.

    The docstring is the module's comment, with fields such as {design.weight_format} filled in.
    Its list under `Ports:` gives the comment beside each port, as in `weight_register`. A bundle's
    class can have such a list too, and the standard ports need no entry.
    """
    return _Module(function)


@contextmanager
def defined_by(define: Definer) -> Iterator[None]:
    """Inside this `with` block, have `define` convert each `@module` block that is called.

    The call then returns an `Instance` of the converted module.
    """
    token = _definer.set(define)
    try:
        yield
    finally:
        _definer.reset(token)


class Instance(_block._Block):
    """An instance of a separately converted module, with `wires` connected to its ports by name.

    It is only for export. To MyHDL it is an empty block, so it cannot be simulated.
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
        # MyHDL finds the enclosing block by going a fixed number of calls up the stack. So that
        # block must directly call the function that makes the instance.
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
