"""Known mistakes (slips) in the learning rule. Each one's docstring is shown to students."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, ClassVar, Self

from .method import Memory, Method, Number, Row, Step


@dataclass(frozen=True)
class Slip(Method):
    """The base class of the known mistakes: each is the perceptron algorithm with one part wrong.

    A subclass may have dataclass fields that say exactly how it is wrong, such as how many bits a
    too narrow score has. Each choice of their values is a *variant* of the mistake.
    """

    in_fixed_point_only: ClassVar[bool] = False
    in_hardware_only: ClassVar[bool] = False

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        """Return the ways to make this mistake, as the values to try for each dataclass field.

        For example, a score that is too narrow gives a list of widths under "bits". An empty list
        means that the mistake cannot be made in the correct algorithm `right`.
        """
        return {}

    @classmethod
    def variants(cls, right: Method) -> Iterator[Self]:
        """Yield each version of this mistake: one for each combination of its fields' values."""
        choices = cls.choices(right)
        for values in product(*choices.values()):
            chosen = dict(zip(choices, values, strict=True))
            yield cls(right.rule, right.arithmetic, right.score_bits, right.pass_length, **chosen)

    @property
    def lesson(self) -> str:
        """The text that tells a student what went wrong, and what to do instead."""
        return " ".join((type(self).__doc__ or "").split())


@dataclass(frozen=True)
class Tie(Slip):
    """A score exactly on the boundary is treated by another tie rule than the one asked for."""

    name = "tie"
    corrected_labels: tuple[int, ...] = ()
    zero_predicts: int = 0

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {"corrected_labels": [(1, -1), (-1,), (1,), ()], "zero_predicts": [0, 1]}

    def corrects(self, y: int, score: Number) -> bool:
        if y * self.arithmetic.real_score(score) == self.rule.margin:
            return y in self.corrected_labels
        return super().corrects(y, score)

    def predicts(self, scores: Row) -> int:
        return self.zero_predicts if list(scores) == [0] else super().predicts(scores)

    @property
    def lesson(self) -> str:
        where = "exactly on the margin" if self.rule.margin else "of exactly 0"
        asked = {
            "mistake": "is always corrected",
            "positive": "counts as positive, so only a negative sample is corrected",
            "negative": "counts as negative, so only a positive sample is corrected",
        }[self.rule.tie]
        return f"{super().lesson} Here a score {where} {asked}."


class BiasNotUpdated(Slip):
    """The bias is never corrected. It is a weight like the others, whose input is always 1."""

    name = "bias-not-updated"

    def update_bias(self, bias: Number, y: int) -> tuple[Number, bool]:
        return bias, False


class BiasNotInScore(Slip):
    """The bias is left out of the score. Add it to the sum of the products."""

    name = "bias-not-in-score"

    def score(self, weights: Row, x: Row) -> Number:
        return super().score([0, *weights[1:]], x)


class BiasSubtracted(Slip):
    """The bias is subtracted from the score, as a threshold would be. Here it is added."""

    name = "bias-subtracted"

    def score(self, weights: Row, x: Row) -> Number:
        return super().score([-weights[0], *weights[1:]], x)


class BiasReversed(Slip):
    """The bias moves the wrong way, as a threshold would. It rises for a positive sample."""

    name = "bias-reversed"

    def update_bias(self, bias: Number, y: int) -> tuple[Number, bool]:
        return super().update_bias(bias, -y)


class BiasWithoutRate(Slip):
    """The bias moves by 1 at each correction. Like every weight's, its step includes the rate."""

    name = "bias-without-rate"

    def update_bias(self, bias: Number, y: int) -> tuple[Number, bool]:
        return _at_rate_one(self).update_bias(bias, y)


class BiasLearns(Slip):
    """The bias is corrected, though this perceptron has none. It must stay 0."""

    name = "bias-learns"

    @cached_property
    def bias_input(self) -> int:
        return self.one


class ReversedSign(Slip):
    """Corrections go the wrong way. Add the step for a positive sample, and subtract it for a
    negative one."""

    name = "reversed-sign"

    def change(self, x: Number, y: int) -> Number:
        return super().change(x, -y)


class AlwaysAdds(Slip):
    """The step is added whatever the label. For a negative sample it must be subtracted."""

    name = "always-adds"

    def change(self, x: Number, y: int) -> Number:
        return super().change(x, 1)


@dataclass(frozen=True)
class ZeroOneLabels(Slip):
    """The labels 0 and 1 are used as y, so a negative sample never moves the weights. In the rule,
    its y is -1."""

    name = "zero-one-labels"
    negatives_corrected: bool | None = None  # y * score is 0 for them: always a tie

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {"negatives_corrected": [None, True, False]}

    def corrects(self, y: int, score: Number) -> bool:
        if y < 0 and self.negatives_corrected is not None:
            return self.negatives_corrected
        return super().corrects(y, score)

    def change(self, x: Number, y: int) -> Number:
        return super().change(x, max(y, 0))


