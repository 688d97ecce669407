"""The engines, by name. Each is a `Learner`; every circuit runs checked against the model."""

from __future__ import annotations

from perceptron_model.errors import InputError, check_choice
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.models import FixedModel, FloatModel

from ..cosim.checked import Checked
from ..user_verilog import Rtl

MODELS = ("float", "fixed")
SIMULATORS = ("myhdl", "icarus", "verilator", "ghdl", "netlist")
ENGINES = ("auto", *MODELS, *SIMULATORS, "board")


def open_engine(
    name: str,
    job: Job,
    *,
    vcd: PathLike | None = None,
    rtl: Rtl | None = None,
    port: str | None = None,
    baud: int | None = None,
) -> Learner:
    """Start an engine for the job's design. Use it in a `with` block.

    `vcd` is a waveform to write, `rtl` a user's own Verilog to run in place of ours, and `port`
    and `baud` reach a board.
    """
    check_choice("engine", name, ENGINES)
    design = job.design
    if (port or baud) and name != "board":
        raise InputError("`port` and `baud` reach a board. Add `engine='board'`.")
    if vcd and name not in ("auto", *SIMULATORS):
        raise InputError(f"The {name} engine has no waveform. Use `engine='myhdl'` with `vcd`.")
    if rtl is not None and name not in ("auto", "icarus"):
        raise InputError(
            "`rtl` runs under Icarus, which can show unknown bits. Leave out `engine`."
        )
    if name == "float":
        return FloatModel(design, job.rate)
    if name == "fixed":
        return FixedModel(design)
    design.check_circuit()
    job.raw_start()  # refuse a bad start before any simulator is built
    if name == "board":
        from .board import open_board

        return Checked(open_board(design, port, baud))
    from .simulators import choose_simulator, open_simulator

    if name == "auto":
        name = choose_simulator(job, waveform=vcd is not None) if rtl is None else "icarus"
    return Checked(open_simulator(name, design, vcd=vcd, rtl=rtl))
