"""Plain functions that look inside MyHDL, for the code outside this folder that needs to.

MyHDL has no public way to do any of this. Its version is pinned, and only this folder may use its
private names, so a new version has one place to check.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from myhdl import _simulator
from myhdl._always import _Always
from myhdl._always_comb import _AlwaysComb
from myhdl._instance import _Instantiator
from myhdl._util import _flatten

ProcessKind = Literal["generator", "combinational", "clocked", "other"]


@contextmanager
def temporary_signals() -> Iterator[None]:
    """Let go of the signals that are made in this `with` block, which MyHDL would keep for ever."""
    known = len(_simulator._signals)
    try:
        yield
    finally:
        del _simulator._signals[known:]


def enum_number(item: Any) -> int:
    """Return the position of an item in its MyHDL `enum`, from 0."""
    return int(item._index)


def local_variables(block: Any) -> dict[str, Any]:
    """Return what the function that made a block had in its variables: signals, blocks and more."""
    return dict(block.symdict)


def function_name(block: Any) -> str:
    """Return the name of the function that made a block, such as `update_unit`."""
    return str(block.func.__name__)


def inner_blocks(block: Any) -> list[Any]:
    """Return the blocks that stand directly inside a block, without its processes."""
    return [part for part in _flatten(block.subs) if hasattr(part, "subs")]


def processes_inside(block: Any, clk: Any) -> Iterator[tuple[ProcessKind, Callable[[], Any]]]:
    """Yield the kind and the function of each process, at any depth inside a block.

    A process counts as clocked only if the rising edge of `clk` alone wakes it.
    """
    for part in _flatten(block.subs):
        if hasattr(part, "subs"):
            yield from processes_inside(part, clk)
        elif type(part) is _Instantiator:
            yield "generator", part.genfunc
        elif type(part) is _AlwaysComb:
            yield "combinational", part.func
        elif type(part) is _Always and list(map(id, part.senslist)) == [id(clk.posedge)]:
            yield "clocked", part.func
        else:
            yield "other", part.genfunc
