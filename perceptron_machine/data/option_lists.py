"""Reading the options that list columns or rows."""

from __future__ import annotations

import re
from typing import Any

from perceptron_model.errors import InputError, keyword

from ..options import DataOptions, FileOptions


def items(value: Any) -> list[Any]:
    """The entries of an option that takes several."""
    if value is None:
        return []
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return list(value) if hasattr(value, "__iter__") else [value]


def span(item: object) -> range | None:
    """The numbers that an entry such as 3 or 2-5 stands for."""
    match = re.fullmatch(r"([0-9]{1,10})(?:-([0-9]{1,10}))?", str(item).strip())
    return (range(int(match[1]), int(match[2] or match[1]) + 1) or None) if match else None


def skipped_rows(options: FileOptions) -> list[range]:
    found = []
    for item in items(options.get("skip_rows")):
        rows = span(item)
        if not rows or rows.start < 1:
            raise InputError(f"`skip_rows` takes row numbers from 1, as in 1-3,7, not {item!r}.")
        found.append(rows)
    return found


def skip_option(options: FileOptions, *rows: int) -> str:
    """The option that leaves out these rows, beside those that are left out already."""
    return keyword("skip_rows", ",".join(map(str, [*items(options.get("skip_rows")), *rows])))


class BadRow(InputError):
    """A row that may be left out. The `fault` is the message up to the remedy that does so."""

    fault, row = "", 0


def bad_row(fault: str, row: int, options: FileOptions) -> BadRow:
    error = BadRow(f"{fault} leave out row {row} with {skip_option(options, row)}.")
    error.fault, error.row = fault, row
    return error


def wanted_names(options: DataOptions) -> list[str]:
    """The column names that the options mention. A row that holds one is a header."""
    mentioned = [options.get("label")]
    for option in ("label", "drop", "one_hot", "words"):
        mentioned += items(options.get(option))
    return [item for item in mentioned if isinstance(item, str) and not span(item)]
