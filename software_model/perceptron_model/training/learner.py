"""`Learner`: the one interface of both models, every simulated circuit and a board."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..design import Design
from ..formats import Array
from ..samples import Samples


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
