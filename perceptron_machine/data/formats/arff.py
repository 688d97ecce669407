"""Reads ARFF, the text format of the Weka toolkit: a line declaring each column, then the rows.

SciPy's reader is not used. It takes neither text columns nor sparse rows (which leave out their
zeros), and it cannot read a pipe row by row.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..cells import listing, number_name, quoted
from ..source import Lines
from ..table import Row, Table

NUMBER_TYPES, TEXT_TYPES = ("numeric", "real", "integer"), ("string", "date")

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_TOKEN = re.compile(rf"%.*|{_QUOTED}|[{{}},]|[^\s{{}},]+")
_TOKEN_BEFORE_PERCENT = re.compile(rf"%.*|{_QUOTED}|[{{}},]|[^\s{{}},%]+")


@dataclass(frozen=True)
class Attribute:
    """An ARFF column, which holds numbers, any text, or one of the categories in `values`."""

    name: str
    numeric: bool = False
    values: tuple[str, ...] = ()

    def cell(self, token: str) -> str:
        """Check a value against the column's type, and return it as a table's cell."""
        if token in ("", "?"):
            return ""
        text = _unquoted(token)
        if self.values and text not in self.values:
            raise ValueError(f"{quoted(text)} is not one of {listing(self.values)}")
        return number_name(float(text)) if self.numeric else text


def is_arff(lines: Iterable[str]) -> bool:
    """Tell whether a file's first lines are those of an ARFF file."""
    return any(re.match(r"[ \t]*@relation\b", line, re.IGNORECASE) for line in lines)


def read_arff(lines: Lines) -> Table:
    """Read the lines of an ARFF file as a table."""
    with lines.reporting_row("ARFF"):
        attributes = _read_attributes(lines)
    # Weka starts a comment at any % outside quotes, but files do declare values such as 5%.
    bare_percent = any("%" in "".join(a.values) or not (a.numeric or a.values) for a in attributes)
    pattern = _TOKEN if bare_percent else _TOKEN_BEFORE_PERCENT

    def rows() -> Iterator[Row]:
        with lines.reporting_row("ARFF"):
            for line in lines.take():
                if tokens := _tokens(line, pattern):
                    yield lines.number, _cells(tokens, attributes)

    table = Table(lines.name, [attribute.name for attribute in attributes], True)
    # The blocks end where a pipe has nothing more ready, so that its rows are answered at once.
    table.blocks = (block for _ in iter(lines.has_more, False) for block in table.blocks_of(rows()))
    return table


def _read_attributes(lines: Lines) -> list[Attribute]:
    """Read the declarations of the columns, as far as the line @data."""
    attributes = []
    for tokens in filter(None, map(_tokens, lines)):
        if tokens[0].lower() == "@attribute":
            attributes.append(_attribute(*tokens[1:]))
        elif tokens[0].lower().startswith("@data") and attributes:
            return attributes
    raise ValueError("it needs @attribute lines, and then @data")


def _attribute(name: str = "", kind: str = "", *rest: str) -> Attribute:
    """Make an attribute from the tokens that follow @attribute."""
    name = name.strip("'\"")
    if kind == "{" and rest[-1:] == ("}",):
        return Attribute(name, values=tuple(_unquoted(t) for t in rest[:-1] if t != ","))
    kind = kind.lower().partition("[")[0]  # a range may follow
    if kind not in NUMBER_TYPES + TEXT_TYPES:
        raise ValueError(f"the type of {quoted(name)} is not numeric, string, date or a {{list}}")
    return Attribute(name, numeric=kind in NUMBER_TYPES)


def _cells(tokens: list[str], attributes: list[Attribute]) -> list[str]:
    """Return the cells of a row, whose values are separated by commas, spaces or tabs."""
    if tokens[0] == "{":
        return _sparse_cells(tokens, attributes)
    values = []
    for before, token in zip([",", *tokens], [*tokens, ","], strict=True):
        if token != ",":
            values.append(token)
        elif before == ",":
            values.append("")
    if values[len(attributes) :] == [""]:  # the row ends with a comma
        values.pop()
    if len(values) != len(attributes):
        raise ValueError(f"it has {len(values):,} values for {len(attributes):,} attributes")
    return list(map(Attribute.cell, attributes, values))


def _sparse_cells(tokens: list[str], attributes: list[Attribute]) -> list[str]:
    """Return all the cells of a row given as index and value pairs, such as {1 5, 3 yes}.

    A cell that is not listed is 0, or the first category if its column has categories.
    """
    pairs = [token for token in tokens[1:-1] if token != ","]
    if tokens[-1] != "}" or len(pairs) % 2:
        raise ValueError("a sparse row is pairs of an index and a value, in braces")
    cells = [attribute.values[0] if attribute.values else "0" for attribute in attributes]
    for index, value in zip(map(int, pairs[::2]), pairs[1::2], strict=True):
        if not 0 <= index < len(attributes):
            raise ValueError(f"there is no attribute {index}")
        cells[index] = attributes[index].cell(value)
    return cells


def _tokens(line: str, pattern: re.Pattern[str] = _TOKEN) -> list[str]:
    """Cut a line into values, commas and braces, and leave out its comment."""
    return [token for token in pattern.findall(line) if not token.startswith("%")]


def _unquoted(token: str) -> str:
    """Return a value without its quotes, and with its backslash escapes replaced."""
    if not token.startswith(("'", '"')):
        return token
    if len(token) < 2 or token[-1] != token[0]:
        raise ValueError(f"the quote in {quoted(token)} is not closed")
    # Python's escapes are Weka's, but for those such as \%, which only lose their backslash.
    text = re.sub(r"\\([^ntr0-7u\\])|(\\.)", r"\1\2", token[1:-1])
    return text.encode("latin-1", "backslashreplace").decode("unicode_escape")
