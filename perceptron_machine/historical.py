"""The Mark I, with its historical defaults. It is an ordinary job with an association layer."""

from __future__ import annotations

from typing import Any, Unpack

from perceptron_model import wiring
from perceptron_model.examples import Pictures
from perceptron_model.files import PathLike
from perceptron_model.job import Job
from perceptron_model.run import Run
from perceptron_model.training import Progress

from .data import Data, find_example
from .data.examples import PREFIX
from .planning import Options, plan_for
from .running import run
from .settings import given

PASSES, AVERAGED_PASSES = 10, 5
"""For the user's own pictures, which gain little from more. Mean weights settle sooner."""


def plan_mark1(
    data: Data | Job = "letters", engine: str = "auto", **options: Unpack[Options]
) -> Job:
    """Like `plan`, but with 512 association units unless told otherwise.

    A user's own data is shuffled, as pictures usually come sorted by class. The built-in pictures
    are tested on more that were drawn the same way.
    """
    chosen: Any = given(options)
    example = find_example(data)
    defaults: dict[str, Any] = {}
    if not isinstance(data, Job) and "model" not in chosen:
        if "plugboard" not in chosen:
            defaults["units"] = wiring.UNITS
        passes = AVERAGED_PASSES if chosen.get("keep") == "average" else PASSES
        defaults |= {"max_passes": 100} if example else {"order": "shuffle", "max_passes": passes}
    if isinstance(example, Pictures) and "holdout" not in chosen:
        defaults["test"] = example.unseen(str(data).removeprefix(PREFIX))
    return plan_for(engine, data, defaults | chosen)


def mark1(
    data: Data | Job = "letters",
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
    job = plan_mark1(data, engine, **options)
    return run(job, engine=engine, trace=trace, vcd=vcd, port=port, baud=baud, progress=progress)
