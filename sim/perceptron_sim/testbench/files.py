"""Writes an export's self-checking testbench, and its files of inputs and expected answers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from perceptron_hdl.ports import Port
from perceptron_model.design import Design

from ..ports.driver import RESULT_PORTS
from ..ports.steps import Action, as_text
from ..sources import Language
from ..templates import render
from .vectors import BaseVectors

SUFFIXES = {"verilog": "v", "vhdl": "vhd"}


class ResultField(NamedTuple):
    """One output that a testbench checks, such as one class's score.

    `high` and `low` give its bits in the word that joins all of the result's ports.
    """

    name: str
    high: int
    low: int
    signed: bool
    fraction_bits: int


def facts_of(vectors: BaseVectors, name: str) -> dict[str, Any]:
    """Return the values for a testbench's template, such as the ports and timing of
    module `name`.
    """
    return {
        "circuit": name,
        "ports": {port.name: port for port in vectors.ports},
        "clocks": vectors.latencies,
        "learns": vectors.learns,
        "strict": vectors.strict,
    }


def files_for(
    vectors: BaseVectors, lang: Language, name: str = "perceptron", **more_facts: Any
) -> dict[str, str]:
    """Return the testbench of module `name` and its vectors, as texts by file name."""
    design, suffix = vectors.design, SUFFIXES[lang]
    outputs = [port for port in vectors.ports if port.name in RESULT_PORTS]
    facts = facts_of(vectors, name) | more_facts
    facts |= {"outputs": [port.name for port in outputs], "fields": list(_fields(design, outputs))}

    # Each expected answer is followed by the step that asks for it, for the message of a failure.
    expected_results, expected_values = iter(vectors.results), iter(vectors.values)
    results, weights = [], []
    for step, (action, address, _) in enumerate(vectors.steps, 1):
        if action == Action.LAST_BEAT:
            words = map(_hexadecimal, next(expected_results), (port.bits for port in outputs))
            results.append(f"{' '.join(words)} {step}\n")
        elif action == Action.READ:
            word = _hexadecimal(next(expected_values), design.value_bits)
            weights.append(f"{word} {step} {address}\n")
    files = {
        f"{name}_tb.{suffix}": render(f"perceptron_tb.{suffix}", design, vectors=vectors, **facts),
        f"{name}_stimulus.txt": as_text(design, vectors.steps),
        f"{name}_results.txt": "".join(results),
    }
    if vectors.learns:
        files[f"{name}_weights.txt"] = "".join(weights)
    return files


def _hexadecimal(word: int, bits: int) -> str:
    """Write a word in hexadecimal at its full width, as VHDL needs it."""
    return f"{word:0{-(-bits // 4)}x}"


def _fields(design: Design, outputs: list[Port]) -> Iterator[ResultField]:
    """Yield each value that a testbench checks in the result ports, such as each class's score.

    Bit positions count in one word that joins the `outputs`, with the first in the high bits.
    """
    low = sum(port.bits for port in outputs)
    for port in outputs:
        low -= port.bits
        count = 1 if port.name == "result_prediction" else design.responses
        bits, is_score = port.bits // count, port.name == "result_score"
        fraction_bits = design.score_format.fraction_bits if is_score else 0
        for unit in range(count):
            name = f"{port.name} of class {unit}" if count > 1 else port.name
            first = low + unit * bits
            yield ResultField(name, first + bits - 1, first, is_score, fraction_bits)
