"""From a path or standard input to bytes, and from bytes to whole lines of text."""

from __future__ import annotations

import codecs
import gzip
import io
import math
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perceptron_model.errors import InputError, keyword
from perceptron_model.files import PathLike

from . import limits

FIRST_BYTES = 64 << 10
CHUNK_BYTES = 4 << 20
GZIP = b"\x1f\x8b"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class Source:
    """Unpacked bytes. A `live` source is read as it arrives, and cannot seek."""

    name: str
    file: Any
    live: bool
    limited: bool = True

    def read(self, size: int) -> bytes:
        return bytes(self.file.read1(FIRST_BYTES) if self.live else self.file.read(size))

    def chunks(self) -> Iterator[bytes]:
        """All of the bytes. The first piece is small, as it is the one that is studied."""
        total = 0
        while raw := self.read(CHUNK_BYTES if total else FIRST_BYTES):
            total += len(raw)
            if self.limited:
                limits.check_bytes(self.name, total, unpacked=True)
            yield raw

    def start(self, size: int) -> bytes:
        """The first bytes, without using them up; none of a live source."""
        if self.live:
            return b""
        start = self.read(size)
        self.file.seek(0)
        return start


@contextmanager
def open_source(path: PathLike, *, live: bool = False) -> Iterator[Source]:
    """Open a file, or standard input for "-". With `live`, a pipe is not waited out."""
    piped = path == "-"
    name = "standard input" if piped else str(path)
    with ExitStack() as stack:
        file = _standard_input() if piped else stack.enter_context(_open(Path(path)))
        if piped or not Path(path).is_file():
            if live:
                yield Source(name, file, live=True, limited=False)
                return
            pipe, file = file, stack.enter_context(tempfile.SpooledTemporaryFile(CHUNK_BYTES))
            while chunk := pipe.read(CHUNK_BYTES):
                limits.check_bytes(name, file.tell() + len(chunk))
                file.write(chunk)
        size = file.seek(0, io.SEEK_END)
        limits.check_bytes(name, size)
        file.seek(max(0, size - 4))
        unpacked = int.from_bytes(file.read(), "little")  # what gzip claims, modulo 4 GiB
        file.seek(0)
        if Source(name, file, live=False).start(2) == GZIP:
            # Deflate cannot pack more than 1,032 to 1, so a larger claim is a cut file's.
            limits.check_bytes(name, unpacked * (unpacked <= size * 1032), unpacked=True)
            file = stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb"))
        try:
            yield Source(name, file, live=False)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{name} is damaged or cut short ({error}). Fetch it again.") from None


def _standard_input() -> Any:
    if sys.stdin is None:
        raise InputError("Standard input is closed. Pipe rows to it, or name a file.")
    return sys.stdin.buffer


def _open(path: Path) -> Any:
    try:
        return path.open("rb")
    except FileNotFoundError:
        raise InputError(
            f"There is no file {path}, and no built-in example of that name. Check the path; "
            "`perceptron examples` lists the examples."
        ) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {path}: {reason}. Name a file of samples.") from None


def encoding_of(source: Source) -> str:
    """The first of `ENCODINGS` that fits the first lines. What cannot be looked at is UTF-8."""
    from charset_normalizer import from_bytes

    start = source.start(CHUNK_BYTES)
    if len(start) == CHUNK_BYTES:  # whole lines and an even length, so that no character is cut
        start = start[: (start.rfind(b"\n") + 1) & ~1]
    fitting = from_bytes(
        start, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Not the library's `best`, which ranks by plausible prose and can pass over valid UTF-8.
    return min((match.encoding for match in fitting), key=ENCODINGS.index, default=ENCODINGS[0])


def text_chunks(source: Source, encoding: str | None) -> Iterator[str]:
    """The text in pieces of whole lines, each of which ends in a plain line feed."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    rest = ""
    for decoded in _decoded(source, encoding or encoding_of(source)):
        if "\0" in decoded:
            raise _not_text(source, "it holds zero bytes")
        text = line_ends.decode(decoded.replace("\ufeff", ""))
        end = text.rfind("\n") + 1
        if end:
            yield rest + text[:end]
        rest = text[end:] if end else rest + text
        if len(rest) > limits.MAX_LINE_CHARACTERS:
            raise InputError(
                f"{source.name} has a line of more than {limits.MAX_LINE_CHARACTERS:,} "
                "characters, which is the limit. Put each sample on a line of its own."
            )
    if rest := rest.rstrip("\x1a"):  # DOS ends a file with this
        yield rest + "\n"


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


def _not_text(source: Source, why: str) -> InputError:
    return InputError(
        f"{source.name} cannot be read as text: {why}. Save it as UTF-8, or give its `encoding` "
        "(such as cp1252 or utf-16-le)." + " A stream must be unpacked first." * source.live
    )
