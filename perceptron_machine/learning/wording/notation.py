"""Formats numbers, equations and aligned columns for people to read, with few digits."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np
from rich.cells import cell_len

from perceptron_model.formats import Array, Format
from perceptron_model.training.job import Job

from ...data.cells import looks_numeric

MOST_TERMS = 12


def number(value: float | Fraction | Array, digits: int = 6) -> str:
    """Write a number with a few digits. A whole number of everyday size stays whole."""
    rough = float(value) + 0.0
    return f"{rough:.0f}" if rough.is_integer() and abs(rough) < 1e12 else f"{rough:.{digits}g}"


def real(raw: Array, form: Format | None) -> Array:
    """Convert fixed-point integers in `form` to floats. With no `form`, they are floats already."""
    return form.real(raw) if form else raw


def vector(values: Iterable[float | Fraction], most: int = MOST_TERMS, digits: int = 6) -> str:
    """Write numbers in brackets, such as (-1, -4, 5), with dots after the first `most`."""
    listed = list(islice(values, most + 1))
    shown = [number(value, digits) for value in listed[:most]]
    if len(listed) > most:
        shown.append("...")
    return f"({', '.join(shown)})"


def input_names(job: Job) -> list[str]:
    """Return the inputs' names, as an equation or an axis shows them."""
    if job.design.plugboard:
        return [f"a{j + 1}" for j in range(job.design.features)]
    # In an equation, a name that is a number would pass for a factor.
    return [f"[{name}]" if looks_numeric(name) else printable(name) for name in job.samples.names]


def if_scaled(job: Job, words: str) -> str:
    """Return `words`, such as "weights", with "scaled" in front if the job scales its inputs."""
    return f"scaled {words}" if job.weights_scaling else words


def class_name(job: Job, response: int) -> str:
    """Return the name of the class that the perceptron at index `response` treats as positive."""
    return printable(job.samples.classes[response if job.design.responses > 1 else 1])


def sample_name(job: Job, sample: int, noun: str = "sample") -> str:
    """Name a sample by its number, from 1, and its class, as in "sample 6 (class yes)"."""
    samples = job.samples
    return f"{noun} {sample} (class {printable(samples.classes[samples.targets[sample - 1]])})"


def signed_sum(terms: Iterable[tuple[str, str]], most: int = MOST_TERMS) -> str:
    """Write pairs of a number and a name as a sum such as `-1 - 4 x1 + x2`, without the zeros."""
    kept = [(factor, name) for factor, name in terms if factor != "0"]
    text = ""
    for factor, name in kept[:most]:
        size = factor.removeprefix("-")
        term = name if size == "1" and name else f"{size} {name}".rstrip()
        if factor.startswith("-"):
            text += f" - {term}" if text else f"-{term}"
        else:
            text += f" + {term}" if text else term
    if len(kept) > most:
        text += f" + ... ({len(kept) - most:,} more)"
    return text or "0"


def line_digits(job: Job) -> int:
    """Return how many significant digits to print in the dividing line's equation.

    It is usually 6. With inputs far from 0, such as years, the equation has large terms that nearly
    cancel, so it gets more.
    """
    scaling = job.weights_scaling
    if not scaling:
        return 6
    far = max(abs(o) / d for o, d in zip(scaling.offsets, scaling.divisors, strict=True))
    return min(17, 6 + int(math.log10(max(1, far))))


def equation(job: Job, weights: Iterable[float | Fraction], names: Sequence[str]) -> str:
    """Write the equation of the line where `weights` score 0, undoing any scaling of the inputs."""
    line, digits = np.array(list(weights), dtype=np.float64), line_digits(job)
    if scaling := job.weights_scaling:
        line = scaling.lines_of(line)
    if not any(line[1:]):
        return f"none: every sample scores {number(line[0])}"
    factors = (number(value, digits) for value in line)
    return signed_sum(zip(factors, ["", *names], strict=True)) + " = 0"


def columns(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Lay rows out in aligned columns. `align` has a < or a > for each column."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, side: str, width: int) -> str:
        spaces = " " * (width - cell_len(cell))  # a Chinese character is two cells wide
        return cell + spaces if side == "<" else spaces + cell

    return ["  ".join(map(padded, row, align, widths)).rstrip() for row in rows]


def printable(text: str) -> str:
    """Put a user's text on one line, with its control characters spelled out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
