"""Opening data of any kind as a `Table`. A file's kind is known by its content, not its name."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from perceptron_model.errors import InputError, keyword

from ..options import DataOptions, FileOptions, Labels
from .examples import namesake_notes
from .formats.archives import is_workbook
from .formats.arff import is_arff, read_arff
from .formats.array_files import read_mat, read_npy, read_npz
from .formats.arrays import table_in_memory
from .formats.delimited import read_delimited
from .formats.excel import read_workbook
from .formats.libsvm import is_libsvm, read_libsvm
from .formats.pictures import is_idx, read_idx
from .separate_labels import LabelList, labels_in_memory, labels_in_table, with_labels
from .source import Lines, Source, open_source
from .table import Table

ZIP, OLD_EXCEL, NPY = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x93NUMPY"
MAT, HDF5_MAT = b"MATLAB 5.0 MAT-file", b"MATLAB 7.3 MAT-file"
TEXT_OPTIONS = "header", "skip_rows", "decimal", "separator", "encoding"
SHEET_OPTIONS = "header", "skip_rows", "decimal", "sheet"


@contextmanager
def open_table(
    data: Any,
    options: DataOptions,
    wanted: Collection[str] = (),
    *,
    live: bool = False,
    prose: bool = False,
) -> Iterator[Table]:
    """`wanted` are names that a header would hold. With `prose`, a column holds free text."""
    labels = options.get("labels")

    def labelled(table: Table) -> Table:
        if labels is None:
            return table
        return with_labels(table, read_labels(labels, options.get("encoding")), options)

    if not isinstance(data, str | os.PathLike):
        _refuse_options(options, "data that is already loaded")
        yield labelled(table_in_memory(data, inputs_only=labels is not None))
        return
    if data == "-" and isinstance(labels, str) and labels == "-":
        raise InputError("Standard input can be DATA or `labels`, but not both. Name a file.")
    if data != "-" and not os.path.lexists(data):
        raise InputError(
            f"There is no file {data}, and no built-in example of that name. Check the path; "
            "`perceptron examples` lists the examples."
        )
    with (
        open_source(data, live=live and labels is None) as source,
        _read(source, options, wanted, prose=prose) as table,
    ):
        table.notes += namesake_notes(data)
        yield labelled(table)


def read_labels(labels: Labels, encoding: str | None = None) -> LabelList:
    if not isinstance(labels, str | os.PathLike):
        return labels_in_memory(labels)
    if labels != "-" and not os.path.lexists(labels):
        raise InputError(f"`labels`: there is no file {labels}. Check the path.")
    if is_idx(labels):
        return LabelList(str(labels), list(map(str, read_idx(Path(labels), 1).tolist())))
    with (
        open_source(labels) as source,
        _read(source, {"encoding": encoding}, (), prose=True, headless=True) as table,
    ):
        return labels_in_table(table)


@contextmanager
def _read(
    source: Source,
    options: FileOptions,
    wanted: Collection[str],
    *,
    prose: bool,
    headless: bool = False,
) -> Iterator[Table]:
    """With `headless`, no row of a text or a sheet is taken as a header."""
    name, start = source.name, source.start(len(MAT))
    row_options: FileOptions = {**options, "header": False} if headless else options
    if start.startswith(OLD_EXCEL):
        raise InputError(f"{name} is an old or locked Excel file. Save it as xlsx or CSV.")
    if start == HDF5_MAT:
        raise InputError(f"{name} is in MATLAB's format 7.3. Save it again with -v7.")
    if start.startswith(ZIP) and is_workbook(source):
        _refuse_options(options, f"the workbook {name}", but=SHEET_OPTIONS)
        with read_workbook(source, row_options, wanted) as table:
            yield table
        return
    for mark, read_arrays in (ZIP, read_npz), (NPY, read_npy), (MAT, read_mat):
        if start.startswith(mark):
            _refuse_options(options, f"the arrays in {name}")
            yield read_arrays(source)
            return

    lines = Lines(source, options.get("encoding"))
    lines.wait()
    if is_arff(lines.buffered):
        _refuse_options(options, f"the ARFF file {name}", but=["encoding"])
        table = read_arff(lines)
    elif is_libsvm(lines.buffered):
        _refuse_options(options, f"the LIBSVM file {name}", but=["encoding"])
        table = read_libsvm(lines)
    else:
        _refuse_options(options, f"the text of {name}", but=TEXT_OPTIONS)
        table = read_delimited(lines, row_options, wanted, prose=prose)
    if lines.encoding == "cp1252":  # nearly any bytes fit it, so say so
        table.notes.append("read as Windows-1252")
    yield table


def _refuse_options(options: FileOptions, what: str, but: Collection[str] = ()) -> None:
    for name in (*TEXT_OPTIONS, *SHEET_OPTIONS):
        if (value := options.get(name)) is not None and name not in but:
            option = keyword(name, value) if name == "header" else f"`{name}`"
            raise InputError(f"{option} has no meaning for {what}. Leave it out.")
