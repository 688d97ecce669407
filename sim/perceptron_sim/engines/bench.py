"""The base class for training a circuit through its ports, in a simulator or on a board."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from perceptron_model.design import Design
from perceptron_model.formats import Array, integer_type
from perceptron_model.training.learner import Answers, Learner

from ..ports.beats import unpack
from ..ports.steps import changed_from_reset


@dataclass
class ObservedSteps:
    """The outputs that were seen on a circuit's ports while it was driven.

    Each of the `results` holds the words of score, prediction, corrected and overflow. `values` are
    the weights that were read, one after another.
    """

    results: list[tuple[int, ...]] = field(default_factory=list)
    values: list[int] = field(default_factory=list)


class Bench(Learner):
    """The base class that trains a circuit through its ports, and reports only what it sees there.

    It sends a sample and takes the result. After a correction it reads the changed weights, before
    it sends the next sample. Subclasses do this in a simulator or on a board.
    """

    def __init__(self, design: Design, *, can_omit: bool = False) -> None:
        super().__init__(design)
        self._resources = ExitStack()  # whatever a subclass puts here is released on closing
        # With `can_omit`, `omit_weights` turns off the reads after each correction.
        self._can_omit, self._omits = can_omit, False

    @abstractmethod
    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        """Reset the circuit, and then load each value, a fixed-point integer, at its address."""

    @abstractmethod
    def _read(self, addresses: list[int]) -> list[int]:
        """Return the fixed-point integer at each address of the weight port."""

    def close(self) -> None:
        self._resources.close()

    def __exit__(self, *failure: Any) -> None:
        self._resources.__exit__(*failure)  # so that a run that failed leaves no waveform

    def load(self, weights: Array) -> None:
        """Reset the circuit, and then load each weight that differs from its reset value."""
        self._omits = False
        # Relying on the reset for the other weights also tests it.
        self._reset_and_load(*changed_from_reset(self.design, weights))

    def read(self, *, sums: bool = False) -> Array:
        design = self.design
        kind = integer_type(design.value_bits) if sums else np.int64
        return np.array(self._read(design.addresses(sums=sums)), kind).reshape(design.shape)

    def omit_weights(self) -> bool:
        self._omits = self._can_omit
        return self._omits

    def _answers(self, observed: ObservedSteps) -> Answers:
        """Decode the circuit's raw outputs into arrays of scores, flags and weights."""
        units, bits = self.design.responses, self.design.score_format.bits
        scores, predictions, corrected, overflow = zip(*observed.results, strict=True)
        return Answers(
            np.array([unpack(word, units, bits) for word in scores], integer_type(bits)),
            np.array([unpack(word, units, 1) for word in corrected], bool),
            np.array([unpack(word, units, 1) for word in overflow], bool),
            np.array(observed.values, np.int64).reshape(-1, self.design.features + 1),
            np.array(predictions, np.int64),
        )
