"""The `auto` engine: choosing the simulator that will finish a job soonest."""

from __future__ import annotations

import warnings

from perceptron_hdl.cores import clocks_per_sweep
from perceptron_hdl.machine import clocks_per_sample
from perceptron_model.errors import DataWarning
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import Training

from .. import tools
from ..tools.verilator import why_unusable

# Rough costs in seconds. A lane is one multiplier with its adders, or the serial core.
MYHDL_PER_LANE_CLOCK = 40e-6
ICARUS_PER_LANE_CLOCK = 4e-6
CONVERT, COMPILE, SLOW = 0.7, 3.0, 60.0


def choose_simulator(job: Job, *, waveform: bool = False) -> str:
    """MyHDL, unless an installed simulator's speed repays its start-up.

    GHDL is never faster than MyHDL. A waveform tips the scale toward MyHDL's readable names.
    """
    work = _lane_clocks(job, enough=2 * SLOW / ICARUS_PER_LANE_CLOCK)
    seconds = {"myhdl": work * MYHDL_PER_LANE_CLOCK / (10 if waveform else 1)}
    if seconds["myhdl"] < CONVERT:
        return "myhdl"
    if tools.find("iverilog"):
        seconds["icarus"] = CONVERT + work * ICARUS_PER_LANE_CLOCK
    obstacle = why_unusable()
    if not obstacle:
        seconds["verilator"] = CONVERT + COMPILE
    elif min(seconds.values()) > SLOW:
        warnings.warn(
            f"This simulation will take minutes or more, and seconds under Verilator. "
            f"{obstacle} Or use `engine='fixed'`, the bit-exact model.",
            DataWarning,
            stacklevel=2,
        )
    return min(seconds, key=seconds.__getitem__)


def _lane_clocks(job: Job, enough: float) -> float:
    """The job's size, found by running the bit-exact model until the answer is plain."""
    design = job.design
    lanes = (1 if design.is_sparse else design.responses) * (design.unit.beat_inputs + 1)
    per_sample, per_read = lanes * clocks_per_sample(design), lanes * clocks_per_sweep(design) / 4
    work = float(per_sample * (len(job.samples) + len(job.test or ())))
    for batch in Training(job, FixedModel(design)):
        work += per_sample * len(batch.order) + per_read * len(batch.answers.weights)
        if work > enough:
            break
    return work
