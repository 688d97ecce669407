"""A dut with the bit-exact model beside it. Unlike `Scoreboard`, it goes on after a fault."""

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
from .dut import Dut, ObservedStep, as_seen
from .history import Event, Feed, Load, Read, weighed
from .verdict import Fault
from .wrong_values import FLAG, Wrong, wrong_value

DATA = "the run on the data"
SAMPLES_AFTER_FAULT = 1_000
"""Of the data's run. More would seldom tell one slip from another."""


class DutScoreboard(Learner):
    """Passes all on to the dut, and answers as the model does.

    Until there is a `fault`, that is also what the dut showed. What it cannot do is left out:
    a prediction, or all that follows a load of other weights than it wakes up with.
    """

    def __init__(self, dut: Dut, design: Design, reset_value: Array) -> None:
        super().__init__(design)
        self.dut, self.name, self.batch_size = dut, dut.name, dut.batch_size
        self.check, self.about, self.idle = DATA, "", 0
        self.history: list[Event] = []
        self.fault: Fault | None = None
        self.up_to_fault: list[Event] = []
        self._model, self._wakes_with = FixedModel(design), reset_value
        self._in_step, self._learned, self._after_fault = False, 0, 0

    def load(self, weights: Array) -> None:
        self._model.load(weights)
        self._learned = 0
        self._in_step = self.dut.loads or np.array_equal(weights, self._wakes_with)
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
            for unit, j in np.argwhere(np.array(seen, object) != right)[:1]:
                field = self._of_unit(f"{'the sum of ' * sums}w{j}", unit)
                wrong = Wrong(field, seen[unit][j], int(right[unit, j]), self.design.weight_format)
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
        if self._in_step and (learn or self.dut.predicts):
            right = as_seen(answers, self.design.predictions(answers.scores), before)
            self._feed(Feed(samples, order, learn, self.idle), before, right)
        self._learned += len(order) * learn
        return answers

    def stopped_by(self, error: CircuitError) -> None:
        """The dut can go no further."""
        if not self.fault:
            place = f"On corner values ({self.about}): " if self.about else ""
            self._found(Fault("behaviour", f"{place}{error}", self.check))

    @property
    def _corner(self) -> str:
        return f"on corner values ({self.about}), " if self.about else ""

    def _found(self, fault: Fault) -> None:
        self.fault, self.up_to_fault = fault, list(self.history)

    def _feed(self, feed: Feed, before: list[list[int]], right: list[ObservedStep]) -> None:
        self.history.append(feed)
        seen = self.dut.present(feed.samples, feed.order, learn=feed.learn, idle=feed.idle)
        if len(seen) != len(right):
            raise CircuitError(f"{len(right)} samples got {len(seen)} answers.")
        for row in range(0 if self.fault else len(seen)):
            if found := self._difference(seen[row], right[row]):
                weights = right[row - 1].weights if row else before
                assert weights
                self._found(self._explained(feed, row, list(weights[found[0]] or ()), *found))
                self.up_to_fault[-1] = replace(feed, order=feed.order[: row + 1])
                break
        if self.fault:
            self.history[-1] = replace(feed, seen=seen)
            self._after_fault += len(seen)

    def _difference(self, seen: ObservedStep, right: ObservedStep) -> tuple[int, Wrong] | None:
        """The response unit and the field, taking the fields nearest to the cause first."""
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
                    return unit, Wrong(field, int(a), int(b), form)
        for unit, rows in enumerate(zip(seen.weights or (), right.weights or (), strict=False)):
            for j, (a, b) in enumerate(zip(rows[0] or (), rows[1] or (), strict=False)):
                if a != b:
                    return unit, Wrong(f"w{j}", a, b, design.weight_format)
        return None

    def _explained(
        self, feed: Feed, row: int, weights: list[int], unit: int, wrong: Wrong
    ) -> Fault:
        design, samples, index = self.design, feed.samples, feed.order[row]
        (x,), target = weighed(design, samples, feed.order[[row]]), int(samples.targets[index])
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
        if self.design.responses == 1 or field == "prediction":
            return field
        return f"{field} of response unit {unit + 1}"
