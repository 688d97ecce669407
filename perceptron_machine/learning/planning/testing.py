"""Finds the rows to test on: in separate data, or by setting some training rows aside."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any, cast

import numpy as np

from perceptron_model.errors import InputError, keyword, plural, warn
from perceptron_model.layout import Layout
from perceptron_model.samples import Samples
from perceptron_model.seeds import random_words
from perceptron_model.training.saved_model import SavedModel, fingerprint, layout_of

from ...data.examples import resolve
from ...data.reading import read_as
from ...options import Data, FileOptions, Labels, Options, given


def split(samples: Samples, options: Options, seed: int) -> tuple[Samples, Samples | None]:
    """Return the samples to train on, and any to test on."""
    share, test = options.get("holdout"), options.get("test")
    if share is not None:
        held = _held_out(samples, share, seed)
        note = f"{plural(int(held.sum()), 'more row')} held out (seed {seed})"
        return replace(samples.take(~held), notes=(*samples.notes, note)), samples.take(held)
    if test is None:
        return samples, None
    if isinstance(test, tuple) and len(test) == 2 and np.asarray(test[0]).ndim == 2:
        x, y = cast(tuple[Data, Labels], test)
        return samples, read_like(x, layout_of(samples), samples.classes, {"labels": y})
    test = cast(Data, test)
    is_file = isinstance(resolve(test), str | os.PathLike)
    reading = given(options, FileOptions) if is_file else {"missing": options.get("missing")}
    return samples, read_like(test, layout_of(samples), samples.classes, reading)


def read_like(data: Data, layout: Layout, classes: tuple[str, ...], options: Any) -> Samples:
    """Read samples that must have the same columns and classes as earlier ones."""
    data = resolve(data)
    if isinstance(data, Samples) and (data.names, data.classes) == (layout.input_names, classes):
        return replace(data, layout=layout)
    return read_as(data, layout, classes, options)


def _held_out(samples: Samples, share: float, seed: int) -> Any:
    """Return a mask that picks about `share` of each class's rows at random, for testing.

    Every class keeps at least one row to train on.
    """
    if not 0 < share < 1:
        raise InputError(f"`holdout` is a share between 0 and 1, such as 0.2, not {share:g}.")
    shuffled = np.argsort(random_words(int(seed), "holdout", len(samples)), kind="stable")
    held = np.zeros(len(samples), dtype=bool)
    for target in range(len(samples.classes)):
        rows = shuffled[samples.targets[shuffled] == target]
        held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
    if not held.any():
        raise InputError(
            f"{keyword('holdout', share)} of {len(samples):,} rows leaves none to test on. Raise "
            "it, or use `test`."
        )
    return held


def check_unseen(model: SavedModel, samples: Samples, share: float, seed: int) -> None:
    """Check that the rows set aside for a test are not ones that the saved model trained on.

    The test rows are a random `share` of the samples, picked with `seed`. Raise `InputError` if the
    model trained on them, and warn if it may have.
    """
    if fingerprint(samples) == model.data:
        raise InputError(
            f"The model was trained on every row of {samples.source}, so none can test it. Use "
            "`test` with other rows, or train it afresh with `holdout`."
        )
    if fingerprint(samples.take(~_held_out(samples, share, model.seed))) != model.data:
        warn(
            f"The model was not trained on just the rows that {keyword('holdout', share)} leaves. "
            f"If it has seen {samples.source} before, it may be tested on rows that it has "
            "learned. Give the `holdout` that it was trained with, or use `test`."
        )
    elif seed != model.seed:
        raise InputError(
            f"{keyword('seed', seed)} would hold out rows that the model was trained on. Leave out "
            f"`seed`, to test on the rows that seed {model.seed} held out."
        )
