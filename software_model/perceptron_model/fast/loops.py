"""The training loops of `floating.py` and `fixed.py`, rewritten for the Numba compiler.

Each loop trains one perceptron: it takes `Work` and fills in `Results`. It stops after a pass with
no correction, and returns the counts of samples and of corrections.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from numba import njit
from numpy import uintp  # an unsigned index spares the test for a negative one

from ..formats import Array


class Work(NamedTuple):
    """The samples that a compiled loop is to run.

    `x` has a row of inputs for each sample, with no bias input, and `positive` marks the positive
    ones. `order` lists the rows to present, in passes of `pass_length`.
    """

    x: Array
    positive: Array
    order: Array
    learn: bool
    pass_length: int


class Results(NamedTuple):
    """The arrays that a compiled training loop fills in, such as each sample's score.

    `history` holds the start weights in its first row, and then the weights after each correction.
    """

    scores: Array
    corrected: Array
    overflow: Array
    history: Array


class Constants(NamedTuple):
    """The fixed-point integers that a compiled loop needs for the learning rule.

    A correction moves a weight by (rate * x + half) >> shift, and the bias by `bias_step`.
    `thresholds` are the two scores that decide on a correction. `high` is the highest weight.
    """

    thresholds: Any
    rate: Any
    bias_step: Any
    half: Any
    shift: int
    high: int
    wrap: bool


@njit(cache=True, nogil=True)  # without fast-math, no operation is fused or reordered
def float_loop(
    work: Work, results: Results, thresholds: tuple[float, float], rate: float, bias_step: float
) -> tuple[int, int]:
    """Train in floating point, and return the counts of samples and of corrections.

    A negative sample is corrected if its score is at least `thresholds[0]`, and a positive one if
    its score is below `thresholds[1]`. `bias_step` is how far a correction moves the bias.
    """
    x, positive, order, learn, pass_length = work
    scores, corrected, _, history = results
    bias, w = history[0, 0], history[0, 1:].copy()
    made = 0
    for start in range(0, len(order), pass_length):
        made_before = made
        for t in range(start, start + pass_length):
            i = uintp(order[t])
            score = 0.0
            for j in range(len(w)):
                score += w[j] * x[i, j]
            scores[t] = score = score + bias
            if (score >= thresholds[int(positive[i])]) == positive[i] or not learn:
                continue
            made += 1
            corrected[t] = True
            y = 1 if positive[i] else -1
            history[made, 0] = bias = bias + y * bias_step
            for j in range(len(w)):
                history[made, j + 1] = w[j] = w[j] + y * rate * x[i, j]
        if made == made_before:
            return start + pass_length, made
    return len(order), made


@njit(cache=True, nogil=True)
def fixed_loop(work: Work, results: Results, constants: Constants) -> tuple[int, int]:
    """Train in fixed point, and return the counts of samples and of corrections.

    Every score and sum must fit in 63 bits.
    """
    x, positive, order, learn, pass_length = work
    scores, corrected, overflow, history = results
    thresholds, rate, bias_step, half, shift, high, wrap = constants
    low = -high - 1
    shift &= 63  # so that the compiler need not allow for a longer shift
    mask = high - low
    threshold, more_if_positive = thresholds[0], thresholds[1] - thresholds[0]
    bias, w = history[0, 0] + 0, history[0, 1:].copy()
    made = 0
    for start in range(0, len(order), pass_length):
        made_before = made
        for step in range(start, start + pass_length):
            t = uintp(step)
            i = uintp(order[t])
            score = bias << shift
            for j in range(len(w)):
                score += w[j] * x[i, j]
            scores[t] = score
            if (score < threshold + more_if_positive * positive[i]) != positive[i] or not learn:
                continue
            made += 1
            y, row = 2 * int(positive[i]) - 1, uintp(made)
            corrected[t] = True
            # A sum is out of range exactly when, less `low`, it has a bit outside the mask.
            bias += y * bias_step
            spill = bias - low
            history[row, 0] = bias
            for j in range(len(w)):
                total = w[j] + y * ((rate * x[i, j] + half) >> shift)
                spill |= total - low
                w[j] = history[row, j + 1] = total
            if spill & ~mask:  # rare, so the limits are applied in a second go
                overflow[t] = True
                for j in range(len(w) + 1):
                    change = (rate * x[i, j - 1] + half) >> shift if j else bias_step
                    total = history[made - 1, j] + y * change
                    limited = ((total - low) & mask) + low if wrap else min(max(total, low), high)
                    history[row, j] = limited
                bias = history[row, 0]
                for j in range(len(w)):
                    w[j] = history[row, j + 1]
        if made == made_before:
            return start + pass_length, made
    return len(order), made


@njit(cache=True, nogil=True)
def sum_loop(sums: Array, corrected: Array, history: Array) -> None:
    """Add the weights as they stand after each sample to `sums`, for averaging.

    `corrected` marks the corrected samples. `history` holds the start weights, and then the weights
    after each correction.
    """
    made = 0
    for t in range(len(corrected)):
        made += int(corrected[t])
        for j in range(len(sums)):
            sums[j] += history[made, j]
