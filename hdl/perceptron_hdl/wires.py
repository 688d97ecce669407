"""The signals and small blocks that every circuit is made of.

Some have to work around MyHDL's converter. They are written in `conversion/`, and this module
offers them with the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from myhdl import always, always_comb, block

from .conversion.memories import ram, rom
from .conversion.modules import module
from .conversion.safe_forms import at_least, at_most, constant, copy, discard, field, join
from .conversion.signals import Block, Wire, bit, counter, is_signed, like, named, signed, unsigned

# The names from conversion/ that this module passes on.
__all__ = [
    "Block",
    "Wire",
    "at_least",
    "at_most",
    "bit",
    "constant",
    "copy",
    "counter",
    "discard",
    "field",
    "is_signed",
    "join",
    "like",
    "module",
    "named",
    "ram",
    "rom",
    "signed",
    "unsigned",
]


@block
def add(a: Wire, b: Wire, out: Wire) -> Block:
    """An adder: out = a + b."""

    @always_comb
    def logic() -> None:
        out.next = a + b

    return logic


@block
def either(a: Wire, b: Wire, out: Wire) -> Block:
    """An OR gate, for two bits or for two words of one width."""

    @always_comb
    def logic() -> None:
        out.next = a | b

    return logic


@block
def both(a: Wire, b: Wire, out: Wire) -> Block:
    """An AND gate for two bits."""

    @always_comb
    def logic() -> None:
        out.next = a and b

    return logic


@block
def gated(enable: Wire, source: Wire, out: Wire) -> Block:
    """A gate that passes the word `source` to `out` while `enable` is high, and otherwise 0."""

    @always_comb
    def logic() -> None:
        if enable:
            out.next = source
        else:
            out.next = 0

    return logic


@block
def shifted(source: Wire, places: int, out: Wire) -> Block:
    """A shift to the left: out = source * 2**places. Both are as wide, and the result must fit."""

    @always_comb
    def logic() -> None:
        out.next = source << places

    return logic


@block
def split(word: Wire, parts: Sequence[Wire]) -> Block:
    """Wires that cut a word into `parts`, the first from the low bits. It undoes `join`."""
    blocks, low = [], 0
    for n in range(len(parts)):
        bits = len(parts[n])
        blocks.append(named(f"part{n}", field(word, low, bits, parts[n], is_signed(parts[n]))))
        low += bits
    return blocks


@block
def register(clk: Wire, source: Wire, out: Wire, enable: Wire = True) -> Block:
    """A register with no reset. `out` takes `source` at each edge at which `enable` is high."""

    @always(clk.posedge)
    def hold() -> None:
        if enable:
            out.next = source

    return hold


@block
def flag(clk: Wire, reset: Wire, enable: Wire, source: Wire, out: Wire) -> Block:
    """A one-bit register with a reset and an enable."""

    @always(clk.posedge)
    def hold() -> None:
        if reset:
            out.next = False
        elif enable:
            out.next = source

    return hold


@block
def delayed(clk: Wire, source: Wire, out: Wire, clocks: int) -> Block:
    """A chain of registers that makes `out` follow `source` this many `clocks` later."""
    stages = (source, *(like(out) for _ in range(clocks - 1)), out)
    return [named(f"stage{n + 1}", register(clk, stages[n], stages[n + 1])) for n in range(clocks)]


@block
def history(clk: Wire, reset: Wire, event: Wire, recent: Wire) -> Block:
    """A shift register that remembers a bit: bit n of `recent` is `event`, n + 1 clocks ago."""

    @always(clk.posedge)
    def shift() -> None:
        if reset:
            recent.next = 0
        else:
            recent.next = recent << 1
            recent.next[0] = event

    return shift


@block
def wrapping_counter(
    clk: Wire, reset: Wire, step: Wire, count: Wire, last: int, first: int = 0
) -> Block:
    """A counter that adds 1 at each `step`, and goes from `last` to 0. A reset sets `first`."""

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            count.next = first
        elif step:
            if count == last:
                count.next = 0
            else:
                count.next = count + 1

    return advance


def tree_depth(leaves: int) -> int:
    """Return how many levels a `tree` with this many leaves has."""
    return (leaves - 1).bit_length()


@block
def tree(
    combine: Callable[[Wire, Wire, Wire], Block],
    leaves: Sequence[Wire],
    out: Wire,
    clk: Wire = None,
) -> Block:
    """A tree of `combine` blocks, such as adders, that reduces the leaves to `out` in pairs.

    The leaves are as wide as `out`. With a clock, each level ends in a register.
    """
    if len(leaves) == 1:
        return copy(leaves[0], out)
    pairs, nodes = _pair_up(leaves, out, is_clocked=clk is not None)
    return [named(f"node{n}", _node(combine, pairs[n], nodes[n], clk)) for n in range(len(nodes))]


def _pair_up(
    leaves: Sequence[Wire], root: Wire, is_clocked: bool
) -> tuple[list[Sequence[Wire]], tuple[Wire, ...]]:
    """Plan a binary tree over `leaves`: return each node's inputs, and each node's output."""
    pairs: list[Sequence[Wire]] = []
    nodes, level = [], list(leaves)
    while len(level) > 1:
        above = []
        for n in range(0, len(level), 2):
            pair = level[n : n + 2]
            # A signal left over at the end of a level needs a node only if it must be delayed.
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
    """One node of a binary tree combines two signals, or delays a lone signal by a clock."""
    if clk is None:
        return combine(pair[0], pair[1], out)
    if len(pair) == 1:
        return register(clk, pair[0], out)
    combined = like(out)
    return combine(pair[0], pair[1], combined), register(clk, combined, out)
