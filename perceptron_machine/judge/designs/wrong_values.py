"""A wrong value as a `Fault`, with both values in real units and in bits."""

from __future__ import annotations

from typing import NamedTuple

from perceptron_model.formats import Format, signed_bits
from perceptron_sim.cosim.scoreboard import Mismatch

from ..slips.worked_solution import WorkedSolution
from .verdict import Fault

FLAG = Format(1, 0, signed=False)


class Wrong(NamedTuple):
    """A field, and its two raw values in a format."""

    field: str
    circuit: int
    model: int
    form: Format


def wrong_value(
    check: str, place: str, wrong: Wrong, working: WorkedSolution | None = None
) -> Fault:
    form, values = wrong.form, (wrong.circuit, wrong.model)
    circuit, model = map(form.text, values)
    bits = max(form.bits, signed_bits(*values) - (not form.signed and min(values) >= 0))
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
    digits = f"{raw % 2**bits:0{bits}b}"
    return f"{digits[:-fraction_bits]}.{digits[-fraction_bits:]}" if fraction_bits else digits
