"""Learning from rows as they arrive: each is predicted first, and then learned from."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self, Unpack

import numpy as np

from perceptron_model.choosing import widened
from perceptron_model.confusion import Confusion
from perceptron_model.errors import DataWarning, InputError
from perceptron_model.formats import Array, Format, json_weights
from perceptron_model.job import Job
from perceptron_model.learner import Learner
from perceptron_model.samples import Samples
from perceptron_model.training import STRETCH_WEIGHTS, load_weights
from perceptron_sim.engines import open_engine

from .data import Data, DataOptions, resolve
from .data.cells import quoted
from .data.checks import warn_of_lost_columns, warn_of_new_rows, warn_of_rate
from .data.classes import Classes, stated_classes
from .data.columns import choose_columns
from .data.encoding import Encoder
from .data.files import open_table
from .data.model import SavedModel
from .data.options import wanted_names
from .data.predictions import Predictions
from .data.reading import notes_of, open_as, own_encoder
from .data.table import Block
from .predicting import own_engine, predictions_of, samples_of
from .resuming import check_options, job_without_data
from .saving import ModelLike, load_model
from .settings import Settings, given, make_job

NUMBERS, BITS = Format(12, 12), Format(1, 0, signed=False)
"""The input formats of a stream, which cannot be chosen from rows that have not arrived."""
GROWTH_BITS = 12
JUDGED_AFTER = 1_000
"""The rows after which a column that has always been rounded to nothing gets its warning."""
WHOLE_RUN_OPTIONS = "order", "max_passes", "keep", "one_hot"


class StreamOptions(DataOptions, Settings, total=False):
    """How to read the rows, and the rule and circuit that learn from them."""


class Stream:
    """Iterating gives `Predictions` for the rows that have arrived, until the data ends.

    Use it in a `with` block. `model` is what has been learned so far, `confusion` how the labelled
    rows were predicted before they were learned from.
    """

    def __init__(self, encoder: Encoder, job: Job, learner: Learner, stack: ExitStack) -> None:
        self.job, self.engine = job, learner.name
        self.samples = self.corrections = self.overflows = 0
        size = len(job.samples.classes)
        self.confusion = Confusion(job.samples.classes, np.zeros((size, size), np.int64))
        self._encoder, self._learner = encoder, learner
        assert job.samples.layout
        self._classes = Classes(job.samples.classes, job.samples.layout.others)
        self._warned = self._judged = learner.floating
        self._lows = np.full(job.samples.inputs, np.inf)
        self._highs = np.full(job.samples.inputs, -np.inf)
        if not learner.floating:
            warn_of_rate(job.design, job.rate)
        load_weights(learner, job.start)
        self._weights = learner.read()
        self._answers = self._run()
        self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def __iter__(self) -> Iterator[Predictions]:
        return self._answers

    @property
    def reading(self) -> str:
        """How the first row was taken, and where the label is."""
        return "; ".join(self._encoder.describe())

    @property
    def notes(self) -> tuple[str, ...]:
        """What reading has left out."""
        return notes_of(self._encoder)

    @property
    def model(self) -> SavedModel:
        job, samples = self.job, self.job.samples
        assert samples.layout
        return SavedModel(
            job.design,
            self.engine,
            samples.classes,
            self._weights.copy(),
            samples.layout,
            samples.scaling,
            job.rate,
            chosen=job.chosen,
        )

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        model, confusion = self.model, self.confusion
        return {
            "engine": self.engine,
            "samples": self.samples,
            "corrections": self.corrections,
            "overflows": self.overflows,
            "weights": json_weights(model.raw_weights, model.weight_format),
            "classes": list(confusion.classes),
            "accuracy": confusion.accuracy if confusion.total else None,
            "confusion": confusion.counts.tolist(),
        }

    def _run(self) -> Iterator[Predictions]:
        room = STRETCH_WEIGHTS // self._weights.size
        size = max(1, min(self._learner.stretch, room))
        for block in self._encoder.table.blocks(self._encoder.as_text):
            for first in range(0, len(block.rows), size):
                yield from self._answer(block.part(first, first + size))
            if self.samples >= JUDGED_AFTER:
                self._judge_columns()
        self._judge_columns()
        seen = self.confusion.counts.sum(axis=1)
        if seen.any() and self._classes.others != "error" and not seen[-1]:
            warnings.warn(
                f"No row of {self._encoder.table.source} had the label "
                f"{quoted(self._classes.names[-1])}. Check its spelling, and --label.",
                DataWarning,
                stacklevel=2,
            )

    def _judge_columns(self) -> None:
        if self.samples and not self._judged:
            self._judged, job = True, self.job
            warn_of_lost_columns(
                job.samples.names, self._lows, self._highs, job.design.input_format
            )

    def _answer(self, block: Block) -> Iterator[Predictions]:
        encoder, source = self._encoder, self._encoder.table.source
        try:
            rows = encoder.encode(block, need_label=False, wanted=self._classes.wanted)
            targets = self._classes.checked_targets(rows, source)
        except InputError:
            if len(block.rows) == 1:
                raise
            # The rows before a bad one are answered, however they were grouped in the pipe.
            half = len(block.rows) // 2
            yield from self._answer(block.part(0, half))
            yield from self._answer(block.part(half, len(block.rows)))
            return
        if len(targets):
            samples = samples_of(rows, targets, self.job, source).scaled(self.job.samples.scaling)
            self._warned = self._warned or warn_of_new_rows(
                replace(self.job, samples=samples), "Give --input-format more bits."
            )
            self._lows = np.minimum(self._lows, samples.x.min(axis=0))
            self._highs = np.maximum(self._highs, samples.x.max(axis=0))
            found = predictions_of(self._learner, samples, targets, self._learn(samples, targets))
            self.samples += len(found)
            if confusion := found.confusion:
                self.confusion = replace(confusion, counts=confusion.counts + self.confusion.counts)
            yield found

    def _learn(self, samples: Samples, targets: Array) -> Array:
        """Each sample's scores before it is learned from, which one without a label is not."""
        labelled, scores = targets >= 0, []
        edges = [0, *np.flatnonzero(labelled[1:] != labelled[:-1]) + 1, len(targets)]
        for first, end in pairwise(edges):
            order = np.arange(first, end)
            answers = self._learner.present(samples, order, learn=bool(labelled[first]))
            scores.append(answers.scores)
            units = np.nonzero(answers.corrected)[1]
            for unit in np.unique(units):
                self._weights[unit] = answers.weights[np.flatnonzero(units == unit)[-1]]
            self.corrections += len(units)
            self.overflows += int(np.count_nonzero(answers.overflow))
        return np.concatenate(scores)


