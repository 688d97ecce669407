"""Explaining why a record differs from its key, by holding its steps against the model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..scoreboard import Scoreboard, WrongStep
from ..slips import Lessons, diagnosis
from ..slips.method import as_typed, kind_of
from ..slips.worked_solution import aligned, text
from ..steps import ObservedStep, Place, Reading, Values, named_weights, plain, weights_in
from ..tables.table import Table
from ..verdict import Fault
from .comparing import same_arithmetic
from .records import CaptureRecord, Record, TraceRecord
from .result import TraceDiff
from .solving import ROWS_TRIED
from .task import FLOAT_NOISE, Task

MOST_WEIGHTS = 1_000_000
"""No slip is named in a table whose steps up to the fault have more weights than this in all."""


class CannotFollow(Exception):
    """An error for a record that cannot be checked step by step. Its message gives the reason."""


def explained(
    result: TraceDiff, task: Task, obstacle: str, key: Record, other: Record, reading: Reading
) -> TraceDiff:
    """Add to a difference its cause: the first step that breaks the rule, and any known mistake.

    `obstacle` says why the `task` has no samples, if it has none.
    """
    assert result.fault
    if isinstance(other, CaptureRecord) and other.board:
        if other.failure and not other.board.first:
            return replace(result, fault=Fault("behaviour", other.failure), diagnosis=other.failure)
        board = other.board
    elif not isinstance(key, TraceRecord) or (obstacle and "x1" not in other.fields):
        raise CannotFollow(obstacle)
    elif said := _right_on_paper(key, other, task, reading):
        return replace(result, wrong_steps=0, diagnosis=said)
    else:
        board = held_against(task, other, reading)
    if not board.first:
        said = _why_right_steps_differ(result, board, key, other)
        fault = replace(result.fault, message=said)
        return replace(result, fault=fault, wrong_steps=0, diagnosis=said)
    slips = board.slips(by_hand=isinstance(other, Table) and other.by_hand)
    if not slips and not same_arithmetic(key, other):
        raise CannotFollow("the two differ in arithmetic. `perceptron compare` explains that")
    noun = "capture" if isinstance(other, CaptureRecord) else "table"
    place, what = wrong_step_in_words(board, board.first, noun)
    heading = f"The first wrong step is {place}"
    working = board.working("weights")
    lines = aligned([*working.given, *working.steps]) if working else []
    is_carried = noun == "table" and len(board.wrong) == 1 and not slips and board.corrections > 0
    return replace(
        result,
        fault=replace(result.fault, message=f"{heading}. {what}", working=working),
        slips=tuple(slips),
        diagnosis=_carried(task, board) if is_carried else _method(len(board.wrong), slips, noun),
        worked=(f"{heading}:", *lines, f"  {what}"),
        carried_forward=is_carried,
        wrong_steps=len(board.wrong),
    )


def held_against(task: Task, record: Record, reading: Reading) -> Scoreboard:
    """Check each step of a record against the model, from the record's own step before."""
    board = Scoreboard(task.right, task.start, is_circuit=False)
    steps = record.steps(reading._replace(right=task.right, start=task.start))
    if "sample" in record.fields and len(task.x):
        for step, given in _with_samples(task, _in_order(task, record, steps)):
            board.check(step, given)
            if board.has_enough:
                break
    elif "x1" in record.fields and "label" in record.fields:
        board.check_all(steps)
    else:
        raise CannotFollow(f"{record.name} does not say which sample each change belongs to")
    return board


def _in_order(task: Task, record: Record, rows: Iterator[ObservedStep]) -> Iterator[ObservedStep]:
    """Yield a step for each sample of the run. One without a row leaves the weights as they are."""
    units = range(len(task.start))
    if len(units) > 1 and "unit" not in record.fields:
        raise CannotFollow(f"{record.name} has no column unit")
    latest = [{f: w for f, w in named_weights(r).items() if f in record.fields} for r in task.start]
    while (row := next(rows, None)) and not row.is_sample:
        latest[row.unit] = weights_in(row.shown)
        yield row
    # A trace of corrections ends at its last one, but its run went on through samples without any.
    is_ours = isinstance(record, TraceRecord) and "corrected" not in record.fields
    outcome = record.trace.ending["outcome"] if isinstance(record, TraceRecord) else None
    flag = {"corrected": False} if is_ours or "corrected" in record.fields else {}
    last_pass = task.first_pass - 1
    order = ((number, k + 1, unit) for number, k in task.order() for unit in units)
    for count, (number, sample, unit) in enumerate(order):
        is_over = number > (last_pass + 1 if outcome == "converged" else task.schedule.max_passes)
        if not row and (not is_ours or is_over):
            return
        if count * len(task.start[0]) > MOST_WEIGHTS:
            raise CannotFollow(f"{record.name} is too long to be worked through with each slip")
        if row and ((row.pass_number or number) < number or (row.sample or 0) > len(task.x)):
            raise CannotFollow(f"{row.place.text} of {record.name} is out of the run's order")
        if row and (row.pass_number or number, row.sample, row.unit) == (number, sample, unit):
            latest[unit], last_pass = weights_in(row.shown), number
            yield row._replace(pass_number=number)
            row = next(rows, None)
        elif task.schedule.order == "random":
            raise CannotFollow(f"in random order, {record.name} needs a row for every sample")
        else:
            step = ObservedStep(Place("it has no row"), latest[unit] | flag, unit=unit)
            yield step._replace(pass_number=number, sample=sample)


