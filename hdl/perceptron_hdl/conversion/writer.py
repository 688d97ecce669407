"""What the writers of Verilog and of VHDL share."""

from __future__ import annotations

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from io import StringIO
from typing import Any

from .analysis import Comment, Contents, Port
from .instances import Instance
from .layout import less_one, paragraphs, remark

LARGEST_NUMBER = (1 << 30) - 1
"""Past this, MyHDL writes an integer as a string of bits."""


class NamedNumbers:
    """Makes one of MyHDL's visitors write a Python integer's name, in place of its value."""

    contents: Contents
    tree: Any
    buf: StringIO

    def text_of(self, node: ast.AST, visit: Any = None) -> str:
        whole, self.buf = self.buf, StringIO()
        (visit or self.visit)(node)  # type: ignore[attr-defined]
        part, self.buf = self.buf, whole
        return part.getvalue()

    def getName(self, node: ast.Name) -> None:
        text = self.text_of(node, super().getName)  # type: ignore[misc]
        value = None if node.id in self.tree.vardict else self.tree.symdict.get(node.id)
        if type(value) is int and 0 <= value <= LARGEST_NUMBER:
            digits = rf"^(to_\w+\()?{value}\b"
            text = re.sub(
                digits, lambda found: (found[1] or "") + self.contents.number(node.id, value), text
            )
        self.buf.write(text)


class Writer(ABC):
    """Writes one module. MyHDL converts the processes, and this writes what is around them."""

    marker: str
    """What starts a comment."""

    def __init__(self, contents: Contents, ports: Sequence[Port], arguments: Mapping[str, Any]):
        self.contents, self.ports = contents, ports
        self.functions = StringIO()
        self.before_statements()
        self.body = paragraphs(map(self._statement, contents.statements), self.marker)
        # An integer argument that a process uses is a parameter, so instances share the module.
        self.parameters, self.numbers = {}, {}
        for (variable, value), name in contents.numbers.items():
            given = arguments.get(variable)
            if type(given) is int and given == value:
                self.parameters[name] = value
            else:
                self.numbers[name] = value

    def _statement(self, statement: Any) -> str:
        if isinstance(statement, Comment):
            return remark(statement.text, self.marker)
        if isinstance(statement, Instance):
            return self.instance(statement)
        if isinstance(statement, ast.AST):
            text = StringIO()
            visitor = self.visitor(statement)(statement, text, self.functions)
            visitor.contents = self.contents
            visitor.visit(statement)
            return self.tidied(less_one(text.getvalue().replace("`", "")))
        return str(statement)

    def before_statements(self) -> None:  # noqa: B027
        """A last chance to rename signals."""

    @abstractmethod
    def visitor(self, tree: Any) -> Any:
        """The class that converts this process."""

    @abstractmethod
    def tidied(self, process: str) -> str:
        """A process without the parentheses and casts that do nothing."""

    @abstractmethod
    def instance(self, instance: Instance) -> str: ...

    @abstractmethod
    def module(self, name: str, comment: str) -> str: ...
