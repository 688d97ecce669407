"""Traces: the tables that record what happened in training.

`Trace` has a row for each correction, and `SampleTrace` for each sample. Both keep their rows in a
temporary file once those are many.
"""

from __future__ import annotations

import pickle
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any

import numpy as np

from .errors import InputError
from .files import PathLike, whole_file
from .formats import Array, Format, number_text
from .notebook import ROWS_SHOWN, html_table

VERSION = 5
"""The version of the trace file that is written. All earlier ones can be read."""
MAX_TRACE_BYTES = 16 << 30
IN_MEMORY_BYTES = 8 << 20


@dataclass(frozen=True)
class Corrections:
    """Some consecutive corrections, as arrays with an entry for each.

    `steps` is how many samples the run had presented before. `passes` and `samples` count from 1.
    `responses` says which class's perceptron was corrected, from 0. The score is from before the
    correction, and the weights from after. Both are fixed-point integers, or floats from the float
    model.
    """

    steps: Array
    passes: Array
    samples: Array
    responses: Array
    labels: Array
    scores: Array
    weights: Array
    overflows: Array

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, rows: Any) -> Corrections:
        return Corrections(*(getattr(self, column.name)[rows] for column in fields(self)))

    @staticmethod
    def join(parts: Sequence[Corrections]) -> Corrections:
        names = [column.name for column in fields(Corrections)]
        return Corrections(*(np.concatenate([getattr(p, name) for p in parts]) for name in names))

    @staticmethod
    def none(features: int) -> Corrections:
        empty = np.zeros(0, dtype=np.int64)
        weights = empty.reshape(0, features + 1)
        return Corrections(empty, empty, empty, empty, empty, empty, weights, empty.astype(bool))


class Trace:
    """The record of every weight correction in a training run, in order.

    Iterating over it gives the corrections in batches, so a long trace need not fit in memory. It
    can also be written as a CSV file.
    """

    # The formats are None in a trace of the float model. `settings` and `ending` become the file's
    # comment lines, above and below the rows.

    version = VERSION

    def __init__(
        self,
        features: int,
        responses: int,
        score_format: Format | None,
        weight_format: Format | None,
        settings: dict[str, str],
    ) -> None:
        self.features, self.responses = features, responses
        self.score_format, self.weight_format = score_format, weight_format
        self.settings = settings
        self.ending: dict[str, str] = {}
        self._spool = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._rows = self._bytes = 0
        weakref.finalize(self, self._spool.close)

    def append(self, corrections: Corrections) -> None:
        if len(corrections):
            self._store(corrections, len(corrections))

    def _store(self, part: Corrections, corrections: int) -> None:
        """Append the rows of `part` to the temporary file, and count its `corrections`."""
        self._spool.seek(self._bytes)
        pickle.dump(part, self._spool, pickle.HIGHEST_PROTOCOL)
        self._rows, self._bytes = self._rows + corrections, self._spool.tell()
        if self._bytes > MAX_TRACE_BYTES:
            raise InputError(
                f"The trace passed its limit of {MAX_TRACE_BYTES >> 30} GiB at correction "
                f"{self._rows:,}. Lower `max_passes`, or run without a trace."
            )

    def __len__(self) -> int:
        return self._rows

    def __iter__(self) -> Iterator[Corrections]:
        return self._stored()

    def _stored(self) -> Iterator[Any]:
        """Yield the batches of rows back from the temporary file."""
        position = 0
        while position < self._bytes:
            self._spool.seek(position)
            corrections = pickle.load(self._spool)  # only ever our own temporary file
            position = self._spool.tell()
            yield corrections

    def __reduce__(self) -> tuple[Any, ...]:
        """Let a trace be pickled, though its temporary file cannot be."""
        shape = self.features, self.responses, self.score_format, self.weight_format
        return type(self), (*shape, self.settings), {"ending": self.ending}, self._stored()

    def extend(self, parts: Sequence[Corrections]) -> None:
        for part in parts:
            self.append(part)

    def rows(self, numbers: Any = None) -> Corrections:
        """Load the corrections into memory: all, or those whose indices are in sorted `numbers`."""
        wanted = np.arange(len(self)) if numbers is None else np.asarray(numbers, dtype=np.int64)
        parts, first = [], 0
        for part in self:
            low, high = np.searchsorted(wanted, [first, first + len(part)])
            parts.append(part[wanted[low:high] - first])
            first += len(part)
            if high == len(wanted):
                break
        return Corrections.join(parts or [Corrections.none(self.features)])

    @property
    def columns(self) -> list[str]:
        """The names of the trace file's columns."""
        unit = ["unit"] if self.responses > 1 else []
        weights = [f"w{j}" for j in range(self.features + 1)]
        return ["pass", "sample", *unit, "label", "score", *weights, "overflow"]

    def lines(self) -> Iterator[str]:
        """Yield the trace file, line by line."""
        yield f"# perceptron-trace {VERSION}"
        yield from (f"# {key}: {value}" for key, value in self.settings.items())
        yield ",".join(self.columns)
        yield from map(",".join, self.cells())
        yield from (f"# {key}: {value}" for key, value in self.ending.items())

    def cells(self) -> Iterator[list[str]]:
        """Yield the trace file's rows, each as the texts of its cells."""
        for part in self:
            yield from self._cells(part)

    def _places(self, part: Corrections) -> list[Array]:
        """Return the columns that say which sample each correction was for, and its label."""
        unit = [part.responses + 1] if self.responses > 1 else []
        return [part.passes, part.samples, *unit, part.labels]

    def _cells(self, part: Corrections) -> Iterator[list[str]]:
        places = np.column_stack(self._places(part)).tolist()
        # Weights recur from row to row, so each distinct one is written out once.
        values, where = np.unique(part.weights, return_inverse=True)
        texts = np.array([number_text(v, self.weight_format) for v in values.tolist()], object)
        weights = texts[where.reshape(part.weights.shape)]
        for place, score, row, flag in zip(
            places, part.scores.tolist(), weights, part.overflows.tolist(), strict=True
        ):
            yield [*map(str, place), number_text(score, self.score_format), *row, str(int(flag))]

    def to_numpy(self) -> Array:
        """Return the trace file's rows as float64, in real units."""
        part = self.rows()
        scores = self.score_format.real(part.scores) if self.score_format else part.scores
        weights = self.weight_format.real(part.weights) if self.weight_format else part.weights
        return np.column_stack([*self._places(part), scores, weights, part.overflows]).astype(float)

    def to_pandas(self) -> Any:
        """Return the trace file's rows as a DataFrame."""
        import pandas as pd

        counts = {"pass", "sample", "unit", "label", "corrected", "overflow"} & {*self.columns}
        return pd.DataFrame(self.to_numpy(), columns=self.columns).astype(
            dict.fromkeys(counts, int)
        )

    def _repr_html_(self) -> str:
        shown = self.rows(range(min(len(self), ROWS_SHOWN)))
        first = f"the first {len(shown)} of " if len(shown) < len(self) else ""
        return html_table(self.columns, self._cells(shown), f"Corrections: {first}{len(self):,}")

    def write(self, path: PathLike) -> None:
        """Write the trace as a CSV."""
        with whole_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            file.writelines(line + "\n" for line in self.lines())


@dataclass(frozen=True)
class Presentations(Corrections):
    """A batch of trace rows, with one for each sample and perceptron, corrected or not."""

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
