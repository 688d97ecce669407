"""The bit-exact model against scikit-learn on real files, with default options."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.linear_model import Perceptron

import perceptron_machine as pm

from .measuring import Row, fastest

FILES: dict[str, dict[str, Any]] = {
    "wdbc.data": {"label": 2, "drop": 1},
    "data_banknote_authentication.txt": {},
    "sonar.all-data": {},
    "diabetes.arff": {},
    "heart_scale": {},
    "iris.data": {},
    "breast-cancer-wisconsin.data": {"drop": 1, "missing": "drop"},
    "penguins.csv": {"label": "species", "drop": ["island", "sex", "year"], "missing": "drop"},
    "mnist_5k.csv.gz": {},
}
"""Each with the options that it needs to be read."""
LONG_PASSES = 5_000
LONG_UP_TO = 100
"""A file with more inputs makes a long run in the default passes."""


def measure(data: Path) -> Iterator[Row]:
    for name, reading in FILES.items():
        samples = pm.load(data / name, **reading)
        x, y = samples.x, samples.targets
        ours = pm.HardwarePerceptron().fit(x, y)
        theirs = Perceptron(shuffle=False, tol=None, max_iter=ours.n_iter_)
        rounds = 15 if samples.inputs <= LONG_UP_TO else 2
        seconds = fastest(partial(ours.fit, x, y), partial(theirs.fit, x, y), rounds=rounds)
        bits = ours.run_.job.design.score_format.bits
        limit = 3 if name == "wdbc.data" else None
        yield f"{name}: bits of a score", bits, "", None
        yield "  fit, milliseconds", 1000 * seconds[0], "", None
        yield "  times scikit-learn's time", seconds[0] / seconds[1], "<=" * bool(limit), limit
        if samples.inputs <= LONG_UP_TO:
            long = partial(pm.run, samples, engine="fixed", trace=False, max_passes=LONG_PASSES)
            theirs.set_params(max_iter=long().passes)
            seconds = fastest(long, partial(theirs.fit, x, y), rounds=3)
            yield "  the same, for a long run without a trace", seconds[0] / seconds[1], "", None
