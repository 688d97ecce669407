"""`compare --rtl`: check a user's HDL, and compare its training with the floating-point model's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.passes import Progress
from perceptron_sim.cosim import compare as side_by_side
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.engines.auto import warn_if_long
from perceptron_sim.engines.forecast import Forecast

from ..blocks import BlockName
from ..port_maps.port_map import PortMap, read_port_map
from ..timeout import Limits
from ..user_rtl.files import Rtl
from ..user_rtl.sources import Parameter, as_paths
from .judging import judge
from .submission import Submission
from .verdict import Verdict

Parameters = Mapping[str, Parameter] | str | Iterable[str]
"""A module's parameters are given as names and values, or as texts such as "WIDTH=8"."""

Ports = PathLike | Mapping[str, Any]
"""A port map is given as its file, or as its keys and values."""

PATIENT = Limits(answer_seconds=20, total_seconds=None, compile_seconds=60)
"""The time limits of `compare`. The user waits for just one design, so its run may be long."""


@dataclass(frozen=True, eq=False)
class JudgedComparison(Comparison):
    """A comparison with the floating-point model, for a user's design that passed its checks.

    `verdict` says what was checked.
    """

    verdict: Verdict

    def summary(self) -> dict[str, Any]:
        return super().summary() | self.verdict.summary()


def compare_design(
    job: Job,
    submission: Submission,
    *,
    trace: bool = True,
    vcd: PathLike | None = None,
    progress: Progress | None = None,
) -> JudgedComparison | Verdict:
    """Judge a user's design, and compare its training with the floating-point model's.

    A single block, such as a register, cannot be trained, so its result is the verdict alone. A
    fault is raised as an exception, whose `verdict` holds the worked solution and any known
    mistake.
    """
    comparisons = []

    def run(job: Job, learner: Learner) -> None:
        if learner.name in ("icarus", "ghdl"):
            warn_if_long(Forecast(job), learner.name, own_design=True)
        comparisons.append(side_by_side.compare(job, learner, trace=trace, progress=progress))

    verdict = judge(submission, job, limits=PATIENT, vcd=vcd, run=run)
    if verdict.fault:
        error = verdict.fault.error()
        error.verdict = verdict  # type: ignore[attr-defined]
        raise error
    if submission.block:
        return verdict
    found = comparisons[0]
    return JudgedComparison(found.hardware, found.software, found.first_difference, verdict)


def make_submission(
    rtl: Rtl,
    top: str | None = None,
    parameter: Parameters | None = None,
    include: Rtl | None = None,
    ports: Ports | None = None,
    block: BlockName | None = None,
    engine: str = "auto",
) -> Submission:
    """Make a `Submission` from the keywords that users give to `compare` and `grade`."""
    port_map = None
    if ports is not None:
        port_map = PortMap("`ports`", ports) if isinstance(ports, Mapping) else read_port_map(ports)
    parameters = _parameters(parameter or {})
    return Submission(as_paths(rtl), top, port_map, block, engine, parameters, as_paths(include))


def _parameters(given: Parameters) -> dict[str, Parameter]:
    """Return a module's parameters by name, reading any texts such as "WIDTH=8"."""
    if isinstance(given, Mapping):
        return dict(given)
    found: dict[str, Parameter] = {}
    for text in [given] if isinstance(given, str) else given:
        name, equals, value = map(str.strip, text.partition("="))
        if not (equals and value):
            raise InputError(f"`parameter` needs a name and a value, as in WIDTH=8, not {text!r}.")
        found[name] = value.strip('"')
    return found
