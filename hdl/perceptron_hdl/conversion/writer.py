"""What the writers of Verilog and of VHDL share."""

from __future__ import annotations

import ast
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from typing import Any

from myhdl.conversion._misc import _kind

from .analysis import Comment, Contents, Port
from .marks import is_mark
from .modules import Instance

_KINDS = _kind.SIMPLE_ALWAYS_COMB, _kind.ALWAYS_COMB, _kind.ALWAYS_DECO
LARGEST_NUMBER = (1 << 30) - 1
"""Past this, MyHDL writes an integer as a string of bits."""


class Visitor:
    """What changes in each of MyHDL's visitors, which write the processes."""

    writer: Writer
    tree: Any
    buf: StringIO

    def text_of(self, node: ast.AST, visit: Any = None) -> str:
        whole, self.buf = self.buf, StringIO()
        (visit or self.visit)(node)  # type: ignore[attr-defined]
        part, self.buf = self.buf, whole
        return part.getvalue()

    def visit_Assign(self, node: ast.Assign) -> None:
        if not hasattr(node, "only_declares"):
            super().visit_Assign(node)  # type: ignore[misc]

    def getName(self, node: ast.Name) -> None:
        """A Python integer is written by its name."""
        text = self.text_of(node, super().getName)  # type: ignore[misc]
        value = None if node.id in self.tree.vardict else self.tree.symdict.get(node.id)
        if type(value) is int and 0 <= value <= LARGEST_NUMBER:
            if found := re.match(rf"(to_\w+\()?{value}\b", text):
                prefix = "" if node.id.isupper() else self.tree.prefix
                name = self.writer.number(prefix, node.id, value)
                text = (found[1] or "") + name + text[found.end() :]
        self.buf.write(text)


class Writer(ABC):
    """Writes one module. MyHDL converts the processes, and this writes what is around them."""

    marker: str
    """What starts a comment."""
    visitors: tuple[Any, Any, Any]
    """MyHDL's classes that write the three `_KINDS` of process."""
    annotate: Any
    """MyHDL's function that gives each expression its type in this language."""

    def __init__(self, contents: Contents, ports: Sequence[Port], arguments: Mapping[str, Any]):
        self.contents, self.ports, self._arguments = contents, ports, arguments
        self.parameters: dict[str, int] = {}
        self.numbers: dict[str, int] = {}
        self._named: dict[tuple[str, int], str] = {}
        self.functions = StringIO()
        self.before_statements()
        texts = [self._statement(statement) for statement in contents.statements]
        self.marks = "".join(text.lstrip() for text in texts if is_mark(text))
        self.body = paragraphs((text for text in texts if not is_mark(text)), self.marker)

    def number(self, prefix: str, variable: str, value: int) -> str:
        """Declares an integer. One that is an argument is a parameter, so instances can share."""
        given = self._arguments.get(variable)
        is_parameter = type(given) is int and given == value
        wanted = (variable if is_parameter else prefix + variable).upper().strip("_")
        if (wanted, value) not in self._named:
            name = self._named[wanted, value] = self.contents.names.take(wanted, "VALUE")
            (self.parameters if is_parameter else self.numbers)[name] = value
        return self._named[wanted, value]

    def _statement(self, statement: Any) -> str:
        if isinstance(statement, Comment):
            return remark(statement.text, self.marker)
        if isinstance(statement, Instance):
            return self.instance(statement)
        if isinstance(statement, ast.AST):
            text = StringIO()
            self.annotate([statement])
            kind = _KINDS.index(statement.kind)  # type: ignore[attr-defined]
            visitor = self.visitors[kind](statement, text, self.functions)
            visitor.writer = self
            visitor.visit(statement)
            return self.tidied(less_one(text.getvalue().replace("`", "")))
        return str(statement)

    def before_statements(self) -> None:  # noqa: B027
        """A last chance to rename signals."""

    @abstractmethod
    def tidied(self, process: str) -> str:
        """A process without the parentheses and casts that do nothing."""

    @abstractmethod
    def instance(self, instance: Instance) -> str: ...

    @abstractmethod
    def module(self, name: str, comment: str) -> str: ...


WIDTH = 100
INDENT = "    "


def remark(text: str, marker: str) -> str:
    """The text as a comment."""
    return "\n".join(f"{marker} {line}".rstrip() for line in text.replace("`", "").splitlines())


def listed(items: Sequence[str], separator: str, notes: Sequence[str], marker: str) -> str:
    """An item to a line, with the notes in a column behind them."""
    lines = [item + separator for item in items[:-1]] + [items[-1]]
    column = max(map(len, lines)) + 2
    rows = []
    for line, note in zip(lines, notes, strict=True):
        first, *rest = textwrap.wrap(note, max(40, WIDTH - column - 7)) or [""]
        rows.append(line.ljust(column) + remark(first, marker) if first else line)
        rows += [" " * column + remark(more, marker) for more in rest]
    return indented("\n".join(rows))


def indented(text: str) -> str:
    return textwrap.indent(text, INDENT)


def paragraphs(texts: Iterable[str], marker: str) -> str:
    """Blank lines go around each statement of several lines, and above each comment."""
    lines: list[str] = []
    previous = ""
    for text in filter(None, (text.strip() for text in texts)):
        is_heading = all(line.startswith(marker) for line in previous.splitlines())
        if not is_heading and ("\n" in text or "\n" in previous or text.startswith(marker)):
            lines.append("")
        lines += [_wrapped(line.rstrip(), marker) for line in text.splitlines() if line.strip()]
        previous = text
    return indented("\n".join(lines))


def _wrapped(line: str, marker: str) -> str:
    """A long line is broken before an operator, or after a comma."""
    if len(line) <= WIDTH - len(INDENT) or marker in line:
        return line
    margin = " " * (len(line) - len(line.lstrip())) + INDENT
    first, *pieces = re.split(r" (?=(?:&&|\|\||and|or|\?|\+|&) )|(?<=,) ", line)
    rows = [first]
    for piece in pieces:
        if len(rows[-1]) + len(piece) < WIDTH - len(INDENT):
            rows[-1] += f" {piece}"
        else:
            rows.append(margin + piece)
    return "\n".join(rows)


def bare(expression: str) -> str:
    """Without parentheses around the whole."""
    depth = 0
    for character in expression[:-1]:
        depth += (character == "(") - (character == ")")
        if not depth:
            return expression
    return bare(expression[1:-1]) if expression.startswith("(") else expression


def less_one(text: str) -> str:
    """MyHDL writes the top bit of a slice as 12-1, which becomes 11."""
    return re.sub(r"(?<=[\[(])(\d+)-1(?=:| downto)", lambda top: str(int(top[1]) - 1), text)
