"""How fast a large CSV loads beside pandas, how the cost grows, and that a stream's does not.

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
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

INPUTS = 20
FORMS = {"4 decimals": "%.4f", "17 digits": "%.17g", "integers": "%d"}
MOST_OF_PANDAS, MOST_GROWTH, MOST_STREAM_GROWTH = 2, 12, 1.25


def write(path: Path, rows: int, form: str) -> None:
    """Made-up rows under a header, with a text label."""
    generator = np.random.default_rng(0)
    x = generator.normal(size=(min(rows, 10_000), INPUTS)) * (100 if form == "%d" else 1)
    template = ",".join([form] * INPUTS) + ",%s\n"
    block = "".join(template % (*row, "cat" if row[0] > 0 else "dog") for row in x)
    with path.open("w") as file:
        file.write(",".join(f"input{j}" for j in range(INPUTS)) + ",animal\n")
        file.writelines([block] * (rows // len(x)))


def learn(path: Path) -> range:
    """Stream the rows from standard input through the bit-exact model."""
    from perceptron_machine.api.stream import stream

    with path.open() as sys.stdin, stream(classes="cat,dog") as rows:
        return range(sum(map(len, rows)))


def measure(reader: str, path: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and megabytes."""
    import pandas

    import perceptron_machine.data.reading

    read = {"pandas": pandas.read_csv, "ours": perceptron_machine.data.load, "stream": learn}[
        reader
    ]
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    clock, cpu = time.perf_counter(), time.process_time()
    table = read(path)
    clock, cpu = time.perf_counter() - clock, time.process_time() - cpu
    assert len(table)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return clock, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    print(f"{arguments.rows:,} rows of {INPUTS} inputs")
    print("numbers      pandas   ours  ratio  CPU ratio     MB   10x rows: time  memory")
    met = True
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        large, small = Path(folder, "large.csv"), Path(folder, "small.csv")
        for name, form in FORMS.items():
            write(large, arguments.rows, form)
            write(small, arguments.rows // 10, form)
            cases = ("pandas", large), ("ours", large), ("ours", small)
            runs = [
                [fresh.submit(measure, *case).result() for case in cases]
                for _ in range(arguments.repeats)
            ]
            theirs, ours, tenth = np.min(runs, axis=0)
            ratio, growth = ours / theirs, ours / tenth
            print(
                f"{name:<11}{theirs[0]:7.2f}s{ours[0]:6.2f}s{ratio[0]:7.2f}{ratio[1]:11.2f}"
                f"{ours[2]:7.0f}{growth[0]:17.1f}{growth[2]:8.1f}"
            )
            met &= ratio[0] <= MOST_OF_PANDAS and max(growth[0], growth[2]) <= MOST_GROWTH
        long, short = (fresh.submit(measure, "stream", path).result() for path in (large, small))
    print(
        f"stream: {arguments.rows / long[1]:,.0f} rows a CPU second in {long[2]:.0f} MB; "
        f"a tenth of the rows in {short[2]:.0f} MB"
    )
    met &= long[2] <= MOST_STREAM_GROWTH * short[2]
    print("Targets met." if met else "A target was missed.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
