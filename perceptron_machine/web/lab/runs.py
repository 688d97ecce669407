"""A run of the circuit and of floating point, sample by sample, as the page draws it."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from perceptron_model.formats import Array, Format
from perceptron_model.sample_trace import SampleTrace
from perceptron_model.theory.points import Points
from perceptron_model.training.models import FloatModel
from perceptron_model.training.passes import Progress, Training
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison, first_difference
from perceptron_sim.cosim.scoreboard import Scoreboard

from .circuit import Simulator, Watched
from .jobs import Planned, Question, plan_question
from .verdicts import agreement, learning

EXACT_BITS = 53
"""A wider word travels as text, which JavaScript does not round."""


def answer(question: Question, simulator: Simulator, progress: Progress) -> dict[str, Any]:
    """All that the page shows. page/types.js describes it."""
    planned = plan_question(question)
    job, design = planned.job, planned.job.design
    job.raw_start()  # refuse a bad start before a circuit is built
    circuit = simulator.circuit(design)
    ours, theirs = (
        Training(job, learner, trace=True, every_sample=True, progress=progress)
        for learner in (Scoreboard(circuit), FloatModel(design, job.rate))
    )
    difference = first_difference(ours, theirs)
    comparison = Comparison(ours.finish(), theirs.finish(), difference)
    hardware, software = _side(comparison.hardware), _side(comparison.software)
    settled = comparison.hardware.outcome == comparison.software.outcome == "converged"
    cut_short = planned.shortened and not settled
    starts = [hardware["start"], *(step["weights"] for step in hardware["steps"])]
    pass_starts = starts[:: len(job.samples)]
    return {
        "circuit": hardware,
        "float": software,
        "margin": design.margin,
        "inputFormat": _format(design.input_format),
        "weightFormat": _format(design.weight_format),
        "clocks": _clocks(circuit, len(hardware["steps"])),
        "association": _association(planned, circuit, np.array(starts)),
        "learning": learning(comparison.hardware, pass_starts, cut_short and not question.quick),
        "agreement": agreement(comparison),
        "unfinished": cut_short and question.quick,
        "command": planned.command(cut_short),
    }


def _format(form: Format) -> dict[str, Any]:
    low, high, step = (float(form.value(raw)) for raw in (form.low, form.high, 1))
    return {"name": str(form), "low": low, "high": high, "step": step, "bits": form.bits}


def _side(run: Run) -> dict[str, Any]:
    """One engine's start, its inputs as it holds them, and what it did with every sample."""
    job, form, trace = run.job, run.weight_format, run.trace
    assert isinstance(trace, SampleTrace)
    exact_weight: Callable[[Any], Fraction] = form.value if form else Fraction
    exact_score = run.score_format.value if run.score_format else Fraction
    rate = exact_weight(job.design.rate) if form else Fraction(job.rate)
    inputs = np.insert(Points.of(job, rounded=bool(form)).x, 0, 1, axis=1).tolist()
    start = job.raw_start()[0].tolist() if form else list(map(float, job.start[0]))
    weights = first = list(map(exact_weight, start))
    steps = []
    for part in trace.presentations():
        columns = part.samples, part.labels, part.scores, part.corrected, part.overflows
        for row in zip(*(column.tolist() for column in (*columns, part.weights)), strict=True):
            sample, y, raw_score, corrected, overflow, raw_weights = row
            score, rounded = exact_score(raw_score), False
            if corrected:
                before, weights = weights, list(map(exact_weight, raw_weights))
                moves = zip(before, weights, inputs[sample - 1], strict=True)
                rounded = bool(form) and any(b - a != y * rate * Fraction(x) for a, b, x in moves)
            gap = y * score - Fraction(job.design.margin)
            steps.append(
                {
                    "dot": sample - 1,
                    "label": y,
                    "score": float(score),
                    "signedScore": float(y * score),
                    "relation": "<" if gap < 0 else ">" if gap > 0 else "=",
                    "corrected": corrected,
                    "overflow": overflow,
                    "rounded": rounded and not overflow,
                    "weights": list(map(float, weights)),
                }
            )
    return {"start": list(map(float, first)), "rate": float(rate), "inputs": inputs, "steps": steps}


def _clocks(circuit: Watched, samples: int) -> dict[str, Any]:
    """The signals while the circuit learned. After that it may have been asked to predict."""
    ends = circuit.recording.ends[:samples]
    columns = zip(*circuit.recording.ticks[: ends[-1]], strict=True)
    return {
        "ends": ends,
        "signals": {
            name: {
                "bits": len(probe.wire),
                "fractionBits": probe.fraction_bits,
                "values": values if len(probe.wire) <= EXACT_BITS else list(map(str, values)),
            }
            for (name, probe), values in zip(circuit.signals.items(), columns, strict=True)
        },
    }


def _association(planned: Planned, circuit: Watched, weights: Array) -> dict[str, Any] | None:
    """The units' wiring and answers, and which boxes of the plane are positive at each step."""
    design, retina = planned.job.design, planned.retina
    if not (design.plugboard and retina):
        return None
    positive = []
    if len(retina.cuts) <= 2:
        units = design.plugboard.respond(retina.regions().astype(np.float64))
        scores = weights[:, :1] + weights[:, 1:] @ units.T
        positive = ["".join(row) for row in np.where(scores > 0, "1", "0")]
    spans = pairwise([0, *circuit.recording.ends[: len(weights) - 1]])
    return {
        "cells": planned.job.samples.names,
        "wiring": design.plugboard.units,
        "threshold": design.plugboard.threshold,
        "cuts": retina.cuts,
        "positive": positive,
        "answers": [circuit.unit_answers(*span) for span in spans],
    }
