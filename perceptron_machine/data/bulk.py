"""Large batches of plain delimited text, parsed by pandas on several cores.

Whatever is in the least unusual is handed back unparsed, so that the rules for such rows and the
messages about them are written only once.
"""

from __future__ import annotations

import csv
import io
import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from .cells import COMMENT, Cells, Coded, Notation

SMALLEST = 256 << 10
"""Fewer characters than this do not repay importing pandas."""
MOST_THREADS = 8

_LATER_COMMENT = re.compile("\n" + COMMENT.pattern)


@dataclass(frozen=True)
class Form:
    """What the first rows showed of a table."""

    separator: str
    quotes: bool
    notation: Notation
    width: int
    empty: frozenset[int]


def parse(
    chunks: Iterator[str], form: Form, as_text: Collection[int]
) -> Iterator[tuple[str, list[Cells] | None]]:
    """Each chunk in turn, with its columns if every line of it is one full row."""
    # Once a block this large has been freed, glibc reuses smaller ones (see M_MMAP_THRESHOLD in
    # mallopt(3)). Otherwise each chunk's buffers are paged in anew, which adds a third to the time.
    bytes(30 << 20)
    threads = min(MOST_THREADS, os.cpu_count() or 1)
    waiting: deque[tuple[str, Future[list[Cells] | None]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for chunk in chunks:
            waiting.append((chunk, pool.submit(_columns, chunk, form, as_text)))
            if len(waiting) > 2 * threads:
                text, columns = waiting.popleft()
                yield text, columns.result()
        for text, columns in waiting:
            yield text, columns.result()


def _columns(chunk: str, form: Form, as_text: Collection[int]) -> list[Cells] | None:
    if len(chunk) < SMALLEST or _has_comment(chunk):
        return None
    has_quotes = '"' in chunk
    if has_quotes and not form.quotes:
        return None
    import pandas as pd

    # Before 3.1, pandas reads long decimals exactly only when asked. From 3.1, asking warns.
    is_old = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    precision = {"float_precision": "round_trip"} if is_old else {}
    try:
        frame = pd.read_csv(
            io.BytesIO(chunk.encode()),
            sep=r"\s+" if form.separator == " " else form.separator,
            decimal=form.notation.mark,
            header=None,
            dtype=dict.fromkeys(as_text, object),
            keep_default_na=False,
            na_values=["", "?", "NA"],
            skip_blank_lines=False,
            skipinitialspace=" " in chunk,  # it slows pandas by a third
            low_memory=False,
            engine="c",
            **precision,
        )
    except (ValueError, OverflowError, csv.Error):
        return None
    if frame.shape[1] < form.width or (has_quotes and len(frame) != chunk.count("\n")):
        return None
    columns = [cells_of(series) for _, series in frame.items()]
    blank = [*form.empty, *range(form.width, len(columns))]
    # pandas fills a short row with missing cells, so only a full last column proves there is none.
    if _missing(columns[form.width - 1]).any() or not all(
        _missing(columns[j]).all() for j in blank
    ):
        return None
    return columns[: form.width]


def _has_comment(chunk: str) -> bool:
    marked = "#" in chunk or "%" in chunk or "`" in chunk
    return marked and bool(COMMENT.match(chunk) or _LATER_COMMENT.search(chunk))


def _missing(cells: Cells) -> Any:
    if isinstance(cells, Coded):
        return np.array([not value.strip() for value in cells.values])[cells.codes]
    return np.isnan(cells)


def cells_of(series: Any) -> Cells:
    """A column of a DataFrame."""
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiub":
        return np.asarray(series.to_numpy())
    codes, values = series.factorize()
    return Coded(codes % (len(values) + 1), [*map(str, values), ""])
