"""Compiling and running a user's VHDL under the simulator GHDL."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from perceptron_hdl.ports import Port
from perceptron_model.errors import InputError
from perceptron_sim.engines.simulation import Command

from ..templates import fill
from .toolchain import DrivenPort, FoundPort, NoSuchSignal, Toolchain
from .vhdl_probes import with_probes
from .vhdl_tree import DumpNode, VhdlType, VhdlTypes, read_tree

PINS = "perceptron_pins"
FLAGS = "--std=08", "-fsynopsys", "-frelaxed", "-fno-caret-diagnostics"
DIRECTIONS = {"in": "input", "out": "output", "buffer": "output"}


class Ghdl(Toolchain):
    """Compiles and runs a user's VHDL-2008 under the simulator GHDL."""

    name, language, programs = "ghdl", "vhdl", ("ghdl",)

    _tree: DumpNode
    _types: dict[str, VhdlType]

    def spelt(self, name: str) -> str:
        return name.lower()

    def instance(self, ports: Sequence[Port]) -> str:
        """Return the VHDL that instantiates the design in a testbench, converting its ports' types.

        The testbench's vectors are `signed` and `unsigned`. The design's may be any vector of
        `std_logic`.
        """
        wires = {}
        for port in ports:
            name, theirs = port.name, self._types[port.name]
            ours = "signed" if port.signed else "unsigned"
            if port.is_bit or not theirs.is_vector:
                # One side is a single bit, so the other, if it is a vector, gives its only bit.
                formal = f"{name}({theirs.left})" if theirs.is_vector else name
                wires[formal] = name if port.is_bit else f"{name}(0)"
            elif theirs.base == f"ieee.numeric_std.unresolved_{ours}":
                wires[name] = name
            elif port.is_input:
                wires[name] = f"{theirs.base}({name})"
            else:
                wires[f"{ours}({name})"] = name
        return self._instance(wires)

    def build_pins(
        self,
        folder: Path,
        drives: Sequence[DrivenPort],
        clock: int,
        watched: Sequence[str],
        vcd: bool,
    ) -> Command:
        types = {drive.port.name: self._types[drive.port.name] for drive in drives}
        bench = fill(
            "pins.vhd",
            instance=self._instance({name: f"to_{name}" for name in types}),
            types=types,
            drives=drives,
            bits=sum(drive.port.bits for drive in drives),
            clock=clock,
            watched=watched,
        )
        packages = [package.name for package in self._tree.all("package")]
        probes = fill("probes.vhd", watched=watched, packages=packages)
        self._prepare(folder, {"probes.vhd": probes, "pins.vhd": bench})
        files = [path.absolute() for path in self.sources.files]
        changed = with_probes(self._tree.all("architecture")[0], f":{PINS}:dut", watched)
        for number, file in enumerate(files):
            if file in changed:
                files[number] = Path(f"copy{number}", file.name)
                (folder / files[number]).parent.mkdir()
                (folder / files[number]).write_bytes(changed[file])
        try:
            self._make(
                folder, PINS, [Path("probes.vhd"), *files, Path("pins.vhd")], under_bench=True
            )
        except InputError as error:
            if "bits_of" in str(error):
                arrays = (name for name in watched if name not in self.ports)
                raise NoSuchSignal(" or ".join(arrays)) from None
            raise
        return _command(PINS, vcd)

    def _instance(self, wires: Mapping[str, str]) -> str:
        """Return the VHDL that instantiates the top entity as `dut`, with this port map."""

        def by_name(kind: str, values: Mapping[str, str]) -> str:
            pairs = ", ".join(f"{name} => {value}" for name, value in values.items())
            return f" {kind} map ({pairs})" if values else ""

        maps = by_name("generic", self.sources.literals()) + by_name("port", wires)
        return f"    dut: entity work.{self.sources.top}{maps};\n"

    def _elaborate(self, folder: Path) -> list[FoundPort]:
        sources = self.sources
        self._make(folder, sources.top, [path.absolute() for path in sources.files])
        unquoted = {name: text.strip('"') for name, text in sources.literals().items()}
        generics = [f"-g{name}={text}" for name, text in unquoted.items()]
        dumps = ["--dump-rti", "--disp-tree=port", "--stop-time=0ns", "--stop-delta=1"]
        # A failure at time 0 is ignored: it follows the dumps, and the inputs are not yet driven.
        _, printed = self._run("ghdl", ["-r", *FLAGS, sources.top, *generics, *dumps], folder)
        self._tree = read_tree(printed)
        if not self._tree.all("architecture"):
            raise self._refusal(printed, "Check `parameter`." if "generic" in printed else "")
        ways = dict(re.findall(r"^[+`]-(\w+) \[port (\w+)\]", printed, re.MULTILINE))
        types, self._types, ports = VhdlTypes(self._tree), {}, []
        for node in self._tree.all("architecture")[0].all("entity")[0].all("port"):
            direction = DIRECTIONS.get(ways[node.name], "inout")
            if found := types.of(node.text):
                self._types[node.name] = found
                ports.append(
                    FoundPort(node.name, direction, found.left, found.right, found.elements)
                )
            elif direction == "input":
                raise InputError(
                    f"The port {node.name} of {sources.top} is a {node.text}, which cannot be "
                    "driven. Use bits, vectors, integers, or arrays of vectors or integers."
                )
        return ports

    def _compile(self, folder: Path, top: str, bench: str, vcd: bool) -> Command:
        files = [*(path.absolute() for path in self.sources.files), Path(bench)]
        self._make(folder, top, files, under_bench=True)
        return _command(top, vcd)

    def _make(self, folder: Path, top: str, files: list[Path], under_bench: bool = False) -> None:
        """Compile the VHDL files, leaving GHDL to work out their order.

        Some builds of GHDL also link them into a program.
        """
        for arguments in (["-i", *FLAGS, *map(str, files)], ["-m", *FLAGS, top]):
            succeeded, printed = self._run("ghdl", arguments, folder, is_linker=True)
            if not succeeded:
                raise self._refusal(printed, under_bench=under_bench)
            if unbound := re.search(r'.*instance "\w+" of component "\w+" is not bound', printed):
                raise self._refusal(unbound[0], "Give each file of the design its own `rtl`.")


def _command(top: str, vcd: bool) -> Command:
    """Return the command that runs the compiled testbench `top` in the simulator GHDL."""
    wave = ["--vcd=wave.vcd"] if vcd else []
    return "ghdl", ["-r", *FLAGS, top, "--ieee-asserts=disable", *wave]
