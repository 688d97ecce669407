"""Opens a path or standard input as bytes, and decodes those into lines of text."""

from __future__ import annotations

import codecs
import io
import sys
import tempfile
import warnings
import zipfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from . import limits

CHUNK_BYTES = 128 << 10
MAX_DETECTED_BYTES = 64 << 20
"""The largest `streamed` file whose encoding is detected, as that takes it whole into memory."""
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
PACKED = b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"
"""The first bytes of a gzip, bzip2, xz and Zstandard file."""


class NotText(InputError):
    """The error for bytes that are not text in the encoding that was given or detected."""


@dataclass(frozen=True)
class Source:
    """An open binary file, already decompressed, and its name for messages.

    A `live` source is a pipe that is read as it arrives, and cannot seek. A `streamed` one is a
    file that is read a piece at a time, however large it is.
    """

    name: str
    file: Any
    live: bool = False
    size: int = 0
    streamed: bool = False

    def start(self, size: int) -> bytes:
        """Return the first `size` bytes, and rewind. A pipe read as it arrives gives none."""
        if self.live:
            return b""
        start = bytes(self.file.read(size))
        self.file.seek(0)
        return start


@contextmanager
def open_source(path: PathLike, *, live: bool = False, limited: bool = True) -> Iterator[Source]:
    """Open a file, or standard input for "-". Unless `live`, a pipe is first read to its end."""
    name = "standard input" if path == "-" else str(path)
    is_pipe = path == "-" or not Path(path).is_file()
    if path == "-" and sys.stdin is None:
        raise InputError("Standard input is closed. Pipe rows to it, or name a file.")
    with ExitStack() as stack:
        try:
            file: Any = sys.stdin.buffer if path == "-" else stack.enter_context(_open(path))
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(f"Cannot read {path}: {reason}. Check the path.") from None
        if is_pipe and live:
            yield Source(name, file, live=True)
            return
        if is_pipe or Source(name, file).start(8).startswith(PACKED):
            # The readers of every format can then seek, and the size is known before they start.
            packed, file = file, stack.enter_context(tempfile.TemporaryFile())
            _unpack(name, packed, file, limited)
        size = file.seek(0, io.SEEK_END)
        if limited:
            limits.check_bytes(name, size)
        file.seek(0)
        yield Source(name, file, size=size, streamed=live)


def _open(path: PathLike) -> Any:
    """Open a file and blank its name, so that compression is detected by content, not by suffix."""
    file: Any = Path(path).open("rb")  # noqa: SIM115
    file.raw.name = ""
    return file


def _unpack(name: str, packed: Any, copy: Any, limited: bool) -> None:
    """Decompress the file `packed` into `copy`. If `limited`, refuse one that grows too large."""
    from xopen import xopen

    with reporting_damage(name):
        unpacked = xopen(packed, "rb", threads=0)
        while chunk := unpacked.read(CHUNK_BYTES):
            copy.write(chunk)
            if limited:
                limits.check_bytes(name, copy.tell())


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Turn any exception from a library into an error saying that the file `name` is damaged."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # it warns of styles and such
            yield
    except InputError:
        raise
    except Exception as error:
        cause = f"{name} is damaged, cut short or not plain data ({str(error)[:200]})."
        raise InputError(f"{cause} Fetch or save it again.") from None


