"""The training loop: it makes the passes, decides when to stop, and picks the final weights."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from ..design import RULE, SUM_EXTRA_BITS
from ..errors import InputError
from ..formats import Array
from ..rule import Rule
from ..trace import Corrections, SampleTrace, Trace
from .cycles import PassStarts
from .job import Checkpoint, Job, Outcome, exact_weights
from .learner import Batch as Batch
from .learner import Learner
from .models import Model
from .run import Run
from .scoring import confusion, load_weights, score, unsettled

Progress = Callable[[int, int], None]
"""A function that is told, now and then, the samples presented and the corrections made."""

HEAD_ROWS = 64
BATCH_WEIGHTS = 1 << 21
"""The most weights that one call to a learner can return, which bounds a run's memory."""


class Training:
    """A training run in progress, in which a model or a circuit (`learner`) carries out a `job`.

    Iterate over it to watch it batch by batch. `finish` gives the `Run`.
    """

    def __init__(
        self,
        job: Job,
        learner: Learner,
        *,
        trace: bool = False,
        every_sample: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.job, self.learner, self._progress = job, learner, progress
        design = job.design
        self._score_format = None if learner.floating else design.score_format
        self._weight_format = None if learner.floating else design.weight_format
        self.trace = None
        if trace:
            kind = SampleTrace if every_sample else Trace
            formats, stated = (self._score_format, self._weight_format), settings(job, learner)
            self.trace = kind(design.features, design.responses, *formats, stated)
        self.steps = self.corrections = self.overflows = 0
        if job.past:
            self.steps = job.past.passes * len(job.samples)
            self.corrections, self.overflows = job.past.corrections, job.past.overflows
        self.outcome: Outcome = "limit"
        self._starts = b""
        self._head = Corrections.none(design.features)
        self._best: tuple[int, Array] | None = None
        room = BATCH_WEIGHTS // (design.responses * (design.features + 1))
        self._batch_size = max(1, min(learner.batch_size, room))
        self._batches = self._train()

    @property
    def passes(self) -> int:
        return self.steps // len(self.job.samples)

    def __iter__(self) -> Iterator[Batch]:
        return self._batches

    def finish(self) -> Run:
        """Train to the end, and sum up the run."""
        for _ in self:
            pass
        job, learner = self.job, self.learner
        state = Checkpoint(
            self.outcome,
            self.passes,
            self.corrections,
            self.overflows,
            start=job.past.start if job.past else job.start,
            form=self._weight_format,
            last=learner.read(),
            best=self._best[1] if self._best else None,
            sums=self._sums() if job.keep == "average" else None,
            starts=self._starts,
        )
        weights, errors = self._keep(state)
        if self.trace is not None:
            self.trace.ending = {"outcome": self.outcome}
        return Run(
            job,
            learner.name,
            self.outcome,
            self.passes,
            self.corrections,
            self.overflows,
            errors,
            weights,
            self._score_format,
            self._weight_format,
            self._head,
            self.trace,
            confusion(learner, job.test) if job.test else None,
            state,
        )

    def _keep(self, state: Checkpoint) -> tuple[Array, int]:
        """Leave the final weights loaded: the last, the best or the average, as the job asks.

        Return them, and how many samples they get wrong.
        """
        if self._best:
            errors, weights = self._best
            self.learner.load(weights)
            return weights, errors
        if state.sums is not None:
            weights = self._average(state.sums)
            self.learner.load(weights)
            return weights, self._errors()
        saw_clean_pass = self.outcome == "converged" and self.passes > self.job.first_pass
        return state.last, 0 if saw_clean_pass else self._errors()

    def _train(self) -> Iterator[Batch]:
        """Make passes until one has no correction or the limit is reached, and yield each batch."""
        job, learner, count = self.job, self.learner, len(self.job.samples)
        schedule = job.schedule
        if job.keep == "average" and schedule.max_passes * count > 1 << SUM_EXTRA_BITS:
            raise InputError("`keep='average'` sums at most 2^32 samples. Lower `max_passes`.")
        weights, past = self._begin(), job.past
        # In another engine's numbers, weights that had converged may be wrong again.
        if past and past.outcome == "converged" and not unsettled(learner, job.samples):
            self.outcome = "converged"
            return
        starts = PassStarts(weights, count, past.starts if past else b"")
        while self.passes < schedule.max_passes:
            # Short passes go many to a call, but few at first, as the run may be short too.
            most = 1 if job.keep == "best" else min(self._batch_size // count, self.passes)
            passes = max(1, min(most, schedule.max_passes - self.passes))
            order = schedule.passes(count, self.passes, passes)
            clean = True
            for first in range(0, len(order), self._batch_size):
                batch = self._present(order[first : first + self._batch_size], passes > 1)
                clean &= not batch.answers.corrected[-count:].any()
                if schedule.repeats:
                    starts.note(batch.first_step, batch.answers)
                if self.trace is None and len(self._head) == HEAD_ROWS:
                    learner.skip_readback()
                yield batch
            if job.keep == "best":
                errors = self._errors()
                if self._best is None or errors <= self._best[0]:
                    self._best = errors, learner.read()
            # Random picks may have passed over the very samples that are wrong.
            if clean and not (schedule.order == "random" and unsettled(learner, job.samples)):
                self.outcome = "converged"
                return
        self._starts = starts.recent()
        if schedule.repeats and starts.have_come_back():
            self.outcome = "cycle"

    def _begin(self) -> Array:
        """Load the start weights and an earlier run's state. Return the weights as loaded."""
        job, learner, past = self.job, self.learner, self.job.past
        if past and past.best is not None:
            form, best = self._weight_format, self._own(past.best)
            learner.load(np.clip(best, form.low, form.high).astype(np.int64) if form else best)
            self._best = self._errors(), learner.read()
        load_weights(learner, job.first_weights)
        if past and past.sums is not None and learner.floating and isinstance(learner, Model):
            learner.load_sums(self._own(past.sums))
        return learner.read().astype(np.float64 if learner.floating else np.int64)

    def _own(self, values: Array) -> Array:
        """Convert weights or sums from a run that is being resumed to this run's format."""
        assert self.job.past
        theirs, ours = self.job.past.form, self._weight_format
        if ours is None:
            return theirs.real(values) if theirs else values
        exact = exact_weights(values, theirs)
        return np.array([list(map(ours.nearest, row)) for row in exact], dtype=object)

    def _sums(self) -> Array:
        """Return each weight's running sum for averaging, including that of a resumed run."""
        sums, past = self.learner.read(sums=True), self.job.past
        # A circuit's sums cannot be loaded, so in fixed point the earlier ones are added here.
        if past and past.sums is not None and not self.learner.floating:
            return np.asarray(sums.astype(object) + self._own(past.sums))
        return sums

    def _present(self, order: Array, several_passes: bool) -> Batch:
        """Train on the samples whose indices are in `order`, and record what happened."""
        samples = self.job.samples
        before = self.learner.read() if isinstance(self.trace, SampleTrace) else None
        answers = self.learner.present(
            samples, order, learn=True, pass_length=len(samples) if several_passes else 0
        )
        batch = Batch(samples, self.steps, order[: len(answers.scores)], answers)
        self.steps += len(answers.scores)
        self.corrections += len(answers.weights)
        self.overflows += int(np.count_nonzero(answers.overflow))
        if len(self._head) < HEAD_ROWS and len(answers.weights):
            more = batch.corrections[: HEAD_ROWS - len(self._head)]
            self._head = Corrections.join([self._head, more])
        if self.trace is not None:
            self.trace.append(
                batch.corrections if before is None else batch.presentations(before, self.learner)
            )
        if self._progress:
            self._progress(self.steps, self.corrections)
        return batch

    def _errors(self) -> int:
        """Count the samples that the learner's present weights get wrong."""
        samples = self.job.samples
        return self.job.design.errors(score(self.learner, samples), samples.targets)

    def _average(self, sums: Array) -> Array:
        """Return the mean weights. In fixed point they are rounded to nearest, ties to even."""
        if self.learner.floating:
            return sums / self.steps
        means = [[round(Fraction(total, self.steps)) for total in row] for row in sums.tolist()]
        return np.array(means, dtype=np.int64)


def train(
    job: Job,
    learner: Learner,
    *,
    trace: bool = False,
    every_sample: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Train a model or a circuit (`learner`) as `job` plans, and return the `Run`.

    The learner is left holding the final weights.
    """
    return Training(
        job, learner, trace=trace, every_sample=every_sample, progress=progress
    ).finish()


def settings(job: Job, learner: Learner) -> dict[str, str]:
    """Return a run's settings, such as its rate and seed, to list at the top of its trace file."""
    # No setting holds free text.
    design, schedule = job.design, job.schedule
    found = {
        "engine": learner.name,
        "samples": len(job.samples),
        "tie": design.tie,
        "rate": job.rate,
        "order": schedule.order,
        "seed": schedule.seed,
        "max-passes": schedule.max_passes,
    }
    for name in RULE:  # a margin and `no_bias` are stated only where they are used
        if getattr(design, name) != getattr(Rule, name):
            found[name.replace("_", "-")] = getattr(design, name)
    if any(map(any, first := job.first_weights)):
        found["init"] = " ".join(repr(float(value)) for row in first for value in row)
    if job.past:
        found["first-pass"] = job.first_pass + 1
    if design.responses > 1:
        found["response-units"] = design.responses
    if design.plugboard:
        found["association-units"] = design.features
    if design.reading_format:
        found["reading-format"] = design.reading_format
    if not learner.floating:
        found["input-format"], found["weight-format"] = design.input_format, design.weight_format
        found["rounding"], found["overflow"] = design.rounding, design.overflow
    return {key: str(value) for key, value in found.items()}
