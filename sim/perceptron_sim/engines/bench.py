"""What every circuit engine shares: from a `Learner`'s calls to transfers on the ports."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from perceptron_model.design import Design
from perceptron_model.formats import Array, integer_type
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers, Learner

from ..ports.beats import unpack
from ..ports.steps import changed_from_reset


class Bench(Learner):
    """Drives the ports and reports only what it saw on them.

    Results are always taken at once. After a correction, and before the next sample, the bench
    reads the corrected units' weights.
    """

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self._table: tuple[Samples, Array] | None = None

    @abstractmethod
    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None: ...

    @abstractmethod
    def _read(self, addresses: list[int]) -> list[int]: ...

    def load(self, weights: Array) -> None:
        """Loads only the weights that a reset does not leave right, which tests the reset too."""
        self._reset_and_load(*changed_from_reset(self.design, weights))

    def read(self, *, sums: bool = False) -> Array:
        design = self.design
        values = self._read(design.addresses(sums=sums))
        return self._words(values, design.value_bits if sums else 64).reshape(design.shape)

    def _inputs(self, samples: Samples) -> Array:
        if self._table is None or self._table[0] is not samples:
            self._table = samples, self.design.input_format.quantize(samples.x)
        return self._table[1]

    @staticmethod
    def _words(values: Iterable[object], bits: int) -> Array:
        return np.array(values, dtype=integer_type(bits))

    def _answers(self, seen: Seen) -> Answers:
        design, units = self.design, self.design.responses
        bits = design.score_format.bits
        scores, predictions, corrected, overflow = zip(*seen.results, strict=True)
        return Answers(
            self._words([unpack(word, units, bits) for word in scores], bits),
            np.array([unpack(word, units, 1) for word in corrected], dtype=bool),
            np.array([unpack(word, units, 1) for word in overflow], dtype=bool),
            self._words(seen.values, 64).reshape(-1, design.features + 1),
            np.array(predictions, dtype=np.int64),
        )


@dataclass
class Seen:
    """Results as the words on their ports (score, prediction, corrected, overflow), and reads."""

    results: list[tuple[int, ...]] = field(default_factory=list)
    values: list[int] = field(default_factory=list)
