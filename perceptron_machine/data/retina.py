"""Fits pictures to the retina, the Mark I perceptron's grid of light sensors (photocells).

Each picture, or table row of pixels, becomes a 0 (dark) or 1 (lit) for each photocell.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_model.errors import InputError, refuse
from perceptron_model.formats import Array
from perceptron_model.layout import Column, Layout
from perceptron_model.mark1 import wiring
from perceptron_model.mark1.drawing import cell_names
from perceptron_model.samples import Samples
from perceptron_model.training.saved_model import layout_of

from ..options import Data
from . import limits
from .examples import find_example, namesake_notes
from .formats.pictures import ImageSet, is_idx, is_pictures, labels_beside, open_image_set
from .inputs import Rows
from .opening import read_labels
from .reading import load_samples
from .settings import parse_options
from .table import Table

Size = tuple[int, int]
SMALLEST_PICTURE = 6
"""A table with a square number of columns, of this side or more, is taken to hold pictures."""
CROP_UP_TO = 1.5
"""A picture up to this many times the retina's size, as MNIST's are, is taken to have a margin."""


def is_own_pictures(data: Data) -> bool:
    """Tell whether `data` names the user's own pictures, and not a table or a built-in example."""
    return not find_example(data) and is_pictures(data)


def _side(samples: Samples) -> int | None:
    """Return the side of the square picture that each row holds, or None if it holds none."""
    side = math.isqrt(samples.inputs)
    return side if side * side == samples.inputs and side >= SMALLEST_PICTURE else None


def own_size(samples: Samples | None) -> Size:
    """Return the default (rows, columns) of the retina, the grid of light sensors.

    Pictures get 20 by 20, as in Rosenblatt's Mark I perceptron. Other data gets one row, with a
    sensor for each input.
    """
    return wiring.RETINA if samples is None or _side(samples) else (1, samples.inputs)


def fitted(samples: Samples, size: Size) -> Samples:
    """Return the samples as black-and-white pictures of `size`, with a 0 or 1 for each pixel.

    Samples that already have that form are returned unchanged.
    """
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
    x, notes = _fit_stacks((stack[n : n + 1024] for n in range(0, len(stack), 1024)), size)
    names, like = cell_names(*size), layout_of(samples)
    layout = _pixel_layout(names, like, header=False)
    return replace(samples, x=x, names=names, layout=layout, notes=(*samples.notes, *notes))


def _pixel_layout(names: Sequence[str], like: Layout, header: bool) -> Layout:
    """Describe a table that has a column for each pixel in `names`, and a label.

    The label comes first if it does in the layout `like`, and otherwise last.
    """
    first = like.label.position == 1
    start = 1 + like.label.inputs if first else 1
    columns = tuple(Column(name, position) for position, name in enumerate(names, start))
    label = replace(like.label, position=1 if first else len(names) + 1)
    return Layout(columns, label, len(names) + label.inputs, header, like.others)


def any_square(layout: Layout, table: Table) -> Layout:
    """Choose the columns to read when a model trained on pictures is given a table.

    If each row holds a square picture of another size than the model's, return a layout for that
    size. Otherwise return the model's own `layout`.
    """
    width, side = len(table.names), math.isqrt(len(table.names))
    if width - len(layout.columns) in (0, 1) or width - side**2 > 1 or side < SMALLEST_PICTURE:
        return layout
    pixels = [name for name in table.names if name != layout.label.name]
    if table.header and len(pixels) == side**2:
        return _pixel_layout(pixels, layout, header=True)
    return _pixel_layout([f"x{j + 1}" for j in range(side**2)], layout, header=False)


def fit_rows(rows: Rows, size: Size, source: str) -> tuple[Rows, tuple[str, ...]]:
    """Fit rows of pixels to a 0-or-1 grid of `size`. Also return notes on cropping or scaling."""
    unfitted = Samples(rows.x, np.zeros(len(rows.x)), source=source, lines=rows.lines)
    cells = fitted(unfitted, size)
    return replace(rows, x=cells.x), cells.notes


def look_at(image_set: ImageSet, size: Size) -> tuple[Array, list[str]]:
    """Fit each picture to a 0-or-1 grid of `size`. Also return notes on cropping or scaling."""
    limits.check_size(image_set.source, image_set.count, math.prod(size))
    x, notes = _fit_stacks(image_set.stacks, size)
    return x, [*namesake_notes(image_set.source), *notes]


