"""The signals and small blocks that the circuits are made of.

Those that have to work around MyHDL are written in `conversion/`, and offered here with the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from myhdl import always, always_comb, block

from .conversion.memories import rom
from .conversion.modules import module
from .conversion.safe_forms import at_least, at_most, constant, copy, discard, field, join
from .conversion.signals import Block, Wire, bit, counter, like, named, signed, unsigned

__all__ = [
    "Block",
    "Wire",
    "add",
    "at_least",
    "at_most",
    "bit",
    "both",
    "constant",
    "copy",
    "counter",
    "delayed",
    "discard",
    "either",
    "field",
    "flag",
    "join",
    "like",
    "module",
    "named",
    "register",
    "rom",
    "shifted",
    "signed",
    "tree",
    "tree_depth",
    "unsigned",
]


@block
def shifted(source: Wire, places: int, out: Wire) -> Block:
    """out = source * 2**places. Both are equally wide, and the result must fit."""

    @always_comb
    def logic() -> None:
        out.next = source << places

    return logic


@block
def register(clk: Wire, source: Wire, out: Wire) -> Block:
    """out = source, one clock later."""

    @always(clk.posedge)
    def hold() -> None:
        out.next = source

    return hold


@block
def delayed(clk: Wire, source: Wire, out: Wire, clocks: int) -> Block:
    """out = source, so many clocks later."""
    stages = (source, *(like(out) for _ in range(clocks - 1)), out)
    return [named(f"stage{n + 1}", register(clk, stages[n], stages[n + 1])) for n in range(clocks)]


@block
def flag(clk: Wire, reset: Wire, enable: Wire, source: Wire, out: Wire) -> Block:
    """A one-bit register with reset and enable, unless `out` is None."""
    if out is None:
        return discard(source)

    @always(clk.posedge)
    def hold() -> None:
        if reset:
            out.next = False
        elif enable:
            out.next = source

    return hold


@block
def add(a: Wire, b: Wire, out: Wire) -> Block:
    @always_comb
    def logic() -> None:
        out.next = a + b

    return logic


@block
def either(a: Wire, b: Wire, out: Wire) -> Block:
    @always_comb
    def logic() -> None:
        out.next = a or b

    return logic


@block
def both(a: Wire, b: Wire, out: Wire) -> Block:
    @always_comb
    def logic() -> None:
        out.next = a and b

    return logic


def tree_depth(leaves: int) -> int:
    return (leaves - 1).bit_length()


@block
def tree(
    combine: Callable[[Wire, Wire, Wire], Block],
    leaves: Sequence[Wire],
    out: Wire,
    clk: Wire = None,
) -> Block:
    """Combine the leaves, which are as wide as `out`, in pairs.

    With a clock, each of the `tree_depth` levels is registered.
    """
    if len(leaves) == 1:
        return copy(leaves[0], out)
    pairs, nodes = _pair_up(leaves, out, is_clocked=clk is not None)
    return [named(f"node{n}", _node(combine, pairs[n], nodes[n], clk)) for n in range(len(nodes))]


def _pair_up(
    leaves: Sequence[Wire], root: Wire, is_clocked: bool
) -> tuple[list[Sequence[Wire]], tuple[Wire, ...]]:
    """A tree's nodes, and what feeds each. An odd signal needs a node only to be delayed."""
    pairs: list[Sequence[Wire]] = []
    nodes, level = [], list(leaves)
    while len(level) > 1:
        above = []
        for n in range(0, len(level), 2):
            pair = level[n : n + 2]
            if len(pair) == 1 and not is_clocked:
                above.append(pair[0])
            else:
                pairs.append(pair)
                nodes.append(root if len(level) == 2 else like(root))
                above.append(nodes[-1])
        level = above
    return pairs, tuple(nodes)


@block
def _node(
    combine: Callable[[Wire, Wire, Wire], Block], pair: Sequence[Wire], out: Wire, clk: Wire
) -> Block:
    if clk is None:
        return combine(pair[0], pair[1], out)
    if len(pair) == 1:
        return register(clk, pair[0], out)
    combined = like(out)
    return combine(pair[0], pair[1], combined), register(clk, combined, out)
