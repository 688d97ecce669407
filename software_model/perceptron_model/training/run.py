"""`Run`: the result of training a software model or a circuit."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..formats import Array, Format, json_weights, number_text
from ..notebook import html_table
from ..trace import Corrections, Trace
from .job import Checkpoint, Job, Weights, exact_weights
from .job import Outcome as Outcome
from .scoring import Confusion


@dataclass(frozen=True, eq=False)
class Run:
    """The result of one training run: the final weights, and how training went.

    `engine` names the model or simulator that ran. `raw_weights` has a row per perceptron, in
    fixed-point integers; from the float model it has floats, and the formats are None. `errors`
    counts the samples that those weights get wrong. `head` is the first corrections, and `trace`
    all of them, if it was asked for. `test` is the result on the test samples, and `state` lets
    training go on later.
    """

    job: Job = field(repr=False)
    engine: str
    outcome: Outcome
    passes: int
    corrections: int
    overflows: int
    errors: int
    raw_weights: Array = field(repr=False)
    score_format: Format | None = field(repr=False)
    weight_format: Format | None = field(repr=False)
    head: Corrections = field(repr=False)
    trace: Trace | None = field(repr=False)
    test: Confusion | None = field(default=None, repr=False)
    state: Checkpoint | None = field(default=None, repr=False)

    @property
    def exact_weights(self) -> Weights:
        """The final weights, as fractions."""
        return exact_weights(self.raw_weights, self.weight_format)

    @property
    def weights(self) -> NDArray[np.float64]:
        """The final weights as floats, bias first. With several classes, a row for each.

        If the inputs were scaled for training, these weights apply to the scaled inputs.
        """
        form = self.weight_format
        real = form.real(self.raw_weights) if form else self.raw_weights
        return np.array(real[0] if len(real) == 1 else real, dtype=np.float64)

    def summary(self) -> dict[str, Any]:
        """Return the run's outcome, counts and weights as a dict, to be printed as JSON."""
        samples, design, fixed = self.job.samples, self.job.design, self.weight_format is not None
        return {
            "engine": self.engine,
            "outcome": self.outcome,
            "passes": self.passes,
            "corrections": self.corrections,
            "weights": json_weights(self.raw_weights, self.weight_format),
            "overflows": self.overflows,
            "errors": self.errors,
            "samples": len(samples),
            "inputs": samples.inputs,
            "input_format": str(design.input_format) if fixed else None,
            "weight_format": str(design.weight_format) if fixed else None,
            "core": design.core if fixed else None,
            "classes": list(samples.classes),
            "keep": self.job.keep,
            "margin": design.margin,
            **(self.test.summary() if self.test else {}),
        }

    def to_numpy(self) -> NDArray[np.float64]:
        """Return the weights as a 2-D array of floats: a row per perceptron, bias first."""
        return np.atleast_2d(self.weights)

    def to_pandas(self) -> Any:
        """Return the weights as a DataFrame, with the classes and the inputs' names."""
        import pandas as pd

        classes, names = self._headings()
        return pd.DataFrame(self.to_numpy(), index=classes, columns=names)

    def _headings(self) -> tuple[list[str], list[str]]:
        """Name the rows and the columns of a table of the weights."""
        samples, design = self.job.samples, self.job.design
        names = [f"a{j + 1}" for j in range(design.features)] if design.plugboard else samples.names
        return list(samples.classes[-design.responses :]), ["bias", *names]

    def _repr_html_(self) -> str:
        classes, names = self._headings()
        rows = [
            [name, *(number_text(value, self.weight_format) for value in row)]
            for name, row in zip(classes, self.raw_weights.tolist(), strict=True)
        ]
        facts = ["engine", "outcome", "passes", "corrections", "overflows", "errors"]
        title = "Scaled weights" if self.job.weights_scaling else "Weights"
        return (
            html_table(facts, [[getattr(self, name) for name in facts]], self.job.samples.source)
            + html_table(["class", *names], rows, title)
            + (self.test._repr_html_() if self.test else "")
        )
