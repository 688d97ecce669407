"""Co-simulating a circuit with both models."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack, overload

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.passes import Progress
from perceptron_sim.cosim import compare as side_by_side
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.engines import open_engine
from perceptron_sim.engines.auto import warn_if_long
from perceptron_sim.engines.forecast import Forecast

from ..judge.blocks import BlockName
from ..judge.designs.judging import judge
from ..judge.designs.submission import Submission
from ..judge.designs.verdict import Verdict
from ..judge.port_maps.port_map import PortMap, read_port_map
from ..judge.timeout import Limits
from ..judge.user_rtl.files import Rtl
from ..judge.user_rtl.sources import Parameter, as_paths
from ..learning.planning.jobs import plan_job
from ..options import Data, Labels, Options
from ..signatures import public

Parameters = Mapping[str, Parameter] | str | Iterable[str]
"""Names and values, or texts such as "WIDTH=8"."""
Ports = PathLike | Mapping[str, Any]
"""A port map's file, or its keys and values."""

PATIENT = Limits(answer_seconds=20, total_seconds=None, compile_seconds=60)
"""Someone waits for this one design, and its run may be as long as they like."""


@dataclass(frozen=True, eq=False)
class JudgedComparison(Comparison):
    """The comparison of a user's design that passed. `verdict` says what was checked."""

    verdict: Verdict

    def summary(self) -> dict[str, Any]:
        return super().summary() | self.verdict.summary()


@overload
def compare(
    data: Data | Job,
    y: Labels | None = None,
    *,
    engine: str = "auto",
    trace: bool = True,
    vcd: PathLike | None = None,
    rtl: Rtl | None = None,
    top: str | None = None,
    parameter: Parameters | None = None,
    include: Rtl | None = None,
    ports: Ports | None = None,
    block: None = None,
    port: str | None = None,
    baud: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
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
    engine: str = "auto",
    trace: bool = True,
    vcd: PathLike | None = None,
    rtl: Rtl | None = None,
    top: str | None = None,
    parameter: Parameters | None = None,
    include: Rtl | None = None,
    ports: Ports | None = None,
    block: BlockName | None = None,
    port: str | None = None,
    baud: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Comparison | Verdict:
    """Check a circuit against the bit-exact model, and set it beside the float model.

    `rtl` is your own Verilog or VHDL, to run in place of ours: files, file lists or folders. `top`
    is its top module, `parameter` that module's parameters, and `include` folders of included
    files. `ports` is a port map, for a design with ports of its own. After the data it also has to
    pass corner values, and the result's `verdict` says which checks could be made.

    With `block`, the design is that one block, and the result is the verdict itself.

    A fault raises `CircuitError`, whose `verdict` has the working and the slip. A design that does
    not compile or has the wrong ports raises `InputError`.
    """
    if engine == "float":
        raise InputError("compare sets an engine against float. Choose another with `engine`.")
    job, runs = plan_job(data, options, y=y), []

    def run(job: Job, learner: Learner) -> None:
        if rtl is not None and learner.name in ("icarus", "ghdl"):
            warn_if_long(Forecast(job), learner.name, own_design=True)
        runs.append(side_by_side.compare(job, learner, trace=trace, progress=progress))

    if rtl is None:
        of_rtl = {"top": top, "parameter": parameter, "include": include, "ports": ports}
        for name, value in (of_rtl | {"block": block}).items():
            if value is not None:
                raise InputError(f"`{name}` describes a design of your own. Add `rtl`.")
        with open_engine(
            engine, job, vcd=vcd, port=port, baud=baud, trace=trace, announce=True
        ) as learner:
            run(job, learner)
        return runs[0]
    if (port, baud) != (None, None):
        raise InputError("`port` and `baud` reach a board, which cannot run `rtl`. Leave them out.")

    design = submission(rtl, top, parameter, include, ports, block, engine)
    verdict = judge(design, job, limits=PATIENT, vcd=vcd, run=run)
    if verdict.fault:
        error = verdict.fault.error()
        error.verdict = verdict  # type: ignore[attr-defined]
        raise error
    if block:
        return verdict
    return JudgedComparison(runs[0].hardware, runs[0].software, runs[0].first_difference, verdict)


def submission(
    rtl: Rtl,
    top: str | None = None,
    parameter: Parameters | None = None,
    include: Rtl | None = None,
    ports: Ports | None = None,
    block: BlockName | None = None,
    engine: str = "auto",
) -> Submission:
    """What `judge` takes, from the keywords that users give."""
    port_map = None
    if ports is not None:
        port_map = PortMap("`ports`", ports) if isinstance(ports, Mapping) else read_port_map(ports)
    parameters = _parameters(parameter or {})
    return Submission(as_paths(rtl), top, port_map, block, engine, parameters, as_paths(include))


def _parameters(given: Parameters) -> dict[str, Parameter]:
    if isinstance(given, Mapping):
        return dict(given)
    found: dict[str, Parameter] = {}
    for text in [given] if isinstance(given, str) else given:
        name, equals, value = map(str.strip, text.partition("="))
        if not (equals and value):
            raise InputError(f"`parameter` needs a name and a value, as in WIDTH=8, not {text!r}.")
        found[name] = value.strip('"')
    return found
