"""`compare --rtl`: check a user's HDL, and compare its training with the floating-point model's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.passes import Progress
from perceptron_sim.cosim import compare as side_by_side
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.engines.auto import warn_if_long
from perceptron_sim.engines.forecast import Forecast

from ..timeout import Limits
from ..verdict import Verdict
from .judging import judge
from .submission import Submission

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

    A single block, or a design that only predicts, cannot be trained, so its result is the verdict
    alone. A fault is raised as an exception, whose `verdict` holds the worked solution and any
    known mistake.
    """
    comparisons = []

    def run(job: Job, learner: Learner) -> None:
        if learner.name in ("icarus", "ghdl"):
            warn_if_long(Forecast(job), learner.name, own_design=True)
        comparisons.append(side_by_side.compare(job, learner, trace=trace, progress=progress))

    verdict = judge(submission, job, limits=PATIENT, vcd=vcd, run=run)
    verdict.raise_if_wrong()
    if not comparisons:
        return verdict
    found = comparisons[0]
    return JudgedComparison(found.hardware, found.software, found.first_difference, verdict)
