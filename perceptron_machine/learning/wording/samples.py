"""A job's start weights and its samples, as text."""

from __future__ import annotations

from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, exact_weights

from .notation import class_name, columns, if_scaled, number, vector
from .reading import INDENT
from .words import plural, printable

MOST_UNITS = 4
MOST_VALUES = 8


def describe_start(job: Job, *, on_grid: bool) -> str:
    """Say which weights the first sample meets: as given, or rounded `on_grid`."""
    rows, weights = job.first_weights, if_scaled(job, "weights")
    if on_grid:
        rows = exact_weights(job.raw_first_weights(), job.design.weight_format)
    if len(set(rows)) == 1:
        each = ", for each class" if len(rows) > 1 else ""
        return f"{weights} {vector(rows[0], MOST_VALUES)}, bias first{each}"
    lines = [f"{class_name(job, k)}: {vector(row, MOST_VALUES)}" for k, row in enumerate(rows)]
    if len(lines) > MOST_UNITS:
        more = plural(len(lines) - MOST_UNITS, "more class", "more classes")
        lines[MOST_UNITS:] = [f"... and {more}"]
    return INDENT.join([f"{weights}, bias first", *lines])


def points_table(samples: Samples) -> list[str]:
    """Lay out the samples, with their inputs and labels."""
    rows = [["sample", *map(printable, samples.names), printable(samples.label)]]
    for k, (x, target) in enumerate(zip(samples.x, samples.targets, strict=True), 1):
        rows.append([str(k), *map(number, x), printable(samples.classes[target])])
    return columns(rows, ">" * len(rows[0]))
