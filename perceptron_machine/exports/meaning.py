"""Says in an export's README what the circuit's inputs and classes stand for."""

from __future__ import annotations

import numpy as np

from perceptron_model.design import Design
from perceptron_model.formats import BIPOLAR
from perceptron_model.layout import Layout
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import layout_of

from ..learning.planning.circuits import has_data
from ..learning.wording.notation import printable
from .templates import render

LISTED_UP_TO = 64
"""More inputs than this are listed only if their names or scaling say something."""


def describe_meaning(job: Job) -> str:
    """Return the part of an export's README that says what each input and class stands for.

    It is empty if the circuit was made from a number of inputs, with no data.
    """
    samples = job.samples
    if not has_data(job) and not samples.layout:
        return ""
    layout = layout_of(samples)
    rows = _input_rows(layout, is_scaled=samples.scaling is not None)
    is_plain = not samples.scaling and all(text == f"column {number}" for number, text in rows)
    facts = {"rows": rows, "is_listed": len(rows) <= LISTED_UP_TO or not is_plain}
    facts["unclipped"] = unclipped_readings(job.design) if job.design.scaling else None
    return render("meaning.md", job.design, samples=samples, layout=layout, code=_code, **facts)


def unclipped_readings(design: Design) -> list[list[int]]:
    """Return each column's lowest and highest raw reading whose input the scaling does not clip."""
    assert design.scaling
    inputs, readings = design.input_format, design.port_format
    # Clipping starts half a step outside the input format, unless it is bipolar.
    reach = np.inf if inputs == BIPOLAR else 0.5
    edges = inputs.real(np.array([[inputs.low - reach], [inputs.high + reach]]))
    raw = readings.quantize(design.scaling.undo(edges))
    is_outside = inputs.clips(design.unrounded_inputs(design.scaling.apply(readings.real(raw))))
    return list((raw + is_outside * np.array([[1], [-1]])).T.tolist())


def _input_rows(layout: Layout, *, is_scaled: bool) -> list[tuple[str, str]]:
    """Return the rows of the README's table of inputs: each input's number and meaning.

    The many inputs from a column of prose share one row, unless they are scaled.
    """
    rows, first = [], 1
    for column in layout.columns:
        name = _code(column.name) if layout.header else f"column {column.position}"
        meanings = [f"1 if {name} is {_code(value)}, else 0" for value in column.values]
        if column.buckets and not is_scaled:
            rows.append((f"{first} to {first + column.buckets - 1}", f"the words of {name}"))
        else:
            meanings += [f"bucket {b} of the words of {name}" for b in range(column.buckets)]
            rows += [(str(number), text) for number, text in enumerate(meanings or [name], first)]
        first += column.inputs
    return rows


def _code(text: str) -> str:
    """Return a user's text as a Markdown code span, which none of its characters can break."""
    return "`" + (printable(text).replace("`", r"\x60").replace("|", r"\x7c") or " ") + "`"
