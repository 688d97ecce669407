"""Decides the order of the samples once, so that all models and circuits see the same."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from ..errors import InputError, check_choice
from ..formats import Array, hold_whole_numbers
from ..seeds import random_words

Order = Literal["given", "reversed", "shuffle", "random"]


@lru_cache(maxsize=2)
def _repeated(samples: int, direction: int, count: int) -> Array:
    """Return the sample indices of `count` passes, forwards (`direction` 1) or backwards (-1).

    The array is cached, so callers must not change it.
    """
    return np.tile(np.arange(samples)[::direction], count)


@dataclass(frozen=True)
class Schedule:
    """The order of the samples in each pass, and the limit on passes."""

    order: Order = "given"
    seed: int = 0
    max_passes: int = 100

    def __post_init__(self) -> None:
        hold_whole_numbers(self, "seed", "max_passes")
        check_choice("order", self.order, get_args(Order))
        if self.seed < 0:
            raise InputError(f"`seed` must be 0 or more, not {self.seed}.")
        if not 1 <= self.max_passes <= 10**9:
            raise InputError(f"`max_passes` must be from 1 to a billion, not {self.max_passes}.")

    @property
    def repeats(self) -> bool:
        """Whether every pass has the same order."""
        return self.order in ("given", "reversed")

    def passes(self, samples: int, first: int, count: int) -> Array:
        """Return the sample indices of `count` passes, end to end. `first` counts from 0."""
        if self.repeats:
            return _repeated(samples, 1 if self.order == "given" else -1, count)
        words = random_words(self.seed, "order", count * samples, skip=first * samples)
        if self.order == "random":
            return (words % np.uint64(samples)).astype(np.int64)
        return np.argsort(words.reshape(count, samples), axis=1, kind="stable").ravel()
