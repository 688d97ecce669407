"""The catalogue of known mistakes, called *slips*, and the search for those that explain a fault.

A slip is the right `Method` with one part replaced. `of_rule` and `of_bits` hold them.

    right = Method.of(design)                      # or Method.exact(rule, rate), for hand work
    seen = [SampleObservation(x=[1, 3], target=1, before=[[0, 0, 0]], weights=[[0, 1, 3]])]
    which_slip(right, seen).mistake                # 'bias-not-updated'
"""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from . import of_bits, of_rule
from .method import Method, Step
from .observations import (
    Observation,
    Same,
    SampleObservation,
    ScoreObservation,
    UpdateObservation,
    reproduces,
)
from .of_rule import Slip

__all__ = [
    "CATALOGUE",
    "Method",
    "Observation",
    "SampleObservation",
    "ScoreObservation",
    "Slip",
    "SlipFinding",
    "Step",
    "UpdateObservation",
    "reproduces",
    "variants",
    "which_slip",
]

CATALOGUE: tuple[type[Slip], ...] = (
    of_rule.Tie,
    of_rule.BiasNotUpdated,
    of_rule.BiasNotInScore,
    of_rule.BiasSubtracted,
    of_rule.BiasReversed,
    of_rule.BiasWithoutRate,
    of_rule.BiasLearns,
    of_rule.ReversedSign,
    of_rule.AlwaysAdds,
    of_rule.ZeroOneLabels,
    of_rule.DoubleStep,
    of_rule.RateIgnored,
    of_rule.InputIgnored,
    of_rule.MarginIgnored,
    of_rule.AlwaysCorrects,
    of_rule.StaleWeights,
    of_rule.LearnsWhilePredicting,
    of_rule.LastOfEqualScores,
    of_bits.UnsignedInputs,
    of_bits.SignedInputs,
    of_bits.UnsignedWeights,
    of_bits.Wraps,
    of_bits.Saturates,
    of_bits.FormatsIgnored,
    of_bits.OverflowNotFlagged,
    of_bits.Rounding,
    of_bits.NarrowScore,
    of_bits.TruncatedScore,
    of_bits.BiasInputRaw,
)


@dataclass(frozen=True)
class SlipFinding:
    """The known mistakes, such as a reversed sign, that explain a student's wrong answers.

    `fitting` holds each one that would give exactly those answers, and may be empty. `str()` of
    this object is the diagnosis that the student reads.
    """

    is_right: bool
    fitting: tuple[Slip, ...] = ()

    @property
    def names(self) -> list[str]:
        """The names of the known mistakes that give the answers seen, each listed once."""
        return list(dict.fromkeys(slip.name for slip in self.fitting))

    @property
    def mistake(self) -> str | None:
        """The name of the known mistake that gives the answers seen, if exactly one does."""
        return self.names[0] if len(self.names) == 1 else None

    def __str__(self) -> str:
        if self.is_right:
            return "All that was seen is right."
        if not self.fitting:
            return "No known slip gives exactly these values."
        if self.mistake:
            return f"The slip is '{self.mistake}'. {self.fitting[0].lesson}"
        lessons = {slip.name: slip.lesson for slip in self.fitting}
        lines = ["These slips fit equally, and what was seen cannot tell them apart:"]
        lines += [f"  '{name}': {lesson}" for name, lesson in lessons.items()]
        return "\n".join(lines)


def variants(right: Method) -> Iterator[Slip]:
    """Yield every version of every known mistake that could be made in the algorithm `right`."""
    for slip in CATALOGUE:
        if right.is_fixed_point or not slip.in_fixed_point_only:
            yield from slip.variants(right)


def which_slip(
    right: Method, observations: Sequence[Observation], same: Same = operator.eq
) -> SlipFinding:
    """Find the known mistakes that, made in the algorithm `right`, give all the `observations`.

    `same` says whether an observed value matches a calculated one.
    """
    if reproduces(right, observations, same):
        return SlipFinding(is_right=True)
    fitting = (slip for slip in variants(right) if reproduces(slip, observations, same))
    return SlipFinding(is_right=False, fitting=tuple(fitting))
