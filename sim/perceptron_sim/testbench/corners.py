"""Corner values, which training on real data seldom reaches: it almost never saturates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from operator import mul

import numpy as np

from perceptron_model.design import Design
from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.seeds import random_words
from perceptron_model.training.learner import Learner

from .thresholds import scoring, telling_scores

PICTURES_TRIED = 16


@dataclass(frozen=True)
class Corner:
    """Load these raw weights, predict the samples, then learn them."""

    about: str
    weights: Array
    samples: Samples


def mixed_values(form: Format, shape: tuple[int, int], seed: int, skip: int) -> Array:
    """Half limits, values next to them and ties of rounding; half anything in range."""
    half = form.one // 2
    special = [form.low, form.low + 1, -half, -1, 0, 1, half, form.high - 1, form.high]
    special = [min(max(value, form.low), form.high) for value in special]
    words = random_words(seed, "vectors", 2 * shape[0] * shape[1], skip << 32).tolist()
    values = [
        special[word % len(special)] if coin & 1 else form.low + word % (1 << form.bits)
        for coin, word in zip(words[::2], words[1::2], strict=True)
    ]
    return np.array(values, dtype=np.int64).reshape(shape)


def _overflowing(design: Design, driven: range, upward: bool) -> tuple[Array, list[int], bool]:
    """Weights, inputs and a target whose correction takes the `driven` weights out of range.

    Those weights vote for the target, so it takes all of the others to make the sample a mistake.
    """
    inputs, weights = design.input_format, design.weight_format
    widest = max(inputs.low, inputs.high, key=abs)
    push = inputs.high if 0 in driven else widest  # beside the bias, it must have the sign of 1
    target = upward == (push >= 0)
    y = 1 if target else -1

    x = [design.bias_input, *[widest] * design.features]
    w = [weights.low if y * xj > 0 else weights.high for xj in x]
    while True:
        for j in driven:
            w[j] = weights.high if upward else weights.low
            x[j] = push if j else design.bias_input
        if y * sum(map(mul, w, x)) < 0 or abs(push) <= 1:
            return np.array(w), x[1:], target
        push //= 2


def weights_and_inputs(design: Design, score: int) -> tuple[Array, list[int]]:
    """Weights and inputs with this score. A plugboard gets a picture that turns many units on."""
    if not design.plugboard:
        weights, inputs = scoring(design, score)
        return np.array(weights), inputs[1:]
    pictures = mixed_values(design.input_format, (PICTURES_TRIED, design.inputs), 0, 0)
    answers = design.plugboard.respond(design.input_format.real(pictures))
    best = int(np.argmax(answers.sum(axis=1)))
    weights, _ = scoring(design, score, answers[best].tolist())
    return np.array(weights), pictures[best].tolist()


def corners(design: Design, seed: int = 0) -> Iterator[Corner]:
    """Ties, thresholds, each weight's overflow both ways, the extreme scores, seeded mixtures."""
    inputs, weights, count = design.input_format, design.weight_format, design.inputs
    classes = tuple(map(str, range(max(2, design.responses))))

    def corner(about: str, start: Array | int, rows: Array | list[int], targets: Array) -> Corner:
        x = np.broadcast_to(np.reshape(rows, (len(rows), -1)), (len(rows), count))
        samples = Samples(inputs.real(x), targets % len(classes), classes, source=about)
        loaded = np.broadcast_to(start, design.shape).astype(np.int64)
        loaded[:, 0] *= design.rule.bias_input
        return Corner(about, loaded, samples)

    for target in (0, 1):
        yield corner("a score of zero", 0, [0, inputs.high], np.array([target, 1 - target]))
    for score, target in product(telling_scores(design), (0, 1)):
        if score:
            start, row = weights_and_inputs(design, score)
            yield corner("a score beside a threshold", start, np.array([row]), np.array([target]))
    size = design.features + 1
    groups = size if size <= 4 else 3  # so that the other weights outnumber each group
    for first, upward in product(range(groups), (True, False)):
        start, row, target = _overflowing(design, range(first, size, groups), upward)
        if design.plugboard:  # its units' answers cannot be chosen, only the picture
            row = [inputs.low] * count
        rows = [row, [inputs.high] * count]
        yield corner(
            "every weight at a limit", start, np.array(rows), np.array([target, 1 - target])
        )
    # The largest product is that of two negative limits, which the bias has to join at its highest.
    pairs = list(product((weights.low, weights.high), (inputs.low, inputs.high)))
    for about, pick, bias in (("highest", max, weights.high), ("lowest", min, weights.low)):
        weight, x = pick(pairs, key=prod)
        start = np.array([bias, *[weight] * design.features])
        yield corner(f"the {about} score", start, [x, x], np.array([bias > 0, bias < 0], np.int64))
    rows_each = 12 if count <= 64 else 3
    for n in range(4 if count <= 64 else 2):
        targets = random_words(seed, "vectors", rows_each, n).astype(np.int64)
        start = mixed_values(weights, design.shape, seed, 2 * n + 1)
        yield corner(
            "mixed extremes",
            start,
            mixed_values(inputs, (rows_each, count), seed, 2 * n + 2),
            targets,
        )


def exercise(learner: Learner, seed: int = 0) -> int:
    """Put a learner through every corner, and return the number of samples presented."""
    presented = 0
    for corner in corners(learner.design, seed):
        order = np.arange(len(corner.samples))
        learner.load(corner.weights)
        learner.present(corner.samples, order, learn=False)
        learner.present(corner.samples, order, learn=True)
        learner.read()
        if learner.design.average:
            learner.read(sums=True)
        presented += 2 * len(order)
    return presented
