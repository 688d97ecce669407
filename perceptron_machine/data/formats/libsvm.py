"""LIBSVM's sparse rows, which scikit-learn reads: a label, then index:value pairs."""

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
    first = next((line for line in lines if not _NO_PAIRS.fullmatch(line)), "")
    return bool(_ROW.fullmatch(first))


class _File:
    """The lines as a binary file. `rows` are the numbers of those that hold a sample."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self.rows: list[int] = []

    def read(self) -> None:
        """scikit-learn knows a file by this method, and then only iterates."""

    def __iter__(self) -> Iterator[bytes]:
        for line in map(str.encode, self._lines):
            if line.partition(b"#")[0].strip():
                self.rows.append(self._lines.number)
                limits.check_size(self._lines.name, len(self.rows), 1)
            yield line


def read_libsvm(lines: Lines) -> Table:
    """Feature 3 becomes the column x3, and the label the last column."""
    source, file = lines.name, _File(lines)
    if lines.live:
        raise InputError("LIBSVM rows do not say how many inputs there are. Name a file.")
    try:
        from sklearn.datasets import load_svmlight_file
    except ImportError:
        raise ToolError(
            f"{source} is in LIBSVM's format, which scikit-learn reads. Install it with: "
            "pip install scikit-learn"
        ) from None
    try:
        x, y = load_svmlight_file(file, zero_based=True)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{source}, row {lines.number} is not valid LIBSVM ({str(error)[:200]}). Write a "
            "label, then index:value pairs with rising indices."
        ) from None
    limits.check_columns(source, x.shape[1])
    limits.check_size(source, *x.shape)
    first = 0 if 0 in x.indices else 1
    names = [*(f"x{j}" for j in range(first, x.shape[1])), "label"]
    columns = [*x.toarray().T[first:], y]
    table = table_of_columns(source, columns, names, header=True, rows=np.array(file.rows))
    return replace(table, sparse=True)
