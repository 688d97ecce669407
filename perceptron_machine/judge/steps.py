"""The observed step: what someone's perceptron was given, and what it showed, for one sample.

Every source becomes a stream of these, be it a table, a waveform or a design that we drive.

A value has a name, its *field*: "x1" and so on, "label", "score", "corrected", "prediction",
"error", "w0" and so on, "sum of w0" and so on, or "overflow". In fixed point, values are the
stored integers. A value with unknown bits is the text of its bits, such as "01xx".
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from perceptron_model.formats import Format

from .slips.method import Method, Number, Row, simplest

Values = Mapping[str, Any]
"""Some values, by their fields."""


class Place(NamedTuple):
    """Where a value was seen, in words such as "line 5". `clock` is its clock in a capture."""

    text: str
    clock: int | None = None


class ObservedStep(NamedTuple):
    """One perceptron's part in one sample, or else a later moment at which values were seen or set.

    Attributes:
        place: Where it was seen.
        shown: The values that the source shows. The weights are those after the sample.
        x, y: The sample's inputs and its label of +1 or -1, where they are known.
        learn: False for a sample that is only to be predicted.
        unit: Which perceptron it is, from 0. With several classes, each has its own.
        is_sample: False for such a later moment. Its results are those of the latest sample.
        loaded: The weights that were set, by index. None is a weight that is no longer known.
        is_reset: Whether a reset set them, or whether the step shows the weights at the start.
        pass_number, sample: The step's position in the run, from 1, where the source states it.
        signal: The port through which a weight was read.
    """

    place: Place
    shown: Values
    x: Row | None = None
    y: int | None = None
    learn: bool = True
    unit: int = 0
    is_sample: bool = True
    loaded: Mapping[int, Number] = {}
    is_reset: bool = False
    pass_number: int | None = None
    sample: int | None = None
    signal: str | None = None


def loads(place: Place, weights: Sequence[Row], *, is_reset: bool) -> list[ObservedStep]:
    """Return the steps that set all the weights, a row for each perceptron."""
    step = ObservedStep(place, {}, is_sample=False, is_reset=is_reset)
    return [step._replace(unit=k, loaded=dict(enumerate(row))) for k, row in enumerate(weights)]


def readings(place: Place, shown: Sequence[Values]) -> list[ObservedStep]:
    """Return a step without a sample for each perceptron that shows some values."""
    return [ObservedStep(place, v, unit=k, is_sample=False) for k, v in enumerate(shown) if v]


@cache
def numbered(name: str, first: int, count: int) -> list[str]:
    """Return `count` fields of one kind, such as "x1", "x2" and "x3"."""
    return [f"{name}{first + j}" for j in range(count)]


def named_weights(weights: Row, name: str = "w") -> dict[str, Any]:
    """Return one perceptron's weights by their fields."""
    return dict(zip(numbered(name, 0, len(weights)), weights, strict=True))


def weights_in(values: Values) -> dict[str, Any]:
    """Pick the weights from some values."""
    return {field: value for field, value in values.items() if field[0] == "w"}


@dataclass(frozen=True, eq=False)
class Approximately:
    """A number that was rounded when it was written. It equals any number within `slack` of it."""

    value: Number
    slack: Number

    def __eq__(self, other: object) -> bool:
        if other is None or isinstance(other, str):
            return False
        return bool(abs(self.value - plain(other)) <= max(self.slack, getattr(other, "slack", 0)))


def plain(value: Any) -> Any:
    """Return a value as it was written, without any allowance for rounding."""
    return value.value if isinstance(value, Approximately) else value


class Reading(NamedTuple):
    """How to read a source's numbers, so that they compare with those of the method `right`.

    `start` holds the start weights. A `tolerance`, in real units, replaces the allowance for
    rounding. `noise` is the share by which floating point may have drifted.
    """

    right: Method
    start: Sequence[Row]
    tolerance: Fraction | None = None
    noise: Number = 0

    @property
    def formats(self) -> tuple[Format | None, Format | None]:
        """The formats of the inputs and of the weights, or None for each if not in fixed point."""
        if not self.right.is_fixed_point:
            return None, None
        return self.right.arithmetic.input_format, self.right.arithmetic.weight_format

    def value(self, kind: str, real: Fraction, slack: Number = 0) -> Any:
        """Convert an "x", a "w" or a "score" that may be off by `slack`, both in real units."""
        one = self.right.one_in(kind)
        if self.tolerance is not None:
            slack = self.tolerance
        elif self.noise:  # large terms that cancel to nearly 0 leave their rounding errors behind
            slack += self.noise * max(abs(real), self.right.arithmetic.rate)
        if kind == "x" and self.right.is_fixed_point and real * one % 1:
            slack += Fraction(1, 2 * one)  # it is shown as it was before it was rounded
        value = simplest(real * one)
        return Approximately(value, slack * one) if slack else value

    def inputs(self, x: Row) -> Row:
        """Return inputs in these units as the method takes them: in fixed point, on their grid."""
        form, _ = self.formats
        return [form.nearest(Fraction(xj) / form.one) for xj in x] if form else x
