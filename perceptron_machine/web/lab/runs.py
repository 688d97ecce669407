"""Trains the circuit and floating point on the lab's dots, and returns all that the page shows.

The numbers are those of `payload.py`, but for every sample and with the circuit's inner signals.
page/questions.js says what each added field is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import plural
from perceptron_model.formats import Array
from perceptron_model.trace import SampleTrace
from perceptron_model.training.models import FloatModel
from perceptron_model.training.passes import Training
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison, compare_batches
from perceptron_sim.cosim.scoreboard import Scoreboard

from ...learning.analysis.diagnosis import diagnose
from ...learning.analysis.separability import Analysis, analysis_of
from ...learning.figures.timeline import Side, Timeline, timeline_of
from ...learning.wording.notation import number, vector
from ...learning.wording.theory import describe_analysis
from ..circuit import RecordingEngine
from ..payload import is_visibly_rounded, timeline_data, words
from ..verdicts import did_it_learn, did_they_agree
from .dots import MOST_INPUTS
from .jobs import MOST_WORK, QUICK_WORK, Planned, Question, plan_question, sample_work
from .units import Wiring

Circuits = Callable[[Design], RecordingEngine]
"""A function that returns a running circuit for a design."""
Reply = dict[str, Any]
WORKING: Reply = {"working": True}
MOST_UNDER_WAY = 4


class Runs:
    """Answers the page's questions about runs.

    A long run is made a part at a time, and the page asks again for each part. So a newer question
    never waits long, even in a browser, where nothing can interrupt Python.
    """

    def __init__(self, circuits: Circuits) -> None:
        self._circuits = circuits
        self._under_way: dict[str, Iterator[Reply]] = {}

    def answer(self, question: Question) -> Reply:
        """Return the data to draw or, if the run is not over yet, `WORKING`."""
        if question.quick:
            *_, reply = _run(self._circuits, question)
            return reply
        # Other questions come between its parts, so a long run has a circuit of its own.
        parts = self._under_way.pop(repr(question), None) or _run(RecordingEngine, question)
        reply = next(parts)
        if reply is WORKING:
            self._under_way[repr(question)] = parts
        if len(self._under_way) > MOST_UNDER_WAY:
            del self._under_way[next(iter(self._under_way))]
        return reply


def _run(circuits: Circuits, question: Question) -> Iterator[Reply]:
    """Train the circuit and floating point. Yield `WORKING` after each part, then the result."""
    planned = plan_question(question)
    job, design = planned.job, planned.job.design
    job.raw_start()  # refuse a bad start before a circuit is built
    circuit = circuits(design)
    circuit.batch_size = max(1, QUICK_WORK // sample_work(design))
    ours, theirs = (
        Training(job, learner, trace=True, every_sample=True)
        for learner in (Scoreboard(circuit), FloatModel(design, job.rate))
    )
    difference = None
    for difference in compare_batches(ours, theirs):  # noqa: B007
        yield WORKING
    for _ in ours:
        yield WORKING
    comparison = Comparison(ours.finish(), theirs.finish(), difference)
    yield _result(comparison, planned, circuit, question.quick)


def _result(
    comparison: Comparison, planned: Planned, circuit: RecordingEngine, quick: bool
) -> Reply:
    """Return all that the page shows of a run. A `quick` one may have only the first passes."""
    job, design = planned.job, planned.job.design
    run, timeline, analysis = comparison.hardware, _every_sample(comparison), analysis_of(job)
    has_settled = run.outcome == comparison.software.outcome == "converged"
    is_cut_short = planned.shortened and not has_settled

    # After its last pass the circuit may have been asked to predict, which the page leaves out.
    ends = circuit.ends[: run.passes * len(job.samples)]
    weights = timeline.sides[0].after[: len(ends) + 1]
    pass_starts = weights[:: len(job.samples)].tolist()
    cycle = _cycle(pass_starts) if run.outcome == "cycle" else None
    text = _explain_outcome(run, analysis)
    if cycle:
        again = (
            f"After pass {cycle[1]} the weights are back at {vector(pass_starts[cycle[0]], 5, 4)}"
        )
        text = f"{again}, where pass {cycle[0] + 1} began. {text}"
    elif is_cut_short and not quick and run.outcome != "converged":
        text = f"The lab runs no longer. {text}"
    learning = did_it_learn(run)
    learning = replace(learning, text=text, details=[learning.text, describe_analysis(analysis)])
    best, proof = analysis.units[0].given.best, analysis.units[0].given.certificate
    if proof and run.errors and run.outcome == "limit":
        learning = replace(learning, headline="No, no line parts the dots", severity="bad")

    return timeline_data(timeline, design.features + 1, MOST_INPUTS + 1) | {
        "held": timeline.held.x.tolist() if is_visibly_rounded(timeline) else None,
        "ends": ends,
        "signals": _signals(circuit, ends[-1]),
        "association": planned.wiring and _association(planned.wiring, circuit, weights),
        "learning": learning,
        "agreement": did_they_agree(comparison, "dot"),
        "cycle": cycle,
        "contradiction": proof and proof.samples,
        "best": best and {"line": best.line, "margin": best.margin},
        "remedy": comparison.remedy and job.options_for(*comparison.remedy),
        "mostPasses": planned.options.get("max_passes", job.schedule.max_passes),
        "unfinished": is_cut_short and quick,
        "command": planned.command(is_cut_short),
    }


def _every_sample(comparison: Comparison) -> Timeline:
    """Return the steps that the page plays through: one for every sample, corrected or not."""
    sparse = timeline_of(comparison, 0, frames=2 * MOST_WORK)
    job, passes = sparse.job, max(side.run.passes for side in sparse.sides)
    rows = np.insert(job.schedule.passes(len(job.samples), 0, passes), 0, -1)
    steps = np.arange(len(rows)) - 1
    latest = np.searchsorted(sparse.steps, steps, "right") - 1  # the last frame that `sparse` has
    is_own = sparse.steps[latest] == steps

    def filled_in(side: Side) -> Side:
        trace, form, after = side.run.trace, side.run.score_format, side.raw_after[latest]
        assert isinstance(trace, SampleTrace)
        raw = np.concatenate([part.scores for part in trace.presentations()])
        return replace(
            side,
            corrected=side.corrected[latest] & is_own,
            overflows=side.overflows[latest] & is_own,
            made=side.made[latest],
            scores=np.pad(form.real(raw) if form else raw, (1, len(steps) - len(raw) - 1)),
            raw_before=np.vstack([after[:1], after[:-1]]),
            raw_after=after,
        )

    found, sides = comparison.first_difference, tuple(map(filled_in, sparse.sides))
    parting = found.step + 1 if found else None
    return replace(sparse, steps=steps, rows=rows, sides=sides, parting=parting)


def _cycle(pass_starts: list[list[float]]) -> tuple[int, int] | None:
    """Return the first two passes, counted from 0, that begin with the same weights."""
    seen: dict[tuple[float, ...], int] = {}
    for again, weights in enumerate(pass_starts):
        first = seen.setdefault(tuple(weights), again)
        if first < again:
            return first, again
    return None


def _explain_outcome(run: Run, analysis: Analysis) -> str:
    """Return a sentence for the lab's page that explains how training ended.

    It says why no separating line was found, or else how many corrections theory allows at most.
    """
    unit, labels = analysis.units[0], run.job.samples.labels()
    if proof := unit.given.certificate:
        if run.outcome == "converged":
            return "The tie rule lets dots lie on the line. No line has them all off it."
        positive = _hull([sample for sample in proof.samples if labels[sample - 1] > 0])
        negative = _hull([sample for sample in proof.samples if labels[sample - 1] < 0])
        return f"No line can part them, because {positive} meets {negative}."
    for diagnosis in diagnose(run):
        if diagnosis.reason not in ("more-passes", "undecided"):
            return f"A line exists, but the circuit loses it to {diagnosis.reason}."
    assert analysis.margin is not None and analysis.bound is not None
    needs = "" if run.outcome == "converged" else "A line exists, so it needs more passes. "
    proviso = "" if unit.hardware.exact and unit.rounded is unit.given else " in exact arithmetic"
    return (
        f"{needs}Margin {number(analysis.margin, 3)} and radius {number(analysis.radius, 3)} give "
        f"a bound of {plural(int(analysis.bound), 'correction')}{proviso}."
    )


def _hull(numbers: list[int]) -> str:
    """Name the shape that has these numbered dots as its corners, such as "segment 2–3"."""
    shape = {1: "dot", 2: "segment", 3: "triangle"}.get(len(numbers), "the hull of")
    return f"{shape} {'–'.join(map(str, sorted(numbers)))}"


def _signals(circuit: RecordingEngine, ticks: int) -> dict[str, Any]:
    """Return each recorded signal's format, and its values in the first `ticks` half clocks."""
    columns = zip(*circuit.recorder.ticks[:ticks], strict=True)
    return {
        name: {"bits": len(wire), "fractionBits": fraction, "words": words(column, len(wire))}
        for (name, (wire, fraction)), column in zip(circuit.signals.items(), columns, strict=True)
    }


def _association(wiring: Wiring, circuit: RecordingEngine, weights: Array) -> dict[str, Any]:
    """Return what the page draws of the Mark I's fixed layer.

    That is its wiring, its outputs for each sample, and which regions of the plane each row of
    `weights` classes as positive.
    """
    board, positive = wiring.plugboard, []
    if len(wiring.cuts) <= 2:
        units = board.respond(wiring.regions().astype(np.float64))
        scores = weights[:, :1] + weights[:, 1:] @ units.T
        positive = ["".join(row) for row in np.where(scores > 0, "1", "0")]
    spans = pairwise([0, *circuit.ends[: len(weights) - 1]])
    return {
        "cells": wiring.samples.names,
        "wiring": board.units,
        "cuts": wiring.cuts,
        "positive": positive,
        "answers": [circuit.unit_answers(*span) for span in spans],
    }
