"""The checks of a user's whole perceptron: first training on the data, and then corner cases.

The corner cases are scores of 0, scores just either side of where corrections begin, the highest
and lowest possible scores, and each weight overflowing in both directions.

With a plugboard (fixed wiring between a picture and the weights), only the picture can be chosen.
Such a design gets a dark picture, a lit one and some random ones.

Without a bias, only 0 is ever loaded into w0, so a design may ignore that load.
"""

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
"""Each field of an `ObservedStep` has these words in a verdict."""

Run = Callable[[Job, Learner], object]
"""A function that trains a learner on a job's data."""


@dataclass(frozen=True)
class CheckResult:
    """The verdict on a user's perceptron, and what to run again to record a waveform of it.

    `to_replay` lists the loads, reads and samples that led up to the fault. If there is no fault,
    it lists those of training on the data.
    """

    verdict: Verdict
    to_replay: list[Event]


def check_dut(dut: Dut, job: Job, name: str, run: Run = train) -> CheckResult:
    """Check a user's perceptron on the training data, on corner cases, and with idle clocks.

    The corner cases are tried even after a fault, as more answers help to tell which known mistake
    was made. `run` is the function that trains it on the data in `job`.
    """
    design, start = job.design, job.raw_first_weights()
    # If the weights cannot be loaded, only samples can drive them into the corners.
    stimulus = None if dut.loads else steer(design, tuple(start[0].tolist()))
    scoreboard = DutScoreboard(dut, design, start)
    checked, is_whole = [], True
    watched: list[Event] = []
    try:
        checked.append(DATA)
        run(job, scoreboard)
        watched = list(scoreboard.history)
        scoreboard.check = CORNERS
        checked.append(CORNERS)
        hard_cases = stimulus.corners if stimulus else _loaded_corners(design)
        for corner in hard_cases:
            _try_corner(scoreboard, corner)
        if dut.idles and not scoreboard.fault:
            scoreboard.check, scoreboard.idle = IDLE, IDLE_CLOCKS
            checked.append(IDLE)
            _try_corner(scoreboard, max(hard_cases[:2] if stimulus else hard_cases, key=_length))
    except CircuitError as error:
        scoreboard.stopped_by(error)
        is_whole = False

    slips, diagnosis = tuple[str, ...](), None
    if scoreboard.fault and is_whole:
        slips, diagnosis = diagnosed(find_slip(design, scoreboard.history, dut.shows))
    elif scoreboard.fault and scoreboard.fault.kind == "value":
        diagnosis = "It later stopped answering, so no slip is named."
    planned = [DATA, CORNERS, IDLE] if dut.idles else [DATA, CORNERS]
    not_checked = [after_fault(check) for check in planned if check not in checked]
    not_checked += _out_of_reach(dut, design, stimulus)
    verdict = Verdict(
        name, dut.name, scoreboard.fault, slips, diagnosis, tuple(checked), tuple(not_checked)
    )
    return CheckResult(verdict, scoreboard.up_to_fault if scoreboard.fault else watched)


def after_fault(check: str) -> NotChecked:
    """Return the note that a check was skipped because an earlier one failed."""
    return NotChecked(check, "an earlier check failed")


@lru_cache(maxsize=4)
def _loaded_corners(design: Design) -> tuple[Corner, ...]:
    """Return the corner cases for a design whose weights can be loaded, cached for reuse."""
    return tuple(corners(design))


def _length(corner: Corner) -> int:
    return len(corner.samples)


def _try_corner(scoreboard: DutScoreboard, corner: Corner) -> None:
    """Test a design on one corner case, which is a set of start weights and some samples.

    The design loads the weights, predicts a few samples, learns all of them, and predicts again.
    """
    order, size = np.arange(len(corner.samples)), scoreboard.batch_size
    few = order[:MOST_PREDICTED]
    scoreboard.about = corner.about
    if scoreboard.idle:
        scoreboard.about += f", with {scoreboard.idle} idle clocks after each"
    scoreboard.load(corner.weights)
    scoreboard.read()
    for rows, learn in ((few, False), (order, True), (few, False)):
        for first in range(0, len(rows), size):
            scoreboard.present(corner.samples, rows[first : first + size], learn=learn)
    scoreboard.read()
    if scoreboard.design.average:
        scoreboard.read(sums=True)


def _out_of_reach(
    dut: Dut, design: Design, stimulus: DirectedStimulus | None
) -> Iterator[NotChecked]:
    """List the checks that a design's ports make impossible, each with the reason.

    For example, the score cannot be checked if no port shows it.
    """
    if hidden := [what for field, what in SHOWN.items() if field not in dut.shows]:
        yield NotChecked(", ".join(hidden), NOT_SHOWN)
    if not dut.predicts:
        yield NotChecked("predicting without learning", "the design always learns")
    if stimulus is None:
        return
    unloadable = "the weights cannot be loaded"
    if stimulus.ties_missed:
        yield NotChecked("a tie for each label", f"{unloadable}, and no samples led to one")
    if missed := stimulus.limits_missed:
        ends = [f"w{j} at the {'top' if way > 0 else 'bottom'}" for j, way in missed]
        which = ", ".join(ends[:MOST_NAMED])
        if len(ends) > MOST_NAMED:
            which += ", ..."
        is_all = len(missed) == 2 * (design.features + 1 - design.no_bias)
        yield NotChecked(
            "overflow" if is_all else f"overflow of {which}",
            f"{unloadable}, and no samples drove them that far in {design.weight_format}",
        )
    yield NotChecked("the highest and lowest scores of the formats", unloadable)
