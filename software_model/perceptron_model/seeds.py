"""The one source of random numbers, so that a seed means the same in every release."""

from __future__ import annotations

from typing import Literal, get_args

import numpy as np

from .errors import InputError
from .formats import Array

Purpose = Literal["order", "start", "wiring", "drawing", "holdout", "vectors", "folds"]


def random_words(seed: int, purpose: Purpose, count: int, skip: int = 0) -> Array:
    """Return `count` random 64-bit integers from a seed, after leaving out the first `skip`.

    Each `purpose` has a sequence of its own. The bits come straight from NumPy's PCG64 generator,
    which NumPy keeps the same in every release.
    """
    if seed < 0:
        raise InputError(f"`seed` must be 0 or more, not {seed}.")
    generator = np.random.PCG64([seed, get_args(Purpose).index(purpose)])
    generator.advance(skip)
    return np.asarray(generator.random_raw(count))
