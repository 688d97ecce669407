"""Defines `Table`, which every file format is read into: named columns, and rows in batches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, starmap

import numpy as np

from perceptron_model.errors import InputError, plural
from perceptron_model.formats import Array
from perceptron_model.samples import Samples

from . import limits
from .cells import Cells, Notation, fold, quoted

BLOCK_CELLS, MIN_BLOCK_ROWS = 60_000, 32
"""The size of a block. One that fits the processor's cache is converted much faster."""

Row = tuple[int, list[str]]
"""A row is its number in the file, and its cells."""
SKIP_IT = " `skip_rows` can also leave it out."


@dataclass(frozen=True)
class Block:
    """A batch of a table's rows: each row's number in its file, and the cells column by column."""

    rows: Array
    columns: Sequence[Cells]

    def part(self, first: int, end: int) -> Block:
        """Return the block of the rows from index `first` up to, but without, `end`."""
        return Block(self.rows[first:end], [cells[first:end] for cells in self.columns])


def block_rows(width: int) -> int:
    """Return how many rows of `width` cells go into one block."""
    return max(MIN_BLOCK_ROWS, BLOCK_CELLS // width)


@dataclass
class Table:
    """A table with named columns, whose rows come in batches (`blocks`) and can be read once."""

    source: str
    names: list[str]
    """The columns' names, made unique. A column without one is called x1, x2 and so on."""
    header: bool
    blocks: Iterator[Block] = field(default_factory=lambda: iter(()))
    notation: Notation = field(default_factory=Notation)
    notes: list[str] = field(default_factory=list)
    """The notes say what reading left out. They are complete once the rows are read."""
    empty: frozenset[int] = frozenset()
    """The columns that have no name, and no value in the first rows. They must stay empty."""
    unused: frozenset[int] = frozenset()
    """The columns that are left out because they are empty, or only number the rows."""
    number_columns: frozenset[int] = frozenset()
    """The columns that will be used as numbers, so that their cells are not needed as text."""
    maybe_header: bool = False
    """Whether the first row was taken as data by its looks alone, and so may yet be a header."""
    sparse: bool = False
    """Whether the file may leave out columns that hold only zeros, as LIBSVM does."""
    loaded: Samples | None = None
    """The samples that the table was made from, if any."""
    labels_from: str | None = None
    """The source of the labels if it is not one column: another file, or several columns."""

    def __post_init__(self) -> None:
        limits.check_columns(self.source, len(self.names))
        taken: set[str] = set()
        for j, written in enumerate(self.names):
            name = written.strip() or f"x{j + 1}"
            while name in taken:
                name += f".{j + 1}"
            taken.add(name)
            self.names[j] = name

    def column(self, j: int) -> str:
        """Return how a message names the column at index `j`, such as "column 2 ('age')"."""
        return f"column {j + 1} ({quoted(self.names[j])})" if self.header else f"column {j + 1}"

    def find(self, name: str) -> int | None:
        """Return the index of the column with this name, or None.

        Case and spacing are ignored, unless several columns would then match.
        """
        found = self._by_folded_name.get(fold(name), [])
        if len(found) > 1:
            found = [j for j in found if self.names[j] == name.strip()]
        return found[0] if found else None

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for j, name in enumerate(self.names):
            found.setdefault(fold(name), []).append(j)
        return found

    def blocks_of(self, rows: Iterable[Row]) -> Iterator[Block]:
        """Check that each row fits the table, and yield the rows in batches.

        If a row is bad, the rows before it are yielded before the error is raised, so that a stream
        can still classify them.
        """
        fitted = starmap(self._fit, rows)
        for first in fitted:
            batch = [first]
            try:
                batch.extend(islice(fitted, block_rows(len(self.names))))
            finally:
                numbers, cells = zip(*batch, strict=True)
                yield Block(np.array(numbers), list(map(list, zip(*cells, strict=True))))

    def _fit(self, number: int, cells: list[str]) -> Row:
        """Trim blank cells past the last column from a row, and refuse a row that does not fit."""
        where, width = f"{self.source}, row {number}", len(self.names)
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise InputError(
                f"{where} has {plural(len(cells), 'cell')}, but the table has "
                f"{plural(width, 'column')}. A cell that holds the separator needs quotes. "
                f"Correct the row or remove it.{SKIP_IT}"
            )
        for j in self.empty:
            if cells[j].strip():
                cause = f"a value in column {j + 1}, which has no name and is empty above"
                raise InputError(f"{where} has {cause}. Name it, or remove the row.{SKIP_IT}")
        return number, cells[:width]

    def limited_blocks(self, inputs: int) -> Iterator[Block]:
        """Yield the batches of rows, and raise an error once the data passes the size limit.

        Each row counts as `inputs` values.
        """
        count = 0
        for block in self.blocks:
            count += len(block.rows)
            limits.check_size(self.source, count, inputs)
            yield block

    def first_cells(self, j: int) -> set[str]:
        """Return the different cells of column `j` in the first block, without using it up."""
        first = list(islice(self.blocks, 1))
        self.blocks = chain(first, self.blocks)
        return set(self.notation.names(first[0].columns[j])) if first else set()

    def all_blocks(self) -> list[Block]:
        """Read all the batches of rows into a list, and keep them so they can be read again."""
        blocks = []
        for block in self.limited_blocks(len(self.names)):
            # NumPy's strings take a quarter of the memory of Python's.
            columns = [np.array(c, "T") if isinstance(c, list) else c for c in block.columns]
            blocks.append(Block(block.rows, columns))
        self.blocks = iter(blocks)
        return blocks
