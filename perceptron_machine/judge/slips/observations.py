"""What was seen of someone's perceptron, and whether a method would have shown the same.

Whatever was not seen is None: a whole field, or one entry of it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .method import Method, Number, Row, Step

Same = Callable[[Any, Number], bool]
"""Whether a value that was seen stands for one that was worked out."""


@dataclass(frozen=True)
class SampleSeen:
    """A whole perceptron's answer to one sample. The answer's fields are those of `Step`.

    `before` is the weights that the sample met, where they are known apart from any method: after
    a reset or a load. The first sample needs them. Without, the method goes on from its own.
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
        return _agrees([getattr(self, field) for field in Step._fields], list(step), same)


@dataclass(frozen=True)
class ScoreSeen:
    """A score unit's answer."""

    weights: Row
    x: Row
    score: Number


@dataclass(frozen=True)
class UpdateSeen:
    """An update unit's answer for one weight. The label y is +1 or -1."""

    weight: Number
    x: Number
    y: int
    updated: Number | None = None
    overflow: bool | None = None


Observation = SampleSeen | ScoreSeen | UpdateSeen


def reproduces(
    method: Method, observations: Iterable[Observation], same: Same = operator.eq
) -> bool:
    """Whether the method gives all that was seen, in this order."""
    weights: Sequence[Row] = ()
    earlier = None
    for seen in observations:
        if isinstance(seen, ScoreSeen):
            fits = _agrees(seen.score, method.score(seen.weights, seen.x), same)
        elif isinstance(seen, UpdateSeen):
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
    if shown is None:
        return True
    if isinstance(worked, list):
        return all(_agrees(a, b, same) for a, b in zip(shown, worked, strict=True))
    return same(shown, worked)
