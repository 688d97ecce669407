"""Choosing samples that train a design into its corner cases, if its weights cannot be loaded.

To overflow, the weights must grow. They change only on a misclassified sample, and one that is
badly misclassified shrinks them. So the samples chosen are only just on the wrong side. They first
make the weight vector long, and then turn it toward the limit.

Candidates are compared in floating point, and the chosen one is applied to the bit-exact model.
"""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np

from perceptron_model import fixed
from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.seeds import random_words
from perceptron_sim.testbench.corners import Corner, boundary_scores, mixed_values

MOST_SAMPLES, MOST_INPUT_WORDS = 4_000, 100_000
WANDERING_SAMPLES = 120
CHOICES, POOL_WORDS = 128, 1 << 13
LONG_ENOUGH, TURNING = 1.1, 3.0
"""Once |w|² passes LONG_ENOUGH, with the limit as 1, nearing the limit has the weight TURNING."""
PULLS = 0.0, 0.1, 0.3, 0.03
PATIENCE = 80
"""A limit is given up after this many samples that bring it no nearer."""

Limit = tuple[int, int]
"""One end of a weight's range: its index, and +1 for the top or -1 for the bottom."""


@dataclass(frozen=True)
class DirectedStimulus:
    """Runs of samples that reach a design's corner cases, and a note of those that they miss.

    Each run starts from the weights that a reset leaves.
    """

    corners: tuple[Corner, ...]
    limits_missed: tuple[Limit, ...]
    ties_missed: bool


@lru_cache(maxsize=4)
def steer(design: Design, start: tuple[int, ...]) -> DirectedStimulus:
    """Find runs of samples that lead a two-class perceptron to borderline scores and overflows.

    `start` holds its weights after a reset, as fixed-point integers.
    """
    inputs, scores = _Inputs.of(design), sorted(boundary_scores(design), key=abs)
    wanders = [_Walk(design, start, inputs, seed) for seed in (0, 1)]
    for first, walk in enumerate(wanders):
        walk.wander(list(product((first, 1 - first), scores)))
    limits = list(product(range(design.no_bias, design.features + 1), (1, -1)))
    pushes = _push_to_limits(design, start, inputs, limits)

    margin = Fraction(design.margin) * design.score_format.one
    ties = {(0, int(-margin)), (1, int(margin))} if margin.denominator == 1 else set()
    walks = wanders + pushes
    return DirectedStimulus(
        (
            *(walk.corner("ties and mixed inputs") for walk in wanders),
            *(walk.corner("weights driven toward their limits") for walk in pushes if walk.rows),
        ),
        tuple(limit for limit in limits if not any(limit in walk.overflowed for walk in walks)),
        any(all(tie not in walk.met for walk in walks) for tie in ties),
    )


