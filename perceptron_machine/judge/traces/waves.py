"""Waveforms: the values of some signals at each rising edge of a clock."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from vcd.common import VarType
from vcd.reader import Token, TokenKind, VCDParseError, tokenize

from perceptron_model.errors import InputError
from perceptron_model.formats import Format, to_signed

from .numerals import exact

Value = int | float | None
"""None has unknown bits."""

_CHANGES = TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR, TokenKind.CHANGE_REAL
_PORTS = "reset", "result_valid"


class Signal(NamedTuple):
    path: str
    code: str
    bits: int


class State(NamedTuple):
    """All of the weights, from this time on."""

    time: int
    weights: tuple[Decimal | None, ...]


class Wave:
    """Reads a VCD's declarations at once, and its changes as they are asked for."""

    def __init__(self, name: str, file: Any) -> None:
        self.name, self._tokens = name, self._read(file)
        self.signals: list[Signal] = []
        self.weight_format: Format | None = None
        scopes: list[str] = []
        for token in self._tokens:
            if token.kind is TokenKind.SCOPE:
                scopes.append(token.scope.ident)
            elif token.kind is TokenKind.UPSCOPE:
                del scopes[-1:]
            # Icarus 13 also dumps parameters, whose names may be those of signals: RESET, W1.
            elif token.kind is TokenKind.VAR and token.var.type_ is not VarType.parameter:
                var = token.var
                leaf = var.ref_str if isinstance(var.bit_index, int) else var.reference
                self.signals.append(Signal(".".join([*scopes, leaf]), var.id_code, var.size))
            elif token.kind is TokenKind.COMMENT:
                if found := re.search(r"weights (Q[1-9][0-9]?\.[0-9]{1,2})\b", token.comment):
                    self.weight_format = Format.parse(found[1])
            elif token.kind is TokenKind.ENDDEFINITIONS:
                return
        raise InputError(f"{name} is cut short: its list of signals never ends. Write it again.")

    def _read(self, file: Any) -> Iterator[Token]:
        try:
            yield from tokenize(file)
        except (VCDParseError, ValueError) as error:
            place = f", line {error.loc.line}," if isinstance(error, VCDParseError) else ""
            raise InputError(f"{self.name}{place} is not a valid VCD. Write it again.") from None

    def find(self, name: str) -> Signal | None:
        """The signal with this name or end of a path; of several, the one nearest to the top."""
        ending = f".{name.strip().lower()}"
        found = [s for s in self.signals if f".{s.path.lower()}".endswith(ending)]
        found = [s for s in found if s.path.count(".") == min(f.path.count(".") for f in found)]
        # Case does not matter in VHDL, but in Verilog `W1` and `w1` are two signals.
        found = [s for s in found if s.path.endswith(name.strip())] or found
        if len({signal.code for signal in found}) > 1:
            raise InputError(
                f"{self.name} has both {found[0].path} and {found[-1].path}. Give the whole path."
            )
        return found[0] if found else None

    def need(self, name: str, option: str) -> Signal:
        if signal := self.find(name):
            return signal
        paths = [signal.path for signal in self.signals]
        raise InputError(
            f"{self.name} has no signal {name!r}. Give {option} from among: "
            f"{', '.join(paths[:30]) or 'none'}{', ...' * (len(paths) > 30)}."
        )

    def weight_names(self) -> list[str]:
        """w0, w1, ... or, with several response units, r1_w0 and so on."""
        found = {
            (int(match[1] or 0), int(match[2])): match[0]
            for signal in self.signals
            if (
                match := re.fullmatch(r"(?:r(\d{1,2})_)?w(\d{1,6})", signal.path.rpartition(".")[2])
            )
        }
        if not any(index <= 1 for _, index in found):  # a lone w2 or w3 is something else
            return ["w0"]
        return [found[key] for key in sorted(found)]

    def edges(self, clock: Signal, signals: Sequence[Signal]) -> Iterator[tuple[int, list[Value]]]:
        """The time of each rising edge with the values just before it, and then the last values."""
        now: dict[str, Value] = {signal.code: None for signal in (clock, *signals)}
        pending: dict[str, Value] = {}
        time = rises = 0

        def settle() -> Iterator[tuple[int, list[Value]]]:
            nonlocal rises
            if now[clock.code] == 0 and pending.get(clock.code) == 1:
                rises += 1
                yield time, [now[signal.code] for signal in signals]
            now.update(pending)
            pending.clear()

        for token in self._tokens:
            if token.kind is TokenKind.CHANGE_TIME:
                yield from settle()
                time = token.time_change
            elif token.kind in _CHANGES:
                change: Any = token.data
                if change.id_code in now:
                    value = change.value
                    pending[change.id_code] = (
                        {"0": 0, "1": 1}.get(value) if isinstance(value, str) else value
                    )
        yield from settle()
        if not rises:
            raise InputError(
                f"{clock.path} never rises in {self.name}. Name the clock with `clock`."
            )
        yield time, [now[signal.code] for signal in signals]

    def states(self, clock: str, names: Sequence[str], form: Format | None) -> Iterator[State]:
        """Each new set of weights, from the first that is fully known.

        Where the wave has our ports, a reset after the first result ends the learning.
        """
        weights = [self.need(name, "`weights`") for name in names]
        ports = [signal for name in _PORTS if (signal := self.find(name))]
        grid = form or Format(1, 0)

        def real(value: Value, signal: Signal) -> Decimal | None:
            if isinstance(value, int):
                bits = min(signal.bits, form.bits if form else 256)
                return exact(to_signed(value, max(bits, 1)), grid)
            return Decimal(repr(value)) if value is not None and abs(value) < 1e308 else None

        last, answered = None, False
        for time, values in self.edges(self.need(clock, "`clock`"), [*weights, *ports]):
            raw = values[: len(weights)]
            if raw != last and (last is not None or None not in raw):
                yield State(time, tuple(map(real, raw, weights)))
                last = raw
            if len(ports) == len(_PORTS):
                if answered and values[-2]:
                    return
                answered |= values[-1] == 1
        if last is None:
            raise InputError(
                f"The weights in {self.name} have unknown bits, X or Z, from start to end. Reset "
                "them, or name other signals with `weights`."
            )
