"""Compiling and running a user's Verilog or SystemVerilog, in the simulator Icarus or Verilator."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from perceptron_hdl.ports import Port
from perceptron_model.errors import InputError
from perceptron_sim.engines.simulation import Command
from perceptron_sim.tools import verilator

from ..templates import fill
from .toolchain import DrivenPort, FoundPort, NoSuchSignal, Toolchain

PINS = "perceptron_pins"
MISSING_FILE = "Give each file of the design its own `rtl`."


class VerilogToolchain(Toolchain):
    """The base class for the two Verilog simulators, which share testbenches and arguments."""

    language = "verilog"

    def instance(self, ports: Sequence[Port]) -> str:
        return self._instance({port.name: port.name for port in ports})

    def build_pins(
        self,
        folder: Path,
        drives: Sequence[DrivenPort],
        clock: int,
        watched: Sequence[str],
        vcd: bool,
    ) -> Command:
        wires = {d: f"pins[{d.low + d.port.bits - 1}:{d.low}]" for d in drives}
        bench = fill(
            "pins.v",
            instance=self._instance({d.port.name: wires[d] for d in drives if d.element is None}),
            elements={f"{d.port.name}[{d.element}]": wires[d] for d in drives if d.port.elements},
            bits=sum(drive.port.bits for drive in drives),
            clock=clock,
            watched=watched,
            vcd=vcd,
        )
        try:
            return self.build(folder, PINS, {"pins.v": bench}, vcd=vcd)
        except InputError as error:
            # A complaint about a line of the bench that reads a signal means that it is not there.
            lines = bench.splitlines()
            blamed = [lines[int(n) - 1] for n in re.findall(r"\bpins\.v:(\d+)", str(error))]
            for name in watched:
                if any(f"{{dut.{name}}}" in line for line in blamed):
                    raise NoSuchSignal(name) from None
            raise

    def _instance(self, wires: Mapping[str, str]) -> str:
        """Return the Verilog that instantiates the top module as `dut`, with these connections."""

        def by_name(values: Mapping[str, str]) -> str:
            return ", ".join(f".{name}({value})" for name, value in values.items())

        literals = self.sources.literals()
        parameters = f" #({by_name(literals)})" if literals else ""
        return f"    {self.sources.top}{parameters} dut ({by_name(wires)});"

    def _inputs(self, *bench: str) -> list[str]:
        """Return the compiler's arguments for the include folders, the macros and the files."""
        sources = self.sources
        files = [path.absolute() for path in sources.files]
        folders = [*map(Path.absolute, sources.includes), *(path.parent for path in files)]
        return [
            *(f"-I{folder}" for folder in dict.fromkeys(folders)),
            *(f"-D{define}" for define in sources.defines),
            *bench,
            *map(str, files),
        ]


class Icarus(VerilogToolchain):
    """Compiles and runs a user's Verilog under the simulator Icarus Verilog."""

    name, programs = "icarus", ("iverilog", "vvp")

    def _elaborate(self, folder: Path) -> list[FoundPort]:
        top = self.sources.top
        settings = [f"-P{top}.{name}={value}" for name, value in self.sources.literals().items()]
        self._iverilog(folder, top, settings)
        # Icarus's compiled file is text, in which each scope lists its ports and their ranges.
        compiled = (folder / "compiled").read_text(errors="replace")
        scopes = re.split(r"^\S+ \.scope ", compiled, flags=re.MULTILINE)
        scope = next(scope for scope in scopes if scope.startswith(f'module, "{top}" "{top}"'))
        declared = re.findall(r'\.(net|var|array)\S* \*?"(.*)", (-?\d+) (-?\d+)', scope)
        ranges = {name: (kind, int(left), int(right)) for kind, name, left, right in declared}
        ports = []
        for direction, bits, name in re.findall(r'\.port_info \d+ /(\w+) (\d+) "(.*)"', scope):
            kind, left, right = ranges.get(name, ("net", int(bits) - 1, 0))
            elements = None
            if kind == "array":
                elements = range(min(left, right), max(left, right) + 1)
                left, right = int(bits) // len(elements) - 1, 0
            ports.append(FoundPort(name, direction.lower(), left, right, elements))
        return ports

    def _compile(self, folder: Path, top: str, bench: str, vcd: bool) -> Command:
        self._iverilog(folder, top, [], bench)
        return "vvp", ["-n", "compiled"]

    def _iverilog(self, folder: Path, top: str, settings: list[str], *bench: str) -> None:
        """Run Icarus's compiler. If it fails, raise an error with advice on the likely cause."""
        arguments = ["-g2012", "-o", "compiled", "-s", top, *settings, *self._inputs(*bench)]
        succeeded, printed = self._run("iverilog", arguments, folder)
        # Icarus 11 only warns of such a parameter. Icarus 13 fails, and puts the names in quotes.
        complaint = rf"(?:parameter|localparam) (\S+) (?:not found )?in {re.escape(top)}\.$"
        if unknown := re.search(complaint, printed.replace("`", ""), re.M):
            raise InputError(f"The module {top} has no parameter {unknown[1]}. Check `parameter`.")
        if succeeded and "Include file" not in printed:
            return
        advice = ""
        if "Unknown module type" in printed:
            advice = MISSING_FILE
        elif "Include file" in printed:
            advice = "Name its folder with `include`."
        elif any(path.suffix == ".sv" for path in self.sources.files):
            advice = "Icarus takes only part of SystemVerilog. `engine='verilator'` takes more."
        raise self._refusal(printed, advice, under_bench=bool(bench))


