"""Learning from rows as they arrive: each is predicted first, and then learned from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from perceptron_model.errors import InputError, warn
from perceptron_model.formats import Array, json_weights
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.passes import BATCH_WEIGHTS
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.scoring import Confusion, load_weights
from perceptron_sim.engines import open_engine

from ...data.cells import quoted
from ...data.classes import Classes
from ...data.inputs import Encoder
from ...data.table import Block
from ..planning.checks import MORE_BITS, warn_of_lost_columns, warn_of_new_rows, warn_of_rate
from ..planning.growing import coarsened, far_sizes, input_formats
from ..planning.streams import grown_for, lasts_for
from .new_rows import predictions_of, samples_of
from .predictions import Predictions

JUDGED_AFTER = 1_000
"""After this many rows, a column that has always been rounded to nothing gets its warning."""


class Stream(AbstractContextManager["Stream"]):
    """A perceptron that learns from rows as they arrive.

    Use it in a `with` block, and iterate over it to get `Predictions` until the data ends. Each row
    is predicted first, and then learned from if it has a label. `confusion` counts those
    predictions by true and predicted class, and `model` is what has been learned so far.
    """

    def __init__(self, encoder: Encoder, job: Job, learner: Learner, stack: ExitStack) -> None:
        self._engine_stack = stack.enter_context(ExitStack())
        self._engine_stack.enter_context(learner)
        self.job, self.engine = job, learner.name
        self.samples = self.corrections = self.overflows = 0
        size = len(job.samples.classes)
        self.confusion = Confusion(job.samples.classes, np.zeros((size, size), np.int64))
        self._encoder, self._learner = encoder, learner
        # This has the model's own formats for samples. The job's are coarser while very large
        # rows pass that teach it nothing.
        self._own = job.design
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

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def __iter__(self) -> Iterator[Predictions]:
        return self._answers

    @property
    def reading(self) -> str:
        """Text that tells the user whether the data has a header, and which column is the label."""
        return "; ".join(self._encoder.describe())

    @property
    def notes(self) -> tuple[str, ...]:
        """Notes for the user on what was left out of the data, such as incomplete rows."""
        return self._encoder.notes()

    @property
    def model(self) -> SavedModel:
        """The model that has been learned so far."""
        job, samples = self.job, self.job.samples
        assert samples.layout
        return SavedModel(
            replace(job.design, **input_formats(self._own)),
            self.engine,
            samples.classes,
            self._weights.copy(),
            samples.layout,
            samples.scaling,
            job.rate,
            chosen=job.chosen,
        )

    def summary(self) -> dict[str, Any]:
        """Return the counts, weights and accuracy so far as a dict, for the option `--json`."""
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
        """Yield predictions as rows arrive. At the end, warn if the positive label never came."""
        room = BATCH_WEIGHTS // self._weights.size
        size = max(1, min(self._learner.batch_size, room))
        for block in self._encoder.table.blocks:
            for first in range(0, len(block.rows), size):
                yield from self._answer(block.part(first, first + size))
            if self.samples >= JUDGED_AFTER:
                self._judge_columns()
        self._judge_columns()
        seen = self.confusion.counts.sum(axis=1)
        if seen.any() and self._classes.others != "error" and not seen[-1]:
            warn(
                f"No row of {self._encoder.table.source} had the label "
                f"{quoted(self._classes.names[-1])}. Check its spelling, and `label`."
            )

    def _judge_columns(self) -> None:
        """Warn, once, of columns that the input format has rounded to one value in every row."""
        if self.samples and not self._judged:
            self._judged, ends = True, np.array([self._lows, self._highs])
            warn_of_lost_columns(replace(self.job.samples.take([0, 0]), x=ends), self.job.design)

    def _answer(self, block: Block) -> Iterator[Predictions]:
        """Convert a block of the table's rows to numbers, then predict and learn from them."""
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
            yield from self._answer_samples(samples, targets)

    def _answer_samples(self, samples: Samples, targets: Array) -> Iterator[Predictions]:
        """Predict and learn from samples, widening the number formats when a row needs it.

        If the batch does not fit the formats, it is halved again and again to find that row. The
        result then does not depend on how the rows were grouped when they arrived.
        """
        if not self._formats_suit(samples):
            if len(samples) > 1:
                half = len(samples) // 2
                for rows in slice(half), slice(half, None):
                    yield from self._answer_samples(samples.take(rows), targets[rows])
                return
            own = replace(self.job, design=self.model.design)
            self._reopen(grown_for(own, samples, self._largest_weight(), self.engine))
        job = replace(self.job, samples=samples)
        if not self._warned:
            self._warned = warn_of_new_rows(job, self.engine, MORE_BITS)
        self._lows = np.minimum(self._lows, samples.x.min(axis=0))
        self._highs = np.maximum(self._highs, samples.x.max(axis=0))
        form = None if self._learner.floating else job.design.score_format
        earlier_corrections = self.corrections
        found = predictions_of(job, targets, self._learn(samples, targets), form)
        if self.corrections > earlier_corrections or not coarsened(self._own, job.design):
            self._own = job.design
        self.samples += len(found)
        if confusion := found.confusion:
            self.confusion = replace(confusion, counts=confusion.counts + self.confusion.counts)
        yield found

    def _formats_suit(self, samples: Samples) -> bool:
        """Say whether these samples can be handled without changing the number formats."""
        is_coarse = input_formats(self.job.design) != input_formats(self._own)
        if is_coarse and not far_sizes(replace(self.job, design=self._own), samples).all():
            return False
        return lasts_for(self.job, samples, self._largest_weight(), self.engine)

    def _largest_weight(self) -> float:
        return float(np.abs(self._weights).max()) / self.job.design.weight_format.one

    def _reopen(self, job: Job) -> None:
        """Restart the circuit or software model in `job`'s formats, keeping the weights so far."""
        weights = self.model.exact_weights
        self._engine_stack.close()
        learner = self._engine_stack.enter_context(open_engine(self.engine, job))
        load_weights(learner, weights)
        self.job, self._learner, self._weights = job, learner, learner.read()

    def _learn(self, samples: Samples, targets: Array) -> Array:
        """Learn from the labelled samples. Return each sample's scores before its own update."""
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
