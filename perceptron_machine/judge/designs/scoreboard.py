"""The scoreboard that compares a user's design with the bit-exact model, sample by sample.

It goes on after the first wrong answer, as later answers help to tell which mistake was made.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers, Learner
from perceptron_model.training.models import FixedModel

from ..slips.method import Method, labels
from ..slips.worked_solution import listed, work_sample
from .dut import Dut, ObservedStep, observed_steps
from .history import Event, Feed, Load, Read, raw_inputs
from .verdict import FLAG, Fault, WrongValue, wrong_value

DATA = "the run on the data"
SAMPLES_AFTER_FAULT = 1_000
"""After a fault, the design gets this many more samples of the data, to tell slips apart."""


class DutScoreboard(Learner):
    """Runs a user's design beside the bit-exact model, and keeps the first difference in `fault`.

    It is trained like any other perceptron, and always returns the model's answers. `history`
    records the design's inputs and outputs, and `up_to_fault` is the part that leads to the fault.

    The caller sets `check` and `about` to name the current test in messages, and `idle` to the
    number of clocks to wait after each sample.
    """

    def __init__(self, dut: Dut, design: Design, reset_value: Array) -> None:
        super().__init__(design)
        self.dut, self.name, self.batch_size = dut, dut.name, dut.batch_size
        self.check, self.about, self.idle = DATA, "", 0
        self.history: list[Event] = []
        self.fault: Fault | None = None
        self.up_to_fault: list[Event] = []
        self._model, self._reset_value = FixedModel(design), reset_value
        self._in_step = False  # whether the design is being run, and not only the model
        self._learned = 0  # samples since the last load
        self._after_fault = 0  # samples since the fault

    def load(self, weights: Array) -> None:
        self._model.load(weights)
        self._learned = 0
        # If the design cannot load, a run from any weights but its reset value goes to the model
        # alone.
        self._in_step = self.dut.loads or np.array_equal(weights, self._reset_value)
        if self._in_step:
            self.history.append(Load(weights))
            self.dut.load(weights)

    def read(self, *, sums: bool = False) -> Array:
        right = self._model.read(sums=sums)
        if not self._in_step:
            return right
        self.history.append(Read(sums))
        seen = self.dut.read(sums=sums)
        if seen is not None and (self.fault or seen != right.tolist()):
            self.history[-1] = Read(sums, seen)
        if seen is not None and not self.fault:
            differs = np.array(seen, object) != right
            if differs.any():
                unit, j = np.argwhere(differs)[0]
                field = self._of_unit(f"the sum of w{j}" if sums else f"w{j}", unit)
                wrong = WrongValue(
                    field, seen[unit][j], int(right[unit, j]), self.design.weight_format
                )
                place = f"{self._corner}when read after {self._learned:,} samples"
                self._found(wrong_value(self.check, place, wrong))
        return right

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        before = self._model.read().tolist()
        answers = self._model.present(samples, order, learn=learn, pass_length=pass_length)
        order = order[: len(answers.scores)]
        if self.check == DATA and self._after_fault > SAMPLES_AFTER_FAULT:
            self._in_step = False
        # A design that always learns skips the samples that are only to be predicted.
        if self._in_step and (learn or self.dut.predicts):
            right = observed_steps(answers, self.design.predictions(answers.scores), before)
            self._feed(Feed(samples, order, learn, self.idle), before, right)
        if learn:
            self._learned += len(order)
        return answers

    def stopped_by(self, error: CircuitError) -> None:
        """Record the error that stopped the design as its fault, unless it has one already."""
        if not self.fault:
            place = f"On corner values ({self.about}): " if self.about else ""
            self._found(Fault("behaviour", f"{place}{error}", self.check))

    @property
    def _corner(self) -> str:
        """A phrase for error messages that names the corner case under test, or "" if none is."""
        return f"on corner values ({self.about}), " if self.about else ""

    def _found(self, fault: Fault) -> None:
        """Record the design's first fault, and the history that led to it."""
        self.fault, self.up_to_fault = fault, list(self.history)

    def _feed(self, feed: Feed, before: list[list[int]], right: list[ObservedStep]) -> None:
        """Give the design a batch of samples, and compare its answers with the `right` ones."""
        self.history.append(feed)
        seen = self.dut.present(feed.samples, feed.order, learn=feed.learn, idle=feed.idle)
        if len(seen) != len(right):
            raise CircuitError(f"{len(right)} samples got {len(seen)} answers.")
        if not self.fault:
            self._look_for_fault(feed, before, seen, right)
        if self.fault:
            self.history[-1] = replace(feed, seen=seen)
            self._after_fault += len(seen)

    def _look_for_fault(
        self,
        feed: Feed,
        before: list[list[int]],
        seen: list[ObservedStep],
        right: list[ObservedStep],
    ) -> None:
        """Record as the fault the first sample whose answer in `seen` differs from `right`.

        `before` holds the weights at the start of the batch.
        """
        for row in range(len(seen)):
            if found := self._difference(seen[row], right[row]):
                unit, wrong = found
                weights = right[row - 1].weights if row else before
                assert weights
                self._found(self._explained(feed, row, list(weights[unit] or ()), unit, wrong))
                self.up_to_fault[-1] = replace(feed, order=feed.order[: row + 1])
                return

    def _difference(self, seen: ObservedStep, right: ObservedStep) -> tuple[int, WrongValue] | None:
        """Compare a design's outputs for one sample with the right ones. Return None if equal.

        Otherwise return the index of the perceptron at fault (with several classes, each has its
        own), and its first wrong value.
        """
        # The score is compared first and the weights last, so that a cause is blamed before its
        # effects.
        design = self.design
        classes = Format(design.class_bits, 0, signed=False)
        predicted = None if seen.prediction is None else [seen.prediction]
        for field, shown, wanted, form in (
            ("score", seen.scores, right.scores, design.score_format),
            ("corrected", seen.corrected, right.corrected, FLAG),
            ("prediction", predicted, [right.prediction or 0], classes),
            ("overflow", seen.overflow, right.overflow, FLAG),
        ):
            for unit, (a, b) in enumerate(zip(shown or (), wanted or (), strict=False)):
                if a != b:
                    return unit, WrongValue(field, int(a), int(b), form)
        for unit, rows in enumerate(zip(seen.weights or (), right.weights or (), strict=False)):
            for j, (a, b) in enumerate(zip(rows[0] or (), rows[1] or (), strict=False)):
                if a != b:
                    return unit, WrongValue(f"w{j}", a, b, design.weight_format)
        return None

    def _explained(
        self, feed: Feed, row: int, weights: list[int], unit: int, wrong: WrongValue
    ) -> Fault:
        """Describe a wrong value as a fault, with its place and the right value worked out."""
        design, samples, index = self.design, feed.samples, feed.order[row]
        (x,), target = raw_inputs(design, samples, feed.order[[row]]), int(samples.targets[index])
        right = Method.of(design)
        if self.about:
            inputs = design.input_format.quantize(samples.x[index]).tolist()
            place = (
                f"{self._corner}with weights {listed(right, 'w', weights)}, inputs "
                f"{listed(right, 'x', inputs)}, target {target} and learn {feed.learn:d}"
            )
        elif feed.learn:
            place = f"at pass {(self._learned + row) // len(samples) + 1}, sample {index + 1}"
        else:
            place = f"when only predicting sample {index + 1}"
        y = labels(target, design.responses)[unit]
        field = "class" if wrong.field == "prediction" and design.responses > 1 else wrong.field
        working = work_sample(right, weights, x, y, field, learn=feed.learn)
        named = wrong._replace(field=self._of_unit(wrong.field, unit))
        return wrong_value(self.check, place, named, working)

    def _of_unit(self, field: str, unit: int) -> str:
        """Name an output: "score", or "score of response unit 2" if there are several.

        A response unit is the perceptron of one class. `unit` is its index, from 0.
        """
        if self.design.responses == 1 or field == "prediction":
            return field
        return f"{field} of response unit {unit + 1}"
