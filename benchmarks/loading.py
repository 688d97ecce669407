"""Time the load of a large CSV against pandas, and check how its cost grows, and a stream's.

python benchmarks/loading.py [--rows N] [--repeats N]

Each figure is the best of several runs, each in a fresh process and with the imports done before
the clock starts. Memory is the growth of the process's peak over the load. Exits 1 on a miss.
"""

from __future__ import annotations

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Sized
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from perceptron_machine import load, stream

INPUTS = 20
FORMS = {"4 decimals": "%.4f", "17 digits": "%.17g", "integers": "%d"}
MOST_GROWTH, MOST_STREAM_GROWTH = 12, 1.25
"""Ten times the rows may cost this much more: a load's time and memory, and a stream's memory."""
MOST_OF_PANDAS = 3
"""A load may take this many times the CPU time of `pandas.read_csv`."""


def write(path: Path, rows: int, form: str) -> None:
    """Write made-up rows under a header, with a text label."""
    generator = np.random.default_rng(0)
    x = generator.normal(size=(min(rows, 10_000), INPUTS)) * (100 if form == "%d" else 1)
    template = ",".join([form] * INPUTS) + ",%s\n"
    block = "".join(template % (*row, "cat" if row[0] > 0 else "dog") for row in x)
    with path.open("w") as file:
        file.write(",".join(f"input{j}" for j in range(INPUTS)) + ",animal\n")
        file.writelines([block] * (rows // len(x)))


def learn(path: Path) -> range:
    """Stream the rows from standard input through the bit-exact model."""
    with path.open() as sys.stdin, stream(classes="cat,dog") as rows:
        return range(sum(map(len, rows)))


def measure(read: Callable[[Path], Sized], path: Path) -> tuple[float, float]:
    """Return the seconds of CPU and the megabytes that reading the file takes."""
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    assert len(read(path))
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    import pandas as pd  # here, so that only the processes that time it hold it in memory

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(f"{arguments.rows:,} rows of {INPUTS} inputs")
    print("numbers     CPU seconds     MB  x pandas   10x rows: time  memory")
    met = True
    # A spawned process would start with this one's peak memory, which hides a small load's.
    fresh = ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        large, small = Path(folder, "large.csv"), Path(folder, "small.csv")
        for name, form in FORMS.items():
            write(large, arguments.rows, form)
            write(small, arguments.rows // 10, form)
            cases = (load, large), (load, small), (pd.read_csv, large)
            runs = [
                [fresh.submit(measure, *case).result() for case in cases]
                for _ in range(arguments.repeats)
            ]
            whole, tenth, by_pandas = np.min(runs, axis=0)
            growth, ratio = whole / tenth, whole[0] / by_pandas[0]
            print(
                f"{name:<11}{whole[0]:12.1f}{whole[1]:7.0f}{ratio:10.1f}"
                f"{growth[0]:17.1f}{growth[1]:8.1f}"
            )
            met &= max(growth) <= MOST_GROWTH and ratio <= MOST_OF_PANDAS
        long, short = (fresh.submit(measure, learn, path).result() for path in (large, small))
    print(
        f"stream: {arguments.rows / long[0]:,.0f} rows a CPU second in {long[1]:.0f} MB; "
        f"a tenth of the rows in {short[1]:.0f} MB"
    )
    met &= long[1] <= MOST_STREAM_GROWTH * short[1]
    print("Targets met." if met else "A target was missed.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
