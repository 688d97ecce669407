"""The `myhdl` engine's waveform: the ports, and the inputs and weights under readable names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from vcd import VCDWriter
from vcd.writer import Variable

from perceptron_hdl.wires import Block, Wire
from perceptron_model.design import Design
from perceptron_model.files import PathLike, whole_file

from ..tools.limits import cannot_write

HALF_CLOCK_NS = 5


class Waveform:
    """A bare parallel core shows its registers as w0, w1, ... and its inputs as x1, x2, ...

    Other circuits hold their weights in RAM or in motion, so there w0, w1, ... are the weights as
    last read on the weight port. With several response units they are r1_w0 and so on.
    """

    def __init__(
        self, path: PathLike, writer: VCDWriter, design: Design, wires: dict[str, Wire], top: Block
    ) -> None:
        self._path, self._writer, self._time = path, writer, 0
        inner = top.subs[0]
        if inner.func.__name__ == "parallel_core":
            wires = wires | {f"x{j}": x for j, x in enumerate(inner.symdict["xs"]) if j}
            wires |= {f"w{j}": w for j, w in enumerate(inner.symdict["weights"])}
        self._watched = [
            (writer.register_var("perceptron", name, "wire", len(wire)), wire)
            for name, wire in wires.items()
        ]
        self._read = {
            design.address(k, j): writer.register_var(
                "perceptron",
                f"r{k + 1}_w{j}" if design.responses > 1 else f"w{j}",
                "reg",
                design.weight_format.bits,
            )
            for k in range(design.responses * ("w0" not in wires))
            for j in range(design.features + 1)
        }

    def half_clock(self) -> None:
        for variable, wire in self._watched:
            self._change(variable, self._time, int(wire))
        self._time += HALF_CLOCK_NS

    def weights_read(self, addresses: list[int], values: list[int]) -> None:
        for address, value in zip(addresses, values, strict=True):
            if address in self._read:
                self._change(self._read[address], self._time - HALF_CLOCK_NS, value)

    def _change(self, variable: Variable[Any], time: int, value: int) -> None:
        try:
            self._writer.change(variable, time, value)
        except OSError as error:
            raise cannot_write(self._path, error.strerror) from None


@contextmanager
def recording(
    path: PathLike, design: Design, wires: dict[str, Wire], top: Block
) -> Iterator[Waveform]:
    comment = f"inputs {design.input_format}, weights {design.weight_format}"
    with whole_file(path) as scratch:
        file = scratch.open("w", encoding="ascii")
        try:
            writer = VCDWriter(file, timescale="1 ns", date="", comment=comment)
            yield Waveform(path, writer, design, wires, top)
            try:
                writer.close()
                file.close()
            except OSError as error:
                raise cannot_write(path, error.strerror) from None
        finally:
            with suppress(OSError):  # after a write that failed, closing fails too
                file.close()
