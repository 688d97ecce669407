"""Reading numbers as programs print them: in decimal, or as bit patterns in binary or hex."""

from __future__ import annotations

import re
from collections.abc import Collection
from decimal import Decimal

from perceptron_model.formats import Format

NUMBER = re.compile(r"[+-]?([0-9]{1,400}\.?[0-9]{0,400}|\.[0-9]{1,400})([eE][+-]?[0-9]{1,3})?")
UNKNOWN_BITS = re.compile("[0-9a-f]*[xzu][0-9a-fxzu]*", re.IGNORECASE)
DIGITS = {2: re.compile("[01]{1,256}"), 16: re.compile("[0-9a-f]{1,64}", re.IGNORECASE)}
BITS_PER_DIGIT = {2: 1, 16: 4}
RADIX_NAMES = {2: "binary", 10: "decimal", 16: "hexadecimal"}

_PREFIXED = re.compile("0x[0-9a-f]{1,64}|0b[01]{1,256}", re.IGNORECASE)


def exact(raw: int, form: Format) -> Decimal:
    """Return the number that a fixed-point integer stands for, as an exact decimal."""
    return Decimal(form.text(raw))


def score_grid(weights: Format, inputs: Format) -> Format:
    """Return a format for scaling a score, with the fraction bits of weight times input.

    Its number of integer bits is arbitrary.
    """
    return Format(1, weights.fraction_bits + inputs.fraction_bits)


def number_in(cell: str) -> Decimal | None:
    """Return the number in a cell, with as many digits as were written, or None if it has none."""
    plain = cell.replace("\u2212", "-").replace(",", ".")  # traces group no thousands
    if NUMBER.fullmatch(plain):
        return Decimal(plain)
    return Decimal(int(cell, 0)) if _PREFIXED.fullmatch(cell) else None


def digits_for(bits: int, radix: int) -> int:
    """Return how many digits Verilog's %b or %h prints for a word of so many bits."""
    return -(-bits // BITS_PER_DIGIT[radix])


def written_in(radix: int, cells: Collection[str]) -> bool:
    """Return whether every cell holds only digits of this radix, 2 or 16."""
    return all(DIGITS[radix].fullmatch(cell) for cell in cells)


def common_length(cells: Collection[str]) -> int | None:
    """Return the length that all the cells share, or None if their lengths differ."""
    lengths = set(map(len, cells))
    return lengths.pop() if len(lengths) == 1 else None


def zero_padded(cells: Collection[str]) -> bool:
    """Return whether the cells are padded with leading zeros to one length."""
    return bool(common_length(cells)) and any(re.match("0.", cell) for cell in cells)


def possible_radixes(cells: Collection[str], bits: int | None) -> list[int]:
    """Guess the radix (2, 10 or 16) of a column of printed numbers, each `bits` wide if known.

    Return a list of one radix, or of two if the digits leave it open.
    """
    # Verilog's %b and %h print no prefix, so they are known by their letters, length or leading
    # zeros.
    if not written_in(16, cells) or all(_PREFIXED.fullmatch(cell) for cell in cells):
        return [10]
    longest = max(map(len, cells))
    is_as_long_as_binary = longest >= bits if bits else (longest > 3 and zero_padded(cells))
    if written_in(2, cells) and is_as_long_as_binary:
        return [2]
    if not all(cell.isdigit() for cell in cells):
        has_exponents = bits is None and all(NUMBER.fullmatch(cell) for cell in cells)
        return [10] if has_exponents else [16]
    if bits and zero_padded(cells) and longest == digits_for(bits, 16):
        return [10] if all(int(cell) < 10 for cell in cells) else [16, 10]
    return [10]
