"""Warnings that a format changes the rate or the samples in a way that a user may not expect."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import InputError, keyword, plural, warn
from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, Weights

from ...data.cells import listing
from ...options import AssociationOptions, CircuitOptions, Options, declared, given
from .choosing import EXACT_UP_TO
from .growing import ON_BOARD, may_grow

WIDEN = "Give `input_format` more integer bits, or scale the data."
RETRAIN = "Train with an `input_format` that has more bits, or use `engine='float'`."
RATE_TOLERANCE = 0.01


def warn_of_formats(job: Job) -> None:
    """Warn if the fixed-point formats round the rate, clip inputs or make a column constant."""
    samples, form = job.samples, job.design.input_format
    warn_of_rate(job.design, job.rate)
    warn_of_clipping(samples, form)
    warn_of_lost_columns(samples.names, samples.x.min(axis=0), samples.x.max(axis=0), form)
    if job.test:
        warn_of_clipping(job.test, form)


def check_weights_fit(weights: Weights, form: Format) -> None:
    """Refuse a model's weights if the format cannot hold one of them."""
    for weight in (weight for row in weights for weight in row):
        if not form.low <= form.nearest(weight) <= form.high:
            raise InputError(
                f"The model has a weight of {float(weight):g}, which is outside {form} "
                f"({form.span}). Give `weight_format` more integer bits."
            )


def warn_of_rate(design: Design, rate: float) -> None:
    """Warn if rounding to the weight format changes the learning rate by more than 1%."""
    form = design.weight_format
    if abs(float(form.value(design.rate)) - rate) > RATE_TOLERANCE * rate:
        warn(
            f"The weight format {form} rounds the rate {rate:g} to {form.text(design.rate)}. Give "
            "`weight_format` more fraction bits."
        )


def warn_of_lost_columns(names: Sequence[str], lows: Array, highs: Array, form: Format) -> None:
    """Warn of input columns in which every value rounds to the same number in the format.

    `lows` and `highs` hold each column's smallest and largest value.
    """
    low, high = form.on_grid(lows), form.on_grid(highs)
    lost = (low == high) & ((lows != highs) | ((low == 0) & (lows != 0)))
    if lost.any():
        names = [names[j] for j in np.flatnonzero(lost).tolist()]
        noun = "columns" if len(names) > 1 else "column"
        warn(
            f"{form} rounds {noun} {listing(names)} to nothing: its step "
            f"is {form.text(1)}, and every row gets the same value. Give `input_format` more "
            "fraction bits, or scale the data."
        )


def warn_of_clipping(samples: Samples, form: Format, remedy: str = WIDEN) -> bool:
    """Warn if any input is outside the format's range, and return whether one is.

    `remedy` is the advice that ends the warning.
    """
    if form.holds(samples.x):
        return False
    clipped = form.clips(samples.x)
    value, place = samples.first_of(clipped)
    warn(
        f"{plural(int(clipped.sum()), 'input is', 'inputs are')} clipped to the range of {form} "
        f"({form.span}), first {value:g} in {place} of {samples.source}. {remedy}"
    )
    return True


def warn_of_new_rows(job: Job, engine: str, remedy: str = RETRAIN) -> bool:
    """Warn if a model's input format does not suit new rows, and return whether it warned.

    It warns of inputs that are out of range. On a board, whose format cannot be widened, it also
    warns of inputs that are coarsely rounded.
    """
    samples, form = job.samples, job.design.input_format
    if warn_of_clipping(samples, form, remedy):
        return True
    # A board's chosen format may round new rows more than one that was chosen for them would.
    if engine != "board" or not may_grow(job) or form.fraction_bits >= EXACT_UP_TO:
        return False
    rounded = np.abs(form.on_grid(samples.x) - samples.x * form.one) > form.one / 2**EXACT_UP_TO
    if rounded.any():
        value, place = samples.first_of(rounded)
        warn(
            f"The model's input format {form} was chosen for its training data, and rounds new "
            f"inputs to steps of {form.text(1)}, first {value:g} in {place} of {samples.source}. "
            f"{ON_BOARD}"
        )
    return bool(rounded.any())


def warn_of_refining(alone: Job, tested: Job, source: str) -> None:
    """Warn if adding test rows changed the fixed-point formats so that training rounds differently.

    `alone` is the plan without the test rows, and `tested` the plan with them. `source` names the
    test data in the warning.
    """
    coarse, fine = alone.design.weight_format, tested.design.weight_format
    values = Fraction(alone.rate), *(value for row in alone.start for value in row)
    rounded = alone.keep == "average" or any(value * coarse.one % 1 for value in values)
    inputs = alone.design.input_format
    is_coarser = tested.design.input_format.fraction_bits < inputs.fraction_bits
    # Learning changes if the inputs lose fraction bits. It also changes if the weights' fraction
    # bits differ, and the rate, the start weights or averaged weights have to be rounded.
    if is_coarser or (rounded and coarse.fraction_bits != fine.fraction_bits):
        warn(
            f"To hold the test rows of {source}, the formats are {tested.design.input_format} "
            f"and {fine}, which round otherwise than {inputs} and {coarse} and so change what is "
            f"learned. To learn as without them, give {keyword('input_format', inputs)}."
        )


def warn_of_circuit_options(options: Options) -> None:
    """Warn that options about the circuit have no effect when training in floating point."""
    stated = given(options, CircuitOptions) | given(options, AssociationOptions)
    names = [
        f"`{name}`" for name, value in stated.items() if value != declared(Options)[name][1].default
    ]
    if names:
        warn(f"The float engine has no circuit. Only a saved model keeps {', '.join(names)}.")
