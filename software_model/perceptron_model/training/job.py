"""`Job`: the full plan of one training run, for a software model or a circuit to carry out."""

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
    """Convert weights to fractions, from integers in the format `form`, or floats if it is None."""
    value = form.value if form else Fraction
    return tuple(tuple(map(value, row)) for row in raw.tolist())


def random_start(shape: tuple[int, int], seed: int, form: Format | None, no_bias: bool) -> Weights:
    """Draw random start weights from -1 up to 1, in sixteenths, or coarser if `form` needs it.

    Such values need no rounding, so floating point and the circuit start alike.
    """
    steps = 2 ** min(RANDOM_FRACTION_BITS, form.fraction_bits if form else RANDOM_FRACTION_BITS)
    words = random_words(seed, "start", math.prod(shape)).reshape(shape).tolist()
    rows = [[Fraction(word % (2 * steps) - steps, steps) for word in row] for row in words]
    return tuple((Fraction(0) if no_bias else bias, *rest) for bias, *rest in rows)


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """The state of a stopped run, from which training can go on as if it had never stopped.

    `start` is the weights before the first pass, `last` the latest, and `best` those with the
    fewest errors. `sums` are for averaging. The last three are integers in the format `form`, or
    floats if that is None. `starts` holds a hash of the weights at the start of each recent pass,
    to detect a cycle.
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

    `held_out` samples were tested without being trained on. This margin got `right` of them right,
    and a margin of 0 got `right_without`.
    """

    margin: float
    held_out: int
    right: int
    right_without: int


@dataclass(frozen=True, eq=False)
class Job:
    """The full plan of one training run: the samples, the design, the order and the start weights.

    Attributes:
        rate: The learning rate as the user gave it, before rounding.
        start: The start weights before rounding, or the result of the run that this continues.
        keep: Which weights are the result: the last, the best or their average.
        chosen: The names of the design's settings that were picked automatically.
        test: The samples on which the resulting weights are tested.
        past: An earlier run that this job continues. Its passes count towards the limit on passes.
        validation: The result of cross-validation, if that was used to pick the margin.
        start_is_random: Whether the start weights were drawn at random.
        learns: False in the plan of a circuit that only predicts, with the start weights.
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
    learns: bool = True

    def __post_init__(self) -> None:
        check_choice("keep", self.keep, get_args(Keep))
        if self.design.no_bias and any(row[0] for row in self.start):
            raise InputError(
                "With `no_bias` the bias is always 0, but the start weights have another. Begin "
                "`init` with 0, or leave out `no_bias`."
            )

    @property
    def first_pass(self) -> int:
        """How many passes were made by the earlier run that this job continues, or else 0."""
        return self.past.passes if self.past else 0

    @property
    def first_weights(self) -> Weights:
        """The weights at which training begins: `start`, or where the earlier run stopped."""
        return exact_weights(self.past.last, self.past.form) if self.past else self.start

    @property
    def weights_scaling(self) -> Scaling | None:
        """The scaling of the values that the weights multiply, or None.

        It is None for a Mark I, whose weights multiply the 0s and 1s of its fixed layer.
        """
        return None if self.design.plugboard else self.samples.scaling

    @property
    def is_on_paper(self) -> bool:
        """Whether the user left both fixed-point formats to be picked automatically.

        If so, a student's answer may use ordinary arithmetic, as on paper, with no rounding.
        """
        return self.chosen >= {"input_format", "weight_format"}

    def raw_start(self) -> Array:
        """Return the start weights as fixed-point integers."""
        return self.design.raw_weights(self.start)

    def raw_first_weights(self) -> Array:
        """Return the weights at which training begins or resumes, as fixed-point integers."""
        return self.design.raw_weights(self.first_weights)

    def start_in(self, weight_format: Format) -> Weights:
        """Return the start weights for another weight format. Random ones are redrawn to fit it."""
        if not self.start_is_random:
            return self.start
        design = self.design
        return random_start(design.shape, self.schedule.seed, weight_format, design.no_bias)

    def options_for(self, input_format: Format, weight_format: Format) -> dict[str, str]:
        """Return the options that a user would add to run this job again in these formats."""
        options = {"input_format": str(input_format), "weight_format": str(weight_format)}
        if self.validation:  # in other formats, another margin might be chosen
            options["margin"] = repr(self.design.margin)
        return options

    def with_formats(self, input_format: Format, weight_format: Format) -> Job:
        """Return a copy of this job in other fixed-point formats.

        Other formats learn differently, so the copy counts as a new run, even if this job continues
        an earlier one.
        """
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
