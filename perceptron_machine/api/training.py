"""`load`, `plan`, `run` and `mark1`, which read samples and train on them."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.passes import Progress, train
from perceptron_model.training.run import Run
from perceptron_sim.engines import open_engine

from ..data.reading import load_samples
from ..learning.planning.jobs import plan_job, plan_mark1, with_y
from ..options import (
    Baud,
    Data,
    DataOptions,
    Engine,
    Labels,
    Options,
    Port,
)
from ..signatures import public


@public
def load(data: Data, y: Labels | None = None, **options: Unpack[DataOptions]) -> Samples:
    """Read labelled samples from a file, an example or a table. `y` may hold their labels."""
    return load_samples(data, with_y(options, y))


@public
def plan(data: Data | Job, y: Labels | None = None, **options: Unpack[Options]) -> Job:
    """Load the data, and plan a training run: scaling, formats, circuit, start weights and order.

    Pass the resulting `Job` to other functions as their `data`, to repeat exactly the same run.
    """
    return plan_job(data, options, y=y)


@public
def run(
    data: Data | Job,
    y: Labels | None = None,
    *,
    engine: Engine = "auto",
    trace: bool = True,
    every_sample: bool = False,
    vcd: PathLike | None = None,
    port: Port = None,
    baud: Baud = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Run:
    """Train a perceptron on a file, an example or a table, or as `run(X, y)`.

    `engine` picks the software model, simulator or board that does it. The trace records each
    correction or, with `every_sample`, each sample. With `trace=False`, a long run writes nothing
    to temporary files.
    """
    if every_sample and not trace:
        raise InputError("`every_sample` adds rows to the trace. Leave out `trace=False`.")
    job = plan_job(data, options, y=y, engine=engine)
    # Training loads its weights, so one compiled simulator can serve every saved model.
    design = job.design if engine == "board" else replace(job.design, reset_weights=None)
    bare = replace(job, design=design)
    learner = open_engine(engine, bare, vcd=vcd, port=port, baud=baud, trace=trace, announce=True)
    with learner:
        return train(job, learner, trace=trace, every_sample=every_sample, progress=progress)


@public
def mark1(
    data: Data | Job = "letters",
    y: Labels | None = None,
    *,
    engine: Engine = "auto",
    trace: bool = True,
    vcd: PathLike | None = None,
    port: Port = None,
    baud: Baud = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Run:
    """Train the Mark I, a perceptron for pictures.

    `data` is a folder of images, an IDX file (MNIST's format), a table of pixels or an example.
    """
    job = plan_mark1(data, with_y(options, y), engine=engine)
    return run(job, engine=engine, trace=trace, vcd=vcd, port=port, baud=baud, progress=progress)
