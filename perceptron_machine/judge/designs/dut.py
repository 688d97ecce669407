"""`Dut`: a perceptron to be judged, whatever it is written in and however it is run."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers, Learner


class ObservedStep(NamedTuple):
    """What was shown of one sample, in raw integers. None is what was not shown.

    All but `prediction` have an entry for each response unit. The weights are those afterwards.
    """

    scores: Sequence[int] | None = None
    prediction: int | None = None
    corrected: Sequence[bool] | None = None
    weights: Sequence[Sequence[int] | None] | None = None
    overflow: Sequence[bool] | None = None


class Dut(ABC):
    """A design under test. One that hangs or gives no number raises `CircuitError`.

    `shows` names the fields of `ObservedStep` that it fills. One that `loads` can start from any
    weights. One that `predicts` can be told not to learn. One that `idles` has clocks without a
    sample.
    """

    name: str
    shows = frozenset(ObservedStep._fields)
    loads, predicts, idles = True, True, False
    batch_size = 500
    """The most samples that it gets in one call."""

    @abstractmethod
    def load(self, weights: Array) -> None:
        """Start afresh. Unless it `loads`, these are the weights that it should wake up with."""

    @abstractmethod
    def read(self, *, sums: bool = False) -> list[list[int]] | None:
        """The weights or their sums, a row for each response unit, if it shows them."""

    @abstractmethod
    def present(
        self, samples: Samples, order: Array, *, learn: bool, idle: int = 0
    ) -> list[ObservedStep]:
        """Answer the samples with the indices in `order`, with `idle` clocks after each."""


class LearnerDut(Dut):
    """Any engine, or anything else that answers as our own circuit does."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self.name = learner, learner.name
        self.batch_size = min(learner.batch_size, self.batch_size)

    def load(self, weights: Array) -> None:
        self._learner.load(weights)

    def read(self, *, sums: bool = False) -> list[list[int]]:
        return list(self._learner.read(sums=sums).tolist())

    def present(
        self, samples: Samples, order: Array, *, learn: bool, idle: int = 0
    ) -> list[ObservedStep]:
        answers = self._learner.present(samples, order, learn=learn)
        return as_seen(answers, answers.predictions)


def as_seen(
    answers: Answers, predictions: Array | None, before: Sequence[Sequence[int]] | None = None
) -> list[ObservedStep]:
    """Answers hold a unit's weights only where they were corrected. With those from `before`, the
    rest are filled in."""
    count, units = answers.scores.shape
    classes = [None] * count if predictions is None else predictions.tolist()
    columns = (
        answers.scores.tolist(),
        classes,
        answers.corrected.tolist(),
        answers.overflow.tolist(),
    )
    corrections, seen = iter(answers.weights.tolist()), []
    weights: Sequence[Any] = before or ()
    for scores, prediction, corrected, overflow in zip(*columns, strict=True):
        kept = weights if before else [None] * units
        weights = [next(corrections) if c else row for c, row in zip(corrected, kept, strict=True)]
        seen.append(ObservedStep(scores, prediction, corrected, weights, overflow))
    return seen
