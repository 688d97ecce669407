"""Checking each step from the table's own values, as a teacher follows a slip through."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..slips.method import Number, Row, labels
from ..slips.worked_solution import WorkedSolution, aligned, listed, text, work_sample
from .turns import Entry, Work, Written, stands_for


@dataclass(frozen=True)
class WrongStep:
    """A step of a table that does not follow from the step before it.

    `field` is its first wrong value: `start`, an input, `label`, `score`, `corrected`, a weight or
    `overflow`. `fault` says so in words, and `before` holds the weights that the step began with.
    `step` is its index among the table's steps, or None for the start.
    """

    turn: int | None
    unit: int
    field: str
    fault: str
    before: Row

    @property
    def is_miscopied(self) -> bool:
        """Whether the step copied the task wrongly, in the start, an input or a label."""
        return self.field in ("start", "label") or self.field.startswith("x")


class Follower:
    """A check of each step of a table, going on from the table's own values as a teacher would.

    So an error that is carried forward counts only once. `wrong` lists the wrong steps,
    `right_corrections` counts the corrections that are right, and `weights` are those at the end.
    """

    def __init__(self, work: Work) -> None:
        self.task = work.task
        self.weights = [list(row) for row in self.task.start]
        self.wrong: list[WrongStep] = []
        self.right_corrections = 0
        self._miscopied: set[tuple[int, str]] = set()
        for unit, shown in enumerate(work.start):
            before = self.weights[unit]
            if shown and not _all_stand_for(shown.weights, before):
                self.weights[unit] = _followed(shown.weights, before)
                fault = _has(
                    "the start",
                    listed(self.task.right, "w", self.weights[unit]),
                    listed(self.task.right, "w", before),
                )
                self.wrong.append(WrongStep(None, unit, "start", fault, before))
        for k, turn in enumerate(work.turns):
            for unit, y in enumerate(labels(self.task.targets[turn.sample], len(self.weights))):
                before = self.weights[unit]
                if faults := list(self._follow(turn.sample, unit, y, turn.entries[unit])):
                    self.wrong.append(WrongStep(k, unit, *faults[0], before))
                else:
                    self.right_corrections += self.weights[unit] != before

    def _follow(self, sample: int, unit: int, y: int, entry: Entry) -> Iterator[tuple[str, str]]:
        """Check one unit's step, and yield the name of each wrong value with a sentence about it.

        The unit's weights are then set to those that the table has.
        """
        task, right, before = self.task, self.task.right, self.weights[unit]
        for miscopy in self._miscopies(sample, y, entry):
            if (sample, miscopy[1]) not in self._miscopied:  # copied down again, it is no new slip
                self._miscopied.add((sample, miscopy[1]))
                yield miscopy
        x, y = _followed(entry.x, task.x[sample]), entry.label or y
        x = [round(xj) for xj in x] if right.is_fixed_point else x

        score = right.score(before, x)
        if entry.score and not stands_for(entry.score, score):
            yield "score", self._differs("the score", "score", entry.score, score)
            score = entry.score.value

        due, corrected = right.corrects(y, score), entry.corrected
        changed, overflow = right.correct(before, x, y)
        if corrected is None:  # the table does not say, so its weights must show it
            as_due = _all_stand_for(entry.weights, changed if due else before)
            corrected = due if as_due else not _all_stand_for(entry.weights, before)
        if corrected != due:
            yield "corrected", f"The table {'corrects' if corrected else 'does not correct'} it."

        after = changed if corrected else before
        for j, (written, weight) in enumerate(zip(entry.weights, after, strict=True)):
            if written and not stands_for(written, weight):
                yield f"w{j}", self._differs(f"w{j}", "w", written, weight)
        if entry.overflow not in (None, overflow and corrected):
            yield "overflow", _has("overflow", f"{entry.overflow:d}", f"{not entry.overflow:d}")
        self.weights[unit] = _followed(entry.weights, after)

    def _miscopies(self, sample: int, y: int, entry: Entry) -> Iterator[tuple[str, str]]:
        """Yield each input or label of a step that differs from the task's, with a message."""
        for j, (written, xj) in enumerate(zip(entry.x, self.task.x[sample], strict=True), 1):
            if written and not stands_for(written, xj):
                yield f"x{j}", self._differs(f"x{j}", "x", written, xj)
        if entry.label not in (None, y):
            yield "label", _has("the label", f"{-y:+d}", f"{y:+d}")

    def _differs(self, name: str, field: str, written: Written, worked: Number) -> str:
        """Say that the table has a wrong number, and which is the right one."""
        right = self.task.right
        return _has(name, text(right, field, written.value), text(right, field, worked))


def worked_out(work: Work, wrong: WrongStep) -> tuple[tuple[str, ...], WorkedSolution | None]:
    """Return the lines that explain a wrong step, and the worked solution among them.

    They say where the step is, how it should go, and what the table has.
    """
    task = work.task
    of_unit = f", unit {wrong.unit + 1}" if len(task.start) > 1 else ""
    if wrong.turn is None:
        return (f"The first wrong step is the start{of_unit}:", f"  {wrong.fault}"), None
    turn = work.turns[wrong.turn]
    x, line = task.x[turn.sample], turn.entries[wrong.unit].line
    y = labels(task.targets[turn.sample], len(task.start))[wrong.unit]
    working = work_sample(task.right, wrong.before, x, y)
    place = f"pass {turn.pass_number}, sample {turn.sample + 1}{of_unit}"
    where = f"line {line}" if line else "it has no row"
    heading = f"The first wrong step is {place} ({where}):"
    return (heading, *aligned([*working.given, *working.steps]), f"  {wrong.fault}"), working


def _all_stand_for(written: Sequence[Written | None], worked: Row) -> bool:
    """Return whether every value that is written in a row matches the one that was worked out."""
    return all(a is None or stands_for(a, b) for a, b in zip(written, worked, strict=True))


def _followed(written: Sequence[Written | None], worked: Row) -> list[Number]:
    """Return the values to go on from: the table's where they are wrong, and else the worked ones.

    A right value in the table may be rounded, so the exact one is kept in its place.
    """
    pairs = zip(written, worked, strict=True)
    return [b if a is None or stands_for(a, b) else a.value for a, b in pairs]


def _has(name: str, written: str, right: str) -> str:
    """Return the sentence that sets a table's wrong value beside the right one."""
    return f"The table has {written} for {name}, which should be {right}."
