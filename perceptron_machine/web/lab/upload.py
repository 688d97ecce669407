"""Reads a CSV file that the user opened on the lab's page, with the columns that they chose."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from perceptron_model.errors import InputError

from ...data.cells import key, looks_numeric
from ...data.classes import in_order
from ...data.opening import MAT, NPY, open_table
from ...data.reading import load_samples
from ...data.settings import parse_options
from ...data.source import PACKED, ZIP
from ...options import DataOptions, given
from .dots import MOST_DOTS, Dots, Name
from .fields import page_message

MOST_LINES = 1_000
"""A file that has more lines than this is refused unread."""
READING = {
    "header": {"auto": None, "yes": True, "no": False},
    "separator": {"auto": None, "comma": ",", "semicolon": ";", "tab": "tab", "space": "space"},
    "decimal": {"auto": None, "point": "point", "comma": "comma"},
    "missing": {"refuse": None, "drop": "drop"},
}
"""The page's menus for how a file is written: each option's values, by their words."""


class Choices(Struct):
    """The options for reading a file that the page offers. Columns are counted from 1."""

    label: int | None = None
    drop: list[int] | None = None
    positive: Name | None = None
    header: bool | None = None
    separator: Name | None = None
    decimal: Literal["point", "comma"] | None = None
    missing: Literal["drop"] | None = None


class Upload(Struct):
    """A file that the user opened. Its `name` is only for messages, and never names a path."""

    name: Name
    contents: bytes
    choices: Choices | None = None


def read_csv(upload: Upload) -> dict[str, Any]:
    """Return an uploaded file's columns, and its dots or else the problem that it has."""
    name, contents = upload.name, upload.contents
    if contents.startswith((*PACKED, ZIP, MAT, NPY)):  # their size does not bound their work
        raise InputError(f"{name} is not text. Save it as CSV.")
    if len(contents.splitlines()) > MOST_LINES:
        raise InputError(f"{name} has too many rows. The lab takes up to {MOST_DOTS} dots.")
    options, columns = given(asdict(upload.choices or Choices())), []
    with TemporaryDirectory() as folder:
        path = Path(folder, "opened.csv")
        path.write_bytes(contents)
        try:
            columns = _columns(path, options)
            return {"columns": columns, "data": Dots.of(load_samples(path, options))}
        except InputError as error:
            return {
                "columns": columns,
                "problem": page_message(str(error).replace(str(path), name)),
            }


def _columns(path: Path, options: DataOptions) -> list[dict[str, Any]]:
    """Describe each column that the user can choose, with the different values that it holds."""
    with open_table(path, parse_options(options)) as table:
        blocks, found = table.all_blocks(), []
        for j, name in enumerate(table.names):
            cells = (cell for block in blocks for cell in table.notation.names(block.columns[j]))
            values = list({key(cell): cell for cell in cells if key(cell) is not None}.values())
            if j not in table.unused:
                column = {"number": j + 1, "name": name, "values": in_order(values)}
                found.append(column | {"isNumeric": all(map(looks_numeric, values))})
        return found
