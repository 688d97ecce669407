"""Each simulator's speed."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

import perceptron_machine as pm
from perceptron_model.training.passes import train
from perceptron_sim.engines import open_engine

from .measuring import FORMATS, Row, empty_cache, points


def measure(data: Path) -> Iterator[Row]:
    for inputs in (16, 64):
        rates = {}
        with empty_cache():
            for engine, passes in (("myhdl", 1), ("icarus", 4), ("ghdl", 1), ("verilator", 1000)):
                job = pm.plan(points(300, inputs), max_passes=passes, **FORMATS)
                start = time.perf_counter()
                with open_engine(engine, job) as learner:
                    ready = time.perf_counter()
                    run = train(job, learner)
                    rates[engine] = 300 * (run.passes + 1) / (time.perf_counter() - ready)
                name = f"{engine}, {inputs} inputs, {job.design.core}"
                yield f"{name}: samples a second", rates[engine], "", None
            yield "  seconds to compile, from an empty cache", ready - start, "", None
        yield "  times MyHDL's speed", rates["verilator"] / rates["myhdl"], ">=", 300
