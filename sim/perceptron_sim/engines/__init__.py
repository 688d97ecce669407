"""The engines, which are the ways to run training: two software models, six simulators and a board.

`open_engine` starts one by its name, and all have the methods of `Learner`. An engine that runs a
circuit is a `Bench`: code in Python, an HDL or C++ that drives the circuit's ports. A `Scoreboard`
checks each of its answers against the bit-exact model.

| Bench | Its driver | Engines |
|---|---|---|
| `python_bench` | ports/driver.py | `myhdl`, `netlist` |
| `file_bench` | templates/driver.v.j2, driver.vhd.j2 | `icarus`, `ghdl`; also in the testbenches |
| `compiled_bench` | templates/bench.cpp.j2 | `verilator`, `cxxrtl` |
"""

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
    """Start the software model, simulator or board called `name`. Use it in a `with` block.

    `job` holds the design, data and settings. `vcd` is a waveform file to write, and `port` and
    `baud` reach a board. With `announce`, a warning is given if the run will be long.

    `trace` says whether every correction will be recorded. That is slower, so it affects the
    warning, and which simulator `auto` picks.
    """
    check_choice("engine", name, ENGINES)
    if name != "board" and (port is not None or baud is not None):
        raise InputError("`port` and `baud` reach a board. Add `engine='board'`.")
    if vcd is not None and name not in ("auto", *SIMULATORS):
        raise InputError(f"The {name} engine has no waveform. Use `engine='myhdl'` with `vcd`.")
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
    settings = (port, baud) if name == "board" else (vcd,)
    return Scoreboard(open_simulator(name, job.design, *settings))


def open_simulator(name: str, design: Design, *settings: Any) -> Learner:
    """Start a simulator or a board by its name, without checking its answers against the model."""
    learner: Learner = resolve_name(f"{__name__}.{CIRCUITS[name].bench}")(design, *settings)
    return learner
