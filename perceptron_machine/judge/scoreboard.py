"""The scoreboard, which holds observed steps against the model. Every verdict comes from it.

It goes on after the first wrong step, as later ones help to tell which mistake was made.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import add
from typing import Any, NamedTuple

from perceptron_model.design import Design

from .slips import Lessons, fitting_slips
from .slips.method import Memory, Method, Number, Row, kind_of
from .slips.worked_solution import WorkedSolution, work_sample
from .steps import ObservedStep, Values, named_weights, plain
from .verdict import Fault, wrong_value

CAUSES_FIRST = "x", "label", "score", "corrected", "prediction", "error", "w", "overflow"
"""Of several wrong values in one step, the first in this order is blamed."""
KEPT_BEFORE, KEPT_AFTER = 500, 30_000
"""A slip must explain at least KEPT_BEFORE steps ahead of the fault, and KEPT_AFTER after it."""
MAY_DIFFER = (), ("overflow",), ("overflow", "corrected")
"""If no slip explains all that was seen, these flags are left out in turn."""


def in_words(fields: Collection[str]) -> list[str]:
    """Name the kinds of value among some fields, in order, such as "score" and "weights"."""
    kinds, words = set(map(kind_of, fields)), {"x": "inputs", "w": "weights"}
    return [words.get(kind, kind) for kind in CAUSES_FIRST if kind in kinds]


class Reference:
    """A model that is given the same samples as the work under test, and says what is right.

    `weights` has a row for each perceptron, with None for a weight that is not known. Textbooks
    leave the class of a score of 0 open if it counts as a mistake, so only a circuit is held to it.
    """

    def __init__(self, method: Method, weights: Sequence[Row], is_circuit: bool) -> None:
        self._method, self.weights, self._is_circuit = method, list(weights), is_circuit
        self._memories: list[Memory] = [{} for _ in weights]
        self._results: list[dict[str, Any]] = [{} for _ in weights]  # of the latest sample
        self._scores: list[Number] = [None for _ in weights]

    def load(self, step: ObservedStep) -> None:
        """Set the weights that a reset or a load sets in this step."""
        if step.loaded:
            row = self.weights[step.unit]
            self.weights[step.unit] = [step.loaded.get(j, w) for j, w in enumerate(row)]
            self._memories[step.unit], self._results[step.unit] = {}, {}

    def expect(self, step: ObservedStep, key: Values) -> dict[str, Any]:
        """Take one step, and return the right values. Those of an answer `key` go first."""
        unit = step.unit
        if step.is_sample:
            results, self._scores[unit] = {}, None
            if step.x is not None:
                weights, memory = self.weights[unit], self._memories[unit]
                worked = self._method.step(weights, step.x, step.y or 0, step.learn, memory)
                self.weights[unit], self._scores[unit] = worked.weights, worked.deciding_score
                results = {"score": worked.score, "corrected": worked.corrected}
                results["overflow"] = worked.overflow
            elif key.get("corrected") is False:  # so it lies on the side of its own class
                self._scores[unit] = step.y
            self._scores[unit] = plain(key.get("score", self._scores[unit]))
            is_last = unit == len(self.weights) - 1 and None not in self._scores
            self._results[unit] = results | self._decision(step) if is_last else results
        return {**self._results[unit], **named_weights(self.weights[unit]), **key}

    def _decision(self, step: ObservedStep) -> dict[str, Any]:
        """Return the class that the latest scores predict, and the sign of the error in it."""
        if self._scores == [0] and self._method.rule.tie == "mistake" and not self._is_circuit:
            return {field: step.shown.get(field) for field in ("prediction", "error")}
        prediction = self._method.predicts(self._scores)
        if not step.y:
            return {"prediction": prediction}
        error = 0 if prediction == (step.y > 0) else step.y
        is_flag = step.shown.get("error") == 1  # which may just say that there was an error
        return {"prediction": prediction, "error": abs(error) if is_flag else error}


class WrongStep(NamedTuple):
    """A step in which the value `field` is `seen`, and should be `right`.

    `sample` is the step of the sample that the value belongs to, and `before` has the weights that
    it met. They are None for weights that no sample has corrected.
    """

    step: ObservedStep
    field: str
    seen: Any
    right: Number
    sample: ObservedStep | None
    before: Row | None


class Scoreboard:
    """Checks each observed step against the right `method`, starting from the weights `start`.

    After a wrong step it goes on from the weights that were shown, so that an error which is
    carried forward counts once. While some weight is not known, it only takes up those shown.

    Attributes:
        wrong: The wrong steps.
        samples, corrections: How many of each were right.
        skipped: How many samples came while the weights were not known.
        checked, unchecked: The fields that were shown, and that had a right value, or had none.
    """

    def __init__(self, method: Method, start: Sequence[Row], *, is_circuit: bool = True) -> None:
        self.method, self._is_circuit = method, is_circuit
        self._reference = Reference(method, start, is_circuit)
        self.weights = self._reference.weights
        self._sums: list[Row] = [[] for _ in start]
        self._latest: list[Any] = [(None, None) for _ in start]  # sample, and the weights it met
        self.wrong: list[WrongStep] = []
        self.samples = self.corrections = self.skipped = 0
        self.checked, self.unchecked = set[str](), set[str]()
        # The steps kept for the search for slips, in stretches that each begin with the weights.
        self._kept = deque([(list(start), list[ObservedStep]())], maxlen=2)

    @property
    def first(self) -> WrongStep | None:
        return self.wrong[0] if self.wrong else None

    @property
    def has_enough(self) -> bool:
        """Whether a step was wrong, and as many have followed as the search for slips uses."""
        return bool(self.first) and len(self._kept[-1][1]) > KEPT_AFTER

    def check(self, step: ObservedStep, key: Values | None = None) -> WrongStep | None:
        """Check one step, and return what is wrong with it. `key` has an answer key's values."""
        unit, shown = step.unit, step.shown
        if step.is_sample and unit == 0 and not self.first and len(self._kept[-1][1]) > KEPT_BEFORE:
            self._kept.append((list(self.weights), []))
        self._reference.load(step)
        before = self.weights[unit]
        if None in before:
            self._take_up_weights(step)
            return None
        self._keep(step)
        if step.is_sample or step.loaded:
            self._latest[unit] = (step, before) if step.is_sample else (None, None)
        right = self._reference.expect(step, key or {}) | self._add_to_sums(step)
        self.checked |= shown.keys() & right.keys()
        self.unchecked |= shown.keys() - right.keys()
        fields = [field for field, value in shown.items() if right.get(field, value) != value]
        if not fields:
            self.samples += step.is_sample and unit == 0
            self.corrections += step.is_sample and bool(right.get("corrected"))
            return None
        taken = right | {
            field: shown[field] for field in fields if not isinstance(shown[field], str)
        }
        self.weights[unit] = [plain(taken[field]) for field in named_weights(before)]
        field = min(fields, key=lambda field: CAUSES_FIRST.index(kind_of(field)))
        wrong = WrongStep(
            step, field, plain(shown[field]), plain(right[field]), *self._latest[unit]
        )
        self.wrong.append(wrong)
        return wrong

    def check_all(self, steps: Iterable[ObservedStep]) -> None:
        """Check these steps, or as many of them as a verdict needs."""
        for step in steps:
            self.check(step)
            if self.has_enough:
                return

    def _take_up_weights(self, step: ObservedStep) -> None:
        """Note the weights that a step shows, while some are not known."""
        known = named_weights(self.weights[step.unit])
        if step.is_sample and step.learn:
            known = dict.fromkeys(known)
        values = (plain(step.shown.get(field, w)) for field, w in known.items())
        row = [None if isinstance(value, str) else value for value in values]
        self.weights[step.unit], self._sums[step.unit] = row, []
        self.skipped += step.is_sample and step.unit == 0
        self._keep(step._replace(x=None, shown={}, loaded=dict(enumerate(row))))

    def _add_to_sums(self, step: ObservedStep) -> dict[str, Any]:
        """Keep the running sums of a design that averages, and return them if one is read."""
        weights, sums = self.weights[step.unit], self._sums[step.unit]
        if step.is_reset:
            self._sums[step.unit] = [0] * len(weights)
        elif step.is_sample and step.learn:
            self._sums[step.unit] = list(map(add, sums, weights))
        is_read = next(iter(step.shown), "").startswith("sum")
        return named_weights(sums, "sum of w") if is_read else {}

    def _keep(self, step: ObservedStep) -> None:
        if len(self._kept[-1][1]) <= KEPT_AFTER:
            self._kept[-1][1].append(step)

    def slips(self, *, by_hand: bool = False) -> Lessons:
        """Return the known mistakes that give what was seen. Work `by_hand` has no wires."""
        right = replace(self.method, pass_length=self.method.pass_length or self._pass_length())
        for flags in MAY_DIFFER:
            gives = partial(self._gives, left_out=flags)
            if not gives(right) and (found := fitting_slips(right, gives, by_hand)):
                return found
        return {}

    def _pass_length(self) -> int:
        """Return how many different samples were learned if some came again, or else 0."""
        steps = [step for _, steps in self._kept for step in steps if step.learn and not step.unit]
        samples = [(*step.x, step.y) for step in steps if step.x is not None]
        return len(set(samples)) if len(set(samples)) < len(samples) else 0

    def _gives(self, method: Method, left_out: Collection[str]) -> bool:
        """Return whether an algorithm gives all the values that were kept, but those `left_out`."""
        reference = Reference(method, self._kept[0][0], self._is_circuit)
        for step in (step for _, steps in self._kept for step in steps):
            reference.load(step)
            right, shown = reference.expect(step, {}), step.shown.items()
            if any(right.get(f, value) != value for f, value in shown if f not in left_out):
                return False
        return True

    def working(self, field: str) -> WorkedSolution | None:
        """Work out the sample of the first wrong step, as far as the value `field`."""
        assert self.first
        sample, before = self.first.sample, self.first.before
        if sample is None or sample.x is None or before is None:
            return None
        if field == "prediction" and len(self.weights) > 1:
            field = "class"
        return work_sample(self.method, before, sample.x, sample.y, field, learn=sample.learn)

    def fault(self, design: Design, check: str, place: str) -> Fault:
        """Describe a circuit's first wrong step, which the check named `check` found at `place`."""
        assert self.first
        wrong, name = self.first, self.first.field
        if design.responses > 1 and name != "prediction":
            name += f" of response unit {wrong.step.unit + 1}"
        form = {"score": design.score_format, "w": design.weight_format}.get(kind_of(wrong.field))
        fault = wrong_value(check, place, name, wrong.seen, wrong.right, form)
        return replace(fault, working=self.working(wrong.field), clock=wrong.step.place.clock)