def _push_to_limits(
    design: Design, start: tuple[int, ...], inputs: _Inputs, limits: list[Limit]
) -> list[_Walk]:
    """Find runs of samples that make the weights overflow at each of these `limits`.

    A limit is a weight's index and a direction. The first try continues the last run, and later
    tries start from a reset. Runs that fail are dropped, except that one is kept if all fail.
    """
    most, tried = min(MOST_SAMPLES, MOST_INPUT_WORDS // design.features), 0
    walks, failed = [_Walk(design, start, inputs, 0)], list[_Walk]()
    for limit in sorted(limits, key=lambda limit: limit[0] == 0):  # the bias is slowest to move
        for attempt, pull in enumerate(PULLS):
            if any(limit in walk.overflowed for walk in walks) or tried > 2 * most:
                break
            earlier = walks if attempt else walks[:-1]
            walk = _Walk(design, start, inputs, tried) if attempt else walks[-1].copy()
            tried += walk.push(limit, pull, most - sum(len(walk.rows) for walk in earlier))
            if limit in walk.overflowed:
                walks = [*earlier, walk]
            else:
                failed.append(walk)
    return walks if walks[-1].rows else failed[:1]  # large weights are worth a try too


@dataclass(frozen=True)
class _Inputs:
    """Two pools of input rows in fixed point: `mixed` values, and `large` ones, mostly extremes."""

    mixed: Array
    large: Array

    @staticmethod
    def of(design: Design) -> _Inputs:
        form, count = design.input_format, max(CHOICES, POOL_WORDS // design.features)
        mixed = mixed_values(form, (count, design.features), 0, 1)
        coins = random_words(0, "vectors", mixed.size).reshape(mixed.shape) % np.uint64(3)
        return _Inputs(mixed, np.choose(coins.astype(int), [mixed, form.low, form.high]))


class _Walk:
    """A run of samples from a reset, built one sample at a time beside the bit-exact model.

    `met` holds each sample's target and score, and `overflowed` the limits that were passed.
    """

    def __init__(self, design: Design, start: tuple[int, ...], inputs: _Inputs, seed: int) -> None:
        self._design, self._start, self._inputs = design, start, inputs
        self._weights, self._drawn = list(start), seed * 1_009
        self.rows: list[list[int]] = []
        self.met: set[tuple[int, int]] = set()
        self.overflowed: set[Limit] = set()
        self._targets: list[int] = []

    def copy(self) -> _Walk:
        other = copy(self)
        vars(other).update({k: copy(v) for k, v in vars(self).items() if isinstance(v, list | set)})
        return other

    def corner(self, about: str) -> Corner:
        """Return the run so far as a corner case with this description."""
        x = self._design.input_format.real(np.array(self.rows))
        samples = Samples(x, np.array(self._targets), ("0", "1"), source=about)
        return Corner(about, np.array([self._start]), samples)

    def wander(self, goals: list[tuple[int, int]]) -> None:
        """Add random samples, and hit each (target, score) in `goals` when the weights allow it."""
        mixed = self._inputs.mixed
        for coin in random_words(self._drawn, "vectors", WANDERING_SAMPLES).tolist():
            for target, score in (goal for goal in goals if goal not in self.met):
                x = self._aimed_at(score, mixed)
                x[-1] = 0  # which leaves just the bias
                if len(hits := np.flatnonzero(self._scores(x) == score)):
                    self._feed(x[hits[0]], target)
                    break
            else:
                self._feed(mixed[coin // 2 % len(mixed)], coin % 2)

    def push(self, limit: Limit, pull: float, most: int) -> int:
        """Add misclassified samples until a weight overflows at `limit`. Return the number of
        tries.

        The run may grow to `most` samples in all. At first, samples are chosen to lengthen the
        weight vector. `pull` is how much it also counts to move toward the limit.
        """
        design, (j, way) = self._design, limit
        reach, record = float(design.weight_format.high), np.full(2, -np.inf)
        tries = since = 0
        if j == 0:  # the bias's steps are the smallest, so each must count for more
            pull *= (design.input_format.high / design.input_format.one) ** 2 / 8
        while limit not in self.overflowed and since < PATIENCE:
            if len(self.rows) + self._fewest_samples(j, way) >= most:
                break
            x, targets, after = self._mistakes()
            tries, since = tries + 1, since + 1
            if not len(x):
                continue
            beyond = np.abs(after + 0.5) > reach + 0.5
            if (arrived := beyond[:, j] & (way * after[:, j] > 0)).any():
                best = int(np.argmax(arrived * (1 + np.abs(after[:, j]))))
                self._feed(x[best], targets[best])
                self._feed_extremes()
                continue
            # From here on, the limits are 1 and -1.
            now, after = np.array(self._weights, float) / reach, np.clip(after / reach, -1, 1)
            length, toward = (after**2).sum(axis=1), way * after[:, j]
            merit = length + max(pull, TURNING * ((now**2).sum() > LONG_ENOUGH)) * toward
            merit += since % 16 / 4 * ((after - now) ** 2).sum(axis=1)  # leave a dead end by leaps
            if design.overflow == "wrap":
                merit[beyond.any(axis=1)] = -np.inf
            best = int(np.argmax(merit))
            self._feed(x[best], targets[best])
            if (length[best] > record[0]) or (toward[best] > record[1]):
                record, since = np.maximum(record, [length[best], toward[best]]), 0
        return tries

    def _fewest_samples(self, j: int, way: int) -> float:
        """Return a lower bound on the samples needed to take weight j to its limit.

        `way` is +1 for the top and -1 for the bottom. One correction can add only so much to a
        weight, and only so much to |w|², as in the proof that a perceptron converges.
        """
        design, form = self._design, self._design.input_format
        reach, step = design.weight_format.high, max(1, design.step(max(form.high, -form.low)))
        margin = design.margin * design.weight_format.one
        gain = design.features * step**2 + design.rate**2 + 2 * design.rate * margin
        to_lengthen = (reach**2 - sum(w**2 for w in self._weights)) / gain
        return float(
            max(to_lengthen, (reach - way * self._weights[j]) / (step if j else design.rate))
        )

    def _mistakes(self) -> tuple[Array, Array, Array]:
        """Return candidate samples that would cause a correction, as inputs, targets and results.

        A result is the weights after that correction, before they are limited to their range.
        """
        design = self._design
        x = self._aimed_at(0, self._inputs.large)
        x, targets = np.vstack([x, x]), np.repeat([0, 1], len(x))
        wrong = (self._scores(x) >= np.array(design.thresholds, float)[targets]) != targets
        x, targets = x[wrong], targets[wrong]
        whole = np.column_stack([np.full(len(x), design.bias_input), x]).astype(float)
        steps = np.floor((whole * design.rate + design.half) / design.input_format.one)
        return x, targets, np.array(self._weights, float) + (2 * targets[:, None] - 1) * steps

    def _aimed_at(self, score: int, pool: Array) -> Array:
        """Take input rows from `pool`, and adjust one input in most rows to get near `score`."""
        form, weights = self._design.input_format, np.array(self._weights[1:], float)
        self._drawn += CHOICES + 1
        x = pool[(self._drawn + np.arange(CHOICES)) % len(pool)]
        if len(usable := np.flatnonzero(weights)):
            rows = np.arange(CHOICES // 8, CHOICES)
            j = usable[(rows + self._drawn) % len(usable)]
            exact = x[rows, j] + (score - self._scores(x[rows])) / weights[j]
            x[rows, j] = np.clip(np.rint(exact), form.low, form.high)
        return np.asarray(x)

    def _scores(self, x: Array) -> Array:
        """Return the score of each row of inputs under the present weights, as floats."""
        bias, *weights = map(float, self._weights)
        return np.asarray((x * np.array(weights)).sum(axis=1) + bias * self._design.bias_input)

    def _feed_extremes(self) -> None:
        """Add two samples with the highest and the lowest score that these weights can give."""
        form = self._design.input_format
        for target in (1, 0):
            x = [form.high if (w > 0) == target else form.low for w in self._weights[1:]]
            self._feed(np.array(x), target)

    def _feed(self, inputs: Array, target: int) -> None:
        """Add one sample to the run, and let the bit-exact model learn it."""
        design, y = self._design, 1 if target else -1
        x = [design.bias_input, *inputs.tolist()]
        (answer,) = fixed.learn(self._weights, [(x, y)], design.rule, design.arithmetic)
        if answer.overflow:
            for j, xj in enumerate(x):
                total = self._weights[j] + y * design.step(xj)
                if total != answer.weights[j]:
                    self.overflowed.add((j, 1 if total > 0 else -1))
        self._weights = answer.weights
        self.rows.append(x[1:])
        self._targets.append(int(target))
        self.met.add((int(target), answer.score))
