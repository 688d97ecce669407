"""Every engine, declared once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.models import FixedModel, FloatModel


@dataclass(frozen=True)
class Circuit:
    """An engine that runs a circuit.

    `opener` is the module and name of what makes its `Learner`, from a design and any of the
    `settings`. It is imported only when it is used, as some simulators are slow to load.

    A simulator takes roughly `start` seconds to get ready, and `clock` seconds for a clock of a
    small core. Unless it `spares_weights`, it reads them after every correction, trace or no trace.
    """

    opener: str
    settings: tuple[str, ...] = ("vcd",)
    start: float = 0
    clock: float = 0
    spares_weights: bool = True


MODELS: dict[str, Callable[[Job], Learner]] = {
    "float": lambda job: FloatModel(job.design, job.rate),
    "fixed": lambda job: FixedModel(job.design),
}
CIRCUITS = {
    "myhdl": Circuit("myhdl_engine:MyHDLEngine", start=0.2, clock=16e-6),
    "icarus": Circuit("file_bench:IcarusEngine", start=0.7, clock=50e-6, spares_weights=False),
    "verilator": Circuit("verilator:VerilatorEngine", start=3, clock=0.1e-6),
    "cxxrtl": Circuit("cxxrtl:CxxrtlEngine", start=3.5, clock=0.15e-6),
    "ghdl": Circuit("file_bench:GhdlEngine", start=1, clock=130e-6, spares_weights=False),
    "netlist": Circuit("netlist:NetlistEngine", start=6, clock=50e-6),
    "board": Circuit("board:open_board", ("port", "baud")),
}
ENGINES = ("auto", *MODELS, *CIRCUITS)
SIMULATORS = tuple(name for name, circuit in CIRCUITS.items() if "vcd" in circuit.settings)
