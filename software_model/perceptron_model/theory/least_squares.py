"""Least squares with no negative unknowns, from which the widest margin is found.

The method is Lawson and Hanson's, from Solving Least Squares Problems (1974), chapter 23. SciPy has
a tuned version for large problems. This plain one is done before SciPy would have loaded, and runs
in a browser too.
"""

from __future__ import annotations

import numpy as np

from ..formats import Array


def nnls(matrix: Array, target: Array, maxiter: int) -> tuple[Array, float]:
    """Find the amounts, each 0 or more, of the matrix's columns whose sum is nearest to `target`.

    Return the amounts, and the distance that is left. At most `maxiter` columns are taken in.
    """
    amounts, distance = np.zeros(matrix.shape[1]), np.inf
    noise = 1e-14 * np.linalg.norm(matrix, axis=0).max()  # what rounding leaves of a gain of 0
    for _ in range(maxiter):
        used = amounts > 0
        # Only the directions in which the used columns cannot move the sum are left to gain from.
        directions = np.linalg.qr(matrix[:, used], "complete").Q[:, used.sum() :]
        gap = target @ directions
        distance, earlier = float(np.linalg.norm(gap)), distance
        gains = np.where(used, 0, matrix.T @ directions @ gap)
        if gains.max() <= noise * distance or distance >= earlier:
            break
        used[gains.argmax()] = True
        amounts = _best_amounts(matrix, target, amounts, used)
    return amounts, distance


def _best_amounts(matrix: Array, target: Array, amounts: Array, used: Array) -> Array:
    """Move `amounts` to the best ones for the `used` columns. One that falls to 0 is dropped."""
    while True:
        best = np.zeros_like(amounts)
        best[used] = np.linalg.lstsq(matrix[:, used], target)[0]
        falling = np.flatnonzero(best < 0)
        if not len(falling):
            return best
        shares = amounts[falling] / (amounts[falling] - best[falling])
        amounts = np.maximum(0, amounts + shares.min() * (best - amounts))
        used[falling[shares.argmin()]] = False
