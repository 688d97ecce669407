"""`Samples`: labelled points as loaded, before any rounding."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .errors import InputError
from .formats import Array
from .layout import Layout, Scaling


@dataclass(frozen=True, eq=False)
class Samples:
    """A labelled data set. `x` has a row of inputs per sample, and `targets` its class's index.

    Of two classes the first is the negative one, and the targets may also be given as -1 and +1.
    `lines` holds each sample's row in its file, for messages. `layout` and `scaling` say how `x`
    came from that file, and `notes` what was left out of it.
    Do not change the arrays, as models and simulators cache what they compute from them.
    """

    x: Array = field(repr=False)
    targets: Array = field(repr=False)
    classes: tuple[str, ...] = ("-1", "1")
    names: tuple[str, ...] = field(default=(), repr=False)
    label: str = "label"
    source: str = "data"
    lines: Array | None = field(default=None, repr=False)
    layout: Layout | None = field(default=None, repr=False)
    scaling: Scaling | None = field(default=None, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        x = np.ascontiguousarray(self.x, dtype=np.float64)
        targets = np.ascontiguousarray(self.targets, dtype=np.int64)
        if x.ndim != 2 or not x.size or targets.shape != (len(x),):
            raise InputError("Samples need a table of inputs, and one class for each of its rows.")
        whole = np.array_equal(targets, self.targets)
        if len(self.classes) == 2 and (np.abs(targets) == 1).all():
            targets = np.maximum(targets, 0)
        if not whole or not 0 <= targets.min() <= targets.max() < len(self.classes):
            last = len(self.classes) - 1
            signs = ", or else all -1 or +1" if last == 1 else ""
            raise InputError(f"Targets must be class numbers from 0 to {last}{signs}.")
        object.__setattr__(self, "x", x)
        object.__setattr__(self, "targets", targets)
        if not self.names:
            object.__setattr__(self, "names", tuple(f"x{j + 1}" for j in range(x.shape[1])))
        if len(self.names) != x.shape[1]:
            raise InputError(f"There are {len(self.names)} names for {x.shape[1]} inputs.")
        if self.layout and self.layout.input_names != self.names:  # the inputs were replaced
            object.__setattr__(self, "layout", None)
        if not np.isfinite(x).all():
            value, place = self.first_of(~np.isfinite(x))
            raise InputError(
                f"{self.source}, {place}: {value} is not a finite "
                "number. Correct the value, or remove the row."
            )

    @staticmethod
    def blank(layout: Layout, classes: tuple[str, ...]) -> Samples:
        """Make a placeholder data set of one all-zero sample, for planning a run with no data."""
        names = layout.input_names
        x, label = np.zeros((1, len(names))), layout.label.name
        return Samples(x, np.zeros(1), classes, names, label, layout=layout)

    def __len__(self) -> int:
        return len(self.x)

    @property
    def inputs(self) -> int:
        """How many inputs a sample has."""
        return int(self.x.shape[1])

    @property
    def responses(self) -> int:
        """How many perceptrons these classes need: one for two classes, and else one per class."""
        return 1 if len(self.classes) == 2 else len(self.classes)

    def labels(self, response: int = 0) -> Array:
        """Return each sample's label, +1 or -1, for perceptron number `response`.

        With more than two classes, that perceptron's own class is +1 and all others are -1.
        """
        return np.where(self.targets == (1 if self.responses == 1 else response), 1, -1)

    def place(self, row: int, column: int) -> str:
        """Say where an input is in the data file, for a message: "row 3, column 'age'"."""
        line = row + 1 if self.lines is None else self.lines[row]
        return f"row {line}, column {self.names[column]!r}"

    def first_of(self, mask: Array) -> tuple[float, str]:
        """Return the first input value where `mask` is true, and its row and column as text."""
        row, column = divmod(int(mask.argmax()), self.inputs)
        return float(self.x[row, column]), self.place(row, column)

    def take(self, rows: Any) -> Samples:
        """Select some of the samples, by a NumPy index."""
        lines = np.arange(1, len(self) + 1) if self.lines is None else self.lines
        return replace(self, x=self.x[rows], targets=self.targets[rows], lines=lines[rows])

    def scaled(self, scaling: Scaling | None) -> Samples:
        """Apply a scaling, unless the samples already have it."""
        if scaling == self.scaling:
            return self
        if self.scaling or not scaling:
            raise InputError(f"{self.source} is already scaled another way. Load it afresh.")
        return replace(self, x=scaling.apply(self.x), scaling=scaling)

    def to_pandas(self) -> Any:
        """Make a DataFrame of the inputs, with each sample's class in the last column."""
        import pandas as pd

        table = pd.DataFrame(self.x, columns=list(self.names))
        labels = np.array(self.classes, dtype=object)[self.targets]
        table.insert(self.inputs, self.label, labels, allow_duplicates=True)
        return table
