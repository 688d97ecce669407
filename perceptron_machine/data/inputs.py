"""Turns a table's cells into the perceptron's inputs.

A number is one input. A column of categories gets a 0-or-1 input for each category (one-hot). In
free text, each word sets an input that is chosen by the word's hash.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_model.design import MAX_INPUTS
from perceptron_model.errors import InputError, keyword, plural, warn
from perceptron_model.formats import Array
from perceptron_model.layout import Column, Layout

from .cells import NO_NUMBER, each, fold, is_word, key, listing, looks_numeric, quoted, texts
from .columns import KEPT as KEPT
from .columns import Places, label_is_default
from .settings import ReadOptions
from .table import Block, Table


@dataclass(frozen=True)
class Rows:
    """Rows as numbers: their inputs `x`, their `labels` as text, and their `lines` in the file.

    A row without a label has an empty one.
    """

    x: Array
    labels: Array
    lines: Array

    def __len__(self) -> int:
        return len(self.lines)

    @staticmethod
    def join(parts: Sequence[Rows]) -> Rows:
        """Return all the rows of the parts, in order."""
        fields = zip(*((part.x, part.labels, part.lines) for part in parts), strict=True)
        return Rows(*map(np.concatenate, fields))


def word_buckets(text: str, buckets: int) -> list[int]:
    """Hash each word of the text to the index of an input, from 0 to `buckets` - 1.

    The hash must not change, since saved models rely on it.
    """
    words = re.findall(r"\w+", fold(text))
    return [zlib.crc32(word.encode(errors="replace")) % buckets for word in words]


class Encoder:
    """Turns a table's cells into numeric inputs and labels, and refuses or drops
    incomplete rows.
    """

    def __init__(self, table: Table, layout: Layout, places: Places, options: ReadOptions) -> None:
        self.table, self.layout, self.places, self.options = table, layout, places, options
        self._columns = list(zip(layout.columns, places.columns, strict=True))
        kept = any(KEPT in column.values for column in layout.columns)
        self._missing = options.missing or ("keep" if kept else "error")
        self.inputs = sum(column.inputs for column in layout.columns)
        if self.inputs > MAX_INPUTS:
            widest = max(layout.columns, key=lambda column: column.inputs)
            raise InputError(
                f"{table.source} gives {self.inputs:,} inputs ({widest.inputs:,} from column "
                f"{quoted(widest.name)}), and the limit is {MAX_INPUTS:,}. Use `drop`."
            )
        # Among labels that are numbers, a lone dot or dash is a gap. Elsewhere it may be a class.
        first = set() if places.label is None else table.first_cells(places.label) - NO_NUMBER
        numbered = len(set(map(key, first)) - {None}) > 1 and not any(map(is_word, first))
        self._gaps = NO_NUMBER if numbered and not options.classes else frozenset()
        self._warned: set[str] = set()
        self.dropped = self._left_out = 0

    def describe(self) -> tuple[str, ...]:
        """Return notes for the user on whether the table has a header, and where its label is."""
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
        """Return notes that say what has been left out of the table so far."""
        counts = (self.dropped, "with a missing cell"), (self._left_out, "of other classes")
        dropped = (f"{plural(count, 'row')} {why} dropped" for count, why in counts if count)
        return (*self.table.notes, *dropped)

    def labels(self, block: Block) -> Array:
        """Return the label of each row of a block, which is empty if the table has no labels."""
        if self.places.label is None:
            return np.full(len(block.rows), "", dtype=object)
        names = self.table.notation.names(block.columns[self.places.label])
        if self._gaps and not self._gaps.isdisjoint(names):
            names = ["" if name in self._gaps else name for name in names]
        return np.array(names, dtype=object)

    def encode(
        self, block: Block, *, need_label: bool, wanted: Callable[[Array], Array] | None = None
    ) -> Rows:
        """Turn a block of rows into inputs and labels, and refuse or drop incomplete rows.

        With `need_label`, a row without a label is incomplete. `wanted` takes the labels, and
        returns True for each row to keep.
        """
        by_input = np.concatenate([self._inputs(block, column, j) for column, j in self._columns])
        x, labels = np.ascontiguousarray(by_input.T, np.float64), self.labels(block)
        chosen = wanted(labels) if wanted else np.ones(len(x), bool)
        complete = np.asarray(np.isfinite(by_input).all(axis=0))
        if need_label:
            complete &= ~np.isin(
                labels, [label for label in set(labels.tolist()) if key(label) is None]
            )
        lacking = chosen & ~complete
        if lacking.any():
            bad_cells = np.isinf(x) & chosen[:, None]
            if bad_cells.any():
                raise self._bad_cell(block, x, bad_cells)
            if self._missing != "drop":
                raise self._missing_cell(block, x, int(lacking.argmax()))
        self.dropped += int(lacking.sum())
        self._left_out += int((~chosen).sum())
        kept = slice(None) if (chosen & complete).all() else chosen & complete
        return Rows(x[kept], labels[kept], block.rows[kept])

    def _inputs(self, block: Block, column: Column, j: int | None) -> Array:
        """Return the inputs that column `j` gives, as an array of shape (inputs, rows).

        NaN marks a missing cell, and infinity one that is not a number.
        """
        if j is None:
            return np.zeros((column.inputs, len(block.rows)))
        if column.values:
            return self._one_hot(block, column, j)
        if not column.buckets:
            return self.table.notation.numbers(block.columns[j])[None]
        inputs = np.zeros((column.buckets, len(block.rows)), bool)
        for row, text in enumerate(texts(block.columns[j])):
            if key(text) is not None:
                inputs[word_buckets(text, column.buckets), row] = True
        return inputs

    def _one_hot(self, block: Block, column: Column, j: int) -> Array:
        """Return column `j` as 0s and 1s, of shape (categories, rows). Warn of a new category."""
        names = self.table.notation.names(block.columns[j])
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

    def _columns_of(self, marked: Array) -> list[tuple[Column, int]]:
        """For each input that the mask `marked` picks, return its table column and that index."""
        origins = [(column, j or 0) for column, j in self._columns for _ in range(column.inputs)]
        return [origins[i] for i in np.flatnonzero(marked)]

    def _missing_cell(self, block: Block, x: Array, row: int) -> InputError:
        """Return the error for a row's first missing cell. It tells the user how to fix that."""
        table, gaps = self.table, self._columns_of(np.isnan(x[row]))
        column, j = gaps[0] if gaps else (None, self.places.label or 0)
        cells = [cell.strip() for cell in texts(block.columns[j])]
        where = f"{table.source}, row {block.rows[row]}, {table.column(j)}"
        if table.labels_from and not column:
            where = f"{table.labels_from}, for row {block.rows[row]} of {table.source}"
        choices = ["leave such rows out with `missing='drop'`"]
        if self.options.model_names is None:  # a model's columns cannot be changed
            choices.append(f"add {quoted(table.names[j])} to `drop`")
            present = [cell for cell in cells if not np.isnan(table.notation.value(cell))]
            if column and (column.values or (present and not any(map(looks_numeric, present)))):
                choices.insert(0, "keep it as a value with `missing='keep'`, in a `one_hot` column")
        why = " `missing='keep'` is only for one-hot columns." if self._missing == "keep" else ""
        return InputError(
            f"{where}: the {'value' if column else 'label'} is missing "
            f"({quoted(cells[row]) if cells[row] else 'empty'}).{why} Fill it in, or "
            f"{', or '.join(choices)}."
        )

    def _bad_cell(self, block: Block, x: Array, bad_cells: Array) -> InputError:
        """Return the error for the first cell that is not a number. It suggests how to fix that."""
        table, row = self.table, int(bad_cells.any(axis=1).argmax())
        _, j = self._columns_of(bad_cells[row])[0]
        cell = texts(block.columns[j])[row].strip()
        where = f"{table.source}, row {block.rows[row]}, {table.column(j)}"
        if table.notation.number(cell) is not None:
            return InputError(f"{where}: {quoted(cell)} is not a finite number. Correct it.")
        if looks_numeric(cell):
            return InputError(
                f"{where}: in {quoted(cell)} it is unclear which mark starts the decimals. Say "
                "`decimal='point'` or `decimal='comma'`, and write every number that way."
            )
        message = f"{where}: {quoted(cell)} is not a number. Correct it, or remove the row."
        if self.options.model_names is not None:
            return InputError(message)
        if label_is_default(table, self.options):
            label = keyword("label", table.names[j] if table.header else j + 1)
            message += f" If that column is the label, say {label}."
        with_text = np.asarray(bad_cells.any(axis=0))
        names = [
            c.name if table.header else str(c.position) for c, _ in self._columns_of(with_text)
        ]
        message += (
            f" There is text in {listing(names, 20)}: add a column of categories to `one_hot`, one "
            "of prose to `words`, and any other to `drop`."
        )
        if np.isnan(x[:, with_text]).any() and not self.options.missing:
            message += " With `one_hot`, `missing='keep'` makes a missing cell a value too."
        return InputError(message)
