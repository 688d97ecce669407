"""What the `myhdl` and `netlist` engines share: a simulator in this process, under `Driver`."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from perceptron_model.design import Design
from perceptron_model.files import PathLike
from perceptron_model.formats import Array, to_signed
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from ..ports import steps
from ..ports.driver import Driver, Simulated
from .bench import Bench, Seen
from .waveform import Probed, recording


class PythonBench(Bench):
    def __init__(self, design: Design, vcd: PathLike | None = None) -> None:
        super().__init__(design)
        self.batch_size = max(1, 2_000 // (design.features * design.responses))
        self._omits = False
        with ExitStack() as stack:
            self._waveform = None
            if vcd is not None:
                watched = stack.enter_context(self._simulate())
                self._waveform = stack.enter_context(recording(vcd, design, watched))
            circuit = self._waveform or stack.enter_context(self._simulate_unwatched())
            self._driver = Driver(design, circuit)
            self._stack = stack.pop_all()

    @abstractmethod
    def _simulate(self) -> AbstractContextManager[Probed]:
        """The circuit, for as long as the block lasts."""

    def _simulate_unwatched(self) -> AbstractContextManager[Simulated]:
        """The same where no waveform is wanted."""
        return self._simulate()

    def close(self) -> None:
        self._stack.close()

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        self._omits = False
        self._driver.play(steps.reset() + steps.loads(self.design, addresses, values))

    def _read(self, addresses: list[int]) -> list[int]:
        self._driver.values.clear()
        self._driver.play(steps.reads(addresses))
        values = [to_signed(word, self.design.value_bits) for word in self._driver.values]
        if self._waveform:
            self._waveform.weights_read(addresses, values)
        return values

    def omit_weights(self) -> bool:
        self._omits = not self._waveform
        return self._omits

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        design, driver = self.design, self._driver
        x, weights = self._inputs(samples), []
        driver.results.clear()
        for index in order[: pass_length or None]:
            for step in steps.sample(design, x[index].tolist(), int(samples.targets[index]), learn):
                driver.begin(step)
            if not self._waveform and (self._omits or not learn):
                continue
            corrected = driver.await_result()
            for unit in range(design.responses):
                if corrected >> unit & 1:
                    first = design.address(unit, 0)
                    weights += self._read(list(range(first, first + design.features + 1)))
        driver.finish()
        return self._answers(Seen(driver.results, weights))
