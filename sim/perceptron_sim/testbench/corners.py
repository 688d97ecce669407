"""Corner cases for testing a circuit: extreme weights and inputs that real data seldom reaches.

Some cases need an exact score, such as one right on a threshold. The second half of this module
finds weights and inputs that give one. A *raw* value is a fixed-point number as the integer that
the circuit holds.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from operator import mul

import numpy as np
from numpy.typing import ArrayLike

from perceptron_model.design import Design
from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.seeds import random_words

PICTURES_TRIED, INPUTS_TRIED, WEIGHTS_TRIED = 16, 256, 64


@dataclass(frozen=True)
class Corner:
    """One corner case: weights to load, as fixed-point integers, and samples to present
    after that.
    """

    about: str
    weights: Array
    samples: Samples


def raw_samples(design: Design, rows: ArrayLike, targets: ArrayLike, about: str = "") -> Samples:
    """Make `Samples` from rows of inputs that are given as fixed-point integers.

    Each target is taken modulo the number of classes, so any whole number will do.
    """
    classes = tuple(map(str, range(max(2, design.responses))))
    x = design.input_format.real(np.array(rows))
    return Samples(x, np.array(targets, np.int64) % len(classes), classes, source=about)


def mixed_values(form: Format, shape: tuple[int, int], seed: int, skip: int) -> Array:
    """Return an array of random fixed-point integers that are hard for a circuit.

    About half lie anywhere in the format's range. The rest are special: at or beside a limit or 0,
    or plus or minus one half. Another `skip` gives another array from the same `seed`.
    """
    half = form.one // 2
    special = [form.low, form.low + 1, -half, -1, 0, 1, half, form.high - 1, form.high]
    special = list(map(form.limit, special))
    words = random_words(seed, "vectors", 2 * shape[0] * shape[1], skip << 32).tolist()
    values = [
        special[word % len(special)] if coin & 1 else form.decode(form.low + word)
        for coin, word in zip(words[::2], words[1::2], strict=True)
    ]
    return np.array(values, dtype=np.int64).reshape(shape)


def corners(design: Design, seed: int = 0) -> Iterator[Corner]:
    """Yield a design's corner cases: ties, thresholds, overflows, extreme scores and mixtures."""
    inputs, weights, count = design.input_format, design.weight_format, design.inputs

    def corner(about: str, start: ArrayLike, rows: ArrayLike, targets: ArrayLike) -> Corner:
        loaded = np.broadcast_to(start, design.shape).astype(np.int64)
        loaded[:, 0] *= design.rule.bias_input
        return Corner(about, loaded, raw_samples(design, rows, targets, about))

    highest_row = [inputs.high] * count
    for target in (0, 1):
        yield corner("a score of zero", 0, [[0] * count, highest_row], [target, 1 - target])
    for score, target in product(boundary_scores(design), (0, 1)):
        if score:
            start, row = weights_and_inputs(design, score)
            yield corner("a score beside a threshold", start, [row], [target])
    size = design.features + 1
    groups = size if size <= 4 else 3  # so that the other weights outnumber each group
    for first, upward in product(range(groups), (True, False)):
        start, row, target = _overflowing(design, range(first, size, groups), upward)
        if design.plugboard:  # its units' answers cannot be chosen, only the picture
            row = [inputs.low] * count
        yield corner("every weight at a limit", start, [row, highest_row], [target, 1 - target])
    # The largest product is that of two negative limits, which the bias has to join at its highest.
    pairs = list(product((weights.low, weights.high), (inputs.low, inputs.high)))
    for about, pick, bias in (("highest", max, weights.high), ("lowest", min, weights.low)):
        weight, x = pick(pairs, key=prod)
        start = np.array([bias] + [weight] * design.features)
        yield corner(f"the {about} score", start, [[x] * count] * 2, [bias > 0, bias < 0])
    if design.scaling:
        edges = scaling_edges(design, seed)
        yield replace(corner(edges.source, 1, [highest_row], [0]), samples=edges)
    mixtures, rows_each = (4, 12) if count <= 64 else (2, 3)
    for n in range(mixtures):
        targets = random_words(seed, "vectors", rows_each, n).astype(np.int64)
        start = mixed_values(weights, design.shape, seed, 2 * n + 1)
        rows = mixed_values(inputs, (rows_each, count), seed, 2 * n + 2)
        yield corner("mixed extremes", start, rows, targets)


def scaling_edges(design: Design, seed: int = 0) -> Samples:
    """Make samples that are hard for a scaling layer: readings of all sizes, and those at and
    beside the halfway points between two inputs, where rounding or clipping decides.
    """
    assert design.scaling
    inputs, readings, shape = design.input_format, design.port_format, (4, design.inputs)
    ends = np.full((2, design.inputs), [[inputs.low - 1], [inputs.high]])
    halfway = inputs.real(np.vstack([ends, mixed_values(inputs, shape, seed, 0)]) + 0.5)
    step = readings.real(np.ones(design.inputs)) / design.scaling.divisors
    mixed = design.scaling.apply(readings.real(mixed_values(readings, shape, seed, 0)))
    x = np.vstack([halfway - step, halfway, halfway + step, mixed])
    return replace(raw_samples(design, x, range(len(x)), "readings to round or clip"), x=x)


