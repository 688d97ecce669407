"""Finds wider formats to try, when a circuit and the floating-point model differ."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from perceptron_model.formats import BIPOLAR, Array, Format, is_bipolar, signed_bits
from perceptron_model.training.job import RANDOM_FRACTION_BITS, Job, Weights
from perceptron_model.training.models import FloatModel, products
from perceptron_model.training.passes import Training

MORE_FRACTION_BITS = (0, 1, 2, 4, 6, 8, 12, 16, 24, 32)
PLAIN_PRODUCTS = 3_000_000
"""A run with more products than this is not tried in formats too wide for the compiled loops."""


def too_long_to_interpret(job: Job, passes: int) -> bool:
    """Return whether this many passes over the data would be too slow in uncompiled Python."""
    return products(job.design, passes * len(job.samples)) > PLAIN_PRODUCTS


def exact_fraction_bits(values: Array, most: int) -> int:
    """Return the fewest fraction bits that hold all of the values exactly, up to `most`."""
    rest = np.modf(np.ravel(values))[0]
    for bits in range(most):
        rest = rest[rest != 0]
        if not len(rest):
            return bits
        rest = np.modf(rest * 2)[0]
    return most


def start_fraction_bits(job: Job, most: int) -> int:
    """Return the fraction bits that hold a run's start weights exactly, up to `most`."""
    if job.start_is_random:
        return RANDOM_FRACTION_BITS
    return exact_fraction_bits(np.array(job.start, dtype=np.float64), most)


def holding(low: float, high: float, fraction_bits: int, *, signed: bool = True) -> Format:
    """Return the narrowest format with these fraction bits that holds both `low` and `high`."""
    grid = Format(1, fraction_bits)
    bits = signed_bits(grid.nearest(low), grid.nearest(high))
    if signed or grid.nearest(low) < 0:
        return Format(max(bits - fraction_bits, 1), fraction_bits)
    return Format(max(bits - 1, fraction_bits, 1) - fraction_bits, fraction_bits, signed=False)


def weight_range(job: Job) -> tuple[float, float]:
    """Train the floating-point model, and return the lowest and highest weight that it
    ever holds.
    """
    start = np.array(job.start, dtype=np.float64)
    low, high = float(start.min()), float(start.max())
    for batch in Training(job, FloatModel(job.design, job.rate)):
        weights = batch.answers.weights
        low, high = float(weights.min(initial=low)), float(weights.max(initial=high))
    return low, high


def wider_formats(job: Job) -> Iterator[tuple[Format, Format]]:
    """Yield pairs of input and weight formats with room for every value, the narrowest first.

    Each pair has more fraction bits than the one before, as long as more could make a difference.
    """
    design, x = job.design, job.samples.x
    old_x, old_w = design.input_format, design.weight_format
    afresh = job.with_formats(old_x, old_w)
    ranges: dict[Weights, tuple[float, float]] = {}
    keeps_inputs = design.plugboard or (old_x == BIPOLAR and is_bipolar(x))
    useful_x = 0 if keeps_inputs else exact_fraction_bits(x, 32)
    rate_bits = exact_fraction_bits(np.array([job.rate]), 64)
    start_bits = start_fraction_bits(job, 64)
    seen = {(old_x, old_w)}
    for more in MORE_FRACTION_BITS:
        new_x = old_x
        if not keeps_inputs:
            fraction = max(old_x.fraction_bits, min(old_x.fraction_bits + more, useful_x))
            needed = holding(x.min(), x.max(), fraction, signed=old_x.signed)
            whole = max(needed.integer_bits, old_x.integer_bits)
            if whole > 32:
                return
            new_x = Format(whole, min(fraction, 32 - whole), needed.signed)
        useful_w = max(new_x.fraction_bits + rate_bits, start_bits)
        fraction = max(old_w.fraction_bits, min(old_w.fraction_bits + more, useful_w))
        start = job.start_in(Format(1, fraction))
        if start not in ranges:
            ranges[start] = weight_range(replace(afresh, start=start))
        low, high = ranges[start]
        # The circuit's weights stray a little from float's, so leave them some room.
        whole = holding(low * 1.0625, high * 1.0625, fraction).integer_bits
        whole = max(whole, old_w.integer_bits)
        if whole > 64:
            return
        pair = new_x, Format(whole, min(fraction, 64 - whole))
        if pair not in seen:
            seen.add(pair)
            yield pair
