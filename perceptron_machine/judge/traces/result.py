"""What `diff` found."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any

from ..slips.worked_solution import WorkedSolution


@dataclass(frozen=True)
class TraceDifference:
    """The first field that differs, with each trace's value and where that trace has it.

    `correction` counts from 1. The field is `correction` where one trace corrects a sample that
    the other does not. The values then say what each does next, if anything.
    """

    correction: int
    pass_number: int | None
    sample: int | None
    field: str
    values: tuple[str, str]
    places: tuple[str, str]


@dataclass(frozen=True)
class NotCompared:
    """Part of a trace that the verdict says nothing about."""

    trace: str
    what: str
    reason: str


@dataclass(frozen=True)
class TraceDiff:
    """`compared` names the fields that had to be equal, in `agreed` corrections.

    `not_compared` names the rest. `drift` is the largest gap between weights that were not held to
    be equal.

    Where the traces differ, `explanation` says why, or why that cannot be said. `fitting` names the
    known slips that give the whole table, and `mistake` is that slip if there is just one.
    `wrong_steps` counts the steps that do not follow from the table's own step before, and `worked`
    is the first of them worked out. One such step, that no known slip gives, in a table that
    makes other corrections rightly, was `carried_forward`. `working` is the middle of `worked`,
    before it is laid out.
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
        """What `--json` prints."""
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
    return "unknown (X)" if value is None else f"{Decimal(value):f}"
