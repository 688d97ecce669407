"""The kinds of signal that MyHDL converts correctly."""

from __future__ import annotations

from typing import Any

from myhdl import Signal, intbv, modbv

Wire = Any
"""A MyHDL signal."""
Block = Any
"""What a MyHDL block returns: processes and instances."""


def bit() -> Wire:
    return Signal(False)


def unsigned(bits: int) -> Wire:
    """A word that wraps."""
    return Signal(modbv(0)[bits:])


def signed(bits: int) -> Wire:
    """A two's-complement word. It must never overflow, as VHDL would not wrap it."""
    return Signal(intbv(0, min=-(1 << bits - 1), max=1 << bits - 1))


def counter(count: int) -> Wire:
    """A word that holds 0 to count - 1."""
    return unsigned(max(1, (count - 1).bit_length()))


def like(wire: Wire, *, unread: bool = False) -> Wire:
    """A new signal of the same kind. MyHDL does not object if an `unread` one goes nowhere."""
    if isinstance(wire.val, bool):
        new = bit()
    else:
        new = signed(len(wire)) if wire.min < 0 else unsigned(len(wire))
    if unread:
        new.read = True
    return new


def named(name: str, inner: Block) -> Block:
    """Give an instance the name that prefixes its signals in HDL. It may be empty."""
    inner.name = name or None
    return inner
