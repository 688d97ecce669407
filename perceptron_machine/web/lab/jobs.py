"""Turns a request from the lab's page into a short training run, and makes its downloads."""

from __future__ import annotations

import shlex
import shutil
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from perceptron_hdl.machine import clocks_per_sample
from perceptron_model.errors import InputError
from perceptron_model.examples import EXAMPLES, Example
from perceptron_model.mark1.wiring import PATCH
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import Progress, train
from perceptron_model.training.schedule import Schedule
from perceptron_sim import tools
from perceptron_sim.cosim.compare import compare
from perceptron_sim.engines import open_engine

from ...exports.contents import export_files
from ...folders import OutputFolder
from ...learning.planning.jobs import plan_job
from ...options import given
from ...spelling import flag_words
from ..report.page import write_report
from .dots import Dots, Retina, csv_text
from .fields import DEFAULTS, as_options, as_texts

MOST_PASSES = 1_000
QUICK_WORK, MOST_WORK = 450, 30_000
"""The work that a first answer, and a whole run, may take. A sample costs one for each weight."""
UNIT_COUNTS = 4, 8, 16, 32, 64
CSV_NAME = "dots.csv"
FILE_NAMES = {"trace": "trace.csv", "verilog": "perceptron.zip", "report": "report.html"}


class Question(Struct):
    """The page's request for a run: the dots, and the options as they were typed.

    `units` adds the Mark I's fixed layer. `quick` asks for only the first few passes.
    """

    data: Dots
    options: dict[str, Annotated[str, Meta(max_length=400)]] = {}
    units: bool = False
    quick: bool = False


@dataclass(frozen=True)
class Planned:
    """The training run that was planned for a request, with the `options` that made it.

    `shortened` says that it makes fewer passes than were asked for. `retina` turns the dots into
    inputs of 0 or 1, if the Mark I's fixed layer is in use.
    """

    job: Job
    options: dict[str, Any]
    shortened: bool
    retina: Retina | None

    def command(self, is_cut_short: bool) -> str:
        """Return the `perceptron compare` command line that repeats this run in a terminal.

        `is_cut_short` says that the lab stopped early, so the command must limit the passes too.
        """
        job, options = self.job, DEFAULTS | self.options
        if is_cut_short:  # a weight format is chosen to suit the passes, so it is stated with them
            options["max_passes"] = job.schedule.max_passes
            options["weight_format"] = job.design.weight_format
        data, settings = _data_argument(job.samples)
        usual, words = DEFAULTS | settings, ["perceptron", "compare", data]
        if not np.ptp(job.samples.targets):  # a file of one class does not say what the other is
            words += flag_words("classes", "-1,1")
        for name, value in options.items():
            if str(value) != usual.get(name):
                words += flag_words(name, value)
        return shlex.join(words)


def plan_question(question: Question) -> Planned:
    """Plan the run that the page asks for, with no more passes than the lab has time for."""
    samples, options = question.data.samples(), as_options(question.options)
    asked, retina = options.get("max_passes", Schedule.max_passes), None
    if asked > MOST_PASSES:
        raise InputError(f"`max_passes` can be at most {MOST_PASSES:,} in the lab.")
    if question.units:
        retina = Retina(samples)
        samples = retina.samples
        options |= _unit_options(samples, options)
    job = plan_job(samples, given(options))
    passes = _passes_within(QUICK_WORK if question.quick else MOST_WORK, job)
    if passes < asked:
        job = replace(job, schedule=replace(job.schedule, max_passes=passes))
    return Planned(job, options, passes < asked, retina)


def _passes_within(work: int, job: Job) -> int:
    """Return how many passes fit a budget of `work`, and at least one.

    A sample costs one unit of work for each weight.
    """
    design = job.design
    # Behind association units, a clock costs about as much as a weight.
    each = design.features + 1 + (clocks_per_sample(design) if design.plugboard else 0)
    return max(1, work // (each * len(job.samples)))


def _unit_options(samples: Samples, options: dict[str, Any]) -> dict[str, Any]:
    """Choose how many units the Mark I's fixed first layer needs to learn these samples.

    Several sizes are tried, the smallest first. The first that learns, or else the largest, is
    returned as options for training.
    """
    wiring: dict[str, Any] = {"patch": 0} if samples.inputs > PATCH else {}  # to reach every cell
    if options.get("init", "zeros").lower() not in ("zeros", "random"):
        raise InputError("With association units, `init` is zeros or random.")
    for units in UNIT_COUNTS:
        job = plan_job(samples, given(options | wiring | {"units": units}))
        tried = train(job, FixedModel(job.design))
        if tried.outcome == "converged" and tried.passes <= _passes_within(MOST_WORK, job):
            break
    return {"units": units, **wiring}


def _data_argument(samples: Samples) -> tuple[str, dict[str, str]]:
    """Return how a command line should name these samples, and the settings that come with them.

    That is the name of a built-in example if one matches, and else that of the lab's CSV download.
    """
    for name, example in EXAMPLES.items():
        if isinstance(example, Example):
            own = example.samples(name)
            if np.array_equal(own.x, samples.x) and np.array_equal(own.targets, samples.targets):
                return name, as_texts(example.settings)
    return CSV_NAME, {}


class Download(Struct):
    """The page's request to download a run's samples, trace, Verilog or report."""

    kind: Literal["csv", "trace", "verilog", "report"]
    question: Question


def make_file(download: Download, progress: Progress) -> dict[str, Any]:
    """Make a file for the user to download, such as a trace. Return its name and contents."""
    kind, question = download.kind, download.question
    if kind == "csv":  # plain dots need no job, so they can be saved whatever the settings are
        samples = plan_question(question).job.samples if question.units else question.data.samples()
        return {"name": CSV_NAME, "contents": csv_text(samples).encode()}
    job = plan_question(question).job
    job = replace(job, samples=replace(job.samples, source=CSV_NAME))
    with tools.scratch() as folder:
        path = folder / FILE_NAMES[kind]
        if kind == "verilog":
            OutputFolder(folder / path.stem).write(export_files(job))
            shutil.make_archive(str(folder / path.stem), "zip", folder, path.stem)
        else:
            with open_engine("myhdl", job) as circuit:
                result = compare(job, circuit, trace=True, progress=progress)
            if kind == "report":
                write_report(result, path)
            else:
                assert result.hardware.trace is not None
                result.hardware.trace.write(path)
        return {"name": path.name, "contents": path.read_bytes()}
