"""Warnings about data that can be learned from, but probably not as the user means."""

from __future__ import annotations

import re

import numpy as np

from perceptron_model.errors import keyword, warn
from perceptron_model.samples import Samples

from .cells import quoted

ROWS_SEEN = 2_000
ENOUGH_ROWS = 20
_ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?id|index|row|no\.?|nr\.?|#|unnamed: 0|(?:row|case|serial)[\W_]?(?:no|number))"
    r"|.*[a-z]I[Dd]"
)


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
