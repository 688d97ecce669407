"""Marking a table of training steps, worked by hand or printed by a program."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields, replace

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.models import FixedModel, FloatModel
from perceptron_model.training.passes import train
from perceptron_model.training.run import Run

from ..verdict import Fault, NotChecked, Verdict
from .comparing import OTHER_ARITHMETIC
from .diff import diff
from .task import FLOAT_NOISE, ExactModel

MOST_EXACT = 100_000
"""A run is worked out in fractions if its samples meet no more weights than this in all."""


def mark_trace(job: Job, path: PathLike) -> tuple[Verdict, bool]:
    """Mark the table of training steps at `path` against the run that `job` describes.

    It passes if it shows every weight, and nothing wrong. Return the verdict, and whether just one
    step is wrong and is carried forward correctly. A table that cannot be read gets the reason.
    """
    marks = []
    for key in _keys(job):
        try:
            marks.append(_mark(key, path))
        except InputError as error:
            marks.append((Verdict(str(path), fault=Fault("build", str(error))), False))
        if marks[-1][0].passed:
            return marks[-1]
    return marks[0]


def _keys(job: Job) -> Iterator[Run]:
    """Yield the correct runs of training, any one of which a student's table may match.

    If `job` asks for fixed-point formats, there is only the fixed-point run. Otherwise runs in
    exact fractions and in floats are accepted too.
    """
    models: list[Learner] = [FixedModel(job.design)]
    if job.is_on_paper:
        units, width = job.design.shape
        if train(job, models[0]).passes * len(job.samples) * units * width <= MOST_EXACT:
            yield train(replace(job, keep="last", test=None), ExactModel(job), trace=True)
        models.insert(0, FloatModel(job.design, job.rate))
    for model in models:
        yield train(job, model, trace=True)


def _mark(key: Run, path: PathLike) -> tuple[Verdict, bool]:
    """Mark a table against one key. Its values must agree even if it states other arithmetic."""
    result, design = diff(key, path), key.job.design
    if any(part.reason == OTHER_ARITHMETIC for part in result.not_compared):
        result = diff(key, path, tolerance=float(FLOAT_NOISE))
    left_out = [NotChecked(p.what, p.reason) for p in result.not_compared if p.trace == result.name]
    verdict = Verdict(**{field.name: getattr(result, field.name) for field in fields(Verdict)})
    verdict = replace(verdict, not_checked=tuple(left_out))
    if verdict.fault and verdict.diagnosis == verdict.fault.message:
        verdict = replace(verdict, diagnosis=None)
    lacking = [part.what for part in result.not_compared if part.trace != result.name]
    if verdict.passed and (missing := [w for w in lacking if w != "w0" or not design.no_bias]):
        message = f"The table must show every weight, but lacks {', '.join(missing)}."
        verdict = replace(verdict, fault=Fault("build", message))
    return verdict, result.carried_forward
