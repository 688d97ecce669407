"""Works out what to show of a Mark I run, for both its HTML report and its figure.

The Mark I is Rosenblatt's picture-learning perceptron. Its association units are fixed feature
detectors, each wired to a few pixels.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from perceptron_model.formats import Array
from perceptron_model.mark1.plugboard import Plugboard
from perceptron_model.training.run import Run

from ..wording.notation import number, signed_sum

FEWEST_EXAMPLES, MOST_DIALS = 8, 128
FULL_TURN = math.radians(150)


class LitPicture(NamedTuple):
    """A training picture to draw, with the feature detectors that it turns on.

    `target` is its class index and `retina` its grid of pixels. `lit` has a 0 or 1 for each
    detector.
    """

    target: int
    retina: Array
    lit: Array


class UnitLine(NamedTuple):
    """The line at which a feature detector turns on, when the input has only two pixels.

    `line` is (bias, a, b), and the detector is on where bias + a·x1 + b·x2 > 0. Detectors that are
    wired alike share a line, and `vote` is the sum of their weights. `words` is its legend entry.
    """

    line: tuple[float, float, float]
    vote: float
    words: str


def plugboard(run: Run) -> Plugboard:
    assert run.job.design.plugboard
    return run.job.design.plugboard


def examples(run: Run) -> list[LitPicture]:
    """Pick a training sample of every class, or several where the classes are few."""
    samples, board = run.job.samples, plugboard(run)
    each = max(1, FEWEST_EXAMPLES // len(samples.classes))
    rows = np.concatenate(
        [np.flatnonzero(samples.targets == k)[:each] for k in range(len(samples.classes))]
    )
    retinas = run.job.design.input_format.quantize(samples.x[rows])
    return [
        LitPicture(int(samples.targets[row]), retina.reshape(board.height, -1), lit)
        for row, retina, lit in zip(rows, retinas, board.respond(retinas), strict=True)
    ]


def dials(run: Run) -> tuple[Array, float]:
    """Return the weights to draw as dials, a row per class, and their largest magnitude.

    A weight of that magnitude turns its dial's needle all the way.
    """
    weights = np.atleast_2d(run.weights)[:, 1 : MOST_DIALS + 1]
    return weights, float(np.abs(weights).max()) or 1.0


def corrections_by_pass(run: Run) -> Array:
    assert run.trace is not None
    made = np.zeros(run.passes + 1, dtype=np.int64)
    for part in run.trace:
        np.add.at(made, part.passes, 1)
    return made[run.job.first_pass + 1 :]


def headings(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the column and row headings for a table of true against predicted classes.

    Long class names are numbered, and only the numbers head the columns.
    """
    if max(map(cell_len, names)) <= 3:
        return list(names), list(names)
    numbers = [str(k) for k in range(1, len(names) + 1)]
    return numbers, [f"{k}. {name}" for k, name in zip(numbers, names, strict=True)]


def has_lines(run: Run) -> bool:
    """Say whether the run has two pixels and two classes, so detectors can be drawn as lines."""
    return run.job.design.inputs == 2 and run.job.design.responses == 1


def unit_lines(run: Run) -> list[UnitLine]:
    """Return the boundary in the plane of two inputs at which each feature detector turns on.

    Detectors with the same connections have the same boundary, which is listed once.
    """
    board = plugboard(run)
    distinct, which = np.unique(board.matrix.T, axis=0, return_inverse=True)
    votes = np.bincount(which.ravel(), run.weights[1:])
    lines = []
    for (a, b), vote in zip(distinct.tolist(), votes.tolist(), strict=True):
        terms = signed_sum([(number(a), "x1"), (number(b), "x2")])
        words = f"{terms} ≥ {board.threshold}: weight {number(vote)}"
        lines.append(UnitLine((0.5 - board.threshold, a, b), vote, words))
    return lines


def votes_at(run: Run, x: Array, y: Array) -> Array:
    """Return the score at points of the plane: the bias, plus the votes of the units on there."""
    votes = [vote * (bias + a * x + b * y > 0) for (bias, a, b), vote, _ in unit_lines(run)]
    return np.asarray(run.weights[0] + np.sum(votes, axis=0))
