"""The signals and small blocks that the circuits are made of.

Those that have to work around MyHDL are written in `conversion/`, and offered here with the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from myhdl import always, always_comb, block

from .conversion.modules import module
from .conversion.rom import rom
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

    return logic if places else copy(source, out)


@block
def register(clk: Wire, source: Wire, out: Wire) -> Block:
    """out = source, one clock later."""

    @always(clk.posedge)
    def hold() -> None:
        out.next = source

    return hold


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
    """Combine the leaves in pairs. With a clock, each of the `tree_depth` levels is registered."""
    blocks = []
    level = tuple(leaves)
    for depth in range(tree_depth(len(leaves))):
        nodes = tuple(like(out) for _ in level[::2])
        for n in range(len(nodes)):
            pair = level[2 * n : 2 * n + 2]
            blocks.append(named(f"n{depth}x{n}", _node(combine, pair, nodes[n], clk)))
        level = nodes
    return *blocks, named("root", copy(level[0], out))


@block
def _node(
    combine: Callable[[Wire, Wire, Wire], Block], pair: Sequence[Wire], out: Wire, clk: Wire
) -> Block:
    if len(pair) == 1:
        return copy(pair[0], out) if clk is None else register(clk, pair[0], out)
    if clk is None:
        return named("pair", combine(pair[0], pair[1], out))
    early = like(out)
    return named("pair", combine(pair[0], pair[1], early)), register(clk, early, out)
