"""Laying out text in the same way for both languages."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence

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
