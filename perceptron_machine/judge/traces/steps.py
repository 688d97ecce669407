"""Checking a student's table of training steps, one step at a time.

`ObservedRun` turns the table's rows into an observed step for each sample of the run. `StepChecker`
then finds the steps that do not follow from the one before.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from ..slips import SampleObservation
from ..slips.method import Number, labels
from ..slips.worked_solution import WorkedSolution, aligned, listed, text, work_sample
from .table import MOST_VALUES_KEPT, Row, TraceTable
from .task import Task

Slack = Callable[[str, Decimal], Fraction]
"""A function that says how far rounding may have moved a written "x", "w" or "score"."""


class CannotFollow(Exception):
    """An error for a table that cannot be checked step by step. Its message gives the reason."""


class WrittenValue(NamedTuple):
    """A number from a student's table, with the rounding error (`slack`) that it may have.

    For a run in fixed point, both are scaled so that they compare with the stored integers.
    """

    value: Number
    slack: Number


def matches(written: Any, worked: Number) -> bool:
    """Return whether a table's value equals a worked one, allowing for the table's rounding."""
    if isinstance(written, WrittenValue):
        return bool(written.value == worked or abs(written.value - worked) <= written.slack)
    return bool(written == worked)


class ObservedValues(NamedTuple):
    """The values that a table shows for one perceptron at one sample. Those not shown are None.

    `line` is the row's line in the file, or 0 if the table has no row for this step.
    """

    line: int
    x: list[WrittenValue | None]
    label: int | None
    score: WrittenValue | None
    corrected: bool | None
    weights: list[WrittenValue | None]
    overflow: bool | None


class ObservedTableStep(NamedTuple):
    """The values that a student's table shows for one training step.

    `units` has an entry for each class's perceptron, or just one for two classes. `sample` is the
    sample's index, from 0.
    """

    pass_number: int
    sample: int
    units: list[ObservedValues]


class ObservedRun:
    """A table's rows, arranged as the steps of the training run that they were meant to follow.

    `start` holds the start weights of each class's perceptron, where the table shows them. `steps`
    has a step for each sample, even one that has no row.
    """

    def __init__(self, table: TraceTable, task: Task, slack: Slack) -> None:
        self.table, self.task, self._slack = table, task, slack
        self._width = len(task.start[0])
        self.start = [self._start(unit + 1) for unit in range(len(task.start))]
        latest = [
            [WrittenValue(w, 0) if j in table.weights else None for j, w in enumerate(row)]
            for row in task.start
        ]
        latest = [
            shown.weights if shown else own for shown, own in zip(self.start, latest, strict=True)
        ]
        self.steps: list[ObservedTableStep] = []
        for number, sample, rows in _placed(table, task):
            units = [self._values(rows.get(k + 1), own) for k, own in enumerate(latest)]
            latest = [values.weights for values in units]
            self.steps.append(ObservedTableStep(number, sample, units))

    def observations(self) -> list[SampleObservation]:
        """Return each step's inputs and outputs, in the form that the search for mistakes takes."""
        return [
            SampleObservation(
                self.task.x[step.sample],
                self.task.targets[step.sample],
                before=None if k else self.task.start,
                scores=[values.score for values in step.units],
                corrected=[values.corrected for values in step.units],
                weights=[values.weights for values in step.units],
                overflow=[values.overflow for values in step.units],
            )
            for k, step in enumerate(self.steps)
        ]

    def _start(self, unit: int) -> ObservedValues | None:
        """Return the start weights that the table shows for perceptron number `unit`, or None."""
        row = self.table.start_row(unit)
        return row and ObservedValues(row.line, [], None, None, None, self._weights(row), None)

    def _written(self, field: str, value: Decimal | None) -> WrittenValue | None:
        """Pair a number from the table with its possible rounding error, both scaled for checking.

        In fixed point, they are scaled to the stored integers of `field`: "x", "w" or "score".
        """
        if value is None:
            return None
        one = self.task.right.one_in(field)
        exact = Fraction(value) * one
        return WrittenValue(
            exact if exact.denominator > 1 else int(exact), self._slack(field, value) * one
        )

    def _weights(self, row: Row) -> list[WrittenValue | None]:
        return [self._written("w", row.weights.get(j)) for j in range(self._width)]

    def _values(self, row: Row | None, standing: list[WrittenValue | None]) -> ObservedValues:
        """Return the values that one row of the table shows.

        If the sample has no row, the weights are taken to stay at `standing`, their previous
        values.
        """
        table, unseen = self.table, [None] * (self._width - 1)
        rows_are_corrections = table.is_ours or not table.weights
        if row is None:
            said = rows_are_corrections or "corrected" in table.columns
            return ObservedValues(0, [*unseen], None, None, False if said else None, standing, None)
        corrected = row.marks.get("corrected", rows_are_corrections or None)
        overflow = row.marks.get("overflow")
        return ObservedValues(
            row.line,
            [self._written("x", row.inputs.get(j)) for j in range(1, self._width)],
            row.marks.get("label"),
            self._written("score", row.score),
            None if corrected is None else bool(corrected),
            self._weights(row),
            None if overflow is None else bool(overflow),
        )


