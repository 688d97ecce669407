"""Co-simulating a circuit with both models."""

from __future__ import annotations

from typing import Unpack

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.passes import Progress
from perceptron_sim.cosim import compare as side_by_side
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.engines import open_engine
from perceptron_sim.engines.user_verilog import Rtl, rtl_files

from ..options import Data, Labels, Options
from ..planning.jobs import plan_job
from ..signatures import public


@public
def compare(
    data: Data | Job,
    y: Labels | None = None,
    *,
    engine: str = "auto",
    trace: bool = True,
    vcd: PathLike | None = None,
    rtl: Rtl | None = None,
    port: str | None = None,
    baud: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Check a circuit against the bit-exact model, and set it beside the float model.

    `rtl` is your own Verilog, one file or several, to run in place of ours. After the data it also
    has to pass corner values and stalls. Its first fault raises `CircuitError`, and a wrong port
    list `InputError`.
    """
    if engine == "float":
        raise InputError("compare sets an engine against float. Choose another with `engine`.")
    job = plan_job(data, options, y=y)
    if rtl is not None:
        from perceptron_sim.grading import marking

        rtl = rtl_files(rtl)
        marking.check_ports(rtl, job.design)
    with open_engine(engine, job, vcd=vcd, rtl=rtl, port=port, baud=baud) as learner:
        result = side_by_side.compare(job, learner, trace=trace, progress=progress)
    if rtl is not None:
        marking.check_hard_cases(rtl, job)
    return result
