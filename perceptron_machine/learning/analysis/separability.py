"""Whether a line separates the data, and how many corrections it can take to find one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.theory.bounds import Margin, best_margin, margin_of, unit_margin
from perceptron_model.theory.points import Points
from perceptron_model.theory.separation import Certificate, separate
from perceptron_model.training.job import Job, exact_weights
from perceptron_model.training.learner import Learner
from perceptron_model.training.models import FixedModel, FloatModel
from perceptron_model.training.passes import Training
from perceptron_model.training.scoring import unsettled

from ..planning.settings import parse_numbers
from .diagnosis import exact_steps


@dataclass(frozen=True, eq=False)
class Finding:
    """Whether a line separates one class's samples from the rest.

    If so, `best` is the line with the widest margin. If not, `certificate` is the proof.
    """

    points: Points = field(repr=False)
    certificate: Certificate | None
    best: Margin | None

    @classmethod
    def about(cls, points: Points) -> Finding:
        found = separate(points)
        if isinstance(found, Certificate):
            return cls(points, found, None)
        return cls(points, None, best_margin(points, found))

    @property
    def separable(self) -> bool:
        return self.certificate is None


@dataclass(frozen=True)
class Made:
    """How many corrections training made to one class's weights, and whether it converged.

    `exact` means that no start weight, rate or update was rounded, and no weight overflowed. The
    convergence theorem's limit on corrections holds only then.
    """

    corrections: int
    converged: bool
    exact: bool = True


@dataclass(frozen=True, eq=False)
class UnitAnalysis:
    """The analysis of one class against the rest.

    `given` and `rounded` say whether the samples are separable before and after rounding to the
    input format. `software` and `hardware` count the corrections in floating and fixed point.
    `line` is the margin of a line that the user gave. `normalized` is the margin δ with every
    sample scaled to length 1, as some textbooks state the convergence theorem.
    """

    given: Finding
    rounded: Finding
    line: Margin | None
    normalized: Margin | None
    software: Made
    hardware: Made

    @property
    def measured(self) -> Margin | None:
        """The margin to report: that of a line the user gave, or else the widest possible."""
        return self.line or self.given.best


@dataclass(frozen=True, eq=False)
class Analysis:
    """The result of `perceptron analyze`: whether a line separates the data, and how easily.

    `units` has an analysis of each class against the rest, or just one if there are two classes.
    `margin` is the smallest of their margins. `bound` is the most corrections that training can
    need in all, by the perceptron convergence theorem.
    """

    job: Job = field(repr=False)
    units: tuple[UnitAnalysis, ...]

    @property
    def separable(self) -> bool:
        """Whether a line separates each class from the rest, before any rounding."""
        return all(unit.given.separable for unit in self.units)

    @property
    def margin(self) -> float | None:
        """The smallest margin of any class, or None if no line separates some class.

        If the user gave a dividing line to measure, it is the margin of that line.
        """
        return self._figures([unit.measured for unit in self.units])["margin"]

    @property
    def radius(self) -> float:
        """The length of the longest sample, counting the constant input 1 for the bias."""
        return float(np.linalg.norm(self.units[0].given.points.signed, axis=1).max())

    @property
    def bound(self) -> float | None:
        """The most corrections that learning can take from the start weights, in any order."""
        return self._figures([unit.measured for unit in self.units])["bound"]

    def _figures(self, margins: Sequence[Margin | None], first: int = 0) -> dict[str, float | None]:
        """Return the smallest of `margins`, and the convergence theorem's limit on corrections.

        `margins` has an entry for each class, from the class at index `first` on. The limit is the
        total for those classes.
        """
        known = [margin for margin in margins if margin]
        if len(known) < len(margins):
            return {"margin": None, "bound": None}
        least, starts = min(margin.margin for margin in known), self.job.first_weights[first:]
        if least <= 0:
            return {"margin": least, "bound": None}
        rule = self.job.rate, self.job.design.margin
        bounds = (m.bound_from(w, *rule) for m, w in zip(known, starts, strict=False))
        return {"margin": least, "bound": sum(bounds)}

    def summary(self) -> dict[str, Any]:
        """Return the analysis as a dict, which `perceptron analyze --json` prints."""
        units = [self._unit_summary(k, unit) for k, unit in enumerate(self.units)]
        common = {
            "separable": self.separable,
            "margin": self.margin,
            "radius": self.radius,
            "bound": self.bound,
            "corrections": sum(unit.software.corrections for unit in self.units),
            "input_format": str(self.job.design.input_format),
        }
        return common | (units[0] if len(units) == 1 else {"units": units})

    def _unit_summary(self, response: int, unit: UnitAnalysis) -> dict[str, Any]:
        def side(finding: Finding, margin: Margin | None, made: Made) -> dict[str, Any]:
            proof = finding.certificate
            return {
                "separable": finding.separable,
                **self._figures([margin], response),
                "line": margin and margin.line,
                "certificate": proof and proof.summary(),
                "corrections": made.corrections,
                "converged": made.converged,
            }

        classes, other = self.job.samples.classes, unit.normalized
        return {
            "class": classes[response if len(self.units) > 1 else 1],
            **side(unit.given, unit.measured, unit.software),
            "best": self._figures([unit.given.best], response),
            "rounded": side(unit.rounded, unit.rounded.best, unit.hardware)
            | {"bound_holds": unit.hardware.exact},
            "normalized": other
            and {"delta": other.margin, "bound": self._figures([other], response)["bound"]},
        }


def analysis_of(
    job: Job, line: str | Sequence[float] | None = None, normalized: bool = False
) -> Analysis:
    """Analyse each class against the rest: separability, margin, and the corrections made.

    `line` is the weights of a user's own line, to measure too. `normalized` adds the margin with
    every sample scaled to length 1.
    """
    design, weights = job.design, None if line is None else _weights_of(line, job)
    software, hardware = _made(job, FloatModel(design, job.rate)), _made(job, FixedModel(design))
    units = []
    for response in range(design.responses):
        points, held = Points.of(job, response), Points.of(job, response, rounded=True)
        given = Finding.about(points)
        rounded = given if np.array_equal(points.x, held.x) else Finding.about(held)
        own = None if weights is None else margin_of(points, weights)
        other, measured = None, own or given.best
        if normalized and measured and measured.margin > 0:
            other = unit_margin(points, measured.line, best=own is None)
        units.append(
            UnitAnalysis(given, rounded, own, other, software[response], hardware[response])
        )
    return Analysis(job, tuple(units))


def _weights_of(line: str | Sequence[float], job: Job) -> list[Fraction]:
    """Parse and check the weights of a dividing line that the user gave, bias first.

    If the job scales its inputs, the weights are converted to apply to the scaled inputs.
    """
    design, weights = job.design, parse_numbers(line, "`line`")
    if design.responses > 1:
        raise InputError("`line` parts two classes. Name one of them with `positive`.")
    if len(weights) != design.features + 1 or not any(weights):
        raise InputError(
            f"`line` needs {design.features + 1} weights, not all 0: the bias, then one for each "
            f"of the {design.features} inputs."
        )
    if scaling := job.weights_scaling:
        if design.no_bias:
            raise InputError("`line` cannot go with both `scale` and `no_bias`. Leave one out.")
        weights = list(map(Fraction, scaling.weights_of(np.array(weights, dtype=np.float64))))
    if design.no_bias and weights[0]:
        raise InputError("With `no_bias` a line passes through the origin. Begin `line` with 0.")
    return weights


def _made(job: Job, model: Learner) -> list[Made]:
    """Train `model`, and count the corrections that it made to each class's weights."""
    training = Training(job, model)
    counts, overflows = np.zeros((2, job.design.responses), dtype=np.int64)
    for batch in training:
        counts += batch.answers.corrected.sum(axis=0)
        overflows += batch.answers.overflow.sum(axis=0)
    wrong, unrounded = unsettled(model, job.samples), model.floating or _nothing_rounded(job)
    return [
        Made(count, k not in wrong, unrounded and not overflows[k])
        for k, count in enumerate(counts.tolist())
    ]


def _nothing_rounded(job: Job) -> bool:
    """Say whether the weight format holds the start weights, the rate and every update exactly."""
    form, start = job.design.weight_format, job.first_weights
    held = exact_weights(job.raw_first_weights(), form) == start
    # From a zero start the rate may be rounded, as it then only scales all the weights alike.
    same_rate = form.value(job.design.rate) == job.rate or not any(map(any, start))
    return held and same_rate and exact_steps(job, Points.of(job, rounded=True))
