"""Searches for the narrowest input and weight formats, by training with each pair in software."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array, Format
from perceptron_model.training.job import Job, Weights
from perceptron_model.training.learner import Answers, Learner
from perceptron_model.training.models import FixedModel, FloatModel
from perceptron_model.training.passes import Training, train
from perceptron_model.training.scoring import load_weights
from perceptron_sim.cosim.compare import first_difference
from perceptron_sim.cosim.remedy import exact_fraction_bits, holding, start_fraction_bits

from ..planning.growing import may_grow

Goal = Literal["corrections", "converges", "accuracy"]
Formats = tuple[Format, Format]

SCREEN_SAMPLES = 512
WORKERS_FROM = 20_000
"""The products in a run from which a sweep uses every core. Workers take time to start."""


@dataclass(frozen=True)
class Trial:
    """How training went with one input format and one weight format.

    `met` says whether it met the goal. The meaning of `figure` depends on that goal:

    - `corrections`: how many corrections matched floating point's before the first difference.
    - `converges`: the number of passes.
    - `accuracy`: the share of samples that are right.

    `figure` is None if the formats cannot hold the rate or the start weights.
    """

    input_format: Format
    weight_format: Format
    met: bool
    figure: float | None
    overflowed: bool

    @property
    def bits(self) -> int:
        return self.input_format.bits + self.weight_format.bits


@dataclass(frozen=True)
class Target:
    """What a search for narrow formats aims at: a training job, and a goal to meet on it.

    The goal is to make the same `corrections` as floating point, a run that `converges`, or
    `accuracy`, which allows at most `errors` wrong samples.
    """

    job: Job
    goal: Goal
    errors: int

    def attempt(self, pairs: Sequence[Formats]) -> list[Trial]:
        """Train with each pair of input and weight formats in turn, and return how each did."""
        screen = _Screen(self.job) if self.goal == "corrections" else None
        trials = []
        for pair in pairs:
            try:
                trials.append((screen and screen.failure(pair)) or self._attempt(pair))
            except InputError:
                trials.append(Trial(*pair, met=False, figure=None, overflowed=True))
        return trials

    def _attempt(self, pair: Formats) -> Trial:
        """Run the whole job in one pair of formats, and see whether it meets the goal."""
        job = self.job.with_formats(*pair)
        if self.goal == "corrections":
            ours = Training(job, FixedModel(job.design))
            found = first_difference(ours, Training(job, FloatModel(job.design, job.rate)))
            shared = found.agreed if found else ours.corrections
            return Trial(*pair, not found, shared, ours.overflows > 0)
        run = train(job, FixedModel(job.design))
        if self.goal == "converges":
            return Trial(*pair, run.outcome == "converged", run.passes, run.overflows > 0)
        right = 1 - run.errors / len(job.samples)
        return Trial(*pair, run.errors <= self.errors, right, run.overflows > 0)

    def sweep(self, pairs: Sequence[Formats]) -> list[Trial]:
        """Train with each pair of formats, on several CPU cores, and return how each pair did."""
        from joblib import Parallel, delayed, effective_n_jobs, parallel

        job = self.job
        small = job.samples.x.size * job.schedule.max_passes < WORKERS_FROM
        workers = parallel.get_active_backend()[1] or (None if small else -1)
        shares = min(len(pairs), 2 * effective_n_jobs(workers or 1))
        tasks = (delayed(self.attempt)(pairs[k::shares]) for k in range(shares))
        done = Parallel(n_jobs=workers, max_nbytes=None)(tasks)
        return [done[k % shares][k // shares] for k in range(len(pairs))]


class _Screen:
    """A quick way to rule formats out, by training on only the first few hundred samples.

    Most formats already make different corrections from floating point by then.
    """

    def __init__(self, job: Job) -> None:
        first = job.schedule.passes(len(job.samples), 0, 1)[:SCREEN_SAMPLES]
        self._job = replace(job, samples=job.samples.take(first))
        self._wanted: dict[Weights, Array] = {}  # float's corrections, from each start

    def _answers(self, model: Learner, start: Weights) -> Answers:
        samples = self._job.samples
        load_weights(model, start)
        return model.present(samples, np.arange(len(samples)), learn=True)

    def failure(self, pair: Formats) -> Trial | None:
        """Return a failed `Trial` if these formats already differ from floating point, or None."""
        job = self._job.with_formats(*pair)
        if job.start not in self._wanted:
            floats = self._answers(FloatModel(job.design, job.rate), job.start)
            self._wanted[job.start] = floats.corrected.ravel()
        wanted = self._wanted[job.start]
        answers = self._answers(FixedModel(job.design), job.start)
        apart = answers.corrected.ravel() != wanted
        if not apart.any():
            return None
        first = apart.argmax()  # an overflow after this is not why the pair failed
        shared, overflowed = wanted[:first].sum(), answers.overflow.ravel()[:first].any()
        return Trial(*pair, False, int(shared), bool(overflowed))


def search(target: Target, most_bits: int, say: Callable[[str], None]) -> tuple[Trial | None, int]:
    """Find the input and weight formats with the fewest total bits that meet the target's goal.

    Return their trial, or None, and the number of pairs tried. `say` takes progress messages.

    A wider format can round less luckily and fail where a narrower one works. So every pair is
    tried, narrowest first, except those that are certain to repeat a narrower pair's run.
    """
    job, tried = target.job, 0
    inputs = list(_input_formats(job))
    rate_bits = exact_fraction_bits(np.array([job.rate]), 64)
    start_bits = start_fraction_bits(job, 64)

    def kind(x: Format, w: Format) -> tuple[Format, int]:
        """Return a key that is equal for pairs of formats that train alike, if nothing overflows.

        `x` is the input format and `w` the weight format. The key ignores the weights' integer
        bits, and any of their fraction bits that are always 0.
        """
        useful = 64 if job.keep == "average" else max(x.fraction_bits + rate_bits, start_bits)
        return x, min(w.fraction_bits, useful)

    settled: dict[tuple[Format, int], int] = {}  # the integer bits that failed with no overflow
    for bits in range(3, most_bits + 1):
        pairs = [
            (x, w)
            for x in inputs
            for w in _weight_formats(job, bits - x.bits)
            if w.integer_bits < settled.get(kind(x, w), 65) and w.nearest(job.rate)
        ]
        say(f"trying {bits} bits in all")
        trials = target.sweep(pairs) if pairs else []
        tried += len(trials)
        if met := [trial for trial in trials if trial.met]:
            return min(met, key=lambda trial: _preference(target, trial)), tried
        for trial in trials:
            if not trial.overflowed:
                w = trial.weight_format
                key = kind(trial.input_format, w)
                settled[key] = min(w.integer_bits, settled.get(key, 65))
    return None, tried


def _preference(target: Target, trial: Trial) -> tuple[float, ...]:
    """Return a sort key that breaks a tie between trials with the same total bits.

    It prefers no overflow or clipping, then the better result, then the narrower weights.
    """
    job, figure = target.job, trial.figure or 0
    clips = not job.design.plugboard and not trial.input_format.holds(job.samples.x)
    badness = figure if target.goal == "converges" else -figure
    return trial.overflowed + clips, badness, trial.weight_format.bits


def _input_formats(job: Job) -> Iterator[Format]:
    """Yield the input formats worth trying, skipping any with a bit that the data never uses."""
    if not may_grow(job):
        yield job.design.input_format
        return
    low, high = float(job.samples.x.min()), float(job.samples.x.max())
    exact = exact_fraction_bits(job.samples.x, 33)
    for fraction in range(33):
        for signed in (False, True):
            enough = holding(low if signed else 0, max(high, 0), fraction, signed=signed)
            fewest = 1 if signed or not fraction else 0
            for whole in range(fewest, min(enough.integer_bits, 32 - fraction) + 1):
                form = Format(whole, fraction, signed)
                spare_sign = signed and form.nearest(low) >= 0 and form.bits > 1
                spare_fraction = fraction > exact and form.nearest(high) <= form.high
                if not spare_sign and not spare_fraction:
                    yield form


def _weight_formats(job: Job, bits: int) -> list[Format]:
    """List the weight formats of `bits` bits to try. If the user gave one, no other is tried."""
    if "weight_format" not in job.chosen:
        return [job.design.weight_format] if job.design.weight_format.bits == bits else []
    if not 2 <= bits <= 64:
        return []
    return [Format(bits - fraction, fraction) for fraction in range(bits)]


def allowed_errors(errors: int, samples: int, tolerance: float) -> int:
    """Return how many of the `samples` a fixed-point run may get wrong, and still be accurate.

    That is the `errors` that floating point made, plus the share `tolerance` of all the samples.
    """
    return errors + math.floor(tolerance * samples + 1e-9)
