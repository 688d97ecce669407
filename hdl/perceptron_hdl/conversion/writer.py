"""The base of the Verilog and VHDL writers, and the layout of text that both share."""

from __future__ import annotations

import ast
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from itertools import zip_longest
from typing import Any

from myhdl.conversion._misc import _kind

from .analysis import Comment, Contents, ModulePort
from .marks import is_mark
from .modules import Instance

WIDTH = 100
INDENT = "    "
_KINDS = _kind.SIMPLE_ALWAYS_COMB, _kind.ALWAYS_COMB, _kind.ALWAYS_DECO
LARGEST_NUMBER = (1 << 30) - 1
"""This is the largest integer that MyHDL writes as a number, and not as a string of bits."""


class Visitor:
    """A mixin for MyHDL's classes that write a process as HDL, with the changes both languages
    need.
    """

    writer: Writer
    tree: Any
    buf: StringIO

    def text_of(self, node: ast.AST, visit: Any = None) -> str:
        """Return the HDL of one node, without writing it out."""
        whole, self.buf = self.buf, StringIO()
        (visit or self.visit)(node)  # type: ignore[attr-defined]
        part, self.buf = self.buf, whole
        return part.getvalue()

    def getName(self, node: ast.Name) -> None:
        """Write a Python integer as a named constant, where MyHDL would write its digits."""
        text = self.text_of(node, super().getName)  # type: ignore[misc]
        value = None if node.id in self.tree.vardict else self.tree.symdict.get(node.id)
        if type(value) is int and 0 <= value <= LARGEST_NUMBER:
            found = re.match(rf"(to_\w+\()?{value}\b", text)
            if found:
                prefix = "" if node.id.isupper() else self.tree.prefix
                name = self.writer.number(prefix, node.id, value)
                text = (found[1] or "") + name + text[found.end() :]
        self.buf.write(text)


class Writer(ABC):
    """The writer of one module. MyHDL converts the processes, and this writes what is
    around them.
    """

    marker: str
    """The characters that start a comment in this language."""
    visitors: tuple[Any, Any, Any]
    """The classes that write the three `_KINDS` of process in this language."""
    annotate: Any
    """MyHDL's function that gives each expression its type in this language."""

    def __init__(
        self, contents: Contents, ports: Sequence[ModulePort], arguments: Mapping[str, Any]
    ):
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
        """Declare a named constant for a Python integer, and return its name in HDL.

        If the integer is an argument of the block, it becomes a parameter of the module instead.
        """
        given = self._arguments.get(variable)
        is_parameter = type(given) is int and given == value
        wanted = (variable if is_parameter else prefix + variable).upper().strip("_")
        if (wanted, value) not in self._named:
            name = self._named[wanted, value] = self.contents.names.take(wanted, "VALUE")
            declared = self.parameters if is_parameter else self.numbers
            declared[name] = value
        return self._named[wanted, value]

    def _statement(self, statement: Any) -> str:
        """Return the HDL of one comment, instance or process."""
        if isinstance(statement, Comment):
            return as_comment(statement.text, self.marker)
        if isinstance(statement, Instance):
            return self.instance(statement)
        if isinstance(statement, ast.AST):
            text = StringIO()
            self.annotate([statement])
            kind = _KINDS.index(statement.kind)  # type: ignore[attr-defined]
            visitor = self.visitors[kind](statement, text, self.functions)
            visitor.writer = self
            visitor.visit(statement)
            return self.tidied(plain_bounds(text.getvalue().replace("`", "")))
        return str(statement)

    def before_statements(self) -> None:  # noqa: B027
        """Rename signals, if the language needs that, before the statements are written."""

    @abstractmethod
    def tidied(self, process: str) -> str:
        """Return the text of a process without the parentheses and casts that do nothing."""

    @abstractmethod
    def instance(self, instance: Instance) -> str:
        """Return the HDL of an instance of another module."""

    @abstractmethod
    def module(self, name: str, comment: str) -> str:
        """Return the HDL of the whole module, under this name and with this comment above it."""


def as_comment(text: str, marker: str) -> str:
    """Return the text as comment lines, each starting with `marker`."""
    return "\n".join(f"{marker} {line}".rstrip() for line in text.replace("`", "").splitlines())


def listed(
    items: Sequence[str],
    separator: str,
    notes: Sequence[str],
    marker: str,
    above: Sequence[str] = (),
) -> str:
    """Lay out a list with an item to a line, and the notes as comments in a column behind.

    `above` may have some whole lines to go before each item.
    """
    lines = [item + separator for item in items[:-1]] + [items[-1]]
    column = max(map(len, lines)) + 2
    rows = []
    for before, line, note in zip_longest(above, lines, notes, fillvalue=""):
        rows += before.splitlines()
        first, *rest = textwrap.wrap(note, max(40, WIDTH - column - 7)) or [""]
        rows.append(line.ljust(column) + as_comment(first, marker) if first else line)
        rows += [" " * column + as_comment(more, marker) for more in rest]
    return indented("\n".join(rows))


def indented(text: str) -> str:
    return textwrap.indent(text, INDENT)


def paragraphs(texts: Iterable[str], marker: str) -> str:
    """Join statements, with blank lines around each long one and above each comment."""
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
    """Break a line that is too long, before an operator or after a comma."""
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
    """Return an expression without any parentheses around the whole of it."""
    depth = 0
    for character in expression[:-1]:
        depth += (character == "(") - (character == ")")
        if not depth:
            return expression
    return bare(expression[1:-1]) if expression.startswith("(") else expression


def plain_bounds(text: str) -> str:
    """Work out the top bit of each slice, which MyHDL writes as 12-1 and not as 11."""
    return re.sub(r"(?<=[\[(])(\d+)-1(?=:| downto)", lambda top: str(int(top[1]) - 1), text)
