"""The Mark I's accuracy and time on public data."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from .measuring import Row, command, empty_cache

WORKLOADS = (512, "last", 85), (512, "average", 88), (2048, "last", 92), (2048, "average", 92)
"""Units, keep, and the least accuracy."""
LARGEST = "--units 4096 --connections 16 --threshold 3 --margin auto"
DENSE = "895bf88"
"""A release whose circuit spends a clock on every unit, whether it is on or off."""


@contextmanager
def dense_circuit() -> Iterator[None]:
    """Commands run that release in place of this one."""
    root = Path(__file__).parents[2]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "archive", "-o", f"{folder}/all.tar", DENSE], cwd=root, check=True)
        shutil.unpack_archive(f"{folder}/all.tar", folder)
        paths = [str(Path(folder, part)) for part in (".", "sim", "hdl", "software_model")]
        with patch.dict(os.environ, PYTHONPATH=os.pathsep.join(paths), PYTHONSAFEPATH="1"):
            yield


def measure(data: Path) -> Iterator[Row]:
    run = "mark1", data / "mnist_5k.csv.gz", "--test", data / "t10k-images-idx3-ubyte.gz"
    for units, keep, accuracy in WORKLOADS:
        options = "--engine", "verilator", "--units", units, "--keep", keep
        with empty_cache():
            printed, seconds, _ = command(*run, *options)
        with empty_cache(), dense_circuit():
            dense, dense_seconds, _ = command(*run, *options)
        assert printed["weights"] == dense["weights"]
        name = f"Mark I, {units} units, keep {keep}"
        yield f"{name}: % of test digits", 100 * printed["test_accuracy"], ">=", accuracy
        yield "  seconds", seconds, "", None
        yield "  share of the dense circuit's time", seconds / dense_seconds, "<=", 0.5
    with empty_cache():
        printed, seconds, _ = command(*run, "--engine", "verilator", *LARGEST.split())
    name = "Mark I, 4096 units, margin auto"
    yield f"{name}: % of test digits", 100 * printed["test_accuracy"], ">=", 95
    yield "  margin", printed["margin"], "", None
    yield "  seconds", seconds, "", None
    printed = command("mark1", "shapes", "--engine", "verilator")[0]
    yield "Mark I, square against circle: % unseen", 100 * printed["test_accuracy"], ">=", 99
