"""Chooses the fixed-point formats and the kind of circuit, where the user names none."""

from __future__ import annotations

import math

import numpy as np

from perceptron_model.design import PARALLEL_UP_TO, Core
from perceptron_model.errors import InputError
from perceptron_model.formats import Array, Format, signed_bits
from perceptron_model.samples import Samples
from perceptron_model.training.job import Weights

EXACT_UP_TO = 12
"""A value that needs more fraction bits than this is rounded, rather than held exactly."""
SIGNIFICANT_BITS = 12


def choose_core(inputs: int) -> Core:
    """Choose the kind of circuit for this number of inputs.

    Few inputs get "parallel", with a multiplier each. Many get "folded", which shares multipliers.
    """
    return "parallel" if inputs <= PARALLEL_UP_TO else "folded"


def fraction_bits(values: Array) -> int:
    """Return how many fraction bits a table of values needs.

    If 12 or fewer hold all values exactly, it is the fewest that do. Otherwise it is at least 12,
    and enough to give the column with the smallest values 12 significant bits.
    """
    grid = Format(1, EXACT_UP_TO)
    raw = grid.on_grid(values)
    if np.array_equal(raw / grid.one, values):
        parts = np.bitwise_or.reduce(np.fmod(raw, grid.one).astype(np.int16), axis=None)
        used = int(parts) | grid.one  # its lowest set bit is the finest that any value needs
        return EXACT_UP_TO - ((used & -used).bit_length() - 1)
    peaks = np.maximum(values.max(axis=0), -values.min(axis=0))
    return max(EXACT_UP_TO, SIGNIFICANT_BITS - math.frexp(peaks[peaks > 0].min())[1])


def finest_input_format(low: float, high: float, most_fraction_bits: int) -> Format | None:
    """Return the narrowest format that holds `low` to `high` with `most_fraction_bits`.

    It gets fewer fraction bits if it would pass 32 bits in all. Return None if even that fails.
    """
    for fraction in range(min(most_fraction_bits, 31), -1, -1):
        grid = Format(1, fraction)
        bits = max(signed_bits(grid.nearest(low), grid.nearest(high)), fraction + 1)
        if bits <= 32:
            return Format(bits - fraction, fraction)
    return None


def choose_input_format(samples: Samples, *, may_clip: bool = False, fraction: int = 0) -> Format:
    """Choose a format of up to 32 bits that holds every input, with the fraction bits they need.

    If there is room, it has at least `fraction` of those. If an input is too large for any format,
    that is an error unless inputs `may_clip`.
    """
    x = samples.x
    if found := finest_input_format(x.min(), x.max(), max(fraction, fraction_bits(x))):
        return found
    if may_clip:
        return Format(32, 0)
    value, place = samples.first_of(np.abs(x) == np.abs(x).max())
    raise InputError(
        f"{samples.source}, {place}: {value:g} does not fit in a 32-bit input. Use "
        "`scale='standard'`, or `drop` the column."
    )


def choose_reading_format(readings: Samples) -> Format:
    """Choose a format for the readings that a circuit scales.

    Scaling magnifies the differences within a column, so it is also fine enough for those.
    """
    with np.errstate(over="ignore"):
        differences = np.minimum(readings.x - readings.x.min(axis=0), 2.0**32)
    return choose_input_format(readings, fraction=fraction_bits(differences))


def weight_fraction_bits(input_format: Format, rate: float, start: Weights, spare: int = 0) -> int:
    """Return the fraction bits that weights need to hold `start` and every update, rate * input.

    The updates get `spare` extra fraction bits.
    """
    return max(
        input_format.fraction_bits + fraction_bits(np.array([[rate]])) + spare,
        fraction_bits(np.array(start, dtype=np.float64).reshape(-1, 1)),
    )


def widened(form: Format, integer_bits: int = 0, fraction_bits: int = 0) -> Format:
    """Return `form` with at least these integer and fraction bits, but at most 64 bits in all."""
    fraction = min(max(form.fraction_bits, fraction_bits), 64 - form.integer_bits)
    return Format(min(max(form.integer_bits, integer_bits), 64 - fraction), fraction)


def choose_weight_format(
    input_format: Format,
    radius: float,
    presentations: int,
    rate: float,
    start: Weights,
    spare_fraction_bits: int = 0,
    margin: float = 0,
) -> Format:
    """Choose a weight format that cannot overflow while `presentations` samples are learned.

    `radius` is the length of the longest sample, with its bias input. A sample causes a correction
    only if label * score is at most `margin`.
    """
    starts = np.array(start, dtype=np.float64)
    wanted = weight_fraction_bits(input_format, rate, start, spare_fraction_bits)
    for fraction in range(min(wanted, 63), -1, -1):
        grid = Format(1, fraction)
        raw_rate = grid.nearest(rate)
        if not 0 < raw_rate < 2**63:
            continue
        # Where rate * x is rounded, each correction may add one more last bit to each weight.
        slack = 0 if raw_rate % input_format.one == 0 else presentations
        # A correction adds at most (rate * radius)**2 + 2 * rate * margin to the squared length of
        # the weights, and at most rate * radius to their length. The tighter limit is used.
        growth = math.hypot(raw_rate * radius, math.sqrt(2 * raw_rate * margin * grid.one))
        peak = (
            max(math.hypot(*row) for row in starts) * grid.one
            + min(growth * math.sqrt(presentations), raw_rate * radius * presentations)
            + (slack + 1) * math.sqrt(starts.shape[1])
        )
        if peak < 2**63:
            bits = max(signed_bits(0, math.ceil(peak)), fraction + 1, 2)
            return Format(bits - fraction, fraction)
    raise InputError(
        f"No weight format of 64 bits holds this run at rate {rate:g}. Bring `rate` and `init` "
        "nearer to 1, use `scale='binary'`, or give `weight_format` yourself."
    )


def longest_sample(samples: Samples, form: Format) -> float:
    """Return an upper limit on a sample's length, with its bias input, once rounded to `form`."""
    with np.errstate(over="ignore"):
        longest = math.sqrt(np.einsum("ij,ij->i", samples.x, samples.x).max())
    root = math.sqrt(samples.inputs)
    rounded = min(longest + root / form.one / 2, 2 * longest)
    return math.hypot(1, min(rounded, root * max(-form.low, form.high) / form.one))
