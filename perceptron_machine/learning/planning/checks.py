"""Warnings that a format changes the rate or the samples in a way that a user may not expect."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import InputError, keyword, plural, warn
from perceptron_model.formats import BIPOLAR, Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, Weights

from ...data.cells import listing
from ...options import AssociationOptions, CircuitOptions, Options, declared, given
from .choosing import EXACT_UP_TO
from .growing import ON_BOARD, coarsened, growing_formats, input_formats, values_for

WIDEN = "Give `{}` more integer bits."
RETRAIN = "Train with more bits in `{}`, or use `engine='float'`."
MORE_BITS = "Give `{}` more bits."
"""These remedies end a warning of clipping, once the format's option is filled in."""
RATE_TOLERANCE = 0.01


def warn_of_formats(job: Job) -> None:
    """Warn if the fixed-point formats round the rate, clip inputs or make a column constant."""
    design = job.design
    warn_of_rate(design, job.rate)
    warn_of_clipping(job.samples, design)
    warn_of_lost_columns(job.samples, design)
    if job.test:
        warn_of_clipping(job.test, design)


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


def warn_of_lost_columns(samples: Samples, design: Design) -> None:
    """Warn of columns in which a format rounds every value to the same number."""
    ends = np.array([samples.x.min(axis=0), samples.x.max(axis=0)])
    samples = replace(samples.take([0, 0]), x=ends)
    for name, form in input_formats(design).items():
        lows, highs = values_for(name, design, samples).x
        low, high = form.on_grid(lows), form.on_grid(highs)
        lost = (low == high) & ((lows != highs) | ((low == 0) & (lows != 0)))
        if not lost.any():
            continue
        names = [samples.names[j] for j in np.flatnonzero(lost).tolist()]
        noun = "columns" if len(names) > 1 else "column"
        why, remedy = f"its step is {form.text(1)}", f"Give `{name}` more fraction bits"
        if form == BIPOLAR:
            why, remedy = "it keeps only whether a value is above 0", f"Give another `{name}`"
        if not samples.scaling:
            remedy += ", or use `scale='binary'`"
        warn(
            f"{form} rounds {noun} {listing(names)} to nothing: {why}, and every row gets the same "
            f"value. {remedy}."
        )


def warn_of_clipping(samples: Samples, design: Design, remedy: str = WIDEN) -> bool:
    """Warn if any reading or input is outside its format's range, and return whether one is."""
    has_warned = False
    for name, form in input_formats(design).items():
        values, noun = values_for(name, design, samples), name.removesuffix("_format")
        if not form.holds(values.x):
            clipped, has_warned = form.clips(values.x), True
            value, place = values.first_of(clipped)
            warn(
                f"{plural(int(clipped.sum()), f'{noun} is', f'{noun}s are')} clipped to the range "
                f"of {form} ({form.span}), first {value:g} in {place} of {samples.source}. "
                f"{remedy.format(name)}"
            )
    return has_warned


def warn_of_new_rows(job: Job, engine: str, remedy: str = RETRAIN) -> bool:
    """Warn if a model's formats do not suit new rows, and return whether it warned.

    It warns of values that are out of range. On a board, whose formats cannot be widened, it also
    warns of values that are coarsely rounded.
    """
    if warn_of_clipping(job.samples, job.design, remedy):
        return True
    # A board's chosen format may round new rows more than one that was chosen for them would.
    for name, form in growing_formats(job).items() if engine == "board" else ():
        values = values_for(name, job.design, job.samples)
        rounded = np.abs(form.on_grid(values.x) - values.x * form.one) > form.one / 2**EXACT_UP_TO
        if form.fraction_bits < EXACT_UP_TO and rounded.any():
            value, place = values.first_of(rounded)
            warn(
                f"The model's {name.replace('_', ' ')} {form} was chosen for its training data, "
                f"and rounds new inputs to steps of {form.text(1)}, first {value:g} in {place} of "
                f"{values.source}. {ON_BOARD.format(name)}"
            )
            return True
    return False


def warn_of_refining(alone: Job, tested: Job, source: str) -> None:
    """Warn if adding test rows changed the fixed-point formats so that training rounds differently.

    `alone` is the plan without the test rows, and `tested` the plan with them. `source` names the
    test data in the warning.
    """
    coarse, fine = alone.design.weight_format, tested.design.weight_format
    values = Fraction(alone.rate), *(value for row in alone.start for value in row)
    rounded = alone.keep == "average" or any(value * coarse.one % 1 for value in values)
    # Learning changes if the inputs lose fraction bits. It also changes if the weights' fraction
    # bits differ, and the rate, the start weights or averaged weights have to be rounded.
    weights_differ = rounded and coarse.fraction_bits != fine.fraction_bits
    if weights_differ or coarsened(alone.design, tested.design):
        before, after = input_formats(alone.design), input_formats(tested.design)
        old, new = (", ".join(map(str, formats.values())) for formats in (before, after))
        options = " and ".join(keyword(name, form) for name, form in before.items())
        warn(
            f"To hold the test rows of {source}, the formats are {new} and {fine}, which round "
            f"otherwise than {old} and {coarse} and so change what is learned. To learn as "
            f"without them, give {options}."
        )


def warn_of_circuit_options(options: Options) -> None:
    """Warn that options about the circuit have no effect when training in floating point."""
    stated = given(options, CircuitOptions) | given(options, AssociationOptions)
    names = [
        f"`{name}`" for name, value in stated.items() if value != declared(Options)[name][1].default
    ]
    if names:
        warn(f"The float engine has no circuit. Only a saved model keeps {', '.join(names)}.")
