"""Turns a training run into the numbers that the lab and the report both draw.

A page plays a run as *frames*, each of which shows one sample and the weights after it.
shared/timeline.js says what each field is. Numbers are rounded here, and never by a page. Each page
adds some fields of its own.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from perceptron_model.formats import Array, Format

from ..learning.figures.names import short_names
from ..learning.figures.timeline import Side, Timeline, frame_round, visibly_moved
from ..learning.wording.notation import input_names
from ..learning.wording.verdict import side_name
from .html import in_reading_order

DIGITS = 6
MOST_NAME = 28
"""The most columns that a user's name for an input or a class may take."""
EXACT_BITS = 53
"""The widest whole numbers that JavaScript holds exactly."""


def timeline_data(timeline: Timeline, most_weights: int, most_terms: int) -> dict[str, Any]:
    """Return what a page needs to step through the training of one perceptron.

    Each step lists at most `most_weights` weights, and shows the arithmetic of at most
    `most_terms`.
    """
    job, design = timeline.job, timeline.job.design
    return {
        "names": ["bias", *page_names(input_names(job))][:most_weights],
        "scaled": bool(job.weights_scaling),
        "width": design.features + 1,
        "count": len(timeline.points),
        "margin": design.margin,
        "overflow": design.overflow,
        "inputFormat": _format_data(design.input_format),
        "weightFormat": _format_data(design.weight_format),
        "passes": timeline.passes.tolist(),
        "samples": (timeline.rows + 1).tolist(),
        "labels": timeline.points.labels[timeline.rows].tolist(),
        "parting": timeline.parting,
        "sides": [_side_data(timeline, side, most_weights, most_terms) for side in timeline.sides],
    }


def page_names(names: Sequence[str]) -> list[str]:
    """Return a user's names for inputs or classes, made fit to stand among a page's numbers."""
    return list(map(in_reading_order, short_names(names, MOST_NAME)))


def _format_data(form: Format) -> dict[str, Any]:
    """Return a fixed-point format's name, its bits, and the least and the most that it holds."""
    ends = form.real(np.array([form.low, form.high])).tolist()
    return {"name": str(form), "bits": form.bits, "fractionBits": form.fraction_bits, "range": ends}


def _side_data(timeline: Timeline, side: Side, most_weights: int, terms: int) -> dict[str, Any]:
    """Return what one `side`, the circuit or floating point, did at each step that a page shows."""
    design, x = timeline.job.design, frame_inputs(timeline, side)[:, :terms]
    labels = timeline.points.labels[timeline.rows]
    rate, is_rounded = timeline.job.rate, np.zeros_like(side.corrected)
    if side.run.weight_format:
        rate = float(design.weight_format.value(design.rate))
        # Python's own integers hold these products exactly, however wide the formats are.
        raw_x = (x * design.input_format.one).astype(np.int64).astype(object)
        moves = side.raw_after[:, :terms].astype(object) - side.raw_before[:, :terms]
        is_exact = moves * design.input_format.one == labels[:, None] * raw_x * design.rate
        is_rounded = side.corrected & ~is_exact.all(axis=1)
    signed_scores = labels * side.scores
    relations = np.select([signed_scores == design.margin, side.corrected], ["=", "<"], ">")
    return {
        "name": side_name(side.run),
        "rate": rounded(rate),
        "lastPass": side.run.passes,
        "inputs": rounded(x, input_digits(timeline)),
        "before": rounded(side.before[:, :terms]),
        "score": rounded(side.scores),
        "signedScore": rounded(signed_scores),
        "relation": relations.tolist(),
        "corrected": side.corrected.tolist(),
        "rounded": is_rounded.tolist(),
        "overflowed": side.overflows.tolist(),
        "weights": rounded(side.after[:, :most_weights]),
    }


def frame_inputs(timeline: Timeline, side: Side) -> Array:
    """Return the inputs at each step shown, as the circuit or floating point holds them.

    `side` says which of the two. The bias input comes first.
    """
    points = timeline.seen_by(side)
    return np.insert(points.x[timeline.rows], 0, points.bias_input, axis=1)


def input_digits(timeline: Timeline) -> int:
    """Return how many significant digits of each input to send to the page.

    Samples that lie close together but far from the origin need more, to be drawn apart.
    """
    if not timeline.planar:
        return DIGITS
    box = frame_round(timeline.points).reshape(2, 2)
    far = np.abs(box).max(axis=1) / (box[:, 1] - box[:, 0])
    return DIGITS + int(np.log10(max(1, far.max())))


def is_visibly_rounded(timeline: Timeline) -> bool:
    """Tell whether the input format moves any sample far enough for a drawing to show it."""
    return bool(visibly_moved(timeline.points, timeline.held).any())


def rounded(values: Array | float, digits: int = DIGITS) -> Any:
    """Return numbers as nested lists, with so many significant digits.

    Digits before the point are all kept. What is not a finite number becomes None.
    """

    def one(value: float) -> float | None:
        if not math.isfinite(value):
            return None
        is_long = 10 ** (digits - 1) <= abs(value) < 1e15
        short = float(round(value) if is_long else f"{value:.{digits}g}")
        return int(short) if short.is_integer() and abs(short) < 1e15 else short

    # Most values come many times over, and writing one out is slow.
    distinct, places = np.unique(np.ravel(values).astype(np.float64), return_inverse=True)
    written = np.array([one(value) for value in distinct.tolist()], dtype=object)
    return written[places].reshape(np.shape(values)).tolist()


def words(raw: Any, bits: int) -> Any:
    """Convert an array of integers, each `bits` wide, to nested lists for JSON.

    Integers too wide for JavaScript to hold exactly become strings.
    """
    table = np.array(raw, dtype=object)
    return (table if bits <= EXACT_BITS else table.astype(str)).tolist()
