"""Picks a limited number of moments, called frames, from a run, so that any run can be drawn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.theory.points import Points
from perceptron_model.trace import Corrections
from perceptron_model.training.job import Job
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from ..wording.notation import real

MOST_BARS = 200
AROUND_DIFFERENCE = 8
LEAST_MOVE = 0.004
"""The share of a drawing's width that is about one pixel."""
MOST_STRETCH = 8
"""How many times wider than high the samples may lie, or the reverse, on equal axes."""


@dataclass(frozen=True)
class Side:
    """One run's weights and scores at each moment (frame) that is drawn of its training.

    These arrays have an entry for each frame. `corrected` says whether the weights were corrected
    then, and only in that case is the entry in `scores` valid. `made` counts the corrections so
    far. `raw_before` and `raw_after` are the weights as stored: fixed-point integers, or floats.

    `mistakes` holds the heights of a bar chart of corrections per pass. A bar may be the mean of
    several passes.
    """

    run: Run
    corrected: Array
    overflows: Array
    made: Array
    scores: Array
    raw_before: Array
    raw_after: Array
    mistakes: Array

    @property
    def before(self) -> Array:
        return real(self.raw_before, self.run.weight_format)

    @property
    def after(self) -> Array:
        return real(self.raw_after, self.run.weight_format)


