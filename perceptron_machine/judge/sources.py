"""Opening what a user has recorded: one of our traces, a table of steps, or a capture."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, islice

from perceptron_model.trace import Trace

from ..data.formats.lines import lines_of
from ..data.source import Source
from ..learning.saved.traces import MARK, parse_trace
from .captures.capture import Capture, tidy_path
from .captures.columns import AnalyserCsv, SignalTable, is_from_analyser
from .captures.vcd import Vcd, is_vcd
from .ports.port_map import PortMap
from .tables.headings import names_steps
from .tables.sheet import header_in, read_sheet
from .tables.table import Notation, Table

MOST_LINES_ABOVE = 200
"""A trace of ours says that it is one within this many lines."""


def read_source(source: Source, notation: Notation, port_map: PortMap) -> Trace | Table | Capture:
    """Read a file by what it holds. A table is a capture if `port_map` names its columns."""
    if is_vcd(source):
        return Vcd(source)
    lines = lines_of(source, "a trace", is_heading)
    return read_lines(source.name, lines, notation, port_map)


def is_heading(line: str) -> bool:
    """Return whether a line is the header of a table of training steps."""
    return header_in(line, names_steps) is not None


def read_lines(
    name: str, lines: Iterable[str], notation: Notation, port_map: PortMap
) -> Trace | Table | Capture:
    """Read the lines of a trace, a table or an analyser's CSV."""
    top = list(islice(rest := iter(lines), MOST_LINES_ABOVE))
    if any(map(MARK.fullmatch, top)):
        return parse_trace(name, chain(top, rest))
    named = [*port_map.names("weights"), *port_map.names("inputs")]

    def is_header(headings: list[str]) -> bool:
        if any("=" in heading for heading in headings):  # as in Signal Tap's list of its buses
            return False
        paths = "".join(f".{tidy_path(heading).lower()}[" for heading in headings)
        is_mapped = any(f".{name.lower().partition('[')[0]}[" in paths for name in named)
        return is_mapped or is_from_analyser(headings) or names_steps(headings)

    sheet = read_sheet(name, chain(top, rest), is_header)
    if is_from_analyser(sheet.headings):
        return AnalyserCsv(sheet, notation.radix)
    if not named:
        return Table(sheet, notation)
    bits = notation.weight_format.bits if notation.weight_format else None
    return SignalTable(sheet, port_map.names("weights"), bits, notation.radix)
