"""The checks of a user's whole perceptron: first training on the data, and then corner cases.

The corner cases are scores of 0, scores just either side of where corrections begin, the highest
and lowest possible scores, and each weight overflowing in both directions.

With a plugboard (fixed wiring between a picture and the weights), only the picture can be chosen.
Such a design gets a dark picture, a lit one and some random ones.

Without a bias, only 0 is ever loaded into w0, so a design may ignore that load.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from operator import methodcaller
from typing import Any

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Answers, Learner
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import train
from perceptron_sim.testbench.corners import Corner, corners

from ..scoreboard import Scoreboard
from ..slips.method import Method, labels
from ..slips.worked_solution import listed
from ..steps import ObservedStep, Place, loads, readings
from ..verdict import Fault, NotChecked, Verdict
from .directed import DirectedStimulus, near_the_line, steer
from .dut import Dut

PORTS, DATA = "the ports", "the run on the data"
CORNERS, IDLE = "corner values", "clocks without a sample"
MOST_PREDICTED, IDLE_CLOCKS, MOST_NAMED = 16, 3, 6
SAMPLES_AFTER_FAULT = 1_000
"""After a fault, the design gets this many more samples of the data, to tell slips apart."""
NOT_SHOWN = "not shown by the design"
SHOWN = {
    **{key: f"the {key}" for key in ("weights", "score", "prediction")},
    **{key: f"the {key} flag" for key in ("corrected", "overflow")},
}

Run = Callable[[Job, Learner], object]
"""A function that trains a learner on a job's data."""
Calls = list[Callable[[Dut], object]]
"""Some loads, reads and samples, each as a function that gives it to a design."""


class Stimulus(FixedModel):
    """The bit-exact model, which gives a user's design all that it is given itself.

    The scoreboard `board` checks what the design shows. `calls` lead up to the first fault.

    The caller sets `check` and `about` to name the current test in messages, and `idle` to the
    number of clocks to wait after each sample.
    """

    def __init__(self, dut: Dut, job: Job, reset_value: Array) -> None:
        super().__init__(job.design)
        self.dut, self.name, self.batch_size = dut, dut.name, dut.batch_size
        self.board = Scoreboard(Method.of(job.design, len(job.samples)), reset_value.tolist())
        self.check, self.about, self.idle = DATA, "", 0
        self.fault: Fault | None = None
        self.calls: Calls = []
        self._reset_value, self._in_step = reset_value, False  # whether the design is being run
        self._learned = self._after_fault = 0  # samples since the last load, and since the fault

    def load(self, weights: Array) -> None:
        super().load(weights)
        self._learned = 0
        # If the design cannot load, a run from other weights than its own goes to the model alone.
        self._in_step = self.dut.loads or np.array_equal(weights, self._reset_value)
        if self._in_step:
            self._call(methodcaller("load", weights))
            for step in loads(Place("after reset"), super().read().tolist(), is_reset=True):
                self._check(step)

    def read(self, *, sums: bool = False) -> Array:
        if self._in_step:
            place = Place(f"when read after {self._learned:,} samples")
            for step in readings(place, self._call(methodcaller("read", sums=sums))):
                self._check(step)
        return super().read(sums=sums)

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        answers = super().present(samples, order, learn=learn, pass_length=pass_length)
        order = order[: len(answers.scores)]
        self._in_step &= self.check != DATA or self._after_fault <= SAMPLES_AFTER_FAULT
        # A design that always learns skips the samples that are only to be predicted.
        if self._in_step and (learn or self.dut.predicts):
            self._feed(samples, order, learn)
        self._learned += len(order) if learn else 0
        return answers

    def _call(self, call: Callable[[Dut], Any]) -> Any:
        if not self.fault:
            self.calls.append(call)
        return call(self.dut)

    def _feed(self, samples: Samples, order: Array, learn: bool) -> None:
        """Give the design a batch of samples, and check what it shows for each."""

        def call(some: Array) -> Callable[[Dut], Any]:
            return methodcaller("present", samples, some, learn=learn, idle=self.idle)

        was_right = not self.fault
        try:
            seen = self._call(call(order))
        except CircuitError:  # one at a time, so that a waveform ends at the sample that hangs
            self.calls[-1:] = map(call, order[:, None]) if was_right else self.calls[-1:]
            raise
        if len(seen) != len(order):
            raise CircuitError(f"{len(order)} samples got {len(seen)} answers.")
        inputs = self._as_table(samples)[0][order].astype(int).tolist()
        for row, (k, x, shown) in enumerate(zip(order.tolist(), inputs, seen, strict=True)):
            when = f"at pass {(self._learned + row) // len(samples) + 1},"
            place = Place(f"{when if learn else 'when only predicting'} sample {k + 1}")
            for unit, y in enumerate(labels(samples.targets[k], len(shown))):
                self._check(ObservedStep(place, shown[unit], x, y, learn, unit))
            if was_right and self.fault:
                self.calls[-1], was_right = call(order[: row + 1]), False
        self._after_fault += len(order) if self.fault else 0

    def _check(self, step: ObservedStep) -> None:
        """Give the scoreboard a step. If it is the first wrong one, describe it as the fault."""
        if not (wrong := self.board.check(step)) or self.fault:
            return
        place, right = step.place.text, self.board.method
        if self.about and step.x is not None and wrong.before:
            place = f"with weights {listed(right, 'w', wrong.before)}, inputs "
            place += f"{listed(right, 'x', step.x)}, label {step.y:+d} and learn {step.learn:d}"
        corner = f"on corner values ({self.about}), " if self.about else ""
        self.fault = self.board.fault(self.design, self.check, corner + place)

    def try_corner(self, corner: Corner) -> None:
        """Load a corner case's weights, predict a few samples, learn all, and predict again."""
        order, self.about = np.arange(len(corner.samples)), corner.about
        if self.idle:
            self.about += f", with {self.idle} idle clocks after each"
        self.load(corner.weights)
        self.read()
        few = order[:MOST_PREDICTED]
        for rows, learn in (few, False), (order, self.dut.learns), (few, False):
            for first in range(0, len(rows), self.batch_size):
                self.present(corner.samples, rows[first : first + self.batch_size], learn=learn)
        for sums in {False, self.design.average}:
            self.read(sums=sums)