@dataclass(frozen=True)
class Timeline:
    """The moments to draw from the training of one class's perceptron: its frames.

    The first frame is the start, and each later one is a correction. `sides` holds the state of one
    run, or of two that are compared. For each frame, `steps` counts the samples presented before it
    and `rows` is its sample's index; both are -1 at the start. `parting` is the frame at which two
    runs first differ, if that happened in this perceptron.
    """

    job: Job
    response: int
    points: Points
    steps: Array
    rows: Array
    sides: tuple[Side, ...]
    parting: int | None
    passes_a_bar: int

    @property
    def passes(self) -> Array:
        """For each moment that is drawn, the number of its pass over the data, from 1."""
        return np.asarray(self.steps // len(self.points) + 1)

    def seen_by(self, side: Side) -> Points:
        """Return the samples as the run `side` used them: rounded if it ran in fixed point."""
        return self.held if side.run.weight_format else self.points

    @cached_property
    def held(self) -> Points:
        """The samples, rounded to the input format."""
        return Points.of(self.job, self.response, rounded=True)

    @property
    def planar(self) -> bool:
        """Whether the samples have so few inputs that they can be drawn in a plane."""
        return bool(self.points.x.shape[1] <= 2)


def runs_of(result: Run | Comparison) -> list[Run]:
    """List the one or two runs in a result. Refuse a run that did not record its corrections."""
    runs = [result] if isinstance(result, Run) else [result.hardware, result.software]
    if any(run.trace is None for run in runs):
        raise InputError("There is no trace to draw from. Run again with trace=True.")
    return runs


def units_shown(result: Run | Comparison, most: int) -> list[int]:
    """Choose up to `most` classes whose perceptrons to draw, and return their indices.

    If two compared runs differ, the class in which they first do is listed first.
    """
    found = result.first_difference if isinstance(result, Comparison) else None
    every = range(runs_of(result)[0].job.design.responses)
    return list(dict.fromkeys([found.response if found else 0, *every]))[:most]


def timeline_of(result: Run | Comparison, response: int, frames: int) -> Timeline:
    """Pick about `frames` corrections to draw, from the perceptron at index `response`.

    If there are more, it keeps the first ones, those near where two compared runs first differ, and
    an even spread of the rest.
    """
    runs = runs_of(result)
    job = runs[0].job
    found = result.first_difference if isinstance(result, Comparison) else None
    parting = found.step if found and found.response == response else None
    chosen = {-1: -1}
    for run in runs:
        chosen |= _choose(run, response, frames // (len(runs) if found else 1), parting)
    steps = np.array(sorted(chosen))
    passes_a_bar = max(1, -(-(max(run.passes for run in runs) - job.first_pass) // MOST_BARS))
    sides = tuple(_side(run, response, steps, passes_a_bar) for run in runs)
    rows = np.array([chosen[step] for step in steps.tolist()])
    frame = None if parting is None else int(np.searchsorted(steps, parting))
    return Timeline(
        job, response, Points.of(job, response), steps, rows, sides, frame, passes_a_bar
    )


def _parts(run: Run, response: int) -> Iterator[Corrections]:
    """Yield the recorded corrections of the perceptron at index `response`, in batches."""
    assert run.trace is not None
    for part in run.trace:
        own = part if run.job.design.responses == 1 else part[part.responses == response]
        if len(own):
            yield own


def _choose(run: Run, response: int, most: int, parting: int | None) -> dict[int, int]:
    """Choose about `most` of one perceptron's corrections to draw, as {step: sample index}.

    A step is the number of samples presented so far. `parting` is the step at which two compared
    runs first differ, and the corrections near it are added.
    """
    total = before_parting = 0
    for part in _parts(run, response):
        total += len(part)
        before_parting += int(np.searchsorted(part.steps, parting or 0))
    wanted = np.arange(min(total, most if total <= most else most // 3))
    if total > most:
        wanted = np.union1d(wanted, np.linspace(len(wanted), total - 1, most - len(wanted)).round())
    if parting is not None:
        near = min(AROUND_DIFFERENCE, most // 4)
        wanted = np.union1d(wanted, np.arange(before_parting - near, before_parting + near + 1))
    chosen: dict[int, int] = {}
    first = 0
    for part in _parts(run, response):
        here = wanted[(wanted >= first) & (wanted < first + len(part))].astype(np.int64) - first
        chosen |= zip(part.steps[here].tolist(), (part.samples[here] - 1).tolist(), strict=True)
        first += len(part)
    return chosen


def _side(run: Run, response: int, steps: Array, passes_a_bar: int) -> Side:
    """Collect one perceptron's weights, scores and correction counts at chosen moments of a run.

    Each of `steps` gives a moment, as the number of samples presented before it. For a bar chart,
    the corrections are also averaged over every `passes_a_bar` passes.
    """
    job = run.job
    start = job.raw_first_weights() if run.weight_format else np.array(job.first_weights, float)
    before = np.tile(start[response], (len(steps), 1))
    after, made = before.copy(), np.zeros(len(steps), np.int64)
    corrected, overflows = np.zeros(len(steps), bool), np.zeros(len(steps), bool)
    scores = np.zeros(len(steps))
    passes = np.arange(0, run.passes - job.first_pass, passes_a_bar)
    mistakes = np.zeros(len(passes))
    for part in _parts(run, response):
        earlier, through = (np.searchsorted(part.steps, steps, side) for side in ("left", "right"))
        before[earlier > 0] = part.weights[earlier[earlier > 0] - 1]
        after[through > 0] = part.weights[through[through > 0] - 1]
        made += through
        hit = through > earlier
        scores[hit] = real(part.scores[earlier[hit]], run.score_format)
        corrected[hit], overflows[hit] = True, part.overflows[earlier[hit]]
        bars = (part.passes - 1 - job.first_pass) // passes_a_bar
        mistakes += np.bincount(bars, minlength=len(mistakes))
    mistakes /= np.diff(np.append(passes, run.passes - job.first_pass))
    return Side(run, corrected, overflows, made, scores, before, after, mistakes)


def spread(count: int, most: int, keep: Sequence[int] | Array = ()) -> Array:
    """Return up to `most` evenly spaced indices below `count`, plus the indices in `keep`."""
    even = np.linspace(0, count - 1, min(count, most)).round()
    return np.union1d(even, keep).astype(np.int64)


def flat(points: Points) -> Array:
    """Return samples of one or two inputs as points in a plane."""
    return np.pad(points.x, ((0, 0), (0, 2 - points.x.shape[1])))


def frame_round(*sets: Points) -> Array:
    """Return the left, right, bottom and top of a frame that holds all of these samples."""
    xy = np.vstack([flat(points) for points in sets])
    low, high = xy.min(axis=0), xy.max(axis=0)
    near = np.maximum(low, -high) <= high - low  # then the origin is worth showing too
    low, high = np.where(near, np.minimum(low, 0), low), np.where(near, np.maximum(high, 0), high)
    room = np.where(high > low, (high - low) * 0.2, np.maximum(1.0, np.abs(high) * 0.1))
    return np.column_stack([low - room, high + room]).ravel()


def visibly_moved(given: Points, held: Points) -> Array:
    """Say for each sample whether rounding moved it far enough for a drawing to show."""
    spans = np.ptp(np.vstack([given.x, held.x]), axis=0)
    return np.asarray((np.abs(held.x - given.x) > LEAST_MOVE * spans).any(axis=1))


def suits_equal_axes(box: Array) -> bool:
    """Say whether the rectangle `box` is square enough to use the same scale on both axes."""
    across, up = np.diff(box)[::2]
    return bool(max(across, up) <= MOST_STRETCH * min(across, up))
