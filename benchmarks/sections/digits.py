"""The Mark I's accuracy and time on public data."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from .measuring import Row, command, empty_cache

WORKLOADS = (
    (512, "last", 85, 62),
    (512, "average", 88, 70),
    (2048, "last", 92, 143),
    (2048, "average", 92, 154),
)
"""Units, keep, the least accuracy, and the seconds of a circuit with a clock for every unit."""
LARGEST = "--units 4096 --connections 16 --threshold 3 --margin auto"


def measure(data: Path) -> Iterator[Row]:
    run = "mark1", data / "mnist_5k.csv.gz", "--test", data / "t10k-images-idx3-ubyte.gz"
    for units, keep, accuracy, dense_seconds in WORKLOADS:
        with empty_cache():
            options = "--engine", "verilator", "--units", units, "--keep", keep
            printed, seconds, _ = command(*run, *options)
        name = f"Mark I, {units} units, keep {keep}"
        yield f"{name}: % of test digits", 100 * printed["test_accuracy"], ">=", accuracy
        yield "  seconds", seconds, "<=", dense_seconds / 2
    with empty_cache():
        printed, seconds, _ = command(*run, "--engine", "verilator", *LARGEST.split())
    yield (
        "Mark I, 4096 units, margin auto: % of test digits",
        100 * printed["test_accuracy"],
        ">=",
        95,
    )
    yield "  margin", printed["margin"], "", None
    yield "  seconds", seconds, "", None
    printed = command("mark1", "shapes", "--engine", "verilator")[0]
    yield "Mark I, square against circle: % unseen", 100 * printed["test_accuracy"], ">=", 99
