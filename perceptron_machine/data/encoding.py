"""From a table's cells to a layout's inputs."""

from __future__ import annotations

import re
import warnings
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from perceptron_model.design import MAX_INPUTS
from perceptron_model.errors import DataWarning, InputError, check_choice
from perceptron_model.formats import Array
from perceptron_model.layout import Column, Layout

from ..options import FileOptions
from .cells import Cells, Coded, Key, coded, fold, key, listing, looks_numeric, numbers, quoted
from .columns import Places
from .table import Block, Table

_WORD = re.compile(r"\w+")
KEPT = "?"
"""The value that stands for a missing cell in a one-hot column, under --missing keep."""


class NotANumber(InputError):
    """Text in a column of numbers. The `fault` is the message without its remedy."""

    fault = ""


def word_buckets(text: str, buckets: int) -> list[int]:
    """The input that each word sets to 1. Saved models rely on this never changing."""
    words = _WORD.findall(fold(text))
    return [zlib.crc32(word.encode(errors="replace")) % buckets for word in words]


def with_values(
    layout: Layout, one_hot: list[int], table: Table, blocks: list[Block], *, keep: bool
) -> Layout:
    """The layout with the sorted values of its one-hot columns. With `keep`, missing is one."""
    columns = []
    for column in layout.columns:
        found: dict[Key | None, str] = {}
        for block in blocks if column.position - 1 in one_hot else ():
            for cell in coded(block.columns[column.position - 1]).values:
                name = table.notation.name(cell)
                found.setdefault(key(name), name)
        missing = found.pop(None, None) is not None
        values = [found[k] for k in sorted(found, key=lambda k: (isinstance(k, str), k))]
        if missing and keep:
            values.append(KEPT)
        columns.append(replace(column, values=tuple(values)))
    return replace(layout, columns=tuple(columns))


@dataclass(frozen=True)
class Rows:
    """Encoded rows: their inputs, their labels as written, and their numbers in the file."""

    x: Array
    labels: Coded | None
    lines: Array

    def __getitem__(self, rows: Array) -> Rows:
        labels = None if self.labels is None else Coded(self.labels.codes[rows], self.labels.values)
        return Rows(self.x[rows], labels, self.lines[rows])