class DoubleStep(Slip):
    """Each step is twice too large. With labels of +1 and -1, target - output is 2 or -2. The rule
    multiplies by y alone."""

    name = "double-step"

    def change(self, x: Number, y: int) -> Number:
        return 2 * super().change(x, y)


class RateIgnored(Slip):
    """The inputs are added as they are. Each must be multiplied by the rate first."""

    name = "rate-ignored"

    def change(self, x: Number, y: int) -> Number:
        return _at_rate_one(self).change(x, y)


class InputIgnored(Slip):
    """Every weight moves by the same amount. Each weight's step is the rate times its own input."""

    name = "input-ignored"

    def change(self, x: Number, y: int) -> Number:
        return super().change(self.one, y)


class MarginIgnored(Slip):
    """Only mistakes are corrected. With a margin, so is a sample that is right by too little."""

    name = "margin-ignored"

    def corrects(self, y: int, score: Number) -> bool:
        return replace(self.rule, margin=0).corrects(y, score)


class AlwaysCorrects(Slip):
    """Every sample is corrected. One that is already right must leave the weights alone."""

    name = "always-corrects"

    def corrects(self, y: int, score: Number) -> bool:
        return True


class StaleWeights(Slip):
    """A sample is scored with the weights from before the last sample's correction. Each
    correction must be in place before the next score."""

    name = "stale-weights"

    def step(self, weights: Row, x: Row, y: int, learn: bool, memory: Memory) -> Step:
        earlier, memory["weights"] = memory.get("weights", weights), weights
        return self.decide(self.score(earlier, x), weights, x, y, learn)


@dataclass(frozen=True)
class StalePrediction(Slip):
    """The prediction is a clock late: it is that of the sample before. It must come from the same
    score that decides on the correction."""

    name = "stale-prediction"
    after_correction: bool = False  # the earlier sample was scored again, in a clock without one

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {"after_correction": [False, True]}

    def step(self, weights: Row, x: Row, y: int, learn: bool, memory: Memory) -> Step:
        step, late = super().step(weights, x, y, learn, memory), memory.get("score")
        memory["score"] = self.score(step.weights, x) if self.after_correction else step.score
        return step._replace(deciding_score=late)


@dataclass(frozen=True)
class NeverLearns(Slip):
    """The weights never change. Each mistake must correct them, and from zero weights the first
    sample's score is exactly 0."""

    name = "never-learns"
    flags_mistakes: bool = False

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        return {"flags_mistakes": [False, True]}

    def decide(self, score: Number, weights: Row, x: Row, y: int, learn: bool) -> Step:
        corrected = self.flags_mistakes and learn and self.corrects(y, score)
        return Step(score, corrected, weights, False, score)


@dataclass(frozen=True)
class OncePerPass(Slip):
    """The weights are updated only once in a pass. They must be corrected after each mistake,
    before the next sample is scored."""

    name = "once-per-pass"
    takes: str = "all mistakes"

    @classmethod
    def choices(cls, right: Method) -> dict[str, Sequence[Any]]:
        ways = ["all mistakes", "first mistake", "last sample"]
        return {"takes": ways if right.pass_length else []}

    def step(self, weights: Row, x: Row, y: int, learn: bool, memory: Memory) -> Step:
        position = memory.get("learned", 0) % self.pass_length
        memory["learned"] = memory.get("learned", 0) + learn
        if position == 0:
            memory["start"] = memory["sum"] = weights
        score, is_last = self.score(weights, x), position == self.pass_length - 1
        if self.takes == "first mistake":
            return self.decide(score, weights, x, y, learn and weights == memory["start"])
        if self.takes == "last sample":
            return self.decide(score, weights, x, y, learn and is_last)
        step = self.decide(score, memory["sum"], x, y, learn)
        memory["sum"] = step.weights
        return step if is_last and learn else step._replace(weights=weights)


class LearnsWhilePredicting(Slip):
    """A sample that was only to be predicted is learned too. It must leave the weights alone."""

    name = "learns-while-predicting"

    def decide(self, score: Number, weights: Row, x: Row, y: int, learn: bool) -> Step:
        return super().decide(score, weights, x, y, learn=bool(y))


class LastOfEqualScores(Slip):
    """Of the classes with equal highest scores, the last answers. It should be the first."""

    name = "last-of-equal-scores"

    def predicts(self, scores: Row) -> int:
        if len(scores) == 1:
            return super().predicts(scores)
        return len(scores) - 1 - super().predicts(scores[::-1])


def _at_rate_one(method: Method) -> Method:
    """Return the correct algorithm, but with a learning rate of 1."""
    one = method.arithmetic.weight_format.one if method.is_fixed_point else 1
    return Method(method.rule, replace(method.arithmetic, rate=one))
