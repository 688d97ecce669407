"""`Table`: the rows and columns that every format is read into."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from perceptron_model.formats import Array
from perceptron_model.samples import Samples

from . import limits
from .cells import Cells, Notation

Row = tuple[int, list[str]]
"""A row's number in its file, and its cells."""


@dataclass(frozen=True)
class Block:
    """Some rows: the number of each in its file, and their cells column by column."""

    rows: Array
    columns: Sequence[Cells]

    def part(self, first: int, end: int) -> Block:
        return Block(self.rows[first:end], [cells[first:end] for cells in self.columns])

    def compact(self) -> Block:
        """With a file's text in NumPy's strings, which take a quarter of the memory of Python's."""
        columns = [np.array(c, "T") if isinstance(c, tuple) else c for c in self.columns]
        return Block(self.rows, columns)


def in_blocks(batches: Iterable[Iterable[Row]]) -> Iterator[Block]:
    """A block for each batch of rows. If a row is refused, those before it are given first."""
    for batch in batches:
        rows: list[Row] = []
        try:
            rows.extend(batch)
        finally:
            if rows:
                numbers, cells = zip(*rows, strict=True)
                yield Block(np.array(numbers), list(zip(*cells, strict=True)))


@dataclass
class Table:
    """Named columns, whose rows come block by block and can be read once."""

    source: str
    names: list[str]
    """A column without a name is called x1, x2 and so on."""
    header: bool
    blocks: Iterator[Block]
    notation: Notation = field(default_factory=Notation)
    notes: list[str] = field(default_factory=list)
    """What reading left out. They are complete once the rows are read."""
    unused: frozenset[int] = frozenset()
    """The columns that are empty, or only number the rows."""
    header_guessed: bool = False
    counting_row: int | None = None
    """The first row of data, if it reads 0,1,2 or 1,2,3 as a header might."""
    can_skip_rows: bool = False
    """Whether `skip_rows` applies, as it does to CSV and to a sheet."""
    sparse: bool = False
    """Whether columns of zeros may have been left out."""
    loaded: Samples | None = None
    """The samples that the table was made of, if any."""
    labels_from: str | None = None
    """What gave the labels, if not one of the file's columns: another file, or several columns."""

    def __post_init__(self) -> None:
        limits.check_columns(self.source, len(self.names))
        taken: set[str] = set()
        for j, written in enumerate(self.names):
            name = written.strip() or f"x{j + 1}"
            while name in taken:
                name += f".{j + 1}"
            taken.add(name)
            self.names[j] = name

    def limited_blocks(self, inputs: int) -> Iterator[Block]:
        """The blocks for a reader that keeps this many values of each row, up to the limit."""
        count = 0
        for block in self.blocks:
            count += len(block.rows)
            limits.check_size(self.source, count, inputs)
            yield block

    def peek(self) -> Block | None:
        """The first block, without using it up."""
        first = list(islice(self.blocks, 1))
        self.blocks = chain(first, self.blocks)
        return first[0] if first else None

    def peek_all(self) -> list[Block]:
        """Every block, without using them up."""
        blocks = [block.compact() for block in self.limited_blocks(len(self.names))]
        self.blocks = iter(blocks)
        return blocks
