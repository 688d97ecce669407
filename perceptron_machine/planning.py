"""From DATA and options to a `Job`: the first step of every command."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypedDict, Unpack

import numpy as np

from perceptron_model import choosing
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import Format
from perceptron_model.job import Job
from perceptron_model.layout import Layout, Method, Scaling
from perceptron_model.samples import Samples
from perceptron_model.schedule import random_words

from .data import Data, DataOptions, FileOptions, find_example, load, resolve
from .data.checks import warn, warn_of_formats, warn_of_rounding
from .data.model import SavedModel, fingerprint, layout_of
from .resuming import check_options, resumed_design, resumed_job, retina_of
from .retina import RetinaOptions, sense
from .saving import ModelLike, load_model
from .settings import Settings, given, make_design, make_job


class Preparation(TypedDict, total=False):
    """Scaling, samples to test on, and a saved model to start from."""

    scale: Method | None
    test: Data | None
    holdout: float | None
    model: ModelLike | None


class Options(DataOptions, Preparation, Settings, RetinaOptions, total=False):
    """Every option that says what to learn, and with what circuit."""


def plan(data: Data | Job, **options: Unpack[Options]) -> Job:
    """Load the data and decide the run: scaling, formats, core, start and order."""
    return plan_for("auto", data, options)


def plan_for(engine: str, data: Data | Job, options: Mapping[str, Any]) -> Job:
    """As `plan`, for one engine. The float model has no formats to be refused or warned of."""
    check_names(options)
    chosen, floating = given(options), engine == "float"
    if isinstance(data, Job):
        if chosen:
            raise TypeError("A job is already planned, and takes no further options.")
        return data
    if "test" in chosen and "holdout" in chosen:
        raise InputError("Give either --test or --holdout, but not both.")
    if all(isinstance(d, str) and d == "-" for d in (data, chosen.get("test"))):
        raise InputError("Standard input can be DATA or --test, but not both. Name a file.")
    example = found.settings if (found := find_example(data)) else {}
    if "model" in chosen:
        job = _from_model(data, chosen, example.get("max_passes"))
    else:
        example = {k: v for k, v in example.items() if k != "units" or "plugboard" not in chosen}
        seen, chosen = sense(data, example | chosen)
        samples = load(seen, **_only(chosen, DataOptions) if seen is data else {})
        samples, test = _split(samples, chosen, chosen.get("seed", 0))
        job = job_for(samples, test, chosen, floating=floating)
    if not floating:
        if "model" in chosen and not job.past:
            warn_of_rounding(job, "Give --input-format more bits.")
        warn_of_formats(job)
    return job


def check_names(options: Mapping[str, Any]) -> None:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"There is no option {name!r}.")


def job_for(
    samples: Samples, test: Samples | None, chosen: dict[str, Any], *, floating: bool = False
) -> Job:
    """Scale the samples, and choose formats that hold the test rows too."""
    if "scale" in chosen:
        samples = samples.scaled(Scaling.fit(chosen["scale"], samples.x))
    job = make_job(samples, chosen, chosen.get("plugboard"), floating=floating)
    if test is None:
        return job
    test = test.scaled(samples.scaling)
    if "input_format" in job.chosen and not job.design.plugboard:
        form = _also_holding(job.design.input_format, test)
        wider = replace(make_job(samples, chosen | {"input_format": form}), chosen=job.chosen)
        if not floating:
            _warn_of_refining(job, wider, test)
        job = wider
    return replace(job, test=test)


def plan_design(data: Data | Job | None, inputs: int | None, **options: Unpack[Options]) -> Design:
    """The design for DATA or, in its place, for `inputs` or of a saved model."""
    check_names(options)
    chosen = given(options)
    if data is not None and inputs is None:
        return plan(data, **options).design
    if data is not None or (inputs is None) != ("model" in chosen):
        raise InputError(
            "Give DATA (a file or an example) or, in its place, either --inputs N or --model FILE."
        )
    for name in sorted(chosen.keys() - Settings.__annotations__.keys() - {"model"}):
        raise InputError(f"--{name.replace('_', '-')} needs DATA.")
    for name in sorted(chosen.keys() & {"order", "max_passes"}):
        warn(f"--{name.replace('_', '-')} has no effect without DATA. Leave it out.")
    if inputs is not None:
        return make_design(inputs, options)
    model = load_model(chosen["model"])
    check_options(model, chosen)
    return resumed_design(model, chosen)


def _also_holding(form: Format, test: Samples) -> Format:
    """The training rows' input format, widened as far as 32 bits allow to hold the test rows."""
    needed = choosing.choose_input_format(test, may_clip=True)
    whole = min(max(form.integer_bits, needed.integer_bits), 32 - form.fraction_bits)
    fraction = max(form.fraction_bits, min(needed.fraction_bits, choosing.EXACT_UP_TO))
    return Format(whole, min(fraction, 32 - whole))


