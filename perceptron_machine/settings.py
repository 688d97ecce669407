"""From the options that users give to a `Design` and a `Job`, with the gaps filled in."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, TypedDict

import numpy as np

from perceptron_model import choosing
from perceptron_model.design import Core, Design, Overflow, Rounding, Tie, check_formats
from perceptron_model.errors import InputError
from perceptron_model.formats import Format
from perceptron_model.job import Job, Keep, Weights
from perceptron_model.plugboard import LIGHT, Plugboard
from perceptron_model.samples import Samples
from perceptron_model.schedule import Order, Schedule

from .data.checks import warn_of_rate, warn_of_steps

AVERAGE_FRACTION_BITS = 4
"""Chosen weight formats get this many more fraction bits, to hold a mean."""
SHAPE_ONLY_FORMATS = Format(8, 0), Format(16, 0)


class Settings(TypedDict, total=False):
    """The rule and the circuit. These are the command's options; None means not given."""

    tie: Tie | None
    rate: float | None
    init: str | Sequence[Any] | None
    order: Order | None
    seed: int | None
    max_passes: int | None
    keep: Keep | None
    input_format: str | Format | None
    weight_format: str | Format | None
    rounding: Rounding | None
    overflow: Overflow | None
    core: Core | None
    lanes: int | None
    taps: int | None


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def make_job(
    samples: Samples,
    settings: Mapping[str, Any],
    plugboard: Plugboard | None = None,
    *,
    floating: bool = False,
) -> Job:
    """Decide a run on these samples. Keys that are not `Settings` are ignored.

    A job for the `floating` model alone may have inputs that no format holds.
    """
    settings = given(settings)
    schedule = Schedule(**_pick(settings, "order", "seed", "max_passes"))
    rate = _rate(settings)
    input_format, weight_format = _formats(settings)
    features = len(plugboard.units) if plugboard else samples.inputs
    shape = samples.responses, features + 1
    start = _start(settings.get("init", "zeros"), shape, schedule.seed, weight_format)
    if input_format is None:
        input_format = (
            LIGHT if plugboard else choosing.choose_input_format(samples, may_clip=floating)
        )
    if weight_format is None:
        radius = (
            math.sqrt(features + 1) if plugboard else choosing.longest_sample(samples, input_format)
        )
        # Shorter runs share the default run's format, so that one bitstream serves them all.
        presentations = max(schedule.max_passes, Schedule.max_passes) * len(samples)
        weight_format = choosing.choose_weight_format(
            input_format, radius, presentations, rate, start, _spare_bits(settings)
        )
    design = _design(
        samples.inputs, samples.responses, input_format, weight_format, settings, plugboard
    )
    chosen = frozenset({"input_format", "weight_format", "core", "taps"} - settings.keys())
    return Job(samples, design, schedule, rate, start, settings.get("keep", "last"), chosen)


def make_design(inputs: int, settings: Mapping[str, Any]) -> Design:
    """A design where only the shape matters, so there is no data to choose formats from."""
    settings = given(settings)
    input_format, stated = _formats(settings)
    input_format = input_format or SHAPE_ONLY_FORMATS[0]
    weight_format, rate = stated or SHAPE_ONLY_FORMATS[1], _rate(settings)
    shape = _design(inputs, 1, input_format, weight_format, settings | {"rate": 1}, None).shape
    start = _start(settings.get("init", "zeros"), shape, settings.get("seed", 0), weight_format)
    if not stated and any(value % 1 for value in (Fraction(rate), *start[0])):
        needed = choosing.weight_fraction_bits(input_format, rate, start, _spare_bits(settings))
        weight_format = choosing.widened(weight_format, fraction_bits=needed)
    design = _design(inputs, 1, input_format, weight_format, settings, None)
    warn_of_rate(design, rate)
    if not stated and weight_format.fraction_bits < input_format.fraction_bits:
        warn_of_steps(design)
    return design.starting_from(design.raw_weights(start))


def _spare_bits(settings: dict[str, Any]) -> int:
    return AVERAGE_FRACTION_BITS * (settings.get("keep") == "average")


def _design(
    inputs: int,
    responses: int,
    input_format: Format,
    weight_format: Format,
    settings: dict[str, Any],
    plugboard: Plugboard | None,
) -> Design:
    if "taps" in settings and not plugboard:
        raise InputError("--taps belongs to association units. Add --units, or leave it out.")
    core = "folded" if plugboard or "lanes" in settings else choosing.choose_core(inputs)
    return Design(
        inputs,
        input_format,
        weight_format,
        weight_format.nearest(_rate(settings)),
        core=settings.get("core", core),
        responses=responses,
        average=settings.get("keep") == "average",
        plugboard=plugboard,
        taps=int(settings.get("taps", plugboard.connections if plugboard else 1)),
        **_pick(settings, "tie", "rounding", "overflow", "lanes"),
    )


def _pick(settings: dict[str, Any], *names: str) -> dict[str, Any]:
    """The named settings that were given."""
    return {name: settings[name] for name in names if name in settings}


def _rate(settings: dict[str, Any]) -> float:
    rate = float(_number(settings.get("rate", 1), "--rate"))
    if rate <= 0:
        raise InputError(f"--rate must be above 0, not {rate:g}.")
    return rate


def _formats(settings: dict[str, Any]) -> tuple[Format | None, Format | None]:
    found: list[Format | None] = []
    for name in ("input_format", "weight_format"):
        try:
            found.append(Format.parse(settings[name]) if name in settings else None)
        except InputError as error:
            raise InputError(f"--{name.replace('_', '-')}: {error}") from None
    check_formats(*found)
    return found[0], found[1]


def _number(value: Any, option: str) -> Fraction:
    try:
        rough = float(value)
        if not math.isfinite(rough):
            raise ValueError
        exact = isinstance(value, str | int | Fraction) and rough
        return Fraction(value if exact else rough)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{option}: {value!r} is not a finite number, such as 0.5.") from None


def parse_numbers(values: str | Sequence[Any], option: str) -> list[Fraction]:
    """A list of exact numbers, from text with commas or from any nested sequence."""
    if isinstance(values, str):
        values = re.split(r"\s*,\s*|\s+", values.strip(" ()[]"))
    return [_number(value, option) for value in np.array(values, dtype=object).ravel()]


def _start(init: Any, shape: tuple[int, int], seed: int, weight_format: Format | None) -> Weights:
    responses, width = shape
    if isinstance(init, str) and init.lower() == "zeros":
        return ((Fraction(0),) * width,) * responses
    if isinstance(init, str) and init.lower() == "random":
        return choosing.random_start(shape, seed, weight_format)
    values = parse_numbers(init, "--init takes zeros, random or a list of weights")
    if len(values) == width:
        return (tuple(values),) * responses
    if len(values) != responses * width:
        raise InputError(
            f"--init has {len(values)} weights, but needs {width}: the bias, then one for each of "
            f"the {width - 1} inputs."
        )
    return tuple(tuple(values[k * width : (k + 1) * width]) for k in range(responses))
