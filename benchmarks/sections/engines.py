"""Measures each simulator's speed, and its time to start."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import perceptron_machine as pm
from perceptron_model.training.job import Job
from perceptron_model.training.passes import train
from perceptron_sim.engines import myhdl_engine, open_engine
from perceptron_sim.engines.translated.expressions import Untranslatable

from .measuring import FORMATS, Row, cpu_seconds, empty_cache, points

PASSES = {"myhdl": 1, "icarus": 4, "ghdl": 1, "cxxrtl": 1000, "verilator": 1000}
TIMES_MYHDLS_OWN = {"myhdl": 5, "cxxrtl": None, "verilator": 300}


def measure(data: Path) -> Iterator[Row]:
    pm.run(points(300, 16), engine="fixed", max_passes=100, **FORMATS)  # loads Numba
    for inputs in (16, 64):
        job = pm.plan(points(300, inputs), max_passes=1, **FORMATS)
        shape = f"{inputs} inputs, {job.design.core}"
        with patch.object(myhdl_engine, "translated_circuit", side_effect=Untranslatable):
            _, own = _start_and_rate("myhdl", job)
        yield f"MyHDL's own simulator, {shape}: samples a second", own, "", None
        for engine, passes in PASSES.items():
            job = pm.plan(points(300, inputs), max_passes=passes, **FORMATS)
            start, rate = _start_and_rate(engine, job)
            yield f"{engine}, {shape}: samples a second", rate, "", None
            yield "  seconds to start, from an empty cache", start, "", None
            if engine in TIMES_MYHDLS_OWN:
                yield "  times MyHDL's own simulator", rate / own, ">=", TIMES_MYHDLS_OWN[engine]


def _start_and_rate(engine: str, job: Job) -> tuple[float, float]:
    """Return an engine's CPU seconds to start from an empty cache, and its samples a second."""
    start = cpu_seconds()
    with empty_cache(), open_engine(engine, job) as learner:
        ready = cpu_seconds()
        run = train(job, learner)
        return ready - start, len(job.samples) * (run.passes + 1) / (cpu_seconds() - ready)
