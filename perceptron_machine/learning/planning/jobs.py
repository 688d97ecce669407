"""Loads the data and plans a training run, as a `Job`. This is every command's first step."""

from __future__ import annotations

from perceptron_model.errors import InputError
from perceptron_model.examples import Pictures
from perceptron_model.mark1 import wiring
from perceptron_model.mark1.plugboard import Plugboard
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.schedule import Schedule

from ...data.examples import PREFIX, find_example
from ...data.reading import load_samples
from ...options import Data, DataOptions, Labels, Options, given
from ..saved.models import load_model
from .association import LAYERS, fit_to_retina, retina_of
from .checks import warn_of_circuit_options, warn_of_formats, warn_of_refining
from .growing import needed_weight_format, with_test, with_weight_format
from .resuming import check_options, resumed_job
from .settings import make_job, scaled_by
from .testing import check_unseen, read_like, split


def plan_job(
    data: Data | Job, options: Options, *, y: Labels | None = None, engine: str = "auto"
) -> Job:
    """Load the data, and return the plan for training on it: samples, circuit and schedule.

    It warns if the fixed-point formats distort the data or the rate, unless `engine` is "float".
    """
    options = with_y(options, y)
    if isinstance(data, Job):
        if options:
            raise TypeError("A job is already planned, and takes no further options.")
        return data
    if "test" in options and "holdout" in options:
        raise InputError("Give either `test` or `holdout`, but not both.")
    if all(isinstance(d, str) and d == "-" for d in (data, options.get("test"))):
        raise InputError("Standard input can be DATA or `test`, but not both. Name a file.")
    options = {**_example_settings(data, options), **options}
    engine = "float" if engine == "float" else "fixed"  # every circuit gets the same plan
    if (model := options.get("model")) is not None:
        job = _from_model(data, load_model(model), options, engine)
    else:
        job = _afresh(data, options, engine)
    if engine == "float":
        warn_of_circuit_options(options)
    else:
        warn_of_formats(job)
    return job


def with_y(options: DataOptions, y: Labels | None) -> Options:
    """Return the options that the user set, with the labels `y` added under the name `labels`."""
    if y is not None and options.get("labels") is not None:
        raise TypeError("y and `labels` are the same option. Give one of them.")
    stated: Options = given(options if y is None else {**options, "labels": y})
    return stated


def _example_settings(data: Data, options: Options) -> Options:
    """Return the default options of the built-in example, such as `xor`, that `data` names.

    Defaults that clash with the user's `options` are left out or adjusted. Other data has none.
    """
    example = find_example(data)
    own = dict(example.settings) if example else {}
    if "model" in options:
        own = {"max_passes": own.get("max_passes")}
    if "plugboard" in options or "patterns" in options:
        own["units"] = None
    if options.get("no_bias") and "init" in own:
        own["init"] = (0, *own["init"][1:])
    settings: Options = given(own)
    return settings


def _afresh(data: Data, options: Options, engine: str) -> Job:
    """Load the data and plan the training of a new model, rather than of a saved one."""
    fitted, options, plugboard = fit_to_retina(data, options)
    samples = load_samples(fitted, given(options, DataOptions) if fitted is data else {})
    samples, test = split(samples, options, options.get("seed") or Schedule.seed)
    return job_for(samples, test, options, engine, plugboard)


def _from_model(data: Data, model: SavedModel, options: Options, engine: str) -> Job:
    """Plan a job that starts from a saved model, and reads the data as that model did."""
    check_options(model, options)
    fitted = data
    if retina_of(model):
        wired: Options = given({**options, "plugboard": model.design.plugboard})
        fitted, options, _ = fit_to_retina(data, wired)
    reading = given(options, DataOptions) if fitted is data else {}
    samples = read_like(fitted, model.layout, model.classes, reading)
    samples, seed = samples.scaled(model.scaling), given(options).get("seed", model.seed)
    if (share := options.get("holdout")) is not None:
        check_unseen(model, samples, share, seed)
    samples, test = split(samples, options, seed)
    job = resumed_job(model, samples, options, engine)
    # The weights keep their format, so that the saved run goes on as it would without the test.
    return with_test(job, test, engine) if test else job


def job_for(
    samples: Samples, test: Samples | None, options: Options, engine: str, board: Plugboard | None
) -> Job:
    """Plan a run on loaded samples: scale them if asked, and pick formats that also hold `test`.

    `board` is the wiring of any Mark I feature detectors, not an FPGA board.
    """
    if (method := options.get("scale")) is not None:
        samples = scaled_by(method, samples, options)
    alone = make_job(samples, options, board, floating=engine == "float")
    if test is None:
        return alone
    job = with_test(alone, test, engine)
    if "weight_format" in job.chosen:
        job = with_weight_format(job, needed_weight_format(job))
    if engine != "float":
        warn_of_refining(alone, job, test.source)
    return job


PASSES, AVERAGED_PASSES = 10, 5
"""The passes over a user's own pictures, which gain little from more. A mean settles sooner."""


def plan_mark1(data: Data | Job, options: Options, *, engine: str = "auto") -> Job:
    """Plan training with the defaults of Rosenblatt's Mark I perceptron: 512 feature detectors.

    A user's own data is shuffled, as pictures usually come sorted by class. A built-in picture set
    gets a test set of new pictures of the same kind.
    """
    options, example = given(options), find_example(data)
    defaults: Options = {}
    if not isinstance(data, Job) and "model" not in options:
        if LAYERS.isdisjoint(options):
            defaults["units"] = wiring.UNITS
        if example:
            defaults["max_passes"] = Schedule.max_passes
        else:
            defaults["order"] = "shuffle"
            defaults["max_passes"] = AVERAGED_PASSES if options.get("keep") == "average" else PASSES
    if isinstance(example, Pictures) and "holdout" not in options:
        defaults["test"] = example.unseen(str(data).removeprefix(PREFIX))
    return plan_job(data, {**defaults, **options}, engine=engine)
