"""A capture: the values that some signals took, from a simulator or a logic analyser."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from perceptron_model.errors import InputError

from ...data.cells import listing
from ..ports.port_map import in_verilog, nearest
from ..steps import Place
from ..words import Word, bits_of

WIDEST_WORD = 256
"""A number of no stated width is taken to have this many bits, where some of them are selected."""

Instants = Iterator[tuple[str, dict[Any, Word] | None]]
"""Each moment of a capture, in words, with the values of some columns. None marks a gap."""


class Signal(NamedTuple):
    """A signal in a capture: its path, the column that holds it, and its range `[left:right]`.

    `bits` is its width, or None for a number whose width the capture does not state.
    """

    path: str
    column: Any
    bits: int | None
    left: int = WIDEST_WORD - 1
    right: int = 0

    @staticmethod
    def named(name: str, column: Any, bits: int | None) -> Signal:
        """Make a signal from its name, which may end in a range that states its width."""
        path = tidy_path(name)
        if found := re.fullmatch(r"(.*)\[(-?\d{1,6}):(-?\d{1,6})\]", path):
            left, right = int(found[2]), int(found[3])
            return Signal(found[1], column, abs(left - right) + 1, left, right)
        return Signal(path, column, bits, (bits or WIDEST_WORD) - 1)


class Probe(NamedTuple):
    """What a name stands for in a capture: the bits `cut` from some columns, side by side."""

    path: str
    columns: Sequence[Any]
    bits: int | None
    cut: slice = slice(None)

    def reader(self) -> Callable[[dict[Any, Word]], Word]:
        """Return a function that picks this value from those of the columns."""
        if len(self.columns) == 1 and self.cut == slice(None):
            return itemgetter(self.columns[0])
        each = WIDEST_WORD if len(self.columns) == 1 else 1
        return lambda now: "".join([bits_of(now[k], each) for k in self.columns])[self.cut]


class Capture(ABC):
    """The base class of a file that holds the values of `signals` over time.

    `settings` are the options of the design, if it is a waveform of our own circuit. A capture
    that `is_window` comes from a logic analyser, whose buffer may hold any part of a run.
    """

    usual_clock: str | None = None

    def __init__(self, name: str, signals: list[Signal], *, is_window: bool) -> None:
        self.name, self.signals, self.is_window = name, signals, is_window
        self.settings: dict[str, str] = {}

    @abstractmethod
    def instants(self, columns: set[Any]) -> Instants:
        """Yield the values of these columns at each moment, from the beginning."""

    def find(self, name: str) -> Probe | None:
        """Return the signal whose path ends in `name`, or some bits of it, or else None.

        Of several, the outermost is taken. A vector that was written in parts is put together.
        """
        name = tidy_path(name)
        if parts := self._parts_of(name):
            columns = [part.column for part in parts]
            path = parts[0].path if len(parts) == 1 else name
            return Probe(
                path, columns, sum(part.bits or 1 for part in parts) if parts[1:] else parts[0].bits
            )
        selected = re.fullmatch(r"(.*)\[(-?\d{1,6})(?::(-?\d{1,6}))?\]", name)
        if not (selected and (parts := self._parts_of(selected[1]))):
            return None
        left, right = _ends(parts[0], selected[1])[0], _ends(parts[-1], selected[1])[1]
        ends = int(selected[2]), int(selected[3] or selected[2])
        if not min(left, right) <= min(ends) <= max(ends) <= max(left, right):
            raise InputError(f"{self.name} has {selected[1]}[{left}:{right}], but not {name}.")
        first, last = sorted(abs(left - end) for end in ends)
        columns = [part.column for part in parts]
        return Probe(name, columns, last - first + 1, slice(first, last + 1))

    def _parts_of(self, name: str) -> list[Signal]:
        """Return the signal of this name, or else its bits or words, the highest first."""
        pattern = re.compile(rf"(.*\.)?({re.escape(name)})(\[-?\d{{1,6}}\])?", re.IGNORECASE)
        found = [(match, s) for s in self.signals if (match := pattern.fullmatch(s.path))]

        def rank(match: re.Match[str]) -> tuple[int, bool, bool]:
            # Case does not matter in VHDL, but in Verilog `W1` and `w1` are two signals.
            return (match[1] or "").count("."), match[2] != name, bool(match[3])

        best = min((rank(match) for match, _ in found), default=None)
        scopes: dict[str, dict[tuple[int, int], Signal]] = {}
        for match, signal in found:
            if rank(match) == best:
                scopes.setdefault(match[1], {})[_ends(signal, name)] = signal
        choices = [
            [parts[ends] for ends in sorted(parts, reverse=True)] for parts in scopes.values()
        ]
        if len({tuple(part.column for part in parts) for parts in choices}) > 1:
            both = f"{choices[0][0].path} and {choices[-1][0].path}"
            raise InputError(f"{self.name} has both {both}. Give the whole path.")
        parts = choices[0] if choices else []
        for high, low in pairwise(parts):
            if _ends(high, name)[1] != _ends(low, name)[0] + 1:
                raise InputError(f"{self.name} lacks bits of {name}, below {high.path}.")
        return parts

    def need(self, name: str, option: str = "") -> Probe:
        """Return the signal whose path ends in `name`, or raise an error that lists the signals."""
        if probe := self.find(name):
            return probe
        paths = list(dict.fromkeys(signal.path for signal in self.signals))
        hint = nearest(name, [path.rpartition(".")[2] for path in paths])
        choices = f"Give {option} from among" if option else "It has"
        raise InputError(
            f"{self.name} has no signal {name!r}.{hint} {choices} {listing(paths, 30)}."
        )

    def clocks(
        self, names: Sequence[str], clock: tuple[str, bool] | None
    ) -> Iterator[tuple[Place, list[Word] | None]]:
        """Yield the values of some signals at each clock, or None where the capture has a gap.

        `clock` is the name of the clock, and whether its falling edge counts. The values are those
        just before each edge. Without a clock, each moment of the capture is one.
        """
        probes = [self.need(name) for name in names]
        readers = [probe.reader() for probe in probes]
        columns = {column for probe in probes for column in probe.columns}
        if clock is None:
            for number, (moment, now) in enumerate(self.instants(columns)):
                look = now and [read(now) for read in readers]
                yield Place(f"clock {number} ({moment})", number), look or None
            return
        probe, number = self.need(clock[0]), 0
        active, idle = (("0", 0), ("1", 1)) if clock[1] else (("1", 1), ("0", 0))
        level, before, is_news, was_idle = probe.reader(), None, False, False
        for moment, now in self.instants(columns | set(probe.columns)):
            look = now and [read(now) for read in readers]
            is_edge = now is not None and was_idle and level(now) in active
            # Before a gap, the last values are those that the next edge would have met.
            if is_edge or (now is None and is_news):
                number += 1
                yield Place(f"clock {number} ({moment})", number), before
            if now is None:
                yield Place(moment, number), None
            is_news = now is not None and (not is_edge or look != before)
            before, was_idle = look or None, now is not None and level(now) in idle
        if number < 2:
            raise InputError(f"{probe.path} is no clock: it has no edge in {self.name}.")


def tidy_path(name: str) -> str:
    """Write a signal's path with dots, whichever tool named it: a.b[7:0] for m:a|b[7..0]."""
    path = re.sub(r"\w+:(?=[A-Za-z_\\])", "", name).replace("\\", "")
    return re.sub(r"[/|]", ".", in_verilog(path)).lstrip(".")


def _ends(part: Signal, name: str) -> tuple[int, int]:
    """Return the first and last index that one part of the vector `name` holds."""
    index = re.search(r"\[(-?\d+)\]$", part.path)
    if index and not part.path.lower().endswith(name.lower()):
        return int(index[1]), int(index[1])
    return part.left, part.right