def _with_samples(
    task: Task, steps: Iterator[ObservedStep]
) -> Iterator[tuple[ObservedStep, Values]]:
    """Yield each step with its sample, and the inputs and the label that it should show.

    A point that was miscopied counts as wrong once, and from then on as the sample.
    """
    copies: dict[tuple[int, int], Values] = {}
    for step in steps:
        if not step.sample:
            yield step, {}
            continue
        _, given = task.given(step, step.sample - 1)
        shown = {f: v for f, v in step.shown.items() if f in given and not isinstance(v, str)}
        copy = {
            field: v if shown.get(field, v) == v else plain(shown[field])
            for field, v in given.items()
        }
        is_as_before = copy == copies.get((step.sample, step.unit))
        copies[step.sample, step.unit] = copy
        *x, y = copy.values()
        x = list(Reading(task.right, task.start).inputs(x))
        yield step._replace(x=x, y=y), copy if is_as_before else given


def _right_on_paper(key: TraceRecord, other: Record, task: Task, reading: Reading) -> str | None:
    """Say so if a table is right in exact arithmetic, and differs only because its key rounds."""
    if not (key.trace.weight_format and isinstance(other, Table)) or other.is_raw:
        return None
    paper = Task.of_trace(key.trace, on_paper=True).with_samples(task.x, task.targets)
    numbers = [("w", paper.right.arithmetic.rate), *(("w", w) for row in paper.start for w in row)]
    numbers += [("x", as_typed(xj)) for xj in np.unique(task.x)[:ROWS_TRIED]]
    rounded = next((value for kind, value in numbers if value * task.right.one_in(kind) % 1), None)
    if rounded is None or held_against(paper, other, reading._replace(noise=FLOAT_NOISE)).first:
        return None
    return (
        f"Every step of {other.name} is right on paper. It is {key.name} that rounds: its formats "
        f"cannot hold {float(rounded):g}. `perceptron grade` marks a table in exact arithmetic."
    )


def _why_right_steps_differ(
    result: TraceDiff, board: Scoreboard, key: Record, other: Record
) -> str:
    """Say why a record in which every step follows the rule is still not the key's run."""
    assert result.first_difference
    in_key, in_other = result.first_difference.places
    if not board.samples:
        return "The table is empty."
    if in_other == "its end":
        return "Every row is right, but the table stops before the run does."
    if in_key == "its end":
        return f"Every row is right, but the table goes on after {key.name} has stopped."
    cause = (
        "the rounding of its numbers" if "sample" in other.fields else "its samples or their order"
    )
    return f"Each step follows from the one before. {key.name} differs by {cause}."


def _carried(task: Task, board: Scoreboard) -> str:
    """Say that one step of a table is wrong, and that the rest follow from it."""
    said = (
        "This is one slip, carried forward correctly: every other step follows from the table's "
        "own values, so the method is right."
    )
    passes = (board.samples + 1) // max(len(task.x), 1) + task.first_pass - 1
    if passes < task.schedule.max_passes and not task.is_learned_by(board.weights):
        said += " The table also stops before its own weights have converged."
    return said


def _method(count: int, slips: Lessons, noun: str) -> str:
    """Say what `count` wrong steps in a table or a capture show of its method."""
    if slips:
        shows = "in this step alone" if count == 1 else f"in {count:,} steps"
        return (
            f"A wrong method gives every row of the {noun}, and shows {shows}.\n{diagnosis(slips)}"
        )
    if count > 1:
        return f"{count:,} steps do not follow from the step before. {diagnosis(slips)}"
    hint = "No other correction shows whether the method is right. " if noun == "table" else ""
    return hint + diagnosis(slips)


def wrong_step_in_words(board: Scoreboard, wrong: WrongStep, noun: str) -> tuple[str, str]:
    """Say where a wrong step of a table or a capture is, and what is wrong with it."""
    step, field = wrong.step, wrong.field
    unit = f", unit {step.unit + 1}" if len(board.weights) > 1 else ""
    place = f"at {step.place.text}{unit}"
    if step.sample:
        place = f"pass {step.pass_number}, sample {step.sample}{unit} ({step.place.text})"
    elif not step.is_sample and step.place.clock is None:
        place = f"the start{unit}"
    if isinstance(wrong.seen, str):
        what = f"The {noun} has unknown bits for {field}."
    elif field == "corrected":
        what = f"The {noun} {'corrects' if wrong.seen else 'does not correct'} it."
    else:
        seen, right = (text(board.method, field, value) for value in (wrong.seen, wrong.right))
        name = field if kind_of(field) in "wx" else f"the {field}"
        what = f"The {noun} has {seen} for {name}, which should be {right}."
    return place, what
