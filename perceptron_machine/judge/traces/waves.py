"""Reading a waveform in VCD: the values of some signals at each rising edge of a clock."""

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
"""A signal's value in a waveform is a number, or None if it has unknown bits."""

_CHANGES = TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR, TokenKind.CHANGE_REAL
_PORTS = "reset", "result_valid"


class VcdSignal(NamedTuple):
    """A signal that a VCD declares: its path, the code that marks its changes, and its width."""

    path: str
    code: str
    bits: int


class WeightsAtTime(NamedTuple):
    """The values of all the weights in a waveform, from this time until they next change."""

    time: int
    weights: tuple[Decimal | None, ...]


class Wave:
    """A reader of a VCD file. It reads the list of signals at once, and their changes on demand."""

    def __init__(self, name: str, file: Any) -> None:
        self.name, self._tokens = name, self._read(file)
        self.signals: list[VcdSignal] = []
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
                self.signals.append(VcdSignal(".".join([*scopes, leaf]), var.id_code, var.size))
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

    def find(self, name: str) -> VcdSignal | None:
        """Return the signal whose path ends in `name`, or None.

        Of several, the outermost is taken.
        """
        ending = f".{name.strip().lower()}"
        found = [s for s in self.signals if f".{s.path.lower()}".endswith(ending)]
        least_depth = min((s.path.count(".") for s in found), default=0)
        found = [s for s in found if s.path.count(".") == least_depth]
        # Case does not matter in VHDL, but in Verilog `W1` and `w1` are two signals.
        found = [s for s in found if s.path.endswith(name.strip())] or found
        if len({signal.code for signal in found}) > 1:
            raise InputError(
                f"{self.name} has both {found[0].path} and {found[-1].path}. Give the whole path."
            )
        return found[0] if found else None

    def need(self, name: str, option: str) -> VcdSignal:
        """Return the signal whose path ends in `name`, or raise an error that lists the signals."""
        if signal := self.find(name):
            return signal
        paths = [signal.path for signal in self.signals]
        choices = ", ".join(paths[:30]) or "none"
        if len(paths) > 30:
            choices += ", ..."
        raise InputError(
            f"{self.name} has no signal {name!r}. Give {option} from among: {choices}."
        )

    def weight_names(self) -> list[str]:
        """Return the names of the weight signals in this VCD: w0, w1 and so on.

        With several classes, each name has its perceptron's number in front, as in r1_w0.
        """
        found = {}
        for signal in self.signals:
            name = signal.path.rpartition(".")[2]
            if match := re.fullmatch(r"(?:r(\d{1,2})_)?w(\d{1,6})", name):
                unit, index = int(match[1] or 0), int(match[2])
                found[unit, index] = name
        if not any(index <= 1 for _, index in found):  # a lone w2 or w3 is something else
            return ["w0"]
        return [found[key] for key in sorted(found)]

    def edges(
        self, clock: VcdSignal, signals: Sequence[VcdSignal]
    ) -> Iterator[tuple[int, list[Value]]]:
        """Yield the time of each rising clock edge, with the signals' values just before it.

        The signals' final values come last.
        """
        now: dict[str, Value] = {signal.code: None for signal in (clock, *signals)}
        pending: dict[str, Value] = {}
        time = rises = 0

        def settle() -> Iterator[tuple[int, list[Value]]]:
            """Apply the changes of one instant, after yielding the old values if the clock rose."""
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

    def states(
        self, clock: str, names: Sequence[str], form: Format | None
    ) -> Iterator[WeightsAtTime]:
        """Yield the weights each time that they change, starting when all their bits are known.

        If the waveform has the signals `reset` and `result_valid`, a reset after the first result
        ends the run.
        """
        weights = [self.need(name, "`weights`") for name in names]
        ports = [signal for name in _PORTS if (signal := self.find(name))]
        grid = form or Format(1, 0)

        def real(value: Value, signal: VcdSignal) -> Decimal | None:
            """Return the number that a signal's bits stand for, or None if they are unknown."""
            if isinstance(value, int):
                bits = min(signal.bits, form.bits if form else 256)
                return exact(to_signed(value, max(bits, 1)), grid)
            return Decimal(repr(value)) if value is not None and abs(value) < 1e308 else None

        last, answered = None, False
        for time, values in self.edges(self.need(clock, "`clock`"), [*weights, *ports]):
            raw = values[: len(weights)]
            if raw != last and (last is not None or None not in raw):
                yield WeightsAtTime(time, tuple(map(real, raw, weights)))
                last = raw
            if len(ports) == len(_PORTS):
                reset, result_valid = values[len(weights) :]
                if answered and reset:
                    return
                answered |= result_valid == 1
        if last is None:
            raise InputError(
                f"The weights in {self.name} have unknown bits, X or Z, from start to end. Reset "
                "them, or name other signals with `weights`."
            )
