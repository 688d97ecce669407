"""The perceptron in floating point.

A sample is its inputs x, with the bias input in front, and a label y of +1 or -1. The weights have
the bias in front too.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .rule import Rule


class Answer(NamedTuple):
    """The result of training on one sample: its score, any correction, and the weights after."""

    score: float
    corrected: bool
    weights: list[float]


def learn(
    weights: list[float], samples: Iterable[tuple[list[float], int]], rule: Rule, rate: float
) -> Iterator[Answer]:
    """Present each sample in turn, and correct the weights where the rule says so."""
    for x, y in samples:
        score = dot(weights, x)
        corrected = rule.corrects(y, score)
        if corrected:
            weights = [w + y * rate * xj for w, xj in zip(weights, x, strict=True)]
        yield Answer(score, corrected, weights)


def dot(weights: list[float], x: list[float]) -> float:
    """Return the score of a sample.

    Each addition rounds, so the order matters. This is scikit-learn's order: the bias comes last.
    """
    total = 0.0
    for j in range(1, len(weights)):
        total += weights[j] * x[j]
    return total + weights[0] * x[0]
