"""Limits how much data is read: the size of a file, and its numbers of rows and columns."""

from __future__ import annotations

from perceptron_model.design import MAX_INPUTS
from perceptron_model.errors import InputError

MAX_FILE_BYTES = 2 << 30
MAX_SAMPLES = 20_000_000
MAX_VALUES = 250_000_000
"""The most samples times inputs. That many take 2 GB as float64."""
MAX_LINE_CHARACTERS = 4 << 20
MAX_COLUMNS = MAX_INPUTS + 1_024
"""The most columns of a table. It leaves room for a label, and for columns that are dropped."""

USE_LESS = "Use part of it, or pipe its rows to `perceptron stream`."


def check_bytes(source: str, size: int) -> None:
    """Refuse a file of `size` bytes if that is past the limit."""
    if size > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES >> 30} GiB"
        raise InputError(f"{source} is larger than the limit of {limit} once unpacked. {USE_LESS}")


def check_columns(source: str, columns: int) -> None:
    """Refuse a table that has more columns than the limit."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{source} has {columns:,} columns, and the limit is {MAX_INPUTS:,} inputs. "
            "Keep fewer columns, with one sample to a row."
        )


def check_size(source: str, samples: int, inputs: int) -> None:
    """Refuse a table that has too many samples, or too many values in all."""
    if samples > MAX_SAMPLES or samples * inputs > MAX_VALUES:
        raise InputError(
            f"{source} is past the limit of {MAX_SAMPLES:,} samples and {MAX_VALUES:,} values, at "
            f"{samples:,} rows of {inputs:,}. {USE_LESS}"
        )
