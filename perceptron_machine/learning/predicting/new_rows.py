"""Applying a saved model to new rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.scoring import load_weights, score
from perceptron_sim.engines import open_engine

from ...data.classes import Classes
from ...data.examples import resolve
from ...data.formats.pictures import is_pictures
from ...data.inputs import Rows
from ...data.reading import open_as
from ...data.retina import any_square, fit_rows, look_at, open_pictures
from ...options import Data, ModelLike, PredictOptions, given
from ...signatures import public
from ..planning.association import retina_of
from ..planning.checks import RETRAIN, warn_of_new_rows
from ..planning.growing import for_scoring, like_sized_rows, may_grow
from ..planning.resuming import job_without_data
from ..saved.models import load_model
from .predictions import Predictions


@public
def predict(
    model: ModelLike,
    data: Data,
    *,
    engine: str | None = None,
    port: str | None = None,
    baud: int | None = None,
    **options: Unpack[PredictOptions],
) -> Predictions:
    """Classify each row, finding the model's columns by name, or each picture.

    The default engine is the model's own arithmetic in software: `float` or `fixed`.
    """
    saved, reading, data = load_model(model), given(options), resolve(data)
    scaling = data.scaling if isinstance(data, Samples) else None
    read = (_read_pictures if is_pictures(data) else _read_table)(saved, data, reading)
    job = job_without_data(saved, {})
    # A label that the model does not know is no fault here: that row just cannot be judged.
    targets = Classes(saved.classes, saved.layout.others).targets(read.rows.labels)
    samples = replace(samples_of(read.rows, targets, job, read.source), scaling=scaling)
    job = replace(job, samples=samples.scaled(saved.scaling))
    engine = engine or own_engine(saved)
    scores, form = score_new_rows(job, engine, RETRAIN, port=port, baud=baud, announce=True)
    found = predictions_of(job, targets, scores, form)
    return replace(found, notes=read.notes, files=read.files)


def score_new_rows(
    job: Job, engine: str, remedy: str, **settings: Any
) -> tuple[Array, Format | None]:
    """The scores of the job's samples under its start weights, and the format that they are in.

    Very large rows are scored apart, so that they cost the others no fraction bits. `remedy` goes
    with the warning that a user's own format clips, and the `settings` go to the engine.
    """
    samples = job.samples
    groups = [np.arange(len(samples))]
    if may_grow(job) and engine not in ("float", "board"):
        groups = like_sized_rows(job.design.input_format, samples.x)
    if len(groups) == 1:
        return _score_together(job, engine, remedy, settings)
    parts = [replace(job, samples=samples.take(rows)) for rows in groups]
    found = [_score_together(part, engine, remedy, settings) for part in parts]
    forms = [form for _, form in found if form]
    both = Format(max(f.integer_bits for f in forms), max(f.fraction_bits for f in forms))
    scores = np.zeros((len(samples), job.design.responses), dtype=object)
    for rows, (raw, _), form in zip(groups, found, forms, strict=True):
        scores[rows] = raw.astype(object) << (both.fraction_bits - form.fraction_bits)
    return scores, both


def _score_together(
    job: Job, engine: str, remedy: str, settings: dict[str, Any]
) -> tuple[Array, Format | None]:
    job = for_scoring(job, job.samples, engine)
    with open_engine(engine, job, **settings) as learner:
        if not learner.floating:
            warn_of_new_rows(job, engine, remedy)
        load_weights(learner, job.start)
        return score(learner, job.samples), None if learner.floating else job.design.score_format


@dataclass(frozen=True)
class _Read:
    source: str
    rows: Rows
    notes: tuple[str, ...]
    files: tuple[str, ...] = ()


def _read_table(saved: SavedModel, data: Any, reading: Any) -> _Read:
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
    size = retina_of(saved)
    if size is None:
        raise InputError(f"{path} holds pictures, but the model learned a table. Give it a table.")
    image_set = open_pictures(path, reading)
    x, notes = look_at(image_set, size)
    labels = np.array(image_set.labels or [""] * len(x), dtype=object)
    rows = Rows(x, labels, np.arange(1, len(x) + 1))
    return _Read(image_set.source, rows, tuple(notes), tuple(image_set.names or ()))


def own_engine(model: SavedModel | None) -> str:
    return "float" if model and model.engine == "float" else "fixed"


def samples_of(rows: Rows, targets: Array, job: Job, source: str) -> Samples:
    """The rows as unscaled samples like the job's. One without a label gets the first class."""
    like = job.samples
    return Samples(
        rows.x, np.maximum(targets, 0), like.classes, like.names, like.label, source, rows.lines
    )


def predictions_of(job: Job, targets: Array, scores: Array, form: Format | None) -> Predictions:
    """The answers for the job's samples, from scores that are raw in `form`, or else floats."""
    samples, indices = job.samples, job.design.predictions(scores)
    assert samples.lines is not None
    return Predictions(samples.classes, samples.lines, indices, targets, scores.max(axis=1), form)
