"""The binary formats: Excel's workbooks, NumPy's npy and npz, and MATLAB's mat."""

from __future__ import annotations

import math
import warnings
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array

from ..options import FileOptions
from . import limits
from .arrays import columns_of, of_columns
from .cells import fold, listing, quoted
from .heading import HEAD_ROWS, find_heading
from .options import skipped_rows
from .source import Source
from .table import Block, Record, Table, blocks_of

ARRAY_NAMES = [("x", "y"), ("data", "target"), ("x_train", "y_train"), ("features", "labels")]


@contextmanager
def _damage(source: Source) -> Iterator[None]:
    """A damaged archive can trip its reader anywhere, with an error of any type."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and such
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{source.name} is damaged, cut short or not plain data ({str(error)[:200]}). "
            "Save it again, or as CSV."
        ) from None


def is_workbook(source: Source) -> bool:
    """Whether the archive is a workbook, and not an npz. Any other is refused."""
    with _damage(source), zipfile.ZipFile(source.file) as archive:
        limits.check_bytes(source.name, sum(m.file_size for m in archive.infolist()), unpacked=True)
        names = archive.namelist()
    source.file.seek(0)
    workbook = any(name.startswith("xl/") for name in names)
    if not workbook and not all(name.endswith(".npy") for name in names):
        raise InputError(
            f"{source.name} is an archive, but neither xlsx nor npz. Unpack it, or save the table "
            "as CSV or xlsx."
        )
    return workbook


@contextmanager
def read_workbook(source: Source, options: FileOptions, wanted: Collection[str]) -> Iterator[Table]:
    import openpyxl

    with _damage(source):
        book = openpyxl.load_workbook(source.file, read_only=True, data_only=True)
    with closing(book):
        sheets = _sheets(book.worksheets, options.get("sheet"), source.name)
        for sheet in sheets:
            records = _records(sheet, source, skipped_rows(options))
            if head := list(islice(records, HEAD_ROWS)):
                break
        try:
            table = _table(source.name, head, records, options, wanted)
            if len(book.worksheets) > 1:
                table.notes.append(f"sheet {quoted(sheet.title)} of {len(book.worksheets)}")
            yield table
        except InputError as error:
            if len(sheets) == 1:
                raise
            raise InputError(
                f"{error} That is in the sheet {quoted(sheet.title)}; `sheet` chooses among "
                f"{listing([other.title for other in sheets])}."
            ) from None


def _table(
    source: str,
    head: list[Record],
    rest: Iterator[Record],
    options: FileOptions,
    wanted: Collection[str],
) -> Table:
    longest = max((len(cells) for _, cells in head), default=0)
    heading = find_heading([_padded(record, longest) for record in head], source, options, wanted)
    width = len(heading.names)

    def blocks(as_text: Collection[int]) -> Iterator[Block]:
        rows = chain(heading.data, (_padded(record, width) for record in rest))
        return blocks_of(rows, width, source, options, heading.empty)

    return heading.table(source, blocks)


def _sheets(sheets: list[Any], wanted: str | int | None, source: str) -> list[Any]:
    """The sheet that was asked for, or else the visible ones."""
    if wanted is None:
        found = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    else:
        found = [sheet for sheet in sheets if fold(sheet.title) == fold(str(wanted))]
        found = found or [sheet for n, sheet in enumerate(sheets, 1) if str(n) == str(wanted)]
    if not found:
        titles = listing([sheet.title for sheet in sheets])
        raise InputError(f"{source} has the sheets {titles}. Choose one with `sheet`.")
    return found


def _records(sheet: Any, source: Source, skip: list[range]) -> Iterator[Record]:
    sheet.reset_dimensions()  # the stated ones can be far too large, or too small
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with _damage(source):
            some = list(islice(rows, HEAD_ROWS))
        if not some:
            return
        limits.check_size(source.name, some[-1][0], 1)
        for number, values in some:
            cells = ["" if value is None else str(value) for value in values]
            first = next((cell for cell in cells if cell.strip()), None)
            if first and not first.startswith("# ") and not any(number in r for r in skip):
                yield number, cells


def _padded(record: Record, width: int) -> Record:
    """A sheet does not store the empty cells at the end of a row."""
    return record[0], record[1] + [""] * (width - len(record[1]))


def read_npy(source: Source) -> Table:
    with _damage(source):
        return _of_arrays(source.name, {"table": np.load(source.file, allow_pickle=False)})


def read_npz(source: Source) -> Table:
    with _damage(source), np.load(source.file, allow_pickle=False) as archive:
        return _of_arrays(source.name, archive)


def read_mat(source: Source) -> Table:
    from scipy.io import loadmat, whosmat

    with _damage(source):
        shapes = {name: shape for name, shape, _ in whosmat(source.file)}
        names = _chosen(source.name, shapes)
        for name in names:
            limits.check_size(source.name, shapes[name][0], math.prod(shapes[name][1:]))
        variables = loadmat(source.file, variable_names=names)
        return _of_arrays(source.name, {name: _dense(variables[name]) for name in names})


def _dense(variable: Any) -> Array:
    """A MATLAB variable as a plain array. It may be sparse, or a cell array of labels."""
    if hasattr(variable, "toarray"):
        return np.asarray(variable.toarray())
    if variable.dtype == object:
        cells = [str(cell.item()) if cell.size else "" for cell in variable.flat]
        return np.array(cells).reshape(variable.shape)
    return np.asarray(variable)


def _usual_pair(names: Collection[str]) -> list[str]:
    """The names of the inputs and the labels, if they are among the usual ones."""
    written = {name.lower(): name for name in names}
    usual = next((pair for pair in ARRAY_NAMES if written.keys() >= set(pair)), ())
    return [written[name] for name in usual]


def _chosen(source: str, names: Collection[str]) -> list[str]:
    chosen = _usual_pair(names) or list(names)
    if not 1 <= len(chosen) <= 2:
        raise InputError(
            f"{source} holds {'the arrays ' + listing(chosen) if chosen else 'no arrays'}. Save "
            "the inputs as x, and the labels as y."
        )
    return chosen


def _of_arrays(source: str, named: Mapping[str, Array]) -> Table:
    """Arrays of inputs and of labels, or a single table with the label as a column."""
    arrays = [named[name] for name in _chosen(source, named)]
    if not _usual_pair(named):
        arrays.sort(key=lambda array: (-array.size, -array.ndim))
    x, *rest = arrays
    columns = columns_of(x[:, None] if x.ndim == 1 else x, source)
    if not rest:
        return of_columns(source, columns)
    if rest[0].shape not in ((len(x),), (len(x), 1), (1, len(x))):
        raise InputError(
            f"{source} has inputs of shape {x.shape} and labels of shape {rest[0].shape}. Save a "
            "row of inputs for each sample, and one label for each row."
        )
    labels = columns_of(rest[0].reshape(-1, 1), source)
    return of_columns(source, columns + labels, [""] * len(columns) + ["label"])
