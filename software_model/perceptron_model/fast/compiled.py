"""Prepares the arrays and constants for the compiled training loops, and calls the right loop."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ..design import Design
from ..formats import Array
from . import branchless, loops, wide
from .loops import Constants, Results, Work

BRANCHLESS_FROM = 0.15
"""The share of corrected samples above which the loop without branches is the faster one."""


class Compiled(ABC):
    """The base of the classes that each run a compiled training loop and collect its results."""

    score_type: Any

    def run(self, work: Work, weights: Array, sums: Array | None) -> Results:
        """Run the samples of `work` from these `weights`, and return the scores and corrections.

        If there are `sums` for averaging, the weights after each sample are added to them in place.
        """
        count = len(work.order)
        rows = 1 + (count + branchless.LANES) * work.learn
        history = np.empty((rows, len(weights)), weights.dtype)
        history[0] = weights
        corrected, overflow = np.zeros((2, count), bool)
        scores: Array = np.empty(count, self.score_type)
        done, made = self._loop(work, Results(scores, corrected, overflow, history))
        if sums is not None:
            self._add_up(sums, corrected[:done], history)
        return Results(scores[:done], corrected[:done], overflow[:done], history[: made + 1])

    def _add_up(self, sums: Array, corrected: Array, history: Array) -> None:
        loops.sum_loop(sums, corrected, history)

    @abstractmethod
    def _loop(self, work: Work, out: Results) -> tuple[int, int]:
        """Train on `work`, put the answers in `out`, and count the samples and corrections."""


class CompiledFloat(Compiled):
    """Trains a perceptron in floating point, with a loop that is compiled for speed."""

    score_type = np.float64

    def __init__(self, design: Design, rate: float) -> None:
        rule, margin = design.rule, design.margin
        # Where the boundary itself counts as below the threshold, that is the next float up.
        negative = -margin if rule.corrects(-1, -margin) else math.nextafter(-margin, math.inf)
        positive = math.nextafter(margin, math.inf) if rule.corrects(1, margin) else margin
        self._constants = (negative, positive), rate, rate * rule.bias_input

    def _loop(self, work: Work, out: Results) -> tuple[int, int]:
        return loops.float_loop(work, out, *self._constants)


class CompiledFixed(Compiled):
    """Trains in fixed point with compiled loops, for designs whose numbers fit in 63 bits."""

    score_type = np.int64

    def __init__(self, design: Design) -> None:
        self._constants = _constants(design)
        narrow = max(design.score_format.bits, design.product_bits) < 32 and not design.plugboard
        self._branchless = narrow and design.features <= branchless.LANES
        self._share_corrected = 0.0
        self._padded: tuple[Array, Array] | None = None

    def _loop(self, work: Work, out: Results) -> tuple[int, int]:
        counts = None
        if self._branchless and work.learn and self._share_corrected >= BRANCHLESS_FROM:
            counts = self._without_branches(work, out)
        done, made = counts or loops.fixed_loop(work, out, self._constants)
        if work.learn:
            self._share_corrected = made / max(done, 1)
        return done, made

    def _without_branches(self, work: Work, out: Results) -> tuple[int, int] | None:
        """Train with the faster loop that has no `if`, and return its counts of samples and of
        corrections. Return None if a weight overflows, which that loop cannot handle.
        """
        if self._padded is None or self._padded[0] is not work.x:  # it reads past the last row
            self._padded = work.x, np.pad(work.x, ((0, branchless.LANES), (0, 0)))
        counts = branchless.branchless_loop(work._replace(x=self._padded[1]), out, self._constants)
        if counts is None:  # weights that overflow once will do so again
            self._branchless, out.corrected[:] = False, False
        return counts


class CompiledWide(Compiled):
    """Trains in fixed point with a compiled loop, for designs whose numbers need up to 127 bits."""

    score_type = np.dtype((np.int64, 2))

    def __init__(self, design: Design) -> None:
        plain = _constants(design)
        self._constants = plain._replace(
            thresholds=wide.to_words(plain.thresholds),
            rate=wide.to_words([plain.rate]),
            bias_step=wide.to_words([plain.bias_step]),
            half=wide.to_words([plain.half]),
        )
        self._narrow_steps = max(design.product_bits, design.weight_format.bits + 2) < 64

    def run(self, work: Work, weights: Array, sums: Array | None) -> Results:
        results = super().run(work, weights, sums)
        return results._replace(scores=wide.from_words(results.scores))

    def _add_up(self, sums: Array, corrected: Array, history: Array) -> None:
        # Each row of the history counts once for every sample after which it stood. The weights
        # are added up in two halves, neither of which can overflow int64.
        counts = np.bincount(corrected.cumsum())
        weights = history[: len(counts)].astype(np.int64)
        high, low = counts @ (weights >> 32), counts @ (weights & 0xFFFF_FFFF)
        sums += (high.astype(object) << 32) + low.astype(object)

    def _loop(self, work: Work, out: Results) -> tuple[int, int]:
        return wide.wide_loop(work, out, self._constants, self._narrow_steps)


def _constants(design: Design) -> Constants:
    """Collect the constants that the fixed-point loops need from a design."""
    bias_step, wrap = design.step(design.bias_input), design.overflow == "wrap"
    shift, high = design.input_format.fraction_bits, design.weight_format.high
    return Constants(design.thresholds, design.rate, bias_step, design.half, shift, high, wrap)
