"""From a path or standard input to bytes, and from bytes to numbered lines of text."""

from __future__ import annotations

import codecs
import gzip
import io
import sys
import tempfile
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perceptron_model.errors import InputError, keyword
from perceptron_model.files import PathLike

from . import limits

CHUNK_BYTES = 512 << 10
ENCODING_SAMPLE_BYTES = 4 << 20
GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class Source:
    """Unpacked bytes. A `live` source is a pipe that is read as it arrives, and cannot seek."""

    name: str
    file: Any
    live: bool = False
    limited: bool = True

    def start(self, size: int) -> bytes:
        """The first bytes, without using them up; none of a live source."""
        if self.live:
            return b""
        start = bytes(self.file.read(size))
        self.file.seek(0)
        return start

    def chunks(self) -> Iterator[bytes]:
        read, total = self.file.read1 if self.live else self.file.read, 0
        with _unpacking(self.name):
            while chunk := read(CHUNK_BYTES):
                total += len(chunk)
                if self.limited:
                    limits.check_bytes(self.name, total, unpacked=True)
                yield chunk


@contextmanager
def open_source(path: PathLike, *, live: bool = False, limited: bool = True) -> Iterator[Source]:
    """Open a file, or standard input for "-". Unless `live`, a pipe is first read to its end."""
    name = "standard input" if path == "-" else str(path)
    with ExitStack() as stack:
        file = _standard_input() if path == "-" else stack.enter_context(_open(Path(path)))
        if path == "-" or not Path(path).is_file():
            if live:
                yield Source(name, file, live=True, limited=False)
                return
            pipe, file = Source(name, file), stack.enter_context(tempfile.TemporaryFile())
            file.writelines(pipe.chunks())
        if limited:
            limits.check_bytes(name, file.seek(0, io.SEEK_END))
            file.seek(0)
        if Source(name, file).start(len(GZIP)) == GZIP:
            if limited:
                limits.check_bytes(name, _unpacked_size(file), unpacked=True)
            file = stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb"))
        with _unpacking(name):
            yield Source(name, file, limited=limited)


def _standard_input() -> Any:
    if sys.stdin is None:
        raise InputError("Standard input is closed. Pipe rows to it, or name a file.")
    return sys.stdin.buffer


def _open(path: Path) -> Any:
    try:
        return path.open("rb")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {path}: {reason}. Check the path.") from None


def _unpacked_size(file: Any) -> int:
    """What gzip's last four bytes claim. More than its best ratio allows is a cut file's noise."""
    size = file.seek(0, io.SEEK_END)
    file.seek(max(0, size - 4))
    claimed = int.from_bytes(file.read(), "little")
    file.seek(0)
    return claimed if claimed <= 1032 * size else 0


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Fetch it again.") from None


class Lines:
    """A source's lines, without their ends. `number` is that of the last one taken.

    `buffered` holds those that have arrived and are not yet taken. A reader that stops when it is
    empty never waits for a pipe.
    """

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.name, self.live = source.name, source.live
        self.encoding = encoding or _encoding_of(source)
        self.buffered: deque[str] = deque()
        self.number = 0
        self._batches = _batches_of_lines(source, self.encoding)

    def __iter__(self) -> Lines:
        return self

    def __next__(self) -> str:
        if not self.wait():
            raise StopIteration
        self.number += 1
        return self.buffered.popleft()

    def wait(self) -> bool:
        """Wait until a line is at hand. False at the end of the text."""
        return bool(self.buffered) or self.read_more()

    def read_more(self) -> bool:
        batch = next(self._batches, [])
        self.buffered.extend(batch)
        return bool(batch)


def _encoding_of(source: Source) -> str:
    from charset_normalizer import from_bytes

    sample = source.start(ENCODING_SAMPLE_BYTES)
    if len(sample) == ENCODING_SAMPLE_BYTES:  # whole lines and an even length cut no character
        sample = sample[: (sample.rfind(b"\n") + 1) // 2 * 2]
    # A table is no prose. Given no chunks to judge as such, the library goes by what decodes.
    match = from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise _not_text(source, "it is not UTF-8, UTF-16 or Windows-1252")
    return match.encoding


def _batches_of_lines(source: Source, encoding: str) -> Iterator[list[str]]:
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished = ""
    for text in _decoded(source, encoding):
        if "\0" in text:
            raise _not_text(source, "it holds zero bytes")
        *lines, unfinished = (unfinished + line_ends.decode(text.replace("\ufeff", ""))).split("\n")
        if lines:
            yield lines
        limits.check_line(source.name, len(unfinished))
    if last := unfinished.rstrip("\x1a"):  # DOS ends a file with this
        yield [last]


def _decoded(source: Source, encoding: str) -> Iterator[str]:
    try:
        "".encode(encoding)  # also refuses the codecs that are not for text
    except (LookupError, ValueError):
        raise InputError(
            f"{keyword('encoding', encoding)} is unknown. Give one such as cp1252."
        ) from None
    try:
        yield from codecs.iterdecode(source.chunks(), encoding)
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 20) : error.end]
        raise _not_text(source, f"{repr(near)[1:]} is not {encoding.replace('_', '-')}") from None
    except UnicodeError as error:
        raise _not_text(source, str(error)) from None


class NotText(InputError):
    """The bytes are not text in the encoding that was given or found."""


def _not_text(source: Source, why: str) -> NotText:
    return NotText(
        f"{source.name} cannot be read as text: {why}. Save it as UTF-8, or give its `encoding` "
        "(such as cp1252 or utf-16-le)." + " A stream must be unpacked first." * source.live
    )
