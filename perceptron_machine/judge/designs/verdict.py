"""`Verdict`: what judging found, as plain data. Numbers are exact decimals, as text."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from perceptron_model.errors import CircuitError, InputError, PerceptronError, ToolError
from perceptron_sim.cosim.scoreboard import Mismatch

from ..slips import Finding
from ..slips.worked_solution import WorkedSolution as WorkedSolution

Kind = Literal["value", "behaviour", "build", "stopped"]
"""A wrong value; unknown bits, a hang or a broken handshake; files or ports that cannot be used;
or a compiler or simulator that was stopped."""


@dataclass(frozen=True)
class Fault:
    """The first thing that went wrong, and the check that found it.

    A wrong value also has its `place`, its `field`, and both values in real units and in bits.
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
        """The exception that stands for it."""
        if self.place and self.field and self.circuit and self.model:
            mismatch = Mismatch(self.place, self.field, self.circuit, self.model)
            mismatch.args = (self.message,)
            return mismatch
        kinds = {"build": InputError, "stopped": ToolError}
        return kinds.get(self.kind, CircuitError)(self.message)

    def summary(self) -> dict[str, Any]:
        found = {name: value for name, value in asdict(self).items() if value is not None}
        if self.working:
            found["working"] = {name: dict(part) for name, part in found["working"].items()}
        return found


@dataclass(frozen=True)
class NotChecked:
    check: str
    reason: str


@dataclass(frozen=True)
class Verdict:
    """`slips` names every known slip that reproduces all that the design showed, and `diagnosis`
    says so in words. `notes` are things about the ports that may explain a fault."""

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
        """The slip, if exactly one fits."""
        return self.slips[0] if len(self.slips) == 1 else None

    def reworded(self, words: Callable[[str], str]) -> Verdict:
        """With `words` applied to each text that may name an option."""
        return replace(
            self,
            fault=self.fault and replace(self.fault, message=words(self.fault.message)),
            diagnosis=self.diagnosis and words(self.diagnosis),
            not_checked=tuple(replace(n, reason=words(n.reason)) for n in self.not_checked),
            notes=tuple(map(words, self.notes)),
        )

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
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


NO_SLIP = str(Finding(is_right=False))


def diagnosed(finding: Finding) -> tuple[tuple[str, ...], str]:
    """A verdict's `slips` and `diagnosis`, for a design that is known to be wrong."""
    return tuple(finding.names), str(finding) if finding.fitting else NO_SLIP
