"""Weka's ARFF: a line that declares each column, then the rows, dense or sparse."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from perceptron_model.errors import InputError

from ..cells import listing, number_name, quoted
from ..source import Lines
from ..table import Row, Table, in_blocks

NUMBER_TYPES, TEXT_TYPES = ("numeric", "real", "integer"), ("string", "date")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}

_TOKEN = re.compile(r"""%.*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[{},]|[^\s{},]+""")


@dataclass(frozen=True)
class Attribute:
    """A column of numbers, of any text, or of the nominal `values` that it lists."""

    name: str
    numeric: bool = False
    values: tuple[str, ...] = ()

    @property
    def zero(self) -> str:
        """What a sparse row has where it says nothing."""
        return self.values[0] if self.values else "0"

    def cell(self, token: str) -> str:
        if token in ("", "?"):
            return ""
        text = _unquoted(token)
        if self.values and text not in self.values:
            raise ValueError(f"{quoted(text)} is not one of {listing(self.values)}")
        return number_name(float(text)) if self.numeric else text


def is_arff(lines: Iterable[str]) -> bool:
    return any(re.match(r"[ \t]*@relation\b", line, re.IGNORECASE) for line in lines)


def read_arff(lines: Lines) -> Table:
    def invalid(error: ValueError) -> InputError:
        if isinstance(error, InputError):
            return error
        return InputError(
            f"{lines.name}, row {lines.number} is not valid ARFF: {str(error)[:200]}. Correct it."
        )

    try:
        attributes = _attributes(lines)
    except ValueError as error:
        raise invalid(error) from None
    # Weka starts a comment at any % outside quotes, but files do declare values such as 5%.
    bare_percent = any("%" in "".join(a.values) or not (a.numeric or a.values) for a in attributes)

    def rows_buffered() -> Iterator[Row]:
        try:
            while lines.buffered:
                tokens = _tokens(next(lines))
                if tokens := tokens if bare_percent else _before_comment(tokens):
                    yield lines.number, _cells(tokens, attributes)
        except ValueError as error:
            raise invalid(error) from None

    batches = (rows_buffered() for _ in iter(lines.wait, False))
    return Table(lines.name, [a.name for a in attributes], True, in_blocks(batches))


def _attributes(lines: Lines) -> list[Attribute]:
    """Read the declarations, as far as @data."""
    attributes = []
    for tokens in filter(None, map(_tokens, lines)):
        if tokens[0].lower() == "@attribute":
            attributes.append(_attribute(*tokens[1:]))
        elif tokens[0].lower().startswith("@data") and attributes:
            return attributes
    raise ValueError("it needs @attribute lines, and then @data")


def _attribute(name: str = "", kind: str = "", *rest: str) -> Attribute:
    name = name.strip("'\"")
    if kind == "{" and rest[-1:] == ("}",):
        return Attribute(name, values=tuple(map(_unquoted, _values(rest[:-1]))))
    kind = kind.lower().partition("[")[0]  # a range may follow
    if kind not in NUMBER_TYPES + TEXT_TYPES:
        raise ValueError(f"the type of {quoted(name)} is not numeric, string, date or a {{list}}")
    return Attribute(name, numeric=kind in NUMBER_TYPES)


def _cells(tokens: list[str], attributes: list[Attribute]) -> list[str]:
    width = len(attributes)
    if tokens[0] == "{":
        return _sparse_cells(tokens, attributes)
    values = _values(tokens)
    if values[width:] == [""]:  # a comma at the end
        values.pop()
    if len(values) != width:
        raise ValueError(f"it has {len(values):,} values for {width:,} attributes")
    return [attribute.cell(value) for attribute, value in zip(attributes, values, strict=True)]


def _sparse_cells(tokens: list[str], attributes: list[Attribute]) -> list[str]:
    pairs = [token for token in tokens[1:-1] if token != ","]
    if tokens[-1] != "}" or len(pairs) % 2:
        raise ValueError("a sparse row is pairs of an index and a value, in braces")
    cells = [attribute.zero for attribute in attributes]
    for index, value in zip(map(int, pairs[::2]), pairs[1::2], strict=True):
        if not 0 <= index < len(attributes):
            raise ValueError(f"there is no attribute {index}")
        cells[index] = attributes[index].cell(value)
    return cells


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _before_comment(tokens: list[str]) -> list[str]:
    """Without a comment that starts right after a value."""
    for n, token in enumerate(tokens):
        if "%" in token and token[0] not in "'\"":
            return [*tokens[:n], token.partition("%")[0]]
    return tokens


def _values(tokens: Iterable[str]) -> list[str]:
    """Commas, spaces and tabs all set values apart. Nothing after a comma is an empty value."""
    values = [""]
    for token in tokens:
        if token == ",":
            values.append("")
        elif values[-1]:
            values.append(token)
        else:
            values[-1] = token
    return values


def _unquoted(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token
    if len(token) < 2 or token[-1] != token[0]:
        raise ValueError(f"the quote in {quoted(token)} is not closed")
    return re.sub(r"\\(u[0-9a-fA-F]{4}|[0-7]{1,3}|.)", _unescaped, token[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPES.get(code, code)
