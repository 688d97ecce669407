"""The checks of a whole perceptron: the data's run, and then what the data may never reach."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner
from perceptron_model.training.passes import train
from perceptron_sim.testbench.corners import Corner, corners

from .directed import DirectedStimulus, steer
from .dut import Dut
from .history import Event, find_slip
from .scoreboard import DATA, DutScoreboard
from .verdict import NotChecked, Verdict, diagnosed

CORNERS, IDLE = "corner values", "clocks without a sample"
MOST_PREDICTED, IDLE_CLOCKS, MOST_NAMED = 16, 3, 6
NOT_SHOWN = "not shown by the design"
SHOWN = {
    "weights": "the weights",
    "scores": "the score",
    "prediction": "the prediction",
    "corrected": "the corrected flag",
    "overflow": "the overflow flag",
}

Run = Callable[[Job, Learner], object]
"""Carries out the job on a learner."""


@dataclass(frozen=True)
class Examined:
    """`worth_watching` leads up to the fault or, without one, is the data's run."""

    verdict: Verdict
    worth_watching: list[Event]


def examine(dut: Dut, job: Job, name: str, run: Run = train) -> Examined:
    """Judge a dut by what it shows. A wrong one gets all the corners too, to find its slip."""
    design, start = job.design, job.raw_first_weights()
    steering = None if dut.loads else steer(design, tuple(start[0].tolist()))
    exam, checked, is_whole = DutScoreboard(dut, design, start), [], True
    watched: list[Event] = []
    try:
        checked.append(DATA)
        run(job, exam)
        watched = list(exam.history)
        exam.check = CORNERS
        checked.append(CORNERS)
        hard_cases = steering.corners if steering else _loaded_corners(design)
        for corner in hard_cases:
            _try_corner(exam, corner)
        if dut.idles and not exam.fault:
            exam.check, exam.idle = IDLE, IDLE_CLOCKS
            checked.append(IDLE)
            _try_corner(exam, max(hard_cases[:2] if steering else hard_cases, key=_length))
    except CircuitError as error:
        exam.stopped_by(error)
        is_whole = False

    slips, diagnosis = tuple[str, ...](), None
    if exam.fault and is_whole:
        slips, diagnosis = diagnosed(find_slip(design, exam.history, dut.shows))
    elif exam.fault and exam.fault.kind == "value":
        diagnosis = "It later stopped answering, so no slip is named."
    planned = [DATA, CORNERS, *[IDLE] * dut.idles]
    not_checked = [after_fault(check) for check in planned if check not in checked]
    not_checked += _out_of_reach(dut, design, steering)
    verdict = Verdict(
        name, dut.name, exam.fault, slips, diagnosis, tuple(checked), tuple(not_checked)
    )
    return Examined(verdict, exam.up_to_fault if exam.fault else watched)


def after_fault(check: str) -> NotChecked:
    return NotChecked(check, "an earlier check failed")


@lru_cache(maxsize=4)
def _loaded_corners(design: Design) -> tuple[Corner, ...]:
    return tuple(corners(design))


def _length(corner: Corner) -> int:
    return len(corner.samples)


def _try_corner(exam: DutScoreboard, corner: Corner) -> None:
    """Predict a few samples, learn all, and predict again."""
    order, size = np.arange(len(corner.samples)), exam.batch_size
    few = order[:MOST_PREDICTED]
    exam.about = corner.about + f", with {exam.idle} idle clocks after each" * bool(exam.idle)
    exam.load(corner.weights)
    exam.read()
    for rows, learn in ((few, False), (order, True), (few, False)):
        for first in range(0, len(rows), size):
            exam.present(corner.samples, rows[first : first + size], learn=learn)
    exam.read()
    if exam.design.average:
        exam.read(sums=True)


def _out_of_reach(
    dut: Dut, design: Design, steering: DirectedStimulus | None
) -> Iterator[NotChecked]:
    if hidden := [what for field, what in SHOWN.items() if field not in dut.shows]:
        yield NotChecked(", ".join(hidden), NOT_SHOWN)
    if not dut.predicts:
        yield NotChecked("predicting without learning", "the design always learns")
    if steering is None:
        return
    unloadable = "the weights cannot be loaded"
    if steering.ties_missed:
        yield NotChecked("a tie for each label", f"{unloadable}, and no samples led to one")
    if missed := steering.limits_missed:
        ends = [f"w{j} at the {'top' if way > 0 else 'bottom'}" for j, way in missed]
        which = ", ".join(ends[:MOST_NAMED] + ["..."] * (len(ends) > MOST_NAMED))
        is_all = len(missed) == 2 * (design.features + 1 - design.no_bias)
        yield NotChecked(
            "overflow" if is_all else f"overflow of {which}",
            f"{unloadable}, and no samples drove them that far in {design.weight_format}",
        )
    yield NotChecked("the highest and lowest scores of the formats", unloadable)
