"""Training the Mark I."""

from __future__ import annotations

from typing import Unpack

from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.passes import Progress
from perceptron_model.training.run import Run

from ..learning.planning.jobs import plan_mark1, with_y
from ..options import Data, Labels, Options
from ..signatures import public
from .run import run


@public
def mark1(
    data: Data | Job = "letters",
    y: Labels | None = None,
    *,
    engine: str = "auto",
    trace: bool = True,
    vcd: PathLike | None = None,
    port: str | None = None,
    baud: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Run:
    """Train the Mark I on a folder of images, an IDX file, a table of pixels or an example."""
    job = plan_mark1(data, with_y(options, y), engine=engine)
    return run(job, engine=engine, trace=trace, vcd=vcd, port=port, baud=baud, progress=progress)
