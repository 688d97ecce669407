"""Writes one module as Verilog-2001."""

from __future__ import annotations

import ast
import re
from typing import Any

from myhdl.conversion import _toVerilog as myhdl_verilog

from .marks import apply_marks
from .modules import Instance
from .safe_forms import verilog_number
from .signals import Wire
from .writer import Visitor, Writer, as_comment, bare, indented, listed, paragraphs


class _VerilogVisitor(Visitor):
    """A mixin that writes out the added bits when a value is assigned to a wider signal.

    Verilog would add them by itself, but the Verilator tool warns of that.
    """

    def visit_Assign(self, node: Any) -> None:
        if hasattr(node, "extends"):
            node.value = _Text(self._extended(node.value, len(node.targets[0].value.obj)))
        super().visit_Assign(node)  # type: ignore[misc]

    def visit__Text(self, node: _Text) -> None:
        self.buf.write(node.text)

    def _extended(self, node: Any, width: int) -> str:
        """Return a signal or a slice in Verilog, widened with copies of its sign or with zeros."""
        is_signed = isinstance(node, ast.Call)  # of .signed()
        word = node.func.value if is_signed else node
        if not hasattr(word, "slice"):
            whole, low, high = word, 0, len(word.obj)
            is_signed = is_signed or (word.obj.min or 0) < 0
        else:
            whole, high = word.value, word.slice.lower.value
            low = word.slice.upper.value if word.slice.upper else 0
        text = self.text_of(word)
        bits = high - low
        if bits >= width:
            return text
        if not is_signed:
            return f"{{{width - bits}'b0, {text}}}"
        sign = f"{self.text_of(whole)}[{high - 1}]"
        # In Verilog, {3{s}} is three copies of s, and {a, b} joins a and b.
        copies = sign if width - bits == 1 else f"{{{width - bits}{{{sign}}}}}"
        return f"{{{copies}, {text}}}"


class _Text(ast.AST):
    """A node of a syntax tree that holds finished Verilog."""

    def __init__(self, text: str) -> None:
        self.text = text


class _VerilogAssignments(_VerilogVisitor, myhdl_verilog._ConvertSimpleAlwaysCombVisitor):
    """Writes a process that has nothing but assignments as Verilog `assign` statements."""


class _VerilogCombinational(_VerilogVisitor, myhdl_verilog._ConvertAlwaysCombVisitor):
    """Writes a combinational process as an `always @*` block."""

    def writeSensitivityList(self, _: Any) -> None:
        self.write("@*")


class _VerilogClocked(_VerilogVisitor, myhdl_verilog._ConvertAlwaysDecoVisitor):
    """Writes a clocked process as an `always @(posedge ...)` block."""


def _type(wire: Wire) -> str:
    """Return a signal's sign and range, as a Verilog declaration has them."""
    return str(myhdl_verilog._getSignString(wire) + myhdl_verilog._getRangeString(wire))


class VerilogWriter(Writer):
    """The writer of one Verilog module."""

    marker = "//"
    visitors = _VerilogAssignments, _VerilogCombinational, _VerilogClocked
    annotate = staticmethod(myhdl_verilog._annotateTypes)

    def tidied(self, process: str) -> str:
        process = re.sub(r"(?<![\w$])(?<!if )\((![\w\[\]]+|~\w+)\)", r"\1", process)
        process = re.sub(r"(?<=if \().*(?=\) begin)", lambda test: bare(test[0]), process)
        process = re.sub(r"( <?= )(.*);", lambda value: f"{value[1]}{bare(value[2])};", process)
        return re.sub(r"\bend\n *else\b", "end else", process)

    def instance(self, instance: Instance) -> str:
        values = ", ".join(f".{name}({value})" for name, value in instance.parameters.items())
        ports = ",\n".join(f".{port}({wire._name})" for port, wire in instance.wires.items())
        module = f"{instance.module} #({values})" if values else instance.module
        return f"{module} {instance.label} (\n{indented(ports)}\n);"

    def module(self, name: str, comment: str) -> str:
        column = max(len(_type(port.wire)) for port in self.ports)
        ports = [
            f"{'input ' if port.is_input else 'output'} {port.wire._driven or 'wire':4} "
            f"{_type(port.wire):{column}}{port.name}"
            for port in self.ports
        ]
        meanings = [port.meaning for port in self.ports]
        attributes = [
            "".join(f'(* {key} = "{text}" *)\n' for key, text in port.attributes.items())
            for port in self.ports
        ]
        parameters = ", ".join(f"parameter {parameter} = 0" for parameter in self.parameters)
        lines = [
            as_comment(comment, self.marker),
            f"module {name} #({parameters}) (" if parameters else f"module {name} (",
            listed(ports, ",", meanings, self.marker, attributes),
            ");",
            "\n\n".join(filter(None, [self._declarations(), self.body])),
            "endmodule\n",
        ]
        return apply_marks("\n".join(filter(None, lines)) + self.marks, "verilog")

    def _declarations(self) -> str:
        """Return the declarations of the module's constants, signals and arrays."""
        contents = self.contents
        lines = [f"localparam {name} = {value};" for name, value in self.numbers.items()]
        lines += [
            f"localparam {_type(wire)}{wire._name} = {verilog_number(wire, value)};"
            for wire, value in contents.constants
        ]
        lines += [f"{wire._driven} {_type(wire)}{wire._name};" for wire in contents.signals]
        lines += [
            f"{array._driven} {_type(array.elObj)}{array.name} [0:{array.depth - 1}];"
            for array in contents.memories
        ]
        return paragraphs([*lines, self.functions.getvalue()], self.marker)
