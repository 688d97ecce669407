"""Choosing samples that train a design into its corner cases, if its weights cannot be loaded.

To overflow, the weights must grow. They change only on a misclassified sample, and one that is
badly misclassified shrinks them. So the samples chosen are only just on the wrong side. They first
make the weight vector long, and then turn it toward the limit.

Candidates are compared in floating point, and the chosen one is applied to the bit-exact model.
"""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np

from perceptron_model import fixed
from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.seeds import random_words
from perceptron_sim.testbench.corners import Corner, boundary_scores, mixed_values, raw_samples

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
    """Sequences of training samples that drive a perceptron into ties and overflows.

    They test a design whose weights cannot be loaded, so each starts from a reset. `limits_missed`
    and `ties_missed` tell of the overflows and ties for which no sequence was found.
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


def near_the_line(design: Design, weights: tuple[int, ...]) -> Corner:
    """Make samples for a design that only predicts: of all sizes, and with scores at and near 0."""
    inputs = _Inputs.of(design)
    walk = _Walk(design, weights, inputs, 0)
    near = [walk.aimed_at(score, inputs.mixed) for score in (-1, 0, 1)]
    rows = np.vstack([*near, inputs.large[:CHOICES], *walk.extremes()])
    return Corner(
        "scores near 0, and large ones",
        np.array([weights]),
        raw_samples(design, rows, [0] * len(rows)),
    )


def _push_to_limits(
    design: Design, start: tuple[int, ...], inputs: _Inputs, limits: list[Limit]
) -> list[_Walk]:
    """Find sequences of training samples that make the weights overflow.

    Each of the `limits` asks for one overflow, as a weight's index and +1 (upward) or -1
    (downward).
    """
    most, tried = min(MOST_SAMPLES, MOST_INPUT_WORDS // design.features), 0
    walks, failed = [_Walk(design, start, inputs, 0)], list[_Walk]()
    for limit in sorted(limits, key=lambda limit: limit[0] == 0):  # the bias is slowest to move
        for attempt, pull in enumerate(PULLS):
            if any(limit in walk.overflowed for walk in walks) or tried > 2 * most:
                break
            # The first try continues the last run, and later tries start from a reset.
            earlier = walks if attempt else walks[:-1]
            walk = _Walk(design, start, inputs, tried) if attempt else walks[-1].copy()
            tried += walk.push(limit, pull, most - sum(len(walk.rows) for walk in earlier))
            if limit in walk.overflowed:
                walks = [*earlier, walk]
            else:
                failed.append(walk)
    # Runs that fail are dropped, except that one is kept if all fail.
    return walks if walks[-1].rows else failed[:1]  # large weights are worth a try too


@dataclass(frozen=True)
class _Inputs:
    """Random fixed-point input vectors, from which test samples are picked.

    Those in `mixed` have values of all sizes. Most values in `large` are the highest or the lowest
    possible.
    """

    mixed: Array
    large: Array

    @staticmethod
    def of(design: Design) -> _Inputs:
        form, count = design.input_format, max(CHOICES, POOL_WORDS // design.features)
        mixed = mixed_values(form, (count, design.features), 0, 1)
        coins = random_words(0, "vectors", mixed.size).reshape(mixed.shape) % np.uint64(3)
        return _Inputs(mixed, np.choose(coins.astype(int), [mixed, form.low, form.high]))


class _Walk:
    """A sequence of test samples under construction, and the weights that training on it gives.

    `met` holds the (target, score) pairs that have occurred. `overflowed` holds the index and the
    direction of each weight that has overflowed.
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
        """Return the samples chosen so far as a corner case to test, described by `about`."""
        samples = raw_samples(self._design, self.rows, self._targets, about)
        return Corner(about, np.array([self._start]), samples)

    def wander(self, goals: list[tuple[int, int]]) -> None:
        """Extend the sequence of test samples, trying to produce each (target, score) in `goals`.

        Whenever no input is found that gives a wanted score, a random sample is added instead.
        """
        mixed = self._inputs.mixed
        for coin in random_words(self._drawn, "vectors", WANDERING_SAMPLES).tolist():
            for target, score in (goal for goal in goals if goal not in self.met):
                x = self.aimed_at(score, mixed)
                x[-1] = self._design.input_format.limit(0)  # where that is 0, just the bias counts
                if len(hits := np.flatnonzero(self._scores(x) == score)):
                    self._feed(x[hits[0]], target)
                    break
            else:
                self._feed(mixed[coin // 2 % len(mixed)], coin % 2)

    def push(self, limit: Limit, pull: float, most: int) -> int:
        """Add misclassified samples until one weight overflows, and return the number of tries.

        `limit` holds that weight's index and the direction. The search gives up at `most` samples
        in all. The higher `pull` is, the more it prefers samples that move that weight to samples
        that enlarge all of the weights.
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
                for target, extreme in zip((1, 0), self.extremes(), strict=True):
                    self._feed(extreme, target)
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
        """Return a lower bound on the number of samples needed to make weight j overflow.

        `way` is +1 for an overflow upward, and -1 for one downward.
        """
        # One correction can add only so much to a weight, and only so much to |w|², as in the proof
        # that a perceptron converges.
        design, form = self._design, self._design.input_format
        reach, step = design.weight_format.high, max(1, design.step(max(form.high, -form.low)))
        margin = design.margin * design.weight_format.one
        gain = design.features * step**2 + design.rate**2 + 2 * design.rate * margin
        to_lengthen = (reach**2 - sum(w**2 for w in self._weights)) / gain
        return float(
            max(to_lengthen, (reach - way * self._weights[j]) / (step if j else design.rate))
        )

    def _mistakes(self) -> tuple[Array, Array, Array]:
        """Make up some samples that the current weights get wrong, to choose the next one from.

        Return three arrays: their inputs, their targets, and the weights that each one's correction
        would give if nothing overflowed.
        """
        design = self._design
        x = self.aimed_at(0, self._inputs.large)
        x, targets = np.vstack([x, x]), np.repeat([0, 1], len(x))
        wrong = (self._scores(x) >= np.array(design.thresholds, float)[targets]) != targets
        x, targets = x[wrong], targets[wrong]
        whole = np.column_stack([np.full(len(x), design.bias_input), x]).astype(float)
        steps = np.floor((whole * design.rate + design.half) / design.input_format.one)
        return x, targets, np.array(self._weights, float) + (2 * targets[:, None] - 1) * steps

    def aimed_at(self, score: int, pool: Array) -> Array:
        """Return input vectors from `pool`, most with one input changed to score near `score`."""
        form, weights = self._design.input_format, np.array(self._weights[1:], float)
        self._drawn += CHOICES + 1
        x = pool[(self._drawn + np.arange(CHOICES)) % len(pool)]
        if len(usable := np.flatnonzero(weights)):
            rows = np.arange(CHOICES // 8, CHOICES)
            j = usable[(rows + self._drawn) % len(usable)]
            exact = x[rows, j] + (score - self._scores(x[rows])) / weights[j]
            x[rows, j] = form.quantize(form.real(exact))
        return np.asarray(x)

    def _scores(self, x: Array) -> Array:
        """Return the score of each row of inputs under the present weights, as floats."""
        bias, *weights = map(float, self._weights)
        return np.asarray((x * np.array(weights)).sum(axis=1) + bias * self._design.bias_input)

    def extremes(self) -> Iterator[Array]:
        """Yield the inputs with the highest score that the weights can give, then the lowest."""
        form = self._design.input_format
        for is_high in (True, False):
            yield np.array(
                [form.high if (w > 0) == is_high else form.low for w in self._weights[1:]]
            )

    def _feed(self, inputs: Array, target: int) -> None:
        """Add one sample to the run, and let the bit-exact model learn it."""
        design, y = self._design, 1 if target else -1
        held = design.raw_inputs(design.input_format.real(inputs))  # a scaling may miss some inputs
        x = [design.bias_input, *held.tolist()]
        (answer,) = fixed.learn(self._weights, [(x, y)], design.rule, design.arithmetic)
        if answer.overflow:
            for j, xj in enumerate(x):
                total = self._weights[j] + y * design.step(xj)
                if total != answer.weights[j]:
                    self.overflowed.add((j, 1 if total > 0 else -1))
        self._weights = answer.weights
        self.rows.append(inputs.tolist())
        self._targets.append(int(target))
        self.met.add((int(target), answer.score))
