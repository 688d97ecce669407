"""Converts the dots on the lab's page to and from `Samples` and CSV, and to a Mark I's inputs."""

from __future__ import annotations

import csv
import io
from dataclasses import replace
from itertools import pairwise, product
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.passes import Progress
from perceptron_sim import tools

from ...data.cells import looks_numeric
from ...data.opening import MAT, NPY
from ...data.reading import load_samples
from ...data.source import PACKED, ZIP
from ...learning.wording.notation import number, printable
from ...options import given

MOST_DOTS, MOST_INPUTS, MOST_CELLS, LARGEST = 200, 8, 24, 1e9
MOST_LINES = 1_000
"""A file that has more lines than this is refused unread."""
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
        if len(samples.classes) > 2:
            raise InputError(
                f"The lab parts two classes, and {samples.source} has {len(samples.classes)}. Set "
                "one against the rest with `positive`."
            )
        _check_limits(samples)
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


class Upload(Struct):
    """A file that the user opened. Its `name` is only for messages, and never names a path."""

    name: Name
    contents: bytes
    positive: Name | None = None


def read_csv(upload: Upload, _progress: Progress) -> dict[str, Any]:
    """Read an uploaded CSV file, and return its samples as dots for the lab's page.

    If it has over two classes, return their names instead, so that the user can choose.
    """
    name, contents = upload.name, upload.contents
    if contents.startswith((*PACKED, ZIP, MAT, NPY)):  # their size does not bound their work
        raise InputError(f"{name} is not text. Save it as CSV, or start `perceptron lab` with it.")
    if len(contents.splitlines()) > MOST_LINES:
        raise InputError(f"{name} has too many rows. The lab takes up to {MOST_DOTS} dots.")
    with tools.scratch() as folder:
        path = folder / "opened.csv"
        path.write_bytes(contents)
        try:
            samples = load_samples(path, given({"positive": upload.positive}))
            _check_limits(samples)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    return {"choose": samples.classes} if len(samples.classes) > 2 else {"data": Dots.of(samples)}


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


class Retina:
    """Turns the dots' coordinates into the inputs of 0 or 1, *photocells*, that a Mark I needs.

    Each axis is cut wherever the labels change along it. Each cut is a photocell, which is 1 for
    the dots beyond it. `cuts` has the values at which each axis is cut, and `names` says what each
    photocell tests, such as "x1 > 0.5".
    """

    def __init__(self, samples: Samples) -> None:
        self.cuts = [_cuts(column, samples.targets) for column in samples.x.T]
        axes = zip(samples.names, self.cuts, strict=True)
        self.names = tuple(f"{name} > {number(cut)}" for name, cuts in axes for cut in cuts)
        if not self.names:
            raise InputError("Association units need dots of both classes, in different places.")
        if len(self.names) > MOST_CELLS:
            raise InputError(
                f"These dots would need {len(self.names)} photocells, and the lab has "
                f"{MOST_CELLS}. Keep fewer dots, or switch the association units off."
            )
        self.samples = replace(samples, x=self._lit(samples.x), names=self.names)

    def regions(self) -> Array:
        """Return a row of 0/1 inputs for each region into which the axes' thresholds divide space.

        The regions come in the order of nested loops over the axes, with the last axis innermost.
        """
        corners = product(*([*cuts, np.inf] for cuts in self.cuts))
        return self._lit(np.array(list(corners)))

    def _lit(self, x: Array) -> Array:
        """Turn each point in `x` into 0/1 inputs, by comparing it with each axis's thresholds."""
        return np.hstack([x[:, [j]] > np.array(cuts) for j, cuts in enumerate(self.cuts)])


def _cuts(values: Array, targets: Array) -> list[float]:
    """Return where to cut an axis: midway between neighbouring values, where labels differ."""
    return [
        (low + high) / 2
        for low, high in pairwise(np.unique(values).tolist())
        if np.ptp(targets[(values == low) | (values == high)])
    ]
