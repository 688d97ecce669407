"""The numbers behind the page's drawings, for one response unit, within a budget of bytes.

`scripts/unit.js` says what each field is. A number is rounded here, once, and shown as it comes.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from perceptron_model import fixed, floating
from perceptron_model.errors import GoalError, InputError
from perceptron_model.formats import Array
from perceptron_model.training.job import Job
from perceptron_sim.cosim.compare import Comparison

from ...learning.analysis.diagnosis import exact_steps, solver_work
from ...learning.analysis.separability import Finding
from ...learning.figures.names import short_names, side_classes
from ...learning.figures.timeline import (
    Side,
    Timeline,
    flat,
    frame_round,
    spread,
    suits_equal_axes,
    timeline_of,
    visibly_moved,
)
from ...learning.wording.notation import input_names, line_digits
from ...learning.wording.theory import describe_certificate
from ...learning.wording.verdict import describe_outcome, side_name
from .answers import MOST_NAME
from .timing import waveform

MOST_FRAMES, MOST_POINTS, MOST_SCORES = 1_000, 1_000, 150
MOST_WEIGHTS, MOST_REGISTERS, MOST_TERMS = 64, 12, 6
MOST_LINE_TERMS = 12
MOST_PLANAR_SCORES = 10_000
NUMBER_BYTES, SCORE_BYTES = 13, 8
DIGITS, SCORE_DIGITS = 6, 3
PROOF_WORK = 2_000_000_000


def unit_data(comparison: Comparison, response: int, budget: int) -> dict[str, Any]:
    job = comparison.hardware.job
    design, width = job.design, job.design.features + 1
    frames = min(MOST_FRAMES, budget // _frame_bytes(job), 2**21 // width)
    timeline = timeline_of(comparison, response, frames)
    points = timeline.points
    shown = spread(len(points), MOST_POINTS if timeline.planar else MOST_SCORES)
    names = short_names(input_names(job), MOST_NAME)
    return {
        "classes": side_classes(short_names(job.samples.classes, MOST_NAME), job, response),
        "several": design.responses > 1,
        "resumed": bool(job.past),
        "names": ["bias", *names[: MOST_WEIGHTS - 1]],
        "scaled": bool(job.weights_scaling),
        "width": width,
        "count": len(points),
        "rate": job.rate,
        "margin": design.margin,
        "inputFormat": str(design.input_format),
        "shown": {"numbers": (shown + 1).tolist(), "labels": points.labels[shown].tolist()},
        "passes": timeline.passes.tolist(),
        "samples": (timeline.rows + 1).tolist(),
        "labels": points.labels[timeline.rows].tolist(),
        "parting": timeline.parting,
        "firstPass": job.first_pass + 1,
        "passesABar": timeline.passes_a_bar,
        "sides": [_side(timeline, side, shown) for side in timeline.sides],
        "plane": _plane(timeline, shown) if timeline.planar else None,
        "registers": _registers(timeline),
        "proof": _proof(timeline),
        "wave": waveform(timeline),
    }


def _frame_bytes(job: Job) -> int:
    count, width = len(job.samples), job.design.features + 1
    side = min(width, MOST_WEIGHTS) + 3 * min(width, MOST_TERMS) + 10
    if job.weights_scaling:
        side += min(width, MOST_LINE_TERMS)
    numbers = 2 * side + 3 * min(width, MOST_REGISTERS) + 10
    return numbers * NUMBER_BYTES + 2 * min(count, MOST_SCORES) * (width > 3) * SCORE_BYTES


def rounded(values: Array, digits: int = DIGITS) -> Any:
    """Nested lists with so many digits, but all before the point. What is not a number is None."""

    def one(value: float) -> float | None:
        if not math.isfinite(value):
            return None
        whole = 10 ** (digits - 1) <= abs(value) < 1e15
        short = float(round(value) if whole else f"{value:.{digits}g}")
        return int(short) if short.is_integer() and abs(short) < 1e15 else short

    listed = [one(value) for value in np.ravel(values).astype(np.float64).tolist()]
    return np.array(listed, dtype=object).reshape(np.shape(values)).tolist()


def _input_digits(timeline: Timeline) -> int:
    """Points that lie close together far from the origin need more, to be drawn apart."""
    if not timeline.planar:
        return DIGITS
    box = frame_round(timeline.points).reshape(2, 2)
    far = np.abs(box).max(axis=1) / (box[:, 1] - box[:, 0])
    return DIGITS + int(np.log10(max(1, far.max())))


def _plane(timeline: Timeline, shown: Array) -> dict[str, Any]:
    design, digits = timeline.job.design, _input_digits(timeline)
    given, held, form = timeline.points, timeline.held, design.input_format
    box, moved = frame_round(given, held), visibly_moved(given, held).any()
    low, high, step = form.real(np.array([form.low, form.high, 1])).tolist()
    scaling = timeline.job.weights_scaling
    return {
        "scalings": list(zip(scaling.offsets, scaling.divisors, strict=True)) if scaling else [],
        "box": rounded(box, 15),
        "equal": design.features == 2 and suits_equal_axes(box),
        "given": rounded(flat(given)[shown], digits),
        "held": rounded(flat(held)[shown], digits) if moved else None,
        "grid": {"low": low, "high": high, "step": step} if moved else None,
    }


def _length(rows: Array) -> Array:
    return np.asarray(np.hypot.reduce(rows, axis=1))


def _side(timeline: Timeline, side: Side, shown: Array) -> dict[str, Any]:
    job, points, before, after = timeline.job, timeline.seen_by(side), side.before, side.after
    x = np.insert(points.x[timeline.rows], 0, points.bias_input, axis=1)
    scores, steps = _working(timeline, side, x)
    scored = not timeline.planar or len(shown) * len(x) <= MOST_PLANAR_SCORES
    with np.errstate(all="ignore"):
        lengths = np.column_stack([_length(before), _length(after)])
        cosines = [(w / _length(w)[:, None] * x).sum(axis=1) / _length(x) for w in (before, after)]
        angles = np.degrees(np.arccos(np.clip(np.column_stack(cosines), -1, 1)))
        every_score = after[:, 1:] @ points.x[shown].T + after[:, :1]
        new_scores = (after * x).sum(axis=1)
    earlier = job.past.corrections if job.past and job.design.responses == 1 else 0
    return {
        "name": side_name(side.run),
        "outcome": describe_outcome(side.run),
        "lastPass": side.run.passes,
        "corrected": (side.corrected * (1 + side.overflows)).tolist(),
        "made": (side.made + earlier).tolist(),
        "inputs": rounded(x[:, :MOST_TERMS], _input_digits(timeline)),
        "before": rounded(before[:, :MOST_TERMS]),
        "score": rounded(scores),
        "ties": np.flatnonzero(points.labels[timeline.rows] * scores == job.design.margin).tolist(),
        "steps": None if np.array_equal(steps, x[:, :MOST_TERMS]) else rounded(steps),
        "weights": rounded(after[:, :MOST_WEIGHTS]),
        "lines": _lines(job, after),
        "newScore": rounded(new_scores, SCORE_DIGITS),
        "scores": rounded(every_score, SCORE_DIGITS) if scored else None,
        "lengths": rounded(lengths, 3),
        "angles": rounded(angles.round(1)),
        "mistakes": rounded(side.mistakes, 4),
    }


def _lines(job: Job, weights: Array) -> Any:
    """Each frame's line in the file's own units, or None where that is just the weights."""
    if scaling := job.weights_scaling:
        return rounded(scaling.lines_of(weights)[:, :MOST_LINE_TERMS], line_digits(job))
    return None


def _working(timeline: Timeline, side: Side, x: Array) -> tuple[Array, Array]:
    """Each frame's score, and its first steps, in the side's own arithmetic.

    A trace has only the scores that were corrected. The others follow from its weights.
    """
    design, scores = timeline.job.design, side.scores.copy()
    others = np.flatnonzero(~side.corrected)
    if side.run.weight_format is None:
        scores[others] = [floating.dot(side.before[k].tolist(), x[k].tolist()) for k in others]
        return scores, timeline.job.rate * x[:, :MOST_TERMS]
    raw = design.input_format.on_grid(x).astype(np.int64)
    exact = [fixed.dot(side.raw_before[k].tolist(), raw[k].tolist()) for k in others]
    scores[others] = design.score_format.real(np.array(exact, dtype=object))
    return scores, design.weight_format.real(design.step(raw[:, :MOST_TERMS].astype(object)))


def _registers(timeline: Timeline) -> dict[str, Any]:
    """The hardware's words before and after each frame, in hexadecimal, as some pass 53 bits."""
    side, form = timeline.sides[0], timeline.job.design.weight_format

    def words(table: Array) -> list[list[str]]:
        rows = table[:, :MOST_REGISTERS].tolist()
        return [[f"{word % (1 << form.bits):x}" for word in row] for row in rows]

    return {
        "format": str(form),
        "overflow": timeline.job.design.overflow,
        "bits": form.bits,
        "fraction": form.fraction_bits,
        "before": words(side.raw_before),
        "after": words(side.raw_after),
    }


