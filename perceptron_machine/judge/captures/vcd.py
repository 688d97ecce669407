"""Reading a waveform in VCD, a piece at a time, as any simulator or logic analyser writes it.

A VCD is words with spaces between them, so it is simply split. The libraries that were tried each
refuse some tool's files, or hold the whole file in memory.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path
from typing import Any

from perceptron_model.errors import InputError

from ...data.source import Source
from ..words import Word, number_in
from .capture import Capture, Instants, Signal

PIECE_BYTES, MOST_BITS = 1 << 18, 1 << 20
MOST_SAMPLES = 1 << 17
"""The buffer of Vivado's logic analyser holds at most this many samples."""
OF_VALUES = "$dumpvars", "$dumpall", "$dumpon", "$end"
"""These keywords stand around changes of values. Any other starts a block that ends at $end."""
OUR_COMMENT = re.compile(r"(inputs|readings) (U?Q\d|bipolar)")
_LEVELS = str.maketrans("LHlhXZUW", "0101xzuw")


def is_vcd(source: Source) -> bool:
    """Return whether a file is a VCD, by its name or by its first word."""
    is_named_so = ".vcd" in Path(source.name.lower()).suffixes[-2:]
    return is_named_so or source.start(256).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"$")


class Vcd(Capture):
    """A VCD file. Its list of signals is read at once, and their changes on demand."""

    usual_clock = "clk"

    def __init__(self, source: Source) -> None:
        super().__init__(source.name, [], is_window=False)
        self._file, self._unit = source.file, ""
        self._bits: dict[str, int] = {}
        scopes, words = list[str](), self._words()
        for keyword in words:
            if keyword in OF_VALUES or keyword == "$enddefinitions" or keyword[0] != "$":
                break
            block = list(takewhile(lambda word: word != "$end", words))
            if keyword == "$scope":
                scopes.append("".join(block[1:]))
            elif keyword == "$upscope":
                del scopes[-1:]
            elif keyword == "$var":
                self._declare(scopes, block)
            elif keyword == "$timescale":
                self._unit = re.sub(r"^1(0*)", r"\1 ", "".join(block))  # 10ns adds a 0 to each time
            elif keyword == "$comment" and OUR_COMMENT.match(" ".join(block)):
                self.settings = dict(re.findall(r"(\w+) ([^ ,]+)", " ".join(block)))
        else:
            raise InputError(f"{self.name} is cut short: it has no values. Write it again.")
        # Migen leaves $dumpvars empty, and writes those first values over the last ones instead.
        opening = keyword, *islice(words, 3)
        self._ends_as_it_began = ("$dumpvars", "$end") in pairwise(opening)
        # Vivado's analyser marks its trigger, and counts its samples as time.
        self.is_window = any(signal.path.endswith("_TRIGGER") for signal in self.signals)

    def _declare(self, scopes: list[str], block: list[str]) -> None:
        """Add the signal that a $var declares."""
        if len(block) < 4 or not block[1].isdecimal() or len(block[1]) > len(str(MOST_BITS)):
            raise self._invalid(" ".join(["$var", *block]))
        kind, size, code, *name = block
        self._bits[code] = min(int(size), MOST_BITS)
        bits = None if kind in ("real", "string") else int(size)
        if kind != "parameter":  # Icarus 13 dumps them, and they may be named as signals are
            self.signals.append(Signal.named(".".join([*scopes, "".join(name)]), code, bits))

    def _words(self) -> Iterator[str]:
        self._file.seek(0)
        pieces = iter(lambda: b"".join(self._file.readlines(PIECE_BYTES)), b"")
        return chain.from_iterable(piece.decode("utf-8-sig", "replace").split() for piece in pieces)

    def _invalid(self, text: str) -> InputError:
        return InputError(f"{self.name} is not a valid VCD: it has {text[:60]!r}. Write it again.")

    def instants(self, columns: set[Any]) -> Instants:
        window = self.find("_WINDOW") if self.is_window else None
        if window is None:
            yield from self._changes(columns)
            return
        # Each window of the analyser's buffer has its own trigger, some time after the one before.
        last = None
        for moment, now in self._changes(columns | set(window.columns)):
            if now and last not in (None, now[window.columns[0]]):
                yield moment, None
            last = now and now[window.columns[0]]
            yield moment, now

    def _changes(self, columns: set[Any]) -> Instants:
        """Yield the values after each time's changes, and a gap at $dumpoff and at the end."""
        now: dict[str, Word] = {code: "x" * self._bits[code] for code in columns}
        words, time, is_on = self._words(), None, True
        for word in words:
            first = word[0]
            if first in "bB":
                if (code := next(words, "")) in now:
                    now[code] = self._vector(word[1:], self._bits[code])
            elif first in "01xzXZuwlhUWLH-":
                if (code := word[1:] or next(words, "")) in now:
                    now[code] = self._vector(first, self._bits[code])
            elif first == "#" and word[1:] != time:
                if not word[1:].isdecimal():
                    raise self._invalid(word)
                if time is not None and is_on:
                    yield from self._held(time, word[1:], now)
                time = word[1:]
            elif first in "rRsS":
                if (code := next(words, "")) in now:
                    now[code] = self._number(word)
            elif word == "$dumpoff":
                if is_on:
                    yield from self._last(time, now)
                is_on = False
            elif word in OF_VALUES:
                is_on |= word == "$dumpon"
                time = time or ("0" if word == "$dumpvars" else None)  # MyHDL writes no #0
            elif first == "$":
                list(takewhile(lambda word: word != "$end", words))
            elif first != "#":
                raise self._invalid(word)
        if self._ends_as_it_began:
            yield f"time {time}{self._unit}", None
        elif is_on:
            yield from self._last(time, now)

    def _held(self, time: str, until: str, now: dict[str, Word]) -> Instants:
        """Yield the values that hold from one time to the next, once for each sample that was."""
        times: Any = range(int(time), int(until))[:MOST_SAMPLES] if self.is_window else [time]
        for moment in times:
            yield f"time {moment}{self._unit}", now

    def _last(self, time: str | None, now: dict[str, Word]) -> Instants:
        """Yield the last values before a gap, and then the gap."""
        for values in now, None:
            yield f"time {time or 0}{self._unit}", values

    def _vector(self, digits: str, bits: int) -> str:
        """Return all the bits of a vector, of which a VCD leaves out those that lead."""
        if not digits.isdigit():
            digits = digits.removeprefix("0b").translate(_LEVELS) or "x"  # PyMTL writes b0b101
        return digits.rjust(bits, "0" if digits[0] == "1" else digits[0])

    def _number(self, word: str) -> Word:
        """Read a real number, or the text with which MyHDL shows a signal of no fixed width."""
        number = number_in({"True": "1", "False": "0"}.get(word[1:], word[1:]))
        if number is None:
            return "x"
        is_word = word[0] in "sS" and number.as_tuple().exponent == 0
        return int(number) if is_word else Fraction(number)
