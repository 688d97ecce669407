"""Pictures, and tables of pixels, as the photocells of a retina."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.layout import Column, Layout
from perceptron_model.mark1 import wiring
from perceptron_model.mark1.drawing import cell_names
from perceptron_model.samples import Samples
from perceptron_model.training.saved_model import layout_of

from ..options import Data
from . import limits
from .examples import find_example, namesake_notes
from .formats.pictures import ImageSet, is_pictures, open_image_set
from .inputs import Rows
from .opening import read_labels
from .photocells import is_cropped, photocells
from .reading import read_samples
from .table import Table

Size = tuple[int, int]
SMALLEST_PICTURE = 6
"""A table with a square number of columns, of this side or more, is taken to hold pictures."""


def is_own_pictures(data: Data) -> bool:
    return not find_example(data) and is_pictures(data)


def _side(samples: Samples) -> int | None:
    side = math.isqrt(samples.inputs)
    return side if side * side == samples.inputs and side >= SMALLEST_PICTURE else None


def own_size(samples: Samples | None) -> Size:
    """Pictures go on the Mark I's own retina, and any other table on one row of cells."""
    return wiring.RETINA if samples is None or _side(samples) else (1, samples.inputs)


def fitted(samples: Samples, size: Size) -> Samples:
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
            f"{samples.x[row, column]:g}. If the rows are pictures, give their size with `retina`, "
            "and `drop` any column that is not a pixel."
        )
    else:
        raise InputError(
            f"{samples.source} has {samples.inputs:,} inputs, which are neither a square picture "
            f"nor the {size[0]}x{size[1]} cells of the retina. Check `label`, `drop` and `retina`."
        )
    stack = samples.x.reshape(-1, *shape)
    x, notes = _seen((stack[n : n + 1024] for n in range(0, len(stack), 1024)), size)
    names, like = cell_names(*size), layout_of(samples)
    layout = _pixel_layout(names, like, header=False)
    return replace(samples, x=x, names=names, layout=layout, notes=(*samples.notes, *notes))


def _pixel_layout(names: Sequence[str], like: Layout, header: bool) -> Layout:
    """A column for each name, with the label first if `like` has it first, and else last."""
    first = like.label.position == 1
    columns = tuple(Column(name, j + first * like.label.inputs) for j, name in enumerate(names, 1))
    label = replace(like.label, position=1 if first else len(names) + 1)
    return Layout(columns, label, len(names) + label.inputs, header, like.others)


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
    cells = fitted(unfitted, size)
    return replace(rows, x=cells.x), cells.notes


def look_at(image_set: ImageSet, size: Size) -> tuple[Array, list[str]]:
    """A row of photocells for each picture, and what was done to fit them."""
    limits.check_size(image_set.source, image_set.count, math.prod(size))
    x, notes = _seen(image_set.stacks, size)
    return x, [*namesake_notes(image_set.source), *notes]


def _seen(stacks: Iterable[Array], size: Size) -> tuple[Array, list[str]]:
    rows, done = [], set()
    for stack in stacks:
        rows.append(photocells(stack, size))
        if stack.shape[1:] != size:
            done.add("cropped to the centre" if is_cropped(stack.shape[1:], size) else "scaled to")
    notes = [f"pictures {how} {size[0]}x{size[1]}" for how in sorted(done)]
    return np.concatenate(rows), notes


def open_pictures(path: Any, reading: Mapping[str, Any]) -> ImageSet:
    """The pictures, with the labels of the file that `reading` names, if it names one."""
    for name in sorted(reading.keys() - {"positive", "negative", "classes", "labels"}):
        raise InputError(f"`{name}` is for tables, and {path} holds pictures.")
    image_set = open_image_set(path, labels_beside="labels" not in reading)
    if "labels" not in reading:
        return image_set
    if image_set.labels is not None:
        raise InputError(f"The folders in {path} already give the labels. Leave `labels` out.")
    labels = read_labels(reading["labels"]).without_header(image_set.count)
    return replace(image_set, labels=labels.one_for_each(image_set.count, image_set.source))


def labelled_pictures(
    path: Any, size: Size, reading: dict[str, Any], *, train: bool = True
) -> Samples:
    image_set = open_pictures(path, reading)
    reading = {name: value for name, value in reading.items() if name != "labels"}
    if image_set.labels is None:
        raise InputError(
            f"{path} has no labels. Put images in a folder for each class, name a file of them "
            "with `labels`, or keep an IDX labels file beside the images, as in "
            "train-images-idx3-ubyte and train-labels-idx1-ubyte."
        )
    x, notes = look_at(image_set, size)
    names, targets = np.unique(image_set.labels, return_inverse=True)
    samples = Samples(x, targets, tuple(names.tolist()), cell_names(*size), source=image_set.source)
    if train or reading:
        stated: Any = reading or ({"classes": samples.classes} if len(names) > 2 else {})
        samples = read_samples(samples, stated)
    return replace(samples, layout=None, notes=(*samples.notes, *notes))
