"""Asking a learner about samples, without teaching it."""

from __future__ import annotations

import numpy as np

from ..formats import Array
from ..samples import Samples
from .confusion import Confusion
from .job import Weights
from .learner import Learner


def score(learner: Learner, samples: Samples) -> Array:
    """Score every sample with the learner's present weights, without learning."""
    order, size = np.arange(len(samples)), learner.batch_size
    parts = (order[first : first + size] for first in range(0, len(order), size))
    return np.concatenate([learner.present(samples, part, learn=False).scores for part in parts])


def load_weights(learner: Learner, weights: Weights) -> None:
    """Give the learner these weights, in its own numbers."""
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
    """List the response units that would still be corrected for some sample."""
    design, scores = learner.design, score(learner, samples)
    real = float if learner.floating else design.score_format.value

    def corrects(unit: int, y: int) -> bool:
        """Say whether any sample with this label is corrected. Only the worst needs trying."""
        own = y * scores[samples.labels(unit) == y, unit]
        return len(own) > 0 and design.rule.corrects(y, real(y * own.min()))

    return [unit for unit in range(design.responses) if corrects(unit, 1) or corrects(unit, -1)]
