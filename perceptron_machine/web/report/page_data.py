"""Works out the numbers behind a report's drawings of one perceptron, within a limit on size.

They are those of `payload.py`, plus what only the report shows. scripts/main.js says what each
added field is.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model import fixed, floating
from perceptron_model.design import MAX_CIRCUIT_INPUTS, Design
from perceptron_model.errors import GoalError, InputError, plural
from perceptron_model.formats import Array
from perceptron_model.training.job import Job
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.engines.myhdl_engine import myhdl_circuit
from perceptron_sim.ports import steps
from perceptron_sim.ports.driver import Driver

from ...learning.analysis.diagnosis import exact_steps, solver_work
from ...learning.analysis.separability import Finding
from ...learning.figures.names import side_classes
from ...learning.figures.timeline import (
    Side,
    Timeline,
    flat,
    spread,
    timeline_of,
)
from ...learning.wording.notation import line_digits, number, vector
from ...learning.wording.theory import describe_certificate
from ...learning.wording.verdict import describe_outcome
from ..circuit import Recorder
from ..html import in_reading_order
from ..payload import (
    frame_inputs,
    input_digits,
    is_visibly_rounded,
    page_names,
    rounded,
    timeline_data,
    words,
)

MOST_FRAMES, MOST_POINTS, MOST_SCORES = 1_000, 1_000, 150
MOST_WEIGHTS, MOST_REGISTERS, MOST_TERMS, MOST_LINE_TERMS = 64, 12, 6, 12
MOST_PLANAR_SCORES = 10_000
"""In a plane, scores are only for tooltips, and a run that would need more than this gets none."""
NUMBER_BYTES, SCORE_BYTES, SCORE_DIGITS = 13, 8, 3
PROOF_WORK = 2_000_000_000
"""The most multiplications that a report may spend on finding the best line."""

SAMPLE_PORTS = "sample_valid", "sample_ready", "sample_data", "sample_target"
RESULT_PORTS = "result_valid", "result_score", "result_corrected"
WEIGHT_PORTS = "weight_valid", "weight_address", "weight_done", "weight_value"
MOST_READS = 4
"""How many weights a waveform reads through the port, where they are not in registers."""


def unit_data(comparison: Comparison, response: int, budget: int) -> dict[str, Any]:
    """Return all that the report draws of perceptron number `response`, in about `budget` bytes."""
    job = comparison.hardware.job
    design, is_one_of_many = job.design, job.design.responses > 1
    frames = min(MOST_FRAMES, budget // _frame_bytes(job), 2**21 // (design.features + 1))
    timeline = timeline_of(comparison, response, frames)
    timeline = replace(timeline, sides=tuple(_scored(timeline, side) for side in timeline.sides))
    shown = spread(len(timeline.points), MOST_POINTS if timeline.planar else MOST_SCORES)
    positive, negative = side_classes(page_names(job.samples.classes), job, response)
    hardware, form = timeline.sides[0], design.weight_format
    data = timeline_data(timeline, MOST_WEIGHTS, MOST_TERMS)
    for side, side_data in zip(timeline.sides, data["sides"], strict=True):
        side_data |= _more_of_side(timeline, side, shown)
    return data | {
        "classes": [f"class {positive}", negative if is_one_of_many else f"class {negative}"],
        "title": f"{positive} against the rest" if is_one_of_many else "",
        "resumed": bool(job.past),
        "shown": {
            "numbers": (shown + 1).tolist(),
            "labels": timeline.points.labels[shown].tolist(),
        },
        "firstPass": job.first_pass + 1,
        "passesABar": timeline.passes_a_bar,
        "plane": _plane(timeline, shown) if timeline.planar else None,
        "registers": {
            "before": words(hardware.raw_before[:, :MOST_REGISTERS], form.bits),
            "after": words(hardware.raw_after[:, :MOST_REGISTERS], form.bits),
            "values": [list(map(form.text, row)) for row in hardware.raw_after[:, :MOST_REGISTERS]],
        },
        "proof": _proof(timeline),
        "wave": _waveform(timeline, f", for class {positive}" if is_one_of_many else ""),
    }


def _frame_bytes(job: Job) -> int:
    """Return roughly the most bytes that one step of the animation takes in the report's file."""
    count, width = len(job.samples), job.design.features + 1
    side = min(width, MOST_WEIGHTS) + 2 * min(width, MOST_TERMS) + 12
    if job.weights_scaling:
        side += min(width, MOST_LINE_TERMS)
    registers = min(width, MOST_REGISTERS) * (2 * job.design.weight_format.bits + 12)
    scores = 2 * min(count, MOST_SCORES) if width > 3 else 0
    return (2 * side + 10) * NUMBER_BYTES + registers + scores * SCORE_BYTES


