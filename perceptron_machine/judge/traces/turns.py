"""Checking a table step by step against the task that it answers.

`ObservedRun` turns the table's rows into an observed step for each sample of the run. `StepChecker`
then finds the steps that do not follow from the one before.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from ..slips import SampleSeen
from ..slips.method import Number
from .table import MOST_VALUES_KEPT, Row, Table
from .task import Task

Slack = Callable[[str, Decimal], Fraction]
"""A function that says how far rounding may have moved a written "x", "w" or "score"."""


class CannotFollow(Exception):
    """An error for a table that cannot be checked step by step. Its message gives the reason."""


class Written(NamedTuple):
    """A value from a table, in the task's arithmetic.

    `slack` is how far it may have been rounded.
    """

    value: Number
    slack: Number


def stands_for(written: Any, worked: Number) -> bool:
    """Return whether a table's value equals a worked one, allowing for the table's rounding."""
    if isinstance(written, Written):
        return bool(written.value == worked or abs(written.value - worked) <= written.slack)
    return bool(written == worked)


class Entry(NamedTuple):
    """The values that a table shows for one response unit at one step. Those not shown are None.

    `line` is the row's line in the file, or 0 if the table has no row for this step.
    """

    line: int
    x: list[Written | None]
    label: int | None
    score: Written | None
    corrected: bool | None
    weights: list[Written | None]
    overflow: bool | None


class Turn(NamedTuple):
    """One step of a run as a table shows it, with values for each unit. `sample` counts from 0."""

    pass_number: int
    sample: int
    entries: list[Entry]


class Work:
    """A table's rows, arranged as the steps of the run that they were meant to follow.

    `start` holds each unit's start weights, where the table shows them. `steps` has a step for each
    sample, even one that has no row.
    """

    def __init__(self, table: Table, task: Task, slack: Slack) -> None:
        self.table, self.task, self._slack = table, task, slack
        self._width = len(task.start[0])
        self.start = [self._start(unit + 1) for unit in range(len(task.start))]
        latest = [
            [Written(w, 0) if j in table.weights else None for j, w in enumerate(row)]
            for row in task.start
        ]
        latest = [
            shown.weights if shown else own for shown, own in zip(self.start, latest, strict=True)
        ]
        self.turns: list[Turn] = []
        for number, sample, rows in _placed(table, task):
            entries = [self._entry(rows.get(k + 1), own) for k, own in enumerate(latest)]
            latest = [entry.weights for entry in entries]
            self.turns.append(Turn(number, sample, entries))

    def observations(self) -> list[SampleSeen]:
        """Return the table's steps in the form in which the known slips are tried on them."""
        return [
            SampleSeen(
                self.task.x[turn.sample],
                self.task.targets[turn.sample],
                before=None if k else self.task.start,
                scores=[entry.score for entry in turn.entries],
                corrected=[entry.corrected for entry in turn.entries],
                weights=[entry.weights for entry in turn.entries],
                overflow=[entry.overflow for entry in turn.entries],
            )
            for k, turn in enumerate(self.turns)
        ]

    def _start(self, unit: int) -> Entry | None:
        row = self.table.start_row(unit)
        return row and Entry(row.line, [], None, None, None, self._weights(row), None)

    def _written(self, field: str, value: Decimal | None) -> Written | None:
        """Convert a table's value into the task's arithmetic, noting how it may be rounded."""
        if value is None:
            return None
        one = self.task.right.one_in(field)
        exact = Fraction(value) * one
        return Written(
            exact if exact.denominator > 1 else int(exact), self._slack(field, value) * one
        )

    def _weights(self, row: Row) -> list[Written | None]:
        return [self._written("w", row.weights.get(j)) for j in range(self._width)]

    def _entry(self, row: Row | None, standing: list[Written | None]) -> Entry:
        """Return the values of one unit's row.

        A sample without a row left the `standing` weights.
        """
        table, unseen = self.table, [None] * (self._width - 1)
        rows_are_corrections = table.is_ours or not table.weights
        if row is None:
            said = rows_are_corrections or "corrected" in table.columns
            return Entry(0, [*unseen], None, None, False if said else None, standing, None)
        corrected = row.marks.get("corrected", rows_are_corrections or None)
        overflow = row.marks.get("overflow")
        return Entry(
            row.line,
            [self._written("x", row.inputs.get(j)) for j in range(1, self._width)],
            row.marks.get("label"),
            self._written("score", row.score),
            None if corrected is None else bool(corrected),
            self._weights(row),
            None if overflow is None else bool(overflow),
        )


def _placed(table: Table, task: Task) -> Sequence[tuple[int, int, dict[int, Row]]]:
    """Match a table's rows to the steps of the run, or raise `CannotFollow` if they do not fit.

    Return the pass and the sample of each step that the table reaches, with its rows by unit.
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
