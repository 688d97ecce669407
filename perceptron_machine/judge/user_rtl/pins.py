"""A bench for a design with any ports. It knows only pins to set and signals to look at.

All input ports lie side by side in one word, the *pins*. What they mean is the caller's business.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from perceptron_model.files import PathLike
from perceptron_sim.engines.simulation import Simulation

from .toolchain import Drive, Toolchain


class PinStep(NamedTuple):
    """Set the pins, wait for a flag, look at the watched signals, and then give some clocks.

    `until` is a watched signal's number from 1, negative to wait until it is low, or 0 for none.
    """

    pins: int
    clocks: int = 1
    look: bool = False
    until: int = 0


class PinBench(Simulation):
    """`clock` has a 1 for the pin that is inverted for half of each clock."""

    def __init__(
        self,
        toolchain: Toolchain,
        drives: Sequence[Drive],
        clock: int,
        watched: Sequence[str],
        vcd: PathLike | None = None,
    ) -> None:
        self._digits = -(-sum(drive.port.bits for drive in drives) // 4)
        super().__init__(
            lambda folder: toolchain.build_pins(folder, drives, clock, watched, vcd is not None),
            vcd,
            toolchain.timeout,
        )

    def run(self, steps: Iterable[PinStep], timeout_clocks: int = 0) -> list[list[str]]:
        """The watched signals in binary, at each look. A wait that lasts too long ends the steps,
        and its look is left out."""
        line = f"%0{self._digits}x %d %d %d\n"
        text = "".join([line % step for step in steps])
        return [seen.split() for seen in self.play(text, timeout_clocks)]
