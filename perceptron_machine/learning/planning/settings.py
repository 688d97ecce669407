"""Builds a circuit `Design` and a training `Job` from options, choosing whatever is left out."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from fractions import Fraction
from typing import Any

import numpy as np

from perceptron_model.design import Design, check_format
from perceptron_model.errors import InputError, refuse, warn
from perceptron_model.formats import Format
from perceptron_model.layout import Method, Scaling
from perceptron_model.mark1.plugboard import LIGHT, Plugboard
from perceptron_model.rule import Rule
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, Weights, random_start
from perceptron_model.training.schedule import Schedule

from ...options import RATE, Settings, given
from .checks import warn_of_rate
from .choosing import (
    choose_core,
    choose_input_format,
    choose_reading_format,
    weight_fraction_bits,
    widened,
)
from .growing import (
    grown_design,
    input_formats,
    needed_weight_format,
    spare_bits,
    values_for,
    with_weight_format,
)
from .validation import choose_margin

SHAPE_ONLY_FORMATS = Format(8, 0), Format(16, 0)
"""The input and weight formats of a design that has no data to choose them from."""
CHOOSABLE = frozenset({"input_format", "weight_format", "core", "taps", "memory"})
"""The options that have no default, but are chosen to suit the job."""


def make_job(
    samples: Samples,
    settings: Settings,
    plugboard: Plugboard | None = None,
    *,
    floating: bool = False,
) -> Job:
    """Plan training on these samples, and choose whatever the settings leave out.

    `floating` means that only floating point will run it. Inputs too large for any fixed-point
    format are then allowed.
    """
    if wants_validation(settings):

        def job_with(margin: float) -> Job:
            return make_job(samples, {**settings, "margin": margin}, plugboard, floating=floating)

        validation = choose_margin(job_with)
        return replace(job_with(validation.margin), validation=validation)
    schedule, rate = Schedule(**_fields(Schedule, settings)), _rate(settings)
    weight_format = stated_format(settings, "weight_format")
    design = _draft_design(samples.inputs, samples.responses, settings, plugboard, samples)
    if settings.get("input_format") is None and not plugboard:
        inputs = values_for("input_format", design, samples)
        design = replace(design, input_format=choose_input_format(inputs, may_clip=floating))
    start = _start(settings, design, weight_format)
    chosen = CHOOSABLE.union(input_formats(design)).difference(given(settings))
    keep, is_random = settings.get("keep") or Job.keep, _starts_at_random(settings)
    job = Job(samples, design, schedule, rate, start, keep, chosen, start_is_random=is_random)
    job = replace(job, design=grown_design(job, "fixed"))
    return with_weight_format(job, weight_format or needed_weight_format(job))


def scaled_by(method: Method, samples: Samples, settings: Settings) -> Samples:
    """Fit a scaling to the samples, and apply it."""
    grid = _reading_format(samples, settings) if method == "binary" else None
    return samples.scaled(Scaling.fit(method, samples.x, grid))


def _reading_format(readings: Samples, settings: Settings) -> Format:
    return stated_format(settings, "reading_format") or choose_reading_format(readings)


def wants_validation(settings: Settings) -> bool:
    """Say whether the margin is to be chosen by cross-validation."""
    return str(settings.get("margin")).strip().lower() == "auto"


def refuse_validation(settings: Settings, lack: str) -> None:
    """Raise `InputError` if the settings ask to choose the margin by cross-validation.

    It is called where that is impossible, such as with no data. `lack` is the phrase that tells the
    user why, such as "so it needs DATA".
    """
    if wants_validation(settings):
        raise InputError(
            f"`margin='auto'` trains afresh on part of the samples and tests on the rest, {lack}. "
            "Give `margin` a number."
        )


def make_design(inputs: int, settings: Settings) -> Design:
    """Make a design from a number of inputs alone, with no data to choose formats from."""
    refuse_validation(settings, "so it needs DATA")
    design, stated = _draft_design(inputs, 1, settings), stated_format(settings, "weight_format")
    form, rate = stated or SHAPE_ONLY_FORMATS[1], _rate(settings)
    start = _start(settings, design, form)
    if not stated and any(value % 1 for value in (Fraction(rate), *start[0])):
        needed = weight_fraction_bits(design.input_format, rate, start, spare_bits(design))
        form = widened(form, fraction_bits=needed)
    design = replace(design, weight_format=form, rate=form.nearest(rate))
    warn_of_rate(design, rate)
    if not stated and form.fraction_bits < design.input_format.fraction_bits:
        warn(
            f"The default weight format {form} rounds the steps of {design.input_format} inputs. "
            "Give a `weight_format` with fraction bits."
        )
    return design.starting_from(design.raw_weights(start))


def _draft_design(
    inputs: int,
    responses: int,
    settings: Settings,
    plugboard: Plugboard | None = None,
    samples: Samples | None = None,
) -> Design:
    """Make a circuit design whose weight format and rate are placeholders, to be set later.

    So is its input format, unless the settings give one. It has `inputs` inputs and `responses`
    perceptrons, and does the binary scaling of the `samples` if they have one.
    """
    stated = _fields(Design, settings)
    if "taps" in stated and not plugboard:
        raise InputError("`taps` belongs to association units. Add `units`, or leave it out.")
    stated.setdefault("core", "folded" if plugboard or "lanes" in stated else choose_core(inputs))
    if plugboard:
        at_once = plugboard.usual_group if stated["core"] == "folded" else 1
        stated.setdefault("taps", at_once * plugboard.connections)
    stated["margin"] = float(_number(stated.get("margin", Rule.margin), "`margin`"))
    if samples and samples.scaling and samples.scaling.method == "binary":
        readings = replace(samples, x=samples.scaling.undo(samples.x))
        stated |= {
            "scaling": samples.scaling,
            "reading_format": _reading_format(readings, settings),
        }
    else:
        refuse(
            stated.keys() & {"reading_format"},
            "goes with `scale='binary'`, and its DATA or `model`.",
        )
    form = stated_format(settings, "input_format") or (
        LIGHT if plugboard else SHAPE_ONLY_FORMATS[0]
    )
    stated |= {"input_format": form, "weight_format": SHAPE_ONLY_FORMATS[1], "rate": 1}
    average = settings.get("keep") == "average"
    return Design(inputs, responses=responses, average=average, plugboard=plugboard, **stated)


def _fields(kind: Any, settings: Settings) -> dict[str, Any]:
    """Return the settings that the user gave and that name a field of the dataclass `kind`."""
    names = {field.name for field in fields(kind)}
    return {name: value for name, value in given(settings, Settings).items() if name in names}


def _rate(settings: Settings) -> float:
    rate = float(_number(given(settings).get("rate", RATE), "`rate`"))
    if rate <= 0:
        raise InputError(f"`rate` must be above 0, not {rate:g}.")
    return rate


def stated_format(settings: Settings, name: str) -> Format | None:
    """Parse and check the format that the option `name` gives, or return None if it gives none."""
    text = given(settings).get(name)
    if text is None:
        return None
    try:
        form = Format.parse(text)
    except InputError as error:
        raise InputError(f"`{name}`: {error}") from None
    check_format(name, form)
    return form


def _number(value: Any, about: str) -> Fraction:
    """Read one finite number exactly. `about` names the option in a message."""
    try:
        rough = float(value)
        if not math.isfinite(rough):
            raise ValueError
        # A text such as 1e-999999 is 0 as a float, and would take long to work out exactly.
        exact = isinstance(value, str | int | Fraction) and rough != 0
        return Fraction(value if exact else rough)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{about}: {value!r} is not a finite number, such as 0.5.") from None


def parse_numbers(values: str | Sequence[Any], about: str) -> list[Fraction]:
    """Read exact numbers from text such as "1, 0.5", or from any nested sequence.

    `about` names the option in an error message.
    """
    if isinstance(values, str):
        values = re.split(r"\s*,\s*|\s+", values.strip(" ()[]"))
    return [_number(value, about) for value in np.array(values, dtype=object).ravel()]


def _starts_at_random(settings: Settings) -> bool:
    init = settings.get("init")
    return isinstance(init, str) and init.lower() == "random"


def _start(settings: Settings, design: Design, weight_format: Format | None) -> Weights:
    """Return the start weights that the option `init` asks for, a row for each perceptron.

    `init` is "zeros", "random", one row of weights for all to share, or every row in turn.
    """
    (responses, width), init = design.shape, settings.get("init")
    if init is None or (isinstance(init, str) and init.lower() == "zeros"):
        return ((Fraction(0),) * width,) * responses
    if _starts_at_random(settings):
        seed = settings.get("seed") or Schedule.seed
        return random_start(design.shape, seed, weight_format, design.no_bias)
    values = parse_numbers(init, "`init` takes zeros, random or a list of weights")
    if len(values) == width:
        return (tuple(values),) * responses
    if len(values) != responses * width:
        raise InputError(
            f"`init` has {len(values)} weights, but needs {width}: the bias, then one for each of "
            f"the {width - 1} inputs."
        )
    return tuple(tuple(values[k * width : (k + 1) * width]) for k in range(responses))
