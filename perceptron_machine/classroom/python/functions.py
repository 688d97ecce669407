"""Judging a plain function, or a class, by the weights that it gives."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from perceptron_model.errors import InputError
from perceptron_model.training.job import Job

from ...judge.designs.checks import CORNERS
from ...judge.designs.scoreboard import DATA
from ...judge.designs.verdict import Fault, NotChecked, Verdict, diagnosed
from ...judge.slips import Finding, Method, Slip, variants
from ...judge.slips.method import Row
from ...judge.slips.worked_solution import MOST_VALUES, WorkedSolution, listed, text, work_sample
from ...judge.timeout import Timeout
from .reading import Entry
from .running import SECONDS_A_CALL, Function
from .shapes import Convention, Shape, weights_in
from .trials import (
    MOST_STEPS,
    MOST_TRAINED,
    Trial,
    in_units_of,
    method_of,
    same,
    start_of,
    step_trials,
    training_trials,
)

SECONDS_A_SAMPLE = 1e-4
NO_WEIGHTS = (
    "{name}() does not give {count} weights that are numbers. Return them with the bias first, or "
    "return the weights and the bias."
)


@dataclass
class Attempt:
    """The weights that the function gave under one convention, until any `error` stopped it."""

    way: Convention
    trials: Sequence[tuple[Trial, Row]]
    seen: list[Row]
    error: str | None = None
    is_endless: bool = False

    @cached_property
    def wrong(self) -> list[int]:
        return [n for n, seen in enumerate(self.seen) if not same(seen, self.trials[n][1])]

    def fitting(self, right: Method) -> Iterator[Slip]:
        """The slips that give every answer. With 0 for a label, `zero-one-labels` would be our
        doing."""
        for slip in variants(right) if self.wrong and not self.error else ():
            is_ours = slip.name == "zero-one-labels" and self.way.negative == 0
            if not (slip.in_hardware_only or is_ours) and self._is_given_by(slip):
                yield slip

    def _is_given_by(self, slip: Slip) -> bool:
        """Where the rounding of floats decides, a trial says nothing. Some wrong answer must be
        left that the slip gives."""
        explained, wrong = False, set(self.wrong)
        for n in sorted(
            range(len(self.seen)), key=lambda n: (self.trials[n][0].length, n not in wrong)
        ):
            if result := self.trials[n][0].result(slip):
                if not same(self.seen[n], result):
                    return False
                explained |= n in wrong
        return explained


def judge_function(entry: Entry, job: Job, timeout: Timeout) -> Verdict:
    """It passes if it gives the right weights in every trial, under any one convention."""
    if job.design.responses > 1 or job.design.plugboard:
        raise InputError(
            "A Python function is judged as one perceptron, for two classes and without "
            "association units. Set one class against the rest with `positive`."
        )
    shape, right = Shape.of(entry), method_of(job)
    if shape.steps:
        planned = step_trials(job, right)
    else:
        planned = training_trials(job, right, takes_passes=shape.takes("passes"))
    trials = [(trial, result) for trial in planned if (result := trial.result(right))]
    if not trials:
        raise InputError(f"Floats would decide every trial. Give {entry.name} a parameter epochs.")
    left_out = tuple(_left_out(job, shape, len(planned) - len(trials)))
    verdict = Verdict(entry.name, checked=(DATA, CORNERS), not_checked=left_out)

    attempts: list[Attempt] = []
    changed = [name for name, role in shape.roles.items() if role == "weights"]
    with Function(entry, timeout, shape.roles, changed) as function:
        for way in shape.conventions:
            if not any(one.is_endless and one.way.negative == way.negative for one in attempts):
                attempts.append(last := _attempt(function, entry, shape, right, trials, way))
                if not (last.wrong or last.error):
                    return replace(verdict, notes=_notes(entry, way))

    attempts.sort(key=lambda one: (len(one.wrong) - len(one.seen), not one.is_endless))
    explained = ((one, tuple(one.fitting(right))) for one in attempts)
    best, fitting = next((pair for pair in explained if pair[1]), (attempts[0], ()))
    verdict = replace(verdict, notes=(*_notes(entry, best.way), *_not_given(job, shape, right)))
    if not best.wrong:
        fault = Fault("behaviour", str(best.error), trials[len(best.seen)][0].check)
        return replace(verdict, fault=fault)
    slips, diagnosis = diagnosed(Finding(False, fitting))
    if best.error:
        diagnosis = f"No slip is named, as a later call failed. {best.error}"
    return replace(verdict, fault=_fault(entry, right, best), slips=slips, diagnosis=diagnosis)


def _attempt(
    function: Function,
    entry: Entry,
    shape: Shape,
    right: Method,
    trials: Sequence[tuple[Trial, Row]],
    way: Convention,
) -> Attempt:
    attempt, inputs = Attempt(way, trials, []), len(trials[0][0].x[0])
    longest = max(trial.length for trial, _ in trials)
    calls = [shape.arguments(right, trial, way) for trial, _ in trials]
    for answer in function.call(calls, SECONDS_A_CALL + SECONDS_A_SAMPLE * longest):
        if "error" in answer:
            return replace(attempt, error=answer["error"], is_endless=answer["endless"])
        if (weights := weights_in(answer, right, inputs, way)) is None:
            return replace(attempt, error=NO_WEIGHTS.format(name=entry.name, count=inputs + 1))
        attempt.seen.append(in_units_of(right, weights))
    return attempt


def _fault(entry: Entry, right: Method, attempt: Attempt) -> Fault:
    """The step that is wrong, if the trials show which. Otherwise, the samples of the run."""
    n = attempt.wrong[0]
    (trial, wanted), seen = attempt.trials[n], attempt.seen[n]
    shorter = replace(trial, x=trial.x[:-1], targets=trial.targets[:-1])
    known = [result for one, result in attempt.trials[:n] if one == shorter]
    if trial.passes == 1 and (known or not shorter.x):
        before, y = known[0] if known else trial.start, 2 * trial.targets[-1] - 1
        place, working = "for this sample", work_sample(right, before, trial.x[-1], y)
    else:
        samples = zip(trial.x[:MOST_VALUES], trial.targets, strict=False)
        given = [
            (f"sample {k}", f"{listed(right, 'x', x)}, label {2 * target - 1:+d}")
            for k, (x, target) in enumerate(samples, 1)
        ]
        stop = f"after a pass without a correction, or after pass {trial.passes}"
        start = ("start", listed(right, "w", trial.start))
        place = f"after training on {len(trial.x):,} samples"
        working = WorkedSolution((start, *given), (("stop", stop),))
    j = next(j for j in range(len(seen)) if not same([seen[j]], [wanted[j]]))
    theirs, ours = text(right, "w", seen[j]), text(right, "w", wanted[j])
    message = (
        f"{entry.name}() gives the weights {listed(right, 'w', seen)} {place}. They should be "
        f"{listed(right, 'w', wanted)}, bias first."
    )
    return Fault("value", message, trial.check, place, f"w{j}", theirs, ours, working=working)


def _notes(entry: Entry, way: Convention) -> tuple[str, ...]:
    return (f"{entry.name}() was called with {way}.",)


def _not_given(job: Job, shape: Shape, right: Method) -> Iterator[str]:
    if not shape.takes("weights"):
        start = listed(right, "w", start_of(job, right))
        yield f"It takes no weights, so it must itself start from {start}."
    if not shape.takes("rate"):
        yield f"It takes no rate, so it must itself use {job.rate:g}."


def _left_out(job: Job, shape: Shape, doubtful: int) -> Iterator[NotChecked]:
    yield NotChecked("the score and the prediction", "only the weights are compared")
    if shape.steps:
        yield NotChecked("when training stops", "the function takes one sample")
    elif not job.schedule.repeats:
        yield NotChecked("a new order in each pass", "the function got the first pass's order")
    most = MOST_STEPS if shape.steps else MOST_TRAINED if shape.takes("passes") else math.inf
    if len(job.samples) * job.schedule.max_passes > most:
        yield NotChecked(f"any of the run past {most:,} samples", "the function got no more")
    if doubtful:
        yield NotChecked(f"{doubtful:,} of the calls", "the rounding of floats decides a tie there")