class Encoder:
    """Turns blocks into `Rows`, refusing or dropping those with a missing cell.

    If the layout is that of a `trained` model, no remedy may change its columns.
    """

    def __init__(
        self,
        table: Table,
        layout: Layout,
        places: Places,
        options: FileOptions,
        *,
        trained: bool = False,
    ) -> None:
        self.table, self.layout, self.places = table, layout, places
        self._trained = trained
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
        self._values = [{key(v): i for i, v in enumerate(c.values)} for c in layout.columns]
        self._warned: set[str] = set()
        self.dropped = self.left_out = 0

    def describe(self) -> tuple[str, ...]:
        """How a file's first row was taken, and where its label is."""
        table, j = self.table, self.places.label
        if table.loaded is not None:
            return table.loaded.notes
        name = f" ({table.names[j]})" if j is not None and table.header else ""
        label = "no label column" if j is None else f"label in column {j + 1}{name}"
        if table.labels_from:
            label = f"labels from {table.labels_from}"
        if table.sparse:
            return ("LIBSVM rows",)
        return "named columns" if table.header else "no header", label

    @property
    def as_text(self) -> list[int]:
        """The places of the columns whose spelling matters."""
        pairs = zip(self.layout.columns, self.places.columns, strict=True)
        places = [j for column, j in pairs if column.values or column.buckets]
        return [j for j in (*places, self.places.label) if j is not None]

    def labels(self, block: Block) -> Coded | None:
        if self.places.label is None:
            return None
        cells = coded(block.columns[self.places.label])
        return Coded(cells.codes, [self.table.notation.name(cell) for cell in cells.values])

    def encode(
        self, block: Block, *, need_label: bool, wanted: Callable[[Coded], Array] | None = None
    ) -> Rows:
        """The rows that are complete, of those whose labels are `wanted`."""
        by_input = np.empty((self.inputs, len(block.rows)))
        start = 0
        for index, (column, j) in enumerate(self._columns()):
            part = by_input[start : start + column.inputs]
            start += column.inputs
            if j is None:
                part[:] = 0
            elif column.values or column.buckets:
                self._spread(part, index, coded(block.columns[j]), block.rows)
            else:
                part[0] = numbers(block.columns[j], self.table.notation)
        rows = Rows(by_input.T, self.labels(block), block.rows)
        keep = wanted(rows.labels) if wanted and rows.labels else np.ones(len(block.rows), bool)
        left_out = int(np.count_nonzero(~keep))
        complete = np.isfinite(by_input).all(axis=0)
        labelled = np.ones_like(keep)
        if need_label and rows.labels:
            labelled = np.array([key(v) is not None for v in rows.labels.values])[rows.labels.codes]
        lacking = keep & ~(complete & labelled)
        if lacking.any():
            self._refuse_bad_cells(block, rows.x, keep)
            if self._missing != "drop":
                raise self._missing_cell(block, rows.x, int(lacking.argmax()))
            self.dropped += int(np.count_nonzero(lacking))
            keep &= ~lacking
        self.left_out += left_out
        return rows if keep.all() else rows[keep]

    def _columns(self) -> Iterable[tuple[Column, int | None]]:
        return zip(self.layout.columns, self.places.columns, strict=True)

    def _spread(self, part: Array, index: int, cells: Coded, lines: Array) -> None:
        """Fill in the several inputs of a column of words or one-hot values."""
        column = self.layout.columns[index]
        each = np.zeros((len(cells.values), column.inputs), np.float32)
        for code, cell in enumerate(cells.values):
            found = key(self.table.notation.name(cell))
            if column.buckets:
                each[code, word_buckets(cell, column.buckets) if found is not None else []] = 1
            elif found is None and self._missing != "keep":
                each[code] = np.nan
            elif found in self._values[index]:
                each[code, self._values[index][found]] = 1
            elif column.name not in self._warned and code in cells.codes:
                self._warned.add(column.name)
                warnings.warn(
                    f"{self.table.source}, row {lines[np.argmax(cells.codes == code)]}, column "
                    f"{quoted(column.name)}: {quoted(cell)} was not in the training data, so such "
                    f"rows count as none of {listing(column.values)}. Check its spelling.",
                    DataWarning,
                    stacklevel=2,
                )
        part[:] = each[cells.codes].T

    def _sources(self) -> list[int]:
        """The table's column behind each input."""
        return [j or 0 for column, j in self._columns() for _ in range(column.inputs)]

    def _place(self, block: Block, row: int, j: int) -> str:
        if self.table.labels_from and j == self.places.label:
            return f"{self.table.labels_from}, for row {block.rows[row]} of {self.table.source}"
        column = f"{j + 1} ({quoted(self.table.names[j])})" if self.table.header else j + 1
        return f"{self.table.source}, row {block.rows[row]}, column {column}"

    def _missing_cell(self, block: Block, x: Array, row: int) -> InputError:
        gaps = np.flatnonzero(np.isnan(x[row]))
        j = self._sources()[gaps[0]] if len(gaps) else self.places.label or 0
        cell = _cell(block.columns[j], row).strip()
        remedy = "leave such rows out with `missing='drop'`"
        if len(gaps) and not self._trained:
            column = next(column for column, place in self._columns() if place == j)
            if len(x) > 2 and np.isnan(x[:, gaps[0]]).mean() > 0.5:
                remedy = f"add {quoted(column.name)} to `drop`, as most of that column is missing"
            if column.values:
                remedy += ", or make missing a value of its own with `missing='keep'`"
        elif (
            not self._trained
            and len(x) > 2
            and not any(map(str.strip, coded(block.columns[j]).values))
        ):
            remedy = f"add {quoted(self.table.names[j])} to `drop`, as that column is empty"
        why = " `missing='keep'` is only for one-hot columns." * (self._missing == "keep")
        return InputError(
            f"{self._place(block, row, j)}: the {'value' if len(gaps) else 'label'} is missing "
            f"({quoted(cell) if cell else 'empty'}).{why} Fill it in, or {remedy}."
        )

    def _refuse_bad_cells(self, block: Block, x: Array, wanted: Array) -> None:
        bad = np.isinf(x) & wanted[:, None]
        if not bad.any():
            return
        sources, table = self._sources(), self.table
        row, first = np.argwhere(bad)[0]
        cell = _cell(block.columns[sources[first]], row).strip()
        place = self._place(block, row, sources[first])
        if table.notation.number(cell) is not None:
            raise InputError(f"{place}: {quoted(cell)} is not a finite number. Correct it.")
        if looks_numeric(cell):
            raise InputError(
                f"{place}: in {quoted(cell)} it is unclear which mark starts the decimals and "
                "which groups thousands. Say `decimal='point'` or `decimal='comma'`, and write "
                "every number that way."
            )
        fault = f"{place}: {quoted(cell)} is not a number."
        remedy = "The model takes a number there. Correct the cell, or remove the row."
        if not self._trained:
            texts = ",".join(str(sources[i] + 1) for i in np.flatnonzero(bad[row]))
            remedy = (
                f"Correct it, or for a column of text add {texts} to `drop`, or name the label "
                "with `label`."
            )
        error = NotANumber(f"{fault} {remedy}")
        error.fault = fault
        raise error


def _cell(cells: Cells, row: int) -> str:
    column = coded(cells)
    return column.values[int(column.codes[row])]
