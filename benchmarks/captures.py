"""Time the judging of a large VCD against pyvcd's parsing of it, and check that memory is flat.

python benchmarks/captures.py [--megabytes N]

One waveform is of the parallel core under Icarus, with every inner signal. The other has only the
signals that are judged, and a sample at every clock, which is the most work for its size. Each
figure comes from a fresh process. Exits 1 on a miss.
"""

from __future__ import annotations

import argparse
import resource
import sys
import tempfile
import time
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from vcd.reader import tokenize

from perceptron_machine import Samples, compare, run

MOST_OF_PYVCD, MOST_GROWTH_MB = 2, 5
"""Judging may take this many times pyvcd's time. Ten times the file may add this much memory."""
PORTS = {
    "inputs": ["x1", "x2"],
    "target": "y",
    "prediction": "out",
    "weights": ["w0", "w1", "w2"],
}
WIDTHS = {"x1": 8, "x2": 8, "y": 1, "out": 1, "w0": 16, "w1": 16, "w2": 16}


def of_our_core(path: Path, size: float) -> None:
    """Write a waveform of about `size` bytes, of our core as it learns random labels."""
    generator = np.random.default_rng(0)

    def write(count: int) -> int:
        x, y = generator.integers(-100, 100, (count, 2)), generator.integers(0, 2, count)
        warnings.simplefilter("ignore")  # that another engine would be faster
        samples = Samples(x, y, ("no", "yes"))
        run(samples, engine="icarus", weight_format="Q16.0", max_passes=1, vcd=path, trace=False)
        return path.stat().st_size

    write(int(2_000 * size / write(2_000)))


def of_a_bare_design(path: Path, size: float) -> None:
    """Write a waveform of `size` bytes, in which a perceptron learns a random label each clock."""
    generator, w, out, moment = np.random.default_rng(0), [0, 0, 0], 0, 0
    with path.open("w") as file:
        file.writelines(f"$var wire {WIDTHS[name]} {name} {name} $end\n" for name in WIDTHS)
        file.write("$var wire 1 ! clk $end $enddefinitions $end\n")
        while file.tell() < size:
            x1, x2, sign = generator.integers(-100, 100, 3).tolist()
            y, score = 1 if sign >= 0 else -1, w[0] + w[1] * x1 + w[2] * x2
            values = zip(WIDTHS, (x1, x2, y > 0, out, *w), strict=True)
            changes = "".join(f"b{value % 2 ** WIDTHS[name]:b} {name}\n" for name, value in values)
            file.write(f"#{moment}\n0!\n{changes}#{moment + 5}\n1!\n")
            if y * score <= 0:
                w = [wj + y * xj for wj, xj in zip(w, (1, x1, x2), strict=True)]
            out, moment = score > 0, moment + 10


def judge_by_our_ports(path: Path) -> None:
    assert compare(capture=path).passed


def judge_by_a_map(path: Path) -> None:
    assert compare(capture=path, ports=PORTS).passed


def parse(path: Path) -> None:
    with path.open("rb") as file:
        deque(tokenize(file), maxlen=0)


def measure(read: Callable[[Path], None], path: Path) -> tuple[float, float]:
    """Return the seconds of CPU that reading the file takes, and the process's peak megabytes."""
    start = time.process_time()
    read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    size, met = parser.parse_args().megabytes * 1e6, True
    print("waveform        MB  CPU seconds  x pyvcd  peak MB  for a tenth")
    fresh = ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        large, small = Path(folder, "large.vcd"), Path(folder, "small.vcd")
        for name, write, judge in (
            ("our core", of_our_core, judge_by_our_ports),
            ("bare design", of_a_bare_design, judge_by_a_map),
        ):
            fresh.submit(write, large, size).result()
            fresh.submit(write, small, size / 10).result()
            cases = (judge, large), (judge, small), (parse, large)
            whole, tenth, parsed = (fresh.submit(measure, *case).result() for case in cases)
            ratio, megabytes = whole[0] / parsed[0], large.stat().st_size / 1e6
            print(
                f"{name:<12}{megabytes:6.0f}{whole[0]:13.1f}{ratio:9.2f}{whole[1]:9.0f}"
                f"{tenth[1]:13.0f}"
            )
            met &= ratio <= MOST_OF_PYVCD and whole[1] <= tenth[1] + MOST_GROWTH_MB
    print("Targets met." if met else "A target was missed.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
