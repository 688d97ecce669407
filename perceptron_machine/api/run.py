"""Training on one engine."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.passes import Progress, train
from perceptron_model.training.run import Run
from perceptron_sim.engines import open_engine

from ..learning.planning.jobs import plan_job
from ..options import Data, Labels, Options
from ..signatures import public


@public
def run(
    data: Data | Job,
    y: Labels | None = None,
    *,
    engine: str = "auto",
    trace: bool = True,
    every_sample: bool = False,
    vcd: PathLike | None = None,
    port: str | None = None,
    baud: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Run:
    """Train on one engine: on a file, an example or a table, or as `run(X, y)`.

    With `trace=False`, a long run writes nothing to temporary files. With `every_sample`, the
    trace's file and tables have a row for each sample, and not only for each correction.
    """
    if every_sample and not trace:
        raise InputError("`every_sample` adds rows to the trace. Leave out `trace=False`.")
    job = plan_job(data, options, y=y, engine=engine)
    # Training loads its weights, so one compiled simulator can serve every saved model.
    bare = (
        job if engine == "board" else replace(job, design=replace(job.design, reset_weights=None))
    )
    learner = open_engine(engine, bare, vcd=vcd, port=port, baud=baud, trace=trace, announce=True)
    with learner:
        return train(job, learner, trace=trace, every_sample=every_sample, progress=progress)
