"""The result of judging someone's work, and the first thing wrong with it, as plain data.

Numbers are held as text, in exact decimals.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from perceptron_model.errors import CircuitError, InputError, PerceptronError, ToolError
from perceptron_model.formats import Format, signed_bits
from perceptron_sim.cosim.scoreboard import Mismatch
from perceptron_sim.engines.simulation import ENDED

from .slips import Lessons, diagnosis
from .slips.worked_solution import WorkedSolution, decimal
from .timeout import Timeout

Kind = Literal["value", "behaviour", "build", "stopped"]
"""The kinds of fault.

`value` is a wrong value. `behaviour` is unknown bits, a hang or a broken handshake. `build` is
files or ports that cannot be used. `stopped` is a compiler or a simulator that was stopped.
"""

FLAG = Format(1, 0, signed=False)
"""The format of a signal of one bit."""


@dataclass(frozen=True)
class Fault:
    """The first thing that went wrong in a design or a table, and the check that found it.

    For a wrong value, `place` says when it came and `field` names it. `circuit` is the wrong value
    and `model` the right one, each given in decimal and also in bits. In a capture, `clock` is the
    number of the clock at which it was seen. With a port map, `signal` is the one that showed it.
    `doubt` says why the work may be right all the same, for example if it has a start of its own.
    """

    kind: Kind
    message: str
    check: str | None = None
    place: str | None = None
    field: str | None = None
    circuit: str | None = None
    model: str | None = None
    circuit_bits: str | None = None
    model_bits: str | None = None
    working: WorkedSolution | None = None
    clock: int | None = None
    signal: str | None = None
    doubt: str | None = None

    def error(self) -> PerceptronError:
        """Return the exception that reports this fault."""
        if self.place and self.field and self.circuit and self.model:
            mismatch = Mismatch(self.place, self.field, self.circuit, self.model)
            mismatch.args = (self.message,)
            return mismatch
        kinds = {"build": InputError, "stopped": ToolError}
        return kinds.get(self.kind, CircuitError)(self.message)

    def summary(self) -> dict[str, Any]:
        """Return the fault as `--json` prints it."""
        found = {name: value for name, value in asdict(self).items() if value is not None}
        if self.working:
            found["working"] = {name: dict(part) for name, part in found["working"].items()}
        return found


@dataclass(frozen=True)
class NotChecked:
    """A check that could not be made, and the reason why."""

    check: str
    reason: str


@dataclass(frozen=True)
class Verdict:
    """The result of judging a design, a capture or a table: any fault, and what was checked.

    `slips` names each known mistake, such as a reversed sign, that would give all the answers seen.
    `diagnosis` says so in words. `notes` are remarks that may explain a fault.
    """

    name: str
    engine: str | None = None
    fault: Fault | None = None
    slips: tuple[str, ...] = ()
    diagnosis: str | None = None
    checked: tuple[str, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.fault is None

    @property
    def mistake(self) -> str | None:
        """The name of the known mistake that explains the wrong answers, if exactly one does."""
        return self.slips[0] if len(self.slips) == 1 else None

    def with_slips(self, lessons: Lessons) -> Self:
        """Return a copy that names these known mistakes, or says that none fits."""
        return replace(self, slips=tuple(lessons), diagnosis=diagnosis(lessons))

    def blaming(self, signal: str, hints: Sequence[str]) -> Self:
        """Return a copy that names the signal with the wrong value, and adds some notes."""
        assert self.fault
        notes = f"That is the signal {signal}.", *hints, *self.notes
        return replace(self, fault=replace(self.fault, signal=signal), notes=notes)

    def doubting(self, doubt: str | None) -> Self:
        """Return a copy whose fault, if it has one, is open to this doubt."""
        if self.fault and doubt:
            return replace(self, fault=replace(self.fault, doubt=doubt))
        return self

    def stopped_by(self, timeout: Timeout) -> Self:
        """Return a copy that doubts a fault which is only that the simulation did not finish.

        The computer may have been busy, or the design may end with a test of its own.
        """
        fault = self.fault
        if fault and fault.kind == "behaviour" and (timeout.has_stopped or ENDED in fault.message):
            return self.doubting("So it was not checked to the end.")
        return self

    def raise_if_wrong(self) -> None:
        """Raise the fault, if there is one, as an error that carries this verdict."""
        if self.fault:
            error = self.fault.error()
            error.verdict = self  # type: ignore[attr-defined]
            raise error

    def reworded(self, words: Callable[[str], str]) -> Self:
        """Return a copy in which the function `words` has rewritten every message.

        For example, the command line uses it to turn option names into flags such as --top.
        """
        fault = self.fault
        doubt = words(fault.doubt) if fault and fault.doubt else None
        return replace(
            self,
            fault=fault and replace(fault, message=words(fault.message), doubt=doubt),
            diagnosis=self.diagnosis and words(self.diagnosis),
            not_checked=tuple(replace(n, reason=words(n.reason)) for n in self.not_checked),
            notes=tuple(map(words, self.notes)),
        )

    def summary(self) -> dict[str, Any]:
        """Return the verdict as `--json` prints it."""
        return {
            "passed": self.passed,
            "engine": self.engine,
            "fault": self.fault and self.fault.summary(),
            "mistake": self.mistake,
            "slips": list(self.slips),
            "diagnosis": self.diagnosis,
            "checked": list(self.checked),
            "not_checked": list(map(asdict, self.not_checked)),
            "notes": list(self.notes),
        }


def wrong_value(
    check: str, place: str, field: str, seen: Any, right: int, form: Format | None
) -> Fault:
    """Make the `Fault` that shows a wrong value beside the right one, in decimal and in bits.

    Both are integers in the format `form`, which is None for a flag or a class. `seen` may also be
    a text with unknown bits.
    """
    if isinstance(seen, str):
        return Fault("behaviour", unknown_bits(field, seen, place), check, place, field)
    form = form or FLAG
    circuit, model = decimal(seen, form.one), decimal(right, form.one)
    message = str(Mismatch(place, field, circuit, model))
    fault = Fault("value", message, check, place, field, circuit, model)
    if seen != int(seen):
        return fault
    # A wrong value may not fit the format, so the bits that are shown may be more.
    has_no_sign = not form.signed and seen >= 0
    bits = max(form.bits, signed_bits(int(seen), right) - has_no_sign)
    shown = [_binary(int(raw), bits, form.fraction_bits) for raw in (seen, right)]
    return replace(fault, circuit_bits=shown[0], model_bits=shown[1])


def unknown_bits(name: str, bits: str, place: str) -> str:
    """Say that a signal has unknown bits at some place, such as "at clock 5"."""
    advice = "Reset every register, and drive every output."
    return f"{name} has unknown bits, X or Z ({bits}), {place}. {advice}"


def _binary(raw: int, bits: int, fraction_bits: int) -> str:
    """Write a fixed-point integer in two's complement, with a point before its fraction bits."""
    digits = f"{raw % 2**bits:0{bits}b}"
    return f"{digits[:-fraction_bits]}.{digits[-fraction_bits:]}" if fraction_bits else digits
