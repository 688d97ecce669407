"""Runs the exported circuit in an HDL simulator: Verilog in Icarus Verilog, or VHDL in GHDL."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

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
from .bench import Bench, ObservedSteps
from .simulation import Command, Simulation, Watchdog


class FileBench(Bench):
    """Drives a circuit from a testbench in Verilog or VHDL, with which it talks through files.

    The testbench reads what to do from one file, and writes what it saw to another. `timeout` stops
    a user's design that never answers. Our own circuit needs none.
    """

    def __init__(
        self, design: Design, vcd: PathLike | None = None, timeout: Watchdog | None = None
    ) -> None:
        super().__init__(design)
        self.batch_size = max(1, 20_000 // (design.features * design.responses))
        self._vcd = vcd
        simulation = Simulation(self._build, vcd, timeout, render("comment.vcd", design))
        self._simulation = self._resources.enter_context(simulation)

    @abstractmethod
    def _build(self, folder: Path) -> Command:
        """Compile the circuit and the bench in the folder, and return the command to run them."""

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        self._play(steps.reset() + steps.loads(self.design, addresses, values))

    def _read(self, addresses: list[int]) -> list[int]:
        return self._play(steps.reads(addresses)).values

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        each = steps.each_sample(self.design, samples, order, learn)
        stimulus = chain.from_iterable(each)
        return self._answers(self._play(stimulus, order, pass_length or len(order)))

    def _play(
        self, stimulus: Iterable[steps.Step], order: Array | None = None, pass_length: int = 1
    ) -> ObservedSteps:
        """Have the testbench carry out the steps in `stimulus`, and return what it saw on the
        ports.

        `order` has the index of each sample in the steps, so that an error can name the sample.
        """
        observed = ObservedSteps()
        for line in self._simulation.play(steps.as_text(self.design, stimulus), pass_length):
            kind, *words = line.split()
            if kind == "fail" or "".join(words).strip("01"):
                raise self._fault(kind, words, len(observed.results), order)
            if kind == "result":
                observed.results.append(tuple(int(word, 2) for word in words))
            else:
                observed.values.append(to_signed(int(words[0], 2), self.design.value_bits))
        return observed

    def _fault(self, kind: str, words: list[str], count: int, order: Array | None) -> CircuitError:
        """Make the error for a line in which the testbench reports a failure, or X or Z bits.

        `kind` is the line's first word, and `words` the rest. `count` results came before it.
        """
        place, why = "", " ".join(words)
        if order is not None:
            # A weight is read for the sample that has just had its result.
            reading = kind == "value" or why.startswith("weight")
            number = count - 1 if reading and count else count
            place = f" at sample {order[min(number, len(order) - 1)] + 1}"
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
    """The engine that runs the exported Verilog in Icarus Verilog."""

    name = "icarus"

    def _build(self, folder: Path) -> Command:
        tools.require("iverilog")  # before the time is spent on converting the circuit
        design = self.design
        is_bare_parallel = design == design.unit and design.core == "parallel"
        registers = design.inputs + 1 if is_bare_parallel else 0
        bench = render("bench.v", design, vcd=self._vcd is not None, registers=registers)
        files = tools.write_files(folder, {"bench.v": bench} | machine_source(design))
        tools.run("iverilog", ["-o", "compiled", "-s", "perceptron_bench", *files], folder)
        return "vvp", ["-n", "compiled"]


class GhdlEngine(FileBench):
    """The engine that runs the exported VHDL in GHDL."""

    name = "ghdl"

    def _build(self, folder: Path) -> Command:
        tools.require("ghdl")  # before the time is spent on converting the circuit
        bench = {"bench.vhd": render("bench.vhd", self.design)}
        files = tools.write_files(folder, machine_source(self.design, "vhdl") | bench)
        tools.run("ghdl", ["-a", "--std=08", *files], folder)
        arguments = ["--elab-run", "--std=08", "perceptron_bench", "--ieee-asserts=disable"]
        return "ghdl", [*arguments, "--vcd=wave.vcd"] if self._vcd else arguments
