"""Checking an iCE40 netlist against the bit-exact model, on full-scale vectors."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError

from .. import tools
from ..templates import render
from ..testbench.vectors import Order, Vectors
from .yosys import ice40_cells

PLAYED = Order.RESET, Order.LOAD, Order.READ, Order.BEAT, Order.LAST_BEAT


def check_netlist(design: Design, netlist: str) -> None:
    """Simulate module `perceptron` of the netlist, and raise `CircuitError` if it is wrong."""
    files = _bench(Vectors(design)) | {"netlist.v": netlist, "cells.v": ice40_cells()}

    def check(entry: Path) -> None:
        from .gates import simulate

        with tools.scratch() as folder:
            for name, text in files.items():
                (folder / name).write_text(text, encoding="utf-8")
            ports = simulate(folder, ["bench.v", "netlist.v", "cells.v"], "netlist_bench", "over")
        if not ports["passed"]:
            raise CircuitError(
                "The synthesized netlist differs from the bit-exact model at step "
                f"{ports['step']:,} of its test, so Yosys has miscompiled this design. Try "
                "another `core` or other formats, or another release of Yosys."
            )

    tools.cached("netlist-passed", list(files.values()), check)


def _bench(vectors: Vectors) -> dict[str, str]:
    design, units = vectors.design, vectors.design.responses
    word_bits = max(design.beat_bits, design.weight_format.bits)
    score_bits = units * design.score_format.bits
    words = {
        "orders": [
            (kind << 32 | number) << word_bits | word
            for kind, number, word in vectors.orders
            if kind in PLAYED
        ],
        "results": [
            ((overflow << units | corrected) << design.class_bits | prediction) << score_bits
            | score
            for score, prediction, corrected, overflow in vectors.results
        ],
        "values": vectors.values,
    }
    bench = render(
        "netlist_bench.v",
        design,
        Order=Order,
        counts={name: len(column) for name, column in words.items()},
        order_bits=3 + 32 + word_bits,
        result_bits=2 * units + design.class_bits + score_bits,
    )
    return {f"{name}.hex": _hex([*column, 0]) for name, column in words.items()} | {
        "bench.v": bench
    }


def _hex(words: Iterable[int]) -> str:
    return "".join(f"{word:x}\n" for word in words)
