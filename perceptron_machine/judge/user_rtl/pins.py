"""A testbench for a design with any ports, which only sets inputs and prints signals.

All input ports lie side by side in one word, the *pins*. The caller decides what they mean.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from perceptron_model.files import PathLike
from perceptron_sim.engines.simulation import Simulation

from .toolchain import DrivenPort, Toolchain


class PinStep(NamedTuple):
    """One testbench command: set the inputs, wait for a flag, print signals, and give clocks.

    `pins` holds the bits of all the inputs. The watched signals are printed only if `look` is true.
    `until` is the number, from 1, of a watched signal to wait for. It is negative to wait until
    that signal is low, and 0 not to wait.
    """

    pins: int
    clocks: int = 1
    look: bool = False
    until: int = 0


class PinBench(Simulation):
    """A running simulation of a user's design, in which any input can be set and any signal read.

    All inputs are driven from one wide word. `clock` is a mask of the clock's bit in that word,
    which the testbench inverts for half of each cycle.
    """

    def __init__(
        self,
        toolchain: Toolchain,
        drives: Sequence[DrivenPort],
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
        """Run the steps, and return the watched signals in binary for each step with `look` set.

        A wait of more than `timeout_clocks` ends the run early, so that fewer results come back.
        """
        line = f"%0{self._digits}x %d %d %d\n"
        text = "".join([line % step for step in steps])
        return [seen.split() for seen in self.play(text, timeout_clocks)]
