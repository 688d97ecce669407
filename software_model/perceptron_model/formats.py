"""Fixed-point formats, which convert real numbers to integers and back.

The integer is called the *raw* value: 1.5 with four fraction bits is 24.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Array = NDArray[Any]
"""A NumPy array. Raw integers too wide for int64 are held in it as Python ints."""


def hold_whole_numbers(owner: Any, *names: str) -> None:
    """Turn the named fields of the frozen dataclass `owner` into Python ints.

    They may have been given as NumPy's integers, which can overflow.
    """
    for name in names:
        value = getattr(owner, name)
        try:
            object.__setattr__(owner, name, operator.index(value))
        except TypeError:
            raise InputError(
                f"{type(owner).__name__} needs a whole number for {name}, not {value!r}."
            ) from None


@dataclass(frozen=True)
class Format:
    """A fixed-point format. `Qm.n` has m integer bits, sign included, and n fraction bits.

    `UQm.n` is unsigned. A number is stored as an integer, its *raw* value: 1.5 in Q4.4 is 24.
    `Format.parse("bipolar")` gives the format of an input that is -1 or +1, on one wire.
    """

    integer_bits: int
    fraction_bits: int
    signed: bool = True

    def __post_init__(self) -> None:
        hold_whole_numbers(self, "integer_bits", "fraction_bits")
        object.__setattr__(self, "signed", bool(self.signed))
        if self.signed and self.integer_bits < 1:
            raise InputError(
                f"{self} has no bit for the sign: the integer bits include it. "
                f"Write Q1.{self.fraction_bits} for values from -1 to just under 1."
            )
        if min(self.integer_bits, self.fraction_bits) < 0 or self.bits < 1:
            raise InputError(f"{self} has no bits. Write a format such as Q4.4 or UQ8.0.")

    @classmethod
    def parse(cls, text: str | Format) -> Format:
        """Read a text such as Q4.4, UQ8.0 or bipolar."""
        if isinstance(text, Format):
            return text
        if str(text).strip().lower() == str(BIPOLAR):
            return BIPOLAR
        match = re.fullmatch(r"(U?)Q([0-9]{1,4})\.([0-9]{1,4})", str(text).strip().upper())
        if not match:
            raise InputError(
                f"{text!r} is not a format. Write Qm.n, with m integer bits (sign included) and "
                "n fraction bits, such as Q4.4. Inputs may also be UQm.n (unsigned), or bipolar."
            )
        return cls(int(match[2]), int(match[3]), signed=not match[1])

    def __str__(self) -> str:
        return f"{'' if self.signed else 'U'}Q{self.integer_bits}.{self.fraction_bits}"

    @property
    def bits(self) -> int:
        """The total number of bits."""
        return self.integer_bits + self.fraction_bits

    @property
    def one(self) -> int:
        """The integer that stands for 1.0, even if the format cannot hold it."""
        return 1 << self.fraction_bits

    @property
    def low(self) -> int:
        """The lowest value that the format holds, as its stored integer."""
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def high(self) -> int:
        """The highest value that the format holds, as its stored integer."""
        return (1 << self.bits - self.signed) - 1

    @property
    def span(self) -> str:
        """The range as text, such as "-8 to 7.9375"."""
        return f"{self.text(self.low)} to {self.text(self.high)}"

    def nearest(self, value: float | Fraction) -> int:
        """Convert a number to the nearest fixed-point integer, ties to even, in range or not."""
        plain = value.item() if isinstance(value, np.generic) else value
        return round(Fraction(plain) * self.one)

    def on_grid(self, values: Array) -> Array:
        """Convert an array to the nearest fixed-point integers, ties to even.

        They are not clipped to the range and may be huge, so the array stays one of floats.
        """
        with np.errstate(over="ignore"):
            raw: Array = values * float(self.one)
        np.rint(raw, out=raw)
        return raw

    def rounded(self, values: Array) -> Array:
        """Round an array of real values to the format's grid, in range or not."""
        raw = self.on_grid(values)  # which is infinite only for a value that is whole already
        return np.where(np.isfinite(raw), raw / self.one, values)

    def clips(self, values: Array) -> Array:
        """Return a mask of the values that are out of range once they are rounded."""
        raw = self.on_grid(values)
        return np.asarray((raw < self.low) | (raw > self.high))

    def holds(self, values: Array) -> bool:
        """Say whether all of the values are in range once they are rounded."""
        return not self.clips(np.array([values.min(), values.max()])).any()

    def quantize(self, values: Array) -> Array:
        """Convert an array to fixed-point integers, clipped to the range. Exact up to 53 bits."""
        raw = self.on_grid(values)
        np.clip(raw, self.low, self.high, out=raw)
        return raw.astype(np.int32 if self.high < 2**31 else np.int64)

    def limit(self, raw: int) -> int:
        """Return a fixed-point integer or, if the format lacks it, the nearest one that it has."""
        return min(max(raw, self.low), self.high)

    def encode(self, raw: Any) -> Any:
        """Convert fixed-point integers to numbers whose low bits are those that the wires carry."""
        return raw

    def decode(self, word: int) -> int:
        """Read the low bits of a word, as the wires carry them, as a fixed-point integer."""
        return to_signed(word, self.bits) if self.signed else word % (1 << self.bits)

    def value(self, raw: int) -> Fraction:
        """Return the exact number that the fixed-point integer `raw` stands for."""
        return Fraction(int(raw), self.one)

    def real(self, raw: Array) -> NDArray[np.float64]:
        """Convert an array of fixed-point integers to the floats that they stand for."""
        return np.asarray(raw, dtype=np.float64) / float(self.one)

    def text(self, raw: int) -> str:
        """Write the number that the fixed-point integer `raw` stands for, as an exact decimal."""
        raw = int(raw)
        whole, part = divmod(abs(raw), self.one)
        sign = "-" if raw < 0 else ""
        if not part:
            return f"{sign}{whole}"
        digits = str(part * 5**self.fraction_bits).zfill(self.fraction_bits)
        return f"{sign}{whole}.{digits.rstrip('0')}"


