"""Splitting the text of a trace or a table into its comments, its header and its rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import NoReturn

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.trace import VERSION

from ...data.cells import COMMENT
from ...data.source import Lines, NotText, Source, open_source
from .header import Header, header_in
from .sheets import holds_workbook, workbook_lines

MOST_TITLE_LINES = 200


def open_trace(path: PathLike) -> AbstractContextManager[Source]:
    """Open a trace's file. It may be of any size, and a pipe is read as its lines arrive."""
    return open_source(path, live=True, limited=False)


def lines_of(
    source: Source, kind: str = "a trace", is_heading: Callable[[str], object] = header_in
) -> Iterator[str]:
    """Yield the lines of a text file, or the rows of a workbook as CSV.

    `kind` says in errors what the file should be. `is_heading` recognises the heading row, by which
    a workbook's sheet is chosen.
    """
    if holds_workbook(source):
        yield from workbook_lines(source, is_heading)
        return
    try:
        yield from Lines(source)
    except NotText:
        raise InputError(f"{source.name} is not {kind}: it is not lines of plain text.") from None


class TraceText:
    """The lines of a table, read at once as far as its header, and after that on demand.

    `version` is that of the file format if this program wrote the table, and otherwise None.
    `settings` and `ending` hold the comments above and below the rows, and `line` is the number of
    the current line.
    """

    def __init__(self, name: str, lines: Iterable[str]) -> None:
        self.name, self._lines = name, enumerate(lines, 1)
        self.version: int | None = None
        self.settings: dict[str, str] = {}
        self.ending: dict[str, str] = {}
        self.line = 0
        self.header = self._find_header()

    def body(self) -> Iterator[str]:
        """Yield the lines below the header that are neither blank nor comments."""
        return self._content(self.ending)

    def error(self, what: str, line: int | None = None) -> InputError:
        """Return an error that names the table and the line, says what is wrong, and what to do."""
        remedy = "Correct it." if self.version is None else "It was edited or cut; write it again."
        place = f"{self.name}, line {line}" if line else self.name
        return InputError(f"{place}: {what}. {remedy}")

    def fail(self, what: str) -> NoReturn:
        """Raise an error about the current line."""
        raise self.error(what, self.line)

    def _find_header(self) -> Header:
        for line in self._content(self.settings):
            if header := header_in(line):
                return header
            if self.line > MOST_TITLE_LINES:
                break
        if self.version is not None:
            raise self.error("the row that names the columns is missing")
        raise InputError(
            f"{self.name} has no row that names a trace's columns. Start it with one such as "
            "pass,sample,w0,w1,w2."
        )

    def _content(self, comments: dict[str, str]) -> Iterator[str]:
        """Yield the lines that are neither blank nor comments.

        A comment such as "# rate: 1" is stored in the dict `comments`, as a key and a value.
        """
        for number, line in self._lines:
            self.line = number
            plain = line.strip().strip(',;\t" ')  # a spreadsheet pads comments, and quotes them
            if not COMMENT.match(plain):
                if plain:
                    yield line.strip(" \r\n")
            elif found := re.fullmatch(r"#\s*perceptron-trace\b\s*(.*)", plain, re.IGNORECASE):
                if self.version is not None or comments is self.ending:
                    self.fail("a second trace starts here")
                self.version = self._version(found[1])
            elif found := re.fullmatch(r"#\s*([\w-]+):\s*(.*)", plain):
                comments[found[1].lower()] = found[2]

    def _version(self, text: str) -> int:
        if not re.fullmatch("[1-9][0-9]{0,8}", text):
            self.fail("the trace's version is not a number")
        if int(text) > VERSION:
            raise InputError(
                f"{self.name} is a trace of version {text}, and this release reads versions up to "
                f"{VERSION}. Upgrade perceptron-machine."
            )
        return int(text)
