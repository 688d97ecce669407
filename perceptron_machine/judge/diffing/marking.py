"""Marking a table of training steps, worked by hand or printed by a program."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from itertools import pairwise

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.models import FixedModel, FloatModel
from perceptron_model.training.passes import train
from perceptron_model.training.run import Run

from ...data.formats.lines import open_lines
from ..ports.port_map import PortMap
from ..scoreboard import Scoreboard
from ..slips.method import kind_of
from ..sources import read_source
from ..steps import ObservedStep, weights_in
from ..tables.table import Notation, Table
from ..verdict import Fault, NotChecked, Verdict
from .comparing import same_arithmetic
from .diff import judged, records_of
from .explaining import CannotFollow, held_against, wrong_step_in_words
from .records import Record
from .result import TraceDiff
from .solving import Known, task_of
from .task import FLOAT_NOISE, ExactModel, Task

MOST_EXACT = 100_000
"""A run is worked out in fractions if its samples meet no more weights than this in all."""


@dataclass(frozen=True)
class TableVerdict(Verdict):
    """The verdict on a table, with what is needed to give it part of the points.

    `wrong` says in words where each wrong step is. `share` is the part of the run's steps that
    follow from the step before, where one that lacks its score counts half. `carried_forward` means
    that just one step is wrong.
    """

    wrong: tuple[str, ...] = ()
    share: Fraction = Fraction(0)
    carried_forward: bool = False


def mark_trace(job: Job, path: PathLike, *, needs_scores: bool = False) -> TableVerdict:
    """Mark the table of training steps at `path` against the run that `job` describes.

    It passes if it shows every weight, nothing wrong and, if the task `needs_scores`, a score in
    every row. A table that cannot be read raises `InputError`.
    """
    verdicts = []
    with open_lines(path) as source:
        found = read_source(source, Notation(), PortMap(""))
        for run in _keys(job):
            opened = [("the key", run.trace), (source.name, found)]
            key, table = records_of(opened, PortMap(""), Notation())
            verdicts.append(_mark(run, key, table, needs_scores))
            if verdicts[-1].passed:
                break
    return max(verdicts, key=lambda verdict: (verdict.passed, verdict.share))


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


def _mark(run: Run, key: Record, table: Record, needs_scores: bool) -> TableVerdict:
    """Mark a table against one key. Its values must agree even if it states other arithmetic."""
    job, samples = run.job, Known.of("the task", run.job)
    result = judged(key, table, samples, None if same_arithmetic(key, table) else FLOAT_NOISE)
    verdict = TableVerdict(**{field.name: getattr(result, field.name) for field in fields(Verdict)})
    left_out = [NotChecked(p.what, p.reason) for p in result.not_compared if p.trace == table.name]
    verdict = replace(verdict, not_checked=tuple(left_out), carried_forward=result.carried_forward)
    if verdict.fault and verdict.diagnosis == verdict.fault.message:
        verdict = replace(verdict, diagnosis=None)
    unscored = _lines_without_scores(table, job, needs_scores)
    if verdict.passed and not unscored:
        return verdict

    task, _ = task_of(key, table, samples)
    try:
        board = held_against(task, table, task.reading)
    except CannotFollow as reason:
        return verdict.doubting(f"Its steps cannot be followed: {reason}.")
    wrong = ["At {}: {}".format(*wrong_step_in_words(board, step, "table")) for step in board.wrong]
    if unscored:
        wrong.append(f"The sheet asks for scores. These lines have none: {', '.join(unscored)}.")
        verdict = replace(verdict, fault=verdict.fault or Fault("value", wrong[-1]))
    # A table that goes astray makes a run of its own, which may be shorter than the key's.
    steps = board.samples + len(board.wrong)
    if not task.is_learned_by(board.weights) or not steps:
        steps = max(steps, run.passes * len(job.samples))
    share = max(Fraction(2 * board.samples - len(unscored), 2 * steps), Fraction(0))
    verdict = replace(verdict, wrong=tuple(wrong), share=share)
    return verdict.doubting(_doubt(result, board, task, list(table.steps(task.reading))))


def _lines_without_scores(table: Record, job: Job, needs_scores: bool) -> list[str]:
    """Return the lines that lack a score which they need. Refuse a table that lacks more."""
    shown = {*table.fields, "w0"} if job.design.no_bias else set(table.fields)
    if missing := [f"w{j}" for j in range(job.design.features + 1) if f"w{j}" not in shown]:
        raise InputError(f"The table must show every weight, but lacks {', '.join(missing)}.")
    if not isinstance(table, Table):
        return []
    for line, text in table.messages.items():
        if len(re.findall(r"(?<!\S)\S?\d", text)) > len(table.weights) + 1:
            raise InputError(f"Line {line} of the table has words where numbers should be.")
    rows = {line: row for line, row in table.rows if line not in table.starts}
    unscored = [str(line) for line, row in rows.items() if not row.get("score")]
    if needs_scores and "score" not in table.fields:
        raise InputError("The sheet asks for scores, and the table has no column named score.")
    if not needs_scores and "score" in table.fields and 0 < len(rows) == len(unscored):
        raise InputError("The table has a column for the scores, and leaves it blank.")
    return unscored if needs_scores else []


def _doubt(
    result: TraceDiff, board: Scoreboard, task: Task, steps: list[ObservedStep]
) -> str | None:
    """Say how a table that differs from its key may still be right work, if it may."""
    if not board.first:
        found = result.first_difference
        is_unfinished = not found or found.places[1] == "its end"
        return None if is_unfinished or not board.samples else "No step in it is wrong."
    first = board.first.step
    is_only_the_first = len(board.wrong) == 1 and first.place == steps[0].place and not result.slips
    if first.is_reset or is_only_the_first:
        return "It may start from weights of its own."
    miscopied = {w.step.sample for w in board.wrong if kind_of(w.field) in ("x", "label")}
    if len(miscopied) > 1:
        return "It has other samples than the task, or takes them in an order of its own."
    # In a table that shows the weights before each sample, each row's are in the row below.
    shifted = Scoreboard(task.right, task.start, is_circuit=False)
    for step, below in pairwise(step for step in steps if step.is_sample):
        sample = task.given(step, step.sample - 1)[0] if step.sample else step
        shifted.check(sample._replace(shown=weights_in(below.shown)))
    if shifted.corrections and not shifted.wrong:
        return "Its rows may show the weights from before each sample, and not those after."
    return None
