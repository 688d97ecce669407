"""How much data is too much. The limits on inputs and classes belong to the design."""

from __future__ import annotations

from perceptron_model.design import MAX_INPUTS
from perceptron_model.errors import InputError

MAX_FILE_BYTES = 2 << 30
MAX_SAMPLES = 20_000_000
MAX_VALUES = 250_000_000
"""Samples times inputs. They take 2 GB as float64."""
MAX_LINE_CHARACTERS = 4 << 20
MAX_COLUMNS = MAX_INPUTS + 1_024
"""There is room for a label, and for columns that are dropped."""


def check_bytes(source: str, size: int, *, unpacked: bool = False) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source} is larger than the limit of {MAX_FILE_BYTES >> 30} GiB"
            f"{' once unpacked' * unpacked}. Use part of it, or pipe its rows to "
            "`perceptron stream`."
        )


def check_line(source: str, characters: int) -> None:
    if characters > MAX_LINE_CHARACTERS:
        raise InputError(
            f"{source} has a line of more than {MAX_LINE_CHARACTERS:,} characters, which is the "
            "limit. Put each sample on a line of its own."
        )


def check_columns(source: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{source} has {columns:,} columns, and the limit is {MAX_INPUTS:,} inputs. "
            "Keep fewer columns, with one sample to a row."
        )


def check_size(source: str, samples: int, inputs: int) -> None:
    if samples > MAX_SAMPLES or samples * inputs > MAX_VALUES:
        raise InputError(
            f"{source} is past the limit of {MAX_SAMPLES:,} samples and {MAX_VALUES:,} values, at "
            f"{samples:,} rows of {inputs:,}. Use part of it, or pipe its rows to "
            "`perceptron stream`."
        )
