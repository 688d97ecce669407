"""Advice after a poor run: trains again in software with other options, to see which help."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

from perceptron_model.errors import DataWarning, InputError
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel, FloatModel, compiles, products
from perceptron_model.training.passes import train
from perceptron_model.training.run import Run
from perceptron_model.training.saved_model import SavedModel

from ...options import given
from ..planning.jobs import job_for
from .diagnosis import diagnose

FEWEST_SAMPLES = 20
"""A smaller table gets no advice: it is an exercise, in which the failure is the lesson."""
PRODUCTS = 200_000_000
"""The work that one trial may cost, a few tenths of a second. A longer one gets fewer passes."""
CLEARLY_BETTER = 0.02
"""The share of the samples by which standard scaling must beat the other remedies."""
WIDE_SLOWDOWN = 100
"""How many times slower the model is where its numbers are too wide for the compiled loops."""


@dataclass(frozen=True)
class Advice:
    """The result of retraining with other `options`, to suggest to a user after a poor run.

    `errors` is the number of training samples that were still wrong.
    """

    options: dict[str, Any]
    errors: int
    converged: bool


@lru_cache(maxsize=1)  # the terminal and the page both ask
def better_options(run: Run) -> Advice | None:
    """Retrain with more passes, scaling, shuffling or averaging, and return what did best.

    Return None unless that cuts the number of wrong samples by at least a quarter.
    """
    job = run.job
    own_start = job.past or job.design.reset_weights  # a saved model has its scaling and order
    if own_start or job.design.plugboard or len(job.samples) < FEWEST_SAMPLES or not run.errors:
        return None
    trials = []
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        for options in _remedies(run):
            if trial := _try(run, options):
                trials.append(trial)
                if trial.converged and not trial.errors:  # nothing can do better
                    break
    best = min(trials, key=lambda trial: _rank(trial, len(job.samples)), default=None)
    return best if best and 4 * best.errors <= 3 * run.errors else None


def _rank(trial: Advice, samples: int) -> tuple[float, bool]:
    """Return a sort key for trials. Standard scaling, which no circuit can do, has a handicap."""
    handicap = 1 + CLEARLY_BETTER * samples if trial.options.get("scale") == "standard" else 0
    return trial.errors + handicap, not trial.converged


def _remedies(run: Run) -> list[dict[str, Any]]:
    """List the sets of options to try, the simplest first.

    More passes come first, if they may help. Then comes every mix of scaling, shuffling and
    averaging that the run did not already use: with binary scaling, and then with standard.
    """
    job, lacking = run.job, []
    if job.samples.scaling is None:
        lacking.append(("scale", "binary"))
    if job.schedule.repeats:
        lacking.append(("order", "shuffle"))
    if job.keep == "last":
        lacking.append(("keep", "average"))
    remedies: list[dict[str, Any]] = []
    if _more_passes_may_help(run):
        remedies.append({"max_passes": max(10 * job.schedule.max_passes, 100)})
    remedies += [dict(some) for count in (1, 2, 3) for some in combinations(lacking, count)]
    remedies += [options | {"scale": "standard"} for options in remedies if "scale" in options]
    if job.validation:  # with other options, another margin might be chosen
        return [options | {"margin": job.design.margin} for options in remedies]
    return remedies


def _more_passes_may_help(run: Run) -> bool:
    """Say whether the run hit its limit of passes, and nothing is known to stop it converging."""
    reasons = {diagnosis.reason for diagnosis in diagnose(run)}
    return run.outcome == "limit" and reasons <= {"more-passes", "undecided"}


def _try(run: Run, options: dict[str, Any]) -> Advice | None:
    """Train again with these options added. Return None if that is too slow, or impossible."""
    try:
        job = _changed(run, options)
        design, floating = job.design, run.engine == "float"
        cost = products(design, len(job.samples))
        if not floating and not compiles(design):
            cost *= WIDE_SLOWDOWN
        if cost * job.schedule.max_passes > PRODUCTS:
            if "max_passes" in options or cost > PRODUCTS:
                return None
            options = options | {"max_passes": PRODUCTS // cost}
            job = _changed(run, options)
        trial = train(job, FloatModel(job.design, job.rate) if floating else FixedModel(job.design))
    except InputError:  # the formats that the user gave cannot hold this run
        return None
    return Advice(options, trial.errors, trial.outcome == "converged")


def _changed(run: Run, options: dict[str, Any]) -> Job:
    """Return a plan to train as `run` did, but with these options added."""
    job = run.job
    settings = SavedModel.of(run).settings({})
    settings = {name: value for name, value in settings.items() if name not in job.chosen}
    settings |= {"init": job.start, "max_passes": job.schedule.max_passes}
    engine = "float" if run.engine == "float" else "fixed"
    return job_for(job.samples, job.test, given(settings | options), engine, None)
