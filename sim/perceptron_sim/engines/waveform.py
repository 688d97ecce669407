"""Writing the waveform of a circuit that is simulated in this process, as a VCD file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from vcd import VCDWriter

from perceptron_model.design import Design
from perceptron_model.files import PathLike, whole_file

from ..ports.driver import Simulated
from ..templates import render

HALF_CLOCK_NS = 5


class Probed(Simulated, Protocol):
    """A simulated circuit that can list its signals, for a waveform."""

    def probes(self) -> dict[str, tuple[int, Callable[[], int]]]:
        """Return the signals to show, by name: each one's width, and a function that reads it."""


class Waveform:
    """A wrapper around a simulated circuit that records its signals at every half clock.

    The waveform also shows the weights, as w0, w1 and so on, or r1_w0 and so on for several
    classes. If the circuit does not expose them, it shows the values last read on the weight port.
    """

    def __init__(self, writer: VCDWriter, design: Design, circuit: Probed) -> None:
        self._writer, self._circuit, self._time = writer, circuit, 0
        probes = circuit.probes()
        self._watched = [
            (writer.register_var("perceptron", name, "wire", bits), read)
            for name, (bits, read) in probes.items()
        ]
        self._weights: dict[int, Any] = {}
        if "w0" not in probes:
            for number, address in enumerate(design.addresses()):
                unit, j = divmod(number, design.features + 1)
                name = f"r{unit + 1}_w{j}" if design.responses > 1 else f"w{j}"
                bits = design.weight_format.bits
                self._weights[address] = writer.register_var("perceptron", name, "reg", bits)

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

    def show_weights(self, addresses: list[int], values: list[int]) -> None:
        """Put into the waveform the values that were just read at these addresses."""
        for address, value in zip(addresses, values, strict=True):
            if address in self._weights:
                self._writer.change(self._weights[address], self._time - HALF_CLOCK_NS, value)

    def _record(self) -> None:
        """Note the present value of every signal, and move on by half a clock."""
        for variable, read in self._watched:
            self._writer.change(variable, self._time, read())
        self._time += HALF_CLOCK_NS


@contextmanager
def recording(path: PathLike, design: Design, circuit: Probed) -> Iterator[Waveform]:
    """Wrap a circuit in a `Waveform`, whose file appears at `path` if the `with` block succeeds."""
    with whole_file(path) as scratch, scratch.open("w", encoding="ascii") as file:
        file.write(render("comment.vcd", design))
        writer = VCDWriter(file, timescale="1 ns", date="")
        yield Waveform(writer, design, circuit)
        writer.close()
