"""Labels that are kept apart from the inputs: in a file such as y.txt, or as `run(X, y)`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from perceptron_model.errors import InputError

from ..options import FileOptions
from .cells import counted, fold, key, number_name
from .formats.arrays import cell_text
from .option_lists import skipped_rows
from .table import Block, Table


@dataclass(frozen=True)
class LabelList:
    """The `entries` of a file start with its header, if it has one."""

    source: str
    entries: list[str]
    is_file: bool = True

    def without_header(self, samples: int, *, numbered: bool = False) -> LabelList:
        """A first entry too many is a header if it is a word of its own, or pandas' 0."""
        if not self.is_file or len(self.entries) <= samples:
            return self
        first, others = fold(self.entries[0]), set(map(fold, self.entries[1:]))
        is_word = first.isalpha() or isinstance(key(first), str)
        is_header = (is_word and first not in others) or (numbered and first == "0")
        return replace(self, entries=self.entries[1:]) if is_header else self

    def without_skipped(self, rows: list[int], skipped: list[range]) -> LabelList:
        """If the rows that `skip_rows` left out have labels too, leave those out as well."""
        if not skipped or len(self.entries) != len(rows) + sum(map(len, skipped)):
            return self
        pairs, kept = zip(self.entries, sorted(chain(rows, *skipped)), strict=True), set(rows)
        return replace(self, entries=[label for label, row in pairs if row in kept])

    def one_for_each(self, samples: int, data: str) -> list[str]:
        if len(self.entries) != samples:
            raise InputError(
                f"{data} has {counted(samples, 'sample')}, but {self.source} has "
                f"{counted(len(self.entries), 'label')}. Give it one label for each sample, in the "
                "same order, and ? for one that is missing."
            )
        return self.entries


def labels_in_memory(y: Any) -> LabelList:
    labels = np.asarray(y, dtype=object)
    if labels.ndim == 0:
        raise InputError(f"y is of type {type(y).__name__}. Give a list, an array or a Series.")
    if labels.shape[1:] not in ((), (1,)):
        raise InputError(
            f"y has the shape {labels.shape}, but needs one label for each sample. Give it as a "
            "flat list or a single column; of one-hot rows, give y.argmax(axis=1)."
        )
    entries = [
        number_name(float(label)) if isinstance(label, float) else cell_text(label)
        for label in labels.ravel()
    ]
    return LabelList("y", entries, is_file=False)


def labels_in_table(table: Table) -> LabelList:
    """The cells of a table's one column or one row. Row numbers before a column are left out."""
    columns: list[list[str]] = [[] for _ in table.names]
    for block in table.limited_blocks(len(columns)):
        for column, cells in zip(columns, block.columns, strict=True):
            column += table.notation.names(cells)
    if len(columns[0]) == 1:
        row = [column[0] for column in columns]
        return LabelList(table.source, row if len(row) > 1 else row[0].split())
    if len(columns) == 1 or (len(columns) == 2 and _are_row_numbers(columns[0])):
        return LabelList(table.source, columns[-1])
    raise InputError(
        f"`labels`: {table.source} has {len(columns):,} columns. Keep only that of the labels, "
        "with a row for each sample."
    )


def _are_row_numbers(cells: list[str]) -> bool:
    numbers = cells if cells[0].isdecimal() else cells[1:]
    counts = ([str(start + n) for n in range(len(numbers))] for start in (0, 1))
    return numbers in counts


def with_labels(table: Table, labels: LabelList, options: FileOptions) -> Table:
    """The table with the labels as its last column."""
    if table.sparse or table.loaded:
        given = "`labels`" if labels.is_file else "y"
        raise InputError(f"{table.source} has labels of its own. Leave {given} out.")
    blocks = table.peek_all()
    rows = [row for block in blocks for row in block.rows.tolist()]
    labels = labels.without_header(len(rows), numbered="0" in table.names[:2])
    labels = labels.without_skipped(rows, skipped_rows(options))
    remaining = iter(labels.one_for_each(len(rows), table.source))
    joined = (
        Block(block.rows, [*block.columns, list(islice(remaining, len(block.rows)))])
        for block in blocks
    )
    return replace(table, names=[*table.names, "label"], blocks=joined, labels_from=labels.source)
