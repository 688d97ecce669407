"""The modules of an export, and wires that join a proof's properties to their ports."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from perceptron_hdl.cores import CORES
from perceptron_hdl.ports import port_list
from perceptron_model.design import Design
from perceptron_model.errors import InputError

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_MODULE = re.compile(r"\bmodule\s+(\w+).*?\bendmodule\b", re.DOTALL)
_PORT = re.compile(
    r"\b(input|output)\s+(?:wire\s+|reg\s+)?(signed\s+)?(?:\[(\d+):0\]\s*)?(\w+)",
)
_INSTANCE = re.compile(r"\b(\w+)\s+(?:#\((?:[^()]|\([^()]*\))*\)\s*)?(\w+)\s*\(")
_ARRAY = re.compile(r"\breg ((?:signed )?\[\d+:0\]) (\w+) \[0:\d+\];")


class _Port(NamedTuple):
    direction: str
    signed: bool
    bits: int

    @property
    def range(self) -> str:
        return f"{'signed ' * self.signed}[{self.bits - 1}:0]"


def _ports_in(text: str) -> dict[str, _Port]:
    return {
        name: _Port(direction, bool(sign), int(top or 0) + 1)
        for direction, sign, top, name in _PORT.findall(text)
    }


def _not_this_design(fault: str) -> InputError:
    return InputError(
        f"The Verilog {fault}, so it is not this design's export. Give the options that it was "
        "exported with, or export it again. `perceptron compare --rtl` checks other circuits."
    )


class Export:
    """The Verilog of one design, as one claim needs it."""

    def __init__(self, source: str, design: Design) -> None:
        code = _COMMENT.sub(" ", source)
        self._between = _MODULE.sub("", code)
        self.modules = {found[1]: found[0] for found in _MODULE.finditer(code)}
        self.instances = {
            name: [found for found in _INSTANCE.findall(text) if found[0] in self.modules]
            for name, text in self.modules.items()
        }
        self.ports = {name: _ports_in(text) for name, text in self.modules.items()}
        self.wires: dict[str, str] = {}
        self.top = Part(self, self._top_name(design), "dut")

    def _top_name(self, design: Design) -> str:
        inner = {module for found in self.instances.values() for module, _ in found}
        tops = [n for n, ports in self.ports.items() if n not in inner and "sample_valid" in ports]
        if len(tops) != 1:
            raise InputError(
                f"The Verilog has {len(tops)} top modules with a perceptron's ports. Give `rtl` "
                "the file of one export."
            )
        for port in port_list(design):
            found = self.ports[tops[0]].get(port.name)
            if found is None or found.bits != port.bits:
                raise _not_this_design(f"has no port {port.name} of {port.bits} bits")
        return tops[0]

    @property
    def is_flat(self) -> bool:
        """Whether it has no core as a module of its own, so that only the top has ports."""
        return not any(self.top.all(f"{core}_core") for core in CORES)

    def verilog(self, properties: str) -> str:
        """All modules, and then the properties with the wires that they have asked for.

        When Yosys flattens the design, it joins a `hierconn` wire to the port of the same name.
        """
        wires = "".join(
            f"(* hierconn *) wire {kind} {name};\n" for name, kind in self.wires.items()
        )
        header, body = properties.split(");\n", 1)
        return "\n".join([self._between, *self.modules.values(), f"{header});\n{wires}{body}"])


@dataclass(frozen=True)
class Part:
    """An instance of a module. A template finds its ports as attributes."""

    export: Export
    module: str
    path: str

    def __getitem__(self, port: str) -> str:
        """A wire that is joined to the port."""
        name = f"\\{self.name_of(port)} "
        self.export.wires[name] = self.export.ports[self.module][port].range
        return name

    def name_of(self, port: str) -> str:
        """What Yosys calls the port."""
        if port not in self.export.ports[self.module]:
            raise _not_this_design(f"has no port {port} on module {self.module}")
        return f"{self.path}.{port}"

    def all(self, kind: str) -> list[Part]:
        """The instances of a block at any depth within this one, in the order of the text."""
        found = []
        for module, label in self.export.instances[self.module]:
            part = Part(self.export, module, f"{self.path}.{label}")
            found += [part] if re.search(rf"_{kind}(_\d+)?$", module) else part.all(kind)
        return found

    def exactly(self, count: int, kind: str) -> list[Part]:
        found = self.all(kind)
        if len(found) != count:
            raise _not_this_design(f"has {len(found)} instances of {kind} in place of {count}")
        return found

    def one(self, kind: str) -> Part:
        return self.exactly(1, kind)[0]

    def alone(self, count: int, kind: str) -> Part:
        """The one module of all these instances, as the design under proof."""
        modules = {part.module for part in self.exactly(count, kind)}
        if len(modules) > 1:
            raise _not_this_design(f"has {len(modules)} kinds of {kind}")
        return Part(self.export, modules.pop(), "dut")

    def emptied(self) -> Part:
        """Leaves the module only its ports, so that the properties can drive its outputs."""
        ports = self.export.ports[self.module].items()
        declared = ", ".join(f"{port.direction} {port.range} {name}" for name, port in ports)
        self.export.modules[self.module] = f"module {self.module}({declared}); endmodule"
        return self

    def with_one_row(self) -> Part:
        """A RAM keeps only row `f_row`, as `f_word`, and a read of any other gives anything.

        That only adds behaviours, and the row is any row, so what is proved holds of the real RAM
        too. It makes a proof as quick for 4,096 inputs as for four.
        """
        text, ports = self.export.modules[self.module], self.export.ports[self.module]
        if "f_word" in ports:  # another instance of the module came first
            return self
        array = _ARRAY.search(text)
        if not array:
            raise _not_this_design(f"has no array in module {self.module}")
        bits, name = array.groups()
        one_row = f"reg {bits} f_word; wire {bits} f_other = $anyseq; wire [12:0] f_row;"
        text = text.replace(array[0], one_row)
        text = re.sub(rf"\b{name}\[(\w+)\] <= ", r"if (\1 == f_row) f_word <= ", text)
        text = re.sub(rf"<= {name}\[(\w+)\];", r"<= \1 == f_row ? f_word : f_other;", text)
        self.export.modules[self.module] = text
        ports |= _ports_in(f"output {bits} f_word, input [12:0] f_row")
        return self
