"""Finding the first difference between a record of training and its answer key."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice

from perceptron_model.errors import plural

from ..ports.port_map import RESULTS
from ..scoreboard import Scoreboard, WrongStep, in_words
from ..slips.method import Method, kind_of
from ..slips.worked_solution import text
from ..steps import ObservedStep, Place, Reading, plain, weights_in
from ..tables.headings import PLACES
from ..tables.table import Table
from ..verdict import Fault
from .pairing import Key, Pair, by_rows, by_weights, place_in
from .records import CaptureRecord, Record, TraceRecord
from .result import NotCompared, TraceDiff, TraceDifference
from .task import Task

OTHER_ARITHMETIC = "the two differ in arithmetic; give `tolerance`"
NO_SAMPLE = "in rows whose sample is not known; give the key `every_sample`, or give `data`"


def same_arithmetic(key: Record, other: Record) -> bool:
    """Return whether two records use the same arithmetic, so that their values must be equal.

    A user's is taken to match the key, unless it holds raw words and the key floats.
    """
    if isinstance(key, TraceRecord) and isinstance(other, TraceRecord):
        names = "input-format", "weight-format"
        return all(key.trace.settings.get(n) == other.trace.settings.get(n) for n in names)
    is_float = isinstance(key, TraceRecord) and not key.trace.weight_format
    return not (is_float and isinstance(other, Table) and other.is_raw)


class Comparing:
    """A comparison of the record `other` with its `key`, step by step, through the scoreboard.

    `task` is the run that the key solves. With its samples, a step that the key lacks is checked
    too. `reading` says how to read the other's numbers.
    """

    def __init__(self, key: Record, other: Record, task: Task, reading: Reading) -> None:
        self._key, self._other, self._task, self._reading = key, other, task, reading
        self._board = Scoreboard(task.right, task.start, is_circuit=False)
        self._position = self._open_key()
        self._notes: list[str] = []
        self._skipped = 0  # the key's corrections that the other does not show
        self._drift, self._last_pass = Fraction(0), 0

    def result(self) -> TraceDiff:
        """Compare the two, up to their first difference. The key's values come first in that."""
        key, other = self._key, self._other
        passed, found = self._first_difference()
        checked = self._board.checked & set(other.fields)
        if isinstance(other, CaptureRecord) and other.board:
            checked |= other.board.checked
        places = [field for field in PLACES if field in key.fields and field in other.fields]
        left_out = tuple(self._not_compared())
        # Between two kinds of arithmetic, it is the contract that only the corrections must agree.
        theirs = {part.what for part in left_out if part.trace == other.name}
        theirs -= {part.what for part in left_out if part.reason == OTHER_ARITHMETIC}
        results = {what for what in theirs if kind_of(what) in (*RESULTS, "error", "w")}
        return TraceDiff(
            other.name,
            fault=Fault("value", found.in_words(), clock=found.clock) if found else None,
            checked=(*places, *in_words(checked - {"corrected"})),
            notes=tuple(self._notes),
            agreed=passed - self._skipped,
            first_difference=found,
            drift=float(min(self._drift / self._task.right.one_in("w"), Fraction(10**308))),
            not_compared=left_out,
            unchecked=(*in_words(results), *theirs & {"weights"}),
        )

    def _first_difference(self) -> tuple[int, TraceDifference | None]:
        """Return how many of the key's corrections come before the first difference, and that."""
        found = None
        for pair in self._pairs():
            if not (pair.key and pair.seen and pair.matched):
                found = self._other_correction(pair)
                break
            if wrong := self._check(pair.key, pair.seen):
                passed = self._position.count - pair.key.shown["corrected"]
                return passed, self._other_value(pair.key, wrong, self._task.right)
            self._last_pass = pair.seen.pass_number or 0
            for field, w in weights_in(pair.seen.shown).items():
                self._drift = max(self._drift, abs(plain(w) - plain(pair.key.shown.get(field, w))))
        # A capture that is replayed ends early, at a step that breaks the rule or the handshake.
        other, position = self._other, self._position
        if isinstance(other, CaptureRecord) and not (found and found.clock):
            if other.board and (wrong := other.board.first):
                ours = position.standing(wrong.step)
                return position.count, self._other_value(ours, wrong, other.board.method)
            if other.failure:
                found = self._other_correction(Pair(position.next, None))
                found = replace(found, values=(found.values[0], "a fault"))
        return position.count, found

    def _open_key(self, skip: int = 0) -> Key:
        """Return the position in the key after `skip` corrections."""
        fields = self._other.fields
        visible = () if {"sample", "corrected"} & {*fields} else [f for f in fields if f[0] == "w"]
        position = Key(self._key, Reading(self._task.right, self._task.start), visible)
        while position.count < skip:
            position.take()
        return position

    def _pairs(self) -> Iterator[Pair]:
        """Pair each step of the other record with one of the key."""
        other, steps = self._other, self._other.steps(self._reading)
        if isinstance(other, CaptureRecord):
            return self._pairs_in_stretches(other, steps)
        if all(field[0] == "w" or field == "pass" for field in other.fields):
            return by_weights(self._position, steps, may_stop=False)
        order = self._task.schedule.order if isinstance(self._key, TraceRecord) else None
        return by_rows(self._position, steps, self._reading, order)

    def _pairs_in_stretches(
        self, other: CaptureRecord, steps: Iterator[ObservedStep]
    ) -> Iterator[Pair]:
        """Pair the steps of a capture. Each stretch between its gaps is placed in the key."""
        shown = 0
        while head := list(islice(steps, 2)):
            skip = 0 if head[0].is_reset else place_in(self._open_key(), head)
            self._position, self._skipped = self._open_key(skip), skip - shown
            may_stop = other.capture.is_window or skip > 0
            yield from by_weights(self._position, _up_to_a_gap(head, steps), may_stop=may_stop)
            shown = self._position.count - self._skipped
            if skip or self._position.next:
                count = plural(self._position.count - skip, "correction")
                note = f"{other.name} shows a part of the run: {count}, after the first {skip:,}."
                self._notes.append(note)
        if not shown and not self._notes and self._position.next:
            yield Pair(self._position.next, None, matched=False)

    def _check(self, wanted: ObservedStep, seen: ObservedStep) -> WrongStep | None:
        """Check one step against the key's, and against the model for what the key lacks."""
        task, values, shown = self._task, wanted.shown, seen.shown
        if not isinstance(self._key, TraceRecord):  # its rule is not known
            shown = {f: v for f, v in shown.items() if f[0] != "w" or f in self._key.fields}
            seen = seen._replace(x=None)
        elif len(task.x) and wanted.sample and seen.is_sample:
            seen, given = task.given(seen, wanted.sample - 1)
            values = {**given, **values}
        if not same_arithmetic(self._key, self._other):
            numbers = ("x", "w", "score") if self._reading.tolerance is None else ()
            shown = {f: v for f, v in shown.items() if kind_of(f) not in ("overflow", *numbers)}
        seen = seen._replace(shown=shown, y=seen.y or values.get("label"))
        if not values["corrected"]:  # so the key's weights after this step are those that it meets
            loaded = {int(field[1:]): plain(w) for field, w in weights_in(values).items()}
            seen = seen._replace(loaded=loaded)
        return self._board.check(seen, values)

    def _other_value(self, ours: ObservedStep, wrong: WrongStep, right: Method) -> TraceDifference:
        """Describe a value that differs from that in the key's step `ours`."""
        place = wrong.step.place
        return TraceDifference(
            self._position.count,
            ours.pass_number or wrong.step.pass_number,
            ours.sample,
            wrong.field,
            (
                value_text(right, wrong.field, wrong.right),
                value_text(right, wrong.field, wrong.seen),
            ),
            (ours.place.text, place.text),
            place.clock,
        )

    def _other_correction(self, pair: Pair) -> TraceDifference:
        """Describe two records that correct different samples next, at the earlier of those."""
        way = -1 if self._task.schedule.order == "reversed" else 1
        steps = [step for step in (pair.key, pair.seen) if step]
        placed = [(s.pass_number or 0, way * s.sample) for s in steps if s.sample]
        number, sample = min(placed, default=(0, 0))
        places = [step.place if step else Place("its end") for step in (pair.key, pair.seen)]
        return TraceDifference(
            self._position.count + 1,
            number or None,
            abs(sample) or None,
            "correction",
            (_what_comes(pair.key), _what_comes(pair.seen)),
            (places[0].text, places[1].text),
            places[1].clock,
        )

    def _not_compared(self) -> Iterator[NotCompared]:
        """List what either record shows and was not compared, each with the reason."""
        key, other, board = self._key, self._other, self._board
        for field in key.fields:
            is_missed = field[0] == "w" or isinstance(key, Table)
            if is_missed and field not in (*other.fields, "corrected"):
                yield NotCompared(key.name, field, f"{other.name} has no such column")
        lacking = NO_SAMPLE if isinstance(key, TraceRecord) else f"{key.name} has no such column"
        is_loose = not same_arithmetic(key, other)
        for field in other.fields:
            if field in board.unchecked or (field[0] == "w" and field not in key.fields):
                yield NotCompared(other.name, field, lacking)
            elif is_loose and field in key.fields and field not in (*board.checked, *PLACES):
                yield NotCompared(other.name, field, OTHER_ARITHMETIC)
        limit = self._task.first_pass - 1 + self._task.schedule.max_passes
        if isinstance(key, TraceRecord) and self._last_pass > limit:
            yield NotCompared(other.name, "pass", f"past {limit}, where {key.name} stops")
        if self._position.start_is_unchecked:
            yield NotCompared(other.name, "weights", "at the start, which only one table shows")
        for record in key, other:
            yield from (NotCompared(record.name, *part) for part in record.unread.items())


def value_text(right: Method, field: str, value: object) -> str:
    """Write a value for a message."""
    return f"unknown bits ({value})" if isinstance(value, str) else text(right, field, value)


def _up_to_a_gap(head: list[ObservedStep], rest: Iterator[ObservedStep]) -> Iterator[ObservedStep]:
    """Yield steps, of which the last is the first that shows nothing."""
    for step in chain(head, rest):
        yield step
        if not step.shown:
            return


def _what_comes(step: ObservedStep | None) -> str:
    """Say what comes next in a record, where two correct different samples."""
    if step is None:
        return "nothing"
    numbers = zip(PLACES, (step.pass_number, step.sample, step.unit and step.unit + 1), strict=True)
    place = ", ".join(f"{name} {number}" for name, number in numbers if number) or "new weights"
    return place if step.shown.get("corrected", True) else f"{place}, with no correction"
