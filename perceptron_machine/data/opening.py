"""Opens data of any kind as a `Table`, and adds any labels that are given separately.

A file's kind is known by its content, not by its name.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_model.errors import InputError, keyword, plural

from .cells import fold, key, number_name
from .examples import namesake_notes
from .formats.arff import is_arff, read_arff
from .formats.arrays import cell_text, read_mat, read_numpy, table_in_memory
from .formats.delimited import read_delimited
from .formats.excel import read_workbook
from .formats.libsvm import is_libsvm, read_libsvm
from .formats.pictures import is_idx, read_idx
from .formats.rows import counts_up
from .settings import ReadOptions
from .source import OLD_EXCEL, ZIP, Lines, Source, is_workbook, open_source
from .table import Block, Table

NPY = b"\x93NUMPY"
MAT, HDF5_MAT = b"MATLAB 5.0 MAT-file", b"MATLAB 7.3 MAT-file"
TEXT_OPTIONS = "header", "skip_rows", "decimal", "separator", "encoding"
SHEET_OPTIONS = "header", "skip_rows", "decimal", "sheet"


@contextmanager
def open_table(data: Any, options: ReadOptions, *, live: bool = False) -> Iterator[Table]:
    """Open a file or data in memory as a table. With `live`, a pipe is read as its rows arrive."""
    if not isinstance(data, str | os.PathLike):
        _refuse_options(options, "data that is already loaded")
        yield _with_labels(table_in_memory(data, inputs_only=options.labels is not None), options)
        return
    if data == "-" and isinstance(options.labels, str) and options.labels == "-":
        raise InputError("Standard input can be DATA or `labels`, but not both. Name a file.")
    if data != "-" and not os.path.lexists(data):
        raise InputError(
            f"There is no file {data}, and no built-in example of that name. Check the path; "
            "`perceptron examples` lists the examples."
        )
    live = live and options.labels is None  # separate labels are counted against all the rows
    with open_source(data, live=live) as source, _open_format(source, options, options) as table:
        table.notes += namesake_notes(data)
        yield _with_labels(table, options)


@contextmanager
def _open_format(source: Source, options: ReadOptions, given: ReadOptions) -> Iterator[Table]:
    """Detect a file's format, and open it as a table, using `options`.

    `given` holds just the options that the user set. One that does not apply to the format, such as
    `sheet` for a CSV file, raises `InputError`.
    """
    name, start = source.name, source.start(len(MAT))
    if start.startswith(OLD_EXCEL):
        raise InputError(f"{name} is an old or locked Excel file. Save it as xlsx or CSV.")
    if start == HDF5_MAT:
        raise InputError(f"{name} is in MATLAB's format 7.3. Save it again with -v7.")
    if start.startswith(ZIP) and is_workbook(source):
        _refuse_options(given, f"the workbook {name}", but=SHEET_OPTIONS)
        with read_workbook(source, options) as table:
            yield table
        return
    if start.startswith((ZIP, NPY, MAT)):
        _refuse_options(given, f"the arrays in {name}")
        yield read_mat(source) if start == MAT else read_numpy(source)
        return
    lines = Lines(source, options.encoding)
    lines.has_more()
    if is_arff(lines.buffered) or is_libsvm(lines.buffered):
        _refuse_options(given, f"the ARFF or LIBSVM rows of {name}", but=["encoding"])
        table = read_arff(lines) if is_arff(lines.buffered) else read_libsvm(lines)
    else:
        _refuse_options(given, f"the text of {name}", but=TEXT_OPTIONS)
        table = read_delimited(lines, options)
    if lines.encoding == "cp1252":  # nearly any bytes fit it, so say so
        table.notes.append("read as Windows-1252")
    yield table


def _refuse_options(options: ReadOptions, what: str, but: Collection[str] = ()) -> None:
    """Raise an error if a file-format option, such as `separator`, is set and is not in `but`.

    `what` describes the data, for the message.
    """
    for name in (*TEXT_OPTIONS, *SHEET_OPTIONS):
        if getattr(options, name) not in (None, ()) and name not in but:
            option = keyword(name, options.header) if name == "header" else f"`{name}`"
            raise InputError(f"{option} has no meaning for {what}. Leave it out.")


def _with_labels(table: Table, options: ReadOptions) -> Table:
    """Return the table with the labels of the `labels` option, if given, as its last column."""
    if options.labels is None:
        return table
    is_file = isinstance(options.labels, str | os.PathLike)
    if table.sparse or table.loaded:
        option = "`labels`" if is_file else "y"
        raise InputError(f"{table.source} has labels of its own. Leave {option} out.")
    blocks = table.all_blocks()
    rows = [row for block in blocks for row in block.rows.tolist()]
    labels = iter(read_labels(options, rows, table.source, "0" in table.names[:2]))
    joined = (Block(b.rows, [*b.columns, list(islice(labels, len(b.rows)))]) for b in blocks)
    source = str(options.labels) if is_file else "y"
    return replace(table, names=[*table.names, "label"], blocks=joined, labels_from=source)


def read_labels(
    options: ReadOptions, rows: Sequence[int], data: str, numbered: bool = False
) -> list[str]:
    """Return the labels that the user gave apart from the data, in a file or a list.

    There must be one for each of `rows`, the numbers of the data's rows. `data` names the data in
    messages. A header in a file of labels is skipped. `numbered` says that the data's header is
    0,1,2 as pandas writes it, so the labels' header may be a 0.
    """
    if isinstance(options.labels, str | os.PathLike):
        source, labels = str(options.labels), _labels_in_file(options.labels, options.encoding)
        if len(labels) > len(rows):
            first, *others = map(fold, labels)
            # A header is a word that is not also used as a label.
            is_name = (first.isalpha() or isinstance(key(first), str)) and first not in others
            if is_name or (numbered and first == "0"):
                del labels[0]
    else:
        source, labels = "y", _labels_in_memory(options.labels)
    if options.skip_rows and len(labels) == len(rows) + sum(map(len, options.skip_rows)):
        # The skipped rows have labels too, which go with them.
        pairs = zip(labels, sorted(chain(rows, *options.skip_rows)), strict=True)
        labels = [label for label, row in pairs if not options.skips(row)]
    if len(labels) != len(rows):
        raise InputError(
            f"{data} has {plural(len(rows), 'sample')}, but {source} has "
            f"{plural(len(labels), 'label')}. Give one for each sample, and ? for a missing one."
        )
    return labels


def _labels_in_memory(y: Any) -> list[str]:
    """Return as text the labels in a list, an array, a Series or a single column."""
    labels: Any = np.ma.asarray(y, dtype=object).filled("")  # a masked label is a missing one
    if labels.ndim == 0:
        raise InputError(f"y is of type {type(y).__name__}. Give a list, an array or a Series.")
    if labels.shape[1:] not in ((), (1,)):
        raise InputError(
            f"y has the shape {labels.shape}, but needs one label for each sample. Give it as a "
            "flat list or a single column; of one-hot rows, give y.argmax(axis=1)."
        )
    return [number_name(float(v)) if isinstance(v, float) else cell_text(v) for v in labels.flat]


def _labels_in_file(path: Any, encoding: str | None) -> list[str]:
    """Return the cells of a file's one column or one row, without any row numbers in front."""
    if is_idx(path):
        return list(map(str, read_idx(Path(path), 1).tolist()))
    given = ReadOptions(encoding=encoding)
    options = replace(given, header=False, prose=True)
    with open_source(path) as source, _open_format(source, options, given) as table:
        columns: list[list[str]] = [[] for _ in table.names]
        for block in table.limited_blocks(len(columns)):
            for column, cells in zip(columns, block.columns, strict=True):
                column += table.notation.names(cells)
    first = columns[0]
    if len(first) == 1:
        return [column[0] for column in columns] if len(columns) > 1 else first[0].split()
    if len(columns) == 1 or (len(columns) == 2 and (counts_up(first) or counts_up(first[1:]))):
        return columns[-1]
    raise InputError(
        f"`labels`: {path} has {len(columns):,} columns. Keep only that of the labels."
    )
