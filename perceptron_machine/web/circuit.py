"""Records the signals of a simulated circuit, for the lab's diagram and the report's waveform.

A *tick* is half a clock. The even ticks come just before a rising edge, and the odd ones after it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any

from perceptron_hdl.conversion import internals
from perceptron_hdl.wires import Block, Wire
from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers
from perceptron_sim.engines.bench import ObservedSteps
from perceptron_sim.engines.myhdl_engine import MyHDLEngine, translated_circuit
from perceptron_sim.ports import steps
from perceptron_sim.ports.driver import Simulated

HANDSHAKES = "sample_valid", "sample_ready", "result_valid", "weight_done"
"""The ports that say when something is handed over."""

Signals = dict[str, tuple[Wire, int]]
"""Signals by name, each with the number of its fraction bits."""


class Recorder:
    """Wraps a simulated circuit, and records some of its signals before and after each clock edge.

    While it `is_on`, it adds to `ticks` the row of values that `read` returns.
    """

    def __init__(self, circuit: Simulated, read: Callable[[], tuple[int, ...]]) -> None:
        self._circuit, self._read = circuit, read
        self.ticks: list[tuple[int, ...]] = []
        self.is_on = False

    def __setitem__(self, port: str, word: int) -> None:
        self._circuit[port] = word

    def __getitem__(self, port: str) -> int:
        return self._circuit[port]

    def settle(self) -> None:
        """Let the circuit's inputs take effect, and record the signals before the clock's edge."""
        self._circuit.settle()
        if self.is_on:
            self.ticks.append(self._read())

    def clock(self) -> None:
        """Give the circuit a rising edge, and record the signals after it."""
        self._circuit.clock()
        if self.is_on:
            self.ticks.append(self._read())


class RecordingEngine(MyHDLEngine):
    """A simulation of the circuit that records its inner signals twice a clock, for drawing."""

    def __init__(self, design: Design) -> None:
        self._circuit = circuit = translated_circuit(design)
        self.signals = _signals_of(circuit.top, circuit.ports, design)
        wires = [wire for wire, _ in self.signals.values()]
        self.recorder = Recorder(circuit, lambda: circuit.peek(wires))
        # For each sample since the weights were loaded, the recording's length when it finished.
        self.ends: list[int] = []
        super().__init__(design)

    def _simulate_unwatched(self) -> nullcontext[Recorder]:
        return nullcontext(self.recorder)

    def load(self, weights: Array) -> None:
        """Reset the circuit to these weights, and start a new recording."""
        super().load(weights)
        self.recorder.ticks, self.ends = [], []

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        """Present samples as the `myhdl` engine does, and record each until its result is out."""
        driver, weights = self._driver, []
        driver.results.clear()
        self.recorder.is_on = True
        for sample in steps.each_sample(self.design, samples, order[: pass_length or None], learn):
            for step in sample:
                driver.begin(step)
            if driver.await_result() and not self._omits:
                weights += self._weights()
            self.ends.append(len(self.recorder.ticks))
        self.recorder.is_on = False
        driver.finish()
        return self._answers(ObservedSteps(driver.results, weights))

    def _weights(self) -> list[int]:
        """Return the circuit's weights after a correction.

        Reading them through the port would take extra clocks, which the lab would show. So where
        the weights are in registers, this looks at those directly.
        """
        if self.design.plugboard:  # its weights are in RAM
            return self._read(self.design.addresses())
        registers = (self.signals[f"w{j}"][0] for j in range(self.design.inputs + 1))
        return list(self._circuit.peek(registers))

    def clocks_taken(self) -> int:
        """Return the clocks from the first recorded input that the circuit took to the end."""
        ticks = (dict(zip(self.signals, row, strict=True)) for row in self.recorder.ticks[::2])
        taken = [seen["sample_valid"] and seen["sample_ready"] for seen in ticks]
        return len(taken) - taken.index(1)

    def unit_answers(self, first: int, end: int) -> list[tuple[int, int]]:
        """Return the recorded outputs of the units in the Mark I's fixed first layer.

        `first` and `end` are times in the recording, in half clocks. Each item is a pair: one
        unit's output, 0 or 1, and the time at which it came.
        """
        found = []
        for tick in range(first, end, 2):
            seen = dict(zip(self.signals, self.recorder.ticks[tick], strict=True))
            if seen["units_valid"] and seen["units_ready"]:
                lanes = range(self.design.units_at_once)
                found += [(seen["units_data"] >> lane & 1, tick) for lane in lanes]
        return found


def _signals_of(top: Block, ports: dict[str, Wire], design: Design) -> Signals:
    """Return the signals that the lab draws: the datapath, or a Mark I's fixed layer's outputs."""
    of_input, of_weight = design.input_format.fraction_bits, design.weight_format.fraction_bits
    of_score = design.score_format.fraction_bits
    if design.plugboard:
        answers = next(_variables_of(top, "machine"))["answers"]
        wires = {name: ports[name] for name in (*HANDSHAKES, "sample_data", "result_corrected")}
        wires |= {f"units_{name}": getattr(answers, name) for name in ("valid", "ready", "data")}
        whole = {name: (wire, 0) for name, wire in wires.items()}
        return whole | {"result_score": (ports["result_score"], of_score)}
    (core,), (scoring,) = _variables_of(top, "parallel_core"), _variables_of(top, "score_unit")
    signals = {
        "sample_target": (ports["sample_target"], 0),
        "score": (core["score"], of_score),
        "correct": (core["correct"], 0),
    }
    for j, update in enumerate(_variables_of(top, "update_unit")):
        signals[f"x{j}"] = update["x"], of_input
        signals[f"w{j}"] = update["weight"], of_weight
        signals[f"step{j}"] = update["step"], of_weight
        signals[f"total{j}"] = update["total"], of_weight
        signals[f"updated{j}"] = update["updated"], of_weight
        signals[f"overflow{j}"] = update["overflow"], 0
        if update["round_up"] is not False:  # it is a constant where no step needs rounding
            signals[f"round_up{j}"] = update["round_up"], 0
        if j:  # the bias has no multiplier
            signals[f"product{j}"] = scoring["terms"][j], of_score
    return signals


def _variables_of(block: Block, function: str) -> Iterator[dict[str, Any]]:
    """Yield the local variables of every block that the function of this name made."""
    if internals.function_name(block) == function:
        yield internals.local_variables(block)
    for inner in internals.inner_blocks(block):
        yield from _variables_of(inner, function)
