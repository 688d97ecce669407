"""Saying what was read, so that a misread file cannot pass unseen."""

from __future__ import annotations

from collections.abc import Sequence

from perceptron_model.training.job import Job

from .words import plural, printable

INDENT = "\n" + " " * 9


def describe_data(job: Job) -> str:
    """Say what was read: the rows, inputs and classes, and what was left out."""
    samples = job.samples
    counts = f"{plural(len(samples), 'row')}, {plural(samples.inputs, 'input')}"
    first = f"{printable(samples.source)}: {counts}; {describe_classes(samples.classes)}"
    details = list(samples.notes)
    if samples.scaling:
        details.append(f"scaled ({samples.scaling.method})")
    lines = [first, printable("; ".join(details))]
    if job.past:
        lines.append(f"going on from the saved model, after its pass {job.first_pass:,}")
    elif job.design.reset_weights:
        lines.append("a new run from the saved model's weights")
    return INDENT.join(filter(None, lines))


def describe_classes(classes: Sequence[str]) -> str:
    """Name the classes. Of two, say which is the positive one."""
    names = list(map(printable, classes))
    if len(names) == 2:
        return f"positive {names[1]}, negative {names[0]}"
    return f"{len(names)} classes: {', '.join(names)}"
