"""`compare`, which trains a circuit beside the fixed-point and floating-point software models."""

from __future__ import annotations

from typing import Annotated, Any, TypedDict, Unpack, overload

from perceptron_model.errors import InputError, refuse
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.passes import Progress
from perceptron_sim.cosim import compare as side_by_side
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.engines import open_engine

from ..judge.blocks import BlockName
from ..judge.designs.comparing import Parameters, Ports, compare_design, make_submission
from ..judge.designs.verdict import Verdict
from ..judge.user_rtl.files import Rtl
from ..learning.planning.jobs import plan_job
from ..options import Baud, Data, Engine, Labels, Option, Options, Port, given
from ..signatures import public

OwnRtl = Annotated[
    Rtl | None,
    Option(
        "Your own HDL, in place of ours: a file, a list (.f) or a folder.", "FILE", repeats=True
    ),
]
Block = Annotated[BlockName | None, Option("Judge one block, not a whole perceptron.")]


class DesignOptions(TypedDict, total=False):
    """Options that describe a user's own HDL: its top module, parameters, includes and ports."""

    top: Annotated[str | None, Option("The top module or entity.", "NAME", "perceptron")]
    parameter: Annotated[
        Parameters | None, Option("Set a parameter or generic.", "NAME=VALUE", repeats=True)
    ]
    include: Annotated[Rtl | None, Option("A folder of included files.", "DIR", repeats=True)]
    ports: Annotated[Ports | None, Option("A port map, if it has ports of its own.", "FILE.toml")]


class JudgingOptions(DesignOptions, Options, total=False):
    """The options of a training run, plus those that describe a user's own HDL to check on it."""


@overload
def compare(
    data: Data | Job,
    y: Labels | None = None,
    *,
    engine: Engine = "auto",
    trace: bool = True,
    vcd: PathLike | None = None,
    rtl: OwnRtl = None,
    block: None = None,
    port: Port = None,
    baud: Baud = None,
    progress: Progress | None = None,
    **options: Unpack[JudgingOptions],
) -> Comparison: ...
@overload
def compare(
    data: Data | Job, y: Labels | None = None, *, block: BlockName, **others: Any
) -> Verdict: ...
@public  # type: ignore[misc]
def compare(
    data: Data | Job,
    y: Labels | None = None,
    *,
    engine: Engine = "auto",
    trace: bool = True,
    vcd: PathLike | None = None,
    rtl: OwnRtl = None,
    block: Block = None,
    port: Port = None,
    baud: Baud = None,
    progress: Progress | None = None,
    **options: Unpack[JudgingOptions],
) -> Comparison | Verdict:
    """Train a circuit, check it against the bit-exact model, and compare it with floating point.

    `rtl` is your own HDL, to check in place of the built-in circuit. It is also tested on extreme
    values, and the result's `verdict` says which checks could be made. `block` names one part of
    the circuit to check alone, and then only a `Verdict` is returned.

    A wrong circuit raises `CircuitError`. That error's `verdict` shows the right arithmetic and
    names the likely mistake.
    """
    if engine == "float":
        raise InputError("compare sets an engine against float. Choose another with `engine`.")
    job, described = plan_job(data, options, y=y), given(options, DesignOptions)
    if rtl is not None:
        if (port, baud) != (None, None):
            raise InputError(
                "`port` and `baud` reach a board, which cannot run `rtl`. Leave them out."
            )
        submission = make_submission(rtl, block=block, engine=engine, **described)
        return compare_design(job, submission, trace=trace, vcd=vcd, progress=progress)
    needless = [*described, "block"] if block else described
    refuse(needless, "describes a design of your own. Add `rtl`.")
    learner = open_engine(engine, job, vcd=vcd, port=port, baud=baud, trace=trace, announce=True)
    with learner:
        return side_by_side.compare(job, learner, trace=trace, progress=progress)
