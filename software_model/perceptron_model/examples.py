"""The built-in data sets, such as XOR. Each has default settings, which a user can override."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .mark1 import drawing
from .mark1.wiring import UNITS
from .samples import Samples


@dataclass(frozen=True)
class Example:
    """A built-in table of points. Each row is the inputs and then a label, above 0 if positive."""

    about: str
    rows: list[tuple[float, ...]]
    settings: dict[str, Any] = field(default_factory=dict)
    names: tuple[str, ...] = ()
    classes: tuple[str, str] = ("-1", "1")

    def samples(self, name: str) -> Samples:
        table = np.array(self.rows, dtype=np.float64)
        return Samples(table[:, :-1], table[:, -1] > 0, self.classes, self.names, source=name)


@dataclass(frozen=True)
class Pictures:
    """A built-in data set of small black-and-white pictures, for the Mark I perceptron.

    It has `each` pictures of every figure, drawn up to `shift` cells off centre.
    """

    about: str
    figures: dict[str, list[drawing.Stroke]] = field(repr=False)
    each: int
    shift: float
    settings: dict[str, Any] = field(default_factory=lambda: {"units": UNITS})

    def samples(self, name: str) -> Samples:
        return drawing.draw(self.figures, self.each, self.shift, name)

    def unseen(self, name: str) -> Samples:
        """Draw test pictures: up to half as many as for training, and none that training has."""
        known = self.samples(name)
        more = drawing.draw(self.figures, self.each // 2, self.shift, f"unseen {name}", len(known))
        seen = {row.tobytes() for row in known.x}
        return more.take([row.tobytes() not in seen for row in more.x])


def _gate(*labels: int) -> list[tuple[float, ...]]:
    """Make the truth table of a gate with two inputs from its four labels."""
    return [(row >> 1, row & 1, label) for row, label in enumerate(labels)]


# fmt: off
EXAMPLES: dict[str, Example | Pictures] = {
    "or": Example(
        "Logical OR; a score of 0 counts as positive", _gate(-1, 1, 1, 1), {"tie": "positive"}
    ),
    "and": Example(
        "Logical AND; a score of 0 counts as positive", _gate(-1, -1, -1, 1), {"tie": "positive"}
    ),
    "four-dots": Example(
        "Two dots above two others, learned in seven corrections",
        [(1, 3, 1), (2, 3, 1), (2, 1, -1), (3, 1, -1)],
    ),
    "xor": Example(
        "Exclusive OR, which no line separates", _gate(-1, 1, 1, -1), {"max_passes": 3}
    ),
    "xor-corners": Example(
        "Exclusive OR on the corners at -1 and +1",
        [(-1, -1, -1), (-1, 1, 1), (1, -1, 1), (1, 1, -1)],
        {"max_passes": 3},
    ),
    "twelve-dots": Example(
        "Twelve points, separable through a narrow gap",
        [
            (-3, 1.5, 1), (-2, -1.5, -1), (-1.5, 2.5, 1), (0.5, -2, -1),
            (-1, 0.75, 1), (0, 0.75, -1), (1, 3, 1), (2.5, -0.5, -1),
            (2, 2.25, 1), (3, 2.25, -1), (-2.5, 0, 1), (-3, -0.75, -1),
        ],
    ),
    "wrong-way": Example(
        "Six points, and a start that has every positive one on the wrong side",
        [(1, 2, 1), (-1, -2, -1), (3, 1, 1), (-3, 1, -1), (-1, 3, 1), (2, -3, -1)],
        {"init": (-1, -4, -5)},
    ),
    "movies": Example(
        "Made-up films: favourite actor, genre and director (yes or no), and two ratings",
        [
            (1, 1, 0, 0.8, 0.7, 1), (0, 0, 0, 0.9, 0.4, -1), (0, 1, 1, 0.6, 0.8, 1),
            (1, 0, 0, 0.3, 0.4, -1), (1, 0, 1, 0.7, 0.6, 1), (0, 1, 0, 0.4, 0.5, -1),
            (0, 0, 1, 0.9, 0.9, 1), (1, 1, 0, 0.1, 0.2, -1), (1, 1, 1, 0.4, 0.5, 1),
            (0, 0, 1, 0.3, 0.3, -1), (0, 1, 0, 0.9, 1.0, 1), (0, 0, 0, 0.5, 0.7, -1),
        ],
        names=("actor", "genre", "director", "critics", "audience"),
        classes=("disliked", "liked"),
    ),
    "parity": Example(
        "Whether four bits hold an odd number of ones, which no line separates",
        [(*(row >> bit & 1 for bit in (3, 2, 1, 0)), row.bit_count() % 2) for row in range(16)],
        classes=("even", "odd"),
    ),
    "letters": Pictures(
        "Eight letters on the Mark I's retina, with shifts and noise", drawing.LETTERS, 30, 1.5
    ),
    "shapes": Pictures(
        "Squares and circles on the Mark I's retina, shifted", drawing.SHAPES, 2000, 3
    ),
}
# fmt: on