def _scored(timeline: Timeline, side: Side) -> Side:
    """Return `side`, the circuit's or floating point's steps, with every missing score filled in.

    A trace has only the scores of corrected samples. The others are worked out from its weights, in
    that side's own arithmetic.
    """
    design, x, scores = timeline.job.design, frame_inputs(timeline, side), side.scores.copy()
    for frame in np.flatnonzero(~side.corrected):
        weights = side.raw_before[frame].tolist()
        if side.run.weight_format:
            raw_x = (x[frame] * design.input_format.one).astype(np.int64).tolist()
            scores[frame] = design.score_format.value(fixed.dot(weights, raw_x))
        else:
            scores[frame] = floating.dot(weights, x[frame].tolist())
    return replace(side, scores=scores)


def _more_of_side(timeline: Timeline, side: Side, shown: Array) -> dict[str, Any]:
    """Return the figures that the report shows of one run, beyond those that the lab shows too.

    `side` is the circuit's run or floating point's. The figures include its outcome, the scores of
    the `shown` samples, and the weight vector's length and its angle to each presented sample.
    """
    job, x, before, after = timeline.job, frame_inputs(timeline, side), side.before, side.after
    has_scores = not timeline.planar or len(shown) * len(x) <= MOST_PLANAR_SCORES
    with np.errstate(all="ignore"):  # weights of 0 have no angle
        lengths = np.column_stack([_length(before), _length(after)])
        cosines = [(w / _length(w)[:, None] * x).sum(axis=1) / _length(x) for w in (before, after)]
        angles = np.degrees(np.arccos(np.clip(np.column_stack(cosines), -1, 1)))
        scores = after[:, 1:] @ timeline.seen_by(side).x[shown].T + after[:, :1]
        new_scores = (after * x).sum(axis=1)
    earlier = job.past.corrections if job.past and job.design.responses == 1 else 0
    lines = job.weights_scaling.lines_of(after) if job.weights_scaling else None
    return {
        "outcome": describe_outcome(side.run),
        "made": (side.made + earlier).tolist(),
        "lines": None if lines is None else rounded(lines[:, :MOST_LINE_TERMS], line_digits(job)),
        "newScore": rounded(new_scores, SCORE_DIGITS),
        "scores": rounded(scores, SCORE_DIGITS) if has_scores else None,
        "lengths": rounded(lengths, 3),
        "angles": rounded(angles.round(1)),
        "mistakes": rounded(side.mistakes, 4),
    }


def _length(rows: Array) -> Array:
    """Return the length of each row. `hypot` does not overflow where a sum of squares would."""
    return np.asarray(np.hypot.reduce(rows, axis=1))


def _plane(timeline: Timeline, shown: Array) -> dict[str, Any]:
    """Return where the `shown` samples of one or two inputs lie, and how each input was scaled."""
    given, held, digits = timeline.points, timeline.held, input_digits(timeline)
    scaling = timeline.job.weights_scaling
    return {
        "scalings": list(zip(scaling.offsets, scaling.divisors, strict=True)) if scaling else [],
        "given": rounded(flat(given)[shown], digits),
        "held": rounded(flat(held)[shown], digits) if is_visibly_rounded(timeline) else None,
    }


def _proof(timeline: Timeline) -> dict[str, Any]:
    """Return the report's section that applies the perceptron convergence theorem to this run.

    If the theorem cannot be applied, as when no line separates the samples, the section says why.
    """
    job, design, side, held = timeline.job, timeline.job.design, timeline.sides[0], timeline.held
    if solver_work(job) * design.responses > PROOF_WORK:
        return {"text": "This data is too large to decide here. “perceptron analyze” does it."}
    samples = "the samples"
    if not np.array_equal(held.x, timeline.points.x):
        samples += f" as {design.input_format} holds them"
    rate = float(design.weight_format.value(design.rate))
    try:
        finding = Finding.about(held)
        if finding.certificate:
            text = f"No line separates {samples}. These ask the impossible of any weights:"
            lines = describe_certificate(finding.certificate, held)
            return {"text": text, "certificate": list(map(in_reading_order, lines))}
        best = finding.best
        assert best
        bound = int(best.bound_from(side.after[0], rate, design.margin))
    except (GoalError, InputError) as error:
        return {"text": str(error)}
    text = (
        f"A line does separate {samples}. The best, with the weights w* of length 1, clears them "
        f"all by the margin γ = {number(best.margin, 4)}. The longest sample has the length "
        f"R = {number(best.radius, 4)}. "
    )
    if design.margin:
        text += f"The rule asks for a margin of its own, {number(design.margin)}. "
    since = " after the saved run" if job.past else ""
    text += f"That allows at most {plural(bound, 'correction')}{since}, as the three charts show."
    if side.run.overflows or not exact_steps(job, held):
        text += " The proof leaves out rounded steps and overflow, so a curve may cross its limit."
    along, length = side.after @ best.line, _length(side.after)
    with np.errstate(invalid="ignore"):  # weights of 0 have no angle
        cosine = along / length
    return {
        "text": text,
        "margin": best.margin,
        "rate": rate,
        "growth": best.growth(rate, design.margin),
        "along": rounded(along),
        "length": rounded(length),
        "cosine": rounded(cosine, 4),
    }


