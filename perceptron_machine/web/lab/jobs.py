"""From the page's question to a job of bounded length, and the command that repeats it."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from perceptron_hdl.machine import clocks_per_sample
from perceptron_model.errors import InputError
from perceptron_model.examples import EXAMPLES, Example
from perceptron_model.mark1.wiring import PATCH
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.schedule import Schedule

from ...api.plan import plan
from ...api.run import run
from ...spelling import flag_words
from .dots import Dots
from .fields import DEFAULTS, as_options, as_texts
from .retina import Retina

MOST_PASSES = 1_000
QUICK_WORK, MOST_WORK = 450, 30_000
"""For a first answer, and for a whole run. A sample's work is one for each weight."""
UNIT_COUNTS = 4, 8, 16, 32, 64
CSV_NAME = "dots.csv"


class Question(Struct):
    """`options` are as typed. A `quick` question is content with the first few passes."""

    data: Dots
    options: dict[str, Annotated[str, Meta(max_length=400)]] = {}
    units: bool = False
    quick: bool = False


@dataclass(frozen=True)
class Planned:
    """`options` are those asked for. If the job is `shortened`, it makes fewer passes."""

    job: Job
    options: dict[str, Any]
    shortened: bool
    retina: Retina | None

    def command(self, cut_short: bool) -> str:
        """On the CSV that the page gives, unless the dots are an example's."""
        samples = self.job.samples
        limit: dict[str, Any] = {}
        if cut_short:  # a weight format is chosen to suit the passes, so it has to be stated too
            design, schedule = self.job.design, self.job.schedule
            limit = {"max_passes": schedule.max_passes, "weight_format": design.weight_format}
        data, brought = _example_like(samples) or (CSV_NAME, {})
        usual, words = DEFAULTS | brought, ["perceptron", "compare", data]
        if not np.ptp(samples.targets):
            words += flag_words("classes", "-1,1")
        for name, value in (DEFAULTS | self.options | limit).items():
            if str(value) != usual.get(name):
                words += flag_words(name, value)
        return shlex.join(words)


def plan_question(question: Question) -> Planned:
    samples, options = question.data.samples(), as_options(question.options)
    asked, retina = options.get("max_passes", Schedule.max_passes), None
    if asked > MOST_PASSES:
        raise InputError(f"`max_passes` can be at most {MOST_PASSES:,} in the lab.")
    if question.units:
        retina = Retina.for_dots(samples)
        samples = retina.seeing(samples)
        options |= _wiring(samples, options)
    job = plan(samples, **options)
    passes = _passes_within(QUICK_WORK if question.quick else MOST_WORK, job)
    if passes < asked:
        job = replace(job, schedule=replace(job.schedule, max_passes=passes))
    return Planned(job, options, passes < asked, retina)


def _passes_within(work: int, job: Job) -> int:
    """At least one. Behind association units, a clock costs about as much as a weight."""
    design = job.design
    each = design.features + 1 + (clocks_per_sample(design) if design.plugboard else 0)
    return max(1, work // (each * len(job.samples)))


def _wiring(samples: Samples, options: dict[str, Any]) -> dict[str, Any]:
    """The fewest units with which the bit-exact model learns in time, or else the most."""
    wiring: dict[str, Any] = {"patch": 0} if samples.inputs > PATCH else {}  # to reach every cell
    if options.get("init", "zeros").lower() not in ("zeros", "random"):
        raise InputError("With association units, `init` is zeros or random.")
    for units in UNIT_COUNTS:
        job = plan(samples, **options, **wiring, units=units)
        tried = run(job, engine="fixed", trace=False)
        if tried.outcome == "converged" and tried.passes <= _passes_within(MOST_WORK, job):
            break
    return {"units": units, **wiring}


def _example_like(samples: Samples) -> tuple[str, dict[str, str]] | None:
    """The name and the settings of the example that has just these samples."""
    for name, example in EXAMPLES.items():
        if isinstance(example, Example):
            own = example.samples(name)
            if np.array_equal(own.x, samples.x) and np.array_equal(own.targets, samples.targets):
                return name, as_texts(example.settings)
    return None
