"""The page's dots: to and from `Samples`, and to and from CSV."""

from __future__ import annotations

import csv
import io
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from perceptron_model.errors import InputError
from perceptron_model.samples import Samples
from perceptron_sim import tools

from ...api.load import load
from ...data.cells import looks_numeric
from ...data.opening import MAT, NPY, ZIP
from ...data.source import PACKED
from ...learning.wording.words import printable

MOST_DOTS, MOST_INPUTS, LARGEST = 200, 8, 1e9
MOST_LINES = 1_000
"""A file with more is refused unread."""
MOST_NAME = 200

Name = Annotated[str, Meta(max_length=MOST_NAME)]


class Dot(Struct):
    x: list[float]
    label: Literal[-1, 1]


class Dots(Struct):
    """`names` are those of the inputs. Of the `classes`, the negative one comes first."""

    dots: list[Dot]
    names: list[Name]
    classes: tuple[Name, Name]

    @staticmethod
    def of(samples: Samples) -> Dots:
        if len(samples.classes) > 2:
            raise InputError(
                f"The lab parts two classes, and {samples.source} has {len(samples.classes)}. Set "
                "one against the rest with `positive`."
            )
        _check(samples)
        rows = zip(samples.x.tolist(), samples.labels().tolist(), strict=True)
        negative, positive, *names = (
            printable(name)[:MOST_NAME] for name in (*samples.classes, *samples.names)
        )
        return Dots([Dot(x, label) for x, label in rows], names, (negative, positive))

    def samples(self) -> Samples:
        if not self.dots:
            raise InputError("There are no dots. Add one, or choose an example.")
        if any(len(dot.x) != len(self.names) for dot in self.dots):
            raise InputError(f"Every dot needs {len(self.names)} inputs. Choose an example.")
        x, labels = np.array([dot.x for dot in self.dots]), [dot.label for dot in self.dots]
        samples = Samples(x, np.array(labels), self.classes, tuple(self.names), source="the dots")
        _check(samples)
        return samples


def _check(samples: Samples) -> None:
    if len(samples) > MOST_DOTS or samples.inputs > MOST_INPUTS:
        raise InputError(
            f"The lab takes up to {MOST_DOTS} dots of {MOST_INPUTS} inputs, not {len(samples):,} "
            f"of {samples.inputs:,}. Keep fewer, or use `perceptron compare`."
        )
    for row, column in np.argwhere(np.abs(samples.x) > LARGEST)[:1]:
        raise InputError(
            f"The lab takes inputs up to a billion, and {samples.place(row, column)} is "
            f"{samples.x[row, column]:g}. Use smaller units."
        )


def read_csv(name: str, contents: bytes, positive: str | None) -> dict[str, Any]:
    """The dots of a file that the user opened or, of more than two classes, those to choose from.

    `name` is only for messages. A packed file is refused, as its size does not bound its work.
    """
    if contents.startswith((*PACKED, ZIP, MAT, NPY)):
        raise InputError(f"{name} is not text. Save it as CSV, or start `perceptron lab` with it.")
    if len(contents.splitlines()) > MOST_LINES:
        raise InputError(f"{name} has too many rows. The lab takes up to {MOST_DOTS} dots.")
    with tools.scratch() as folder:
        path = folder / "opened.csv"
        path.write_bytes(contents)
        try:
            samples = load(path, positive=positive)
            if len(samples.classes) > 2:
                _check(samples)
                return {"choose": samples.classes}
            return {"data": Dots.of(samples)}
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None


def csv_text(samples: Samples) -> str:
    """The samples under a header, with labels of -1 and 1."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*map(_heading, samples.names), "label"])
    for x, label in zip(samples.x.tolist(), samples.labels().tolist(), strict=True):
        writer.writerow([*(repr(value).removesuffix(".0") for value in x), label])
    return text.getvalue()


def _heading(name: str) -> str:
    """In brackets, a name can pass for neither a number, a comment nor a spreadsheet's formula."""
    name = printable(name)
    return name if name[:1].isalpha() and not looks_numeric(name) else f"[{name}]"
