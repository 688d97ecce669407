"""Comparing two records of training (traces) by the sequence of their weights alone.

This is all that can be compared when one of them, such as a waveform, does not name its samples.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from perceptron_model.design import MAX_RESPONSES
from perceptron_model.errors import InputError
from perceptron_model.formats import Format

from .bare import BareTable
from .closeness import Closeness
from .result import NotCompared, TraceDiff, TraceDifference, value_text
from .table import TraceTable
from .waves import Wave


class VcdOptions(NamedTuple):
    """The options that say how to read a VCD: its clock, its weight signals and their format."""

    clock: str
    weights: Sequence[str] | None
    form: Format | None


class WeightChange(NamedTuple):
    """A snapshot of all the weights in a record of training, after `number` corrections.

    `place` says where it was found, such as "line 7" or "time 120".
    """

    weights: tuple[Decimal | None, ...]
    place: str
    number: int = 0
    marks: dict[str, int] | None = None


UnequalPair = tuple[WeightChange | None, WeightChange | None]
"""The key's weights and the other trace's where they first differ. None means that it has ended."""


def diff_by_changes(
    a: TraceTable | Wave, b: TraceTable | Wave, signals: VcdOptions, closeness: Closeness
) -> TraceDiff:
    """Compare two traces by the values that their weights take, one change after another."""
    swap = _rank_as_key(b) > _rank_as_key(a)
    key, other = (b, a) if swap else (a, b)
    (names, wanted), (others, got) = (_changes(side, key, signals) for side in (key, other))
    if len(names) != len(others):
        raise InputError(
            f"{key.name} has {len(names)} weights and {other.name} has {len(others)}. Without "
            "samples to go by, diff needs them all, bias first. `weights` names a VCD's."
        )

    def unequal(of_other: WeightChange, of_key: WeightChange) -> set[int]:
        """Return the indices of the weights that differ between two snapshots of the weights."""
        x, y = (of_other, of_key) if swap else (of_key, of_other)
        return {j for j, w in enumerate(names) if closeness.apart(w, x.weights[j], y.weights[j])}

    agreed, mismatch = _follow(wanted, got, len(names), unequal)
    for rest in wanted, got:  # read both to the end, so that a file that is cut short is refused
        for _ in rest:
            pass
    found = None
    if mismatch:
        x, y = mismatch
        field, values = "correction", ["new weights" if side else "nothing" for side in (x, y)]
        if x and y:
            j = min(unequal(y, x))
            field, values = names[j], [value_text(x.weights[j]), value_text(y.weights[j])]
        where = [side.place if side else "its end" for side in (x, y)]
        marks = (x and x.marks) or {}
        if swap:
            values.reverse()
            where.reverse()
        found = TraceDifference(
            x.number if x else agreed + 1,
            marks.get("pass"),
            marks.get("sample"),
            field,
            (values[0], values[1]),
            (where[0], where[1]),
        )
    left_out = tuple(
        NotCompared(side.name, column, "rows are matched only if both traces have a column sample")
        for side in (a, b)
        if isinstance(side, BareTable)
        for column in side.columns
    )
    return TraceDiff((a.name, b.name), ("weights",), agreed, found, not_compared=left_out)


def _rank_as_key(source: TraceTable | Wave) -> int:
    """Rank a record of training by how well it would serve as the answer key.

    One that this program wrote is 2, a user's table is 1, and a waveform is 0.
    """
    if isinstance(source, Wave):
        return 0
    return 2 if source.is_ours else 1


def _changes(
    source: TraceTable | Wave, key: TraceTable | Wave, signals: VcdOptions
) -> tuple[list[str], Iterator[WeightChange]]:
    """Read the names of the weights in a table or a waveform, and their successive values.

    `key` is the answer key, which supplies any settings that `source` does not state.
    """
    if isinstance(source, Wave):
        names = list(signals.weights or source.weight_names())
        for name in names:
            source.need(name, "`weights`")
        form = signals.form or source.weight_format or key.weight_format
        states = source.states(signals.clock, names, form)
        return names, (WeightChange(s.weights, f"time {s.time}", k) for k, s in enumerate(states))
    settings = _table_with_settings(source, key)
    units = range(1, min(settings.count("response-units", 1), MAX_RESPONSES) + 1)
    indices = sorted(source.weights)
    if len(units) > 1:
        names = [f"w{j} of unit {k}" for k in units for j in indices]
    else:
        names = [f"w{j}" for j in indices]
    return names, _table_changes(source, {unit: settings.start(unit) for unit in units})


def _table_with_settings(table: TraceTable, key: TraceTable | Wave) -> TraceTable:
    """Return the table from which to read the start weights and number of classes for `table`.

    That is usually the answer `key` if `table` is a user's, which seldom states them. Otherwise it
    is `table` itself.
    """
    # A user's table does without the key if it states its own start weights, or shows a start of
    # zeros.
    if (
        not isinstance(table, BareTable)
        or not isinstance(key, TraceTable)
        or "init" in table.settings
    ):
        return table
    first = next(iter(table), None)
    starts_at_zero = "init" in key.settings and first and not any(first.weights.values())
    return table if starts_at_zero or table.weights.keys() != key.weights.keys() else key


def _table_changes(
    table: TraceTable, state: dict[int, dict[int, Decimal]]
) -> Iterator[WeightChange]:
    """Yield a table's weights at the start, and after each sample that has a row.

    `state` holds the start weights of each class's perceptron. All the corrections for one sample
    count as one change.
    """
    indices = sorted(table.weights)

    def weights() -> tuple[Decimal, ...]:
        return tuple(of_unit[j] for of_unit in state.values() for j in indices)

    change, last, count = WeightChange(weights(), "its start"), None, 0
    for row in table.rows():
        unit, place = row.marks.get("unit", 1), (row.marks.get("pass"), row.marks.get("sample"))
        if unit not in state:
            raise table.text.error(f"unit {unit} is past the last, {len(state)}", row.line)
        is_same_sample = last and last[0] == place and last[1] < unit
        if not is_same_sample:
            yield change
        count += bool(row.marks.get("corrected", table.is_ours or row.weights != state[unit]))
        state[unit] = row.weights
        change, last = WeightChange(weights(), f"line {row.line}", count, row.marks), (place, unit)
    yield change


def _follow(
    wanted: Iterable[WeightChange],
    got: Iterator[WeightChange],
    width: int,
    unequal: Callable[[WeightChange, WeightChange], set[int]],
) -> tuple[int, UnequalPair | None]:
    """Check that the weights in `got` go through the same values as those in `wanted`.

    Return the number of corrections that agree, and the first pair of snapshots that differ, or
    None.
    """
    # A design may update one weight at a time. So between two wanted changes, each weight may be
    # old or new.
    old = now = WeightChange((Decimal(0),) * width, "its start")
    agreed = 0
    for new in wanted:
        partial = None
        while unequal(now, new):
            if unequal(now, old):
                partial = now
            following = next(got, None)
            if following is None:
                return agreed, (new, partial)
            now = following
            if unequal(now, new) & unequal(now, old):
                # If a weight that was already right moved on, the update had ended incomplete.
                ended = partial and not unequal(now, new) <= unequal(partial, new)
                return agreed, (new, partial if ended else now)
        old, agreed = new, new.number
    extra = next((change for change in got if unequal(change, old)), None)
    return agreed, extra and (None, extra)