def _overflowing(design: Design, driven: range, upward: bool) -> tuple[Array, list[int], bool]:
    """Return weights, inputs and a target whose correction makes some weights overflow.

    `driven` has the indices of those weights. They overflow at the top of their range if `upward`,
    and else at the bottom.
    """
    # The driven weights start at that limit, which pulls the score toward the target. So all other
    # weights are set against the target, to make the sample a mistake.
    inputs, weights = design.input_format, design.weight_format
    widest = max(inputs.low, inputs.high, key=abs)
    push = inputs.high if 0 in driven else widest  # beside the bias, it must have the sign of 1
    target = upward == (push >= 0)
    y = 1 if target else -1

    x = [design.bias_input] + [widest] * design.features
    w = [weights.low if y * xj > 0 else weights.high for xj in x]
    while True:
        for j in driven:
            w[j] = weights.high if upward else weights.low
            x[j] = push if j else design.bias_input
        if y * sum(map(mul, w, x)) < 0 or abs(push) <= 1:
            return np.array(w), x[1:], target
        push //= 2  # the driven weights still outvote the others


def boundary_scores(design: Design) -> list[int]:
    """List the scores, as fixed-point integers, just below and at each threshold of the
    decision.
    """
    beside = {threshold - below for threshold in design.thresholds for below in (0, 1)}
    return sorted(beside | {-1, 0, 1})


def weights_and_inputs(design: Design, score: int) -> tuple[Array, list[int]]:
    """Return weights (bias first) and inputs that give this score, or else come near it.

    All are fixed-point integers. Each product in turn is chosen to cover as much of the remaining
    score as it can. If the design computes features from a picture, those cannot be chosen freely.
    The inputs are then a picture that turns many features on.
    """
    picture, answers = None, []
    if design.plugboard:
        pictures = mixed_values(design.input_format, (PICTURES_TRIED, design.inputs), 0, 0)
        lit = design.plugboard.respond(design.input_format.real(pictures))
        best = int(np.argmax(lit.sum(axis=1)))
        picture, answers = pictures[best].tolist(), lit[best].tolist()
    given, weights, inputs, left = [design.bias_input, *answers], [], [], score
    for j in range(design.features + 1):
        choices = [given[j]] if j < len(given) else _promising_inputs(design, left)
        weight, x = _nearest_product(design.weight_format, choices, left)
        weights.append(weight)
        inputs.append(x)
        left -= weight * x
    if left and not picture:
        _make_up(design, weights, inputs, left)
    return np.array(weights), picture or inputs[1:]


def _make_up(design: Design, weights: list[int], inputs: list[int], left: int) -> None:
    """Try to adjust `weights` and `inputs` in place, so that their score grows by `left`."""
    # The last weight but one moves toward 0, until the last weight and input make up just the rest.
    direction = -1 if weights[-2] > 0 else 1
    for steps in range(1, min(abs(weights[-2]), WEIGHTS_TRIED) + 1):
        wanted = left + weights[-1] * inputs[-1] - direction * steps * inputs[-2]
        choices = _promising_inputs(design, wanted)
        weight, x = _nearest_product(design.weight_format, choices, wanted)
        if weight * x == wanted:
            weights[-2] += direction * steps
            weights[-1], inputs[-1] = weight, x
            return


def _promising_inputs(design: Design, wanted: int) -> Sequence[int]:
    """List values of an input x for which some weight w may give w * x == `wanted`."""
    form = design.input_format
    if wanted == 0:
        return [form.limit(0)]
    # Try the smallest inputs for which the weight is about in range, and the two extreme inputs.
    least = max(1, abs(wanted) // -design.weight_format.low)
    near = (sign * x for x in range(least, least + INPUTS_TRIED) for sign in (1, -1))
    return [x for x in near if form.low <= x <= form.high] + [form.low, form.high]


def _nearest_product(form: Format, inputs: Iterable[int], wanted: int) -> tuple[int, int]:
    """Return a weight in this format and one of the inputs, whose product is nearest `wanted`."""
    pairs = ((nearest_factor(wanted, x, form), x) for x in inputs)
    return min(pairs, key=lambda pair: abs(wanted - prod(pair)))


def nearest_factor(wanted: int, other: int, form: Format) -> int:
    """Return the integer in this format's range whose product with `other` is nearest to
    `wanted`.
    """
    return form.limit((2 * wanted + other) // (2 * other) if other else 0)
