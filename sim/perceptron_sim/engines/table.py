"""The table of all engines (software models, simulators and the board), with their rough speeds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.models import FixedModel, FloatModel


@dataclass(frozen=True)
class CircuitEngine:
    """Describes one simulator, or the board: which class runs a circuit on it, and how fast."""

    bench: str  # names the class, which is imported only when used
    start: float = 0  # the seconds to get ready
    clock: float = 0  # the seconds to simulate one clock of a small circuit
    always_reads: bool = False  # reads the weights after every correction, even if not needed


MODELS: dict[str, Callable[[Job], Learner]] = {
    "float": lambda job: FloatModel(job.design, job.rate),
    "fixed": lambda job: FixedModel(job.design),
}
CIRCUITS = {
    "myhdl": CircuitEngine("myhdl_engine:MyHDLEngine", start=0.2, clock=16e-6),
    "icarus": CircuitEngine("file_bench:IcarusEngine", start=0.7, clock=50e-6, always_reads=True),
    "verilator": CircuitEngine("compiled_bench:VerilatorEngine", start=3, clock=0.1e-6),
    "cxxrtl": CircuitEngine("compiled_bench:CxxrtlEngine", start=3.5, clock=0.15e-6),
    "ghdl": CircuitEngine("file_bench:GhdlEngine", start=1, clock=130e-6, always_reads=True),
    "netlist": CircuitEngine("netlist:NetlistEngine", start=6, clock=50e-6),
    "board": CircuitEngine("board:BoardEngine"),
}
ENGINES = ("auto", *MODELS, *CIRCUITS)
SIMULATORS = tuple(name for name in CIRCUITS if name != "board")
