"""Drives a circuit that is simulated inside Python, for the `myhdl` and `netlist` engines."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import AbstractContextManager, ExitStack

from perceptron_model.design import Design
from perceptron_model.files import PathLike
from perceptron_model.formats import Array, to_signed
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from ..ports import steps
from ..ports.driver import Driver, Simulated
from .bench import Bench, ObservedSteps
from .waveform import Probed, recording


class PythonBench(Bench):
    """Trains a simulated circuit by driving its ports from Python, one clock at a time."""

    def __init__(self, design: Design, vcd: PathLike | None = None) -> None:
        super().__init__(design, can_omit=vcd is None)  # a waveform shows the weights as read
        self.batch_size = max(1, 2_000 // (design.features * design.responses))
        with ExitStack() as stack:
            self._waveform = None
            if vcd is not None:
                watched = stack.enter_context(self._simulate())
                self._waveform = stack.enter_context(recording(vcd, design, watched))
            circuit = self._waveform or stack.enter_context(self._simulate_unwatched())
            self._driver = Driver(design, circuit)
            self._resources = stack.pop_all()

    @abstractmethod
    def _simulate(self) -> AbstractContextManager[Probed]:
        """Start a simulation of the circuit whose signals can be recorded in a waveform."""

    def _simulate_unwatched(self) -> AbstractContextManager[Simulated]:
        """Start a simulation of the circuit that needs no waveform, and so may be faster."""
        return self._simulate()

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        self._driver.play(steps.reset() + steps.loads(self.design, addresses, values))

    def _read(self, addresses: list[int]) -> list[int]:
        self._driver.values.clear()
        self._driver.play(steps.reads(addresses))
        values = [to_signed(word, self.design.value_bits) for word in self._driver.values]
        if self._waveform:
            self._waveform.show_weights(addresses, values)
        return values

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        design, driver, weights = self.design, self._driver, []
        driver.results.clear()
        for sample in steps.each_sample(design, samples, order[: pass_length or None], learn):
            for step in sample:
                driver.begin(step)
            if not self._waveform and (self._omits or not learn):
                continue  # nothing will be read, so the samples can go back to back
            corrected = driver.await_result()
            for unit in range(design.responses):
                if corrected >> unit & 1:
                    first = design.address(unit, 0)
                    weights += self._read(list(range(first, first + design.features + 1)))
        driver.finish()
        return self._answers(ObservedSteps(driver.results, weights))
