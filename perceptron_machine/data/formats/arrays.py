"""Tables that are already in memory: lists, arrays, DataFrames and `Samples`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.layout import Layout
from perceptron_model.samples import Samples

from .. import limits
from ..cells import Cells, is_numeric
from ..table import Block, Table


def table_in_memory(data: Any, *, inputs_only: bool) -> Table:
    """With `inputs_only` the labels are elsewhere, so a flat list is a column of one input."""
    if isinstance(data, Samples):
        names = [*data.names, data.label]
        header = Layout.plain(data.names, data.label).header
        columns = [*data.x.T, np.array(data.classes, dtype=object)[data.targets]]
        table = table_of_columns(data.source, columns, names, header=header, rows=data.lines)
        return replace(table, loaded=data)
    if hasattr(data, "to_frame") and inputs_only:
        data = data.to_frame()
    if hasattr(data, "iloc") and data.ndim == 2:
        header = not all(isinstance(name, int) for name in data.columns)
        names = [str(name) if header else "" for name in data.columns]
        columns = [cells_of(column, "data") for _, column in data.items()]
        return table_of_columns("data", columns, names, header=header)
    array = data.toarray() if hasattr(data, "toarray") else np.asarray(data)
    if array.ndim == 1 and array.dtype == object and any(map(np.ndim, array)):
        raise InputError("The rows of the data differ in length. Give each the same columns.")
    if array.ndim == 1 and inputs_only:
        array = array[:, None]
    return table_of_columns("data", columns_of(array, "data"))


def columns_of(array: Array, source: str) -> list[Cells]:
    """The columns of an array with a row for each sample. An array of images is laid flat."""
    if array.ndim < 2 or not array.size:
        raise InputError(f"{source} has the shape {array.shape}. It needs a row for each sample.")
    limits.check_columns(source, array[0].size)
    limits.check_size(source, len(array), array[0].size)
    return [cells_of(column, source) for column in array.reshape(len(array), -1).T]


def cells_of(column: Any, source: str) -> Cells:
    """An array or a Series as numbers if its type is theirs, and otherwise as text."""
    if hasattr(column, "iloc") and not is_numeric(column.values):
        return [
            "" if gap else cell_text(cell) for cell, gap in zip(column, column.isna(), strict=True)
        ]
    array = np.asarray(column)
    if is_numeric(array):
        return array
    if array.dtype.kind not in "USTO":
        raise InputError(f"{source} holds values of type {array.dtype}. It needs real numbers.")
    return [cell_text(cell) for cell in array.tolist()]


def cell_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None or str(cell) == "<NA>" else str(cell)  # the second is pandas' None


def table_of_columns(
    source: str,
    columns: Sequence[Cells],
    names: Sequence[str] = (),
    *,
    header: bool = False,
    rows: Array | None = None,
) -> Table:
    count = len(columns[0]) if columns else 0
    block = Block(np.arange(1, count + 1) if rows is None else rows, columns)
    return Table(source, list(names or [""] * len(columns)), header, iter([block] if count else []))
