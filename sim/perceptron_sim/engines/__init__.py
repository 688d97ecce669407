"""The engines, by name. Each is a `Learner`; every circuit runs checked against the model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import InputError, check_choice
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.models import FixedModel, FloatModel

from ..cosim.checked import Checked


@dataclass(frozen=True)
class Circuit:
    """An engine that runs a circuit.

    `opener` is the module and name of what makes its `Learner`, from a design and any of the
    `settings`. It is imported only when it is used, as some simulators are slow to load.
    """

    opener: str
    settings: tuple[str, ...]


MODELS: dict[str, Callable[[Job], Learner]] = {
    "float": lambda job: FloatModel(job.design, job.rate),
    "fixed": lambda job: FixedModel(job.design),
}
CIRCUITS = {
    "myhdl": Circuit("myhdl_engine:MyHDLEngine", ("vcd",)),
    "icarus": Circuit("file_bench:IcarusEngine", ("vcd",)),
    "verilator": Circuit("verilator:VerilatorEngine", ("vcd",)),
    "cxxrtl": Circuit("cxxrtl:CxxrtlEngine", ("vcd",)),
    "ghdl": Circuit("file_bench:GhdlEngine", ("vcd",)),
    "netlist": Circuit("netlist:NetlistEngine", ("vcd",)),
    "board": Circuit("board:open_board", ("port", "baud")),
}
ENGINES = ("auto", *MODELS, *CIRCUITS)
SIMULATORS = tuple(name for name, circuit in CIRCUITS.items() if "vcd" in circuit.settings)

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
) -> Learner:
    """Start an engine for the job's design. Use it in a `with` block.

    `vcd` is a waveform to write, and `port` and `baud` reach a board.
    """
    check_choice("engine", name, ENGINES)
    given = {"port": port, "baud": baud, "vcd": vcd}
    settings = {setting: value for setting, value in given.items() if value is not None}
    for setting in settings:
        if setting not in _settings_of(name):
            raise InputError(REFUSALS[setting].format(name=name))
    if name in MODELS:
        return MODELS[name](job)
    job.design.check_circuit()
    job.raw_start()  # refuse a bad start before any simulator is built
    if name == "auto":
        from .auto import choose_simulator

        name = choose_simulator(job, waveform=vcd is not None)
    return Checked(open_simulator(name, job.design, **settings))


def open_simulator(name: str, design: Design, **settings: Any) -> Learner:
    """One of `CIRCUITS` by itself, with no model beside it."""
    learner: Learner = resolve_name(f"{__name__}.{CIRCUITS[name].opener}")(design, **settings)
    return learner


def _settings_of(name: str) -> tuple[str, ...]:
    if name == "auto":
        return ("vcd",)
    return CIRCUITS[name].settings if name in CIRCUITS else ()