class Bipolar(Format):
    """The format of an input that is -1 or +1, on one wire. On that wire, 1 means +1.

    A value above 0 becomes +1, and any other -1. So no value is out of range.
    """

    high = 1

    def __str__(self) -> str:
        return "bipolar"

    def nearest(self, value: float | Fraction) -> int:
        return 1 if value > 0 else -1

    def on_grid(self, values: Array) -> Array:
        return np.where(values > 0, 1.0, -1.0)

    def limit(self, raw: int) -> int:
        return self.nearest(raw)

    def encode(self, raw: Any) -> Any:
        return (raw + 1) // 2

    def decode(self, word: int) -> int:
        return 1 if word & 1 else -1


BIPOLAR = Bipolar(1, 0)


def is_bipolar(values: Array) -> bool:
    """Say whether every value is -1 or +1."""
    return bool(((values == 1) | (values == -1)).all())


def number_text(value: Any, form: Format | None) -> str:
    """Write a score or weight as a decimal, with every digit.

    `value` is an integer in the fixed-point format `form`, or a float if `form` is None.
    """
    return repr(float(value)) if form is None else form.text(value)


class ExactFloat(float):
    """A float that also carries its exact decimal `text`, so that our JSON loses no digit."""

    text: str

    def __new__(cls, value: Fraction | float, text: str = "") -> Self:
        number = super().__new__(cls, value)
        number.text = text
        return number


def json_number(value: Any, form: Format | None) -> int | float:
    """Convert a score or weight to a number for JSON.

    `value` is an integer in the fixed-point format `form`, or a float if `form` is None.
    """
    if form is None:
        return float(value)
    exact = form.value(value)
    return exact.numerator if exact.denominator == 1 else ExactFloat(exact, form.text(value))


def json_weights(raw: Array, form: Format | None) -> list[Any]:
    """Convert weights for JSON: one list or, with several classes, a list for each."""
    rows = [[json_number(value, form) for value in row] for row in raw.tolist()]
    return rows if len(rows) > 1 else rows[0]


def signed_bits(low: int, high: int) -> int:
    """Return the width of the narrowest two's-complement word that holds both values."""
    return 1 + max((value if value >= 0 else ~value).bit_length() for value in (low, high))


def to_signed(word: int, bits: int) -> int:
    """Read the low `bits` of a word as two's complement."""
    half = 1 << bits - 1
    return (word + half) % (2 * half) - half


def pack(values: Iterable[int], bits: int) -> int:
    """Put the low `bits` of some values side by side in one word, the first in the low bits."""
    return sum(int(value) % (1 << bits) << n * bits for n, value in enumerate(values))


def integer_type(bits: int) -> Any:
    """Return the NumPy dtype that holds integers of this many bits."""
    return np.int64 if bits <= 64 else object
