"""The two text formats of machine learning: Weka's ARFF, and LIBSVM's sparse rows."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model.errors import InputError, ToolError

from . import limits
from .arrays import of_columns
from .cells import number_name
from .table import Block, Record, Table, blocks_of


class _Lines:
    """Lines for a library to read, counted so that a fault can be placed."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self.number = 0

    def __iter__(self) -> Iterator[Any]:
        for chunk in self._chunks:
            for line in chunk[:-1].split("\n"):
                self.number += 1
                yield self._prepared(line)

    def _prepared(self, line: str) -> Any:
        return line


_QUOTED = "|".join(rf"{mark}(?:\\.|[^{mark}\\])*{mark}" for mark in "'\"")
_TOKEN = re.compile(rf"%.*|{_QUOTED}|[{{}},]|[^\s{{}},]+")


class _ArffLines(_Lines):
    """The library reads less than Weka does, so each line is put in the form that it expects."""

    attributes = 0
    percent_in_values = False
    """Weka starts a comment at any % outside quotes, but files do declare values such as 5%."""

    def _prepared(self, line: str) -> str:
        tokens: list[str] = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
        keyword = tokens[0].lower() if tokens else ""
        if keyword == "@relation":
            return "@relation data"
        if keyword == "@attribute" and len(tokens) > 2:
            self.attributes += 1
            self.percent_in_values |= "%" in "".join(tokens[2:]) or tokens[2].lower() == "string"
            return f"@attribute {tokens[1]} {_arff_type(tokens[2:])}"
        if "%" in line and not self.percent_in_values:
            tokens = _before_comment(tokens)
        if keyword == "{":  # a sparse row
            values = [token for token in tokens[1:] if token not in (",", "}")]
            pairs = (" ".join(values[n : n + 2]) for n in range(0, len(values), 2))
            return "{" + ",".join(pairs) + "}" * (tokens[-1] == "}")
        values = _arff_values(tokens)
        return ",".join(values[:-1] if values[self.attributes :] == [""] else values)


def _before_comment(tokens: list[str]) -> list[str]:
    for n, token in enumerate(tokens):
        if "%" in token and token[0] not in "'\"":
            return [*tokens[:n], token.partition("%")[0]]
    return tokens


def _arff_type(tokens: list[str]) -> str:
    """Without a range or a date's pattern. The library would cut an integer's fractions."""
    if tokens[0] == "{" and tokens[-1] == "}":
        return "{" + ",".join(_arff_values(tokens[1:-1])) + "}"
    kind = tokens[0].lower().partition("[")[0]
    return {"integer": "real", "date": "string"}.get(kind, kind)


def _arff_values(tokens: list[str]) -> list[str]:
    """Commas, spaces and tabs all set values apart. Nothing after a comma is an empty value."""
    values = [""]
    for token in tokens:
        if token == ",":
            values.append("")
        elif values[-1]:
            values.append(token)
        else:
            values[-1] = token
    return values


def read_arff(source: str, chunks: Iterator[str], *, live: bool) -> Table:
    import arff

    lines = _ArffLines(chunks)

    def fault(error: Exception) -> InputError:
        if isinstance(error, InputError):
            return error
        if isinstance(error, arff.ArffException):
            error.line = lines.number
        try:
            reason = str(error)[:200]
        except (TypeError, ValueError):  # its messages trip over a percent sign in the data
            reason = type(error).__name__
        return InputError(f"{source}, row {lines.number} is not valid ARFF: {reason} Correct it.")

    errors = arff.ArffException, ValueError, IndexError, TypeError
    try:
        content = arff.load(lines, return_type=arff.DENSE_GEN)
    except errors as error:
        raise fault(error) from None
    names = [name for name, _ in content["attributes"]]

    def records() -> Iterator[Record]:
        try:
            for row in content["data"]:
                yield lines.number, [_text(value) for value in row]
        except errors as error:
            raise fault(error) from None

    def blocks(as_text: Collection[int]) -> Iterator[Block]:
        for some in ([record] for record in records()) if live else [records()]:
            yield from blocks_of(some, len(names), source, {})

    return Table(source, names, True, blocks)


def _text(value: object) -> str:
    return "" if value is None else number_name(value) if isinstance(value, float) else str(value)


class _LibsvmLines(_Lines):
    def __init__(self, source: str, chunks: Iterator[str]) -> None:
        super().__init__(chunks)
        self._source = source
        self.rows: list[int] = []

    def read(self) -> None:
        """scikit-learn knows a file by this method, and then only iterates."""

    def _prepared(self, line: str) -> bytes:
        raw = line.encode()
        if raw.partition(b"#")[0].strip():
            self.rows.append(self.number)
            limits.check_size(self._source, len(self.rows), 1)
        return raw


def read_libsvm(source: str, chunks: Iterator[str]) -> Table:
    """Feature 3 becomes the column x3, and the label the last column."""
    try:
        from sklearn.datasets import load_svmlight_file
    except ImportError:
        raise ToolError(
            f"{source} is in LIBSVM's format, which scikit-learn reads. Install it with: "
            "pip install scikit-learn"
        ) from None
    lines = _LibsvmLines(source, chunks)
    try:
        x, y = load_svmlight_file(lines, zero_based=True)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{source}, row {lines.number} is not valid LIBSVM ({str(error)[:200]}). Write a "
            "label, then index:value pairs with rising indices."
        ) from None
    first = int(0 not in x.indices)
    limits.check_columns(source, x.shape[1])
    limits.check_size(source, *x.shape)
    names = [*(f"x{j}" for j in range(first, x.shape[1])), "label"]
    columns = [*x.toarray().T[first:], y]
    table = of_columns(source, columns, names, header=True, rows=np.array(lines.rows))
    return replace(table, sparse=True)
