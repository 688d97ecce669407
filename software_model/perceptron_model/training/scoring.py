"""Scores samples on a model or a circuit without training it, and counts what it gets right."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..formats import Array
from ..notebook import html_table
from ..samples import Samples
from .job import Weights
from .learner import Learner


def score(learner: Learner, samples: Samples) -> Array:
    """Score every sample with the learner's present weights, without learning."""
    order, size = np.arange(len(samples)), learner.batch_size
    parts = (order[first : first + size] for first in range(0, len(order), size))
    return np.concatenate([learner.present(samples, part, learn=False).scores for part in parts])


def load_weights(learner: Learner, weights: Weights) -> None:
    """Load exact weights into a model or a circuit, as floats or in its fixed-point format."""
    if learner.floating:
        # Adding zero turns -0.0 into 0.0, so that equal weights have equal bytes.
        learner.load(np.array(weights, np.float64) + 0.0)
    else:
        learner.load(learner.design.raw_weights(weights))


def confusion(learner: Learner, samples: Samples) -> Confusion:
    """Classify the samples with the learner's present weights, and count the results."""
    predictions = learner.design.predictions(score(learner, samples))
    return Confusion.of(samples.classes, samples.targets, predictions)


def unsettled(learner: Learner, samples: Samples) -> list[int]:
    """List the numbers of the perceptrons that have not converged: a sample would correct them."""
    design, scores = learner.design, score(learner, samples)
    real = float if learner.floating else design.score_format.value

    def corrects(unit: int, y: int) -> bool:
        """Say whether any sample with label `y` would make perceptron `unit` correct itself."""
        own = y * scores[samples.labels(unit) == y, unit]
        # Only the sample with the worst score needs trying.
        return len(own) > 0 and design.rule.corrects(y, real(y * own.min()))

    return [unit for unit in range(design.responses) if corrects(unit, 1) or corrects(unit, -1)]


@dataclass(frozen=True, eq=False)
class Confusion:
    """A confusion table: how often each class was predicted as each other.

    `counts` has a row for each true class and a column for each predicted one.
    """

    classes: tuple[str, ...]
    counts: Array

    @staticmethod
    def of(classes: tuple[str, ...], targets: Array, predictions: Array) -> Confusion:
        size = len(classes)
        counts = np.bincount(targets * size + predictions, minlength=size * size)
        return Confusion(classes, counts.reshape(size, size))

    @property
    def total(self) -> int:
        """How many samples there are."""
        return int(self.counts.sum())

    @property
    def right(self) -> int:
        """How many samples were classified correctly."""
        return int(self.counts.trace())

    @property
    def accuracy(self) -> float:
        """The fraction of the samples that were classified correctly."""
        return self.right / self.total

    def summary(self) -> dict[str, Any]:
        """Return the accuracy, the number of samples and the table, to be printed as JSON."""
        return {
            "test_accuracy": self.accuracy,
            "test_samples": self.total,
            "confusion": self.counts.tolist(),
        }

    def _repr_html_(self) -> str:
        rows = [[name, *row] for name, row in zip(self.classes, self.counts.tolist(), strict=True)]
        caption = f"{self.accuracy:.1%} of {self.total:,} right"
        return html_table(["true \\ predicted", *self.classes], rows, caption)
