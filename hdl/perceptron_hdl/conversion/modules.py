"""`@module`: a block that stays a module of its own in exported Verilog and VHDL."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from myhdl import _block

from .instances import Instance
from .signals import Block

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
