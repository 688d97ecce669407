"""`Predictions`: a model's answers for some rows, in the user's own labels."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_model.files import PathLike, whole_file
from perceptron_model.formats import Array, Format, json_number, number_text
from perceptron_model.notebook import ROWS_SHOWN, html_table
from perceptron_model.training.scoring import Confusion

from ...data.cells import FORMULA_STARTS, Notation

COLUMNS = "row", "prediction", "score"


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's predicted class and score for each of some rows.

    `rows` holds their numbers in the file. `indices` are the predicted classes and `targets` the
    true ones, negative where a row has no label. `raw_scores` holds each row's highest score, as a
    fixed-point integer in `score_format`, or as a float if that is None. Where the rows are
    pictures with a file each, `files` names them.
    """

    classes: tuple[str, ...]
    rows: Array = field(repr=False)
    indices: Array = field(repr=False)
    targets: Array = field(repr=False)
    raw_scores: Array = field(repr=False)
    score_format: Format | None = field(repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    files: tuple[str, ...] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def labels(self) -> list[str]:
        """The predicted class of each row, by name."""
        return [self.classes[index] for index in self.indices.tolist()]

    @property
    def scores(self) -> NDArray[np.float64]:
        """Each row's score as a float. With over two classes, it is the winning class's."""
        form = self.score_format
        return form.real(self.raw_scores) if form else self.raw_scores

    @property
    def confusion(self) -> Confusion | None:
        """The labelled rows counted by true and predicted class, or None if none has a label."""
        known = self.targets >= 0
        if not known.any():
            return None
        return Confusion.of(self.classes, self.targets[known], self.indices[known])

    def summary(self) -> dict[str, Any]:
        """Return the predictions as a dict, which `perceptron predict --json` prints."""
        form, raw, confusion = self.score_format, self.raw_scores.tolist(), self.confusion
        return {
            "classes": list(self.classes),
            "rows": self.rows.tolist(),
            "predictions": self.labels,
            "scores": [json_number(score, form) for score in raw],
            **({"files": list(self.files)} if self.files else {}),
            **(confusion.summary() if confusion else {}),
        }

    @property
    def _columns(self) -> tuple[str, ...]:
        return (*COLUMNS, "file") if self.files else COLUMNS

    def _cells(self, text: Callable[[str], str] = str) -> Iterator[tuple[str, ...]]:
        labels = list(map(text, self.classes))
        columns = self.rows.tolist(), self.indices.tolist(), self.raw_scores.tolist()
        for n, (row, index, score) in enumerate(zip(*columns, strict=True)):
            cells = str(row), labels[index], number_text(score, self.score_format)
            yield (*cells, text(self.files[n])) if self.files else cells

    def to_csv(self, *, header: bool = True) -> str:
        """Return the CSV that `perceptron predict` prints."""
        lines = chain([self._columns] if header else [], self._cells(_as_cell))
        return "".join(",".join(cells) + "\n" for cells in lines)

    def write(self, path: PathLike) -> None:
        """Write the predictions to a CSV file."""
        with whole_file(path) as scratch:
            scratch.write_bytes(self.to_csv().encode())

    def to_pandas(self) -> Any:
        """Return the predictions as a DataFrame."""
        import pandas as pd

        values = self.rows, self.labels, self.scores, self.files
        return pd.DataFrame(dict(zip(self._columns, values, strict=False)))

    def _repr_html_(self) -> str:
        first = f"the first {ROWS_SHOWN} of " if len(self) > ROWS_SHOWN else ""
        rows = islice(self._cells(), ROWS_SHOWN)
        return html_table(self._columns, rows, f"Predictions: {first}{len(self):,}")


def _as_cell(label: str) -> str:
    """Quote a label for CSV, and mark it as text if a spreadsheet would take it for a formula."""
    formula = label.lstrip().startswith(FORMULA_STARTS) and Notation().number(label) is None
    # Some spreadsheets split at these too, which would start a new cell in mid-label.
    quoting = csv.QUOTE_ALL if ";" in label or "\t" in label else csv.QUOTE_MINIMAL
    out = io.StringIO()
    csv.writer(out, quoting=quoting).writerow([f"'{label}" if formula else label])  # type: ignore[arg-type]
    return out.getvalue().removesuffix("\r\n")
