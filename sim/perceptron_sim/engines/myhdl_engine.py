"""The `myhdl` engine: the circuit as written, in MyHDL's own simulator."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from myhdl import Simulation, SimulationError, _simulator, delay

from perceptron_hdl.conversion.elaboration import fast_elaboration
from perceptron_hdl.machine import machine
from perceptron_hdl.ports import ResultPort, SamplePort, WeightPort, wires_by_name
from perceptron_hdl.wires import Block, bit
from perceptron_model.design import Design
from perceptron_model.errors import ToolError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from ..ports.beats import beats, timeout_clocks
from .bench import Bench, Seen

_turn = threading.RLock()


@contextmanager
def simulating(build: Callable[[], Block]) -> Iterator[tuple[Block, Callable[[], None]]]:
    """Yields the block, and a function that lets it settle after inputs were set.

    MyHDL runs one simulation at a time, so threads take turns, and it is always ended.
    """

    def keep_alive() -> Any:
        yield delay(1 << 62)

    with _turn:
        known = len(_simulator._signals)
        with fast_elaboration():
            top = build()
        try:
            simulation = Simulation(top, keep_alive())
        except SimulationError:
            raise ToolError(
                "MyHDL runs one simulation at a time. End the other one, or use another engine."
            ) from None
        try:
            yield top, lambda: simulation.run(1, quiet=1)
        finally:
            simulation.quit()
            del _simulator._signals[known:]  # or MyHDL keeps every signal for ever


class MyHDLEngine(Bench):
    name = "myhdl"

    def __init__(self, design: Design, vcd: PathLike | None = None) -> None:
        super().__init__(design)
        self.batch_size = max(1, 2_000 // (design.features * design.responses))
        self._timeout_clocks = timeout_clocks(design)
        self._clk, self._reset = bit(), bit()
        self._sample, self._result = SamplePort(design), ResultPort(design)
        self._weight = WeightPort(design)
        self._values: list[int] = []
        ports = self._clk, self._reset, self._sample, self._result, self._weight
        with ExitStack() as stack:
            top, self._settle = stack.enter_context(simulating(lambda: machine(*ports, design)))
            self._waveform = None
            if vcd is not None:
                from .waveform import recording

                self._waveform = stack.enter_context(
                    recording(vcd, design, wires_by_name(*ports), top)
                )
            self._stack = stack.pop_all()
        self._result.ready.next = True

    def close(self) -> None:
        self._stack.close()

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def _tick(self, watched: Any = None) -> bool:
        """One clock. Returns whether `watched` was high at its rising edge."""
        self._clk.next = False
        self._settle()
        if self._waveform:
            self._waveform.half_clock()
        high = bool(watched)
        if self._weight.done:
            self._values.append(int(self._weight.value))
        self._clk.next = True
        self._settle()
        if self._waveform:
            self._waveform.half_clock()
        return high

    def _transfer(self, ready: Any, name: str) -> None:
        if not any(self._tick(ready) for _ in range(self._timeout_clocks)):
            self._hung(name)

    def _wait(self, done: Callable[[], object], name: str) -> None:
        for _ in range(self._timeout_clocks):
            if done():
                return
            self._tick()
        self._hung(name)

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        weight = self._weight
        self._reset.next = True
        self._tick()
        self._reset.next = False
        for address, value in zip(addresses, values, strict=True):
            weight.valid.next, weight.write.next = True, True
            weight.address.next, weight.data.next = address, value
            self._transfer(weight.ready, "weight_ready")
        weight.valid.next = False

    def _read(self, addresses: list[int]) -> list[int]:
        weight, self._values = self._weight, []
        for address in addresses:
            weight.valid.next, weight.write.next, weight.address.next = True, False, address
            self._transfer(weight.ready, "weight_ready")
        weight.valid.next = False
        self._wait(lambda: len(self._values) == len(addresses), "weight_done")
        if self._waveform:
            self._waveform.weights_read(addresses, self._values)
        return self._values

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        design, sample, result = self.design, self._sample, self._result
        x, seen = self._inputs(samples), Seen()
        for index in order[: pass_length or None]:
            sample.target.next, sample.learn.next = int(samples.targets[index]), learn
            for beat in beats(design, x[index].tolist()):
                sample.valid.next, sample.data.next = True, beat
                self._transfer(sample.ready, "sample_ready")
            sample.valid.next = False
            self._wait(lambda: result.valid, "result_valid")
            outputs = result.score, result.prediction, result.corrected, result.overflow
            seen.results.append(tuple(map(int, outputs)))
            for unit in range(design.responses):
                if seen.results[-1][2] >> unit & 1:
                    first = design.address(unit, 0)
                    seen.values += self._read(list(range(first, first + design.features + 1)))
        return self._answers(seen)