def check_dut(dut: Dut, job: Job, name: str, run: Run = train) -> tuple[Verdict, Calls]:
    """Check a user's perceptron on the training data, on corner cases, and with idle clocks.

    The corner cases are tried even after a fault, as more answers help to tell which known mistake
    was made. `run` is the function that trains it on the data in `job`. Return the verdict, and the
    calls that led up to the fault or, if there is none, those of the run on the data.
    """
    design, start = job.design, job.raw_first_weights() if dut.learns else job.raw_start()
    # If the weights cannot be loaded, only samples can drive them into the corners.
    directed = None if dut.loads or not dut.learns else steer(design, tuple(start[0].tolist()))
    hard_cases = directed.corners if directed else _loaded_corners(design)
    stimulus, checked, on_data, has_stopped = Stimulus(dut, job, start), [DATA], 0, False
    try:
        if dut.learns:
            run(job, stimulus)
        else:
            hard_cases = (near_the_line(design, tuple(start[0].tolist())),)
            stimulus.try_corner(Corner("", start, job.samples))
        on_data, stimulus.check = len(stimulus.calls), CORNERS
        checked.append(CORNERS)
        for corner in hard_cases:
            stimulus.try_corner(corner)
        if dut.idles and not stimulus.fault:
            stimulus.check, stimulus.idle = IDLE, IDLE_CLOCKS
            checked.append(IDLE)
            cases = hard_cases[:2] if directed else hard_cases  # later directed ones are long
            stimulus.try_corner(max(cases, key=lambda corner: len(corner.samples)))
    except CircuitError as error:
        has_stopped = True
        place = f"On corner values ({stimulus.about}): " if stimulus.about else ""
        stimulus.fault = stimulus.fault or Fault("behaviour", f"{place}{error}", stimulus.check)
    left_out = [after_fault(c) for c in (CORNERS, IDLE)[: 1 + dut.idles] if c not in checked]
    left_out += _out_of_reach(dut, design, directed)
    verdict = Verdict(
        name, dut.name, stimulus.fault, checked=tuple(checked), not_checked=tuple(left_out)
    )
    if not stimulus.fault:
        return verdict, stimulus.calls[:on_data]
    if stimulus.fault.kind == "value" and has_stopped:
        verdict = replace(verdict, diagnosis="It later stopped answering, so no slip is named.")
    elif stimulus.fault.kind == "value":
        verdict = verdict.with_slips(stimulus.board.slips())
    return verdict, stimulus.calls


def repeat(calls: Calls, dut: Dut) -> None:
    """Give a design some loads, reads and samples again, so that a waveform can be recorded."""
    with suppress(CircuitError):
        for call in calls:
            call(dut)


def after_fault(check: str) -> NotChecked:
    """Return the note that a check was skipped because an earlier one failed."""
    return NotChecked(check, "an earlier check failed")


@lru_cache(maxsize=4)
def _loaded_corners(design: Design) -> tuple[Corner, ...]:
    """Return the corner cases for a design whose weights can be loaded, cached for reuse."""
    return tuple(corners(design))


def _out_of_reach(
    dut: Dut, design: Design, directed: DirectedStimulus | None
) -> Iterator[NotChecked]:
    """List the checks that a design's ports make impossible, each with the reason.

    For example, the score cannot be checked if no port shows it.
    """
    outputs = SHOWN if dut.learns else ["score", "prediction"]
    if hidden := [SHOWN[key] for key in outputs if key not in dut.shows]:
        yield NotChecked(", ".join(hidden), NOT_SHOWN)
    if not dut.predicts:
        yield NotChecked("predicting without learning", "the design always learns")
    if directed is None:
        return
    unloadable = "the weights cannot be loaded"
    if directed.ties_missed:
        yield NotChecked("a tie for each label", f"{unloadable}, and no samples led to one")
    if missed := directed.limits_missed:
        ends = [f"w{j} at the {'top' if way > 0 else 'bottom'}" for j, way in missed]
        ends[MOST_NAMED:] = ["..."] if ends[MOST_NAMED:] else []
        is_all = len(missed) == 2 * (design.features + 1 - design.no_bias)
        yield NotChecked(
            "overflow" if is_all else f"overflow of {', '.join(ends)}",
            f"{unloadable}, and no samples drove them that far in {design.weight_format}",
        )
    yield NotChecked("the highest and lowest scores of the formats", unloadable)
