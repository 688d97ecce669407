"""Giving a job its retina and association layer: pictures are fitted, and the units wired."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np

from perceptron_model import wiring
from perceptron_model.drawing import cell_names
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array
from perceptron_model.layout import Column, Layout
from perceptron_model.plugboard import Plugboard
from perceptron_model.samples import Samples

from .data import Data, DataOptions, find_example, limits, load
from .data.encoding import Rows
from .data.examples import namesake_notes
from .data.files import read_labels
from .data.fitting import is_cropped, photocells
from .data.labels import check_count, without_header
from .data.model import layout_of
from .data.pictures import Album, is_pictures, open_album
from .data.plugboard_file import load_plugboard, parse_retina
from .data.table import Table

Size = tuple[int, int]
SMALLEST_PICTURE = 6
"""A table with a square number of columns, of this side or more, is taken to hold pictures."""
WIRING = "units", "patch", "connections", "threshold"


class RetinaOptions(TypedDict, total=False):
    """The Mark I's fixed layer. `units` or `plugboard` asks for one; None means not given."""

    units: int | None
    retina: str | None
    patch: int | None
    connections: int | None
    threshold: int | None
    plugboard: Plugboard | PathLike | None


def sense(data: Data, options: Mapping[str, Any]) -> tuple[Data, dict[str, Any]]:
    """The data and options, with pictures as photocells and `plugboard` as a `Plugboard`.

    `options` holds only those given. Those that this step uses up are not returned.
    """
    left = {k: v for k, v in options.items() if k not in RetinaOptions.__annotations__}
    board, pictures = options.get("plugboard"), _is_own_pictures(data)
    if board is None and "units" not in options:
        for name in (*WIRING, *(() if pictures else ("retina",))):
            if name in options:
                raise InputError(f"--{name} belongs to association units. Add --units 512.")
        if not pictures:
            return data, left
    elif "scale" in options:
        raise InputError("Photocells are dark or lit, so --scale has no use. Leave it out.")
    size = parse_retina(options["retina"], "--retina") if "retina" in options else None
    if board is not None:
        for name in (*WIRING, "retina"):
            if name in options:
                raise InputError(f"The plugboard already sets --{name}. Leave one of them out.")
        board = board if isinstance(board, Plugboard) else load_plugboard(board)
        size = board.height, board.width

    reading = {k: v for k, v in left.items() if k in DataOptions.__annotations__}
    loaded = None if pictures else load(data, **reading)
    size = size or _own_size(loaded)
    samples = _fitted(loaded, size) if loaded else _labelled(data, size, reading)
    if samples is not loaded:  # the columns are now photocells, in the test data too
        left = {k: v for k, v in left.items() if k not in reading}
        if (test := left.get("test")) is not None:
            reading.pop("labels", None)  # they are DATA's
            left["test"] = (
                _labelled(test, size, reading, train=False)
                if _is_own_pictures(test)
                else _fitted(load(test, **reading), size)
            )
    elif "test" not in left:
        left = {k: v for k, v in left.items() if k not in reading}
    if board is None and "units" in options:
        asked = {k: int(options[k]) for k in (*WIRING, "seed") if k in options}
        board = wiring.random_plugboard(*size, **asked)
    return samples, left | ({"plugboard": board} if board else {})


def _is_own_pictures(data: Data) -> bool:
    return not find_example(data) and is_pictures(data)


def _side(samples: Samples) -> int | None:
    side = math.isqrt(samples.inputs)
    return side if side * side == samples.inputs and side >= SMALLEST_PICTURE else None


def _own_size(samples: Samples | None) -> Size:
    """Pictures go on the historical retina, and any other table on one row of cells."""
    return wiring.RETINA if samples is None or _side(samples) else (1, samples.inputs)


def _fitted(samples: Samples, size: Size) -> Samples:
    """A table as photocells: unchanged if it has one column of 0 and 1 for each."""
    other, side = (samples.x != 0) & (samples.x != 1), _side(samples)
    same_count = samples.inputs == math.prod(size)
    if same_count and not other.any():
        return samples
    if same_count and min(size) > 1:
        shape = size
    elif side:
        shape = side, side
    elif same_count:
        row, column = divmod(int(other.argmax()), samples.inputs)
        raise InputError(
            f"{samples.source}, {samples.place(row, column)}: a photocell is 0 or 1, not "
            f"{samples.x[row, column]:g}. If the rows are pictures, give their size with --retina, "
            "and --drop any column that is not a pixel."
        )
    else:
        raise InputError(
            f"{samples.source} has {samples.inputs:,} inputs, which are neither a square picture "
            f"nor the {size[0]}x{size[1]} cells of the retina. Check --label, --drop and --retina."
        )
    stack = samples.x.reshape(-1, *shape)
    x, notes = _seen((stack[n : n + 1024] for n in range(0, len(stack), 1024)), size)
    names, like = cell_names(*size), layout_of(samples)
    layout = _pixel_layout(names, like, header=False)
    return replace(samples, x=x, names=names, layout=layout, notes=(*samples.notes, *notes))