class Verilator(VerilogToolchain):
    """Compiles and runs a user's Verilog under Verilator, a simulator that turns it into C++.

    Verilator has no unknown value, X. So registers start at random values, which exposes one that
    is never reset.
    """

    name, programs = "verilator", verilator.PROGRAMS
    shows_unknown_bits = False

    FLAGS = "--cc", "--timing", "--timescale", "1ns/1ps", "-Wno-fatal", "-Wno-lint", "-Wno-style"
    PROGRAM = "--exe", "--main", "--x-initial", "unique", "-o", "simulation"
    ARRAY_PORTS = "-Wno-ASSIGNIN", "-Wwarn-SELRANGE"
    """These flags let the bench assign to the words of an array port, and report a missing word."""
    MAKE = "OPT_FAST=-O0", "OPT_SLOW=-O0", "OPT_GLOBAL=-O1", "VM_PARALLEL_BUILDS=0"

    def _elaborate(self, folder: Path) -> list[FoundPort]:
        settings = [f"-G{name}={value}" for name, value in self.sources.literals().items()]
        self._verilate(folder, self.sources.top, ["--prefix", "Vtop", *settings])
        # Verilator's C++ header declares each port with a macro, such as VL_IN8(&x,3,0).
        declared = re.findall(
            r"VL_(INOUT|IN|OUT)\w*\(\(?&(?:__SYM__)?(\w+)\)?(?:\[(\d+)\])?,(-?\d+),(-?\d+)",
            (folder / "Vtop.h").read_text(),
        )
        directions = {"IN": "input", "OUT": "output", "INOUT": "inout"}
        return [
            FoundPort(name, directions[way], int(left), int(right), range(int(n)) if n else None)
            for way, name, n, left, right in declared
        ]

    def _compile(self, folder: Path, top: str, bench: str, vcd: bool) -> Command:
        flags = (*self.PROGRAM, "--trace") if vcd else self.PROGRAM
        self._verilate(folder, top, [*flags, *self.ARRAY_PORTS], bench)
        verilator.make_model(folder, top, [*self.FLAGS, *flags], self.MAKE)
        return folder / "simulation", ["+verilator+rand+reset+2", "+verilator+seed+1"]

    def _verilate(self, folder: Path, top: str, settings: list[str], *bench: str) -> None:
        """Run Verilator to turn the design into C++.

        If it fails, raise an error with its complaints.
        """
        # Without --no-MMD, the design's file names would reach make, which expands them.
        arguments = [*self.FLAGS, "--no-MMD", "--Mdir", ".", "--top-module", top, *settings]
        succeeded, printed = self._run("verilator", [*arguments, *self._inputs(*bench)], folder)
        errors = "\n".join(re.findall(r"^%(?:Error|Warning-SELRANGE: pins\.v).*", printed, re.M))
        if errors or not succeeded:
            advice = MISSING_FILE if "file containing module" in errors else ""
            raise self._refusal(errors or printed, advice, under_bench=bool(bench))
