"""From pictures of any size and brightness to a retina's dark and lit photocells."""

from __future__ import annotations

import numpy as np

from perceptron_model.formats import Array

CROP_UP_TO = 1.5
"""A picture a little larger than the retina, as MNIST's are, is taken to have a margin."""


def is_cropped(sizes: tuple[int, ...], retina: tuple[int, int]) -> bool:
    return all(n <= size <= CROP_UP_TO * n for size, n in zip(sizes, retina, strict=True))


def photocells(stack: Array, retina: tuple[int, int]) -> Array:
    """A row of cells for each picture: lit where it is in the brighter half of its own range.

    The picture is cropped to its centre, pixel for cell, or else scaled to fit, keeping its shape.
    """
    sizes = stack.shape[1:]
    zoom = max(size / cells for size, cells in zip(sizes, retina, strict=True))
    zoom = 1.0 if is_cropped(sizes, retina) else zoom
    down, across = (_coverage(s, cells, zoom) for s, cells in zip(sizes, retina, strict=True))
    stack = stack - stack.min(axis=(1, 2), keepdims=True).astype(np.float64)
    seen = down @ stack @ across.T
    # Shrinking dims thin lines, so then the brightest cell sets the range, and not the pixel.
    brightest = (seen if zoom > 1 else stack).max(axis=(1, 2), keepdims=True)
    return np.asarray(seen > brightest / 2).reshape(len(stack), -1)


def _coverage(pixels: int, cells: int, zoom: float) -> Array:
    """What share of each cell each pixel covers, when a cell is `zoom` pixels wide."""
    margin = (pixels - cells) // 2 if zoom == 1 else (pixels - cells * zoom) / 2
    starts, pixel = margin + zoom * np.arange(cells)[:, None], np.arange(pixels)
    overlap = np.minimum(starts + zoom, pixel + 1) - np.maximum(starts, pixel)
    return np.asarray(overlap.clip(0) / zoom)
