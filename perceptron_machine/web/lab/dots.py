"""Converts the dots on the lab's page to and from `Samples`, and to CSV."""

from __future__ import annotations

import csv
import io
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from perceptron_model.errors import InputError
from perceptron_model.samples import Samples

from ...data.cells import looks_numeric
from ...learning.wording.notation import printable

MOST_DOTS, MOST_INPUTS, LARGEST = 200, 8, 1e9
MOST_NAME = 200

Name = Annotated[str, Meta(max_length=MOST_NAME)]


class Dot(Struct):
    """One sample of the lab: its inputs and its label."""

    x: list[float]
    label: Literal[-1, 1]


class Dots(Struct):
    """The lab's samples, with their inputs' `names`. Of the `classes`, the negative is first."""

    dots: list[Dot]
    names: list[Name]
    classes: tuple[Name, Name]

    @staticmethod
    def of(samples: Samples) -> Dots:
        """Return samples as dots, or refuse them if they are too many or too large for the lab."""
        _check_limits(samples)
        if len(samples.classes) > 2:
            raise InputError(
                f"The lab parts two classes, and {samples.source} has {len(samples.classes)}. Set "
                "one against the rest with `positive`."
            )
        rows = zip(samples.x.tolist(), samples.labels().tolist(), strict=True)
        negative, positive = (printable(name)[:MOST_NAME] for name in samples.classes)
        names = [printable(name)[:MOST_NAME] for name in samples.names]
        return Dots([Dot(x, label) for x, label in rows], names, (negative, positive))

    def samples(self) -> Samples:
        """Return the dots as samples, or refuse them if they are too many or too large."""
        if not self.dots:
            raise InputError("There are no dots. Add one, or choose an example.")
        if any(len(dot.x) != len(self.names) for dot in self.dots):
            raise InputError(f"Every dot needs {len(self.names)} inputs. Choose an example.")
        x, labels = np.array([dot.x for dot in self.dots]), [dot.label for dot in self.dots]
        samples = Samples(x, np.array(labels), self.classes, tuple(self.names), source="the dots")
        _check_limits(samples)
        return samples


def _check_limits(samples: Samples) -> None:
    """Refuse samples that are too many, too wide or too large for the lab."""
    if len(samples) > MOST_DOTS or samples.inputs > MOST_INPUTS:
        raise InputError(
            f"The lab takes up to {MOST_DOTS} dots of {MOST_INPUTS} inputs, not {len(samples):,} "
            f"of {samples.inputs:,}. Keep fewer, or use `perceptron compare`."
        )
    too_large = np.argwhere(np.abs(samples.x) > LARGEST)
    if len(too_large):
        row, column = too_large[0]
        raise InputError(
            f"The lab takes inputs up to a billion, and {samples.place(row, column)} is "
            f"{samples.x[row, column]:g}. Use smaller units."
        )


def csv_text(samples: Samples) -> str:
    """Return samples as the text of a CSV file, under a header and with labels of -1 and 1."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*map(_heading, samples.names), "label"])
    for x, label in zip(samples.x.tolist(), samples.labels().tolist(), strict=True):
        writer.writerow([*(repr(value).removesuffix(".0") for value in x), label])
    return text.getvalue()


def _heading(name: str) -> str:
    """Return a column's name, in brackets if it could pass for a number, a comment or a formula."""
    name = printable(name)
    return name if name[:1].isalpha() and not looks_numeric(name) else f"[{name}]"