def _warn_of_refining(alone: Job, tested: Job, test: Samples) -> None:
    """A finer weight grid changes what is learned if the rate, the start or a mean is rounded."""
    coarse, fine = alone.design.weight_format, tested.design.weight_format
    values = Fraction(alone.rate), *(value for row in alone.start for value in row)
    rounded = alone.keep == "average" or any(value * coarse.one % 1 for value in values)
    if rounded and coarse.fraction_bits != fine.fraction_bits:
        inputs = alone.design.input_format
        warn(
            f"To hold the test rows of {test.source}, the formats are {tested.design.input_format} "
            f"and {fine}, which round less than {inputs} and {coarse} and so change what is "
            f"learned. To learn as without them, give --input-format {inputs}."
        )


def _only(options: dict[str, Any], kind: Any) -> Any:
    return {name: value for name, value in options.items() if name in kind.__annotations__}


def _from_model(data: Data, chosen: dict[str, Any], max_passes: int | None) -> Job:
    model = load_model(chosen["model"])
    check_options(model, chosen)
    if retina_of(model):
        board = model.design.plugboard
        seen, chosen = sense(data, chosen | ({"plugboard": board} if board else {}))
        reading = _only(chosen, DataOptions) if seen is data else {}
    else:
        seen, reading = data, _only(chosen, DataOptions)
    samples = _read_like(seen, model.layout, model.classes, reading)
    samples = samples.scaled(model.scaling)
    if "holdout" in chosen:
        _check_unseen(model, samples, chosen["holdout"], chosen.get("seed", model.seed))
    samples, test = _split(samples, chosen, chosen.get("seed", model.seed))
    settings = given({"max_passes": max_passes}) | chosen
    return replace(resumed_job(model, samples, settings), test=test and test.scaled(model.scaling))


def _check_unseen(model: SavedModel, samples: Samples, share: float, seed: int) -> None:
    """Rows that a model was trained on cannot test it."""
    if fingerprint(samples) == model.data:
        raise InputError(
            f"The model was trained on every row of {samples.source}, so none can test it. Use "
            "--test with other rows, or train it afresh with --holdout."
        )
    if fingerprint(samples.take(~_held_out(samples, share, model.seed))) != model.data:
        warn(
            f"The model was not trained on just the rows that --holdout {share:g} leaves. If it "
            f"has seen {samples.source} before, it may be tested on rows that it has learned. Give "
            "the --holdout that it was trained with, or use --test."
        )
    elif seed != model.seed:
        raise InputError(
            f"--seed {seed} would hold out rows that the model was trained on. Leave out --seed, "
            f"to test on the rows that seed {model.seed} held out."
        )


def _read_like(data: Data, layout: Layout, classes: tuple[str, ...], options: Any) -> Samples:
    data = resolve(data)
    if isinstance(data, Samples) and (data.names, data.classes) == (layout.input_names, classes):
        return replace(data, layout=layout)
    from .data.reading import read_as

    return read_as(data, layout, classes, options)


def _split(samples: Samples, chosen: dict[str, Any], seed: int) -> tuple[Samples, Samples | None]:
    """The samples to train on, and those to test on."""
    if "holdout" in chosen:
        held = _held_out(samples, chosen["holdout"], seed)
        count = int(held.sum())
        note = f"{count:,} more row{'s' * (count > 1)} held out (seed {seed})"
        return replace(samples.take(~held), notes=(*samples.notes, note)), samples.take(held)
    if "test" not in chosen:
        return samples, None
    test = chosen["test"]
    is_file = not isinstance(resolve(test), Samples) and not hasattr(test, "__array__")
    reading = _only(chosen, FileOptions) if is_file else {"missing": chosen.get("missing")}
    return samples, _read_like(test, layout_of(samples), samples.classes, reading)


def _held_out(samples: Samples, share: float, seed: int) -> Any:
    """A mask of about that share of each class, at random. Every class keeps a row to train on."""
    if not 0 < share < 1:
        raise InputError(f"--holdout is a share between 0 and 1, such as 0.2, not {share:g}.")
    shuffled = np.argsort(random_words(int(seed), "holdout", len(samples)), kind="stable")
    held = np.zeros(len(samples), dtype=bool)
    for target in range(len(samples.classes)):
        rows = shuffled[samples.targets[shuffled] == target]
        held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
    if not held.any():
        raise InputError(
            f"--holdout {share:g} of {len(samples):,} rows leaves none to test on. Raise it, or "
            "use --test."
        )
    return held
