"""Turns a request from the lab's page into a short training run, and makes its downloads."""

from __future__ import annotations

import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from perceptron_hdl.machine import clocks_per_sample
from perceptron_model.design import Design
from perceptron_model.examples import EXAMPLES, Example
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel, FloatModel, Model
from perceptron_model.training.schedule import Schedule
from perceptron_model.training.scoring import load_weights
from perceptron_sim.cosim.compare import compare
from perceptron_sim.engines import open_engine

from ...exports.contents import export_files
from ...folders import OutputFolder
from ...learning.planning.jobs import plan_job
from ...learning.saved.plugboards import save_plugboard
from ...options import given
from ...spelling import flag_words
from ..report.page import write_report
from .dots import Dots, csv_text
from .fields import DEFAULTS, as_options, as_texts
from .units import Wiring

QUICK_WORK, MOST_WORK = 450, 30_000
"""The work that a first answer, and a whole run, may take. A sample costs one for each weight."""
FEWEST_PASSES = 3
"""A run that goes round in a cycle gets at least these passes, so that it is seen to repeat."""
CSV_NAME = "dots.csv"
FILE_NAMES = {
    "plugboard": "plugboard.txt",
    "trace": "trace.csv",
    "verilog": "perceptron.zip",
    "report": "report.html",
}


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

    `shortened` says that it makes fewer passes than were asked for. `wiring` is that of the
    association units, if they are in use.
    """

    job: Job
    options: dict[str, Any]
    shortened: bool
    wiring: Wiring | None

    def command(self, is_cut_short: bool) -> str:
        """Return the `perceptron compare` command line that repeats this run in a terminal.

        `is_cut_short` says that the lab stopped early, so the command must limit the passes too.
        """
        job, options = self.job, DEFAULTS | self.options
        if self.wiring:
            options["plugboard"] = FILE_NAMES["plugboard"]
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
    samples, options, wiring = question.data.samples(), as_options(question.options), None
    if question.units:
        wiring = Wiring(samples)
        samples, options["plugboard"] = wiring.samples, wiring.plugboard
    job = plan_job(samples, given(options))
    work = QUICK_WORK if question.quick else MOST_WORK
    most = max(1, work // (sample_work(job.design) * len(samples)))
    if "max_passes" not in options and job.schedule.repeats:
        options["max_passes"] = _passes_needed(job, most)
    if options.get("max_passes", Schedule.max_passes) != job.schedule.max_passes:
        job = plan_job(samples, given(options))  # the weight format depends on the passes
    shortened = most < job.schedule.max_passes
    if shortened:
        job = replace(job, schedule=replace(job.schedule, max_passes=most))
    return Planned(job, options, shortened, wiring)


def sample_work(design: Design) -> int:
    """Return the work of presenting one sample to the simulated circuit."""
    # Behind association units, a clock costs about as much as a weight.
    return design.features + 1 + (clocks_per_sample(design) if design.plugboard else 0)


def _passes_needed(job: Job, most: int) -> int:
    """Return how many passes show how a run ends, by looking up to `most` ahead on both models."""
    models = FixedModel(job.design), FloatModel(job.design, job.rate)
    passes, cycles = zip(*(_ending(job, model, most) for model in models), strict=True)
    # A run that converges stops by itself, so it can keep the usual limit.
    return int(max(*passes, FEWEST_PASSES if any(cycles) else Schedule.max_passes))


def _ending(job: Job, model: Model, most: int) -> tuple[int, bool]:
    """Return the pass in which a model converges or closes a cycle, and whether it is a cycle.

    If `most` passes bring neither, the pass is the usual limit.
    """
    load_weights(model, job.first_weights)
    order, starts = job.schedule.passes(len(job.samples), 0, 1), {model.read().tobytes()}
    for number in range(1, most + 1):
        corrected = model.present(job.samples, order, learn=True).corrected
        weights = model.read().tobytes()
        if weights in starts:
            return number, bool(corrected.any())
        starts.add(weights)
    return Schedule.max_passes, False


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
    """The page's request to download a run's samples, plugboard, trace, Verilog or report."""

    kind: Literal["csv", "plugboard", "trace", "verilog", "report"]
    question: Question


def make_file(download: Download) -> dict[str, Any]:
    """Make a file for the user to download, such as a trace. Return its name and contents."""
    kind, question = download.kind, download.question
    if kind == "csv":  # the dots need no job, so they can be saved whatever the settings are
        dots = question.data.samples()
        samples = Wiring(dots).samples if question.units else dots
        return {"name": CSV_NAME, "contents": csv_text(samples).encode()}
    with TemporaryDirectory() as folder:
        path = Path(folder, FILE_NAMES[kind])
        if kind == "plugboard":
            save_plugboard(Wiring(question.data.samples()).plugboard, path)
        else:
            _write_of_run(kind, plan_question(question).job, path)
        return {"name": path.name, "contents": path.read_bytes()}


def _write_of_run(kind: str, job: Job, path: Path) -> None:
    """Write a job's zipped Verilog, its report or its trace."""
    job = replace(job, samples=replace(job.samples, source=CSV_NAME))
    if kind == "verilog":
        OutputFolder(path.with_suffix("")).write(export_files(job))
        shutil.make_archive(str(path.with_suffix("")), "zip", path.parent, path.stem)
        return
    with open_engine("myhdl", job) as circuit:
        result = compare(job, circuit, trace=True)
    if kind == "report":
        write_report(result, path)
    else:
        assert result.hardware.trace is not None
        result.hardware.trace.write(path)
