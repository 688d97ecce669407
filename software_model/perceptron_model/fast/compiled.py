"""The arrays and constants that the compiled loops need, and the choice between them."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from ..design import Design
from ..formats import Array
from . import branchless, loops, wide

BRANCHLESS_FROM = 0.15
"""The share of corrected samples above which the loop without branches is the faster one."""


class Work(NamedTuple):
    """The rows of `x` to present, in passes of `pass_length`, and which rows are positive."""

    x: Array
    positive: Array
    order: Array
    learn: bool
    pass_length: int


class Results(NamedTuple):
    """An entry for each sample. `history` has the weights at first, and after each correction."""

    scores: Array
    corrected: Array
    overflow: Array
    history: Array


class Compiled(ABC):
    score_type: Any

    def run(self, work: Work, weights: Array, sums: Array | None) -> Results:
        """Do the work from these weights, and add to the `sums` in place."""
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
        """Fill `out`, and return the samples answered and the corrections made."""


class CompiledFloat(Compiled):
    score_type = np.float64

    def __init__(self, design: Design, rate: float) -> None:
        rule, margin = design.rule, design.margin
        # Where the boundary itself counts as below the threshold, that is the next float up.
        negative = -margin if rule.corrects(-1, -margin) else math.nextafter(-margin, math.inf)
        positive = math.nextafter(margin, math.inf) if rule.corrects(1, margin) else margin
        self._constants = (negative, positive), rate, rate * rule.bias_input

    def _loop(self, work: Work, out: Results) -> tuple[int, int]:
        return loops.float_loop(*work, out.scores, out.corrected, out.history, *self._constants)


class CompiledFixed(Compiled):
    score_type = np.int64

    def __init__(self, design: Design) -> None:
        self._wrap = design.overflow == "wrap"
        self._constants = (
            design.thresholds,
            design.rate,
            design.step(design.bias_input),
            design.half,
            design.input_format.fraction_bits,
            design.weight_format.high,
        )
        narrow = max(design.score_format.bits, design.product_bits) < 32 and not design.plugboard
        self._branchless = narrow and design.features <= branchless.LANES
        self._share_corrected = 0.0
        self._padded: tuple[Array, Array] | None = None

    def _loop(self, work: Work, out: Results) -> tuple[int, int]:
        counts = None
        if self._branchless and work.learn and self._share_corrected >= BRANCHLESS_FROM:
            counts = self._without_branches(work, out)
        arguments: Any = *work, *out, *self._constants, self._wrap
        done, made = counts or loops.fixed_loop(*arguments)
        if work.learn:
            self._share_corrected = made / max(done, 1)
        return done, made

    def _without_branches(self, work: Work, out: Results) -> tuple[int, int] | None:
        if self._padded is None or self._padded[0] is not work.x:  # it reads past the last row
            self._padded = work.x, np.pad(work.x, ((0, branchless.LANES), (0, 0)))
        counts = branchless.branchless_loop(
            self._padded[1],
            work.positive,
            work.order,
            work.pass_length,
            out.scores,
            out.corrected,
            out.history,
            *self._constants,
        )
        if counts is None:  # weights that overflow once will do so again
            self._branchless, out.corrected[:] = False, False
        return counts


class CompiledWide(Compiled):
    """For the designs whose numbers are too wide for `CompiledFixed`."""

    score_type = np.dtype((np.int64, 2))

    def __init__(self, design: Design) -> None:
        self._constants = (
            wide.to_words(design.thresholds),
            wide.to_words([design.rate, design.step(design.bias_input), design.half]),
            design.input_format.fraction_bits,
            design.weight_format.high,
            design.overflow == "wrap",
            max(design.product_bits, design.weight_format.bits + 2) < 64,
        )

    def run(self, work: Work, weights: Array, sums: Array | None) -> Results:
        results = super().run(work, weights, sums)
        return results._replace(scores=wide.from_words(results.scores))

    def _add_up(self, sums: Array, corrected: Array, history: Array) -> None:
        sums += wide.from_words(wide.wide_sum_loop(corrected, history))

    def _loop(self, work: Work, out: Results) -> tuple[int, int]:
        arguments: Any = *work, *out, *self._constants
        return wide.wide_loop(*arguments)
