"""Labels that are kept in a file of their own, as in X.txt and y.txt."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from perceptron_model.errors import InputError

from ..options import FileOptions
from .cells import coded, fold, key
from .options import skipped_rows
from .table import Block, Table, limited


def labels_in(table: Table) -> list[str]:
    """The cells of a table's one column or one row. Row numbers before a column are left out."""
    columns: list[list[str]] = [[] for _ in table.names]
    for block in limited(table.blocks(range(len(columns))), table.source, len(columns)):
        for column, cells in zip(columns, map(coded, block.columns), strict=True):
            names = [table.notation.name(value) for value in cells.values]
            column.extend(names[code] for code in cells.codes.tolist())
    if len(columns[0]) == 1:
        row = [column[0] for column in columns]
        return row if len(row) > 1 else row[0].split()
    if len(columns) == 1 or (len(columns) == 2 and _are_row_numbers(columns[0])):
        return columns[-1]
    raise InputError(
        f"`labels`: {table.source} has {len(columns):,} columns. Keep only that of the labels, "
        "with a row for each sample."
    )


def _are_row_numbers(cells: list[str]) -> bool:
    numbers = cells if cells[0].isdecimal() else cells[1:]
    counts = ([str(start + n) for n in range(len(numbers))] for start in (0, 1))
    return numbers in counts


def with_labels(table: Table, labels: list[str], source: str, options: FileOptions) -> Table:
    """The table with the labels, which are from `source`, as its last column."""
    if table.sparse or table.loaded:
        raise InputError(f"{table.source} has labels of its own. Leave `labels` out.")

    def blocks(as_text: Collection[int]) -> Iterator[Block]:
        own = [j for j in as_text if j < len(table.names)]
        found = list(limited(table.blocks(own), table.source, len(table.names)))
        if not found:
            return
        rows = np.concatenate([block.rows for block in found])
        kept = without_header(labels, len(rows), numbered="0" in table.names[:2])
        kept = _without_skipped(kept, rows.tolist(), skipped_rows(options))
        check_count(kept, source, len(rows), table.source)
        remaining = iter(kept)
        for block in found:
            yield Block(block.rows, [*block.columns, list(islice(remaining, len(block.rows)))])

    return replace(table, names=[*table.names, "label"], blocks=blocks, labels_from=source)


def without_header(labels: list[str], samples: int, *, numbered: bool = False) -> list[str]:
    """A first entry too many is a header if it is a word of its own, or the 0 that pandas adds."""
    if len(labels) <= samples:
        return labels
    first, others = fold(labels[0]), {fold(label) for label in labels[1:]}
    is_word = first.isalpha() or isinstance(key(first), str)
    is_header = (is_word and first not in others) or (numbered and first == "0")
    return labels[1:] if is_header else labels


def _without_skipped(labels: list[str], rows: list[int], skipped: list[range]) -> list[str]:
    """If the rows that --skip-rows left out have labels too, leave those out as well."""
    if not skipped or len(labels) != len(rows) + sum(map(len, skipped)):
        return labels
    every_row, kept = sorted(chain(rows, *skipped)), set(rows)
    return [label for label, row in zip(labels, every_row, strict=True) if row in kept]


def check_count(labels: list[str], source: str, samples: int, data: str) -> None:
    if len(labels) != samples:
        raise InputError(
            f"{data} has {samples:,} samples, but {source} has {len(labels):,} labels. Give it one "
            "label for each sample, in the same order, and ? for one that is missing."
        )
