"""Trying formats on the bit-exact model, and the exhaustive search for the narrowest that do."""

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
    """How one pair of formats did in a search.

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
    """A goal for a job. `errors` is the most samples that may be wrong under the goal
    `accuracy`.
    """

    job: Job
    goal: Goal
    errors: int

    def attempt(self, pairs: Sequence[Formats]) -> list[Trial]:
        """Try each pair of formats in this process."""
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
        """Try each pair of formats, on every core or wherever the caller has pointed joblib."""
        from joblib import Parallel, delayed, effective_n_jobs, parallel

        job = self.job
        small = job.samples.x.size * job.schedule.max_passes < WORKERS_FROM
        workers = parallel.get_active_backend()[1] or (None if small else -1)
        shares = min(len(pairs), 2 * effective_n_jobs(workers or 1))
        tasks = (delayed(self.attempt)(pairs[k::shares]) for k in range(shares))
        done = Parallel(n_jobs=workers, max_nbytes=None)(tasks)
        return [done[k % shares][k // shares] for k in range(len(pairs))]


class _Screen:
    """A quick test on a run's first samples, in which most formats already differ from float."""

    def __init__(self, job: Job) -> None:
        first = job.schedule.passes(len(job.samples), 0, 1)[:SCREEN_SAMPLES]
        self._job = replace(job, samples=job.samples.take(first))
        self._wanted: dict[Weights, Array] = {}  # float's corrections, from each start

    def _answers(self, model: Learner, start: Weights) -> Answers:
        samples = self._job.samples
        load_weights(model, start)
        return model.present(samples, np.arange(len(samples)), learn=True)

    def failure(self, pair: Formats) -> Trial | None:
        """Return the failed trial if this pair differs from float so early, and else None."""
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
    """Find the pair with the fewest bits that meets the goal, and count the pairs tried.

    More bits are not always better, so every pair is tried, narrowest first. The only pairs passed
    over are those that are certain to repeat a narrower pair's run.
    """
    job, tried = target.job, 0
    inputs = list(_input_formats(job))
    rate_bits = exact_fraction_bits(np.array([job.rate]), 64)
    start_bits = start_fraction_bits(job, 64)

    def kind(x: Format, w: Format) -> tuple[Format, int]:
        """Return a key that is equal for pairs that run alike, as long as nothing overflows.

        Integer bits then change nothing, and nor do fraction bits that are always 0.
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
    """Rank equally narrow pairs: nothing out of range, then the best figure, then narrow
    weights.
    """
    job, figure = target.job, trial.figure or 0
    clips = not job.design.plugboard and not trial.input_format.holds(job.samples.x)
    badness = figure if target.goal == "converges" else -figure
    return trial.overflowed + clips, badness, trial.weight_format.bits


def _input_formats(job: Job) -> Iterator[Format]:
    """Yield every input format, but for those that hold the same values as a narrower one."""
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
    """List the weight formats of so many bits that the job may have."""
    if "weight_format" not in job.chosen:
        return [job.design.weight_format] if job.design.weight_format.bits == bits else []
    if not 2 <= bits <= 64:
        return []
    return [Format(bits - fraction, fraction) for fraction in range(bits)]


def allowed_errors(errors: int, samples: int, tolerance: float) -> int:
    """Return the most errors that are within the tolerance of floating point's `errors`."""
    return errors + math.floor(tolerance * samples + 1e-9)
