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
from ..judge.designs.comparing import compare_design
from ..judge.designs.submission import Parameters, make_submission
from ..judge.ports.port_map import Ports
from ..judge.user_rtl.files import Rtl
from ..judge.verdict import Verdict
from ..judge.watching import judge_capture
from ..learning.planning.jobs import plan_job, with_y
from ..options import Baud, Data, Engine, Inputs, Labels, Option, Options, Port, Radix, given
from ..signatures import public

OwnRtl = Annotated[
    Rtl | None,
    Option(
        "Your own HDL, in place of ours: a file, a list (.f) or a folder.", "FILE", repeats=True
    ),
]
Captured = Annotated[
    PathLike | None, Option("Replay a waveform, an analyser's CSV or a log. DATA may go.", "FILE")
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
@overload
def compare(data: Data | Job | None = None, *, capture: PathLike, **others: Any) -> Verdict: ...
@public  # type: ignore[misc]
def compare(
    data: Data | Job | None = None,
    y: Labels | None = None,
    *,
    engine: Engine = "auto",
    trace: bool = True,
    vcd: PathLike | None = None,
    rtl: OwnRtl = None,
    block: Block = None,
    capture: Captured = None,
    inputs: Inputs = None,
    radix: Radix = None,
    port: Port = None,
    baud: Baud = None,
    progress: Progress | None = None,
    **options: Unpack[JudgingOptions],
) -> Comparison | Verdict:
    """Train a circuit, check it against the bit-exact model, and compare it with floating point.

    `rtl` is your own HDL, to check in place of the built-in circuit. It is also tested on extreme
    values, and the result's `verdict` says which checks could be made. `block` names one part of
    the circuit to check alone. `capture` is a record of a design's signals, whose samples are
    replayed on the bit-exact model. For either of those, and for a design that only predicts, just
    a `Verdict` is returned.

    A wrong circuit raises `CircuitError`. That error's `verdict` shows the right arithmetic and
    names the likely mistake.
    """
    described = given(options, DesignOptions)
    if capture is not None:
        ports = described.pop("ports", None)
        running = {"rtl": rtl, "block": block, "vcd": vcd, "port": port, "baud": baud}
        running |= {"engine": engine != "auto", **described}
        refuse(
            [name for name in running if running[name]], "runs a design, and `capture` does not."
        )
        verdict = judge_capture(capture, ports, data, inputs, radix, with_y(options, y))
        verdict.raise_if_wrong()
        return verdict
    if data is None or inputs or radix:
        raise InputError("Give DATA, or else `capture`. `inputs` and `radix` go with a capture.")
    if engine == "float":
        raise InputError("compare sets an engine against float. Choose another with `engine`.")
    job = plan_job(data, options, y=y)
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
