"""Reads the LIBSVM text format, in which a row such as `1 3:0.5` is a label and
index:value pairs.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from perceptron_model.errors import InputError, ToolError

from .. import limits
from ..source import Lines
from ..table import Table
from .arrays import table_of_columns

_ROW = re.compile(r"[ \t]*[-+]?[0-9.]+(?:[ \t]+\w+:[^\s:,;]+)+[ \t]*(?:#.*)?")
_NO_PAIRS = re.compile(r"\s*(?:[-+]?[0-9.]+\s*|#.*\s*)?")


def is_libsvm(lines: Iterable[str]) -> bool:
    """Tell whether a file's first lines are rows in LIBSVM's format."""
    first = next((line for line in lines if not _NO_PAIRS.fullmatch(line)), "")
    return bool(_ROW.fullmatch(first))


class _BinaryLines:
    """A wrapper that lets scikit-learn's LIBSVM reader take lines of text as a binary file.

    It records in `rows` the number of each line that holds a sample.
    """

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self.rows: list[int] = []

    def read(self) -> None:
        """Do nothing. scikit-learn checks that a file has this method, but never calls it."""

    def __iter__(self) -> Iterator[bytes]:
        for line in self._lines:
            if line.partition("#")[0].strip():
                self.rows.append(self._lines.number)
                limits.check_size(self._lines.name, len(self.rows), 1)
            yield line.encode()


def read_libsvm(lines: Lines) -> Table:
    """Read LIBSVM's rows as a table, with feature 3 as the column x3 and the label last."""
    source, file = lines.name, _BinaryLines(lines)
    if lines.live:
        raise InputError("LIBSVM rows do not say how many inputs there are. Name a file.")
    try:
        from sklearn.datasets import load_svmlight_file
    except ImportError:
        raise ToolError(
            f"{source} is a LIBSVM file, which needs: pip install scikit-learn"
        ) from None
    with lines.reporting_row("LIBSVM", "Write a label, then index:value pairs by rising index."):
        x, y = load_svmlight_file(file, zero_based=True)
    limits.check_columns(source, x.shape[1])
    limits.check_size(source, *x.shape)
    first = 0 if 0 in x.indices else 1
    names = [*(f"x{j}" for j in range(first, x.shape[1])), "label"]
    table = table_of_columns(source, [*x.toarray().T[first:], y], names, np.array(file.rows))
    return replace(table, header=True, sparse=True)
