"""`SampleTrace`: a trace with a row for every sample, as one is worked by hand."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import islice

import numpy as np

from .formats import Array, Format, number_text
from .notebook import ROWS_SHOWN, html_table
from .trace import Corrections, Trace


@dataclass(frozen=True)
class Presentations(Corrections):
    """Some consecutive samples, with an entry for each response unit, `corrected` or not."""

    inputs: Array
    corrected: Array

    @property
    def corrections(self) -> Corrections:
        columns = (getattr(self, column.name) for column in fields(Corrections))
        return Corrections(*(column[self.corrected] for column in columns))


class SampleTrace(Trace):
    """A trace whose file and tables have a row for every sample.

    Iterating over it still yields only the corrections, as for any `Trace`.
    """

    @property
    def input_format(self) -> Format | None:
        return Format.parse(self.settings["input-format"]) if self.weight_format else None

    def append(self, corrections: Corrections) -> None:
        assert isinstance(corrections, Presentations)
        self._store(corrections, int(corrections.corrected.sum()))

    def presentations(self) -> Iterator[Presentations]:
        return self._stored()

    def __iter__(self) -> Iterator[Corrections]:
        return (part.corrections for part in self.presentations() if part.corrected.any())

    @property
    def columns(self) -> list[str]:
        inputs = [f"x{j + 1}" for j in range(self.features)]
        return self._widened(super().columns, inputs, "corrected")

    def cells(self) -> Iterator[list[str]]:
        form = self.input_format
        for part in self.presentations():
            rows = zip(self._cells(part), part.inputs.tolist(), part.corrected, strict=True)
            for cells, x, corrected in rows:
                inputs = [number_text(xj, form) for xj in x]
                row = self._widened(cells, inputs, str(int(corrected)))
                yield [cell.removesuffix(".0") for cell in row]

    def _widened(self, row: list[str], inputs: list[str], corrected: str) -> list[str]:
        """Put the inputs before a row's label, and the flag `corrected` after its score."""
        *place, label, score = row[: -self.features - 2]
        weights_and_overflow = row[-self.features - 2 :]
        return [*place, *inputs, label, score, corrected, *weights_and_overflow]

    def to_numpy(self) -> Array:
        return np.array(list(self.cells()), dtype=float).reshape(-1, len(self.columns))

    def _repr_html_(self) -> str:
        shown = list(islice(self.cells(), ROWS_SHOWN + 1))
        first = f": the first {ROWS_SHOWN} rows" if len(shown) > ROWS_SHOWN else ""
        return html_table(self.columns, shown[:ROWS_SHOWN], f"Every sample{first}")
