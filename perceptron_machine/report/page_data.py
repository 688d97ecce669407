"""The numbers behind the page's drawings, for one response unit, within a budget of bytes."""

from __future__ import annotations

from typing import Any

import numpy as np

from perceptron_model.errors import GoalError, InputError
from perceptron_model.formats import Array
from perceptron_model.theory.points import Points
from perceptron_sim.cosim.compare import Comparison

from ..analysis.diagnosis import exact_steps, solver_work
from ..analysis.separability import Finding
from .notation import class_name, input_names
from .theory import describe_certificate
from .timeline import Side, Timeline, plane, spread, timeline_of
from .timing import waveform
from .verdict import side_name
from .words import printable

MOST_FRAMES, MOST_POINTS, MOST_SCORES = 1_500, 1_000, 100
MOST_WEIGHTS, MOST_REGISTERS, MOST_NAME = 64, 12, 60
NUMBER_BYTES = 13
PROOF_WORK = 2_000_000_000


def unit_page(comparison: Comparison, response: int, budget: int) -> dict[str, Any]:
    job = comparison.hardware.job
    width = job.design.features + 1
    scores = min(len(job.samples), MOST_SCORES) * (width > 3)
    numbers = 2 * (min(width, MOST_WEIGHTS) + scores) + 3 * min(width, MOST_REGISTERS) + 40
    timeline = timeline_of(
        comparison, response, min(MOST_FRAMES, budget // (numbers * NUMBER_BYTES), 2**21 // width)
    )
    points, rows = timeline.points, np.maximum(timeline.rows, 0)
    held = Points.of(job, response, rounded=True)
    shown = spread(len(points), MOST_POINTS if timeline.planar else MOST_SCORES)
    if not timeline.planar:
        shown = shown[np.argsort(-points.labels[shown], kind="stable")]
    found = {
        "classes": [
            printable(job.samples.classes[0])[:MOST_NAME]
            if job.design.responses == 1
            else "the rest",
            class_name(job, response)[:MOST_NAME],
        ],
        "names": ["bias", *(name[:MOST_NAME] for name in input_names(job)[: MOST_WEIGHTS - 1])],
        "width": width,
        "count": len(points),
        "shownLabels": points.labels[shown].tolist(),
        "passes": timeline.passes.tolist(),
        "samples": (timeline.rows + 1).tolist(),
        "labels": points.labels[rows].tolist(),
        "parting": timeline.parting,
        "firstPass": job.first_pass + 1,
        "passesABar": timeline.passes_a_bar,
        "sides": [
            _side(timeline, side, own, shown)
            for side, own in zip(timeline.sides, (held, points), strict=True)
        ],
        "registers": _registers(timeline),
        "proof": _proof(timeline, held),
        "wave": waveform(timeline) if response == _lead(comparison) else None,
    }
    if timeline.planar:
        xy, box = plane(points)
        found["plane"] = {
            "box": _short(box, 15),
            "points": _short(xy[shown], 9),
            "at": _short(xy[rows], 9),
        }
    return found


def _lead(comparison: Comparison) -> int:
    return comparison.first_difference.response if comparison.first_difference else 0


def _short(values: Array, digits: int = 6) -> Any:
    """Nested lists with few digits, in which what is not a number is None."""
    flat = [float(f"{v:.{digits}g}") if np.isfinite(v) else None for v in np.ravel(values)]
    flat = [int(v) if v is not None and v.is_integer() and abs(v) < 1e9 else v for v in flat]
    return np.array(flat, dtype=object).reshape(np.shape(values)).tolist()


def _length(rows: Array) -> Array:
    return np.asarray(np.hypot.reduce(rows, axis=1))


def _side(timeline: Timeline, side: Side, points: Points, shown: Array) -> dict[str, Any]:
    """`turn` is the length of the weights and their angle to the sample, before and then after."""
    x = np.insert(points.x[np.maximum(timeline.rows, 0)], 0, points.bias_input, axis=1)
    before, after, turn = side.before, side.after, []
    with np.errstate(all="ignore"):
        for w in before, after:
            cosine = ((w / _length(w)[:, None]) * (x / _length(x)[:, None])).sum(axis=1)
            turn += [_length(w), np.degrees(np.arccos(np.clip(cosine, -1, 1)))]
        scores = after[:, 1:] @ points.x[shown].T + after[:, :1]
    return {
        "name": side_name(side.run),
        "corrected": (side.corrected * (1 + side.overflows)).tolist(),
        "made": side.made.tolist(),
        "score": _short(side.scores),
        "weights": _short(after[:, :MOST_WEIGHTS]),
        "before": _short(before) if timeline.planar else None,
        "scores": None if timeline.planar else _short(scores, 3),
        "turn": _short(np.column_stack(turn), 4),
        "mistakes": _short(side.mistakes, 4),
    }


def _registers(timeline: Timeline) -> dict[str, Any]:
    """The hardware's words before and after each frame, in hexadecimal, as some pass 53 bits."""
    side, form = timeline.sides[0], timeline.job.design.weight_format

    def words(table: Array) -> list[list[str]]:
        rows = table[:, :MOST_REGISTERS].tolist()
        return [[f"{word % (1 << form.bits):x}" for word in row] for row in rows]

    return {
        "format": str(form),
        "bits": form.bits,
        "fraction": form.fraction_bits,
        "before": words(side.raw_before),
        "after": words(side.raw_after),
    }


def _proof(timeline: Timeline, held: Points) -> dict[str, Any]:
    """The proof's three quantities for the hardware's weights, or why there is no proof."""
    job, side = timeline.job, timeline.sides[0]
    undecided = {"none": "This data is too large to decide here. `perceptron analyze` does it."}
    if solver_work(job) * job.design.responses > PROOF_WORK:
        return undecided
    try:
        finding = Finding.about(held)
    except (GoalError, InputError) as error:
        return {"none": str(error)}
    if finding.certificate:
        return {
            "none": f"The proof needs a separating line, and in {job.design.input_format} there is "
            "none. These samples ask the impossible of any weights:",
            "certificate": "\n".join(describe_certificate(finding.certificate, held)),
        }
    best, weights = finding.best, side.after
    assert best
    rate = float(job.design.weight_format.value(job.design.rate))
    return {
        "margin": best.margin,
        "radius": best.radius,
        "rate": rate,
        "growth": best.growth(rate, job.design.margin),
        "ruleMargin": job.design.margin,
        "exact": not side.run.overflows and exact_steps(job, held),
        "bound": _short(np.array(best.bound_from(weights[0], rate, job.design.margin))),
        "along": _short(weights @ best.line),
        "length": _short(_length(weights)),
    }
