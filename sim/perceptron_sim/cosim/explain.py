"""Explains why a circuit and the floating-point model first decided differently.

Up to that sample, both made the same corrections. From those we can work out the score that exact
arithmetic would give. Each side's error from that score is then split into causes, such as rounded
inputs or overflow. The parts add up exactly to the gap between the two scores.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from perceptron_model.formats import Array
from perceptron_model.theory.exact import fractions, weighted_sum
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import Training

Cause = Literal["input-rounding", "input-clipping", "step-rounding", "overflow", "float-rounding"]
NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Difference:
    """The first sample on which the circuit and the floating-point model disagree in training.

    One of them corrected its weights on this sample, and the other did not.
    """

    step: int  # how many samples were presented before this one
    pass_number: int  # from 1
    sample: int  # from 1
    response: int  # which class's perceptron differed, from 0
    hardware_corrected: bool
    agreed: int  # how many corrections were made before this sample
    hardware_score: Fraction
    software_score: float


@dataclass(frozen=True)
class Blame:
    """The weight that did most to make the circuit's score differ from floating point's.

    It also records where in the training that weight's error began.
    """

    weight: int
    share: Fraction  # how far it moved the score
    pass_number: int  # this and `sample` are 0 if the error began in the start weights
    sample: int
    wanted: Fraction  # what an input, an update or a weight should have been there
    got: Fraction  # what it became instead


@dataclass(frozen=True)
class Explanation:
    """The reason why the circuit's score and the float model's differ, at the first difference.

    `parts` gives each cause's share of the circuit's score minus the float model's. `exact_score`
    is the score with no rounding at all. `blame` is None if the cause is the float model's own
    rounding.
    """

    cause: Cause
    exact_score: Fraction
    parts: dict[Cause, Fraction]
    blame: Blame | None


def explain(job: Job, difference: Difference) -> Explanation:
    """Explain a difference between the circuit and the floating-point model.

    The gap between their scores is split into causes, such as rounding and overflow, and the cause
    that tipped the decision is named.
    """
    history = _History(job, difference)
    shares, exact_score = history.shares()
    parts = {cause: Fraction(share.sum()) for cause, share in shares.items()}
    # The way in which the circuit's score had to move, to be decided as it was.
    label = int(history.labels[difference.sample - 1])
    toward = -label if difference.hardware_corrected else label
    cause = max(parts, key=lambda name: toward * parts[name])
    parts["float-rounding"] = exact_score - Fraction(difference.software_score)

    if job.design.rule.corrects(label, exact_score) == difference.hardware_corrected:
        return Explanation("float-rounding", exact_score, parts, None)
    weight = int(np.argmax(toward * shares[cause]))
    blame = history.blame(cause, weight, shares[cause][weight])
    return Explanation(cause, exact_score, parts, blame)


class _History:
    """Replays training in software, to find where the errors in one class's weights came from.

    The replay stops at the first sample on which the circuit and floating point disagree.
    """

    # The corrected samples are kept in the order of their first correction, and the sample of the
    # disagreement comes last. Each sample starts with the bias's input.
    def __init__(self, job: Job, difference: Difference) -> None:
        self.job, unit = job, difference.response
        design, samples = job.design, job.samples
        self.labels = samples.labels(unit)
        self.start = fractions(np.array(job.first_weights[unit], dtype=np.float64))
        self.raw_start = self.weights = job.raw_first_weights()[unit].astype(object)
        self.overflows: dict[int, tuple[int, int, int, int]] = {}
        counts, firsts = np.zeros(len(samples), np.int64), np.full(len(samples), NEVER)
        for batch in Training(job, FixedModel(design)):
            made = batch.corrections
            made = made[(made.steps < difference.step) & (made.responses == unit)]
            np.add.at(counts, made.samples - 1, made.labels)
            np.minimum.at(firsts, made.samples - 1, made.steps)
            if made.overflows.any():
                self._note_overflows(made.steps, made.samples - 1, made.weights)
            if len(made):
                self.weights = made.weights[-1].astype(object)
            if batch.first_step + len(batch.order) >= difference.step:
                break
        used = np.argsort(firsts)[: np.count_nonzero(counts)]
        self.rows = np.append(used, difference.sample - 1)
        self.counts = np.append(counts[used], 0)
        self.steps = np.append(firsts[used], difference.step)
        self.given, self.rounded, self.held = self._inputs(self.rows)

    def _inputs(self, rows: Array) -> list[Array]:
        """Return these samples' inputs three ways: as given, rounded, and both rounded
        and clipped.
        """
        design, x = self.job.design, self.job.samples.x[rows]
        form = design.input_format
        given = design.plugboard.respond(x).astype(np.float64) if design.plugboard else x
        rounded, held = design.unclipped_inputs(given), form.real(design.raw_inputs(given))
        tables = given, rounded, held
        return [np.insert(table, 0, design.rule.bias_input, axis=1) for table in tables]

    def _steps(self, held: Array) -> Array:
        """Return the circuit's step, rate * x, for each input in `held`, as fixed-point
        integers.
        """
        design = self.job.design
        raw = (held * design.input_format.one).astype(np.int64)
        wide = design.rate.bit_length() + design.operand_bits > 62
        return np.asarray(design.step(raw.astype(object) if wide else raw))

    def _note_overflows(self, steps: Array, rows: Array, after: Array) -> None:
        """Remember each weight's first overflow: step, sample, the true sum and what was kept."""
        kind = object if self.job.design.weight_format.bits > 61 else np.int64
        before = np.vstack([self.weights.astype(kind), after[:-1].astype(kind)])
        sums = before + self.labels[rows, None] * self._steps(self._inputs(rows)[2])
        lost = sums != after
        for j in np.flatnonzero(lost.any(axis=0)).tolist():
            k = int(lost[:, j].argmax())
            self.overflows.setdefault(j, (steps[k], rows[k], int(sums[k, j]), int(after[k, j])))

    def shares(self) -> tuple[dict[Cause, Array], Fraction]:
        """Return how much each cause of error changed each weight's term of the score.

        The score that exact arithmetic gives is returned too.
        """
        rate, grid = Fraction(self.job.rate), Fraction(1, self.job.design.weight_format.one)
        tables = self.given, self.rounded, self.held
        given, rounded, held = (fractions(table[-1]) for table in tables)
        exact, after_rounding, after_clipping = (
            self.start + rate * weighted_sum(self.counts, table) for table in tables
        )
        unlimited = self.raw_start + self.counts.astype(object) @ self._steps(self.held)
        shares: dict[Cause, Array] = {
            "input-rounding": (after_rounding - exact) * held + exact * (rounded - given),
            "input-clipping": (after_clipping - after_rounding) * held + exact * (held - rounded),
            "step-rounding": (unlimited * grid - after_clipping) * held,
            "overflow": (self.weights - unlimited) * grid * held,
        }
        return shares, Fraction(exact @ given)

    def blame(self, cause: Cause, weight: int, share: Fraction) -> Blame:
        """Return a `Blame` for the first time that this cause, such as overflow, affected this
        weight.
        """
        value = self.job.design.weight_format.value

        def at(step: int, row: int, wanted: Fraction, got: Fraction) -> Blame:
            passes = int(step) // len(self.job.samples) + 1
            return Blame(weight, share, passes, int(row) + 1, wanted, got)

        if cause == "overflow":
            step, row, total, kept = self.overflows[weight]
            return at(step, row, value(total), value(kept))
        tables = self.given, self.rounded, self.held
        given, rounded, held = (fractions(table[:, weight]) for table in tables)
        if cause == "step-rounding":
            if value(self.raw_start[weight]) != self.start[weight]:
                return Blame(weight, share, 0, 0, self.start[weight], value(self.raw_start[weight]))
            wanted = held * Fraction(self.job.rate)
            got = np.array([value(raw) for raw in self._steps(self.held[:, weight])], dtype=object)
            k = int((wanted != got).argmax())
        else:
            k = int((rounded != (given if cause == "input-rounding" else held)).argmax())
            wanted, got = given, rounded if cause == "input-rounding" else held
        return at(self.steps[k], self.rows[k], wanted[k], got[k])
