"""`Learner`: the interface through which training drives a software model, a circuit or a board."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..design import Design
from ..formats import Array
from ..samples import Samples
from ..trace import Corrections, Presentations


@dataclass(frozen=True)
class Answers:
    """The scores and corrections that a model or a circuit gave for some samples.

    `scores`, `corrected` and `overflow` have a row per sample, and a column per perceptron (with
    several classes, each has its own). `weights` has a row per correction, in the same order: that
    perceptron's weights afterwards. `predictions` are the classes that a circuit put out, and are
    None for a software model.
    """

    scores: Array
    corrected: Array
    overflow: Array
    weights: Array
    predictions: Array | None = None

    @staticmethod
    def side_by_side(units: Sequence[Answers]) -> Answers:
        """Join the results that each class's perceptron gave for the same samples."""
        corrected = np.hstack([unit.corrected for unit in units])
        by_sample = np.argsort(np.nonzero(corrected.T)[1], kind="stable")
        return Answers(
            np.hstack([unit.scores for unit in units]),
            corrected,
            np.hstack([unit.overflow for unit in units]),
            np.concatenate([unit.weights for unit in units])[by_sample],
        )


class Learner(ABC):
    """Anything that holds weights and can be trained: a model, a simulated circuit or a board.

    Its weights and scores are fixed-point integers, or floats if `floating` is true.
    """

    name: str
    floating = False
    batch_size = 1 << 18
    """The most samples for one call. A slow learner asks for few, so that progress shows."""

    def __init__(self, design: Design) -> None:
        self.design = design

    @abstractmethod
    def load(self, weights: Array) -> None:
        """Start afresh from these weights, a row per perceptron, and clear any averaging sums."""

    @abstractmethod
    def read(self, *, sums: bool = False) -> Array:
        """Read the weights or, in a design that averages, their sums over all samples learned."""

    @abstractmethod
    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        """Score the samples whose indices are in `order` and, with `learn`, correct the weights.

        If `pass_length` is not 0, `order` holds several passes of that many samples. The call may
        then stop early, at the end of any pass. It always stops after a pass with no correction.
        """

    def skip_readback(self) -> None:  # noqa: B027
        """Tell the learner that it need not read its weights back after each correction.

        This lasts until weights are next loaded.
        """

    def omit_weights(self) -> bool:
        """Ask that results leave out the weights after each correction, to save time.

        Return whether they will. The request lasts until weights are next loaded.
        """
        return False

    def close(self) -> None:  # noqa: B027
        """Release any process, port or file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Batch:
    """A stretch of training: which samples were presented, in what `order`, and the results.

    `first_step` is how many samples the run had presented before.
    """

    samples: Samples
    first_step: int
    order: Array
    answers: Answers

    @cached_property
    def corrections(self) -> Corrections:
        return self._rows(np.flatnonzero(self.answers.corrected), self.answers.weights)

    def presentations(self, before: Array, learner: Learner) -> Presentations:
        """Make this batch's rows for a trace that lists every sample, corrected or not.

        `before` holds the weights at the start of the batch.
        """
        corrected, design = self.answers.corrected, learner.design
        units = design.responses
        # A unit's weights are those after its latest correction, or else those from before.
        history = np.concatenate([before, self.answers.weights])
        own = np.where(corrected, corrected.cumsum().reshape(-1, units) + units - 1, range(units))
        latest = np.maximum.accumulate(own).ravel()
        rows = self._rows(np.arange(corrected.size), history[latest])
        x = self.samples.x[self.order]
        if design.plugboard:
            x = design.plugboard.respond(x)
        elif not learner.floating:
            x = design.raw_inputs(x)
        return Presentations(
            **vars(rows), inputs=x.repeat(units, axis=0), corrected=corrected.ravel().astype(bool)
        )

    def _rows(self, where: Array, weights: Array) -> Corrections:
        """Make trace rows for some of this batch's results, each with its row of `weights`.

        `where` picks the results, by their indices in the flattened array of scores.
        """
        answers, units = self.answers, self.samples.responses
        rows, responses = np.divmod(where, units)
        steps, indices = rows + self.first_step, self.order[rows]
        positive = self.samples.targets[indices] == (1 if units == 1 else responses)
        return Corrections(
            steps,
            steps // len(self.samples) + 1,
            indices + 1,
            responses,
            np.where(positive, 1, -1),
            answers.scores.ravel()[where],
            weights,
            answers.overflow.ravel()[where],
        )
