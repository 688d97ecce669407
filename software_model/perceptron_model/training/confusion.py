"""`Confusion`: how predictions fell against the true classes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..formats import Array
from ..notebook import html_table


@dataclass(frozen=True, eq=False)
class Confusion:
    """A confusion table: how often each class was predicted as each other.

    `counts` has a row for each true class and a column for each predicted one.
    """

    classes: tuple[str, ...]
    counts: Array

    @staticmethod
    def of(classes: tuple[str, ...], targets: Array, predictions: Array) -> Confusion:
        size = len(classes)
        counts = np.bincount(targets * size + predictions, minlength=size * size)
        return Confusion(classes, counts.reshape(size, size))

    @property
    def total(self) -> int:
        """How many samples there are."""
        return int(self.counts.sum())

    @property
    def right(self) -> int:
        """How many samples got their own class."""
        return int(self.counts.trace())

    @property
    def accuracy(self) -> float:
        """The share of samples that got their own class."""
        return self.right / self.total

    def summary(self) -> dict[str, Any]:
        """Return what the command prints as JSON."""
        return {
            "test_accuracy": self.accuracy,
            "test_samples": self.total,
            "confusion": self.counts.tolist(),
        }

    def _repr_html_(self) -> str:
        rows = [[name, *row] for name, row in zip(self.classes, self.counts.tolist(), strict=True)]
        caption = f"{self.accuracy:.1%} of {self.total:,} right"
        return html_table(["true \\ predicted", *self.classes], rows, caption)
