"""Stops or warns where data is probably not read as the user means it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from perceptron_model.design import MAX_RESPONSES
from perceptron_model.errors import InputError, keyword, warn
from perceptron_model.layout import Layout
from perceptron_model.samples import Samples

from .cells import fold, key, quoted
from .classes import Classes, Tally, without_dot
from .columns import TARGET_VALUES
from .formats.rows import ENOUGH_ROWS, HEADER_OR_NOT
from .table import Block, Table

ROWS_SEEN = 2_000
"""The number of rows that are searched for a column of IDs."""
ALIKE = 0.75
"""Two spellings at least this alike, on a scale from 0 to 1, may differ by a typo."""

_ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?id|index|row|no\.?|nr\.?|#|unnamed: 0|(?:row|case|serial)[\W_]?(?:no|number))"
    r"|.*[a-z]I[Dd]"
)


def watch_for_targets(
    blocks: Iterator[Block], table: Table, layout: Layout, live: bool
) -> Iterator[Block]:
    """Pass on a table's batches of rows, while checking for a label that spans several columns.

    If every row has a single 1 among the last few columns, those are probably a one-hot label, and
    not inputs. That raises an error, or a warning if the evidence is weak. A file is checked at its
    end, and a `live` stream also as its rows arrive.
    """
    # The first input cannot be a target too, as that would leave nothing to learn from.
    last_inputs = takewhile(lambda column: column.inputs == 1, reversed(layout.columns[1:]))
    columns = [layout.label, *last_inputs][:MAX_RESPONSES]
    # Entry k says: every row has a single 1 in columns[: k + 1]; some row has a 1 in columns[k].
    has_single_one, has_a_one = np.ones(len(columns), bool), np.zeros(len(columns), bool)
    rows = 0

    def judge(*, at_end: bool) -> None:
        for k in np.flatnonzero(has_single_one & has_a_one & (has_a_one.cumsum() > 1)):
            span = f"{columns[k].position}-{layout.label.position}"
            question = (
                f"{table.source}: each row has a 1 in just one of columns {span}. If they are a "
                f"target for each class, say {keyword('label', span)}. If only the last is the "
                f"label, say {keyword('label', layout.label.position)}."
            )
            # In a few rows or in a truth table, an input may well be the label's opposite.
            if k > 1 or (rows >= ENOUGH_ROWS and rows != 2 ** len(layout.columns)):
                raise InputError(question)
            if at_end:
                warn(question)

    for block in blocks:
        if has_single_one.any():
            values = np.array(
                [table.notation.numbers(block.columns[c.position - 1]) for c in columns]
            )
            values = values[:, ~np.isnan(values[0])]  # a row without a label shows nothing
            all_targets = np.logical_and.accumulate(np.isin(values, TARGET_VALUES))
            fits = all_targets & ((values == 1).cumsum(axis=0) == 1)
            has_single_one &= (fits | np.logical_or.accumulate(np.isnan(values))).all(axis=1)
            has_a_one |= (values == 1).any(axis=1)
            rows += values.shape[1]
            # Until the label has had a 1, the other columns may be one-hot inputs.
            if live and rows >= ENOUGH_ROWS and has_a_one[0]:
                judge(at_end=False)
        yield block
    judge(at_end=True)


def check_first_row(samples: Samples, tally: Tally) -> None:
    """Raise an error or warn if the first sample may be a header of numbers, such as years.

    The signs are a label that no other row has, and inputs that count up like column numbers.
    """
    x, ((name, count), *others) = samples.x[0], tally.counts.items()
    counting = len(x) > 1 and x[0] in (0, 1) and (np.diff(x) == 1).all()
    others_repeat = len(others) >= 2 and tally.counts.total() > 2 * len(others)
    where = f"{tally.source}, row {tally.first_rows[name]}"
    if count == 1 and others_repeat and (counting or isinstance(key(name), str)):
        cause = f"no other row has its label {quoted(name)}"
        raise InputError(f"{where} could be a header or data: {cause}. {HEADER_OR_NOT}")
    if counting and len(x) > 3:
        warn(f"{where} counts up like column numbers, and is taken as data. {HEADER_OR_NOT}")


def warn_of_one_class(samples: Samples) -> None:
    """Warn if all the samples belong to the same class."""
    # Such data gets this far only if the user named the classes. Otherwise it was refused.
    if len(samples) > 1 and samples.targets.min() == samples.targets.max():
        only = quoted(samples.classes[samples.targets[0]])
        warn(f"Every row of {samples.source} has the class {only}. Check `label` and `classes`.")


def warn_of_labels(tally: Tally, classes: Classes) -> None:
    """Warn of classes that differ only by a final dot, or else of a label that may be a typo."""
    chosen = set(map(key, classes.names))
    for name in classes.names:
        if without_dot(name) != key(name) and without_dot(name) in chosen:
            warn(
                f"{tally.source}: the labels {quoted(name[:-1])} and {quoted(name)} differ only by "
                "a final dot. To count them as one class, give `classes` without the dots."
            )
            return
    counts = tally.counts
    if not 3 <= len(counts) <= 4 * MAX_RESPONSES:
        return
    for name, count in sorted(counts.items(), key=lambda item: item[1]):
        far_more = max(2 * count, 5 * count - 3)
        common = [other for other, n in counts.items() if n >= far_more and key(other) in chosen]
        unlike = [other for other in common if _without_digits(other) != _without_digits(name)]
        alike = difflib.get_close_matches(name, unlike, 1, ALIKE)
        rare = count == 1 or count * 100 <= max(counts.values())
        if alike or (rare and len(classes.names) > 2):
            rows = "the only row" if count == 1 else f"one of only {count:,} rows"
            apart = f" from {quoted(alike[0])}" if alike else ""
            warn(
                f"{tally.source}, row {tally.first_rows[name]} is {rows} with the label "
                f"{quoted(name)} in {tally.column}, which counts as a class apart{apart}. If "
                "that is a typo, correct it. Else check `label`, `positive` and `negative`."
            )
            return


def _without_digits(name: str) -> str:
    """Return a label without its digits, since class1 and class2 are not typos of each other."""
    return re.sub("[0-9]", "", fold(name))


def warn_of_identifiers(samples: Samples, table: Table, layout: Layout) -> None:
    """Warn of each input column that looks like an ID, and so should not be learned from.

    Such a column has whole numbers that hardly ever repeat. It also counts up row by row, has a
    name such as "id", or is the first column and has long numbers.
    """
    start = 0
    for column in layout.columns:
        values = samples.x[:ROWS_SEEN, start]
        start += column.inputs
        if column.values or column.buckets or (values != np.rint(values)).any():
            continue
        named, many = _ID_NAME.fullmatch(column.name), len(values) >= ENOUGH_ROWS
        counts_rows = many and np.mean(values[1:] == values[:-1] + 1) > 0.9
        long_and_first = many and column.position == 1 and np.median(values) >= 10_000
        if (named or counts_rows or long_and_first) and len(set(values)) > 0.8 * len(values):
            # Under a header of numbers, `drop` takes a number for a name.
            drop = keyword("drop", column.name if column.name.isdigit() else column.position)
            warn(
                f"{samples.source}: {table.column(column.position - 1)} looks like an ID, with a "
                f"different whole number in nearly every row. If so, leave it out with {drop}."
            )
