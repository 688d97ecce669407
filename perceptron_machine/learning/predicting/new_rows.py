"""Scoring new rows with a model's weights."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model.formats import Array, Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.scoring import load_weights, score
from perceptron_sim.engines import open_engine

from ...data.inputs import Rows
from ..planning.checks import warn_of_new_rows
from ..planning.growing import far_sizes, grown_design
from .predictions import Predictions


def score_new_rows(
    job: Job, engine: str, remedy: str, **settings: Any
) -> tuple[Array, Format | None]:
    """Compute the score of each of the job's samples with its start weights, without learning.

    Return the scores as fixed-point integers with their format, or as floats with None. `engine`
    names the circuit or software model that computes them, and `settings` are its options. `remedy`
    is the advice to give if inputs are clipped, as `warn_of_clipping` takes it.
    """
    # A format that holds a huge value has few bits left for fractions. So huge rows are scored
    # separately, in groups of similar size, and the other rows keep their precision.
    samples, sizes = job.samples, np.zeros(len(job.samples), int)
    if engine not in ("float", "board"):
        sizes = far_sizes(job, samples)
    groups = [np.flatnonzero(sizes == size) for size in np.unique(sizes)]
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
    """Score all of the job's samples in one input format, widened for them where allowed."""
    # Scores are exact in any weight format, so only the input format has to grow.
    job = replace(job, design=grown_design(job, engine, job.samples))
    with open_engine(engine, job, **settings) as learner:
        if not learner.floating:
            warn_of_new_rows(job, engine, remedy)
        load_weights(learner, job.start)
        return score(learner, job.samples), None if learner.floating else job.design.score_format


def own_engine(model: SavedModel | None) -> str:
    """Return "float" if the saved model was trained in floating point, and else "fixed"."""
    return "float" if model and model.engine == "float" else "fixed"


def samples_of(rows: Rows, targets: Array, job: Job, source: str) -> Samples:
    """Wrap new rows as unscaled `Samples`, with the job's names for the columns and classes.

    `targets` holds each row's class index. A row with no label gets class 0 as a placeholder.
    """
    like = job.samples
    return Samples(
        rows.x, np.maximum(targets, 0), like.classes, like.names, like.label, source, rows.lines
    )


def predictions_of(job: Job, targets: Array, scores: Array, form: Format | None) -> Predictions:
    """Turn the scores of the job's samples into `Predictions`. `targets` are the true classes.

    The scores are fixed-point integers in the format `form`, or floats if that is None.
    """
    samples, indices = job.samples, job.design.predictions(scores)
    assert samples.lines is not None
    return Predictions(samples.classes, samples.lines, indices, targets, scores.max(axis=1), form)
