"""Marking a table of training steps, worked by hand or printed by a program."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel, FloatModel
from perceptron_model.training.passes import train
from perceptron_model.training.run import Run

from ..designs.verdict import Fault, NotChecked, Verdict
from .by_samples import OTHER_ARITHMETIC
from .diffing import diff
from .naming import FLOAT_NOISE
from .result import TraceDiff
from .table import MOST_VALUES_KEPT
from .task import exact_trace


class TraceMark(NamedTuple):
    """The result of marking a student's table of training steps.

    `carried_forward` is true if just one step is wrong, and the later ones follow from it
    correctly.
    """

    verdict: Verdict
    carried_forward: bool = False


def mark_trace(job: Job, path: PathLike) -> TraceMark:
    """Mark the table of training steps at `path` against the run that `job` describes.

    It passes if it shows every weight, and nothing wrong. A table that cannot be read fails, with
    the reason as its fault.
    """
    marks = []
    for key in _keys(job):
        try:
            marks.append(_mark(job, _diff_of_values(key, path)))
        except InputError as error:
            marks.append(TraceMark(Verdict(str(path), fault=Fault("build", str(error)))))
        if marks[-1].verdict.passed:
            return marks[-1]
    return marks[0]


def _diff_of_values(key: Run, path: PathLike) -> TraceDiff:
    """Compare a table with the answer key, making sure that scores and weights are compared.

    `diff` skips those if the two state different arithmetic. It is then called again with a tiny
    tolerance, which makes it compare them.
    """
    result = diff(key, path)
    unlike = any(part.reason.startswith(OTHER_ARITHMETIC) for part in result.not_compared)
    return diff(key, path, tolerance=float(FLOAT_NOISE)) if unlike else result


def _keys(job: Job) -> Iterator[Run]:
    """Yield the correct runs of training, any one of which a student's table may match.

    If `job` asks for fixed-point formats, there is only the fixed-point run. Otherwise runs in
    exact fractions and in floats are accepted too.
    """
    units, width = job.design.shape
    fixed = train(job, FixedModel(job.design))
    is_short = fixed.passes * len(job.samples) * units * width <= MOST_VALUES_KEPT
    models: list[FixedModel | FloatModel] = [FixedModel(job.design)]
    if job.is_on_paper:
        models.insert(0, FloatModel(job.design, job.rate))
        if is_short:
            yield replace(fixed, engine="exact", trace=exact_trace(job))
    for model in models:
        yield train(job, model, trace=True, every_sample=is_short)


def _mark(job: Job, result: TraceDiff) -> TraceMark:
    """Turn a table's comparison with the answer key into a verdict. A missing weight fails it."""
    name = result.names[1]
    unchecked = (NotChecked(p.what, p.reason) for p in result.not_compared if p.trace == name)
    verdict = Verdict(name, checked=result.compared, not_checked=tuple(unchecked))
    if not result.same:
        fault = Fault("value", _fault(result), working=result.working)
        diagnosis = result.explanation if result.explanation != fault.message else None
        verdict = replace(verdict, fault=fault, slips=result.fitting, diagnosis=diagnosis)
        return TraceMark(verdict, result.carried_forward)
    needed = [f"w{j}" for j in range(job.design.no_bias, job.design.features + 1)]
    left_out = {part.what for part in result.not_compared}
    if missing := [w for w in needed if w in left_out or "weights" not in result.compared]:
        message = f"The table must show every weight, but lacks {', '.join(missing)}."
        return TraceMark(replace(verdict, fault=Fault("build", message)))
    return TraceMark(verdict)


def _fault(result: TraceDiff) -> str:
    """Say in a sentence or two where a table first goes wrong."""
    found = result.first_difference
    assert found
    if result.worked:
        return f"{result.worked[0].rstrip(':')}. {result.worked[-1].strip()}"
    if result.wrong_steps == 0:
        return result.explanation
    if found.places[1] == "its end":
        return "The table stops before the run does."
    what = "next comes" if found.field == "correction" else f"{found.field} is"
    return f"At {found.places[1]}, {what} {found.values[1]}. In the key, {what} {found.values[0]}."
