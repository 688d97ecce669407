"""Checks that synthesis kept a circuit right, by simulating its gates against the
software model.
"""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError

from .. import tools
from ..ports.driver import Driver
from ..testbench.corners import corners
from ..testbench.predictor_vectors import PredictorVectors
from ..testbench.vectors import Vectors
from .yosys import ice40_cells

MISCOMPILED = (
    "So Yosys has miscompiled this design. Try another `core` or other formats, or another "
    "release of Yosys."
)
MANY_WEIGHTS = 8_192


class BriefVectors(Vectors):
    """A shorter test of a circuit, for designs with so many weights that loading them is slow."""

    def _add_corners(self, seed: int) -> None:
        # Cases whose weights are mostly 0 are quick to load, so each is run on one sample. Only one
        # case with mixed values in all weights is run in full, and has its weights read back.
        for corner in corners(self.design, seed):
            if corner.about == "mixed extremes":  # these come last
                self._add_corner(corner, stalls=0)
                return
            if 2 * np.count_nonzero(corner.weights) < corner.weights.size:
                self._start(corner.weights)
                self._present(corner.samples, 0, learn=True)


def check_netlist(design: Design, netlist: str, learns: bool = True) -> None:
    """Simulate module `perceptron` of the netlist, and raise `CircuitError` if it is wrong."""
    is_large = design.memory == "single-port" and math.prod(design.shape) > MANY_WEIGHTS
    kind = BriefVectors if is_large else Vectors
    vectors = kind(design) if learns else PredictorVectors(design)
    expected = vectors.results, vectors.values

    def check(entry: Path) -> None:
        from .gates import Gates  # Numba is slow to import

        driver = Driver(design, Gates(netlist))
        try:
            driver.play(vectors.steps)
        except CircuitError as error:
            hung = f"{error} That is in the synthesized netlist."
            raise CircuitError(f"{hung} {MISCOMPILED}") from None
        results = driver.results if learns else [result[:2] for result in driver.results]
        if (results, driver.values) != expected:
            what = "results" if results != vectors.results else "weights"
            wrong = f"The synthesized netlist's {what} differ from the bit-exact model's."
            raise CircuitError(f"{wrong} {MISCOMPILED}")

    # The cache's entry is empty. That it exists says that this netlist has passed.
    key = [netlist, ice40_cells(), repr(vectors.steps), repr(expected)]
    tools.cached("netlist-passed", key, check)
