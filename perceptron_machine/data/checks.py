"""Warnings about data that can be learned from, but probably not as the user means."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence

import numpy as np

from perceptron_model.choosing import EXACT_UP_TO
from perceptron_model.design import Design
from perceptron_model.errors import DataWarning
from perceptron_model.formats import Array, Format
from perceptron_model.job import Job
from perceptron_model.samples import Samples

from .cells import listing, quoted

WIDEN = "Give --input-format more integer bits, or scale the data."
RETRAIN = "Train with an --input-format that has more bits, or use --engine float."
RATE_TOLERANCE = 0.01
ROWS_SEEN = 2_000
ENOUGH_ROWS = 20
_ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?id|index|row|no\.?|nr\.?|#|unnamed: 0|(?:row|case|serial)[\W_]?(?:no|number))"
    r"|.*[a-z]I[Dd]"
)


def warn_of_identifiers(samples: Samples) -> None:
    """Of whole numbers that hardly repeat, and count the rows or are named or placed as IDs."""
    assert samples.layout
    x, start = samples.x[:ROWS_SEEN], 0
    for column in samples.layout.columns:
        values, start = x[:, start], start + column.inputs
        if column.values or column.buckets or (values != np.rint(values)).any():
            continue
        named = _ID_NAME.fullmatch(column.name)
        many = len(values) >= ENOUGH_ROWS
        counts_rows = many and np.mean(values[1:] == values[:-1] + 1) > 0.9
        long_and_first = many and column.position == 1 and np.median(values) >= 10_000
        if (named or counts_rows or long_and_first) and len(set(values)) > 0.8 * len(values):
            name = f" ({quoted(column.name)})" if samples.layout.header else ""
            # Under a header of numbers, a number is taken for a name.
            which = column.name if column.name.isdigit() else column.position
            warn(
                f"{samples.source}: column {column.position}{name} looks like an ID, with a "
                "different whole number in nearly every row. If it is one, leave it out with "
                f"--drop {which}."
            )


def warn_of_formats(job: Job) -> None:
    """Of all that the job's formats do to its rate and its samples, which a user may not expect."""
    samples, form = job.samples, job.design.input_format
    warn_of_rate(job.design, job.rate)
    lows, highs = samples.x.min(axis=0), samples.x.max(axis=0)
    if form.on_grid(lows).min() < form.low or form.on_grid(highs).max() > form.high:
        warn_of_clipping(samples, form)
    warn_of_lost_columns(samples.names, lows, highs, form)
    if job.test:
        warn_of_clipping(job.test, form)


def warn_of_rate(design: Design, rate: float) -> None:
    form = design.weight_format
    if abs(float(form.value(design.rate)) - rate) > RATE_TOLERANCE * rate:
        warn(
            f"The weight format {form} rounds the rate {rate:g} to {form.text(design.rate)}. Give "
            "--weight-format more fraction bits."
        )


def warn_of_steps(design: Design) -> None:
    warn(
        f"The default weight format {design.weight_format} rounds the steps of "
        f"{design.input_format} inputs. Give a --weight-format with fraction bits."
    )


def warn_of_lost_columns(names: Sequence[str], lows: Array, highs: Array, form: Format) -> None:
    """Of columns, with these lowest and highest values, in which the format leaves nothing."""
    low, high = form.on_grid(lows), form.on_grid(highs)
    lost = (low == high) & ((lows != highs) | ((low == 0) & (lows != 0)))
    if lost.any():
        names = [names[j] for j in np.flatnonzero(lost).tolist()]
        warn(
            f"{form} rounds column{'s' * (len(names) > 1)} {listing(names)} to nothing: its step "
            f"is {form.text(1)}, and every row gets the same value. Give --input-format more "
            "fraction bits, or use --scale."
        )


def warn_of_clipping(samples: Samples, form: Format, remedy: str = WIDEN) -> bool:
    """Returns whether there was anything to warn of."""
    raw = form.on_grid(samples.x)
    clipped = (raw < form.low) | (raw > form.high)
    count = np.count_nonzero(clipped)
    if count:
        row, column = divmod(int(clipped.argmax()), samples.inputs)
        warn(
            f"{count:,} input{' is' if count == 1 else 's are'} clipped to the range of {form} "
            f"({form.span}), first {samples.x[row, column]:g} in {samples.place(row, column)} of "
            f"{samples.source}. {remedy}"
        )
    return bool(count)


def warn_of_new_rows(job: Job, remedy: str = RETRAIN) -> bool:
    """Of rows that do not suit a model's input format. Returns whether there were any."""
    clipped = warn_of_clipping(job.samples, job.design.input_format, remedy)
    return clipped or warn_of_rounding(job, remedy)


def warn_of_rounding(job: Job, remedy: str) -> bool:
    """Of rows that a format chosen for other data rounds more than one chosen for them would."""
    samples, form = job.samples, job.design.input_format
    if (
        "input_format" not in job.chosen
        or job.design.plugboard
        or form.fraction_bits >= EXACT_UP_TO
    ):
        return False
    rounded = np.abs(form.on_grid(samples.x) - samples.x * form.one) > form.one / 2**EXACT_UP_TO
    if rounded.any():
        row, column = divmod(int(rounded.argmax()), samples.inputs)
        warn(
            f"The model's input format {form} was chosen for its training data, and rounds new "
            f"inputs to steps of {form.text(1)}, first {samples.x[row, column]:g} in "
            f"{samples.place(row, column)} of {samples.source}. {remedy}"
        )
    return bool(rounded.any())


def warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=4)