def _placed(table: TraceTable, task: Task) -> Sequence[tuple[int, int, dict[int, Row]]]:
    """Match a table's rows to the steps of the run, or raise `CannotFollow` if they do not fit.

    Return the pass, the sample and the rows of each step that the table reaches. With several
    classes, a step has a row for each class's perceptron.
    """
    too_long = CannotFollow(f"{table.name} is too long to be worked through with each slip")
    if table.kept is None:
        raise too_long
    units, order = len(task.start), task.order()
    needed = ["sample", "unit"] if units > 1 else ["sample"]
    for column in needed:
        if column not in table.columns:
            raise CannotFollow(f"{table.name} has no column {column}")
    placed: list[tuple[int, int, dict[int, Row]]] = []

    def go_on() -> None:
        """Add the next step of the run, as yet without rows."""
        placed.append((*next(order), {}))
        if len(placed) * units * len(task.start[0]) > MOST_VALUES_KEPT:
            raise too_long

    def is_at(row: Row) -> bool:
        """Return whether a row belongs to the step that was added last."""
        number, sample, rows = placed[-1]
        same_place = (row.marks.get("pass", number), row.marks["sample"]) == (number, sample + 1)
        return same_place and row.marks.get("unit", 1) > max(rows, default=0)

    for row in table.kept:
        exists = row.marks["sample"] <= len(task.x) and row.marks.get("unit", 1) <= units
        while not (exists and placed and is_at(row)):
            go_on()
            if not exists or placed[-1][0] > row.marks.get("pass", placed[-1][0]):
                raise CannotFollow(f"line {row.line} of {table.name} is out of the run's order")
        placed[-1][2][row.marks.get("unit", 1)] = row
    if task.schedule.order == "random" and not all(rows for *_, rows in placed):
        raise CannotFollow(f"in random order, {table.name} needs a row for every sample")
    # A trace of corrections ends at its last one, but its run went on through samples without any.
    if table.is_ours and not table.inputs:
        last = table.count("max-passes", 1)
        if table.text.ending["outcome"] == "converged":
            last = min(last, placed[-1][0] + 1 if placed else task.first_pass)
        while len(placed) < (last - task.first_pass + 1) * len(task.x):
            go_on()
    return placed


@dataclass(frozen=True)
class WrongStep:
    """A step of a table that does not follow from the step before it.

    `field` is its first wrong value: `start`, an input, `label`, `score`, `corrected`, a weight or
    `overflow`. `fault` says so in words, and `before` holds the weights that the step began with.
    `step` is its index among the table's steps, or None for the start.
    """

    step: int | None
    unit: int
    field: str
    fault: str
    before: Sequence[Number]

    @property
    def is_miscopied(self) -> bool:
        """Whether the error is one of copying: a wrong start weight, input or label."""
        return self.field in ("start", "label") or self.field.startswith("x")


