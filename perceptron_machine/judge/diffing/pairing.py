"""Setting each step of a record beside the step of the answer key that it should equal.

A correction goes beside the key's next correction. Any other step goes beside the weights at which
the key then stands.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from perceptron_model.errors import InputError

from ..steps import ObservedStep, Place, Reading, Values, named_weights, weights_in
from .records import Record, TraceRecord

SHORTEST_WAIT = 16
"""A capture may always end within this many clocks of a correction, and not be taken for stuck."""


class Pair(NamedTuple):
    """A step of the key, and one of the other record. None stands for a record's end.

    Unless they are `matched`, the two records correct different samples next.
    """

    key: ObservedStep | None
    seen: ObservedStep | None
    matched: bool = True


def differs(values: Values, others: Values) -> set[str]:
    """Return the weights in `values` that have another value in `others`."""
    return {field for field, w in weights_in(values).items() if others.get(field, w) != w}


class Key:
    """A position in an answer key: its `next` correction or None, and its `weights` before that.

    `count` is the number of corrections so far. If only the weights `visible` can show a
    correction, one that leaves those alone is passed over. `start_is_unchecked` means that
    only one of two tables shows the start weights, and that those are not zero.
    """

    def __init__(self, record: Record, reading: Reading, visible: Collection[str] = ()) -> None:
        self._name, self._steps, self._visible = record.name, record.steps(reading), visible
        self.weights = [named_weights(row) for row in reading.start]
        self._has_start, self._place = isinstance(record, TraceRecord), Place("its start")
        self.count, self.start_is_unchecked = 0, False
        self._advance()

    def _advance(self) -> None:
        """Find the next correction, and keep the rows that come before it."""
        self._rows: dict[Any, ObservedStep] = {}
        for step in self._steps:
            if unknown := [field for field, value in step.shown.items() if isinstance(value, str)]:
                where = f"{self._name}, {step.place.text}"
                raise InputError(
                    f"{where}: {unknown[0]} has unknown bits, so this is no answer key."
                )
            moved = differs(step.shown, self.weights[step.unit])
            if step.shown.get("corrected", moved and not step.is_reset):
                if not self._visible or not moved.isdisjoint(self._visible):
                    self.next: ObservedStep | None = step
                    return
                self.count += 1
            elif moved and not self.count:
                self.start_is_unchecked = True
            self._rows[_position(step)], self._has_start = step, True
            self.weights[step.unit] |= weights_in(step.shown)
        self.next = None

    def take(self) -> ObservedStep:
        """Return the next correction, and move on."""
        assert self.next
        step = self.next._replace(shown={**self.next.shown, "corrected": True})
        self.weights[step.unit] |= weights_in(step.shown)
        self._place, self._has_start, self.count = step.place, True, self.count + 1
        self._advance()
        return step

    def is_next(self, step: ObservedStep) -> bool:
        """Return whether a step is at the place of the next correction, as far as both say."""
        if not self.next:
            return False
        pairs = zip(_position(step), _position(self.next), strict=True)
        return all(None in (theirs, ours) or theirs == ours for theirs, ours in pairs)

    def hides_in(self, step: ObservedStep) -> bool:
        """Return whether the next correction may be this step, though its weights did not move.

        That happens with weights that are saturated, or are written with few digits.
        """
        if not (self.next and step.sample and self.is_next(step)):
            return False
        moving = differs(self.next.shown, self.weights[step.unit])
        return moving.isdisjoint(step.shown) or not differs(step.shown, self.next.shown)

    def standing(self, seen: ObservedStep) -> ObservedStep:
        """Return the step to go beside one of the other record that is no correction."""
        weights = self.weights[seen.unit] if self._has_start else weights_in(seen.shown)
        if not self.count:
            self.start_is_unchecked = bool(differs(weights, self.weights[seen.unit]))
        row = seen.sample and self._rows.get(_position(seen))
        shown = {"overflow": False, **weights, **(row.shown if row else {}), "corrected": False}
        return seen._replace(place=row.place if row else self._place, shown=shown)


def _position(step: ObservedStep) -> tuple[int | None, int | None, int]:
    return step.pass_number, step.sample, step.unit


def by_rows(
    key: Key, steps: Iterator[ObservedStep], reading: Reading, order: str | None
) -> Iterator[Pair]:
    """Pair the steps of a record whose rows are samples. `order` is that of the key's samples."""
    latest, last = [named_weights(row) for row in reading.start], None
    for step in steps:
        weights = weights_in(step.shown)
        has_moved, latest[step.unit] = bool(differs(weights, latest[step.unit])), weights
        if any(isinstance(w, str) for w in weights.values()):  # unknown bits, which may be either
            has_moved = key.is_next(step)
        corrects = step.is_sample and step.shown.get("corrected", has_moved or key.hides_in(step))
        if corrects and key.is_next(step):
            yield Pair(key.take(), step)
        elif corrects or not _lies_between(last, step, key.next, order, reading.right.pass_length):
            yield Pair(key.next, step._replace(shown={"corrected": bool(corrects)}), matched=False)
        else:
            yield Pair(key.standing(step), step)
        last = step
    if key.next:
        yield Pair(key.next, None, matched=False)


