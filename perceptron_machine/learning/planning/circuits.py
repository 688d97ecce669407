"""Plans a circuit to export as HDL, to build for an FPGA, or to run on a simulated board.

The plan is always a `Job`. A circuit can be planned without data, from a number of inputs, a saved
model or a `Design`. Its job then holds one blank sample, which only carries the names of the
columns and the classes, and `has_data` is false.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import InputError, keyword, refuse, warn
from perceptron_model.formats import Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, exact_weights
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.schedule import Schedule

from ...options import Data, Options, PassOptions, RuleOptions, Settings, declared, given, without
from ..saved.models import load_model
from .checks import check_weights_fit, warn_of_new_rows, warn_of_rate
from .growing import grown_design
from .jobs import plan_job
from .resuming import NO_DATA, job_without_data
from .settings import make_design

LEARNING_OPTIONS = {*declared(RuleOptions), *declared(PassOptions)} - {"tie"}
LEARNING_OPTIONS |= {"rounding", "overflow", "memory", "test", "holdout"}
"""The options that a circuit which only predicts has no use for."""


def has_data(job: Job) -> bool:
    """Return whether the job has real samples, and not just the placeholder for having none."""
    return job.samples.source != NO_DATA


def circuit_design(job: Job) -> Design:
    """Return the job's design with the start weights built in, so that a reset restores them."""
    return job.design.starting_from(job.raw_start())


def plan_circuit(
    data: Data | Job | Design | None,
    inputs: int | None,
    options: Options,
    predict_only: bool = False,
) -> Job:
    """Plan a circuit, and return the plan as a `Job`.

    Its size comes from one of: training data or a `Design` in `data`, the number `inputs`, or a
    saved model in `options`.
    """
    if predict_only:
        return plan_predictor(data, inputs, options)
    options = given(options)
    if isinstance(data, Design):
        _check_agreement(data, {"inputs": inputs, **options})
        job = _job_around(data, chosen=frozenset())
    elif data is not None and inputs is None:
        job = plan_job(data, options)
    elif data is None and (inputs is not None) != ("model" in options):  # one of them, not both
        job = _plan_without_data(inputs, options)
    else:
        raise InputError(
            "Give DATA (a file or an example) or, in its place, either `inputs` or `model`."
        )
    job.design.check_circuit()
    return job


def plan_predictor(data: Data | Job | Design | None, inputs: int | None, options: Options) -> Job:
    """Plan a circuit that only predicts, with the weights of a saved model.

    `data` is optional. An input format that the user did not set is widened to hold its rows.
    """
    stated = given(options)
    if "model" not in stated or inputs is not None or isinstance(data, Job | Design):
        raise InputError(
            "`predict_only` takes its weights and its shape from a saved model. Give `model`, and "
            "no `inputs`. `perceptron run DATA --save FILE` makes a model."
        )
    useless = stated.keys() & LEARNING_OPTIONS
    refuse(useless, "is about learning, so it cannot go with `predict_only`.")
    model = load_model(stated["model"])
    job = replace(job_without_data(_without_learning(model), stated), learns=False)
    if job.design.units_at_once > 1:
        raise InputError(
            "With `predict_only`, association units answer one at a time. Give `taps` at most a "
            "unit's connections."
        )
    _check_weights(model, job.design.weight_format)
    job.design.check_circuit()
    if data is None:
        _refuse_data_options(stated)
        return job
    rows = plan_job(data, without(stated, Settings) | {"model": model}, engine="float").samples
    job = replace(job, samples=rows, design=grown_design(job, "fixed", rows))
    warn_of_new_rows(job, "fixed")
    return job


def _plan_without_data(inputs: int | None, options: Options) -> Job:
    """Plan a circuit that has this many `inputs` or, if that is None, matches a saved model."""
    _refuse_data_options(options)
    idle = {"order", "max_passes"}
    if options.get("keep") == "best":
        idle.add("keep")
    if str(options.get("init")).lower() != "random":
        idle.add("seed")
    for name in sorted(options.keys() & idle):
        warn(f"`{name}` has no effect without DATA. Leave it out.")
    if inputs is not None:
        return _job_around(make_design(inputs, options), frozenset({"core"} - options.keys()))
    job = job_without_data(load_model(given(options)["model"]), options)
    warn_of_rate(job.design, job.rate)
    return replace(job, design=circuit_design(job))


def _refuse_data_options(options: Options) -> None:
    """Refuse an option about reading data, where there is no data to read."""
    refuse(without(options, Settings).keys() - {"model"}, "needs DATA.")


def _job_around(design: Design, chosen: frozenset[str]) -> Job:
    """Wrap a circuit design in a `Job` that has no data, only placeholder columns and classes.

    `chosen` names the settings that were picked automatically.
    """
    form = design.weight_format
    classes = ("-1", "1") if design.responses == 1 else tuple(map(str, range(design.responses)))
    blank = Samples(np.zeros((1, design.inputs)), np.zeros(1), classes, source=NO_DATA)
    blank = replace(blank, scaling=design.scaling)
    start = exact_weights(np.array(design.weights_after_reset), form)
    return Job(blank, design, Schedule(), float(form.value(design.rate)), start, chosen=chosen)


def _check_agreement(design: Design, options: Mapping[str, Any]) -> None:
    """Refuse an option that contradicts the `Design` that the user gave, which is never altered."""
    for name, value in options.items():
        own = getattr(design, name, None)
        if name == "rate":  # a design's rate is raw, and the option is in real units
            own = design.weight_format.value(design.rate)
        if value is not None and value != own and str(value) != str(own):
            raise InputError(
                f"A Design is taken as it is, so {keyword(name, value)} cannot apply. Leave it "
                "out, or change the Design with dataclasses.replace."
            )


def _without_learning(model: SavedModel) -> SavedModel:
    """Return the model with its learning settings, such as rate and margin, reset.

    A circuit that only predicts does not use them. Left in, they could force a wider weight format
    or make a narrow one fail.
    """
    design = replace(model.design, margin=0, average=False, memory="block")
    design = replace(design, taps=design.taps // design.units_at_once)
    chosen = model.chosen - {"weight_format"}
    return replace(model, design=design, rate=1.0, keep="last", chosen=chosen)


def _check_weights(model: SavedModel, form: Format) -> None:
    """Refuse a model's weights if the format cannot hold them, and warn if it rounds them."""
    check_weights_fit(model.exact_weights, form)
    weights = [weight for row in model.exact_weights for weight in row]
    largest = max(abs(form.value(form.nearest(weight)) - weight) for weight in weights)
    if largest:
        warn(
            f"The model's weights are rounded to {form}, each by at most {float(largest):.3g}, so "
            "a sample very near the line may get another class. For less of that, give "
            "`weight_format` more fraction bits."
        )
