"""How soon the command answers."""

from __future__ import annotations

import subprocess
import sys
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .measuring import Row


def measure(data: Path) -> Iterator[Row]:
    for argument, limit in (("--help", 0.5), ("demo", 3)):
        line = [sys.executable, "-m", "perceptron_machine", argument]
        run = partial(subprocess.run, line, check=True, capture_output=True)
        yield f"perceptron {argument}: seconds", min(timeit.repeat(run, number=1)), "<=", limit
