"""Making every choice of a run, without running it."""

from __future__ import annotations

from typing import Unpack

from perceptron_model.training.job import Job

from ..learning.planning.jobs import plan_job
from ..options import Data, Labels, Options
from ..signatures import public


@public
def plan(data: Data | Job, y: Labels | None = None, **options: Unpack[Options]) -> Job:
    """Load the data and decide the run: scaling, formats, core, start and order.

    Every function takes the job as DATA, so that it can run on several engines.
    """
    return plan_job(data, options, y=y)
