"""Functions that make signals, of the kinds that MyHDL converts correctly."""

from __future__ import annotations

from typing import Any

from myhdl import Signal, intbv, modbv

Wire = Any
"""A `Wire` is a MyHDL signal."""
Block = Any
"""A `Block` is what a MyHDL block returns: its processes and inner blocks."""


def bit() -> Wire:
    """Return a new signal of one bit."""
    return Signal(False)


def unsigned(bits: int) -> Wire:
    """Return a new unsigned signal, which wraps when it overflows."""
    return Signal(modbv(0)[bits:])


def signed(bits: int, *, wraps: bool = False) -> Wire:
    """Return a new two's-complement signal. An overflow stops a simulation, unless it `wraps`.

    For a sum to wrap in the exported VHDL too, all of its terms must be as wide as the result.
    """
    kind = modbv if wraps else intbv
    return Signal(kind(0, min=-(2 ** (bits - 1)), max=2 ** (bits - 1)))


def is_signed(wire: Wire) -> bool:
    """Return whether a signal can hold a negative number."""
    return bool(wire.min is not None and wire.min < 0)


def counter(count: int) -> Wire:
    """Return a new unsigned signal that is just wide enough to hold 0 to count - 1."""
    return unsigned(max(1, (count - 1).bit_length()))


def like(wire: Wire, *, unread: bool = False) -> Wire:
    """Return a new signal with the width and sign of `wire`.

    Set `unread` if nothing will read it, so that the conversion does not object.
    """
    if isinstance(wire.val, bool):
        new = bit()
    else:
        new = signed(len(wire)) if is_signed(wire) else unsigned(len(wire))
    if unread:
        new.read = True
    return new


def named(name: str, inner: Block) -> Block:
    """Name a block, and return it. In HDL the name, which may be empty, prefixes its signals'
    names.
    """
    inner.name = name or None
    return inner