def _lies_between(
    before: ObservedStep | None,
    step: ObservedStep,
    after: ObservedStep | None,
    order: str | None,
    samples: int,
) -> bool:
    """Return whether a step that is no correction can come between two others, in a run's order."""
    if samples and (step.sample or 0) > samples:
        return False
    if not step.is_sample or not step.pass_number:
        return True
    if after and step.sample and _position(step) == _position(after):
        return order == "random"
    way = {"given": 1, "reversed": -1}.get(order or "", 0) if step.sample else 0
    placed = [one for one in (before, step, after) if one and one.pass_number]
    times = [(one.pass_number, way * (one.sample or 0)) for one in placed]
    return times == sorted(times)


def by_weights(key: Key, steps: Iterator[ObservedStep], *, may_stop: bool) -> Iterator[Pair]:
    """Pair the steps of a record that shows only its weights, which it may update one at a time.

    One that `may_stop` before the key's last correction must not do so for lack of corrections.
    """
    partial, clocks = None, [0]  # part of a correction, and the clocks at which those came
    for step in steps:
        if step.loaded:  # a gap in a capture, which goes on later
            return
        if not step.shown:  # the end of a capture
            wait = (step.place.clock or 0) - clocks[-1]
            if may_stop and clocks[1:] and wait <= max(clocks[-1], SHORTEST_WAIT):
                return
        elif not (moved := differs(step.shown, key.weights[step.unit])):
            # Weights that come back from part of a correction had a glitch.
            seen = partial if partial and partial.unit == step.unit else step
            yield Pair(key.standing(seen), seen)
        elif key.next and key.next.unit == step.unit and not differs(step.shown, key.next.shown):
            partial, clocks = None, [clocks[-1], step.place.clock or 0]
            yield Pair(key.take(), step)
        elif key.next and moved.isdisjoint(differs(step.shown, key.next.shown)):
            partial = step
        else:
            yield _blame(key, step, moved, partial, next(steps, step))
    if key.next:
        yield Pair(key.take(), partial) if partial else Pair(key.next, None, matched=False)


def _blame(
    key: Key, step: ObservedStep, moved: set[str], partial: ObservedStep | None, after: ObservedStep
) -> Pair:
    """Pair a step in which some of the weights that `moved` are not those of the next correction.

    `partial` is the latest step that showed part of that correction, and `after` comes next.
    """
    new = key.next.shown if key.next and key.next.unit == step.unit else None
    strays = moved & differs(step.shown, new) if new else moved

    def has(seen: ObservedStep | None, wanted: Values) -> bool:
        return bool(seen and seen.shown and strays.isdisjoint(differs(seen.shown, wanted)))

    stray = step._replace(shown={field: step.shown[field] for field in strays})
    if not partial and strays == moved and has(after, key.weights[step.unit]):
        return Pair(key.standing(stray), stray)
    if not new:
        return Pair(key.next, step, matched=False)
    # If weights that were already right have moved on for good, the correction was left undone.
    return Pair(key.take(), partial if has(partial, new) and not has(after, new) else stray)


def place_in(key: Key, head: list[ObservedStep]) -> int:
    """Return the number of the key's corrections that came before a capture began, or else 0.

    `head` holds the first two sets of weights that the capture shows. The key may have the first
    more than once, and the second tells those places apart.
    """
    places = []
    while True:
        if not differs(head[0].shown, key.weights[head[0].unit]):
            if key.next and not differs(head[-1].shown, key.next.shown):
                return key.count
            places.append(key.count)
        if not key.next:
            return places[0] if places else 0
        key.take()
