"""The design under test (DUT): a perceptron to be judged, in any language and simulator."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers, Learner


class ObservedStep(NamedTuple):
    """The outputs of a user's perceptron for one sample, as the integers on its ports.

    A field is None if the design does not show it. All but `prediction` have an entry for each
    class, or a single entry if there are just two classes. The weights are those after the sample.
    """

    scores: Sequence[int] | None = None
    prediction: int | None = None
    corrected: Sequence[bool] | None = None
    weights: Sequence[Sequence[int] | None] | None = None
    overflow: Sequence[bool] | None = None


class Dut(ABC):
    """A design under test: a perceptron that can be given samples, and whose answers can be read.

    `shows` names the fields of `ObservedStep` that it fills. `loads` is whether it can start from
    any weights, `predicts` whether it can be told not to learn, and `idles` whether it can have
    clocks without a sample. Its methods raise `CircuitError` if it hangs, or if an output is not a
    number.
    """

    name: str
    shows = frozenset(ObservedStep._fields)
    loads, predicts, idles = True, True, False
    batch_size = 500
    """The design is given at most this many samples in one call of `present`."""

    @abstractmethod
    def load(self, weights: Array) -> None:
        """Reset the design, and load these weights into it.

        A design that cannot load weights is only ever given those that its reset leaves.
        """

    @abstractmethod
    def read(self, *, sums: bool = False) -> list[list[int]] | None:
        """Return the weights, with a row for each class, or a single row for two classes.

        With `sums`, return the running sums that are kept for averaging them. The result is None if
        the design does not show them.
        """

    @abstractmethod
    def present(
        self, samples: Samples, order: Array, *, learn: bool, idle: int = 0
    ) -> list[ObservedStep]:
        """Give the design the samples that `order` indexes, and return what it showed for each.

        `idle` clocks pass after each sample.
        """


class LearnerDut(Dut):
    """A design under test with this project's standard ports, driven as our own circuits are."""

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
        return observed_steps(answers, answers.predictions)


def observed_steps(
    answers: Answers, predictions: Array | None, before: Sequence[Sequence[int]] | None = None
) -> list[ObservedStep]:
    """Split a perceptron's `answers` to a batch of samples into one record for each sample.

    `before` holds the weights at the start of the batch. Without it, a record has None for the
    weights that its sample did not correct.
    """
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
