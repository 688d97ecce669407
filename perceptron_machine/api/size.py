"""Finding the fewest bits that do the job, and confirming them on a circuit."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Unpack, get_args

from perceptron_model.errors import CircuitError, GoalError, InputError, check_choice
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.models import FloatModel
from perceptron_model.training.passes import train
from perceptron_model.training.run import Run

from ..boards.catalog import find_board
from ..boards.flow import open_family
from ..learning.analysis.sizing import Sizing, grid_around, guarantee_for
from ..learning.analysis.trials import Formats, Goal, Target, Trial, allowed_errors, search
from ..learning.planning.checks import warn_of_clipping
from ..learning.planning.jobs import plan_job
from ..learning.wording.theory import failure_in_keywords
from ..options import Data, Labels, Options
from ..signatures import public
from .compare import compare
from .estimate import estimate

MOST_BITS = 64


@public
def size(
    data: Data | Job,
    y: Labels | None = None,
    *,
    goal: Goal = "corrections",
    tolerance: float | None = None,
    around: int | None = None,
    board: PathLike | None = None,
    engine: str = "auto",
    progress: Callable[[str], None] | None = None,
    **options: Unpack[Options],
) -> Sizing:
    """Find the formats with the fewest total bits that meet the goal. A format given is kept.

    The goal `accuracy` may fall `tolerance` (0.01 unless given) below float's on the training
    data. The grid reaches `around` bits either way: 3, or 1 if each pair is costed for a `board`.
    """
    check_choice("goal", goal, get_args(Goal))
    if tolerance is not None and (goal != "accuracy" or not 0 <= tolerance < 1):
        raise InputError("`tolerance` is a share such as 0.01, and goes with `goal='accuracy'`.")
    if around is not None and not 0 <= around <= 16:
        raise InputError(f"`around` must be from 0 to 16, not {around}.")
    if engine == "float":
        raise InputError("size confirms its answer in fixed point. Choose another `engine`.")
    job, say = plan_job(data, options, y=y), progress or (lambda _: None)
    if job.past:
        raise InputError("A saved model has its formats already. Leave out `model`.")
    if not job.chosen & {"input_format", "weight_format"}:
        raise InputError("Both formats are given, which leaves nothing to size. Leave one out.")
    if engine != "fixed":
        job.design.check_circuit()
    if board:
        open_family(find_board(board))  # refuse a wrong name before the search
    software = train(job, FloatModel(job.design, job.rate))
    if goal == "converges" and software.outcome != "converged":
        raise _unreachable(software)
    allowed = allowed_errors(
        software.errors, len(job.samples), 0.01 if tolerance is None else tolerance
    )
    target = Target(replace(job, test=None), goal, allowed)
    most = MOST_BITS if job.chosen >= {"input_format", "weight_format"} else 96
    best, tried = search(target, most, lambda bits: say(f"trying {bits} bits in all"))
    if best is None:
        raise GoalError(
            f"No formats of up to {most} bits in all meet the goal {goal!r} ({tried:,} pairs "
            "tried). `perceptron compare` names the cause; `goal='accuracy'` asks for less."
        )
    say("confirming on a circuit")
    confirmed = compare(
        job.with_formats(best.input_format, best.weight_format), engine=engine, trace=False
    )
    if job.test:
        warn_of_clipping(
            job.test, best.input_format, "Give `input_format`, to size the weights only."
        )
    run = confirmed.hardware
    met = {"corrections": confirmed.same, "converges": run.outcome == "converged"}
    if not met.get(goal, run.errors <= allowed):
        raise CircuitError(f"The {run.engine} engine missed the goal that the bit-exact model met.")
    grid = grid_around(target, best, (1 if board else 3) if around is None else around)
    costs = _costs(job, grid, board, say) if board else {}
    return Sizing(goal, best, tried, grid, confirmed, guarantee_for(job, best.input_format), costs)


def _unreachable(software: Run) -> GoalError:
    why = "\n".join(failure_in_keywords(software))
    return GoalError(f"Not even floating point converges, so try `goal='accuracy'`. {why}")


def _costs(
    job: Job, grid: tuple[tuple[Trial, ...], ...], board: PathLike, say: Callable[[str], None]
) -> dict[Formats, dict[str, Any]]:
    costs = {}
    for trial in (trial for row in grid for trial in row if trial.figure is not None):
        pair = trial.input_format, trial.weight_format
        say("placing and routing {} with {}".format(*pair))
        with suppress(GoalError):  # it does not fit, and so has no cost
            costs[pair] = estimate(job.with_formats(*pair).design, board).summary()
    return costs
