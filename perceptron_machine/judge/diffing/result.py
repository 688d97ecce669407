"""The result of `diff`: a verdict on one record of training, with the other as its answer key."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any

from ..slips.worked_solution import WorkedSolution
from ..verdict import Verdict

IN_SUMMARY = (
    *("mistake", "fitting", "carried_forward", "wrong_steps", "worked", "explanation"),
    *("compared", "unchecked", "notes", "agreed", "drift"),
)


@dataclass(frozen=True)
class TraceDifference:
    """The first difference between two records of training: what differs, where, and both values.

    `field` is a column's name, such as "w1", or is "correction" if the two records correct
    different samples. The attribute `correction` is the number of the correction, from 1. In a
    capture, `clock` is the number of the clock.
    """

    correction: int
    pass_number: int | None
    sample: int | None
    field: str
    values: tuple[str, str]
    places: tuple[str, str]
    clock: int | None = None

    @property
    def phrases(self) -> list[str]:
        """What each record has, such as "w1 is 3"."""
        what = "next comes" if self.field == "correction" else f"{self.field} is"
        return [f"{what} {value}" for value in self.values]

    def swapped(self) -> TraceDifference:
        """Return the same difference, with the second record first."""
        return replace(self, values=self.values[::-1], places=self.places[::-1])

    def in_words(self) -> str:
        """Say how the second record differs from the first, which is the key."""
        return f"At {self.places[1]}, {self.phrases[1]}. In the key, {self.phrases[0]}."


@dataclass(frozen=True)
class NotCompared:
    """A part of a trace that was not compared, and the reason why."""

    trace: str
    what: str
    reason: str


@dataclass(frozen=True)
class TraceDiff(Verdict):
    """The result of comparing two step-by-step records of training (traces).

    The fields in `compared` were equal for `agreed` corrections, and `not_compared` lists the rest.
    `unchecked` names the results among those, such as "score". `drift` is the largest gap between
    weights that did not have to be equal.

    If the traces differ, `explanation` says why. `fitting` names the known mistakes that would give
    the whole table, and `mistake` is that one if there is just one. `wrong_steps` counts the steps
    that do not follow from the step before. `worked` is the first of them worked out as text, and
    `working` is the same as data. `carried_forward` means that one step is wrong and the rest
    follow from it correctly.
    """

    names: tuple[str, str] = ("", "")
    agreed: int = 0
    first_difference: TraceDifference | None = None
    drift: float = 0.0
    not_compared: tuple[NotCompared, ...] = ()
    carried_forward: bool = False
    wrong_steps: int | None = None
    worked: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()

    @property
    def same(self) -> bool:
        return self.passed

    @property
    def compared(self) -> tuple[str, ...]:
        return self.checked

    @property
    def fitting(self) -> tuple[str, ...]:
        return self.slips

    @property
    def explanation(self) -> str:
        return self.diagnosis or ""

    @property
    def working(self) -> WorkedSolution | None:
        return self.fault.working if self.fault else None

    def summary(self) -> dict[str, Any]:
        """Return the result as `--json` prints it."""
        found = self.first_difference
        first: dict[str, Any] | None = None
        if found:
            first = {"pass": found.pass_number, "sample": found.sample}
            first |= {"correction": found.correction, "field": found.field}
            first |= {"a": found.values[0], "b": found.values[1]}
            first |= {} if found.clock is None else {"clock": found.clock}
        return {
            "same": self.same,
            "first_difference": first,
            **{name: getattr(self, name) for name in IN_SUMMARY},
            "not_compared": list(map(asdict, self.not_compared)),
        }
