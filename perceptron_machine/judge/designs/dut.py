"""The design under test (DUT): a perceptron that we drive, in any language and simulator."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Learner

from ..ports.port_map import RESULTS
from ..steps import named_weights

Shown = list[dict[str, Any]]
"""The values that a design showed at one moment, by their fields, for each class's perceptron."""


class Dut(ABC):
    """A design under test: a perceptron that can be given samples, and whose answers can be read.

    `shows` names its outputs, as the keys of a port map. `loads` is whether it can start from any
    weights, `learns` and `predicts` whether it can be told to, and `idles` whether it can have
    clocks without a sample. Its methods raise `CircuitError` if it hangs.
    """

    name: str
    shows = frozenset(("weights", *RESULTS))
    loads, learns, predicts, idles = True, True, True, False
    batch_size = 500
    """The design is given at most this many samples in one call of `present`."""

    @abstractmethod
    def load(self, weights: Array) -> None:
        """Reset the design, and load these weights into it.

        A design that cannot load weights is only ever given those that its reset leaves.
        """

    @abstractmethod
    def read(self, *, sums: bool = False) -> Shown:
        """Return the weights or, with `sums`, their running sums, as far as it shows them."""

    @abstractmethod
    def present(self, samples: Samples, order: Array, *, learn: bool, idle: int = 0) -> list[Shown]:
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

    def read(self, *, sums: bool = False) -> Shown:
        rows = self._learner.read(sums=sums).tolist()
        return [named_weights(row, "sum of w" if sums else "w") for row in rows]

    def present(self, samples: Samples, order: Array, *, learn: bool, idle: int = 0) -> list[Shown]:
        answers = self._learner.present(samples, order, learn=learn)
        corrections, seen = iter(answers.weights.tolist()), list[Shown]()
        columns = answers.scores.tolist(), answers.corrected.tolist(), answers.overflow.tolist()
        for row, results in enumerate(zip(*columns, strict=True)):
            seen.append([])
            for score, corrected, overflow in zip(*results, strict=True):
                weights = named_weights(next(corrections)) if corrected else {}
                seen[-1].append(
                    {"score": score, "corrected": corrected, "overflow": overflow} | weights
                )
            if answers.predictions is not None:
                seen[-1][-1]["prediction"] = int(answers.predictions[row])
        return seen
