"""The exported, self-checking testbench, with its vectors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from perceptron_model.design import Design
from perceptron_model.training.job import Job

from ..ports.steps import as_text
from ..sources import Language
from ..templates import render
from .vectors import Vectors

SUFFIXES = {"verilog": "v", "vhdl": "vhd"}


def testbench_files(
    design: Design, job: Job | None = None, lang: Language = "verilog"
) -> dict[str, str]:
    """The testbench and its vectors, by file name. With a job, they start with its run."""
    return files_for(Vectors(design, job), lang)


def files_for(vectors: Vectors, lang: Language) -> dict[str, str]:
    design = vectors.design
    units = design.responses
    result_bits = units * design.score_format.bits, design.class_bits, units, units

    def lines(rows: Iterable[Sequence[int]], *widths: int) -> str:
        """Words in hexadecimal, at their full width."""
        line = " ".join(f"{{:0{-(-bits // 4)}x}}" for bits in widths) + "\n"
        return "".join(line.format(*row) for row in rows)

    name = f"perceptron_tb.{SUFFIXES[lang]}"
    return {
        name: render(name, design, vectors=vectors),
        "perceptron_stimulus.txt": as_text(design, vectors.steps),
        "perceptron_results.txt": lines(vectors.results, *result_bits),
        "perceptron_weights.txt": lines(zip(vectors.values), design.value_bits),
    }