def _pixel_layout(names: Sequence[str], like: Layout, header: bool) -> Layout:
    """A column for each name, with the label first if `like` has it first, and else last."""
    first = like.label.position == 1
    columns = tuple(Column(name, j + first) for j, name in enumerate(names, 1))
    label = Column(like.label.name, 1 if first else len(names) + 1)
    return Layout(columns, label, len(names) + 1, header, like.others)


def any_square(layout: Layout, table: Table) -> Layout:
    """A retina's layout, made to fit a table that holds square pictures of another size."""
    width, side = len(table.names), math.isqrt(len(table.names))
    if width - len(layout.columns) in (0, 1) or width - side**2 > 1 or side < SMALLEST_PICTURE:
        return layout
    pixels = [name for name in table.names if name != layout.label.name]
    if table.header and len(pixels) == side**2:
        return _pixel_layout(pixels, layout, header=True)
    return _pixel_layout([f"x{j + 1}" for j in range(side**2)], layout, header=False)


def fit_rows(rows: Rows, size: Size, source: str) -> tuple[Rows, tuple[str, ...]]:
    """Rows of pixels as photocells, and what was done to fit them."""
    unfitted = Samples(rows.x, np.zeros(len(rows.x)), source=source, lines=rows.lines)
    fitted = _fitted(unfitted, size)
    return replace(rows, x=fitted.x), fitted.notes


def look_at(album: Album, size: Size) -> tuple[Array, list[str]]:
    """A row of photocells for each picture, and what was done to fit them."""
    limits.check_size(album.source, album.count, math.prod(size))
    x, notes = _seen(album.stacks, size)
    return x, [*namesake_notes(album.source), *notes]


def _seen(stacks: Iterable[Array], size: Size) -> tuple[Array, list[str]]:
    rows, done = [], set()
    for stack in stacks:
        rows.append(photocells(stack, size))
        if stack.shape[1:] != size:
            done.add("cropped to the centre" if is_cropped(stack.shape[1:], size) else "scaled to")
    notes = [f"pictures {how} {size[0]}x{size[1]}" for how in sorted(done)]
    return np.concatenate(rows), notes


def open_pictures(path: Any, reading: Mapping[str, Any]) -> Album:
    """The pictures, with the labels of the file that `reading` names, if it names one."""
    for name in sorted(reading.keys() - {"positive", "negative", "classes", "labels"}):
        raise InputError(f"--{name.replace('_', '-')} is for tables, and {path} holds pictures.")
    album = open_album(path, labels_beside="labels" not in reading)
    if "labels" not in reading:
        return album
    if album.labels is not None:
        raise InputError(f"The folders in {path} already give the labels. Leave --labels out.")
    labels = without_header(read_labels(reading["labels"]), album.count)
    check_count(labels, str(reading["labels"]), album.count, album.source)
    return replace(album, labels=labels)


def _labelled(path: Any, size: Size, reading: dict[str, Any], *, train: bool = True) -> Samples:
    album = open_pictures(path, reading)
    reading = {name: value for name, value in reading.items() if name != "labels"}
    if album.labels is None:
        raise InputError(
            f"{path} has no labels. Put images in a folder for each class, name a file of them "
            "with --labels, or keep an IDX labels file beside the images, as in "
            "train-images-idx3-ubyte and train-labels-idx1-ubyte."
        )
    x, notes = look_at(album, size)
    names, targets = np.unique(album.labels, return_inverse=True)
    samples = Samples(x, targets, tuple(names.tolist()), cell_names(*size), source=album.source)
    if train or reading:
        from .data.reading import read_samples

        stated: Any = reading or ({"classes": samples.classes} if len(names) > 2 else {})
        samples = read_samples(samples, stated)
    return replace(samples, layout=None, notes=(*samples.notes, *notes))
