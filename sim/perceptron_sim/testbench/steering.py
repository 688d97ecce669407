"""Corner values for a design whose weights cannot be loaded: reaching them by the samples alone.

Only a mistake moves the weights, and one that is wrong by much makes them shorter. So the way to a
limit is by samples that are only just wrong. They first lengthen the weights, and then turn them
toward the limit. Floats choose each sample, and the bit-exact model says what it does.
"""

from __future__ import annotations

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

from .corners import Corner, mixed_values
from .thresholds import telling_scores

MOST_SAMPLES, MOST_INPUT_WORDS = 4_000, 100_000
WANDERING_SAMPLES = 120
CHOICES, POOL_WORDS = 256, 1 << 16
PATIENCE = 150
"""After so many samples that bring a limit no nearer, it is given up."""

Limit = tuple[int, int]
"""A weight's index, and +1 for the top of its range or -1 for the bottom."""


@dataclass(frozen=True)
class Steering:
    """Each corner starts from the weights that a reset leaves."""

    corners: tuple[Corner, ...]
    limits_missed: tuple[Limit, ...]
    ties_missed: bool


@lru_cache(maxsize=4)
def steer(design: Design, start: tuple[int, ...]) -> Steering:
    """For one response unit that wakes up with the raw weights `start`."""
    walks = [_Walk(design, start, seed) for seed in range(3)]
    for first, walk in enumerate(walks[:2]):
        walk.wander(list(product((first, 1 - first), sorted(telling_scores(design), key=abs))))
    limits = list(product(range(design.no_bias, design.features + 1), (1, -1)))
    for limit in limits:
        walks[2].push(limit)

    margin = Fraction(design.margin) * design.score_format.one
    ties = {(0, -margin), (1, margin)} if margin.denominator == 1 else set()
    about = ["ties and mixed inputs"] * 2 + ["weights driven to their limits"]
    return Steering(
        tuple(walk.corner(text) for walk, text in zip(walks, about, strict=True) if walk.rows),
        tuple(limit for limit in limits if not any(limit in walk.overflowed for walk in walks)),
        any(all(tie not in walk.met for walk in walks) for tie in ties),
    )


class _Walk:
    """Samples from a reset on. `met` holds each one's target and score."""

    def __init__(self, design: Design, start: tuple[int, ...], seed: int) -> None:
        self._design, self._start, self._seed, self._weights = design, start, seed, list(start)
        self._most = min(MOST_SAMPLES, MOST_INPUT_WORDS // design.features)
        self.rows: list[list[int]] = []
        self.met: set[tuple[int, int]] = set()
        self.overflowed: set[Limit] = set()
        self._targets: list[int] = []

        form, shape = design.input_format, (POOL_WORDS // design.features, design.features)
        self._mixed = mixed_values(form, shape, seed, 1)
        coins = random_words(seed, "vectors", self._mixed.size).reshape(shape) % np.uint64(4)
        self._large = np.where(coins == 0, self._mixed, np.where(coins == 1, form.low, form.high))
        if form.signed:
            self._large[1::2] = ~self._large[1::2]
        self._drawn = 0

    def corner(self, about: str) -> Corner:
        x = self._design.input_format.real(np.array(self.rows))
        samples = Samples(x, np.array(self._targets), ("0", "1"), source=about)
        return Corner(about, np.array([self._start]), samples)

    def wander(self, goals: list[tuple[int, int]]) -> None:
        """Mixed samples and, whenever the weights allow, one with a wanted target and score."""
        for count in range(min(WANDERING_SAMPLES, self._most)):
            for target, score in (goal for goal in goals if goal not in self.met):
                x = self._aimed_at(score, self._mixed)
                x[-1] = 0  # which leaves just the bias
                if len(hits := np.flatnonzero(self._scores(x) == score)):
                    self._feed(x[hits[0]], target)
                    break
            else:
                x = self._mixed[count % len(self._mixed)]
                self._feed(x, int(random_words(self._seed, "vectors", 1, count)[0] >> 9) & 1)

    def push(self, limit: Limit) -> None:
        """Mistakes that take one weight past a limit, if such can be found."""
        design, (j, way) = self._design, limit
        reach = float(design.weight_format.high)
        if self._fewest_samples(reach) > self._most:
            return
        record, since = np.full(2, -np.inf), 0
        while limit not in self.overflowed and len(self.rows) < self._most and since < PATIENCE:
            x, targets, after = self._mistakes()
            if not len(x):
                since += 10
                continue
            beyond = np.abs(after + 0.5) > reach + 0.5
            if (arrived := beyond[:, j] & (way * after[:, j] > 0)).any():
                best = int(np.argmax(arrived * (1 + np.abs(after[:, j]))))
                self._feed(x[best], targets[best])
                self._feed_extremes()
                since += 1
                continue
            wraps = beyond.any(axis=1) & (design.overflow == "wrap")
            after = np.clip(after, -reach, reach) / reach
            length, toward = (after**2).sum(axis=1), way * after[:, j]
            turning = sum((w / reach) ** 2 for w in self._weights) > 1.1 + since / PATIENCE / 2
            best = int(np.argmax(length + (2.0 if turning else 0.0) * toward - 9 * wraps))
            self._feed(x[best], targets[best])
            now = np.array([length[best], toward[best]])
            since = 0 if (now > record).any() else since + 1
            record = np.maximum(record, now)

    def _fewest_samples(self, reach: float) -> float:
        """As in the proof of the mistake bound, a correction adds only so much to |w|²."""
        design, form = self._design, self._design.input_format
        step = design.step(max(form.high, -form.low))
        margin = design.margin * design.weight_format.one
        gain = design.features * step**2 + design.rate**2 + 2 * design.rate * margin
        return float((reach**2 - sum(w**2 for w in self._weights)) / gain)

    def _mistakes(self) -> tuple[Array, Array, Array]:
        """Inputs and targets that would be corrected, and the weights afterwards, unlimited."""
        design = self._design
        x = self._aimed_at(0, self._large)
        x, targets = np.vstack([x, x]), np.repeat([0, 1], len(x))
        wrong = (self._scores(x) >= np.array(design.thresholds, float)[targets]) != targets
        x, targets = x[wrong], targets[wrong]
        whole = np.column_stack([np.full(len(x), design.bias_input), x]).astype(float)
        steps = np.floor((whole * design.rate + design.half) / design.input_format.one)
        return x, targets, np.array(self._weights, float) + (2 * targets[:, None] - 1) * steps

    def _aimed_at(self, score: int, pool: Array) -> Array:
        """Rows of the pool. In most, one input is changed to bring the score near this one."""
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
        bias, *weights = map(float, self._weights)
        return np.asarray((x * np.array(weights)).sum(axis=1) + bias * self._design.bias_input)

    def _feed_extremes(self) -> None:
        """The highest and the lowest score of these weights, on samples that need no correction."""
        form = self._design.input_format
        for target in (1, 0):
            x = [form.high if (w > 0) == target else form.low for w in self._weights[1:]]
            self._feed(np.array(x), target)

    def _feed(self, inputs: Array, target: int) -> None:
        design, y = self._design, 1 if target else -1
        x = [design.bias_input, *inputs.tolist()]
        (answer,) = fixed.learn(self._weights, [(x, y)], design.rule, design.arithmetic)
        for j in range(len(x) * answer.overflow):
            total = self._weights[j] + y * design.step(x[j])
            if total != answer.weights[j]:
                self.overflowed.add((j, 1 if total > 0 else -1))
        self._weights = answer.weights
        self.rows.append(x[1:])
        self._targets.append(int(target))
        self.met.add((int(target), answer.score))
