"""The exported, self-checking testbench, with its vectors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from perceptron_model.design import Design
from perceptron_model.training.job import Job

from ..sources import Language
from ..templates import render
from .vectors import WAITING_STALLS, Order, Vectors

SUFFIXES = {"verilog": "v", "vhdl": "vhd"}


def testbench_files(
    design: Design, job: Job | None = None, lang: Language = "verilog"
) -> dict[str, str]:
    """The testbench and its vectors, by file name. With a job, they start with its run."""
    return files_for(Vectors(design, job), lang)


def files_for(vectors: Vectors, lang: Language) -> dict[str, str]:
    design = vectors.design
    word_bits = max(design.beat_bits, design.weight_format.bits)
    units = design.responses
    result_bits = units * design.score_format.bits, design.class_bits, units, units

    def lines(rows: Iterable[Sequence[int]], *widths: int | None) -> str:
        """Words in hexadecimal, at their full width; plain numbers where there is no width."""
        line = " ".join(f"{{:0{-(-bits // 4)}x}}" if bits else "{:d}" for bits in widths) + "\n"
        return "".join(line.format(*row) for row in rows)

    name = f"perceptron_tb.{SUFFIXES[lang]}"
    return {
        name: render(
            name,
            design,
            vectors=vectors,
            Order=Order,
            word_bits=word_bits,
            waiting_stalls=WAITING_STALLS,
        ),
        "perceptron_stimulus.txt": lines(vectors.orders, None, None, word_bits),
        "perceptron_results.txt": lines(vectors.results, *result_bits),
        "perceptron_weights.txt": lines(zip(vectors.values), design.value_bits),
    }
