"""From a table's cells to a layout's inputs: numbers, one-hot values and hashed words."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from perceptron_model.design import MAX_INPUTS
from perceptron_model.errors import InputError, check_choice, warn
from perceptron_model.formats import Array
from perceptron_model.layout import Column, Layout

from ..options import FileOptions
from .cells import Cells, Key, counted, each, fold, key, listing, looks_numeric, quoted, texts
from .columns import Places
from .table import Block, Table

KEPT = "?"
"""The value that stands for a missing cell in a one-hot column, with `missing="keep"`."""


class NotANumber(InputError):
    """Text in a column of numbers. The `fault` is the message without its remedy."""

    fault = ""


@dataclass(frozen=True)
class Rows:
    """Encoded rows: their inputs, their labels as written, and their numbers in the file.

    Where a row has no label, its entry is empty.
    """

    x: Array
    labels: Array
    lines: Array

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, chosen: Array) -> Rows:
        return Rows(self.x[chosen], self.labels[chosen], self.lines[chosen])

    @staticmethod
    def join(parts: Sequence[Rows]) -> Rows:
        return Rows(
            np.concatenate([part.x for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.lines for part in parts]),
        )


def word_buckets(text: str, buckets: int) -> list[int]:
    """The input that each word sets to 1. Saved models rely on this never changing."""
    words = re.findall(r"\w+", fold(text))
    return [zlib.crc32(word.encode(errors="replace")) % buckets for word in words]


def one_hot_values(table: Table, blocks: list[Block], j: int, *, keep: bool) -> tuple[str, ...]:
    """A column's different values, numbers first. With `keep`, missing is one of them."""
    found: dict[Key | None, str] = {}
    for block in blocks:
        for name in dict.fromkeys(table.notation.names(block.columns[j])):
            found.setdefault(key(name), name)
    has_missing = found.pop(None, None) is not None
    values = [found[k] for k in sorted(found, key=lambda k: (isinstance(k, str), k))]
    return (*values, KEPT) if has_missing and keep else tuple(values)


def with_one_hot(layout: Layout, one_hot: list[int], table: Table, *, keep: bool) -> Layout:
    """The layout with the values of its one-hot columns, which takes a look at every row."""
    blocks = table.peek_all()
    columns = tuple(
        replace(column, values=one_hot_values(table, blocks, column.position - 1, keep=keep))
        if column.position - 1 in one_hot
        else column
        for column in layout.columns
    )
    return replace(layout, columns=columns)


