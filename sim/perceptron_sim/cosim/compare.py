"""Compares a circuit with the floating-point model.

The two are the same if they correct the same samples in the same passes.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array, Format, json_number
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.models import FixedModel, FloatModel, compiles
from perceptron_model.training.passes import Batch, Progress, Training
from perceptron_model.training.run import Run

from .explain import Difference, Explanation, explain
from .remedy import too_long_to_interpret, wider_formats


@dataclass(frozen=True, eq=False)
class Comparison:
    """The runs of a circuit and of the floating-point model, and where they first differed."""

    hardware: Run
    software: Run
    first_difference: Difference | None

    @property
    def same(self) -> bool:
        """Whether both corrected the same samples in the same passes."""
        return self.first_difference is None

    @cached_property
    def explanation(self) -> Explanation | None:
        """The cause of the first difference, or None if there is none. It is found on first use."""
        found = self.first_difference
        return explain(self.hardware.job, found) if found else None

    @cached_property
    def remedy(self) -> tuple[Format, Format] | None:
        """Wider input and weight formats in which the two runs are the same, if any were found."""
        if self.same:
            return None
        job = self.hardware.job
        long = too_long_to_interpret(job, self.software.passes)
        for formats in wider_formats(job):
            try:
                wider = job.with_formats(*formats)
                if long and not compiles(wider.design):
                    break
                if agrees(wider):
                    return formats
            except InputError:  # the rate or a start weight does not fit these formats
                continue
        return None

    def summary(self) -> dict[str, Any]:
        """Return the comparison as the object that `--json` prints."""
        found, why, place = self.first_difference, self.explanation, None
        if found and why:
            remedy, form = self.remedy, self.hardware.job.design.score_format
            place = {
                "pass": found.pass_number,
                "sample": found.sample,
                "unit": found.response + 1,
                "cause": why.cause,
                "corrected_by": "hardware" if found.hardware_corrected else "software",
                "hardware_score": json_number(form.nearest(found.hardware_score), form),
                "software_score": found.software_score,
                "parts": {cause: float(part) for cause, part in why.parts.items()},
                "weight": why.blame and why.blame.weight,
                "remedy": remedy and self.hardware.job.options_for(*remedy),
            }
        return {
            "same": self.same,
            "hardware": self.hardware.summary(),
            "software": self.software.summary(),
            "first_difference": place,
        }

    def _repr_html_(self) -> str:
        found, why = self.first_difference, self.explanation
        verdict = "The same corrections"
        if found and why:
            verdict = f"Different from pass {found.pass_number}, sample {found.sample}: {why.cause}"
        return f"<p>{verdict}</p>" + self.hardware._repr_html_() + self.software._repr_html_()


def compare(
    job: Job, hardware: Learner, *, trace: bool = False, progress: Progress | None = None
) -> Comparison:
    """Train a circuit and the floating-point model side by side, and find where they first differ.

    `job` holds the data and the settings. The two advance a batch at a time, so without `trace` a
    long run needs no more memory than a short one.
    """
    ours = Training(job, hardware, trace=trace, progress=progress)
    theirs = Training(job, FloatModel(job.design, job.rate), trace=trace)
    difference = first_difference(ours, theirs)
    return Comparison(ours.finish(), theirs.finish(), difference)


def agrees(job: Job) -> bool:
    """Return whether the bit-exact model makes the same corrections as the float model."""
    models = FixedModel(job.design), FloatModel(job.design, job.rate)
    return first_difference(*(Training(job, model) for model in models)) is None


def first_difference(hardware: Training, software: Training) -> Difference | None:
    """Run both trainings until one corrects a sample and the other does not.

    Return that place, or None if it never happens.
    """
    return next(filter(None, compare_batches(hardware, software)), None)


def compare_batches(hardware: Training, software: Training) -> Iterator[Difference | None]:
    """Yield None for each batch in which both trainings agree, and then the first difference."""
    ours, theirs = _BatchReader(hardware), _BatchReader(software)
    step, agreed = ours.end, 0
    while any([ours.reach(step), theirs.reach(step)]):  # a list, so that both move on
        length = min(side.end - step for side in (ours, theirs) if side.end > step)
        a, b = ours.corrected(step, length), theirs.corrected(step, length)
        if np.array_equal(a, b):
            step, agreed = step + length, agreed + int(np.count_nonzero(a))
            yield None
            continue
        where = int((a != b).argmax())
        row, response = divmod(where, a.shape[1])
        job, step = hardware.job, step + row
        passes, position = divmod(step, len(job.samples))
        index = int(job.schedule.passes(len(job.samples), passes, 1)[position])
        raw_score = int(ours.scores(step, index)[response])
        yield Difference(
            step=step,
            pass_number=passes + 1,
            sample=index + 1,
            response=response,
            hardware_corrected=bool(a[row, response]),
            agreed=agreed + int(np.count_nonzero(a.ravel()[:where])),
            hardware_score=job.design.score_format.value(raw_score),
            software_score=float(theirs.scores(step, index)[response]),
        )
        return


class _BatchReader:
    """Steps through one training run, a batch of samples at a time.

    Once the run has ended, it reports every later sample as needing no correction.
    """

    def __init__(self, training: Training) -> None:
        self._training = training
        self._batches: Iterator[Batch] = iter(training)
        self._batch: Batch | None = None
        self.end = training.steps

    def reach(self, step: int) -> bool:
        """Fetch the batch with the run's sample number `step`. Return False if the run ended."""
        if step >= self.end:
            self._batch = next(self._batches, None)
            self.end += len(self._batch.order) if self._batch else 0
        return self._batch is not None

    def corrected(self, step: int, length: int) -> Array:
        """Return a table of booleans that says which samples caused a correction.

        It has a column for each class, and `length` rows from the run's sample number `step` on.
        """
        if self._batch is None:
            return np.zeros((length, self._training.job.design.responses), dtype=bool)
        return self._batch.answers.corrected[step - self._batch.first_step :][:length]

    def scores(self, step: int, index: int) -> Array:
        """Return the scores of the sample that was presented at `step`.

        If training ended before that, score sample `index` with the final weights instead.
        """
        if self._batch is None:
            samples, learner = self._training.job.samples, self._training.learner
            return np.asarray(learner.present(samples, np.array([index]), learn=False).scores[0])
        return np.asarray(self._batch.answers.scores[step - self._batch.first_step])
