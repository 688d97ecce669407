"""The Mark I's accuracy and time on public data."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from .measuring import Row, command, empty_cache


def measure(data: Path) -> Iterator[Row]:
    run = "mark1", data / "mnist_5k.csv.gz", "--test", data / "t10k-images-idx3-ubyte.gz"
    goals = (512, "last", 85), (512, "average", 88), (2048, "last", 92), (2048, "average", 92)
    for units, keep, accuracy in goals:
        with empty_cache():
            options = "--engine", "verilator", "--units", units, "--keep", keep
            printed, seconds, _ = command(*run, *options)
        name = f"Mark I, {units} units, keep {keep}"
        yield f"{name}: % of test digits", 100 * printed["test_accuracy"], ">=", accuracy
        yield "  seconds", seconds, "<=", 180
    printed = command("mark1", "shapes", "--engine", "verilator")[0]
    yield "Mark I, square against circle: % unseen", 100 * printed["test_accuracy"], ">=", 99