def _fit_stacks(stacks: Iterable[Array], size: Size) -> tuple[Array, list[str]]:
    """Turn arrays of pictures into a row of 0s and 1s each, with notes on cropping or scaling."""
    rows, done = [], set()
    for stack in stacks:
        rows.append(_photocells(stack, size))
        if stack.shape[1:] != size:
            done.add("cropped to the centre" if _is_cropped(stack.shape[1:], size) else "scaled to")
    notes = [f"pictures {how} {size[0]}x{size[1]}" for how in sorted(done)]
    return np.concatenate(rows), notes


def open_pictures(path: Any, reading: Mapping[str, Any]) -> ImageSet:
    """Open pictures, with the labels from the `labels` option, or else those beside an IDX file."""
    others = reading.keys() - {"positive", "negative", "classes", "labels"}
    refuse(others, f"is for tables, and {path} holds pictures.")
    image_set, options = open_image_set(path), parse_options(reading)
    if options.labels is None and is_idx(path):
        options = replace(options, labels=labels_beside(Path(path)))
    if options.labels is None:
        return image_set
    if image_set.labels is not None:
        raise InputError(f"The folders in {path} already give the labels. Leave `labels` out.")
    labels = read_labels(options, range(1, image_set.count + 1), image_set.source)
    return replace(image_set, labels=labels)


def labelled_pictures(
    path: Any, size: Size, reading: dict[str, Any], *, train: bool = True
) -> Samples:
    """Read pictures and their labels as samples, each fitted to a 0-or-1 grid of `size`.

    `reading` holds the user's options for reading data. `train` is false for a test set, whose
    pictures may all be of one class.
    """
    image_set = open_pictures(path, reading)
    if image_set.labels is None:
        raise InputError(
            f"{path} has no labels. Put images in a folder for each class, name a file of them "
            "with `labels`, or keep a labels-idx1 file beside an images-idx3 file."
        )
    x, notes = look_at(image_set, size)
    names, targets = np.unique(image_set.labels, return_inverse=True)
    samples = Samples(x, targets, tuple(names.tolist()), cell_names(*size), source=image_set.source)
    stated: Any = {name: value for name, value in reading.items() if name != "labels"}
    if train or stated:
        # Naming the classes allows a class to have just one picture.
        by_default: Any = {"classes": samples.classes if len(names) > 2 else None}
        samples = load_samples(samples, stated or by_default)
    return replace(samples, layout=None, notes=(*samples.notes, *notes))


def _is_cropped(sizes: tuple[int, ...], retina: Size) -> bool:
    """Tell whether a picture should be cropped to fit the sensor grid, rather than scaled.

    It should if it is the same size or only slightly larger. `sizes` is the picture's (rows,
    columns), and `retina` the grid's.
    """
    return all(n <= size <= CROP_UP_TO * n for size, n in zip(sizes, retina, strict=True))


def _photocells(stack: Array, retina: Size) -> Array:
    """Turn each picture into a flat row of bits, one for each sensor of a `retina`-sized grid.

    The picture is cropped to its centre, or else scaled to fit, keeping its shape. A sensor is lit
    if it sees more than half of the picture's range of brightness.
    """
    sizes = stack.shape[1:]
    zoom = max(size / cells for size, cells in zip(sizes, retina, strict=True))
    zoom = 1.0 if _is_cropped(sizes, retina) else zoom
    down, across = (_coverage(s, cells, zoom) for s, cells in zip(sizes, retina, strict=True))
    stack = stack - stack.min(axis=(1, 2), keepdims=True).astype(np.float64)
    seen = down @ stack @ across.T
    # Shrinking dims thin lines, so then the brightest cell sets the range, and not the pixel.
    brightest = (seen if zoom > 1 else stack).max(axis=(1, 2), keepdims=True)
    return np.asarray(seen > brightest / 2).reshape(len(stack), -1)


def _coverage(pixels: int, cells: int, zoom: float) -> Array:
    """Return the share of each sensor that each pixel covers, along one side of a picture.

    The result has shape (`cells`, `pixels`). Each sensor, or cell, is `zoom` pixels wide.
    """
    margin = (pixels - cells) // 2 if zoom == 1 else (pixels - cells * zoom) / 2
    starts, pixel = margin + zoom * np.arange(cells)[:, None], np.arange(pixels)
    overlap = np.minimum(starts + zoom, pixel + 1) - np.maximum(starts, pixel)
    return np.asarray(overlap.clip(0) / zoom)
