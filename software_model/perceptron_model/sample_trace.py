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
    """An entry for each sample and response unit, whether or not it was `corrected`."""

    inputs: Array
    corrected: Array

    @property
    def corrections(self) -> Corrections:
        columns = (getattr(self, column.name) for column in fields(Corrections))
        return Corrections(*(column[self.corrected] for column in columns))


class SampleTrace(Trace):
    """Its file and its tables have every sample. As a `Trace`, it still yields the corrections."""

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
    def version(self) -> int:
        return 4

    @property
    def columns(self) -> list[str]:
        places, _, values = " ".join(super().columns).partition("label score")
        inputs = [f"x{j + 1}" for j in range(self.features)]
        return [*places.split(), *inputs, "label", "score", "corrected", *values.split()]

    def cells(self) -> Iterator[list[str]]:
        form = self.input_format
        for part in self.presentations():
            rows = zip(self._cells(part), part.inputs.tolist(), part.corrected, strict=True)
            for cells, x, corrected in rows:
                *place, label, score = cells[: -self.features - 2]
                inputs, after = [number_text(xj, form) for xj in x], cells[-self.features - 2 :]
                row = [*place, *inputs, label, score, str(int(corrected)), *after]
                yield [cell.removesuffix(".0") for cell in row]

    def to_numpy(self) -> Array:
        return np.array(list(self.cells()), dtype=float).reshape(-1, len(self.columns))

    def _repr_html_(self) -> str:
        shown = list(islice(self.cells(), ROWS_SHOWN + 1))
        first = f": the first {ROWS_SHOWN} rows" * (len(shown) > ROWS_SHOWN)
        return html_table(self.columns, shown[:ROWS_SHOWN], f"Every sample{first}")
