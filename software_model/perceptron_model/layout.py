"""Records how a data file's columns became the perceptron's inputs.

A saved model keeps this record, to read new rows the same way.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from .errors import check_choice
from .formats import Array, Format

Method = Literal["binary", "minmax", "standard"]


@dataclass(frozen=True)
class Column:
    """One column of a data file, and the inputs that it becomes. `position` counts from 1.

    A column of numbers is one input. A column of categories is one input for each of its `values`
    (one-hot). A column of prose is `buckets` inputs, into which its words are hashed.
    """

    name: str
    position: int
    values: tuple[str, ...] = ()
    buckets: int = 0

    @property
    def inputs(self) -> int:
        return self.buckets or len(self.values) or 1

    @property
    def input_names(self) -> list[str]:
        if self.buckets:
            return [f"{self.name}#{bucket}" for bucket in range(self.buckets)]
        return [f"{self.name}={value}" for value in self.values] or [self.name]


@dataclass(frozen=True)
class Layout:
    """Which columns of a data file are the inputs, and which is the label.

    `width` counts all columns. Without a `header`, they are known by position only. If `label` has
    `values`, there is a label column for each class, side by side.

    `others` says what to do with a label that is none of the classes: count it as the first class
    (`rest`), leave the row out (`skip`), or raise an `error`.
    """

    columns: tuple[Column, ...]
    label: Column
    width: int
    header: bool
    others: Literal["error", "rest", "skip"] = "error"

    @staticmethod
    def plain(names: tuple[str, ...], label: str) -> Layout:
        """Make the layout of a table that has a column for each input, and then the label."""
        columns = tuple(Column(name, j) for j, name in enumerate(names, 1))
        named = names != tuple(f"x{column.position}" for column in columns)
        return Layout(columns, Column(label, len(names) + 1), len(names) + 1, named)

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.input_names)


@dataclass(frozen=True)
class Scaling:
    """A scaling of the inputs: each becomes (value - offset) / divisor.

    A circuit can do the method `binary` itself, as its divisors are powers of two.
    """

    method: Method
    offsets: tuple[float, ...]
    divisors: tuple[float, ...]

    @staticmethod
    def fit(method: Method, x: Array, grid: Format | None = None) -> Scaling:
        """Make the scaling that brings each column of `x` to a common range.

        `minmax` gives 0 to 1, and `standard` gives mean 0 and deviation 1. A constant column
        becomes 0. `binary` is `standard` with each offset rounded to the format `grid`, and each
        divisor to a power of two.
        """
        check_choice("scale", method, get_args(Method))
        low, high = x.min(axis=0), x.max(axis=0)
        with np.errstate(over="ignore", invalid="ignore"):
            offsets, divisors = (low, high - low) if method == "minmax" else _moments(x, low, high)
        constant = (low == high) | (divisors == 0)
        offsets, divisors = np.where(constant, low, offsets), np.where(constant, 1.0, divisors)
        if grid:
            offsets = grid.real(grid.on_grid(offsets))
            divisors = np.ldexp(1.0, np.rint(np.log2(divisors)).astype(int))
        return Scaling(method, tuple(offsets.tolist()), tuple(divisors.tolist()))

    def apply(self, x: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            scaled: Array = x - self.offsets
            scaled /= self.divisors
        return scaled

    def undo(self, scaled: Array) -> Array:
        """Return the values to which `apply` gave this result."""
        return np.asarray(scaled * self.divisors + self.offsets)

    def lines_of(self, weights: Array) -> Array:
        """Convert rows of weights for scaled inputs to weights for unscaled ones, bias first."""
        slopes = weights[..., 1:] / self.divisors
        bias = weights[..., 0] - slopes @ self.offsets
        noise = 1e-14 * np.abs(slopes) @ np.abs(self.offsets)  # left where the terms cancel
        return np.insert(slopes, 0, np.where(np.abs(bias) > noise, bias, 0), axis=-1)

    def weights_of(self, line: Array) -> Array:
        """Convert weights for unscaled inputs, bias first, to weights for scaled ones."""
        return np.insert(line[1:] * self.divisors, 0, line[0] + line[1:] @ self.offsets)


def _moments(x: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Return each column's mean and standard deviation, given its lowest and highest values."""
    # Columns are first brought near 1 by a power of two, so that no square overflows.
    exponents = np.frexp(np.maximum(-low, high))[1]
    near_one = np.ldexp(x, -exponents)
    return np.ldexp(near_one.mean(axis=0), exponents), np.ldexp(near_one.std(axis=0), exponents)
