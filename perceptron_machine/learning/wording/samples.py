"""A run sample by sample, as it is worked by hand: the start, the points and each step."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from perceptron_model.sample_trace import SampleTrace
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, exact_weights
from perceptron_model.training.run import Run

from .notation import class_name, columns, if_scaled, number, real, vector
from .reading import INDENT
from .words import plural, printable

MOST_ROWS = 2_000
MOST_UNITS = 4
MOST_VALUES = 8


def describe_start(job: Job, *, on_grid: bool) -> str:
    """The weights that the first sample meets."""
    rows, weights = job.first_weights, if_scaled(job, "weights")
    if on_grid:
        rows = exact_weights(job.raw_first_weights(), job.design.weight_format)
    if len(set(rows)) == 1:
        each = ", for each class" * (len(rows) > 1)
        return f"{weights} {vector(rows[0], MOST_VALUES)}, bias first{each}"
    lines = [f"{class_name(job, k)}: {vector(row, MOST_VALUES)}" for k, row in enumerate(rows)]
    more = [f"... and {plural(len(lines) - MOST_UNITS, 'more class', 'more classes')}"]
    shown = lines[:MOST_UNITS] + more * (len(lines) > MOST_UNITS)
    return INDENT.join([f"{weights}, bias first", *shown])


def points_table(samples: Samples) -> list[str]:
    rows = [["sample", *map(printable, samples.names), printable(samples.label)]]
    for k, (x, target) in enumerate(zip(samples.x, samples.targets, strict=True), 1):
        rows.append([str(k), *map(number, x), printable(samples.classes[target])])
    return columns(rows, ">" * len(rows[0]))


def samples_table(run: Run) -> list[str]:
    """A row for each sample, of a run that traced them all."""
    several = run.job.design.responses > 1
    inputs, weights = if_scaled(run.job, "inputs"), if_scaled(run.job, "weights")
    head = ["pass", "sample", *["class"] * several, inputs, "label", "score", "action", weights]
    rows = list(islice(_rows(run), MOST_ROWS + 1))
    lines = columns([head, *rows[:MOST_ROWS]], ">>" + "<" * several + "<>><<")
    more = f"... the first {MOST_ROWS:,} rows. --trace FILE writes them all."
    return lines + [more] * (len(rows) > MOST_ROWS)


def _rows(run: Run) -> Iterator[list[str]]:
    assert isinstance(run.trace, SampleTrace)
    several, input_format = run.job.design.responses > 1, run.trace.input_format
    for part in run.trace.presentations():
        for k in range(len(part)):
            x = [real(raw, input_format) for raw in part.inputs[k, : MOST_VALUES + 1]]
            weights = [real(raw, run.weight_format) for raw in part.weights[k, : MOST_VALUES + 1]]
            action = ("add" if part.labels[k] > 0 else "subtract") if part.corrected[k] else "keep"
            yield [
                str(part.passes[k]),
                str(part.samples[k]),
                *[class_name(run.job, int(part.responses[k]))] * several,
                vector(x, MOST_VALUES),
                f"{part.labels[k]:+d}",
                number(real(part.scores[k], run.score_format)),
                action + ", overflow" * bool(part.overflows[k]),
                vector(weights, MOST_VALUES),
            ]
