"""The `icarus` and `ghdl` engines: exported HDL under a bench that reads a file."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array, to_signed
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from .. import tools
from ..ports import steps
from ..ports.driver import RESULT_PORTS, hang
from ..sources import machine_source
from ..templates import render
from ..tools.pipe import Timeout
from .bench import Bench, Seen
from .simulation import Command, Simulation, write_files


class FileBench(Bench):
    """Only a user's circuit has an `timeout`."""

    def __init__(
        self, design: Design, vcd: PathLike | None = None, timeout: Timeout | None = None
    ) -> None:
        super().__init__(design)
        self.batch_size = max(1, 20_000 // (design.features * design.responses))
        self._vcd = vcd
        self._simulation = Simulation(self._build, vcd, timeout)

    @abstractmethod
    def _build(self, folder: Path) -> Command:
        """Compile in the folder, and return what runs the bench."""

    def close(self) -> None:
        self._simulation.close()

    def __exit__(self, *failure: Any) -> None:
        self._simulation.__exit__(*failure)

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        self._play(steps.reset() + steps.loads(self.design, addresses, values))

    def _read(self, addresses: list[int]) -> list[int]:
        return self._play(steps.reads(addresses)).values

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        rows = zip(
            self._inputs(samples)[order].tolist(), samples.targets[order].tolist(), strict=True
        )
        stimulus = (
            step for x, target in rows for step in steps.sample(self.design, x, target, learn)
        )
        return self._answers(self._play(stimulus, order, pass_length))

    def _play(
        self, stimulus: Iterable[steps.Step], order: Array | None = None, pass_length: int = 0
    ) -> Seen:
        seen = Seen()
        for line in self._simulation.play(steps.as_text(self.design, stimulus), pass_length):
            kind, *words = line.split()
            if kind == "fail" or "".join(words).strip("01"):
                raise self._fault(kind, words, len(seen.results), order)
            if kind == "result":
                seen.results.append(tuple(int(word, 2) for word in words))
            else:
                seen.values.append(to_signed(int(words[0], 2), self.design.value_bits))
        return seen

    def _fault(
        self, kind: str, words: list[str], results: int, order: Array | None
    ) -> CircuitError:
        """What is wrong in a line of `seen.txt`, which came after so many results."""
        place = ""
        if order is not None:
            reading = kind == "value" or words[0].startswith("weight")
            number = results - 1 if reading and results else results
            place = f" at sample {order[min(number, len(order) - 1)] + 1}"
        why = " ".join(words)
        if kind != "fail":
            ports = RESULT_PORTS if kind == "result" else ("weight_value",)
            port, word = next((p, w) for p, w in zip(ports, words, strict=True) if w.strip("01"))
            shown = f" ({word})"
        elif why.endswith("is X or Z"):
            port, shown = words[0], ""
        elif "stays low" in why:
            return hang(self.design, words[0], place)
        else:
            return CircuitError(f"The circuit breaks the handshake{place}: {why}.")
        return CircuitError(
            f"{port} has unknown bits, X or Z{shown},{place or ' after reset'}. "
            "Reset every register, and drive every output."
        )


class IcarusEngine(FileBench):
    name = "icarus"

    def _build(self, folder: Path) -> Command:
        tools.require("iverilog")
        design = self.design
        registers = design == design.unit and design.core == "parallel"
        bench = render("bench.v", design, vcd=self._vcd is not None, registers=registers)
        files = write_files(folder, {"bench.v": bench} | machine_source(design))
        tools.run("iverilog", ["-o", "compiled", "-s", "perceptron_bench", *files], folder)
        return "vvp", ["-n", "compiled"]


class GhdlEngine(FileBench):
    name = "ghdl"

    def _build(self, folder: Path) -> Command:
        tools.require("ghdl")
        files = machine_source(self.design, "vhdl") | {
            "bench.vhd": render("bench.vhd", self.design)
        }
        tools.run("ghdl", ["-a", "--std=08", *write_files(folder, files)], folder)
        wave = ["--vcd=wave.vcd"] if self._vcd is not None else []
        return "ghdl", [
            "--elab-run",
            "--std=08",
            "perceptron_bench",
            "--ieee-asserts=disable",
            *wave,
        ]
