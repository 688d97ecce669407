"""The options that say how to read a file. They are the command's options of the same names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

Listed = str | int | Sequence[str | int]
"""Names, numbers from 1 or ranges such as 2-5: in a list, or in one text with commas."""


class FileOptions(TypedDict, total=False):
    """What a file is like, where that cannot be seen from the file. None means not given."""

    missing: Literal["error", "drop", "keep"] | None
    header: bool | None
    skip_rows: Listed | None
    separator: str | None
    decimal: Literal["point", "comma"] | None
    encoding: str | None
    sheet: str | int | None


class DataOptions(FileOptions, total=False):
    """Also which columns are the inputs and the label, and which labels are the classes."""

    label: str | int | None
    labels: PathLike | None
    drop: Listed | None
    one_hot: Listed | None
    words: Listed | None
    buckets: int | None
    positive: str | float | None
    negative: str | float | None
    classes: str | Sequence[str | float] | None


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
            raise InputError(f"--skip-rows takes row numbers from 1, as in 1-3,7, not {item!r}.")
        found.append(rows)
    return found


def skip_option(options: FileOptions, *rows: int) -> str:
    """The option that leaves out these rows, beside those that are left out already."""
    return "--skip-rows " + ",".join(map(str, [*items(options.get("skip_rows")), *rows]))


def wanted_names(options: DataOptions) -> list[str]:
    """The column names that the options mention. A row that holds one is a header."""
    mentioned = [options.get("label")]
    for option in (options.get("drop"), options.get("one_hot"), options.get("words")):
        mentioned += items(option)
    return [item for item in mentioned if isinstance(item, str) and not span(item)]
