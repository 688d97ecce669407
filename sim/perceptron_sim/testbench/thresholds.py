"""Weights and inputs that give a chosen score, so that a test can stand right on a threshold."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from perceptron_model.design import Design
from perceptron_model.formats import Format

INPUTS_TRIED, WEIGHTS_TRIED = 256, 64


def telling_scores(design: Design) -> list[int]:
    """The raw scores on both sides of each threshold, and around the 0 that decides predictions."""
    beside = {threshold - below for threshold in design.thresholds for below in (0, 1)}
    return sorted(beside | {-1, 0, 1})


def scoring(
    design: Design, score: int, features: Sequence[int] | None = None
) -> tuple[list[int], list[int]]:
    """Raw weights and inputs, bias first, whose score is `score` or else comes near it.

    Each product in turn takes as much as it can of what is left. With `features`, the inputs are
    those, and only the weights are chosen.
    """
    weights, inputs, left = [], [], score
    for j in range(design.features + 1):
        if j == 0:
            choices: Iterable[int] = [design.bias_input]
        elif features is not None:
            choices = [features[j - 1]]
        else:
            choices = _promising_inputs(design, left)
        weight, x = _nearest_product(design.weight_format, choices, left)
        weights.append(weight)
        inputs.append(x)
        left -= weight * x
    if left and features is None:
        _mend(design, weights, inputs, left)
    return weights, inputs


def _mend(design: Design, weights: list[int], inputs: list[int], left: int) -> None:
    """Move the last weight but one toward 0, until the last product can make up what is left."""
    direction = -1 if weights[-2] > 0 else 1
    for steps in range(1, min(abs(weights[-2]), WEIGHTS_TRIED) + 1):
        product = left + weights[-1] * inputs[-1] - direction * steps * inputs[-2]
        choices = _promising_inputs(design, product)
        weight, x = _nearest_product(design.weight_format, choices, product)
        if weight * x == product:
            weights[-2] += direction * steps
            weights[-1], inputs[-1] = weight, x
            return


def _promising_inputs(design: Design, product: int) -> list[int]:
    """The smallest inputs that some weight can multiply up to the product, and the limits."""
    if product == 0:
        return [0]
    form = design.input_format
    least = max(1, abs(product) // -design.weight_format.low)
    near = (sign * x for x in range(least, least + INPUTS_TRIED) for sign in (1, -1))
    return [*(x for x in near if form.low <= x <= form.high), form.low, form.high]


def _nearest_product(form: Format, inputs: Iterable[int], product: int) -> tuple[int, int]:
    """A weight and one of the inputs."""

    def best_weight(x: int) -> int:
        return min(max((2 * product + x) // (2 * x), form.low), form.high) if x else 0

    pairs = ((best_weight(x), x) for x in inputs)
    return min(pairs, key=lambda pair: abs(product - pair[0] * pair[1]))
