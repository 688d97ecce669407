"""Exact arithmetic on whole tables of floats, through Python's integers."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from ..formats import Array

BLOCK_VALUES = 1 << 18


def binary_integers(values: Array) -> tuple[Array, int]:
    """Convert floats exactly to fractions. Return the numerators, and their one denominator."""
    mantissas, exponents = np.frexp(np.asarray(values, dtype=np.float64))
    whole = np.ldexp(mantissas, 53).astype(np.int64)
    spare = np.frexp(whole & -whole)[1] - 1  # trailing zero bits
    powers = np.where(whole == 0, 0, exponents - 53 + spare)
    shift = -min(0, int(powers.min(initial=0)))
    odd = whole >> np.maximum(spare, 0)
    return odd.astype(object) << (powers + shift).astype(object), 1 << shift


def weighted_sum(counts: Array, values: Array) -> Array:
    """Return the sum of counts[i] * values[i] over all rows i, in exact fractions."""
    total = np.full(values.shape[1], Fraction(0), dtype=object)
    rows = max(1, BLOCK_VALUES // values.shape[1])
    for first in range(0, len(values), rows):
        numbers, one = binary_integers(values[first : first + rows])
        total += counts[first : first + rows].astype(object) @ numbers * Fraction(1, one)
    return total


def fractions(values: Array) -> Array:
    """Convert a row of floats to exact fractions."""
    return np.array([Fraction(value) for value in values.tolist()], dtype=object)
