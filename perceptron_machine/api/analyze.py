"""Deciding separability, and bounding the corrections."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Unpack

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.training.job import Job

from ..learning.analysis.separability import Analysis, analysis_of
from ..learning.planning.jobs import plan_job
from ..learning.planning.settings import parse_numbers
from ..options import Data, Labels, Options
from ..signatures import public


@public
def analyze(
    data: Data | Job,
    y: Labels | None = None,
    *,
    line: str | Sequence[float] | None = None,
    normalized: bool = False,
    **options: Unpack[Options],
) -> Analysis:
    """Decide separability, as given and in the input format, and bound the corrections.

    `line` is a line of your own to measure: bias first, and in the file's units whatever `scale`
    is. `normalized` adds the proof's other form.
    """
    job = plan_job(data, options, y=y)
    design = job.design
    weights = None if line is None else parse_numbers(line, "`line`")
    if weights is not None:
        if design.responses > 1:
            raise InputError("`line` parts two classes. Name one of them with `positive`.")
        if len(weights) != design.features + 1 or not any(weights):
            raise InputError(
                f"`line` needs {design.features + 1} weights, not all 0: the bias, then one for "
                f"each of the {design.features} inputs."
            )
        if scaling := job.weights_scaling:
            if design.no_bias:
                raise InputError("`line` cannot go with both `scale` and `no_bias`. Leave one out.")
            weights = list(map(Fraction, scaling.weights_of(np.array(weights, dtype=np.float64))))
        if design.no_bias and weights[0]:
            raise InputError(
                "With `no_bias` a line passes through the origin. Begin `line` with 0."
            )
    return analysis_of(job, weights, normalized)