def is_workbook(source: Source) -> bool:
    """Return True if a zip archive is an Excel workbook, and False if it is NumPy's npz.

    Any other archive raises `InputError`.
    """
    with reporting_damage(source.name), zipfile.ZipFile(source.file) as archive:
        limits.check_bytes(source.name, sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
    source.file.seek(0)
    workbook = any(name.startswith("xl/") for name in names)
    if not workbook and not all(name.endswith(".npy") for name in names):
        raise InputError(f"{source.name} is an archive, but neither xlsx nor npz. Unpack it.")
    return workbook


class Lines:
    """An iterator over the lines of a file or pipe, decoded and without their line ends.

    `number` is the line number of the last line yielded. `buffered` holds the lines that have been
    read ahead and not yet yielded.
    """

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.name, self.live = source.name, source.live
        self.encoding = encoding or _encoding_of(source)
        self.buffered: deque[str] = deque()
        self.number = 0
        self._batches = _batches_of_lines(source, self.encoding)

    def __iter__(self) -> Iterator[str]:
        return self.take(wait=True)

    def take(self, *, wait: bool = False) -> Iterator[str]:
        """Yield the next lines. Unless told to `wait`, stop when a pipe has no more ready."""
        while self.buffered or ((wait or not self.live) and self.read_more()):
            self.number += 1
            yield self.buffered.popleft()

    def ready(self, most: int) -> list[str]:
        """Return up to `most` of the next lines, without using them up or waiting for a pipe."""
        if not self.buffered and not self.live:
            self.read_more()
        return list(islice(self.buffered, most))

    def pass_over(self, count: int) -> range:
        """Use up `count` buffered lines, and return their line numbers."""
        self.buffered = deque(islice(self.buffered, count, None))
        self.number += count
        return range(self.number - count + 1, self.number + 1)

    def has_more(self) -> bool:
        """Wait until a line is buffered, and return False at the end of the text."""
        return bool(self.buffered) or self.read_more()

    def read_more(self) -> bool:
        """Add at least one line to the buffer, and return False if there is none left."""
        batch = next(self._batches, [])
        self.buffered.extend(batch)
        return bool(batch)

    @contextmanager
    def reporting_row(self, form: str, remedy: str = "Correct it.") -> Iterator[None]:
        """Within a `with` block, turn a parser's error into an `InputError` that names the row.

        `form` is the file format, such as "ARFF", and `remedy` is the advice that ends the message.
        """
        try:
            yield
        except InputError:
            raise
        except (ValueError, OverflowError) as error:
            cause = f"{self.name}, row {self.number} is not valid {form}: {str(error)[:200]}"
            raise InputError(f"{cause.removesuffix('.')}. {remedy}") from None


def _encoding_of(source: Source) -> str:
    """Detect a file's text encoding: the first of UTF-8, UTF-16 and cp1252 that decodes it all.

    A pipe, or a very large file that is read piece by piece, is taken to be UTF-8.
    """
    from charset_normalizer import from_bytes

    is_too_large = source.streamed and source.size > MAX_DETECTED_BYTES
    content = b"" if is_too_large else source.start(source.size)
    # A table is no prose. Given no chunks to judge as such, the library goes by what decodes.
    match = from_bytes(content, 1, 0, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    return match.encoding if match else "utf_8"  # decoding then shows the bytes at fault


def _batches_of_lines(source: Source, encoding: str) -> Iterator[list[str]]:
    """Decode a file or pipe piece by piece, and yield a list of the whole lines after each piece.

    For a pipe, a piece is whatever has arrived so far.
    """
    chunks = iter(lambda: source.file.read1(CHUNK_BYTES), b"")
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished = ""
    try:
        for text in codecs.iterdecode(chunks, encoding):
            if "\0" in text:
                raise UnicodeError("it holds zero bytes")
            unfinished += line_ends.decode(text.replace("\ufeff", ""))
            *lines, unfinished = unfinished.split("\n")
            if lines:
                yield lines
            if len(unfinished) > limits.MAX_LINE_CHARACTERS:
                limit = f"{limits.MAX_LINE_CHARACTERS:,} characters, which is the limit"
                raise InputError(f"{source.name} has a line of more than {limit}.")
    except UnicodeError as error:
        cause = str(error)
        if isinstance(error, UnicodeDecodeError):
            near = error.object[max(0, error.start - 20) : error.end]
            cause = f"{repr(near)[1:]} is not {encoding.replace('_', '-')}"
        raise NotText(
            f"{source.name} cannot be read as text: {cause}. Save it as UTF-8, or give its "
            "`encoding` (such as cp1252 or utf-16-le). A stream's pipe must be unpacked first."
        ) from None
    if last := unfinished.rstrip("\x1a"):  # DOS ends a file with this character
        yield [last]
