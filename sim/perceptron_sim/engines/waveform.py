"""The waveform of a circuit that is simulated in this process."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from vcd import VCDWriter
from vcd.writer import Variable

from perceptron_model.design import Design
from perceptron_model.files import PathLike, whole_file

from ..ports.driver import Simulated
from ..tools.limits import cannot_write

HALF_CLOCK_NS = 5


class Probed(Simulated, Protocol):
    def probes(self) -> dict[str, tuple[int, Callable[[], int]]]:
        """The signals worth showing, by name: each one's width, and what gives its value."""


class Waveform:
    """Stands between the driver and a circuit, and records the circuit at each half of a clock.

    Unless the circuit shows its own w0, w1, ..., those are the weights as last read on the weight
    port. With several response units they are r1_w0 and so on.
    """

    def __init__(self, path: PathLike, writer: VCDWriter, design: Design, circuit: Probed) -> None:
        self._path, self._writer, self._circuit, self._time = path, writer, circuit, 0
        probes = circuit.probes()
        self._watched = [
            (writer.register_var("perceptron", name, "wire", bits), value)
            for name, (bits, value) in probes.items()
        ]
        self._read = {
            design.address(k, j): writer.register_var(
                "perceptron",
                f"r{k + 1}_w{j}" if design.responses > 1 else f"w{j}",
                "reg",
                design.weight_format.bits,
            )
            for k in range(design.responses * ("w0" not in probes))
            for j in range(design.features + 1)
        }

    def __setitem__(self, port: str, word: int) -> None:
        self._circuit[port] = word

    def __getitem__(self, port: str) -> int:
        return self._circuit[port]

    def settle(self) -> None:
        self._circuit.settle()
        self._record()

    def clock(self) -> None:
        self._circuit.clock()
        self._record()

    def weights_read(self, addresses: list[int], values: list[int]) -> None:
        for address, value in zip(addresses, values, strict=True):
            if address in self._read:
                self._change(self._read[address], self._time - HALF_CLOCK_NS, value)

    def _record(self) -> None:
        for variable, value in self._watched:
            self._change(variable, self._time, value())
        self._time += HALF_CLOCK_NS

    def _change(self, variable: Variable[Any], time: int, value: int) -> None:
        try:
            self._writer.change(variable, time, value)
        except OSError as error:
            raise cannot_write(self._path, error.strerror) from None


@contextmanager
def recording(path: PathLike, design: Design, circuit: Probed) -> Iterator[Waveform]:
    comment = f"inputs {design.input_format}, weights {design.weight_format}"
    with whole_file(path) as scratch:
        file = scratch.open("w", encoding="ascii")
        try:
            writer = VCDWriter(file, timescale="1 ns", date="", comment=comment)
            yield Waveform(path, writer, design, circuit)
            try:
                writer.close()
                file.close()
            except OSError as error:
                raise cannot_write(path, error.strerror) from None
        finally:
            with suppress(OSError):  # after a write that failed, closing fails too
                file.close()
