"""The engines, by name. Each is a `Learner`; every circuit runs checked against the model."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import InputError, check_choice
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner

from ..cosim.scoreboard import Scoreboard
from .auto import choose_simulator, warn_if_long
from .forecast import Forecast
from .table import CIRCUITS, ENGINES, MODELS, SIMULATORS

__all__ = ["CIRCUITS", "ENGINES", "MODELS", "SIMULATORS", "open_engine", "open_simulator"]

REFUSALS = {
    "port": "`port` and `baud` reach a board. Add `engine='board'`.",
    "baud": "`port` and `baud` reach a board. Add `engine='board'`.",
    "vcd": "The {name} engine has no waveform. Use `engine='myhdl'` with `vcd`.",
}


def open_engine(
    name: str,
    job: Job,
    *,
    vcd: PathLike | None = None,
    port: str | None = None,
    baud: int | None = None,
    trace: bool = False,
    announce: bool = False,
) -> Learner:
    """Start an engine for the job's design. Use it in a `with` block.

    `vcd` is a waveform to write, and `port` and `baud` reach a board. With `announce`, a warning
    says if the job will take long. That, and the choice of `auto`, depend on whether it has a
    `trace`.
    """
    check_choice("engine", name, ENGINES)
    given = {"port": port, "baud": baud, "vcd": vcd}
    settings = {setting: value for setting, value in given.items() if value is not None}
    for setting in settings:
        if setting not in _settings_of(name):
            raise InputError(REFUSALS[setting].format(name=name))
    if name not in MODELS:
        job.design.check_circuit()
        job.raw_start()  # refuse a bad start before any simulator is built
    forecast = Forecast(job, trace, vcd is not None, baud, name if name in MODELS else "fixed")
    if name == "auto":
        name = choose_simulator(forecast)
    if announce:
        warn_if_long(forecast, name)
    if name in MODELS:
        return MODELS[name](job)
    return Scoreboard(open_simulator(name, job.design, **settings))


def open_simulator(name: str, design: Design, **settings: Any) -> Learner:
    """One of `CIRCUITS` by itself, with no model beside it."""
    learner: Learner = resolve_name(f"{__name__}.{CIRCUITS[name].opener}")(design, **settings)
    return learner


def _settings_of(name: str) -> tuple[str, ...]:
    if name == "auto":
        return ("vcd",)
    return CIRCUITS[name].settings if name in CIRCUITS else ()
