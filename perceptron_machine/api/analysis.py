"""`analyze` asks whether a perceptron can learn the data, and `size` how few bits it needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Unpack, get_args

from perceptron_model.errors import CircuitError, GoalError, InputError, check_choice
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.models import FloatModel
from perceptron_model.training.passes import train

from ..boards.catalog import find_board
from ..boards.flow import open_family
from ..learning.analysis.separability import Analysis, analysis_of
from ..learning.analysis.sizing import Sizing, grid_around, guarantee_for
from ..learning.analysis.trials import Formats, Goal, Target, Trial, allowed_errors, search
from ..learning.planning.checks import warn_of_clipping
from ..learning.planning.jobs import plan_job
from ..learning.wording.theory import failure_in_keywords
from ..options import Data, Labels, Option, Options, Simulator
from ..signatures import public
from .boards import estimate
from .compare import compare

Line = Annotated[
    str | Sequence[float] | None,
    Option("Measure this line of yours: bias first, in the file's units.", "W0,W1,..."),
]
Around = Annotated[
    int | None, Option("The bits that the grid shows either way.", default="3, or 1 with a board")
]
MOST_BITS = 64


@public
def analyze(
    data: Data | Job,
    y: Labels | None = None,
    *,
    line: Line = None,
    normalized: Annotated[
        bool, Option("Add the proof's other form, with samples of length 1.")
    ] = False,
    **options: Unpack[Options],
) -> Analysis:
    """Find whether a line separates the data, and the most corrections that learning can take.

    It checks the samples as given, and again rounded to the circuit's input format.
    """
    return analysis_of(plan_job(data, options, y=y), line, normalized)


@public
def size(
    data: Data | Job,
    y: Labels | None = None,
    *,
    goal: Annotated[
        Goal, Option("Float's very corrections, convergence, or float's accuracy.")
    ] = "corrections",
    tolerance: Annotated[
        float | None, Option("The accuracy that may be lost.", default=0.01)
    ] = None,
    around: Around = None,
    board: Annotated[PathLike | None, Option("Place and route each pair for this board.")] = None,
    engine: Simulator = "auto",
    progress: Callable[[str], None] | None = None,
    **options: Unpack[Options],
) -> Sizing:
    """Find the input and weight formats with the fewest total bits that meet `goal`.

    If you give one of the two formats, only the other is searched for.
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
        why = failure_in_keywords(software)
        raise GoalError(f"Not even floating point converges, so try `goal='accuracy'`. {why}")
    allowed = allowed_errors(
        software.errors, len(job.samples), 0.01 if tolerance is None else tolerance
    )
    target = Target(replace(job, test=None), goal, allowed)
    most = MOST_BITS if job.chosen >= {"input_format", "weight_format"} else 96
    best, tried = search(target, most, say)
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
        remedy = "Give `input_format`, to size the weights only."
        warn_of_clipping(job.test, replace(job.design, input_format=best.input_format), remedy)
    run = confirmed.hardware
    met = {"corrections": confirmed.same, "converges": run.outcome == "converged"}
    if not met.get(goal, run.errors <= allowed):
        raise CircuitError(f"The {run.engine} engine missed the goal that the bit-exact model met.")
    grid = grid_around(target, best, (1 if board else 3) if around is None else around)
    costs = _costs(job, grid, board, say) if board else {}
    return Sizing(goal, best, tried, grid, confirmed, guarantee_for(job, best.input_format), costs)


def _costs(
    job: Job, grid: tuple[tuple[Trial, ...], ...], board: PathLike, say: Callable[[str], None]
) -> dict[Formats, dict[str, Any]]:
    """Find the chip area and clock speed on `board` of each pair of formats in `grid`.

    A pair whose circuit does not fit the board is left out. `say` takes progress messages.
    """
    costs = {}
    for trial in (trial for row in grid for trial in row if trial.figure is not None):
        pair = trial.input_format, trial.weight_format
        say("placing and routing {} with {}".format(*pair))
        with suppress(GoalError):  # it does not fit, and so has no cost
            costs[pair] = estimate(job.with_formats(*pair).design, board).summary()
    return costs
