"""A wrong value as a `Fault`, with both values in real units and in bits."""

from __future__ import annotations

from typing import NamedTuple

from perceptron_model.formats import Format, signed_bits
from perceptron_sim.cosim.scoreboard import Mismatch

from ..slips.worked_solution import WorkedSolution
from .verdict import Fault

FLAG = Format(1, 0, signed=False)
"""The format of a signal of one bit."""


class Wrong(NamedTuple):
    """A value in which a circuit differs from the model: its name, both raw values, their format."""

    field: str
    circuit: int
    model: int
    form: Format


def wrong_value(
    check: str, place: str, wrong: Wrong, working: WorkedSolution | None = None
) -> Fault:
    """Make the fault that reports a wrong value, with both values in real units and in bits."""
    form, values = wrong.form, (wrong.circuit, wrong.model)
    circuit, model = map(form.text, values)
    # A wrong value may not fit the format, so the bits that are shown may be more.
    needed = signed_bits(*values)
    if not form.signed and min(values) >= 0:
        needed -= 1
    bits = max(form.bits, needed)
    message = str(Mismatch(place, wrong.field, circuit, model))
    circuit_bits, model_bits = (_binary(raw, bits, form.fraction_bits) for raw in values)
    return Fault(
        "value",
        message,
        check,
        place,
        wrong.field,
        circuit,
        model,
        circuit_bits,
        model_bits,
        working,
    )


def _binary(raw: int, bits: int, fraction_bits: int) -> str:
    """Write a raw value in two's complement, with a binary point before its fraction bits."""
    digits = f"{raw % 2**bits:0{bits}b}"
    return f"{digits[:-fraction_bits]}.{digits[-fraction_bits:]}" if fraction_bits else digits
