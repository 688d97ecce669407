"""The exported, self-checking testbench, with its vectors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ..ports.driver import RESULT_PORTS
from ..ports.steps import as_text
from ..sources import Language
from ..templates import render
from .vectors import BaseVectors

SUFFIXES = {"verilog": "v", "vhdl": "vhd"}


def facts_of(vectors: BaseVectors, name: str) -> dict[str, Any]:
    """What the templates need to know of the circuit that these vectors are for."""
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
    """The testbench of module `name`, and its vectors, by file name."""
    design, facts = vectors.design, facts_of(vectors, name) | more_facts
    result_bits = [port.bits for port in vectors.ports if port.name in RESULT_PORTS]

    def lines(rows: Iterable[Sequence[int]], *widths: int) -> str:
        """Words in hexadecimal, at their full width."""
        line = " ".join(f"{{:0{-(-bits // 4)}x}}" for bits in widths) + "\n"
        return "".join(line.format(*row) for row in rows)

    suffix = SUFFIXES[lang]
    files = {
        f"{name}_tb.{suffix}": render(f"perceptron_tb.{suffix}", design, vectors=vectors, **facts),
        f"{name}_stimulus.txt": as_text(design, vectors.steps),
        f"{name}_results.txt": lines(vectors.results, *result_bits),
    }
    if vectors.learns:
        files[f"{name}_weights.txt"] = lines(zip(vectors.values), design.value_bits)
    return files
