"""Wires association units to the lab's dots, so that a line can part the units' answers.

The Mark I's units were wired at random, which takes hundreds of them. The lab has room for few, so
it cuts space into boxes until each holds only one class, as a decision tree does. Each cut is a
photocell, which is lit for the dots beyond it. Each box of one class gets a unit, which is on for
the dots inside it. The weights then only have to learn which answer goes with which unit.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.mark1.plugboard import Plugboard
from perceptron_model.samples import Samples

from ...learning.wording.notation import number

MOST_PARTS = 40
"""The most photocells, and the most units. A browser can still find the margin behind so many."""

Box = dict[tuple[int, int], float]
"""A box has the value at each of its sides, by the input's index and the sign: 1 for a side that
the box lies above, and -1 for one that it lies below."""


class Wiring:
    """The photocells and the association units for some dots.

    `samples` has the dots as photocells, and `plugboard` the units. `cuts` lists, for each input,
    the values at which it is cut.
    """

    def __init__(self, dots: Samples) -> None:
        if not np.ptp(dots.targets):
            raise InputError("Association units need dots of both classes.")
        found = list(_boxes(dots, np.arange(len(dots)), {}))
        # The first box lies below all its sides, so no lit photocell could switch a unit on for it.
        # Its class is left to the bias.
        boxes = [box for box, target in found if target != found[0][1]]
        self._cells = sorted({(j, value) for box in boxes for (j, _), value in box.items()})
        if max(len(self._cells), len(boxes)) > MOST_PARTS:
            raise InputError(
                f"The classes are so mixed that they need {len(self._cells)} photocells and "
                f"{len(boxes)} units. The lab has {MOST_PARTS} of each. Keep fewer dots."
            )
        self.cuts = [[value for k, value in self._cells if k == j] for j in range(dots.inputs)]
        names = tuple(f"{dots.names[j]} > {number(value)}" for j, value in self._cells)
        self.samples = replace(dots, x=self._lit(dots.x), names=names)
        threshold = max(sum(sign > 0 for _, sign in box) for box in boxes)
        units = tuple(self._unit(box, threshold) for box in boxes)
        self.plugboard = Plugboard(1, len(names), threshold, units)

    def regions(self) -> Array:
        """Return the photocells of each region into which all the cuts together divide space.

        The regions come in the order of nested loops over the inputs, with the last innermost.
        """
        corners = product(*([*cuts, np.inf] for cuts in self.cuts))
        return self._lit(np.array(list(corners)))

    def _lit(self, x: Array) -> Array:
        """Return the photocells, 0 or 1, of each point in `x`."""
        return np.column_stack([x[:, j] > value for j, value in self._cells])

    def _unit(self, box: Box, threshold: int) -> tuple[int, ...]:
        """Return the connections of a unit that reaches `threshold` only inside the box."""
        cells = [sign * (self._cells.index((j, value)) + 1) for (j, sign), value in box.items()]
        # All units share the threshold, so one with fewer exciting cells counts one of them again.
        missing = threshold - sum(cell > 0 for cell in cells)
        return tuple(cells + [max(cells)] * missing)


def _boxes(dots: Samples, rows: Array, box: Box) -> Iterator[tuple[Box, int]]:
    """Cut a box, which holds the dots in `rows`, into boxes of one class. Yield each with that."""
    x, targets = dots.x[rows], dots.targets[rows]
    if not np.ptp(targets):
        yield box, int(targets[0])
        return
    cuts = [(j, value) for j in range(dots.inputs) for value in _between(x[:, j])]
    if not cuts:
        first, second = sorted(rows[[targets.argmin(), targets.argmax()]] + 1)
        raise InputError(
            f"Dots {first} and {second} have the same inputs and different classes, so no units "
            "can tell them apart. Move, relabel or delete one."
        )
    j, value = min(cuts, key=lambda cut: _impurity(targets, x[:, cut[0]] > cut[1]))
    yield from _boxes(dots, rows[x[:, j] <= value], box | {(j, -1): value})
    yield from _boxes(dots, rows[x[:, j] > value], box | {(j, 1): value})


def _between(values: Array) -> list[float]:
    """Return the midpoints of neighbouring values. Where floats have none, it is the lower one."""
    pairs = pairwise(np.unique(values).tolist())
    return [min((low + high) / 2, float(np.nextafter(high, low))) for low, high in pairs]


def _impurity(targets: Array, is_beyond: Array) -> float:
    """Return how mixed the classes stay on the two sides of a cut, by Gini's measure."""
    counts = np.bincount(2 * is_beyond + targets, minlength=4).reshape(2, 2).tolist()
    return float(sum(no * yes / (no + yes) for no, yes in counts))
