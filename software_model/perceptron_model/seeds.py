"""The one source of random numbers, so that a seed means the same in every release."""

from __future__ import annotations

from typing import Literal, get_args

import numpy as np

from .errors import InputError
from .formats import Array

Purpose = Literal["order", "start", "wiring", "drawing", "holdout", "vectors", "folds"]


def random_words(seed: int, purpose: Purpose, count: int, skip: int = 0) -> Array:
    """Draw seeded 64-bit words, from a separate stream for each purpose.

    NumPy keeps this raw stream the same in every release, which it does not promise of its other
    generators.
    """
    if seed < 0:
        raise InputError(f"`seed` must be 0 or more, not {seed}.")
    generator = np.random.PCG64([seed, get_args(Purpose).index(purpose)])
    generator.advance(skip)
    return np.asarray(generator.random_raw(count))
