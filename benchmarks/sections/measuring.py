"""What the sections share."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
import psutil

import perceptron_machine as pm

Row = tuple[str, float, str, float | None]
"""What was measured, the figure, how it should compare, and with what."""
FORMATS: dict[str, Any] = {"input_format": "Q8.0", "weight_format": "Q16.0"}
WATCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
"""A child's peak memory starts at its parent's size, so commands get a small parent."""


def points(count: int, inputs: int) -> pm.Samples:
    """Eight-bit points around a plane, one label in ten flipped: a quarter are corrections."""
    rng = np.random.default_rng(0)
    x = rng.integers(-128, 128, (count, inputs))
    return pm.Samples(x, (x @ rng.normal(size=inputs) > 0) ^ (rng.random(count) < 0.1))


def cpu_seconds() -> float:
    """This process's so far, with those of the programs that it has started."""
    running = sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(True))
    return float(time.process_time() + sum(os.times()[2:4]) + running)


def fastest(*jobs: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each job's best CPU time. They take turns, so that all meet the same machine."""
    best = [np.inf] * len(jobs)
    for _ in range(rounds):
        for n, job in enumerate(jobs):
            start = time.process_time()
            job()
            best[n] = min(best[n], time.process_time() - start)
    return best


@contextmanager
def empty_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, PERCEPTRON_CACHE=empty):
        yield


def command(*arguments: object) -> tuple[dict[str, Any], float, float]:
    """A command's JSON, its seconds on the clock, and its peak memory in MB."""
    start = time.perf_counter()
    line = [sys.executable, "-m", "perceptron_machine", *map(str, arguments), "--json"]
    done = subprocess.run([sys.executable, "-c", WATCHER, *line], capture_output=True, check=True)
    printed, peak = done.stdout.splitlines()
    megabytes = int(peak) / (1e6 if sys.platform == "darwin" else 1e3)
    return json.loads(printed), time.perf_counter() - start, megabytes
