"""Opening data of any kind as a `Table`. A file's kind is known by its content, not its name."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_model.errors import InputError

from ..options import DataOptions, FileOptions, Labels
from . import arrays, packed, textual
from .delimited import read_delimited
from .examples import namesake_notes
from .labels import labels_in, with_labels
from .pictures import is_idx, read_idx
from .source import encoding_of, open_source, text_chunks
from .table import Table

_ARFF = re.compile(r"^[ \t]*@relation\b", re.IGNORECASE | re.MULTILINE)
_LIBSVM = re.compile(r"^[ \t]*[-+]?[0-9.]+(?:[ \t]+\w+:[^\s:,;]+)+[ \t]*(?:#.*)?$", re.MULTILINE)
_LIBSVM_OTHER = re.compile(r"\s*(?:[-+]?[0-9.]+\s*|#.*\s*)?")
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
NPY = b"\x93NUMPY"
MAT, HDF5_MAT = b"MATLAB 5.0 MAT-file", b"MATLAB 7.3 MAT-file"
TEXT_OPTIONS = ("header", "skip_rows", "separator", "decimal", "encoding", "sheet")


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
    path = options.get("labels")
    if path == "-" and isinstance(data, str) and data == "-":
        raise InputError("Standard input can be DATA or `labels`, but not both. Name a file.")
    with _open(data, options, wanted, live=live and path is None, prose=prose) as table:
        if isinstance(data, str | os.PathLike):
            table.notes += namesake_notes(data)
        if path is None:
            yield table
        else:
            yield with_labels(table, read_labels(path, options.get("encoding")), str(path), options)


def read_labels(path: Labels, encoding: str | None = None) -> list[str]:
    """The entries of a list of labels, or of a file of them with its header if it has one."""
    if not isinstance(path, str | os.PathLike):
        return labels_of(path)
    if path != "-" and not Path(path).exists():
        raise InputError(f"`labels`: there is no file {path}. Check the path.")
    if is_idx(path):
        return list(map(str, read_idx(Path(path), dimensions=1).tolist()))
    with _open(path, {"encoding": encoding}, (), live=False, prose=True, bare=True) as table:
        return labels_in(table)


@contextmanager
def _open(
    data: Any,
    options: FileOptions,
    wanted: Collection[str],
    *,
    live: bool,
    prose: bool,
    bare: bool = False,
) -> Iterator[Table]:
    """With `bare`, no row of a text or a sheet is taken as a header."""
    stated: FileOptions = {**options, "header": False} if bare else options
    if not isinstance(data, str | os.PathLike):
        _only(options, "data that is already loaded")
        yield arrays.table_of(data)
        return
    with open_source(data, live=live) as source:
        name, start = source.name, source.start(len(MAT))
        if start.startswith(OLD_EXCEL):
            raise InputError(f"{name} is an old or locked Excel file. Save it as xlsx or CSV.")
        if start == HDF5_MAT:
            raise InputError(f"{name} is in MATLAB's format 7.3. Save it again with -v7.")
        if start.startswith((NPY, MAT)):
            _only(options, f"the arrays in {name}")
            yield packed.read_mat(source) if start == MAT else packed.read_npy(source)
            return
        if start.startswith(b"PK\x03\x04"):
            if packed.is_workbook(source):
                _only(options, f"the workbook {name}", "header", "skip_rows", "decimal", "sheet")
                with packed.read_workbook(source, stated, wanted) as table:
                    yield table
            else:
                _only(options, f"the NumPy archive {name}")
                yield packed.read_npz(source)
            return
        encoding = options.get("encoding") or encoding_of(source)
        chunks = text_chunks(source, encoding)
        first = next(chunks, "\n")
        chunks = chain([first], chunks)
        if _ARFF.search(first):
            _only(options, f"the ARFF file {name}", "encoding")
            table = textual.read_arff(name, chunks, live=source.live)
        elif _is_libsvm(first):
            if source.live:
                raise InputError("LIBSVM rows do not say how many inputs there are. Name a file.")
            _only(options, f"the LIBSVM file {name}", "encoding")
            table = textual.read_libsvm(name, chunks)
        else:
            _only(options, f"the text of {name}", *TEXT_OPTIONS[:-1])
            table = read_delimited(name, chunks, stated, wanted, live=source.live, prose=prose)
        if encoding == "cp1252":  # nearly any bytes fit it, so say so
            table.notes.append("read as Windows-1252")
        yield table


def _is_libsvm(text: str) -> bool:
    lines = (line for line in text.split("\n") if not _LIBSVM_OTHER.fullmatch(line))
    return bool(_LIBSVM.match(next(lines, "")))


def _only(options: FileOptions, what: str, *allowed: str) -> None:
    for name in TEXT_OPTIONS:
        if options.get(name) is not None and name not in allowed:
            option = "no-header" if options.get(name) is False else name.replace("_", "-")
            raise InputError(f"`{option}` has no meaning for {what}. Leave it out.")


def labels_of(values: Any) -> list[str]:
    labels = np.asarray(values, dtype=object)
    if labels.shape not in ((labels.size,), (labels.size, 1)):
        raise InputError(f"y needs one label for each sample, but has the shape {labels.shape}.")
    return ["" if label is None else str(label) for label in labels.ravel()]
