"""`Design`: the settings of one perceptron, and the bit widths and constants that they imply.

The software models and the circuit both take these from here, so they always agree.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np

from .errors import InputError, check_choice, keyword
from .fixed import Arithmetic, Overflow, Rounding
from .formats import BIPOLAR, Array, Format, hold_whole_numbers, signed_bits
from .layout import Scaling
from .mark1.plugboard import Plugboard
from .rule import Rule, Tie

Core = Literal["parallel", "pipelined", "folded", "serial"]
"""The four ways to build the circuit. docs/circuit.md says what each is and costs."""

Memory = Literal["block", "single-port"]

MAX_INPUTS = 65_536
MAX_CIRCUIT_INPUTS = 4_096
MAX_RESPONSES = 64
MAX_OFFSET = 2**48
"""A raw offset stays below this, so that a float64 holds any reading minus it exactly."""
PARALLEL_UP_TO = 16
"""The most inputs for which the parallel core is the default."""
SUM_EXTRA_BITS = 32
"""The sums for averaging are this much wider than a weight, so 2**32 samples cannot overflow."""
RULE = tuple(field.name for field in fields(Rule))
ARITHMETIC = tuple(field.name for field in fields(Arithmetic))
"""The fields of a design that, with those of `RULE`, decide what it learns."""


@dataclass(frozen=True)
class Design:
    """Everything that is fixed when a circuit is made: its sizes, formats and learning rule.

    Attributes:
        rate: The learning rate, as a fixed-point integer in the weight format.
        tie, margin, no_bias: The variant of the learning rule, as `Rule` describes them.
        lanes: How many multipliers the folded core shares among the inputs.
        responses: How many perceptrons there are: 1 for two classes, and else one per class.
        average: Whether to keep a running sum of each weight, from which its average follows.
        reset_weights: The fixed-point weights after a reset, a row per perceptron. None is zeros.
        plugboard: The wiring that makes this a Mark I perceptron, if any. The inputs are then
            pixels, and the perceptrons learn from fixed features of them (association units).
        taps: How many of its connections to pixels an association unit reads per clock.
        memory: Where a Mark I keeps its weights: a block RAM per class, or one single-port RAM.
        scaling, reading_format: The binary scaling that the circuit does, if any. Its port then
            takes *readings* in this format, and it works out the inputs from them.
    """

    inputs: int
    input_format: Format
    weight_format: Format
    rate: int
    tie: Tie = Rule.tie
    rounding: Rounding = "nearest"
    overflow: Overflow = "saturate"
    core: Core = "parallel"
    lanes: int = 1
    responses: int = 1
    average: bool = False
    plugboard: Plugboard | None = None
    taps: int = 1
    reset_weights: tuple[tuple[int, ...], ...] | None = None
    margin: float = Rule.margin
    no_bias: bool = Rule.no_bias
    memory: Memory = "block"
    scaling: Scaling | None = None
    reading_format: Format | None = None

    def __post_init__(self) -> None:
        for name in "input_format", "weight_format", "reading_format":
            if getattr(self, name) or name != "reading_format":
                object.__setattr__(self, name, Format.parse(getattr(self, name)))
                check_format(name, getattr(self, name))
        if not isinstance(self.rate, Integral):
            raise InputError(
                "A Design's rate is raw: a whole number of the weight format's smallest steps, "
                f"which are {self.weight_format.text(1)} in {self.weight_format}. In a format with "
                f"the fraction bits to hold it, give weight_format.nearest({self.rate!r})."
            )
        hold_whole_numbers(self, "inputs", "rate", "lanes", "responses", "taps")
        object.__setattr__(self, "margin", float(self.rule.margin))
        object.__setattr__(self, "no_bias", bool(self.no_bias))
        choices = {"rounding": Rounding, "overflow": Overflow, "core": Core, "memory": Memory}
        for option, kind in choices.items():
            check_choice(option, getattr(self, option), get_args(kind))
        if not 1 <= self.inputs <= MAX_INPUTS:
            raise InputError(f"A design takes 1 to {MAX_INPUTS:,} inputs, not {self.inputs:,}.")
        if not 1 <= self.responses <= MAX_RESPONSES:
            raise InputError(
                f"A design tells at most {MAX_RESPONSES} classes apart, not {self.responses:,}. "
                "Check `label`, or set one class against the rest with `positive`."
            )
        if self.scaling or self.reading_format:
            self._check_scaling()
        if self.rate < 1:
            raise InputError(
                f"The rate rounds to 0 in {self.weight_format}, whose smallest step is "
                f"{self.weight_format.text(1)}. Raise `rate`, or give `weight_format` more "
                "fraction bits."
            )
        if self.lanes != 1 and self.core != "folded":
            raise InputError(f"`lanes` belongs to the folded core, not the {self.core} one.")
        if not 1 <= self.lanes <= self.features:
            raise InputError(f"`lanes` must be from 1 to the {self.features} inputs.")
        if self.no_bias and any(row[0] for row in self.reset_weights or ()):
            raise InputError("With `no_bias` the bias is always 0, also in `reset_weights`.")
        if self.plugboard:
            self.plugboard.check_fits(self.inputs, self.input_format, self.taps)
            if self.unit.beat_inputs != 1:
                raise InputError(
                    "Association units answer one at a time. Use `core='folded'` with one lane, "
                    "or `core='serial'`."
                )
            if self.units_at_once > 1 and not self.is_sparse:
                raise InputError(
                    f"The {self.core} core takes one association unit at a time, so `taps` can be "
                    f"at most its {self.plugboard.connections} connections."
                )
        if self.memory != "block" and not self.is_sparse:
            raise InputError(
                f"{keyword('memory', self.memory)} is for association units ahead of the folded "
                "core. Give `units` and no other `core`, or leave it out."
            )

    def _check_scaling(self) -> None:
        """Refuse a scaling that a circuit cannot do."""
        if not (self.scaling and self.reading_format) or self.plugboard:
            raise InputError("`reading_format` and `scale='binary'` go together, without `units`.")
        offsets, divisors = self.scaling.offsets, self.scaling.divisors
        powers_of_two = all(math.frexp(divisor)[0] == 0.5 for divisor in divisors)
        if not (powers_of_two and len(offsets) == len(divisors) == self.inputs):
            raise InputError("A circuit's scaling has an offset and a power of two for each input.")
        if not max(map(abs, offsets)) * self.reading_format.one < MAX_OFFSET:
            raise InputError(
                f"A column's mean is far outside the readings' {self.reading_format} "
                f"({self.reading_format.span}). Use `scale='standard'`, or `drop` the column."
            )

    def check_single(self, what: str) -> None:
        """Refuse a design that is more than one perceptron, which is all that `what` can be."""
        if self.responses > 1 or self.plugboard:
            raise InputError(
                f"{what} is one perceptron, for two classes and without association units. Set "
                "one class against the rest with `positive`."
            )

    def check_circuit(self) -> None:
        """Raise an error if the design has too many inputs to be built as a circuit."""
        if max(self.inputs, self.features) > MAX_CIRCUIT_INPUTS:
            raise InputError(
                f"A circuit takes at most {MAX_CIRCUIT_INPUTS:,} inputs, and this has "
                f"{max(self.inputs, self.features):,}. Drop columns, or use `engine='fixed'`."
            )

    @cached_property
    def unit(self) -> Design:
        """The design of one class's perceptron alone, with no layer around it."""
        return replace(
            self,
            inputs=self.features,
            responses=1,
            average=False,
            plugboard=None,
            taps=1,
            memory="block",
            reset_weights=None,
            scaling=None,
            reading_format=None,
        )

    @property
    def unscaled(self) -> Design:
        """The design behind the scaling layer, whose port takes the inputs themselves."""
        return replace(self, scaling=None, reading_format=None)

    @property
    def is_sparse(self) -> bool:
        """Whether the circuit saves clocks by skipping the features of a picture that are 0."""
        return bool(self.plugboard) and self.core == "folded"

    @property
    def units_at_once(self) -> int:
        """How many of the Mark I's fixed features (association units) are computed at once."""
        return max(1, self.taps // self.plugboard.connections) if self.plugboard else 1

    @cached_property
    def rule(self) -> Rule:
        """The learning rule."""
        return Rule(**{name: getattr(self, name) for name in RULE})

    # From a sample to the circuit's inputs. `x` is as the float model takes it, after any scaling.

    @property
    def port_format(self) -> Format:
        """The format of the values on the sample port: the readings' or else the inputs'."""
        return self.reading_format or self.input_format

    def port_values(self, x: Array) -> Array:
        """Return the real values for the sample port, before rounding: readings, or else `x`."""
        return self.scaling.undo(x) if self.scaling else x

    def port_words(self, x: Array) -> Array:
        """Return integers whose low bits are those that go on the sample port."""
        return np.asarray(self.port_format.encode(self.port_format.quantize(self.port_values(x))))

    @property
    def raw_offsets(self) -> list[int]:
        """What the scaling layer subtracts from each reading, as a fixed-point integer."""
        return list(map(self.port_format.nearest, self.scaling.offsets)) if self.scaling else []

    def unrounded_inputs(self, x: Array) -> Array:
        """Return the real values that the circuit rounds and clips to its input format.

        They are `x`, except that a scaling layer starts from readings that are rounded and clipped.
        """
        if not self.scaling:
            return x
        raw = self.port_words(x) - np.array(self.raw_offsets)
        return np.asarray(self.port_format.real(raw) / self.scaling.divisors)

    def unclipped_inputs(self, x: Array) -> Array:
        """Return the real values that the inputs would have if no format ever clipped."""
        if self.scaling:
            x = self.scaling.apply(self.port_format.rounded(self.port_values(x)))
        return self.input_format.rounded(x)

    def raw_inputs(self, x: Array) -> Array:
        """Return the inputs as the circuit holds them: fixed-point integers."""
        return self.input_format.quantize(self.unrounded_inputs(x))

    # Arithmetic

    @cached_property
    def arithmetic(self) -> Arithmetic:
        """The settings for a correction's arithmetic: formats, rate, rounding and overflow."""
        return Arithmetic(**{name: getattr(self, name) for name in ARITHMETIC})

    @property
    def bias_input(self) -> int:
        """The constant input that the bias multiplies, in fixed point: 1.0, or 0 with no bias."""
        # The input format need not be able to hold this value.
        return self.rule.bias_input * self.input_format.one

    @property
    def features(self) -> int:
        """How many weights each perceptron has, not counting its bias."""
        return len(self.plugboard.units) if self.plugboard else self.inputs

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the array of weights: a row for each perceptron, with its bias first."""
        return self.responses, self.features + 1

    @property
    def weights_after_reset(self) -> tuple[tuple[int, ...], ...]:
        """The fixed-point weights that a reset leaves: `reset_weights`, or else zeros."""
        return self.reset_weights or ((0,) * (self.features + 1),) * self.responses

    @property
    def operand_bits(self) -> int:
        """The width of a signed word that holds any input, and the bias input's 1."""
        form = self.input_format
        return signed_bits(form.low, max(form.high, form.one))

    @property
    def product_bits(self) -> int:
        """The width of a signed word that holds the rate times any input, before its rounding."""
        return self.rate.bit_length() + self.operand_bits + 1

    @cached_property
    def score_format(self) -> Format:
        """The fixed-point format that is wide enough to hold every possible score exactly."""
        # It also holds the value just below the lowest score, so that a threshold can lie there.
        x, w = self.input_format, self.weight_format
        products = [a * b for a in (x.low, x.high) for b in (w.low, w.high)]
        low = self.features * min(products) + x.one * w.low
        high = self.features * max(products) + x.one * w.high
        bits = max(signed_bits(low - 1, high), self.operand_bits + w.bits)
        fraction_bits = x.fraction_bits + w.fraction_bits
        return Format(bits - fraction_bits, fraction_bits)

    @property
    def half(self) -> int:
        """The constant that is added to rate * x, so that dropping its low bits rounds it."""
        return self.arithmetic.half

    def step(self, x: Any) -> Any:
        """Return rate * x in fixed point: how far a correction moves a weight with input `x`."""
        return self.arithmetic.step(x)

    def raw_weights(self, weights: Sequence[Sequence[Fraction]]) -> Array:
        """Convert start weights to fixed-point integers, and refuse one that is out of range."""
        form = self.weight_format
        raw = [[form.nearest(value) if value else 0 for value in row] for row in weights]
        for row, values in zip(raw, weights, strict=True):
            for index, word in enumerate(row):
                if not form.low <= word <= form.high:
                    raise InputError(
                        f"The start weight w{index} = {float(values[index]):g} is outside {form} "
                        f"({form.span}). Give `weight_format` more integer bits, or change `init`."
                    )
        return np.array(raw, dtype=np.int64)

    def starting_from(self, raw: Array) -> Design:
        """Return a copy of this design that resets to the fixed-point weights `raw`."""
        return replace(self, reset_weights=tuple(map(tuple, raw.tolist())) if raw.any() else None)

    # Decisions

    @cached_property
    def thresholds(self) -> tuple[int, int]:
        """The two fixed-point scores that a circuit compares with, to decide on a correction.

        A negative sample is corrected if its score is at least the first. A positive sample is
        corrected if its score is below the second. Without a margin, each is 0 or 1.
        """
        form = self.score_format

        def threshold(y: int) -> int:
            boundary = math.floor(y * Fraction(self.margin) * form.one)
            is_below = self.rule.corrects(y, form.value(boundary)) == (y > 0)
            return min(max(boundary + is_below, form.low), form.high + 1)

        return threshold(-1), threshold(1)

    @property
    def prediction_threshold(self) -> int:
        """The lowest fixed-point score that predicts the positive class, whatever the margin."""
        return 0 if self.tie == "positive" else 1

    def predictions(self, scores: Array) -> Array:
        """Return the class for each row of scores. Of equal highest scores, the first wins."""
        if self.responses > 1:
            return np.asarray(np.argmax(scores, axis=1))
        positive = scores[:, 0] > 0 if self.prediction_threshold else scores[:, 0] >= 0
        return np.asarray(positive, dtype=np.int64)

    def errors(self, scores: Array, targets: Array) -> int:
        """Count the samples whose `scores` do not give their true class, which is in `targets`.

        With two classes and `tie='mistake'`, a score of exactly 0 is always wrong.
        """
        wrong = self.predictions(scores) != targets
        if self.responses == 1 and self.tie == "mistake":
            wrong |= scores[:, 0] == 0
        return int(np.count_nonzero(wrong))

    # Ports

    @property
    def takes_whole_samples(self) -> bool:
        """Whether the core has a multiplier for every input, and so takes all inputs at once."""
        return self.core in ("parallel", "pipelined")

    @property
    def beat_inputs(self) -> int:
        """How many inputs travel side by side in one *beat*: one transfer on the sample port."""
        if self.plugboard:
            return 1
        return self.inputs if self.takes_whole_samples else self.lanes

    @property
    def beats(self) -> int:
        """How many transfers on the sample port it takes to carry one sample."""
        return -(-self.inputs // self.beat_inputs)

    @property
    def beat_bits(self) -> int:
        """The width of the sample port's data."""
        return self.beat_inputs * self.port_format.bits

    @property
    def sample_bits(self) -> int:
        """The bits in all of a sample's inputs, as they enter the circuit."""
        return self.inputs * self.port_format.bits

    @property
    def class_bits(self) -> int:
        """The width of a class's number."""
        return max(1, (self.responses - 1).bit_length())

    @property
    def index_bits(self) -> int:
        """The width of a weight's index within its perceptron: the low bits of its address."""
        return self.features.bit_length()

    @property
    def address_bits(self) -> int:
        """The width of a weight's address."""
        return self.index_bits + self.average + (self.responses - 1).bit_length()

    @property
    def value_bits(self) -> int:
        """The width of a value read from the weight port: a weight, or its sum for averaging."""
        return self.weight_format.bits + SUM_EXTRA_BITS * self.average

    def address(self, response: int, index: int, *, sums: bool = False) -> int:
        """Return the address of weight `index` in perceptron number `response`.

        With `sums`, it is the address of that weight's running sum, which is kept for averaging.
        """
        return ((response << self.average | sums) << self.index_bits) | index

    def addresses(self, *, sums: bool = False) -> list[int]:
        """List the address of every weight or, with `sums`, of every weight's running sum."""
        return [self.address(k, j, sums=sums) for k, j in np.ndindex(self.shape)]


def check_format(name: str, form: Format) -> None:
    """Raise an error if a format is not supported as the option `name`, such as `input_format`."""
    stated, is_weight = keyword(name, form), name == "weight_format"
    if form == BIPOLAR and name != "input_format":
        raise InputError(f"{stated} cannot be: only inputs are bipolar. Write Qm.n, such as Q8.4.")
    if not is_weight and form.bits > 32:
        raise InputError(f"{stated} has {form.bits} bits. Inputs take 1 to 32.")
    if is_weight and not form.signed:
        raise InputError(f"{stated} is unsigned, but weights need a sign: Qm.n.")
    if is_weight and not 2 <= form.bits <= 64:
        raise InputError(f"{stated} is out of range. Weights take 2 to 64 bits.")
