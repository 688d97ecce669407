"""Planning a circuit that only predicts, with a saved model's weights."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from perceptron_model.errors import InputError, warn
from perceptron_model.formats import Format
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel

from ...options import Options, PassOptions, RuleOptions, Settings, declared, given, without
from ..saved.models import load_model
from .checks import check_weights_fit, warn_of_new_rows
from .circuits import CircuitPlan
from .growing import for_scoring
from .jobs import plan_job
from .resuming import check_options, job_without_data

LEARNING_OPTIONS = {*declared(RuleOptions), *declared(PassOptions)} - {"tie"}
LEARNING_OPTIONS |= {"rounding", "overflow", "memory", "test", "holdout"}


def plan_predictor(data: Any, inputs: int | None, options: Options) -> CircuitPlan:
    """Plan a circuit from a saved model. A chosen input format grows to hold the rows of DATA."""
    stated = given(options)
    if "model" not in stated or inputs is not None or isinstance(data, Job | CircuitPlan):
        raise InputError(
            "`predict_only` takes its weights and its shape from a saved model. Give `model`, and "
            "no `inputs`. `perceptron run DATA --save FILE` makes a model."
        )
    for name in sorted(stated.keys() & LEARNING_OPTIONS):
        raise InputError(f"`{name}` is about learning, so it cannot go with `predict_only`.")
    model, reading = load_model(stated["model"]), without(stated, Settings)
    check_options(model, stated)
    job = job_without_data(_not_learning(model), stated)
    if job.design.units_at_once > 1:
        raise InputError(
            "With `predict_only`, association units answer one at a time. Give `taps` at most a "
            "unit's connections."
        )
    _check_weights(model, job.design.weight_format)
    design = job.design.starting_from(job.raw_start())
    design.check_circuit()
    if data is None:
        for name in sorted(reading.keys() - {"model"}):
            raise InputError(f"`{name}` needs DATA.")
        return CircuitPlan(design, job.chosen, model=model)
    rows = plan_job(data, reading | {"model": model}, engine="float").samples
    job = for_scoring(job, rows, "fixed")
    warn_of_new_rows(job, "fixed")
    design = replace(design, input_format=job.design.input_format)
    return CircuitPlan(design, job.chosen, job, model)


def _not_learning(model: SavedModel) -> SavedModel:
    """The same model with a rule that suits any format, and that asks for no wider one."""
    design = replace(model.design, margin=0, average=False, memory="block")
    design = replace(design, taps=design.taps // design.units_at_once)
    return replace(
        model, design=design, rate=1.0, keep="last", chosen=model.chosen - {"weight_format"}
    )


def _check_weights(model: SavedModel, form: Format) -> None:
    """Refuse weights that the format cannot hold, and warn of those that it rounds."""
    check_weights_fit(model.exact_weights, form)
    weights = [weight for row in model.exact_weights for weight in row]
    largest = max(abs(form.value(form.nearest(weight)) - weight) for weight in weights)
    if largest:
        warn(
            f"The model's weights are rounded to {form}, each by at most {float(largest):.3g}, so "
            "a sample very near the line may get another class. For less of that, give "
            "`weight_format` more fraction bits."
        )
