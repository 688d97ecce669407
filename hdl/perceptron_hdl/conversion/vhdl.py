"""Writes one module as a VHDL entity and its architecture."""

from __future__ import annotations

import re
from io import StringIO

from myhdl.conversion import _toVHDL as myhdl_vhdl

from .analysis import ModulePort
from .marks import apply_marks
from .modules import Instance
from .safe_forms import vhdl_number
from .signals import Wire
from .writer import Visitor, Writer, as_comment, bare, indented, listed, paragraphs

PACKAGE = f"pck_myhdl_{myhdl_vhdl._shortversion}"
PACKAGE_TEXT = myhdl_vhdl._package.lstrip() + "\n"
_LIBRARIES = f"""\
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.{PACKAGE}.all;
"""


class _VhdlAssignments(Visitor, myhdl_vhdl._ConvertSimpleAlwaysCombVisitor):
    """Writes a process that has nothing but assignments as concurrent VHDL statements."""


class _VhdlCombinational(Visitor, myhdl_vhdl._ConvertAlwaysCombVisitor):
    """Writes a combinational process as a VHDL process."""


class _VhdlClocked(Visitor, myhdl_vhdl._ConvertAlwaysDecoVisitor):
    """Writes a clocked process as a VHDL process."""


def _type(wire: Wire) -> str:
    """Return a signal's type, as a VHDL declaration has it."""
    return str(myhdl_vhdl._getTypeString(wire).strip() + myhdl_vhdl._getRangeString(wire))


class VhdlWriter(Writer):
    """The writer of one VHDL entity and its architecture."""

    marker = "--"
    visitors = _VhdlAssignments, _VhdlCombinational, _VhdlClocked
    annotate = staticmethod(myhdl_vhdl._annotateTypes)

    def before_statements(self) -> None:
        """Give some ports an inner signal: each output that is also read, as VHDL before 2008
        cannot read outputs, and each vector whose type is another at the port.
        """
        # Vivado's block designs, for which the attributes are, take only plain vectors.
        has_attributes = any(port.attributes for port in self.ports)
        self.vectors = [
            port.name for port in self.ports if has_attributes and type(port.wire.val) is not bool
        ]
        self.inner = [
            port
            for port in self.ports
            if port.name in self.vectors or (not port.is_input and port.wire._read)
        ]
        for port in self.inner:
            port.wire._name = self.contents.names.take(f"{port.name}_i", "signal")

    def tidied(self, process: str) -> str:
        process = re.sub(r"\bsigned\(unsigned(\(\w+\(\d+ downto \d+\)\))\)", r"signed\1", process)
        process = re.sub(r"(?m)(?<=if ).*(?= then$)", lambda test: bare(test[0]), process)
        process = re.sub(r"(?<=if )bool\((\w+(\(\d+\))?)\)(?= then)", r"\1 = '1'", process)
        return re.sub(r"( [<:]= )(.*);", lambda value: f"{value[1]}{bare(value[2])};", process)

    def instance(self, instance: Instance) -> str:
        values = ", ".join(f"{name} => {value}" for name, value in instance.parameters.items())
        ports = ",\n".join(f"{port} => {wire._name}" for port, wire in instance.wires.items())
        entity = f"entity work.{instance.module}"
        if values:
            entity += f" generic map ({values})"
        return f"{instance.label}: {entity} port map (\n{indented(ports)}\n);"

    def module(self, name: str, comment: str) -> str:
        ports = []
        for port in self.ports:
            kind = _type(port.wire)
            if port.name in self.vectors:
                kind = kind.replace("unsigned", "std_logic_vector")
            ports.append(f"{port.name}: {'in' if port.is_input else 'out'} {kind}")
        generics = "; ".join(f"{parameter}: natural" for parameter in self.parameters)
        port_list = listed(ports, ";", [port.meaning for port in self.ports], self.marker)
        joins = map(self._joined, self.inner)
        lines = [
            _LIBRARIES,
            as_comment(comment, self.marker),
            f"entity {name} is",
            indented(f"generic ({generics});") if generics else "",
            indented(f"port (\n{port_list}\n);"),
            self._attributes(),
            f"end entity {name};\n",
            f"architecture rtl of {name} is",
            self._declarations(),
            "begin",
            "\n\n".join(filter(None, [self.body, paragraphs(joins, self.marker)])),
            "end architecture rtl;\n",
        ]
        return apply_marks("\n".join(filter(None, lines)) + self.marks, "vhdl")

    def _joined(self, port: ModulePort) -> str:
        """Return the statement that joins a port to its inner signal."""
        inner = port.wire._name
        if port.is_input:
            return f"{inner} <= unsigned({port.name});"
        value = f"std_logic_vector({inner})" if port.name in self.vectors else inner
        return f"{port.name} <= {value};"

    def _attributes(self) -> str:
        """Return the ports' attributes. The standard, and so GHDL, wants them in the entity."""
        keys = dict.fromkeys(key for port in self.ports for key in port.attributes)
        lines = [f"attribute {key}: string;" for key in keys]
        for port in self.ports:
            texts = port.attributes.items()
            lines += [f'attribute {key} of {port.name}: signal is "{text}";' for key, text in texts]
        return indented("\n".join(lines))

    def _declarations(self) -> str:
        """Return the declarations of the architecture's types, constants, signals and arrays."""
        contents, enumerations = self.contents, StringIO()
        myhdl_vhdl._usedNames.clear()  # or MyHDL objects to a name that another module has
        myhdl_vhdl._writeTypeDefs(enumerations)
        lines = [enumerations.getvalue().expandtabs(4)]
        lines += [f"constant {name}: natural := {value};" for name, value in self.numbers.items()]
        lines += [
            f"constant {wire._name}: {_type(wire)} := {vhdl_number(wire, value)};"
            for wire, value in contents.constants
        ]
        signals = [*(port.wire for port in self.inner), *contents.signals]
        lines += [f"signal {wire._name}: {_type(wire)};" for wire in signals]
        for array in contents.memories:
            kind = contents.names.free(f"{array.name}_type", "array")
            lines.append(f"type {kind} is array (0 to {array.depth - 1}) of {_type(array.elObj)};")
            lines.append(f"signal {array.name}: {kind};")
        return paragraphs([*lines, self.functions.getvalue()], self.marker)
