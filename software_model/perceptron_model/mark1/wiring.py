"""Wires the Mark I's fixed layer of units to a picture's pixels, at random from a seed."""

from __future__ import annotations

from itertools import product

from ..errors import InputError
from ..seeds import random_words
from .plugboard import MAX_CONNECTIONS, MAX_UNITS, MAX_UNITS_AT_ONCE, Plugboard

RETINA = 20, 20
UNITS = 512
CONNECTIONS = 8
SHARED_CONNECTIONS = 16
PATCH = 5


def random_plugboard(
    height: int,
    width: int,
    units: int = UNITS,
    *,
    seed: int = 0,
    patch: int = PATCH,
    connections: int = CONNECTIONS,
    threshold: int | None = None,
) -> Plugboard:
    """Return a random wiring of `units` association units to a picture of this size.

    Each unit sees `connections` pixels within a square `patch` pixels wide, or anywhere if `patch`
    is 0. Half of them add to its sum, and half subtract. In a patch, a line at a random angle parts
    the two halves, so the unit detects an edge. The default `threshold` is a quarter of the
    connections.

    If there are connections enough for every pixel in reach, the units would be too alike. Each
    pixel then adds, subtracts or is left out at random, and the default threshold is 1.
    """
    if not 1 <= units <= MAX_UNITS:
        raise InputError(f"`units` must be from 1 to {MAX_UNITS:,}, not {units:,}.")
    if not 1 <= connections <= MAX_CONNECTIONS:
        raise InputError(f"`connections` must be from 1 to {MAX_CONNECTIONS}, not {connections}.")
    if patch < 0:
        raise InputError(f"`patch` must be a width, or 0 for the whole retina, not {patch}.")
    rows, columns = min(patch or height, height), min(patch or width, width)
    if threshold is None:
        threshold = max(1, connections // 4) if connections < rows * columns else 1
    words = iter(random_words(seed, "wiring", units * (4 + 2 * connections)).tolist())
    wired = []
    for _ in range(units):
        top, left = next(words) % (height - rows + 1), next(words) % (width - columns + 1)
        free = list(range(rows * columns))
        places = [free.pop(next(words) % len(free)) for _ in range(min(connections, len(free)))]
        if free and patch:
            down, across = next(words) % 2001 - 1000, next(words) % 2001 - 1000
            heights = {
                place: place // columns * down + place % columns * across for place in places
            }
            places.sort(key=heights.__getitem__)
        cells = [(top + place // columns) * width + left + place % columns + 1 for place in places]
        if free:
            signs = [1 if 2 * n < len(cells) else -1 for n in range(len(cells))]
        else:
            signs = [1, *(next(words) % 3 - 1 for _ in cells[1:])]
        wired.append(tuple(sign * cell for sign, cell in zip(signs, cells, strict=True) if sign))
    return Plugboard(height, width, threshold, tuple(wired))


def shared_plugboard(
    height: int,
    width: int,
    patterns: int,
    *,
    seed: int = 0,
    patch: int = PATCH,
    connections: int | None = None,
    threshold: int | None = None,
) -> Plugboard:
    """Return a wiring that repeats a few random units at every place in the picture.

    There are `patterns` different units, each within a square `patch` pixels wide. As they are few,
    they do better with more `connections`: by default two thirds of the patch, up to 16. The
    default `threshold` is 1 plus an eighth of the connections.
    """
    rows, columns = min(patch or height, height), min(patch or width, width)
    corners = list(product(range(height - rows + 1), range(width - columns + 1)))
    most = min(MAX_UNITS_AT_ONCE, MAX_UNITS // len(corners))
    if patch < 0 or len(corners) == 1:
        raise InputError(
            f"`patterns` are repeated across the {height}x{width} retina, so `patch` must be from "
            f"1 to less than its size, not {patch}. Or give `units` instead."
        )
    if not 1 <= patterns <= most:
        raise InputError(
            f"`patterns` must be from 1 to {most}, not {patterns:,}: each makes a unit at "
            f"{len(corners):,} places."
        )
    if connections is None:
        connections = min(SHARED_CONNECTIONS, max(1, 2 * rows * columns // 3))
    if threshold is None:
        threshold = 1 + connections // 8 if connections < rows * columns else 1
    first = random_plugboard(
        rows,
        columns,
        patterns,
        seed=seed,
        patch=patch,
        connections=connections,
        threshold=threshold,
    )

    def moved(cell: int, top: int, left: int) -> int:
        row, column = divmod(abs(cell) - 1, columns)
        return ((top + row) * width + left + column + 1) * (1 if cell > 0 else -1)

    wired = (tuple(moved(cell, *at) for cell in unit) for at in corners for unit in first.units)
    return Plugboard(height, width, first.threshold, tuple(wired))
