"""A job that starts from a saved model, and goes on with its run if it is the same one."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model.choosing import widened
from perceptron_model.design import Design
from perceptron_model.drawing import cell_names
from perceptron_model.errors import InputError
from perceptron_model.job import Job
from perceptron_model.samples import Samples

from .data.cells import key, listing
from .data.checks import warn_of_rate
from .data.classes import stated_classes
from .data.model import SavedModel, fingerprint
from .retina import RetinaOptions
from .settings import make_job

ARITHMETIC = "tie", "input_format", "rounding", "overflow"


def check_options(model: SavedModel, options: Any) -> None:
    """What made the model may be given again, but cannot change what its weights mean."""
    own = {"init", *RetinaOptions.__annotations__} - {None if model.design.plugboard else "retina"}
    for name in sorted(options.keys() & own):
        raise InputError(f"--{name.replace('_', '-')} cannot go with --model, which has its own.")
    if options.get("scale") not in (None, model.scaling and model.scaling.method):
        raise InputError("The model was trained with another --scale. Leave the option out.")
    keys = list(map(key, model.classes))
    stated = stated_classes(options)
    agrees = [
        key(str(options[name])) == keys[place] and len(keys) == 2
        for place, name in enumerate(("negative", "positive"))
        if name in options
    ]
    if stated and "classes" in options:
        agrees.append(list(map(key, stated.names)) == keys)
    if not all(agrees):
        raise InputError(
            f"The model has the classes {listing(model.classes)}"
            f"{', the last of them positive' * (len(keys) == 2)}. Leave out --positive, --negative "
            "and --classes."
        )


def retina_of(model: SavedModel) -> tuple[int, int] | None:
    """The size to which new pictures must be fitted, if the inputs are a retina's cells."""
    names = model.layout.input_names
    size = [int(number) for number in re.findall("[0-9]{1,5}", names[-1])]
    if len(size) != 2 or size[0] * size[1] != len(names) or names != cell_names(*size):
        return None
    return size[0], size[1]


def resumed_job(model: SavedModel, samples: Samples, given: dict[str, Any]) -> Job:
    """`max_passes` more passes from the model's weights.

    With the same samples and rule, the counts, the order and what was kept all carry on.
    """
    board, settings = model.design.plugboard, model.settings(given)
    widens = _widens(model, given)
    job = make_job(samples, settings | ({"weight_format": None} if widens else {}), board)
    same_rule = (job.rate, job.keep) == (model.rate, model.keep) and all(
        getattr(job.design, name) == getattr(model.design, name) for name in ARITHMETIC
    )
    past, saved = model.past, model.design.weight_format
    if not (same_rule and (widens or job.design.weight_format == saved) and _same_run(job, model)):
        past = None
    if past:
        settings["max_passes"] = past.passes + job.schedule.max_passes
    if widens:
        # As wide as it would have been chosen for this run, so that still no weight overflows.
        afresh = settings | {"weight_format": None, "init": past.start if past else job.start}
        needed = make_job(samples, afresh, board).design.weight_format
        fraction_bits = 0 if same_rule else needed.fraction_bits
        settings["weight_format"] = widened(saved, needed.integer_bits, fraction_bits)
    job = make_job(samples, settings, board)
    if past and past.form:  # at most wider, so the raw values stand
        past = replace(past, form=job.design.weight_format)
    design = job.design
    with suppress(InputError):  # the float engine needs no format to hold them
        design = design.starting_from(job.raw_start())
    return replace(job, design=design, past=past, chosen=model.chosen - given.keys())


def _same_run(job: Job, model: SavedModel) -> bool:
    schedule = job.schedule
    return (
        schedule.order == model.order
        and (schedule.repeats or schedule.seed == model.seed)
        and fingerprint(job.samples) == model.data
    )


def _widens(model: SavedModel, given: dict[str, Any]) -> bool:
    """Whether the weight format is ours to change, because no user has named it."""
    return "weight_format" in model.chosen and "weight_format" not in given


def job_without_data(model: SavedModel, given: dict[str, Any]) -> Job:
    """The model's design and weights around one blank sample, for an engine to be opened on."""
    names = model.layout.input_names
    blank = Samples(np.zeros((1, len(names))), np.zeros(1), model.classes, names)
    blank = replace(
        blank, layout=model.layout, scaling=model.scaling, label=model.layout.label.name
    )
    saved, settings = model.design, model.settings(given) | {"max_passes": 1}
    if _widens(model, given) and given.keys() & {"rate", "input_format", "keep"}:
        job = make_job(blank, settings | {"weight_format": None}, saved.plugboard)
        design, needed = job.design, job.design.weight_format
        same_steps = (job.rate, design.input_format) == (model.rate, saved.input_format)
        if not same_steps or design.average > saved.average:
            settings["weight_format"] = widened(
                saved.weight_format, needed.integer_bits, needed.fraction_bits
            )
    job = make_job(blank, settings, saved.plugboard)
    return replace(job, chosen=model.chosen - given.keys())


def resumed_design(model: SavedModel, given: dict[str, Any]) -> Design:
    """The model's design, which wakes up with its weights."""
    job = job_without_data(model, given)
    warn_of_rate(job.design, job.rate)
    return job.design.starting_from(job.raw_start())
