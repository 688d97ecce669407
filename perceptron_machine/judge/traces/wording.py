"""The sentences that the command `diff` prints when it has compared two records of training."""

from __future__ import annotations

from fractions import Fraction
from inspect import signature

from perceptron_model.errors import plural

from ...learning.wording.notation import columns, number, printable
from ...spelling import as_flags
from .diffing import diff
from .result import TraceDiff, TraceDifference

MOST_NAMED = 12


def describe_diff(result: TraceDiff) -> str:
    """Say what was compared in two traces, and whether, where and why they differ."""
    found, names = result.first_difference, [printable(name) for name in result.names]
    lines = [f"Compared: {', '.join(result.compared)}."]
    remarks = [*_not_compared(result), *result.notes]
    lines += (printable(in_flags(line)) for line in remarks)
    if result.drift:
        lines.append(
            f"Where the corrections agree, weights differ by up to {number(result.drift)}."
        )
    if found is None:
        return "\n".join(
            [*lines, f"SAME: both make the same {plural(result.agreed, 'correction')}."]
        )
    place = f"correction {found.correction:,}" if found.correction else "the start"
    if found.sample and found.correction == result.agreed:
        place = "a row with no correction"
    if found.sample:
        in_pass = f"pass {found.pass_number:,}, " if found.pass_number else ""
        place += f" ({in_pass}sample {found.sample})"
    what = "next comes" if found.field == "correction" else f"{printable(found.field)} is"
    rows = [
        [f"{name}, {where}:", f"{what} {value}"]
        for name, where, value in zip(names, found.places, found.values, strict=True)
    ]
    worked = ["", *result.worked] if result.worked else []
    return "\n".join(
        [
            *lines,
            f"DIFFERENT at {place}, after {plural(result.agreed, 'equal correction')}.",
            *(f"  {line}" for line in columns(rows, "<<")),
            *_hint(found),
            *map(printable, worked),
            "",
            *map(printable, in_flags(result.explanation).split("\n")),
        ]
    )


def in_flags(text: str) -> str:
    """Rewrite the options in a message as command-line flags: `from_zero` as --from-zero."""
    return as_flags(text, [*signature(diff).parameters, "every_sample"])


def _not_compared(result: TraceDiff) -> list[str]:
    """Say what was not compared, in a line for each trace and reason."""
    groups: dict[tuple[str, str], list[str]] = {}
    for part in result.not_compared:
        groups.setdefault((part.trace, part.reason), []).append(part.what)
    lines = []
    for (trace, reason), parts in groups.items():
        if len(parts) > MOST_NAMED:
            parts = [*parts[: MOST_NAMED - 1], "...", parts[-1]]
        lines.append(f"Not compared in {trace}: {', '.join(parts)} ({reason}).")
    return lines


def _hint(found: TraceDifference) -> list[str]:
    """Return a hint to use `--weight-format` if a difference looks like a matter of scaling.

    It does if, early in training, one value is the other times a power of two. Fixed-point integers
    were then probably read as ordinary numbers.
    """
    try:
        small, large = sorted(map(Fraction, found.values), key=abs)
    except ValueError:
        return []
    ratio = large / small if small else Fraction(0)
    is_power_of_two = ratio.denominator == 1 and ratio.numerator.bit_count() == 1
    if found.correction <= 2 and is_power_of_two and ratio >= 4:
        return [f"One is {ratio} times the other. For raw integers, give --weight-format."]
    return []
