"""`Learner`: the one interface of both models, every simulated circuit and a board."""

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
    """What a learner said about some samples.

    `scores`, `corrected` and `overflow` have a row per sample and a column per response unit.
    `weights` has a row per correction, in that order: the corrected unit's weights afterwards.
    `predictions` come from a circuit's port; a model has none apart from its scores.
    """

    scores: Array
    corrected: Array
    overflow: Array
    weights: Array
    predictions: Array | None = None

    @staticmethod
    def side_by_side(units: Sequence[Answers]) -> Answers:
        """Join the answers of several response units to the same samples."""
        corrected = np.hstack([unit.corrected for unit in units])
        by_sample = np.argsort(np.nonzero(corrected.T)[1], kind="stable")
        return Answers(
            np.hstack([unit.scores for unit in units]),
            corrected,
            np.hstack([unit.overflow for unit in units]),
            np.concatenate([unit.weights for unit in units])[by_sample],
        )


class Learner(ABC):
    """Anything that holds weights and answers samples: a model, a simulated circuit or a board.

    Values are raw integers, unless it is `floating`.
    """

    name: str
    floating = False
    batch_size = 1 << 18
    """The most samples for one call. A slow learner asks for few, so that progress shows."""

    def __init__(self, design: Design) -> None:
        self.design = design

    @abstractmethod
    def load(self, weights: Array) -> None:
        """Start afresh from these weights, of the design's shape, with sums of zero."""

    @abstractmethod
    def read(self, *, sums: bool = False) -> Array:
        """Read the weights or, in a design that averages, their sums over all samples learned."""

    @abstractmethod
    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        """Answer the samples with the indices in `order`.

        With a `pass_length`, `order` is whole passes of that length. The learner then stops after
        the first pass without a correction, and is free to stop after an earlier one.
        """

    def skip_readback(self) -> None:  # noqa: B027
        """Tell the learner that, until the next load, nobody needs the weights after each
        correction.
        """

    def omit_weights(self) -> bool:
        """Ask for answers without `weights` until the next load. Return whether it agrees."""
        return False

    def close(self) -> None:  # noqa: B027
        """Release any process, port or file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Batch:
    """Some consecutive presentations, from number `first_step` on, and a learner's answers."""

    samples: Samples
    first_step: int
    order: Array
    answers: Answers

    @cached_property
    def corrections(self) -> Corrections:
        return self._rows(np.flatnonzero(self.answers.corrected), self.answers.weights)

    def presentations(self, before: Array, learner: Learner) -> Presentations:
        """Make a trace row for every sample and unit, starting from the weights `before`."""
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
            x = design.input_format.quantize(x)
        return Presentations(
            **vars(rows), inputs=x.repeat(units, axis=0), corrected=corrected.ravel().astype(bool)
        )

    def _rows(self, where: Array, weights: Array) -> Corrections:
        """Make trace rows for these answers, which are numbered by sample and then by unit."""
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
