"""A table's rows, laid beside the run that they were to follow: a `Turn` for each sample shown."""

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
"""How far from the truth a value that is written so may lie: an "x", the "score" or a "w"."""


class CannotFollow(Exception):
    """Why a table cannot be worked through, as the end of a sentence."""


class Written(NamedTuple):
    """A value from a table, in the task's numbers."""

    value: Number
    slack: Number


def stands_for(written: Any, worked: Number) -> bool:
    if isinstance(written, Written):
        return bool(written.value == worked or abs(written.value - worked) <= written.slack)
    return bool(written == worked)


class Entry(NamedTuple):
    """What a table says of one unit and sample. None is not said. Without a row, `line` is 0."""

    line: int
    x: list[Written | None]
    label: int | None
    score: Written | None
    corrected: bool | None
    weights: list[Written | None]
    overflow: bool | None


class Turn(NamedTuple):
    """`sample` counts from 0, and there is an entry for each response unit."""

    pass_number: int
    sample: int
    entries: list[Entry]


class Work:
    """A table as it follows a task: its `start`, if it shows one, and its `turns`."""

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
        """A sample that has no row left the weights alone."""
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
    """Each pass and sample as far as the table goes, with the row of each unit that has one."""
    too_long = CannotFollow(f"{table.name} is too long to be worked through with each slip")
    if table.kept is None:
        raise too_long
    units, order = len(task.start), task.order()
    for column in ["sample", *["unit"] * (units > 1)]:
        if column not in table.columns:
            raise CannotFollow(f"{table.name} has no column {column}")
    placed: list[tuple[int, int, dict[int, Row]]] = []

    def go_on() -> None:
        placed.append((*next(order), {}))
        if len(placed) * units * len(task.start[0]) > MOST_VALUES_KEPT:
            raise too_long

    def is_at(row: Row) -> bool:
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
    if table.is_ours and not table.inputs:  # it went on to its end without another correction
        last = table.count("max-passes", 1)
        if table.text.ending["outcome"] == "converged":
            last = min(last, placed[-1][0] + 1 if placed else task.first_pass)
        while len(placed) < (last - task.first_pass + 1) * len(task.x):
            go_on()
    return placed