def _proof(timeline: Timeline) -> dict[str, Any]:
    """The proof's three quantities for the hardware's weights, or why there is no proof."""
    job, side, held = timeline.job, timeline.sides[0], timeline.held
    undecided = {"none": "This data is too large to decide here. “perceptron analyze” does it."}
    if solver_work(job) * job.design.responses > PROOF_WORK:
        return undecided
    rate, weights = float(job.design.weight_format.value(job.design.rate)), side.after
    try:
        finding = Finding.about(held)
        best = finding.best
        bound = best.bound_from(weights[0], rate, job.design.margin) if best else math.inf
    except (GoalError, InputError) as error:
        return {"none": str(error)}
    moved = not np.array_equal(held.x, timeline.points.x)
    samples = "the samples" + f" as {job.design.input_format} holds them" * moved
    if finding.certificate:
        return {
            "none": f"No line separates {samples}. These ask the impossible of any weights:",
            "certificate": describe_certificate(finding.certificate, held),
        }
    assert best
    along, length = weights @ best.line, _length(weights)
    with np.errstate(invalid="ignore"):
        cosine = along / length
    return {
        "samples": samples,
        "margin": best.margin,
        "radius": best.radius,
        "rate": rate,
        "growth": best.growth(rate, job.design.margin),
        "exact": not side.run.overflows and exact_steps(job, held),
        "bound": rounded(np.floor(bound)),
        "along": rounded(along),
        "length": rounded(length),
        "cosine": rounded(cosine, 4),
    }
