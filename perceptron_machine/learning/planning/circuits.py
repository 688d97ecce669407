"""Planning a circuit that is to leave the program: as HDL, a bitstream or a virtual board."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import InputError, keyword, warn
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel

from ...options import Data, Options, Settings, given, without
from ..saved.models import load_model
from .checks import warn_of_rate
from .jobs import plan_job
from .resuming import check_options, job_without_data
from .settings import make_design


@dataclass(frozen=True)
class CircuitPlan:
    """The design wakes up with its start weights. `chosen` names the fields that we picked.

    It comes of a `job`, of a saved `model` alone, or, with neither, of a number of inputs.
    """

    design: Design
    chosen: frozenset[str]
    job: Job | None = None
    model: SavedModel | None = None


def plan_circuit(
    data: Data | Job | Design | CircuitPlan | None, inputs: int | None, options: Options
) -> CircuitPlan:
    """For DATA or, in its place, for `inputs` or a saved model."""
    options = given(options)
    if isinstance(data, Design):
        data = CircuitPlan(data, frozenset())
    if isinstance(data, CircuitPlan):
        _check_agreement(data.design, {"inputs": inputs, **options})
        plan = data
    elif data is not None and inputs is None:
        job = plan_job(data, options)
        plan = CircuitPlan(job.design.starting_from(job.raw_start()), job.chosen, job)
    elif data is None and (inputs is None) == ("model" in options):
        plan = _without_data(inputs, options)
    else:
        raise InputError(
            "Give DATA (a file or an example) or, in its place, either `inputs` or `model`."
        )
    plan.design.check_circuit()
    return plan


def _without_data(inputs: int | None, options: Options) -> CircuitPlan:
    for name in sorted(without(options, Settings).keys() - {"model"}):
        raise InputError(f"`{name}` needs DATA.")
    idle = {"order", "max_passes"}
    idle |= {"keep"} if options.get("keep") == "best" else set()
    idle |= set() if str(options.get("init")).lower() == "random" else {"seed"}
    for name in sorted(options.keys() & idle):
        warn(f"`{name}` has no effect without DATA. Leave it out.")
    if inputs is not None:
        return CircuitPlan(make_design(inputs, options), frozenset({"core"} - options.keys()))
    model = load_model(given(options)["model"])
    check_options(model, options)
    job = job_without_data(model, options)
    warn_of_rate(job.design, job.rate)
    return CircuitPlan(job.design.starting_from(job.raw_start()), job.chosen, model=model)


def _check_agreement(design: Design, options: Mapping[str, Any]) -> None:
    """A design is taken as it is, so an option may only repeat what it says."""
    for name, value in options.items():
        own = (
            design.weight_format.value(design.rate)
            if name == "rate"
            else getattr(design, name, None)
        )
        if value is not None and value != own and str(value) != str(own):
            raise InputError(
                f"A Design is taken as it is, so {keyword(name, value)} cannot apply. Leave it "
                "out, or change the Design with dataclasses.replace."
            )
