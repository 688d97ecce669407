"""Drives a simulated circuit's ports from Python: it sends samples, and loads and reads weights.

templates/ has drivers that do the same in Verilog, VHDL and C++.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable
from typing import Protocol

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError

from .beats import timeout_clocks
from .steps import WAITING_STALLS, Action, Step

RESULT_PORTS = "result_score", "result_prediction", "result_corrected", "result_overflow"


class Simulated(Protocol):
    """The interface of a circuit in a simulator. `circuit[name]` sets or reads a port, unsigned."""

    def __setitem__(self, port: str, word: int) -> None: ...

    def __getitem__(self, port: str) -> int: ...

    def settle(self) -> None:
        """Let the inputs that were set take effect."""

    def clock(self) -> None:
        """Give the circuit one rising edge of its clock."""


def hang(design: Design, port: str, place: str = "") -> CircuitError:
    """Make the error for a circuit that kept a driver waiting on this port for too long."""
    clocks = timeout_clocks(design)
    return CircuitError(f"The circuit hangs{place}: {port} stayed low for {clocks:,} clocks.")


class Driver:
    """Carries out steps, such as a reset, a load or a sample, on the ports of a simulated circuit.

    `results` collects the outputs for each sample, and `values` the weights that were read.
    """

    def __init__(self, design: Design, circuit: Simulated) -> None:
        self.results: list[tuple[int, ...]] = []
        self.values: list[int] = []
        self._design, self._circuit = design, circuit
        self._timeout_clocks = timeout_clocks(design)
        self._sample_valid = self._weight_valid = False
        self._results_due = self._reads_due = 0
        # The outputs count only while `watching`: not before a reset, nor in what one cuts off.
        self._watching = self._offered = self._holding = False
        self._stalls, self._random = 0, random.Random(0)

    def play(self, steps: Iterable[Step]) -> None:
        """Carry out the steps, and wait for every answer."""
        for step in steps:
            self.begin(step)
        self.finish()

    def begin(self, step: Step) -> None:
        """Start one action of a test, such as a load, once the circuit has accepted the last."""
        action, number, word = step
        self._wait(lambda: not self._sample_valid, "sample_ready")
        # A beat does not wait for a weight request, which must go first all the same.
        if action not in (Action.BEAT, Action.LAST_BEAT):
            self._wait(lambda: not self._weight_valid, "weight_ready")
        if action == Action.RESET:
            self._reset(number, word)
        elif action == Action.SET_STALLS:
            self.finish()
            self._stalls = number
        elif action == Action.HOLD_RESULT:
            self._wait(lambda: self._results_due <= self._holding, "result_valid")
            self._wait(lambda: self._reads_due <= 0, "weight_done")
            self._holding = bool(number)
        else:
            while self._is_stalled():
                self._tick()
            if action in (Action.LOAD, Action.READ, Action.LOST_READ):
                self._offer_request(action, number, word)
            else:
                self._offer_beat(action, number, word)

    def await_result(self) -> int:
        """Wait for the latest sample's result, and return its bits that flag a correction."""
        self._wait(lambda: not self._sample_valid, "sample_ready")
        self._wait(lambda: self._circuit["result_valid"], "result_valid")
        return self._circuit["result_corrected"]

    def finish(self) -> None:
        """Run the clock until the circuit has accepted and answered every sample and request."""
        self._wait(lambda: not self._weight_valid, "weight_ready")
        self._wait(lambda: not self._sample_valid, "sample_ready")
        self._wait(lambda: self._results_due <= 0, "result_valid")
        self._wait(lambda: self._reads_due <= 0, "weight_done")

    def _reset(self, idle_clocks: int, offer: int) -> None:
        """Wait `idle_clocks`, and then reset the circuit for one clock.

        `offer` says which sample or request to offer in that clock, which the circuit must ignore.
        """
        for _ in range(idle_clocks):
            self._tick()
        circuit = self._circuit
        circuit["reset"], self._watching = 1, False
        circuit["sample_valid"] = offer & 1
        circuit["weight_valid"] = offer >> 1 & 1
        circuit["weight_write"] = offer >> 2 & 1
        self._tick()
        circuit["sample_valid"] = circuit["weight_valid"] = False
        circuit["reset"], self._watching = 0, True

    def _offer_request(self, action: Action, address: int, word: int) -> None:
        """Put a load or a read on the weight port."""
        circuit = self._circuit
        circuit["weight_valid"] = self._weight_valid = True
        circuit["weight_write"] = action == Action.LOAD
        circuit["weight_address"], circuit["weight_data"] = address, word
        self._reads_due += action == Action.READ
        if action == Action.LOST_READ:
            self._watching = False

    def _offer_beat(self, action: Action, flags: int, word: int) -> None:
        """Put one transfer of inputs, `word`, on the sample port. `flags` is 2 * target + learn."""
        circuit = self._circuit
        circuit["sample_valid"] = self._sample_valid = True
        circuit["sample_target"], circuit["sample_learn"] = divmod(flags, 2)
        circuit["sample_data"] = word
        self._results_due += action == Action.LAST_BEAT
        if action == Action.LOST_BEAT:
            self._watching = False

    def _is_stalled(self) -> bool:
        """Decide at random whether the driver keeps the circuit waiting in this clock."""
        return self._stalls > 0 and self._random.randrange(256) < self._stalls

    def _wait(self, done: Callable[[], object], port: str) -> None:
        """Run clocks until `done`. If that takes too long, report that `port` has hung."""
        clocks = 0
        while not done():
            if clocks == self._timeout_clocks:
                raise hang(self._design, port)
            self._tick()
            clocks += 1

    def _tick(self) -> None:
        """Run one clock: record any result or read, and stop offering whatever the circuit took."""
        circuit = self._circuit
        may_take = not self._holding and (self._offered or self._stalls < WAITING_STALLS)
        circuit["result_ready"] = ready = self._watching and may_take and not self._is_stalled()
        circuit.settle()
        sample_taken = self._sample_valid and circuit["sample_ready"]
        weight_taken = self._weight_valid and circuit["weight_ready"]
        valid = self._watching and bool(circuit["result_valid"])
        self._offered = valid and not ready
        if valid and ready:
            self.results.append(tuple(circuit[port] for port in RESULT_PORTS))
            self._results_due -= 1
        if self._watching and circuit["weight_done"]:
            self.values.append(circuit["weight_value"])
            self._reads_due -= 1
        circuit.clock()
        if sample_taken:
            circuit["sample_valid"] = self._sample_valid = False
        if weight_taken:
            circuit["weight_valid"] = self._weight_valid = False
