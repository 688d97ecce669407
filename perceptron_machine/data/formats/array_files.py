"""Files of named arrays: NumPy's npy and npz, and MATLAB's mat."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array

from .. import limits
from ..cells import listing
from ..source import Source
from ..table import Table
from .archives import reporting_damage
from .arrays import columns_of, table_of_columns

ARRAY_NAMES = [("x", "y"), ("data", "target"), ("x_train", "y_train"), ("features", "labels")]


def read_npy(source: Source) -> Table:
    with reporting_damage(source):
        return _of_arrays(source.name, {"table": np.load(source.file, allow_pickle=False)})


def read_npz(source: Source) -> Table:
    with reporting_damage(source), np.load(source.file, allow_pickle=False) as archive:
        return _of_arrays(source.name, archive)


def read_mat(source: Source) -> Table:
    from scipy.io import loadmat, whosmat

    with reporting_damage(source):
        shapes = {name: shape for name, shape, _ in whosmat(source.file)}
        names = _chosen(source.name, shapes)
        for name in names:
            limits.check_size(source.name, shapes[name][0], math.prod(shapes[name][1:]))
        variables = loadmat(source.file, variable_names=names)
        return _of_arrays(source.name, {name: _dense(variables[name]) for name in names})


def _dense(variable: Any) -> Array:
    """A MATLAB variable as a plain array. It may be sparse, or a cell array of labels."""
    if hasattr(variable, "toarray"):
        return np.asarray(variable.toarray())
    if variable.dtype == object:
        cells = [str(cell.item()) if cell.size else "" for cell in variable.flat]
        return np.array(cells).reshape(variable.shape)
    return np.asarray(variable)


def _usual_pair(names: Collection[str]) -> list[str]:
    """The names of the inputs and the labels, if they are among the usual ones."""
    written = {name.lower(): name for name in names}
    usual = next((pair for pair in ARRAY_NAMES if written.keys() >= set(pair)), ())
    return [written[name] for name in usual]


def _chosen(source: str, names: Collection[str]) -> list[str]:
    chosen = _usual_pair(names) or list(names)
    if not 1 <= len(chosen) <= 2:
        raise InputError(
            f"{source} holds {'the arrays ' + listing(chosen) if chosen else 'no arrays'}. Save "
            "the inputs as x, and the labels as y."
        )
    return chosen


def _of_arrays(source: str, named: Mapping[str, Array]) -> Table:
    """Arrays of inputs and of labels, or a single table with the label as a column."""
    arrays = [named[name] for name in _chosen(source, named)]
    if not _usual_pair(named):
        arrays.sort(key=lambda array: (-array.size, -array.ndim))
    x, *rest = arrays
    columns = columns_of(x[:, None] if x.ndim == 1 else x, source)
    if not rest:
        return table_of_columns(source, columns)
    if rest[0].shape not in ((len(x),), (len(x), 1), (1, len(x))):
        raise InputError(
            f"{source} has inputs of shape {x.shape} and labels of shape {rest[0].shape}. Save a "
            "row of inputs for each sample, and one label for each row."
        )
    labels = columns_of(rest[0].reshape(-1, 1), source)
    return table_of_columns(source, columns + labels, [""] * len(columns) + ["label"])
