"""`Job`: one run, fully decided, that any engine can carry out."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, get_args

from ..design import Design
from ..errors import InputError, check_choice
from ..formats import Array, Format
from ..samples import Samples
from .schedule import Schedule

Keep = Literal["last", "best", "average"]
Weights = tuple[tuple[Fraction, ...], ...]
"""Exact values in real units: a row per response unit, bias first."""
Outcome = Literal["converged", "cycle", "limit"]


def exact_weights(raw: Array, form: Format | None) -> Weights:
    """The values of weights that are raw in `form`, or floats where that is None."""
    value = form.value if form else Fraction
    return tuple(tuple(map(value, row)) for row in raw.tolist())


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """What training needs to go on as if it had never stopped.

    `start` is where the first pass began. `last`, `best` and `sums` are raw in `form`, or floats
    where that is None. `starts` holds a digest of the weights at the start of each recent pass,
    by which a cycle is known.
    """

    outcome: Outcome
    passes: int
    corrections: int
    overflows: int
    start: Weights
    form: Format | None
    last: Array
    best: Array | None = None
    sums: Array | None = None
    starts: bytes = b""


@dataclass(frozen=True)
class Validation:
    """How a margin was chosen. Of the training samples that were `held_out`, it got so many
    `right`, and a margin of 0 got so many `right_without`."""

    margin: float
    held_out: int
    right: int
    right_without: int


@dataclass(frozen=True, eq=False)
class Job:
    """All that decides a run: the samples, the design, the order and the start.

    `rate` and `start` are as the user gave them; the design's rate is rounded from `rate`.

    `chosen` names the design's fields that the product picked because the user did not. `test` is
    scored with the weights that are kept. With a `past`, the job continues a run: `start` is the
    weights that it kept, and the schedule's limit includes its passes. `validation` is there if the
    margin was left to be chosen.
    """

    samples: Samples
    design: Design
    schedule: Schedule
    rate: float
    start: Weights = field(repr=False)
    keep: Keep = "last"
    chosen: frozenset[str] = frozenset()
    test: Samples | None = field(default=None, repr=False)
    past: Checkpoint | None = field(default=None, repr=False)
    validation: Validation | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_choice("keep", self.keep, get_args(Keep))
        if self.design.no_bias and any(row[0] for row in self.start):
            raise InputError(
                "With `no_bias` the bias is always 0, but the start weights have another. Begin "
                "`init` with 0, or leave out `no_bias`."
            )

    @property
    def first_pass(self) -> int:
        """How many passes came before this job's."""
        return self.past.passes if self.past else 0

    @property
    def first_weights(self) -> Weights:
        """Where training begins: at `start`, or where the earlier run stopped."""
        return exact_weights(self.past.last, self.past.form) if self.past else self.start

    @property
    def is_on_paper(self) -> bool:
        """Whether no format was asked for, so that a student's work need keep to none."""
        return self.chosen >= {"input_format", "weight_format"}

    def raw_start(self) -> Array:
        """The start weights on the weight grid."""
        return self.design.raw_weights(self.start)

    def raw_first_weights(self) -> Array:
        """Where training begins, on the weight grid."""
        return self.design.raw_weights(self.first_weights)

    def with_formats(self, input_format: Format, weight_format: Format) -> Job:
        """The same job in other formats. They change the rule, so a saved run does not go on."""
        design = replace(
            self.design,
            input_format=input_format,
            weight_format=weight_format,
            rate=weight_format.nearest(self.rate),
            reset_weights=None,  # they are raw in the old format
        )
        schedule = replace(self.schedule, max_passes=self.schedule.max_passes - self.first_pass)
        chosen = self.chosen - {"input_format", "weight_format"}
        return replace(self, design=design, schedule=schedule, chosen=chosen, past=None)
