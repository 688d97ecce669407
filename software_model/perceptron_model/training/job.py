"""`Job`: one run, fully decided, that any engine can carry out."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, get_args

from ..design import Design
from ..errors import InputError, check_choice
from ..formats import Array, Format
from ..layout import Scaling
from ..samples import Samples
from ..seeds import random_words
from .schedule import Schedule

Keep = Literal["last", "best", "average"]
Weights = tuple[tuple[Fraction, ...], ...]
"""Exact weights in real units: a row per response unit, bias first."""
Outcome = Literal["converged", "cycle", "limit"]
RANDOM_FRACTION_BITS = 4


def exact_weights(raw: Array, form: Format | None) -> Weights:
    """Convert weights to fractions. They are raw in `form`, or floats if that is None."""
    value = form.value if form else Fraction
    return tuple(tuple(map(value, row)) for row in raw.tolist())


def random_start(shape: tuple[int, int], seed: int, form: Format | None, no_bias: bool) -> Weights:
    """Draw start weights from -1 up to 1, in sixteenths or on a coarser grid.

    No engine has to round such values, so all start alike.
    """
    steps = 2 ** min(RANDOM_FRACTION_BITS, form.fraction_bits if form else RANDOM_FRACTION_BITS)
    words = random_words(seed, "start", math.prod(shape)).reshape(shape).tolist()
    rows = [[Fraction(word % (2 * steps) - steps, steps) for word in row] for row in words]
    return tuple((Fraction(0) if no_bias else bias, *rest) for bias, *rest in rows)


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
    """The margin that cross-validation chose, and how well it did.

    Of the samples that were `held_out`, it got so many `right`, and a margin of 0 got so many
    `right_without`.
    """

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
    margin was left to be chosen. `start_is_random` says that `start` was drawn from the seed.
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
    start_is_random: bool = False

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
        """The weights at which training begins: `start`, or where the earlier run stopped."""
        return exact_weights(self.past.last, self.past.form) if self.past else self.start

    @property
    def weights_scaling(self) -> Scaling | None:
        """The scaling of the values that the weights multiply. Association units have none."""
        return None if self.design.plugboard else self.samples.scaling

    @property
    def is_on_paper(self) -> bool:
        """Whether no format was asked for, so that a student's work need keep to none."""
        return self.chosen >= {"input_format", "weight_format"}

    def raw_start(self) -> Array:
        """Round the start weights to the weight grid."""
        return self.design.raw_weights(self.start)

    def raw_first_weights(self) -> Array:
        """Round `first_weights` to the weight grid."""
        return self.design.raw_weights(self.first_weights)

    def start_in(self, weight_format: Format) -> Weights:
        """Return the start for this weight format, on whose grid a random one is drawn."""
        if not self.start_is_random:
            return self.start
        design = self.design
        return random_start(design.shape, self.schedule.seed, weight_format, design.no_bias)

    def options_for(self, input_format: Format, weight_format: Format) -> dict[str, str]:
        """Return the options that give this job's command these formats."""
        options = {"input_format": str(input_format), "weight_format": str(weight_format)}
        if self.validation:  # in other formats, another margin might be chosen
            options["margin"] = repr(self.design.margin)
        return options

    def with_formats(self, input_format: Format, weight_format: Format) -> Job:
        """Return this job in other formats. They change the rule, so a saved run does not go on."""
        design = replace(
            self.design,
            input_format=input_format,
            weight_format=weight_format,
            rate=weight_format.nearest(self.rate),
            reset_weights=None,  # they are raw in the old format
        )
        schedule = replace(self.schedule, max_passes=self.schedule.max_passes - self.first_pass)
        chosen = self.chosen - {"input_format", "weight_format"}
        start = self.start_in(weight_format)
        return replace(
            self, design=design, schedule=schedule, start=start, chosen=chosen, past=None
        )
