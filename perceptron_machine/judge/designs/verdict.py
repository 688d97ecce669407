"""The result of judging someone's work, and the first thing wrong with it, as plain data.

Numbers are held as text, in exact decimals.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, NamedTuple

from perceptron_model.errors import CircuitError, InputError, PerceptronError, ToolError
from perceptron_model.formats import Format, signed_bits
from perceptron_sim.cosim.scoreboard import Mismatch

from ..slips import SlipFinding
from ..slips.worked_solution import WorkedSolution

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
    and `model` the right one, each given in decimal and also in bits.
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
    """The result of judging a design or a table: its fault, if any, and what was checked.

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

    def reworded(self, words: Callable[[str], str]) -> Verdict:
        """Return a copy in which the function `words` has rewritten every message.

        For example, the command line uses it to turn option names into flags such as --top.
        """
        return replace(
            self,
            fault=self.fault and replace(self.fault, message=words(self.fault.message)),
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


NO_SLIP = str(SlipFinding(is_right=False))


def diagnosed(finding: SlipFinding) -> tuple[tuple[str, ...], str]:
    """Return the names of the known mistakes found in a wrong design, and a text about them."""
    return tuple(finding.names), str(finding) if finding.fitting else NO_SLIP


class WrongValue(NamedTuple):
    """An output that a circuit got wrong, beside the right value from the model.

    `field` names the output. `circuit` and `model` are fixed-point integers in the format `form`.
    """

    field: str
    circuit: int
    model: int
    form: Format


def wrong_value(
    check: str, place: str, wrong: WrongValue, working: WorkedSolution | None = None
) -> Fault:
    """Make the `Fault` that shows a wrong value beside the right one, in decimal and in bits."""
    form, values = wrong.form, (wrong.circuit, wrong.model)
    circuit, model = map(form.text, values)
    # A wrong value may not fit the format, so the bits that are shown may be more.
    needed = signed_bits(*values)
    if not form.signed and min(values) >= 0:
        needed -= 1
    bits = max(form.bits, needed)
    message = str(Mismatch(place, wrong.field, circuit, model))
    circuit_bits, model_bits = (_binary(raw, bits, form.fraction_bits) for raw in values)
    return Fault(
        "value",
        message,
        check,
        place,
        wrong.field,
        circuit,
        model,
        circuit_bits,
        model_bits,
        working,
    )


def _binary(raw: int, bits: int, fraction_bits: int) -> str:
    """Write a fixed-point integer in two's complement, with a point before its fraction bits."""
    digits = f"{raw % 2**bits:0{bits}b}"
    return f"{digits[:-fraction_bits]}.{digits[-fraction_bits:]}" if fraction_bits else digits