def _waveform(timeline: Timeline, for_class: str) -> dict[str, Any] | None:
    """Simulate one correction again, and return the circuit's signals around it as a waveform.

    It takes the second correction if there is one, as the first mostly starts from weights of 0.
    `for_class` is text for the caption.
    """
    side, design = timeline.sides[0], timeline.job.design.unit
    frames = np.flatnonzero(side.corrected)[:2]
    if not len(frames) or design.inputs > MAX_CIRCUIT_INPUTS:
        return None
    frame, row = frames[-1], timeline.rows[frames[-1]]
    x = design.port_words(timeline.held.x[row]).tolist()
    # The parallel core's registers can be watched. The other cores' weights have to be read.
    is_parallel = design.core == "parallel"
    addresses = design.addresses()[: MOST_REGISTERS if is_parallel else MOST_READS]
    weights = [f"w{j}" for j in addresses] if is_parallel else WEIGHT_PORTS
    names = [*SAMPLE_PORTS, *RESULT_PORTS, *weights]
    with myhdl_circuit(design) as circuit:
        probes = circuit.probes()
        recorder = Recorder(circuit, lambda: tuple(probes[name][1]() for name in names))
        driver = Driver(design, recorder)
        driver.play(steps.reset() + steps.loads(design, design.addresses(), side.raw_before[frame]))
        recorder.is_on = True
        driver.play(steps.reads(addresses))  # so that there are clocks to show before the sample
        driver.play(steps.sample(design, x, int(timeline.points.labels[row] > 0), learn=True))
        driver.play(steps.reads(addresses))
    signals = dict(zip(names, zip(*recorder.ticks[::2], strict=True), strict=True))
    offered, answered = signals["sample_valid"].index(1), signals["result_valid"].index(1)
    wanted = {*range(offered - 1, offered + 3), *range(answered - 1, answered + 3)}
    if not is_parallel:  # the clocks in which the weights come back
        reads = np.flatnonzero(signals["weight_done"])[-len(addresses) :]
        wanted |= {*reads, *(reads - 1)}
    clocks = [clock for clock in range(len(recorder.ticks) // 2) if clock in wanted]
    about = (
        f"Pass {timeline.passes[frame]}, sample {row + 1}{for_class}, on the built-in "
        f"{design.core} core, simulated again in MyHDL. Buses are in real units. Afterwards the "
        "weights are read back, which holds off new samples."
    )
    if len(addresses) < len(design.addresses()):
        about += f" Only the first {len(addresses)} of {len(design.addresses())} weights are shown."
    if len(clocks) <= clocks[-1] - clocks[0]:
        about += " A dashed line marks clocks left out."
    return {
        "about": about,
        "clocks": [clock - offered + 1 for clock in clocks],
        "signals": [
            {"name": name, "values": [_port_value(name, values[k], design) for k in clocks]}
            for name, values in signals.items()
        ],
    }


def _port_value(name: str, word: int, design: Design) -> int | str:
    """Return a signal's word as a waveform shows it: a bit as it is, and a bus in real units."""
    if name.endswith(("_valid", "_ready", "_target", "_corrected", "_done")):
        return word
    if name == "weight_address":
        return str(word)
    if name == "sample_data":
        form = design.input_format
        inputs = [form.value(form.decode(word >> n * form.bits)) for n in range(design.beat_inputs)]
        return vector(inputs, 2, 4).strip("()")
    form = design.score_format if name == "result_score" else design.weight_format
    return number(form.value(word))
