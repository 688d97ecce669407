"""Draws small black-and-white letters and shapes, with shifts and noise, for the Mark I."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ..formats import Array
from ..samples import Samples
from ..seeds import random_words
from .wiring import RETINA

Stroke = list[tuple[float, float]]
"""A line through points (x, y), each from -1 to 1, with y pointing down."""


def _arc(first: float, last: float) -> Stroke:
    """Make an arc of the unit circle, between two angles in degrees."""
    angles = np.radians(np.linspace(first, last, 25))
    return list(zip(np.cos(angles).tolist(), np.sin(angles).tolist(), strict=True))


LETTERS: dict[str, list[Stroke]] = {
    "A": [[(-0.9, 1), (0, -1), (0.9, 1)], [(-0.55, 0.3), (0.55, 0.3)]],
    "C": [_arc(50, 310)],
    "E": [[(0.7, -1), (-0.7, -1), (-0.7, 1), (0.7, 1)], [(-0.7, 0), (0.4, 0)]],
    "H": [[(-0.7, -1), (-0.7, 1)], [(0.7, -1), (0.7, 1)], [(-0.7, 0), (0.7, 0)]],
    "L": [[(-0.6, -1), (-0.6, 1), (0.7, 1)]],
    "T": [[(-0.9, -1), (0.9, -1)], [(0, -1), (0, 1)]],
    "X": [[(-0.8, -1), (0.8, 1)], [(0.8, -1), (-0.8, 1)]],
    "Z": [[(-0.8, -1), (0.8, -1), (-0.8, 1), (0.8, 1)]],
}
SHAPES: dict[str, list[Stroke]] = {
    "circle": [_arc(0, 360)],
    "square": [[(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]],
}
PEN = 1.0
"""Half the width of a stroke, in cells."""
NOISE = 0.01
"""The share of photocells that read the opposite of what was drawn."""


def cell_names(height: int, width: int) -> tuple[str, ...]:
    """Name a picture's pixels row by row: r1c1, r1c2 and so on."""
    return tuple(f"r{row + 1}c{column + 1}" for row, column in np.ndindex(height, width))


def draw(
    figures: dict[str, list[Stroke]], each: int, shift: float, name: str, first: int = 0
) -> Samples:
    """Return samples with `each` pictures of every figure. `figures` has each class's strokes.

    A figure is 11 to 13 pixels tall, and up to `shift` pixels off centre. Pictures are numbered
    from `first`, and the same number always gives the same picture.
    """
    height, width = RETINA
    count, draws = each * len(figures), 3 + height * width
    chance = random_words(0, "drawing", count * draws, first * draws).reshape(count, -1) / 2.0**64
    targets = np.arange(count) % len(figures)
    size = 5.5 + chance[:, :1]
    rows, columns = np.divmod(np.arange(height * width), width)
    x = columns - (width - 1) / 2 - shift * (2 * chance[:, 1:2] - 1)
    y = rows - (height - 1) / 2 - shift * (2 * chance[:, 2:3] - 1)
    points = (x + 1j * y) / size
    lit = np.zeros(points.shape, dtype=bool)
    for target, strokes in enumerate(figures.values()):
        own = targets == target
        lit[own] = _distance(points[own], strokes) * size[own] <= PEN
    names = cell_names(height, width)
    return Samples(lit ^ (chance[:, 3:] < NOISE), targets, tuple(figures), names, source=name)


def _distance(points: Array, strokes: list[Stroke]) -> Array:
    """Return the distance from each point, given as a complex number, to the nearest stroke."""
    nearest = np.full(points.shape, np.inf)
    for stroke in strokes:
        for start, end in pairwise(complex(*point) for point in stroke):
            along = np.clip(((points - start) / (end - start)).real, 0, 1)
            np.minimum(nearest, np.abs(points - start - along * (end - start)), out=nearest)
    return nearest
