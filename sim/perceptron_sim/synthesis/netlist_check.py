"""Checking an iCE40 netlist against the bit-exact model, on the testbench's vectors."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError

from .. import tools
from ..ports.driver import Driver
from ..testbench.vectors import Vectors
from .yosys import ice40_cells

MISCOMPILED = (
    "So Yosys has miscompiled this design. Try another `core` or other formats, or another "
    "release of Yosys."
)


def check_netlist(design: Design, netlist: str) -> None:
    """Simulate module `perceptron` of the netlist, and raise `CircuitError` if it is wrong."""
    vectors = Vectors(design)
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
