"""The Mark I's own defaults. It is an ordinary job with an association layer."""

from __future__ import annotations

from perceptron_model.examples import Pictures
from perceptron_model.mark1 import wiring
from perceptron_model.training.job import Job
from perceptron_model.training.schedule import Schedule

from ...data.examples import PREFIX, find_example
from ...options import Data, Options, given
from .association import LAYERS
from .jobs import plan_job

PASSES, AVERAGED_PASSES = 10, 5
"""The passes over a user's own pictures, which gain little from more. A mean settles sooner."""


def plan_mark1(data: Data | Job, options: Options, *, engine: str = "auto") -> Job:
    """Plan a job as `plan_job` does, but with 512 association units unless told otherwise.

    A user's own data is shuffled, as pictures usually come sorted by class. The built-in pictures
    are tested on more that were drawn the same way.
    """
    options, example = given(options), find_example(data)
    defaults: Options = {}
    if not isinstance(data, Job) and "model" not in options:
        if LAYERS.isdisjoint(options):
            defaults["units"] = wiring.UNITS
        if example:
            defaults["max_passes"] = Schedule.max_passes
        else:
            defaults["order"] = "shuffle"
            defaults["max_passes"] = AVERAGED_PASSES if options.get("keep") == "average" else PASSES
    if isinstance(example, Pictures) and "holdout" not in options:
        defaults["test"] = example.unseen(str(data).removeprefix(PREFIX))
    return plan_job(data, {**defaults, **options}, engine=engine)
