"""`Batch`: a learner's answers to some samples, and the rows that they make in a trace."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..formats import Array
from ..sample_trace import Presentations
from ..samples import Samples
from ..trace import Corrections
from .learner import Answers, Learner


@dataclass(frozen=True)
class Batch:
    """Some consecutive presentations, from number `first_step` on, and a learner's answers."""

    samples: Samples
    first_step: int
    order: Array
    answers: Answers

    @cached_property
    def corrections(self) -> Corrections:
        return self._rows(np.flatnonzero(self.answers.corrected), self.answers.weights)

    def presentations(self, before: Array, learner: Learner) -> Presentations:
        """Make a trace row for every sample and unit, starting from the weights `before`."""
        corrected, design = self.answers.corrected, learner.design
        units = design.responses
        # A unit's weights are those after its latest correction, or else those from before.
        history = np.concatenate([before, self.answers.weights])
        own = np.where(corrected, corrected.cumsum().reshape(-1, units) + units - 1, range(units))
        latest = np.maximum.accumulate(own).ravel()
        rows = self._rows(np.arange(corrected.size), history[latest])
        x = self.samples.x[self.order]
        if design.plugboard:
            x = design.plugboard.respond(x)
        elif not learner.floating:
            x = design.input_format.quantize(x)
        return Presentations(
            **vars(rows), inputs=x.repeat(units, axis=0), corrected=corrected.ravel().astype(bool)
        )

    def _rows(self, where: Array, weights: Array) -> Corrections:
        """Make trace rows for these answers, which are numbered by sample and then by unit."""
        answers, units = self.answers, self.samples.responses
        rows, responses = np.divmod(where, units)
        steps, indices = rows + self.first_step, self.order[rows]
        positive = self.samples.targets[indices] == (1 if units == 1 else responses)
        return Corrections(
            steps,
            steps // len(self.samples) + 1,
            indices + 1,
            responses,
            np.where(positive, 1, -1),
            answers.scores.ravel()[where],
            weights,
            answers.overflow.ravel()[where],
        )
