"""The fewest bits that do the job, confirmed on a circuit."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Unpack, get_args

import numpy as np

from perceptron_model.design import check_choice
from perceptron_model.errors import CircuitError, GoalError, InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Format
from perceptron_model.job import Job
from perceptron_model.models import FloatModel
from perceptron_model.points import Points
from perceptron_model.run import Run
from perceptron_model.training import train
from perceptron_sim.compare import Comparison
from perceptron_sim.remedy import COMPILED_BITS, exact_fraction_bits, holding, too_long_to_interpret

from .analysis import Finding
from .comparing import compare
from .data import Data
from .data.checks import warn_of_clipping
from .planning import Options, plan
from .trials import Formats, Goal, Target, Trial, allowed_errors, search

MOST_BITS = 64


@dataclass(frozen=True)
class Guarantee:
    """Formats in which learning converges within `bound` corrections, whatever the order."""

    input_format: Format
    weight_format: Format
    bound: float


@dataclass(frozen=True, eq=False)
class Sizing:
    """`grid` has a row per input format and a column per weight format, around the answer.

    `confirmed` is the circuit's own run in the answer's formats. `costs` holds, if a board was
    named, the figures from `estimate` for each pair that fits it.
    """

    goal: Goal
    best: Trial
    tried: int
    grid: tuple[tuple[Trial, ...], ...] = field(repr=False)
    confirmed: Comparison = field(repr=False)
    guarantee: Guarantee | None
    costs: dict[Formats, dict[str, Any]] = field(repr=False)

    @property
    def input_format(self) -> Format:
        return self.best.input_format

    @property
    def weight_format(self) -> Format:
        return self.best.weight_format

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""

        def formats(pair: Trial | Guarantee) -> dict[str, Any]:
            return {
                "input_format": str(pair.input_format),
                "weight_format": str(pair.weight_format),
            }

        def cell(trial: Trial) -> dict[str, Any]:
            cost = self.costs.get((trial.input_format, trial.weight_format))
            return formats(trial) | {"met": trial.met, "figure": trial.figure, "cost": cost}

        return {
            **formats(self.best),
            "bits": self.best.bits,
            "goal": self.goal,
            "tried": self.tried,
            "confirmed": self.confirmed.hardware.summary(),
            **(test.summary() if (test := self.confirmed.hardware.test) else {}),
            "guarantee": self.guarantee
            and formats(self.guarantee) | {"bound": self.guarantee.bound},
            "grid": [cell(trial) for row in self.grid for trial in row],
        }


def size(
    data: Data | Job,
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
        raise InputError("--tolerance is a share such as 0.01, and goes with --goal accuracy.")
    if around is not None and not 0 <= around <= 16:
        raise InputError(f"--around must be from 0 to 16, not {around}.")
    if engine == "float":
        raise InputError("size confirms its answer in fixed point. Choose another --engine.")
    job, say = plan(data, **options), progress or (lambda _: None)
    if job.past:
        raise InputError("A saved model has its formats already. Leave out --model.")
    if not job.chosen & {"input_format", "weight_format"}:
        raise InputError("Both formats are given, which leaves nothing to size. Leave one out.")
    if engine != "fixed":
        job.design.check_circuit()
    if board:
        from .fpga.catalog import find_board
        from .fpga.flow import open_family

        open_family(find_board(board))  # refuse a wrong name before the search
    software = train(job, FloatModel(job.design, job.rate))
    if goal == "converges" and software.outcome != "converged":
        raise _unreachable(software)
    allowed = allowed_errors(
        software.errors, len(job.samples), 0.01 if tolerance is None else tolerance
    )
    target = Target(replace(job, test=None), goal, allowed)
    most = MOST_BITS if job.chosen >= {"input_format", "weight_format"} else 96
    if too_long_to_interpret(job, software.passes):
        most = COMPILED_BITS - 1 - job.design.features.bit_length()
    best, tried = search(target, most, lambda bits: say(f"trying {bits} bits in all"))
    if best is None:
        raise GoalError(
            f"No formats of up to {most} bits in all meet the goal `{goal}` ({tried:,} pairs "
            "tried). `perceptron compare` names the cause; --goal accuracy asks for less."
        )
    say("confirming on a circuit")
    confirmed = compare(
        job.with_formats(best.input_format, best.weight_format), engine=engine, trace=False
    )
    if job.test:
        warn_of_clipping(
            job.test, best.input_format, "Give --input-format, to size the weights only."
        )
    run = confirmed.hardware
    met = {"corrections": confirmed.same, "converges": run.outcome == "converged"}
    if not met.get(goal, run.errors <= allowed):
        raise CircuitError(f"The {run.engine} engine missed the goal that the bit-exact model met.")
    grid = _grid(target, best, (1 if board else 3) if around is None else around)
    costs = _costs(job, grid, board, say) if board else {}
    return Sizing(goal, best, tried, grid, confirmed, _guarantee(job, best.input_format), costs)


def _unreachable(software: Run) -> GoalError:
    from .report.theory import describe_failure

    why = "\n".join(describe_failure(software))
    return GoalError(f"Not even floating point converges, so try --goal accuracy. {why}")


def _neighbours(form: Format, around: int, least: int, most: int) -> list[Format]:
    """Narrower by fraction bits while there are any, then by integer bits; wider by fraction."""
    widths = range(max(form.bits - around, least), min(form.bits + around, most) + 1)
    wholes = [min(form.integer_bits, bits) for bits in widths]
    return [Format(m, bits - m, form.signed) for m, bits in zip(wholes, widths, strict=True)]


def _grid(target: Target, best: Trial, around: int) -> tuple[tuple[Trial, ...], ...]:
    job = target.job
    free_inputs = "input_format" in job.chosen and not job.design.plugboard
    inputs = _neighbours(best.input_format, around * free_inputs, 1, 32)
    weights = _neighbours(best.weight_format, around * ("weight_format" in job.chosen), 2, 64)
    trials = iter(target.sweep([(x, w) for x in inputs for w in weights]))
    return tuple(tuple(next(trials) for _ in weights) for _ in inputs)


def _costs(
    job: Job, grid: tuple[tuple[Trial, ...], ...], board: PathLike, say: Callable[[str], None]
) -> dict[Formats, dict[str, Any]]:
    from .fpga.estimate import estimate

    costs = {}
    for trial in (trial for row in grid for trial in row if trial.figure is not None):
        pair = trial.input_format, trial.weight_format
        say("placing and routing {} with {}".format(*pair))
        with suppress(GoalError):  # it does not fit, and so has no cost
            costs[pair] = estimate(job.with_formats(*pair).design, board).summary()
    return costs


def _guarantee(job: Job, input_format: Format) -> Guarantee | None:
    """With exact steps, k corrections leave the squared length within k (rate R)^2 of the start."""
    rate_bits = exact_fraction_bits(np.array([job.rate]), 16)
    start_bits = exact_fraction_bits(np.array(job.start, dtype=np.float64), 16)
    for form in dict.fromkeys([input_format, job.design.input_format]):
        grid = Format(1, max(form.fraction_bits + rate_bits, start_bits))
        # The circuit's rate has to be whole in units of the input grid, or its steps would round.
        raw_rate = grid.nearest(job.rate)
        if not raw_rate or raw_rate % form.one:
            return None
        rate = raw_rate / grid.one
        peak = bound = 0.0
        held = replace(job, design=replace(job.design, input_format=form))
        for response, start in enumerate(job.start):
            margin = Finding.about(Points.of(held, response, rounded=True)).best
            if margin is None:
                break
            start = tuple(grid.value(grid.nearest(value)) for value in start)
            most = math.floor(margin.bound_from(start, rate))
            reach = math.hypot(*start, rate * margin.radius * math.sqrt(most))
            peak, bound = max(peak, reach), bound + most
        else:
            return Guarantee(form, holding(-peak, peak, grid.fraction_bits), bound)
    return None