class StepChecker:
    """Checks each step of a student's table, starting from the student's own previous weights.

    An error that is carried forward thus counts only once. `wrong` lists the wrong steps,
    `right_corrections` counts the corrections that are right, and `weights` are those at the end.
    """

    def __init__(self, observed: ObservedRun) -> None:
        self.task = observed.task
        self.weights = [list(row) for row in self.task.start]
        self.wrong: list[WrongStep] = []
        self.right_corrections = 0
        self._miscopied: set[tuple[int, str]] = set()
        for unit, shown in enumerate(observed.start):
            before = self.weights[unit]
            if shown and not _all_match(shown.weights, before):
                self.weights[unit] = _followed(shown.weights, before)
                fault = _has(
                    "the start",
                    listed(self.task.right, "w", self.weights[unit]),
                    listed(self.task.right, "w", before),
                )
                self.wrong.append(WrongStep(None, unit, "start", fault, before))
        for k, step in enumerate(observed.steps):
            for unit, y in enumerate(labels(self.task.targets[step.sample], len(self.weights))):
                before = self.weights[unit]
                if faults := list(self._follow(step.sample, unit, y, step.units[unit])):
                    self.wrong.append(WrongStep(k, unit, *faults[0], before))
                else:
                    self.right_corrections += self.weights[unit] != before

    def _follow(
        self, sample: int, unit: int, y: int, values: ObservedValues
    ) -> Iterator[tuple[str, str]]:
        """Check one step of perceptron `unit`, and yield each wrong value's name and a message.

        Its weights are then set to those that the table has, so that the next step starts from
        them.
        """
        task, right, before = self.task, self.task.right, self.weights[unit]
        for miscopy in self._miscopies(sample, y, values):
            if (sample, miscopy[1]) not in self._miscopied:  # copied down again, it is no new slip
                self._miscopied.add((sample, miscopy[1]))
                yield miscopy
        x, y = _followed(values.x, task.x[sample]), values.label or y
        x = [round(xj) for xj in x] if right.is_fixed_point else x

        score = right.score(before, x)
        if values.score and not matches(values.score, score):
            yield "score", self._differs("the score", "score", values.score, score)
            score = values.score.value

        due, corrected = right.corrects(y, score), values.corrected
        changed, overflow = right.correct(before, x, y)
        if corrected is None:  # the table does not say, so its weights must show it
            as_due = _all_match(values.weights, changed if due else before)
            corrected = due if as_due else not _all_match(values.weights, before)
        if corrected != due:
            yield "corrected", f"The table {'corrects' if corrected else 'does not correct'} it."

        after = changed if corrected else before
        for j, (written, weight) in enumerate(zip(values.weights, after, strict=True)):
            if written and not matches(written, weight):
                yield f"w{j}", self._differs(f"w{j}", "w", written, weight)
        if values.overflow not in (None, overflow and corrected):
            yield "overflow", _has("overflow", f"{values.overflow:d}", f"{not values.overflow:d}")
        self.weights[unit] = _followed(values.weights, after)

    def _miscopies(self, sample: int, y: int, values: ObservedValues) -> Iterator[tuple[str, str]]:
        """Yield each input or label of a step that differs from the task's, with a message."""
        for j, (written, xj) in enumerate(zip(values.x, self.task.x[sample], strict=True), 1):
            if written and not matches(written, xj):
                yield f"x{j}", self._differs(f"x{j}", "x", written, xj)
        if values.label not in (None, y):
            yield "label", _has("the label", f"{-y:+d}", f"{y:+d}")

    def _differs(self, name: str, field: str, written: WrittenValue, worked: Number) -> str:
        """Say that the table has a wrong number, and which is the right one."""
        right = self.task.right
        return _has(name, text(right, field, written.value), text(right, field, worked))


def worked_out(
    observed: ObservedRun, wrong: WrongStep
) -> tuple[tuple[str, ...], WorkedSolution | None]:
    """Return the lines that explain a wrong step, and the worked solution among them.

    They say where the step is, how it should go, and what the table has.
    """
    task = observed.task
    of_unit = f", unit {wrong.unit + 1}" if len(task.start) > 1 else ""
    if wrong.step is None:
        return (f"The first wrong step is the start{of_unit}:", f"  {wrong.fault}"), None
    step = observed.steps[wrong.step]
    x, line = task.x[step.sample], step.units[wrong.unit].line
    y = labels(task.targets[step.sample], len(task.start))[wrong.unit]
    working = work_sample(task.right, wrong.before, x, y)
    place = f"pass {step.pass_number}, sample {step.sample + 1}{of_unit}"
    where = f"line {line}" if line else "it has no row"
    heading = f"The first wrong step is {place} ({where}):"
    return (heading, *aligned([*working.given, *working.steps]), f"  {wrong.fault}"), working


def _all_match(written: Sequence[WrittenValue | None], worked: Sequence[Number]) -> bool:
    """Return whether every value that is written in a row matches the one that was worked out."""
    return all(a is None or matches(a, b) for a, b in zip(written, worked, strict=True))


def _followed(written: Sequence[WrittenValue | None], worked: Sequence[Number]) -> list[Number]:
    """Return the numbers with which to check a student's next step, carrying errors forward.

    Each is the student's `written` value if that is wrong. Otherwise it is the computed one from
    `worked`, which has not been rounded.
    """
    pairs = zip(written, worked, strict=True)
    return [b if a is None or matches(a, b) else a.value for a, b in pairs]


def _has(name: str, written: str, right: str) -> str:
    """Return the sentence that sets a table's wrong value beside the right one."""
    return f"The table has {written} for {name}, which should be {right}."
