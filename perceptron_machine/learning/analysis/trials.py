"""Trying formats on the bit-exact model, and the exhaustive search for the narrowest that do."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from perceptron_model.errors import InputError
from perceptron_model.formats import Array, Format
from perceptron_model.training.job import RANDOM_FRACTION_BITS, Job, Weights
from perceptron_model.training.learner import Answers, Learner
from perceptron_model.training.models import FixedModel, FloatModel
from perceptron_model.training.passes import Training, train
from perceptron_model.training.scoring import load_weights
from perceptron_sim.cosim.compare import first_difference
from perceptron_sim.cosim.remedy import exact_fraction_bits, holding

Goal = Literal["corrections", "converges", "accuracy"]
Formats = tuple[Format, Format]

SCREEN_SAMPLES = 512
WORKERS_FROM = 20_000
"""Products in a whole run. For less, starting workers takes longer than the sweep."""


@dataclass(frozen=True)
class Trial:
    """How one pair of formats did.

    `figure` is what the goal looks at: the corrections shared with float before the first
    difference, the passes, or the share of samples right. It is None if the formats cannot hold
    the rate or the start.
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
    """A goal for a job. `errors` is the most samples that the goal `accuracy` lets be wrong."""

    job: Job
    goal: Goal
    errors: int

    def attempt(self, pairs: Sequence[Formats]) -> list[Trial]:
        screen = _Screen(self.job) if self.goal == "corrections" else None
        trials = []
        for pair in pairs:
            try:
                trials.append((screen and screen.failure(pair)) or self._attempt(pair))
            except InputError:
                trials.append(Trial(*pair, met=False, figure=None, overflowed=True))
        return trials

    def _attempt(self, pair: Formats) -> Trial:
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
        """Try them all, on every core, or wherever the caller has pointed joblib."""
        job = self.job
        small = job.samples.x.size * job.schedule.max_passes < WORKERS_FROM
        workers = get_active_backend()[1] or (None if small else -1)
        shares = min(len(pairs), 2 * effective_n_jobs(workers or 1))
        tasks = (delayed(self.attempt)(pairs[k::shares]) for k in range(shares))
        done = Parallel(n_jobs=workers, max_nbytes=None)(tasks)
        return [done[k % shares][k // shares] for k in range(len(pairs))]


class _Screen:
    """A run's first presentations, in which most formats already part from float."""

    def __init__(self, job: Job) -> None:
        first = job.schedule.passes(len(job.samples), 0, 1)[:SCREEN_SAMPLES]
        self._job = replace(job, samples=job.samples.take(first))
        self._wanted: dict[Weights, Array] = {}  # float's corrections, from each start

    def _answers(self, model: Learner, start: Weights) -> Answers:
        samples = self._job.samples
        load_weights(model, start)
        return model.present(samples, np.arange(len(samples)), learn=True)

    def failure(self, pair: Formats) -> Trial | None:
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


def search(
    target: Target, most_bits: int, progress: Callable[[int], None] | None = None
) -> tuple[Trial | None, int]:
    """The pair with the fewest bits that meets the goal, and how many pairs were tried.

    More bits are not always better, so every pair is tried, narrowest first. The only pairs passed
    over are those that are certain to repeat a narrower pair's run.
    """
    job, tried = target.job, 0
    inputs = list(_input_formats(job))
    rate_bits = exact_fraction_bits(np.array([job.rate]), 64)
    start_bits = max(_binary_places(value.denominator) for row in job.start for value in row)
    if job.start_is_random:
        start_bits = RANDOM_FRACTION_BITS

    def kind(x: Format, w: Format) -> tuple[Format, int]:
        """Without overflow, integer bits change nothing, nor fraction bits that are always 0."""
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
        if progress:
            progress(bits)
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


def _binary_places(denominator: int) -> int:
    return denominator.bit_length() - 1 if denominator.bit_count() == 1 else 64


def clips(job: Job, form: Format) -> bool:
    return not job.design.plugboard and not form.holds(job.samples.x)


def _preference(target: Target, trial: Trial) -> tuple[float, ...]:
    """Of equally narrow pairs: nothing out of range, the best figure, then narrow weights."""
    figure = (trial.figure or 0) * (1 if target.goal == "converges" else -1)
    strained = trial.overflowed + clips(target.job, trial.input_format)
    return strained, figure, trial.weight_format.bits


def _input_formats(job: Job) -> Iterator[Format]:
    """Every input format, less those that hold the same values as a narrower one."""
    if job.design.plugboard or "input_format" not in job.chosen:
        yield job.design.input_format
        return
    low, high = float(job.samples.x.min()), float(job.samples.x.max())
    exact = exact_fraction_bits(job.samples.x, 33)
    for fraction in range(33):
        for signed in (False, True):
            enough = holding(low * signed, max(high, 0), fraction, signed=signed).integer_bits
            for whole in range(signed or not fraction, min(enough, 32 - fraction) + 1):
                form = Format(whole, fraction, signed)
                spare_sign = signed and form.nearest(low) >= 0 and form.bits > 1
                spare_fraction = fraction > exact and form.nearest(high) <= form.high
                if not spare_sign and not spare_fraction:
                    yield form


def _weight_formats(job: Job, bits: int) -> list[Format]:
    if "weight_format" not in job.chosen:
        return [job.design.weight_format] * (job.design.weight_format.bits == bits)
    return [Format(bits - fraction, fraction) for fraction in range(bits if 2 <= bits <= 64 else 0)]


def allowed_errors(errors: int, samples: int, tolerance: float) -> int:
    return errors + math.floor(tolerance * samples + 1e-9)
