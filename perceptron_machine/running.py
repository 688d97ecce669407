"""Training on one engine."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

from perceptron_model.files import PathLike
from perceptron_model.job import Job
from perceptron_model.run import Run
from perceptron_model.training import Progress, train
from perceptron_sim.engines import open_engine

from .data import Data
from .planning import Options, plan_for


def run(
    data: Data | Job,
    *,
    engine: str = "auto",
    trace: bool = True,
    vcd: PathLike | None = None,
    port: str | None = None,
    baud: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Run:
    """Train on one engine. With `trace=False`, a long run writes nothing to temporary files."""
    job = plan_for(engine, data, options)
    # Training loads its weights, so one compiled simulator can serve every saved model.
    bare = (
        job if engine == "board" else replace(job, design=replace(job.design, reset_weights=None))
    )
    with open_engine(engine, bare, vcd=vcd, port=port, baud=baud) as learner:
        return train(job, learner, trace=trace, progress=progress)


def float_beside(result: Run) -> Run | None:
    """The float model's run of the same job, where there are test results to set side by side."""
    if result.test is None or result.engine == "float":
        return None
    return run(result.job, engine="float", trace=False)
