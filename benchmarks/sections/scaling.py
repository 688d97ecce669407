"""How time and memory grow with the work."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import perceptron_machine as pm

from .measuring import FORMATS, Row, command, fastest, points


def measure(data: Path) -> Iterator[Row]:
    for engine, count, passes in (
        ("fixed", 20_000, 50),
        ("float", 20_000, 50),
        ("verilator", 2_000, 10),
    ):
        few, many = points(count, 16), points(10 * count, 16)
        seconds = fastest(
            *(
                lambda s=s, p=p, e=engine: pm.run(s, engine=e, trace=False, max_passes=p, **FORMATS)
                for s, p in ((few, passes), (many, passes), (few, 10 * passes))
            )
        )
        yield f"{engine}: time for 10 times the samples", seconds[1] / seconds[0], "<=", 12
        yield "  time for 10 times the passes", seconds[2] / seconds[0], "<=", 12
    with tempfile.TemporaryDirectory() as folder:
        samples, table = points(10_000, 4), Path(folder, "points.csv")
        np.savetxt(table, np.column_stack([samples.x, samples.targets]), "%d", ",")
        options = "--engine", "fixed", "--trace", Path(folder, "trace.csv"), "--max-passes"
        peaks = [command("run", table, *options, passes)[2] for passes in (200, 2000)]
    yield "peak memory for 10 times the corrections, traced", peaks[1] / peaks[0], "<=", 1.1
