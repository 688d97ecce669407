"""Finds the module instances in exported Verilog, so that a proof can connect to their ports."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from perceptron_hdl.cores import CORES
from perceptron_hdl.ports import port_list
from perceptron_model.design import Design
from perceptron_model.errors import InputError

_ARRAY = re.compile(r"\breg ((?:signed )?\[\d+:0\]) (\w+) \[0:\d+\];")


def _not_this_design(fault: str) -> InputError:
    """Make the error for Verilog that lacks something which this design's export has."""
    return InputError(
        f"The Verilog {fault}, so it is not this design's export. Give the options that it was "
        "exported with, or export it again. `perceptron compare --rtl` checks other circuits."
    )


def _kind_of(port: Any) -> str:
    """Return a port's sign and range as Verilog declares them, such as `signed [7:0]`."""
    return f"{'signed ' if port.type.isSigned else ''}[{port.type.bitWidth - 1}:0]"


class Export:
    """The parsed Verilog of an exported circuit, with the changes that one proof makes to it."""

    def __init__(self, source: str, design: Design) -> None:
        from pyslang import ast, syntax

        self.source = source
        self.replaced: dict[str, str] = {}  # the modules whose text the proof changes
        self.wires: dict[str, str] = {}  # the wires by which the proof watches ports
        self._compilation = ast.Compilation()  # its symbols last only as long as it does
        self._compilation.addSyntaxTree(syntax.SyntaxTree.fromText(source))
        # The proof's template starts from the top instance, and finds the others from there.
        outermost = self._compilation.getRoot().topInstances
        tops = [top for top in outermost if top.body.findPort("sample_valid")]
        if len(tops) != 1:
            raise InputError(
                f"The Verilog has {len(tops)} top modules with a perceptron's ports. Give `rtl` "
                "the file of one export."
            )
        for port in port_list(design):
            found: Any = tops[0].body.findPort(port.name)
            if found is None or found.type.bitWidth != port.bits:
                raise _not_this_design(f"has no port {port.name} of {port.bits} bits")
        self.top = ModuleInstance(self, tops[0], "dut")
        if not any(self.top.all(f"{core}_core") for core in CORES):
            raise _not_this_design("has no module for its core")

    def verilog(self, properties: str) -> str:
        """Return the whole Verilog for a proof: the circuit's modules, followed by `properties`.

        `properties` is the text of the module that checks the circuit. It gains a wire for each
        port inside the circuit that it watches.
        """
        source = self.source
        for old, new in self.replaced.items():
            source = source.replace(old, new)
        # The `hierconn` attribute makes Yosys connect a wire to the port of the same name.
        wires = [f"(* hierconn *) wire {kind} {name};" for name, kind in self.wires.items()]
        header, body = properties.split(");\n", 1)
        return "\n".join([source, f"{header});", *wires, body])


@dataclass(frozen=True)
class ModuleInstance:
    """One instance of a module in exported Verilog. A proof's template gets its ports as
    attributes.

    `symbol` is its node from the Verilog parser, pyslang. `path` is its dotted name in the proof.
    """

    export: Export
    symbol: Any
    path: str

    @property
    def module(self) -> str:
        """The name of the module that this is an instance of."""
        return str(self.symbol.definition.name)

    @property
    def _text(self) -> str:
        """The source of this instance's module, from `module` to `endmodule`."""
        place = self.symbol.definition.syntax.sourceRange
        return self.export.source.encode()[place.start.offset : place.end.offset].decode()

    def __getitem__(self, port: str) -> str:
        """Return the name of a wire by which the proof can watch this port of the instance."""
        return self._wire(self.name_of(port), _kind_of(self.symbol.body.findPort(port)))

    def _wire(self, path: str, kind: str) -> str:
        """Declare a wire that is joined to the signal at this path, and return its escaped name."""
        self.export.wires[f"\\{path} "] = kind
        return f"\\{path} "

    def name_of(self, port: str) -> str:
        """Return the name that Yosys gives to one of this instance's ports."""
        if not self.symbol.body.findPort(port):
            raise _not_this_design(f"has no port {port} on module {self.module}")
        return f"{self.path}.{port}"

    def all(self, kind: str) -> list[ModuleInstance]:
        """List the instances of the block named `kind` at any depth inside this one, in source
        order.
        """
        found = []
        for member in self.symbol.body:
            if member.kind.name == "Instance":
                inner = ModuleInstance(self.export, member, f"{self.path}.{member.name}")
                is_wanted = re.search(rf"_{kind}(_\d+)?$", inner.module)
                found += [inner] if is_wanted else inner.all(kind)
        return found

    def exactly(self, count: int, kind: str) -> list[ModuleInstance]:
        """List the instances of the block named `kind` inside this one. There must be `count` of
        them.
        """
        found = self.all(kind)
        if len(found) != count:
            raise _not_this_design(f"has {len(found)} instances of {kind} in place of {count}")
        return found

    def one(self, kind: str) -> ModuleInstance:
        """Return the only instance of the block named `kind` inside this module instance."""
        return self.exactly(1, kind)[0]

    def alone(self, count: int, kind: str) -> ModuleInstance:
        """Pick one instance of the block named `kind`, to be proved apart from the rest.

        There must be `count` instances, all of the same module, so that one proof covers them all.
        """
        found = self.exactly(count, kind)
        if len(modules := {instance.module for instance in found}) > 1:
            raise _not_this_design(f"has {len(modules)} kinds of {kind}")
        return ModuleInstance(self.export, found[0].symbol, "dut")

    def emptied(self) -> ModuleInstance:
        """Remove this module's logic and keep its ports, so that the proof can drive its
        outputs.
        """
        declared = ", ".join(
            f"{'input' if port.direction.name == 'In' else 'output'} {_kind_of(port)} {port.name}"
            for port in self.symbol.body.portList
        )
        self.export.replaced[self._text] = f"module {self.module}({declared}); endmodule"
        return self

    def one_row(self) -> dict[str, str]:
        """Cut this RAM down to one row, and return wires for that row's `address` and `word`.

        The solver may pick any row, and a read of another row may give any value. That covers all
        that the real RAM can do, so the proof holds for it too. A proof for 4,096 inputs is then as
        quick as one for four.
        """
        array = _ARRAY.search(self._text)
        if not array:
            raise _not_this_design(f"has no array in module {self.module}")
        bits, name = array.groups()
        one_row = f"reg {bits} f_word; wire {bits} f_other = $anyseq; wire [12:0] f_row;"
        text = self._text.replace(array[0], one_row)
        text = re.sub(rf"\b{name}\[(\w+)\] <= ", r"if (\1 == f_row) f_word <= ", text)
        text = re.sub(rf"<= {name}\[(\w+)\];", r"<= \1 == f_row ? f_word : f_other;", text)
        self.export.replaced[self._text] = text
        address = self._wire(f"{self.path}.f_row", "[12:0]")
        return {"address": address, "word": self._wire(f"{self.path}.f_word", bits)}
