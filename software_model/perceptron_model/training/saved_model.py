"""`SavedModel`: a trained perceptron, kept so that it can predict or be trained further later."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..design import ARITHMETIC, RULE, Design
from ..formats import Array, Format
from ..layout import Layout, Scaling
from ..samples import Samples
from .job import Checkpoint, Keep, Weights, exact_weights
from .run import Run
from .schedule import Order


@dataclass(frozen=True, eq=False)
class SavedModel:
    """Learned weights, with all that is needed to predict with them or to train them further.

    `raw_weights` has a row per perceptron: fixed-point integers, or floats from the `float` engine.
    `rate` is as the user gave it, and `chosen` names the design's fields that were picked
    automatically. `past` is the state in which training stopped, and `data` is a hash of its
    samples.
    """

    design: Design = field(repr=False)
    engine: str
    classes: tuple[str, ...]
    raw_weights: Array = field(repr=False)
    layout: Layout = field(repr=False)
    scaling: Scaling | None = field(repr=False)
    rate: float = field(repr=False)
    order: Order = field(default="given", repr=False)
    seed: int = field(default=0, repr=False)
    keep: Keep = field(default="last", repr=False)
    chosen: frozenset[str] = field(default=frozenset(), repr=False)
    past: Checkpoint | None = field(default=None, repr=False)
    data: str = field(default="", repr=False)

    @staticmethod
    def of(run: Run) -> SavedModel:
        job, samples = run.job, run.job.samples
        return SavedModel(
            replace(job.design, reset_weights=None),
            run.engine,
            samples.classes,
            run.raw_weights,
            layout_of(samples),
            samples.scaling,
            job.rate,
            job.schedule.order,
            job.schedule.seed,
            job.keep,
            job.chosen,
            run.state,
            fingerprint(samples),
        )

    @property
    def weight_format(self) -> Format | None:
        """The format of `raw_weights`, which is None where they are floats."""
        return None if self.engine == "float" else self.design.weight_format

    @property
    def exact_weights(self) -> Weights:
        """The weights, as fractions."""
        return exact_weights(self.raw_weights, self.weight_format)

    @property
    def weights(self) -> NDArray[np.float64]:
        """The weights in real units, bias first. With several classes, a row for each."""
        real = np.array(self.exact_weights, dtype=np.float64)
        return real if len(real) > 1 else real.ravel()

    def settings(self, given: dict[str, Any]) -> dict[str, Any]:
        """Return the options that start a new run from this model's settings and weights.

        The options in `given` override the model's own.
        """
        design = self.design
        names = [*RULE, *ARITHMETIC, "core", "reading_format"]
        if design.core == given.get("core", design.core) == "folded":
            names.append("lanes")
        stays_sparse = design.is_sparse and given.get("core", design.core) == "folded"
        if stays_sparse:
            names += ["taps", "memory"]
        elif design.plugboard and design.units_at_once == 1:
            names.append("taps")
        own = {name: getattr(design, name) for name in names}
        own |= {"rate": self.rate, "order": self.order, "seed": self.seed, "keep": self.keep}
        return own | {"init": self.exact_weights} | given


def layout_of(samples: Samples) -> Layout:
    """Return which file columns the samples came from, or else a layout of a column per input."""
    return samples.layout or Layout.plain(samples.names, samples.label)


def fingerprint(samples: Samples) -> str:
    """Hash the samples' inputs, classes and order, to check that a resumed run has the same."""
    digest = hashlib.sha256(samples.targets.astype("<i8").tobytes())
    for first in range(0, len(samples), 4096):
        digest.update((samples.x[first : first + 4096] + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()[:32]
