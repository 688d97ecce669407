"""The result of `perceptron size`, which finds the narrowest fixed-point formats for some data.

It also covers formats a few bits wider or narrower, and formats that are proved to converge.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from perceptron_model.formats import Format
from perceptron_model.theory.points import Points
from perceptron_model.training.job import Job
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.cosim.remedy import exact_fraction_bits, holding, start_fraction_bits

from ..planning.growing import may_grow
from .separability import Finding
from .trials import Formats, Goal, Target, Trial


@dataclass(frozen=True)
class Guarantee:
    """An input and a weight format in which training is proved to converge.

    It takes at most `bound` corrections, in any order of the samples.
    """

    input_format: Format
    weight_format: Format
    bound: float


@dataclass(frozen=True, eq=False)
class Sizing:
    """The result of `perceptron size`, a search for the narrowest fixed-point formats.

    `best` has the input and weight formats with the fewest bits that met `goal`, such as
    converging. `grid` shows how nearby formats did, with a row per input format and a column per
    weight format. `confirmed` compares the circuit's run in the best formats with floating point.
    If an FPGA board was named, `costs` has the chip area and speed of each pair of formats that
    fits it.
    """

    goal: Goal
    best: Trial
    tried: int
    grid: tuple[tuple[Trial, ...], ...] = field(repr=False)
    confirmed: Comparison = field(repr=False)
    guarantee: Guarantee | None
    costs: dict[Formats, dict[str, Any]] = field(repr=False)

    @property
    def input_format(self) -> Format:
        """The fixed-point format that the search recommends for the inputs."""
        return self.best.input_format

    @property
    def weight_format(self) -> Format:
        """The fixed-point format that the search recommends for the weights."""
        return self.best.weight_format

    def summary(self) -> dict[str, Any]:
        """Return the result as a dict, which `perceptron size --json` prints."""
        test, sure = self.confirmed.hardware.test, self.guarantee
        grid = []
        for trial, cost in self._cells():
            grid.append(_formats(trial) | {"met": trial.met, "figure": trial.figure, "cost": cost})
        return {
            **_formats(self.best),
            "bits": self.best.bits,
            "goal": self.goal,
            "tried": self.tried,
            "confirmed": self.confirmed.hardware.summary(),
            **(test.summary() if test else {}),
            "guarantee": _formats(sure) | {"bound": sure.bound} if sure else None,
            "grid": grid,
        }

    def to_pandas(self) -> Any:
        """Return a DataFrame that shows how each pair of formats near the best one did.

        If an FPGA board was named, a row also has that pair's chip area and speed.
        """
        import pandas as pd

        rows = []
        for trial, cost in self._cells():
            result = {"bits": trial.bits, "met": trial.met, "figure": trial.figure}
            rows.append(_formats(trial) | result | {"best": trial == self.best} | (cost or {}))
        return pd.DataFrame(rows)

    def _cells(self) -> list[tuple[Trial, dict[str, Any] | None]]:
        """List the result for each pair of formats in `grid`, with its FPGA cost or None."""
        trials = [trial for row in self.grid for trial in row]
        return [(t, self.costs.get((t.input_format, t.weight_format))) for t in trials]


def _formats(pair: Trial | Guarantee) -> dict[str, Any]:
    return {"input_format": str(pair.input_format), "weight_format": str(pair.weight_format)}


def _neighbours(form: Format, around: int, least: int, most: int) -> list[Format]:
    """List the formats up to `around` bits narrower and wider than `form`.

    Each has from `least` to `most` bits. Wider ones gain fraction bits. Narrower ones lose fraction
    bits first, and then integer bits.
    """
    widths = range(max(form.bits - around, least), min(form.bits + around, most) + 1)
    wholes = [min(form.integer_bits, bits) for bits in widths]
    return [Format(m, bits - m, form.signed) for m, bits in zip(wholes, widths, strict=True)]


def grid_around(target: Target, best: Trial, around: int) -> tuple[tuple[Trial, ...], ...]:
    """Try every input and weight format within `around` bits of `best`, and return the results.

    There is a row for each input format. A format that the user gave is not varied.
    """
    job = target.job
    inputs = _neighbours(best.input_format, around if may_grow(job) else 0, 1, 32)
    weights = _neighbours(best.weight_format, around if "weight_format" in job.chosen else 0, 2, 64)
    trials = iter(target.sweep([(x, w) for x in inputs for w in weights]))
    return tuple(tuple(next(trials) for _ in weights) for _ in inputs)


def guarantee_for(job: Job, input_format: Format) -> Guarantee | None:
    """Find formats in which training is sure to converge in any sample order, or return None.

    The weights get enough fraction bits that no update is rounded. The convergence theorem then
    limits the number of corrections. That limits how large a weight can grow, which gives the
    integer bits.
    """
    rate_bits = exact_fraction_bits(np.array([job.rate]), 16)
    start_bits = start_fraction_bits(job, 16)
    for form in dict.fromkeys([input_format, job.design.input_format]):
        grid = Format(1, max(form.fraction_bits + rate_bits, start_bits))
        # The circuit's rate has to be whole in units of the input grid, or its steps would round.
        raw_rate = grid.nearest(job.rate)
        if not raw_rate or raw_rate % form.one:
            return None
        rate = raw_rate / grid.one
        peak = bound = 0.0
        held = replace(job, design=replace(job.design, input_format=form))
        for response, start in enumerate(job.start_in(grid)):
            margin = Finding.about(Points.of(held, response, rounded=True)).best
            if margin is None:
                break
            start = tuple(grid.value(grid.nearest(value)) for value in start)
            most = math.floor(margin.bound_from(start, rate, job.design.margin))
            growth = rate * margin.growth(rate, job.design.margin)
            reach = math.hypot(*start, growth * math.sqrt(most))
            peak, bound = max(peak, reach), bound + most
        else:
            return Guarantee(form, holding(-peak, peak, grid.fraction_bits), bound)
    return None
