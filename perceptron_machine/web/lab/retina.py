"""Dots as photocells, which is what association units are wired to.

Each axis is cut wherever the labels change along it, and each cut is a photocell that is lit for
the dots beyond it. Inputs of 0 and 1, as in XOR, are thus their own photocells.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.samples import Samples

from ...learning.wording.notation import number

MOST_CELLS = 24


@dataclass(frozen=True)
class Retina:
    """For each input, the values at which its axis is cut."""

    cuts: list[list[float]]

    @staticmethod
    def for_dots(samples: Samples) -> Retina:
        retina = Retina([_cuts(column, samples.targets) for column in samples.x.T])
        cells = sum(map(len, retina.cuts))
        if not cells:
            raise InputError("Association units need dots of both classes, in different places.")
        if cells > MOST_CELLS:
            raise InputError(
                f"These dots would need {cells} photocells, and the lab has {MOST_CELLS}. Keep "
                "fewer dots, or switch the association units off."
            )
        return retina

    def lit(self, x: Array) -> Array:
        """A row of photocells for each row of inputs."""
        return np.hstack([x[:, [j]] > np.array(cuts) for j, cuts in enumerate(self.cuts)])

    def seeing(self, samples: Samples) -> Samples:
        axes = zip(samples.names, self.cuts, strict=True)
        names = tuple(f"{name} > {number(cut)}" for name, cuts in axes for cut in cuts)
        return replace(samples, x=self.lit(samples.x), names=names)

    def regions(self) -> Array:
        """The photocells for each box between the cuts. The last axis counts fastest."""
        corners = product(*([*cuts, np.inf] for cuts in self.cuts))
        return self.lit(np.array(list(corners)))


def _cuts(values: Array, targets: Array) -> list[float]:
    """Halfway between neighbouring values, unless all the dots at both have one label."""
    return [
        (low + high) / 2
        for low, high in pairwise(np.unique(values).tolist())
        if np.ptp(targets[(values == low) | (values == high)])
    ]
