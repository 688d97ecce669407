"""The result of `diff`: where two traces first differ, and what was not compared."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any

from ..slips.worked_solution import WorkedSolution


@dataclass(frozen=True)
class TraceDifference:
    """The first difference between two records of training: what differs, where, and both values.

    `field` is a column's name, such as "w1", or is "correction" if the two records correct
    different samples. The attribute `correction` is the number of the correction, from 1.
    """

    correction: int
    pass_number: int | None
    sample: int | None
    field: str
    values: tuple[str, str]
    places: tuple[str, str]


@dataclass(frozen=True)
class NotCompared:
    """A part of a trace that was not compared, and the reason why."""

    trace: str
    what: str
    reason: str


@dataclass(frozen=True)
class TraceDiff:
    """The result of comparing two step-by-step records of training (traces).

    The fields in `compared` were equal for `agreed` corrections, and `not_compared` lists the rest.
    `drift` is the largest gap between weights that did not have to be equal.

    If the traces differ, `explanation` says why. `fitting` names the known mistakes that would give
    the whole table, and `mistake` is that one if there is just one. `wrong_steps` counts the steps
    that do not follow from the step before. `worked` is the first of them worked out as text, and
    `working` is the same as data. `carried_forward` means that one step is wrong and the rest
    follow from it correctly.
    """

    names: tuple[str, str]
    compared: tuple[str, ...]
    agreed: int
    first_difference: TraceDifference | None
    drift: float = 0.0
    notes: tuple[str, ...] = ()
    not_compared: tuple[NotCompared, ...] = ()
    mistake: str | None = None
    fitting: tuple[str, ...] = ()
    carried_forward: bool = False
    wrong_steps: int | None = None
    worked: tuple[str, ...] = ()
    explanation: str = ""
    working: WorkedSolution | None = field(default=None, repr=False)

    @property
    def same(self) -> bool:
        return self.first_difference is None

    def summary(self) -> dict[str, Any]:
        """Return the result as `--json` prints it."""
        found = self.first_difference
        return {
            "same": self.same,
            "first_difference": found
            and {
                "pass": found.pass_number,
                "sample": found.sample,
                "correction": found.correction,
                "field": found.field,
                "a": found.values[0],
                "b": found.values[1],
            },
            "mistake": self.mistake,
            "fitting": self.fitting,
            "carried_forward": self.carried_forward,
            "wrong_steps": self.wrong_steps,
            "worked": self.worked,
            "explanation": self.explanation,
            "compared": self.compared,
            "not_compared": [asdict(part) for part in self.not_compared],
            "notes": self.notes,
            "agreed": self.agreed,
            "drift": self.drift,
        }


def value_text(value: Decimal | int | None) -> str:
    """Write a trace's value for a message. None stands for unknown bits."""
    return "unknown (X)" if value is None else f"{Decimal(value):f}"
