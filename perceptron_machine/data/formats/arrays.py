"""Reads arrays: those in memory, and those in NumPy's npy and npz and MATLAB's mat."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.layout import Layout
from perceptron_model.samples import Samples

from .. import limits
from ..cells import Cells, is_numeric, listing
from ..source import Source, reporting_damage
from ..table import Block, Table

ARRAY_NAMES = [("x", "y"), ("data", "target"), ("x_train", "y_train"), ("features", "labels")]
"""The usual names for an array of inputs and its array of labels."""


def table_in_memory(data: Any, *, inputs_only: bool) -> Table:
    """Convert lists, an array, a DataFrame or `Samples` to a `Table`.

    `inputs_only` means that `data` has no labels. A flat list is then read as one input column.
    """
    if isinstance(data, Samples):
        columns = [*data.x.T, np.array(data.classes, dtype=object)[data.targets]]
        table = table_of_columns(data.source, columns, [*data.names, data.label], data.lines)
        return replace(table, header=Layout.plain(data.names, data.label).header, loaded=data)
    if hasattr(data, "to_frame") and inputs_only:
        data = data.to_frame()
    if hasattr(data, "iloc") and data.ndim == 2:
        header = not all(isinstance(name, int) for name in data.columns)
        names = [str(name) if header else "" for name in data.columns]
        columns = [_cells(column, "data") for _, column in data.items()]
        return replace(table_of_columns("data", columns, names), header=header)
    array = _dense(data)
    if array.ndim == 1 and array.dtype == object and any(map(np.ndim, array)):
        raise InputError("The rows of the data differ in length. Give each the same columns.")
    if array.ndim == 1 and inputs_only:
        array = array[:, None]
    return table_of_columns("data", _columns(array, "data"))


def read_numpy(source: Source) -> Table:
    """Read an npy or npz file as a table. Pickles are refused, since they can run code."""
    with reporting_damage(source.name):
        content = np.load(source.file, allow_pickle=False)
        arrays = {"table": content} if isinstance(content, np.ndarray) else content
        return _table_of_arrays(source.name, {n: arrays[n] for n in _choose(source.name, arrays)})


def read_mat(source: Source) -> Table:
    """Read a MATLAB file as a table."""
    from scipy.io import loadmat, whosmat

    with reporting_damage(source.name):
        shapes = {name: shape for name, shape, _ in whosmat(source.file)}
        names = _choose(source.name, shapes)
        for name in names:
            limits.check_size(source.name, shapes[name][0], math.prod(shapes[name][1:]))
        variables = loadmat(source.file, variable_names=names)
        return _table_of_arrays(source.name, {name: _dense(variables[name]) for name in names})


def _dense(array: Any) -> Array:
    """Return an array, sparse or not, as a plain NumPy array. A masked value becomes empty."""
    if np.ma.is_masked(array):
        return np.asarray(array.astype(object).filled(""))
    return np.asarray(array.toarray() if hasattr(array, "toarray") else array)


def _choose(source: str, names: Collection[str]) -> list[str]:
    """Choose which of the named arrays in a NumPy or MATLAB file to read.

    A known pair of names for inputs and labels, such as x and y, is preferred. Otherwise the file
    must have just one or two arrays, and all are read.
    """
    written = {name.lower(): name for name in names}
    for inputs, labels in ARRAY_NAMES:
        if inputs in written and labels in written:
            return [written[inputs], written[labels]]
    if not 1 <= len(names) <= 2:
        arrays = listing(list(names)) or "none"
        raise InputError(f"{source} has these arrays: {arrays}. Save inputs as x, and labels as y.")
    return list(names)


def _table_of_arrays(source: str, named: dict[str, Array]) -> Table:
    """Make a `Table` from a file's arrays: either one whole table, or inputs and their labels."""
    arrays = list(named.values())
    if tuple(map(str.lower, named)) not in ARRAY_NAMES:  # then the larger one holds the inputs
        arrays.sort(key=lambda array: (-array.size, -array.ndim))
    x, y = arrays[0], arrays[-1]
    columns = _columns(x[:, None] if x.ndim == 1 else x, source)
    if len(arrays) == 1:
        return table_of_columns(source, columns)
    if y.shape not in ((len(x),), (len(x), 1), (1, len(x))):
        raise InputError(
            f"{source} has inputs of shape {x.shape} and labels of shape {y.shape}. Save a row of "
            "inputs for each sample, and one label for each row."
        )
    names = [""] * len(columns) + ["label"]
    return table_of_columns(source, [*columns, _cells(y.ravel(), source)], names)


def _columns(array: Array, source: str) -> list[Cells]:
    """Return the columns of an array with a row for each sample. Images are laid flat."""
    if array.ndim < 2 or not array.size:
        raise InputError(f"{source} has the shape {array.shape}. It needs a row for each sample.")
    limits.check_columns(source, array[0].size)
    limits.check_size(source, len(array), array[0].size)
    return [_cells(column, source) for column in array.reshape(len(array), -1).T]


def _cells(column: Any, source: str) -> Cells:
    """Return an array or a Series as numbers if it has a numeric type, and otherwise as text."""
    if hasattr(column, "iloc") and not is_numeric(column.values):
        column = column.astype(object).where(column.notna(), None)
    array = np.asarray(column)
    if is_numeric(array):
        return array
    if array.dtype.kind not in "USTO":
        raise InputError(f"{source} holds values of type {array.dtype}. It needs real numbers.")
    return np.array([cell_text(cell) for cell in array.tolist()], dtype=object)


def cell_text(cell: object) -> str:
    """Return any Python value as the text of a cell, which is empty for a missing value."""
    if isinstance(cell, np.ndarray) and cell.size <= 1:  # MATLAB's cell arrays hold these
        cell = cell.item() if cell.size else None
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None or str(cell) == "<NA>" else str(cell)  # the second is pandas' None


def table_of_columns(
    source: str, columns: Sequence[Cells], names: Sequence[str] = (), rows: Array | None = None
) -> Table:
    """Make a table from whole columns. `rows` holds each row's number in its file."""
    count = len(columns[0]) if columns else 0
    block = Block(np.arange(1, count + 1) if rows is None else rows, columns)
    return Table(source, list(names or [""] * len(columns)), False, iter([block] if count else []))
