"""Judging a student's Python function or class by the weights that it learns."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from perceptron_model.errors import InputError
from perceptron_model.training.job import Job

from ...judge.designs.checks import CORNERS, DATA
from ...judge.slips import Lessons, fitting_slips
from ...judge.slips.method import Method, Row
from ...judge.slips.of_rule import Slip
from ...judge.slips.worked_solution import MOST_VALUES, WorkedSolution, listed, text, work_sample
from ...judge.timeout import Timeout
from ...judge.verdict import Fault, NotChecked, Verdict
from .reading import EntryPoint
from .running import SECONDS_A_CALL, FunctionProcess
from .shapes import CallShape, Convention, weights_in
from .trials import (
    MOST_STEPS,
    MOST_TRAINED,
    FunctionTrial,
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
    """The results of testing a student's function under one guess at how it should be called.

    `way` is the guess, such as that labels are 0 and 1. `trials` pairs each test with the right
    final weights. `seen` holds the weights that the function gave, until any `error` stopped it.
    """

    way: Convention
    trials: Sequence[tuple[FunctionTrial, Row]]
    seen: list[Row]
    error: str | None = None
    is_endless: bool = False

    @cached_property
    def wrong(self) -> list[int]:
        """The indices of the tests in which the student's function gave wrong weights."""
        return [n for n, seen in enumerate(self.seen) if not same(seen, self.trials[n][1])]

    def fitting(self, right: Method) -> Lessons:
        """Return each known mistake that, made in the `right` algorithm, gives these answers."""

        def fits(slip: Slip) -> bool:
            # If we passed labels of 0 and 1, using them as they are is not the student's slip.
            is_ours = slip.name == "zero-one-labels" and self.way.negative == 0
            return not is_ours and self._is_given_by(slip)

        return fitting_slips(right, fits, by_hand=True) if self.wrong and not self.error else {}

    def _is_given_by(self, slip: Slip) -> bool:
        """Return whether the known mistake `slip` gives the same weights as the student's function.

        It must explain at least one wrong answer. A test is skipped if a score in it is so near the
        threshold that the rounding of floats could decide it.
        """
        explained, wrong = False, set(self.wrong)
        # Short trials go first, and wrong ones among them, as they rule a slip out soonest.
        order = sorted(
            range(len(self.seen)), key=lambda n: (self.trials[n][0].length, n not in wrong)
        )
        for n in order:
            if result := self.trials[n][0].result(slip):
                if not same(self.seen[n], result):
                    return False
                explained |= n in wrong
        return explained


def judge_function(entry: EntryPoint, job: Job, timeout: Timeout) -> Verdict:
    """Judge a Python function or class by the weights that it gives in a series of tests.

    It is called in each way that it might expect, such as with labels of 0 and 1 or of -1 and 1. It
    passes if all of its weights are right in one of those ways.
    """
    if job.design.responses > 1 or job.design.plugboard:
        raise InputError(
            "A Python function is judged as one perceptron, for two classes and without "
            "association units. Set one class against the rest with `positive`."
        )
    shape, right = CallShape.of(entry), method_of(job)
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
    with FunctionProcess(entry, timeout, shape.roles, changed) as function:
        for way in shape.conventions:
            # Labels with which it never ended are not tried again, as each try costs seconds.
            if any(one.is_endless and one.way.negative == way.negative for one in attempts):
                continue
            attempt = _attempt(function, entry, shape, right, trials, way)
            if not (attempt.wrong or attempt.error):
                return replace(verdict, notes=_notes(entry, way))
            attempts.append(attempt)

    # Report an attempt that a known slip explains, or else the one with the most right answers.
    attempts.sort(key=lambda one: (len(one.wrong) - len(one.seen), not one.is_endless))
    explained = ((one, one.fitting(right)) for one in attempts)
    best, fitting = next((pair for pair in explained if pair[1]), (attempts[0], {}))
    verdict = replace(verdict, notes=(*_notes(entry, best.way), *_not_given(job, shape, right)))
    if not best.wrong:
        fault = Fault("behaviour", str(best.error), trials[len(best.seen)][0].check)
        return replace(verdict, fault=fault)
    verdict = replace(verdict, fault=_fault(entry, right, best)).with_slips(fitting)
    if best.error:
        return replace(verdict, diagnosis=f"No slip is named, as a later call failed. {best.error}")
    return verdict


def _attempt(
    function: FunctionProcess,
    entry: EntryPoint,
    shape: CallShape,
    right: Method,
    trials: Sequence[tuple[FunctionTrial, Row]],
    way: Convention,
) -> Attempt:
    """Run every test on a student's function, and collect the weights that it gives.

    `way` is the guess to use at how the function expects its labels and its bias.
    """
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


def _fault(entry: EntryPoint, right: Method, attempt: Attempt) -> Fault:
    """Return the `Fault` that describes the first test in which the weights were wrong.

    If the tests show which step is wrong, that step is worked out. Otherwise the samples are
    listed.
    """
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


def _notes(entry: EntryPoint, way: Convention) -> tuple[str, ...]:
    """Return a note that tells the student which labels and bias their function was given."""
    return (f"{entry.name}() was called with {way}.",)


def _not_given(job: Job, shape: CallShape, right: Method) -> Iterator[str]:
    """Yield notes that tell a student which start weights and rate their function must use.

    Each note is given only if the function has no parameter through which to pass that value.
    """
    if not shape.takes("weights"):
        start = listed(right, "w", start_of(job, right))
        yield f"It takes no weights, so it must itself start from {start}."
    if not shape.takes("rate"):
        yield f"It takes no rate, so it must itself use {job.rate:g}."


def _left_out(job: Job, shape: CallShape, doubtful: int) -> Iterator[NotChecked]:
    """List what the tests of a Python function do not check, and why.

    `doubtful` counts the tests that were dropped because the rounding of floats could decide them.
    """
    yield NotChecked("the score and the prediction", "only the weights are compared")
    if shape.steps:
        yield NotChecked("when training stops", "the function takes one sample")
    elif not job.schedule.repeats:
        yield NotChecked("a new order in each pass", "the function got the first pass's order")
    most: float = math.inf
    if shape.steps:
        most = MOST_STEPS
    elif shape.takes("passes"):
        most = MOST_TRAINED
    if len(job.samples) * job.schedule.max_passes > most:
        yield NotChecked(f"any of the run past {most:,} samples", "the function got no more")
    if doubtful:
        yield NotChecked(f"{doubtful:,} of the calls", "the rounding of floats decides a tie there")
