"""Reading numbers as hardware shows them and as programs print them: in bits, decimal or hex."""

from __future__ import annotations

import re
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from perceptron_model.formats import BIPOLAR, Format, to_signed

from .slips.method import simplest

RADIX_NAMES = {2: "binary", 10: "decimal", 16: "hexadecimal"}
DIGITS = {2: re.compile("[01]{1,256}"), 16: re.compile("[0-9a-f]{1,64}", re.IGNORECASE)}
UNKNOWN_BITS = re.compile("[0-9a-f]*[xzu][0-9a-fxzu]*", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?([0-9]{1,400}\.?[0-9]{0,400}|\.[0-9]{1,400})([eE][+-]?[0-9]{1,3})?")
PREFIXED = re.compile("-?(0x[0-9a-f]{1,64}|0b[01]{1,256})", re.IGNORECASE)


class Printed(NamedTuple):
    """A word that was printed in binary or hex, whose digits have room for `bits` bits."""

    word: int
    bits: int


Word = str | int | Printed | Fraction
"""A signal's value: the text of its bits, a word of no stated width, or a number in real units."""


def raw(value: Word, form: Format) -> Any:
    """Return a value as an integer in the format `form`, or its text if it has unknown bits."""
    if isinstance(value, str):
        if value.strip("01"):
            return value
        word, bits = int(value, 2), len(value)
    elif isinstance(value, Fraction):
        return simplest(value * form.one)
    elif isinstance(value, Printed):
        word, bits = value.word, min(value.bits, form.bits)
        if word >> bits:  # a wider register repeats the sign, which may not fill its first digit
            bits = word.bit_length() if word.bit_length() > value.bits - 4 else value.bits
    elif 0 <= value < 1 << form.bits:
        word, bits = value, form.bits
    else:
        return value
    if bits == 1 and form == BIPOLAR:  # on more wires than one, it is a signed number
        return form.decode(word)
    return to_signed(word, bits) if form.signed and (bits > 1 or form.bits == 1) else word


def bits_of(value: Word, bits: int) -> str:
    """Return the text of a value's bits. One of no stated width gets `bits` of them."""
    if isinstance(value, str):
        return value
    word = value.word if isinstance(value, Printed) else int(value)
    return f"{word % 2**bits:0{bits}b}"


def number_in(cell: str) -> Decimal | None:
    """Return the number in a cell, with as many digits as were written, or None if it has none."""
    plain = cell.replace("\u2212", "-").replace(",", ".")  # traces group no thousands
    if _NUMBER.fullmatch(plain):
        return Decimal(plain)
    return Decimal(int(cell, 0)) if PREFIXED.fullmatch(cell) else None


def digits_for(bits: int, radix: int) -> int:
    """Return how many digits Verilog's %b or %h prints for a word of so many bits."""
    return -(-bits // (radix.bit_length() - 1))


def common_length(cells: Collection[str]) -> int | None:
    """Return the length that all the cells share, or None if their lengths differ."""
    lengths = set(map(len, cells))
    return lengths.pop() if len(lengths) == 1 else None


def written_in(radix: int, cells: Collection[str]) -> bool:
    """Return whether every cell holds only digits of this radix, 2 or 16."""
    return all(DIGITS[radix].fullmatch(cell) for cell in cells)


def zero_padded(cells: Collection[str]) -> bool:
    """Return whether the cells are padded with leading zeros to one length."""
    return bool(common_length(cells)) and any(re.match("0.", cell) for cell in cells)


def radix_of(cells: Collection[str], bits: int | None) -> int | None:
    """Return the radix of some printed words, `bits` wide if known, or None if it is left open.

    Verilog's %b and %h print no prefix, so they are known by their letters, length or zeros.
    """
    if not written_in(16, cells):
        return 10
    longest = max(map(len, cells))
    is_as_long_as_binary = longest >= bits if bits else (longest > 3 and zero_padded(cells))
    if written_in(2, cells) and is_as_long_as_binary:
        return 2
    if not all(cell.isdigit() for cell in cells):
        has_exponents = bits is None and all(_NUMBER.fullmatch(cell) for cell in cells)
        return 10 if has_exponents else 16
    may_be_hex = bits and zero_padded(cells) and longest == digits_for(bits, 16)
    return None if may_be_hex and max(map(int, cells)) > 9 else 10
