"""Small blocks, such as constants and comparators, written so that MyHDL converts them correctly.

Written in the obvious way, they would silently give wrong HDL. docs/circuit.md lists the faults.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from myhdl import always_comb, block, concat, delay, instance, intbv

from .signals import Block, Wire, is_signed, like, named, unsigned


def verilog_number(wire: Wire, value: int) -> str:
    """Write a value as a Verilog literal of this signal's width and sign."""
    if isinstance(wire.val, bool):
        return f"1'b{value:d}"
    if wire.min < 0:
        sign = "-" if value < 0 else ""
        return f"{sign}{len(wire)}'sd{abs(value)}"
    return f"{len(wire)}'d{value % wire.max}"


def vhdl_number(wire: Wire, value: int) -> str:
    """Write a value as a VHDL literal of this signal's type."""
    if isinstance(wire.val, bool):
        return f"'{value:d}'"
    # VHDL's integers have only 32 bits, so a larger value is written as a string of bits.
    if wire.min <= value < wire.max and abs(value) < 1 << 31:
        return f"to_{'signed' if wire.min < 0 else 'unsigned'}({value:d}, {len(wire)})"
    return f'"{value % (1 << len(wire)):0{len(wire)}b}"'


@block
def constant(out: Wire, value: int) -> Block:
    """A driver that holds `out` at a value of any width."""
    verilog, vhdl = verilog_number(out, value), vhdl_number(out, value)  # noqa: F841
    out.driven = "wire"

    @instance
    def drive() -> Any:
        out.next = value
        yield delay(0)

    return drive


constant.verilog_code = "assign $out = $verilog;"
constant.vhdl_code = "$out <= $vhdl;"


@block
def copy(source: Wire, out: Wire) -> Block:
    """A wire from `source` to `out`, which extends the number if `out` is wider."""

    @always_comb
    def same() -> None:
        out.next = source

    @always_comb
    def wider() -> None:
        out.next = source * 1  # Verilator's lint objects to a silent extension

    return same if len(out) == len(source) else wider


@block
def discard(source: Wire) -> Block:
    """Mark a signal as unread on purpose, wholly or in part, so that lint tools do not warn of it.

    The signal is copied to one called `unused`, a name that they ignore.
    """
    unused = like(source, unread=True)
    return copy(source, unused)


@block
def field(bus: Wire, low: int, bits: int, out: Wire, is_signed: bool = False) -> Block:
    """Wires that take `bits` bits of a bus, from bit `low` up, and extend them to fill `out`."""
    high = low + bits
    if isinstance(out.val, bool):

        @always_comb
        def pick() -> None:
            out.next = bus[low]

    elif is_signed and bits == len(out):

        @always_comb
        def pick() -> None:
            out.next = bus[high:low].signed()

    elif not is_signed:

        @always_comb
        def pick() -> None:
            out.next = bus[high:low] * 1

    elif bits > 1:

        @always_comb
        def pick() -> None:
            out.next = bus[high:low].signed() * 1

    else:  # VHDL cannot multiply a one-bit signed number by 1
        width, ones = len(out), (1 << len(out)) - 1

        @always_comb
        def pick() -> None:
            out.next = intbv(ones)[width:].signed() if bus[low] else intbv(0)[width:].signed()

    return pick


@block
def _bits_of(source: Wire, out: Wire) -> Block:
    """Wires that copy the bits of any signal, signed or not, to an unsigned word."""
    width = len(source)

    @always_comb
    def word() -> None:
        out.next = source[width:]

    @always_comb
    def single() -> None:
        out.next[0] = source

    return single if isinstance(source.val, bool) else word


class _Concatenation:
    """The Verilog or VHDL statement that concatenates several signals into one bus.

    Its text is made only when it is printed, as the signals have no names before that.
    """

    def __init__(self, parts: Sequence[Wire], bus: Wire, lang: str) -> None:
        self.parts, self.bus, self.lang = parts[::-1], bus, lang

    def __str__(self) -> str:
        bus, names = self.bus._name, [part._name for part in self.parts]
        if self.lang == "verilog":
            joined = "{" + ", ".join(names) + "}" if len(names) > 1 else names[0]
            return f"assign {bus} = {joined};"
        if len(names) == 1 and isinstance(self.parts[0].val, bool):
            return f"{bus}(0) <= {names[0]};"
        words = (f"unsigned({p._name})" if is_signed(p) else p._name for p in self.parts)
        return f"{bus} <= {' & '.join(words)};"


@block
def join(parts: Sequence[Wire], bus: Wire) -> Block:
    """Wires that lay the parts side by side on an unsigned bus, the first in the low bits."""
    verilog = _Concatenation(parts, bus, "verilog")  # noqa: F841
    vhdl = _Concatenation(parts, bus, "vhdl")  # noqa: F841
    bus.driven = "wire"
    for index in range(len(parts)):  # MyHDL would name a signal after a variable that held it
        parts[index].read = True
    return named("halves", _join_halves(parts, bus))


join.verilog_code = "$verilog"
join.vhdl_code = "$vhdl"


@block
def _join_halves(parts: Sequence[Wire], bus: Wire) -> Block:
    """Lay `parts` side by side on `bus` in a simulation, by joining each half and then the two.

    It is recursive because a MyHDL process cannot read a varying number of signals.
    """
    if len(parts) == 1:
        return named("part", _bits_of(parts[0], bus))
    half = len(parts) // 2
    low, high = unsigned(sum(map(len, parts[:half]))), unsigned(sum(map(len, parts[half:])))

    @always_comb
    def both() -> None:
        bus.next = concat(high, low)

    lower, upper = _join_halves(parts[:half], low), _join_halves(parts[half:], high)
    return named("lo", lower), named("hi", upper), both


@block
def at_most(value: Wire, limit: int, out: Wire) -> Block:
    """A comparator with a constant: out = value <= limit, for an unsigned value."""
    if limit >= value.max - 1:
        return constant(out, True)

    @always_comb
    def compare() -> None:
        out.next = value <= limit

    return compare


@block
def at_least(value: Wire, limit: int, out: Wire) -> Block:
    """A comparator with any constant: out = value >= limit, for a signed value."""
    if not value.min < limit < value.max:
        return constant(out, limit <= value.min)
    threshold = like(value)  # a signal, as MyHDL garbles a number of 2**30 or more

    @always_comb
    def not_negative() -> None:
        out.next = value >= 0

    @always_comb
    def positive() -> None:
        # The sign and an OR tell this, with no carry chain.
        out.next = value >= 0 and value != 0

    @always_comb
    def compare() -> None:
        out.next = value >= threshold

    if limit == 0:
        return not_negative
    if limit == 1:
        return positive
    return compare, constant(threshold, limit)
