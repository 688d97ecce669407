"""Records of the inputs and outputs of a user's perceptron, for diagnosing its mistakes.

`reproduces` tests whether a given algorithm would give the same outputs. A value that the user's
work does not show is recorded as None.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .method import Method, Number, Row, Step

Same = Callable[[Any, Number], bool]
"""A function that says whether an observed value matches one that was worked out."""


@dataclass(frozen=True)
class SampleObservation:
    """A sample that someone's perceptron was given, and the outputs that were seen for it.

    `before` holds the weights before the sample, if a reset or a load makes them known. The first
    sample needs them. Where they are None, the weights carry over from the previous sample.
    """

    x: Row
    target: int
    learn: bool = True
    before: Sequence[Row] | None = None
    scores: Row | None = None
    prediction: int | None = None
    corrected: Sequence[bool | None] | None = None
    weights: Sequence[Row | None] | None = None
    overflow: Sequence[bool | None] | None = None

    def fits(self, step: Step, same: Same = operator.eq) -> bool:
        """Return whether each output observed for this sample equals the one computed in `step`."""
        return _agrees([getattr(self, field) for field in Step._fields], list(step), same)


@dataclass(frozen=True)
class ScoreObservation:
    """The weights and inputs that a score unit was given, and the score that it answered."""

    weights: Row
    x: Row
    score: Number


@dataclass(frozen=True)
class UpdateObservation:
    """The weight, input and label (±1) that an update unit was given, and its answer."""

    weight: Number
    x: Number
    y: int
    updated: Number | None = None
    overflow: bool | None = None


Observation = SampleObservation | ScoreObservation | UpdateObservation


def reproduces(
    method: Method, observations: Iterable[Observation], same: Same = operator.eq
) -> bool:
    """Return whether the algorithm `method`, given the same inputs, gives every output seen."""
    weights: Sequence[Row] = ()
    earlier = None
    for seen in observations:
        if isinstance(seen, ScoreObservation):
            fits = _agrees(seen.score, method.score(seen.weights, seen.x), same)
        elif isinstance(seen, UpdateObservation):
            worked = method.update(seen.weight, seen.x, seen.y)
            fits = _agrees([seen.updated, seen.overflow], list(worked), same)
        else:
            if seen.before is not None:
                weights, earlier = seen.before, None
            step = method.step(weights, seen.x, seen.target, seen.learn, earlier)
            weights, earlier = step.weights, weights
            fits = seen.fits(step, same)
        if not fits:
            return False
    return True


def _agrees(shown: Any, worked: Any, same: Same) -> bool:
    """Return whether an observed value equals a computed one, or nested lists of them do.

    `same` compares two numbers. None, for a value that was not observed, equals anything.
    """
    if shown is None:
        return True
    if isinstance(worked, list):
        return all(_agrees(a, b, same) for a, b in zip(shown, worked, strict=True))
    return same(shown, worked)
