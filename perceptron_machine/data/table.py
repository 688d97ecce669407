"""`Table`: what every file format is read into."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.samples import Samples

from ..options import FileOptions
from . import limits
from .cells import Cells, Notation
from .options import skip_option

BLOCK_CELLS = 1 << 18

Record = tuple[int, list[str]]
"""A row's number in its file, and its cells."""


@dataclass(frozen=True)
class Block:
    """Some rows: the number of each in its file, and their cells column by column."""

    rows: Array
    columns: Sequence[Cells]

    def part(self, first: int, end: int) -> Block:
        if first == 0 and end >= len(self.rows):
            return self
        return Block(self.rows[first:end], [cells[first:end] for cells in self.columns])


@dataclass
class Table:
    """`names` are as written, and empty where a column has none.

    `blocks` reads the rows, once; it is told which columns are wanted as text. `unused` columns
    hold no data of the user's. A `sparse` table leaves out columns of zeros. `notes` say what
    reading left out, and are complete once the rows are read. `loaded` are the samples, if any,
    that the table was made of. `counting_row` is the first row of data if it reads 0,1,2 or
    1,2,3, as a header might. `labels_from` is the file, if any, that gave the last column.
    """

    source: str
    names: list[str]
    header: bool
    blocks: Callable[[Collection[int]], Iterator[Block]]
    notation: Notation = field(default_factory=Notation)
    unused: frozenset[int] = frozenset()
    header_guessed: bool = False
    notes: list[str] = field(default_factory=list)
    sparse: bool = False
    loaded: Samples | None = None
    counting_row: int | None = None
    labels_from: str | None = None

    def __post_init__(self) -> None:
        limits.check_columns(self.source, len(self.names))
        taken: set[str] = set()
        for j, written in enumerate(self.names):
            name = written.strip() or f"x{j + 1}"
            while name in taken:
                name += f".{j + 1}"
            taken.add(name)
            self.names[j] = name

    def first_block(self) -> Block | None:
        """The first rows, without using them up. Every column is then read as text."""
        blocks = self.blocks(range(len(self.names)))
        first = list(islice(blocks, 1))
        self.blocks = lambda as_text: chain(first, blocks)
        return first[0] if first else None


def limited(blocks: Iterable[Block], source: str, inputs: int) -> Iterator[Block]:
    count = 0
    for block in blocks:
        count += len(block.rows)
        limits.check_size(source, count, inputs)
        yield block


def blocks_of(
    records: Iterable[Record],
    width: int,
    source: str,
    options: FileOptions,
    empty: Collection[int] = (),
) -> Iterator[Block]:
    """Rows of `width` cells in blocks. Cells beyond that, and those in `empty`, must be blank."""
    remaining = iter(records)
    while True:
        some: list[Record] = []
        try:
            for record in islice(remaining, max(1, BLOCK_CELLS // width)):
                if len(record[1]) != width or empty:
                    _check_width(record, width, source, options, empty)
                some.append(record)
        except InputError:
            yield from _block(some, width)  # so that the first fault in the file is the one told
            raise
        if not some:
            return
        yield from _block(some, width)


def _block(records: list[Record], width: int) -> Iterator[Block]:
    if records:
        rows, cells = zip(*records, strict=True)
        yield Block(np.array(rows), list(zip(*cells, strict=False))[:width])


def _check_width(
    record: Record, width: int, source: str, options: FileOptions, empty: Collection[int]
) -> None:
    row, cells = record
    if len(cells) < width or "".join(cells[width:]).strip():
        raise InputError(
            f"{source}, row {row} has {len(cells):,} cell{'s' * (len(cells) != 1)}, but the table "
            f"has {width:,} columns. Correct the row (a cell that holds the separator needs "
            f"quotes), or leave it out with {skip_option(options, row)}."
        )
    for j in empty:
        if cells[j].strip():
            raise InputError(
                f"{source}, row {row} has a value in column {j + 1}, which has no name and is "
                f"empty above. Name the column, or leave the row out with "
                f"{skip_option(options, row)}."
            )
