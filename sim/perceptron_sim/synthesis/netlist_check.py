"""Checking an iCE40 netlist against the bit-exact model, on the testbench's vectors."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError

from .. import tools
from ..ports.driver import Driver
from ..testbench.corners import Corner
from ..testbench.vectors import Vectors
from .yosys import ice40_cells

MISCOMPILED = (
    "So Yosys has miscompiled this design. Try another `core` or other formats, or another "
    "release of Yosys."
)
MANY_WEIGHTS = 8_192


class BriefVectors(Vectors):
    """For a single-port RAM with so many weights that loading them all for each corner is slow.

    The corners that load few weights are scored. Only the first that gives every weight a value of
    its own, limits among them, is also read back.
    """

    _mixed = False

    def _corner(self, corner: Corner, stalls: int) -> None:
        if 2 * np.count_nonzero(corner.weights) < corner.weights.size:
            self._set_stalls(0)  # which waits for the last result, as the reset would drop it
            self._start(corner.weights)
            self._present(corner.samples, 0, learn=True)
        elif corner.about == "mixed extremes" and not self._mixed:
            self._mixed = True
            super()._corner(corner, stalls=0)

    def _reset_in_mid_run(self, corner: Corner, seed: int) -> None:
        """The resets between the corners have to do."""


def check_netlist(design: Design, netlist: str) -> None:
    """Simulate module `perceptron` of the netlist, and raise `CircuitError` if it is wrong."""
    is_large = design.memory == "single-port" and math.prod(design.shape) > MANY_WEIGHTS
    vectors = BriefVectors(design) if is_large else Vectors(design)
    expected = vectors.results, vectors.values

    def check(entry: Path) -> None:
        from .gates import Gates

        driver = Driver(design, Gates(netlist))
        try:
            driver.play(vectors.steps)
        except CircuitError as error:
            raise CircuitError(
                f"{error} That is in the synthesized netlist. {MISCOMPILED}"
            ) from None
        if (driver.results, driver.values) != expected:
            what = "results" if driver.results != vectors.results else "weights"
            raise CircuitError(
                f"The synthesized netlist's {what} differ from the bit-exact model's. {MISCOMPILED}"
            )

    key = [netlist, ice40_cells(), repr(vectors.steps), repr(expected)]
    tools.cached("netlist-passed", key, check)
