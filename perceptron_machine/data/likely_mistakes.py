"""Data that can be learned from, but probably not as the user means."""

from __future__ import annotations

import difflib
import re

import numpy as np

from perceptron_model.design import MAX_RESPONSES
from perceptron_model.errors import InputError, keyword, warn
from perceptron_model.formats import Array
from perceptron_model.layout import Layout
from perceptron_model.samples import Samples

from .cells import Key, fold, key, quoted
from .classes import Classes, Tally, in_order, without_dot
from .columns import TARGET_VALUES
from .header import HEADER_OR_NOT
from .inputs import Rows

ROWS_SEEN = 2_000
ENOUGH_ROWS = 20
ALIKE = 0.75
"""How alike two spellings are, from 0 to 1, for the rarer to be taken for a typo."""

_ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?id|index|row|no\.?|nr\.?|#|unnamed: 0|(?:row|case|serial)[\W_]?(?:no|number))"
    r"|.*[a-z]I[Dd]"
)


def check_first_row(rows: Rows, tally: Tally) -> None:
    """A header of numbers, such as years or pandas' 0, 1, 2, looks like data but for its label."""
    x, (first, *others) = rows.x[0], tally.labels
    counting = len(x) > 1 and x[0] in (0, 1) and (np.diff(x) == 1).all()
    others_repeat = len(others) >= 2 and sum(label.count for label in others) >= 2 * len(others)
    where = f"{tally.source}, row {rows.lines[0]}"
    if first.count == 1 and others_repeat and (counting or isinstance(key(first.name), str)):
        raise InputError(
            f"{where} could be a header or data: no other row has its label {quoted(first.name)}. "
            f"Say {HEADER_OR_NOT}."
        )
    if counting and len(x) > 3:
        warn(f"{where} counts up like column numbers, and is taken as data. Say {HEADER_OR_NOT}.")


def check_for_targets(x: Array, labels: Array, source: str, layout: Layout) -> None:
    """Stop if the last inputs and the label have a single 1 in each row, as targets do."""
    ones, used = np.zeros(len(x), bool), 0
    # The first input cannot be a target too, as that would leave nothing to learn from.
    inputs = [(column, x[:, -k]) for k, column in enumerate(reversed(layout.columns[1:]), 1)]
    for count, (column, values) in enumerate([(layout.label, labels), *inputs], 1):
        is_target = column.inputs == 1 and np.isin(values, TARGET_VALUES).all()
        if not is_target or (values[ones] == 1).any():
            return
        ones |= values == 1
        used += 1 in values
        if used > 1 and 1 in values and ones.all():
            span = f"{column.position}-{layout.label.position}"
            question = (
                f"{source}: each row has a 1 in just one of columns {span}. If they are a target "
                f"for each class, say {keyword('label', span)}. If only the last is the label, say "
                f"{keyword('label', layout.label.position)}."
            )
            # In a few rows or in a truth table, an input may well be the label's opposite.
            if count > 2 or (len(x) >= ENOUGH_ROWS and len(x) != 2 ** x.shape[1]):
                raise InputError(question)
            warn(question)


def check_for_one_class(samples: Samples, *, named: bool) -> None:
    """Rows of one class are enough only if the user has `named` the others."""
    if samples.targets.min() < samples.targets.max():
        return
    only = quoted(samples.classes[samples.targets[0]])
    if not named:
        raise InputError(
            f"{samples.source} has only one class left, {only}. Add complete rows of another."
        )
    if len(samples) > 1:
        warn(f"Every row of {samples.source} has the class {only}. Check `label` and `classes`.")


def warn_of_labels(tally: Tally, classes: Classes) -> None:
    """Of classes that differ only by a final dot, or else of a label that may be a typo."""
    shortest: dict[Key | None, str] = {}
    for name in sorted(classes.names, key=len):
        shortest.setdefault(without_dot(name), name)
    dotted = next((name for name in classes.names if name not in shortest.values()), None)
    if dotted is None:
        _warn_of_rare_label(tally, classes)
        return
    plain = in_order(list(shortest.values()))
    remedy = f" To count them as one, give {keyword('classes', ','.join(plain))}"
    warn(
        f"{tally.source}: the labels {quoted(shortest[without_dot(dotted)])} and {quoted(dotted)} "
        f"differ only by a final dot, and count as two classes.{remedy if len(plain) > 1 else ''}"
    )


def _warn_of_rare_label(tally: Tally, classes: Classes) -> None:
    """Of a label that is rare and spelt much like a common one, or is a class of one row."""
    labels = sorted(tally.labels, key=lambda label: label.count)
    if not 3 <= len(labels) <= 4 * MAX_RESPONSES:
        return
    chosen = set(map(key, classes.names))
    for label in labels:
        common = [
            other.name
            for other in labels
            if other.count >= max(2 * label.count, 5 * label.count - 3)
            and key(other.name) in chosen
            and _without_digits(other.name) != _without_digits(label.name)
        ]
        alike = difflib.get_close_matches(label.name, common, 1, ALIKE)
        rare = label.count == 1 or label.count * 100 <= labels[-1].count
        if alike or (rare and len(classes.names) > 2):
            rows = "the only row" if label.count == 1 else f"one of only {label.count:,} rows"
            apart = f" from {quoted(alike[0])}" if alike else ""
            warn(
                f"{tally.source}, row {label.first_row} is {rows} with the label "
                f"{quoted(label.name)} in {tally.column}, which counts as a class apart{apart}. If "
                "that is a typo, correct it, or check `label`, or choose the classes with "
                "`positive` and `negative`."
            )
            return


def _without_digits(name: str) -> str:
    return re.sub("[0-9]", "", fold(name))


def warn_of_identifiers(samples: Samples) -> None:
    """Of whole numbers that hardly repeat, and count the rows or are named or placed as IDs."""
    assert samples.layout
    x, start = samples.x[:ROWS_SEEN], 0
    for column in samples.layout.columns:
        values, start = x[:, start], start + column.inputs
        if column.values or column.buckets or (values != np.rint(values)).any():
            continue
        named = _ID_NAME.fullmatch(column.name)
        many = len(values) >= ENOUGH_ROWS
        counts_rows = many and np.mean(values[1:] == values[:-1] + 1) > 0.9
        long_and_first = many and column.position == 1 and np.median(values) >= 10_000
        if (named or counts_rows or long_and_first) and len(set(values)) > 0.8 * len(values):
            name = f" ({quoted(column.name)})" if samples.layout.header else ""
            # Under a header of numbers, a number is taken for a name.
            which = column.name if column.name.isdigit() else column.position
            warn(
                f"{samples.source}: column {column.position}{name} looks like an ID, with a "
                "different whole number in nearly every row. If it is one, leave it out with "
                f"{keyword('drop', which)}."
            )
