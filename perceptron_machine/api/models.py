"""`predict` classifies new rows with a saved model, and `stream` learns as rows arrive."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Annotated, Any, Unpack

import numpy as np

from perceptron_model.errors import InputError, refuse
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel
from perceptron_sim.engines import ENGINES, open_engine

from ..boards.status import predictor_options
from ..data.classes import Classes, in_order, stated_classes
from ..data.examples import resolve
from ..data.formats.pictures import is_pictures
from ..data.inputs import Encoder, Rows
from ..data.reading import open_afresh, open_as
from ..data.retina import any_square, fit_rows, look_at, open_pictures
from ..learning.planning.association import retina_of
from ..learning.planning.checks import RETRAIN
from ..learning.planning.circuits import plan_predictor
from ..learning.planning.resuming import job_without_data
from ..learning.planning.streams import BITS, NUMBERS, open_ended_job, with_room
from ..learning.predicting.new_rows import own_engine, predictions_of, samples_of, score_new_rows
from ..learning.predicting.predictions import Predictions
from ..learning.predicting.stream import Stream
from ..learning.saved.models import load_model
from ..options import (
    Baud,
    Data,
    ModelLike,
    Option,
    PassOptions,
    Port,
    PredictOptions,
    StreamOptions,
    declared,
    given,
)
from ..signatures import public

ModelEngine = Annotated[
    str | None, Option("What computes.", default="fixed, or float if that learned", choices=ENGINES)
]
NO_CLASSES = (
    "A stream must know its classes before the first row. Give `positive`, `classes` or `model`."
)
WHOLE_RUN_OPTIONS = (*declared(PassOptions), "one_hot")


@public
def predict(
    model: ModelLike,
    data: Data,
    *,
    engine: ModelEngine = None,
    port: Port = None,
    baud: Baud = None,
    **options: Unpack[PredictOptions],
) -> Predictions:
    """Classify each row or picture with a saved model, matching columns to its inputs by name."""
    saved, reading, data = load_model(model), given(options), resolve(data)
    scaling = data.scaling if isinstance(data, Samples) else None
    read = (_read_pictures if is_pictures(data) else _read_table)(saved, data, reading)
    built: Any = predictor_options(port, baud) if engine == "board" else {}
    job = (
        plan_predictor(None, None, built | {"model": saved})
        if built
        else job_without_data(saved, {})
    )
    # A label that the model does not know is no fault here: that row just cannot be judged.
    targets = Classes(saved.classes, saved.layout.others).targets(read.rows.labels)
    samples = replace(samples_of(read.rows, targets, job, read.source), scaling=scaling)
    job = replace(job, samples=samples.scaled(saved.scaling))
    engine = engine or own_engine(saved)
    scores, form = score_new_rows(job, engine, RETRAIN, port=port, baud=baud, announce=True)
    found = predictions_of(job, targets, scores, form)
    return replace(found, notes=read.notes, files=read.files)


@dataclass(frozen=True)
class _Read:
    """The rows read for a prediction, with notes on the reading and any pictures' file names."""

    source: str
    rows: Rows
    notes: tuple[str, ...]
    files: tuple[str, ...] = ()


def _read_table(saved: SavedModel, data: Any, reading: Any) -> _Read:
    """Read a table's rows as the model's inputs."""
    size = retina_of(saved)
    adapt = any_square if size else None
    with open_as(data, saved.layout, reading, classes=saved.classes, adapt=adapt) as encoder:
        table = encoder.table
        blocks = table.limited_blocks(encoder.inputs)
        parts = [encoder.encode(block, need_label=False) for block in blocks]
    if not any(map(len, parts)):
        raise InputError(f"{table.source} has no complete rows to predict. Give it at least one.")
    rows = Rows.join(parts)
    rows, fitting = fit_rows(rows, size, table.source) if size else (rows, ())
    return _Read(table.source, rows, (*encoder.describe(), *encoder.notes(), *fitting))


def _read_pictures(saved: SavedModel, path: Any, reading: Any) -> _Read:
    """Read pictures as rows of dark or lit pixels, at the size that the saved model learned."""
    size = retina_of(saved)
    if size is None:
        raise InputError(f"{path} holds pictures, but the model learned a table. Give it a table.")
    image_set = open_pictures(path, reading)
    x, notes = look_at(image_set, size)
    labels = np.array(image_set.labels or [""] * len(x), dtype=object)
    rows = Rows(x, labels, np.arange(1, len(x) + 1))
    return _Read(image_set.source, rows, tuple(notes), tuple(image_set.names or ()))


@public
def stream(
    data: Data = "-",
    *,
    engine: ModelEngine = None,
    port: Port = None,
    baud: Baud = None,
    **options: Unpack[StreamOptions],
) -> Stream:
    """Open a pipe or file to learn from row by row, in constant memory.

    Name the classes with `positive` or `classes`, or give a saved `model`. The call waits for the
    first row. Options that need all rows at once, such as `one_hot` and `max_passes`, are refused.
    """
    chosen: Any = given(options)
    refuse(
        chosen.keys() & WHOLE_RUN_OPTIONS,
        "needs all rows at once, and a stream has one at a time. Leave it out, or start from a "
        "`model` that `run` saved.",
    )
    saved = load_model(chosen["model"]) if "model" in chosen else None
    with ExitStack() as stack:
        if saved:
            job = with_room(job_without_data(saved, chosen | {"keep": "last"}))
            opened = open_as(resolve(data), saved.layout, chosen, classes=saved.classes, live=True)
            encoder = stack.enter_context(opened)
        else:
            encoder, job = _afresh(resolve(data), chosen, stack)
        job = replace(job, samples=replace(job.samples, source=encoder.table.source))
        learner = open_engine(engine or own_engine(saved), job, port=port, baud=baud)
        return Stream(encoder, job, learner, stack)


def _afresh(data: Data, chosen: Any, stack: ExitStack) -> tuple[Encoder, Job]:
    """Open data for a stream that has no saved model to start from.

    `chosen` holds the user's options, and `stack` closes the data later. Return the encoder, which
    turns rows into numbers, and the training plan.
    """
    classes = stated_classes(chosen)
    if classes is None and "label" not in chosen:  # say so without waiting for a row
        raise InputError(NO_CLASSES)
    encoder = stack.enter_context(open_afresh(data, chosen, live=True))
    if classes is None:
        if not encoder.layout.label.values:
            raise InputError(NO_CLASSES)
        classes = Classes(in_order(list(encoder.layout.label.values)))
    layout = replace(encoder.layout, others=classes.others)
    blank = Samples.blank(layout, classes.names)
    inputs = BITS if all(column.buckets for column in layout.columns) else NUMBERS
    return encoder, open_ended_job(blank, chosen, inputs)