def stream(
    data: Data = "-",
    *,
    model: ModelLike | None = None,
    engine: str | None = None,
    port: str | None = None,
    baud: int | None = None,
    **options: Unpack[StreamOptions],
) -> Stream:
    """Open a pipe or file to learn from row by row, in constant memory.

    The classes come from `model`, or from `positive` or `classes`. This waits for the first row.
    """
    chosen: Any = given(options)
    for name in options.keys() - StreamOptions.__annotations__.keys():
        raise TypeError(f"There is no option {name!r}.")
    for name in sorted(chosen.keys() & WHOLE_RUN_OPTIONS):
        raise InputError(
            f"--{name.replace('_', '-')} needs all rows at once, and a stream has one at a time. "
            "Leave it out, or start from a --model that `run` saved."
        )
    saved = None if model is None else load_model(model)
    with ExitStack() as stack:
        if saved:
            check_options(saved, chosen)
            opened = open_as(resolve(data), saved.layout, chosen, classes=saved.classes, live=True)
            encoder = stack.enter_context(opened)
            job = _with_room(job_without_data(saved, chosen | {"keep": "last"}))
        else:
            encoder, job = _afresh(resolve(data), chosen, stack)
        job = replace(job, samples=replace(job.samples, source=encoder.table.source))
        learner = open_engine(engine or own_engine(saved), job, port=port, baud=baud)
        return Stream(encoder, job, stack.enter_context(learner), stack)


def _afresh(data: Data, chosen: Any, stack: ExitStack) -> tuple[Encoder, Job]:
    classes = stated_classes(chosen)
    if classes is None:
        raise InputError(
            "A stream must know its classes before the first row. Give --positive LABEL, "
            "--classes A,B,C or --model FILE."
        )
    opened = open_table(data, chosen, wanted_names(chosen), live=True, prose="words" in chosen)
    table = stack.enter_context(opened)
    layout = replace(choose_columns(table, chosen)[0], others=classes.others)
    encoder = own_encoder(table, layout, chosen)
    blank = Samples(
        np.zeros((1, encoder.inputs)), np.zeros(1), classes.names, layout.input_names, layout=layout
    )
    inputs = BITS if all(column.buckets for column in layout.columns) else NUMBERS
    return encoder, open_ended_job(blank, chosen, inputs)


def open_ended_job(samples: Samples, settings: dict[str, Any], inputs: Format) -> Job:
    """A job for samples still to come: in the format `inputs` unless told, with roomy weights."""
    job = make_job(samples, {"input_format": inputs} | settings)
    return _with_room(job)


def _with_room(job: Job) -> Job:
    """A weight format that was chosen for a run of known length may not last a stream."""
    if "weight_format" not in job.chosen:
        return job
    inputs, weights = job.design.input_format, job.design.weight_format
    wider = job.with_formats(inputs, roomy_weights(inputs, weights, job.rate))
    return replace(wider, chosen=job.chosen)


def roomy_weights(inputs: Format, weights: Format, rate: float) -> Format:
    """The weight format, widened to hold thousands of the largest steps in one direction."""
    step_bits = max(inputs.integer_bits, 2) + max(0, math.frexp(rate)[1] - 1)
    return widened(weights, integer_bits=step_bits + GROWTH_BITS)