class Encoder:
    """Turns a table's blocks into `Rows`, refusing or dropping those with a missing cell.

    `places` are where the table has the columns of a trained model, which no remedy may change.
    Without them, the layout is the table's own.
    """

    def __init__(
        self, table: Table, layout: Layout, options: FileOptions, places: Places | None = None
    ) -> None:
        self.table, self.layout, self._trained = table, layout, places is not None
        own = tuple(column.position - 1 for column in layout.columns)
        self.places = places or Places(own, layout.label.position - 1)
        self._columns = list(zip(layout.columns, self.places.columns, strict=True))
        kept = any(KEPT in column.values for column in layout.columns)
        self._missing = options.get("missing") or ("keep" if kept else "error")
        check_choice("missing", self._missing, ("error", "drop", "keep"))
        self.inputs = sum(column.inputs for column in layout.columns)
        if self.inputs > MAX_INPUTS:
            widest = max(layout.columns, key=lambda column: column.inputs)
            raise InputError(
                f"{table.source} gives {self.inputs:,} inputs ({widest.inputs:,} from column "
                f"{quoted(widest.name)}), and the limit is {MAX_INPUTS:,}. Use `drop`."
            )
        self._warned: set[str] = set()
        self.dropped = self._left_out = 0

    def describe(self) -> tuple[str, ...]:
        """How a file's first row was taken, and where its label is."""
        table, j = self.table, self.places.label
        if table.loaded is not None:
            return table.loaded.notes
        if table.sparse:
            return ("LIBSVM rows",)
        if table.labels_from:
            label = f"labels from {table.labels_from}"
        elif j is None:
            label = "no label column"
        else:
            label = f"label in column {j + 1}" + (f" ({table.names[j]})" if table.header else "")
        return "named columns" if table.header else "no header", label

    def notes(self) -> tuple[str, ...]:
        """What has been left out of the table."""
        counts = (self.dropped, "with a missing cell"), (self._left_out, "of other classes")
        dropped = (f"{counted(count, 'row')} {why} dropped" for count, why in counts if count)
        return (*self.table.notes, *dropped)

    def labels(self, block: Block) -> Array:
        if self.places.label is None:
            return np.full(len(block.rows), "", dtype=object)
        return np.array(self.table.notation.names(block.columns[self.places.label]), dtype=object)

    def encode(
        self, block: Block, *, need_label: bool, wanted: Callable[[Array], Array] | None = None
    ) -> Rows:
        """The rows that are complete, of those whose labels are `wanted`."""
        x = np.concatenate([self._inputs(block, column, j) for column, j in self._columns]).T
        rows = Rows(np.ascontiguousarray(x, np.float64), self.labels(block), block.rows)
        chosen = wanted(rows.labels) if wanted else np.ones(len(rows), bool)
        complete = np.asarray(np.isfinite(rows.x).all(axis=1))
        if need_label:
            complete &= each(lambda label: key(label) is not None, rows.labels)
        lacking = chosen & ~complete
        if lacking.any():
            bad_cells = np.isinf(rows.x) & chosen[:, None]
            if bad_cells.any():
                raise self._bad_cell(block, bad_cells)
            if self._missing != "drop":
                raise self._missing_cell(block, rows.x, int(lacking.argmax()))
        self.dropped += int(lacking.sum())
        self._left_out += int((~chosen).sum())
        return rows if (chosen & complete).all() else rows[chosen & complete]

    def _inputs(self, block: Block, column: Column, j: int | None) -> Array:
        """A row for each of a column's inputs. NaN marks a missing cell, and infinity a bad one."""
        if j is None:
            return np.zeros((column.inputs, len(block.rows)))
        if column.buckets:
            return _words(block.columns[j], column.buckets)
        if column.values:
            return self._one_hot(block, column, block.columns[j])
        return self.table.notation.numbers(block.columns[j])[None]

    def _one_hot(self, block: Block, column: Column, cells: Cells) -> Array:
        names = self.table.notation.names(cells)
        index = {key(value): i for i, value in enumerate(column.values)}
        indices = np.array(each(lambda name: index.get(key(name), -1), names))
        inputs: Array = (np.arange(column.inputs)[:, None] == indices).astype(np.float32)
        if self._missing != "keep":
            inputs[:, each(lambda name: key(name) is None, names)] = np.nan
        unknown = np.flatnonzero(inputs.sum(axis=0) == 0)
        if len(unknown) and column.name not in self._warned:
            self._warned.add(column.name)
            warn(
                f"{self.table.source}, row {block.rows[unknown[0]]}, column {quoted(column.name)}: "
                f"{quoted(names[unknown[0]])} was not in the training data, so such rows count as "
                f"none of {listing(column.values)}. Check its spelling."
            )
        return inputs

    def _origins(self) -> list[tuple[Column, int]]:
        """The column behind each input, with its place in the table."""
        return [(column, j or 0) for column, j in self._columns for _ in range(column.inputs)]

    def _where(self, block: Block, row: int, j: int) -> str:
        if self.table.labels_from and j == self.places.label:
            return f"{self.table.labels_from}, for row {block.rows[row]} of {self.table.source}"
        column = f"{j + 1} ({quoted(self.table.names[j])})" if self.table.header else j + 1
        return f"{self.table.source}, row {block.rows[row]}, column {column}"

    def _missing_cell(self, block: Block, x: Array, row: int) -> InputError:
        gaps = np.flatnonzero(np.isnan(x[row]))
        column, j = self._origins()[gaps[0]] if len(gaps) else (None, self.places.label or 0)
        cells = [cell.strip() for cell in texts(block.columns[j])]
        remedy = "leave such rows out with `missing='drop'`"
        if not self._trained and len(x) > 2:
            dropping = f"add {quoted(self.table.names[j])} to `drop`"
            if column and np.isnan(x[:, gaps[0]]).mean() > 0.5:
                remedy = f"{dropping}, as most of that column is missing"
            elif not any(cells) and not self.table.labels_from:
                remedy = f"{dropping}, as that column is empty"
        if not self._trained and column and column.values:
            remedy += ", or make missing a value of its own with `missing='keep'`"
        elif not self._trained and column and not any(map(looks_numeric, cells)):
            remedy += f", or add {quoted(self.table.names[j])} to `one_hot` with `missing='keep'`"
        why = " `missing='keep'` is only for one-hot columns." if self._missing == "keep" else ""
        return InputError(
            f"{self._where(block, row, j)}: the {'value' if column else 'label'} is missing "
            f"({quoted(cells[row]) if cells[row] else 'empty'}).{why} Fill it in, or {remedy}."
        )

    def _bad_cell(self, block: Block, bad_cells: Array) -> InputError:
        row, origins = int(bad_cells.any(axis=1).argmax()), self._origins()
        places = [origins[i][1] for i in np.flatnonzero(bad_cells[row])]
        cell = texts(block.columns[places[0]])[row].strip()
        where = self._where(block, row, places[0])
        if self.table.notation.number(cell) is not None:
            return InputError(f"{where}: {quoted(cell)} is not a finite number. Correct it.")
        if looks_numeric(cell):
            return InputError(
                f"{where}: in {quoted(cell)} it is unclear which mark starts the decimals and "
                "which groups thousands. Say `decimal='point'` or `decimal='comma'`, and write "
                "every number that way."
            )
        if self._trained:
            remedy = "The model takes a number there. Correct the cell, or remove the row."
        else:
            numbers = ",".join(str(j + 1) for j in places)
            remedy = (
                f"Correct it, or for a column of text add {numbers} to `drop`, or name the label "
                "with `label`."
            )
        fault = f"{where}: {quoted(cell)} is not a number."
        error = NotANumber(f"{fault} {remedy}")
        error.fault = fault
        return error


def _words(cells: Cells, buckets: int) -> Array:
    inputs = np.zeros((buckets, len(cells)), bool)
    for row, text in enumerate(texts(cells)):
        if key(text) is not None:
            inputs[word_buckets(text, buckets), row] = True
    return inputs
