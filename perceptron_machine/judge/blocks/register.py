"""The weight register's ports, test cases and right answers, and the usual mistakes in one."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations, product

from perceptron_model.formats import Format
from perceptron_sim.testbench.corners import mixed_values

from ..slips import Lessons
from ..slips.worked_solution import WorkedSolution
from ..user_rtl.sources import Parameter
from ..verdict import FLAG
from .block import (
    MIXED_CASES,
    MOST_EXHAUSTIVE,
    Answer,
    BlockSpec,
    Case,
    Cases,
    PortRole,
    small_first,
)

INDEX = 1
"""A register is judged at this address. It is not 0, so that one which ignores INDEX fails."""
RIGHT_ORDER = "reset", "load", "correct"


@dataclass(frozen=True)
class RegisterModel:
    """A model of a weight register, right or wrong. The defaults describe the right one.

    `order` is the priority of reset, load and correct when several are asked for at one clock.
    `otherwise` is what it does when none is. A wrong register may load at `any_address`, or at an
    `index` that is not its own.
    """

    order: tuple[str, ...] = RIGHT_ORDER
    otherwise: str = "hold"
    any_address: bool = False
    index: int | None = None

    def action(self, case: Case, index: int) -> str:
        """Return what the register does in one clock cycle: reset, load, correct or hold.

        `case` holds its inputs in that cycle, and `index` is its address.
        """
        reset, load, address, _, correct, _ = case
        is_meant = self.any_address or address == (index if self.index is None else self.index)
        asked = {"reset": reset, "load": load and is_meant, "correct": correct}
        return next((action for action in self.order if asked[action]), self.otherwise)

    def values(self, cases: Sequence[Case], index: int) -> list[Answer]:
        """Return the register's value after each clock, starting from 0."""
        value, answers = 0, list[Answer]()
        for case in cases:
            choices = {"reset": 0, "load": case[3], "correct": case[5], "hold": value}
            value = choices[self.action(case, index)]
            answers.append((value,))
        return answers


SLIPS = {
    "priority": (
        "When several are asked for at once, a reset must win, and then a load.",
        [RegisterModel(order) for order in permutations(RIGHT_ORDER)],
    ),
    "address-ignored": (
        "A load for another weight is taken too. Compare the address with INDEX.",
        [RegisterModel(any_address=True), RegisterModel(index=0)],
    ),
    "does-not-hold": (
        "The weight changes at a clock that asks for nothing. It must then keep its value.",
        [RegisterModel(otherwise=action) for action in RIGHT_ORDER],
    ),
    "never-loads": ("A load is never taken.", [RegisterModel(("reset", "correct"))]),
    "never-corrects": ("The updated weight is never taken.", [RegisterModel(("reset", "load"))]),
    "no-reset": ("A reset must clear the weight to 0.", [RegisterModel(("load", "correct"))]),
}
"""Each known slip of a register has a lesson for the student, and the models that make it."""


class WeightRegister(BlockSpec):
    """The block that holds one weight, and resets, loads or corrects it at a clock edge."""

    name, module = "weight-register", "weight_register"
    keys = "clock", "reset", "load", "address", "data", "correct", "updated", "value"
    is_clocked = True

    @classmethod
    def parameters(cls, code: str, given: Mapping[str, Parameter]) -> dict[str, Parameter]:
        declared = re.search(r"\bINDEX\s*=(?!=)|\bgeneric\b[^)]*\bindex\s*:", code)
        if declared and "INDEX" not in map(str.upper, given):
            return {"INDEX": INDEX, **given}
        return dict(given)

    @property
    def inputs(self) -> list[PortRole]:
        w, addresses = self.design.weight_format, Format(self.design.index_bits, 0, signed=False)
        return [
            PortRole("reset", ("reset",), FLAG, "Clears the weight to 0", optional=True),
            PortRole("load", ("load",), FLAG, "A load is requested", optional=True),
            PortRole(
                "address", ("address",), addresses, "Which weight the load is for", optional=True
            ),
            PortRole("data", ("data",), w, f"The value to load ({w})", optional=True),
            PortRole("correct", ("correct",), FLAG, "Take updated, unless it loads", optional=True),
            PortRole(
                "updated", ("updated",), w, f"The weight after a correction ({w})", optional=True
            ),
        ]

    @property
    def outputs(self) -> list[PortRole]:
        w = self.design.weight_format
        return [PortRole("value", ("value",), w, f"The weight ({w})")]

    def cases(self) -> Cases:
        """Return the register's test cases, each of which gives its inputs for one clock cycle.

        They come in pairs: the first stores a known value, and the second tries some inputs on it.
        """
        w = self.design.weight_format
        reset, load, correct = ([0] if key in self.absent else [0, 1] for key in RIGHT_ORDER)
        addresses = [self.index] if "address" in self.absent else range(2**self.design.index_bits)
        controls = list(product(reset, load, addresses, correct))
        words = 1 + ("data" not in self.absent) + ("updated" not in self.absent)
        is_exhaustive = 2 * len(controls) * 2 ** (words * w.bits) <= MOST_EXHAUSTIVE
        if is_exhaustive:
            values = small_first(w)
            data, updated = ([0] if key in self.absent else values for key in ("data", "updated"))
            tried = list(product(product(values, data, updated), controls))
        else:
            mixed = mixed_values(w, (max(MIXED_CASES, 4 * len(controls)), 3), 0, 1).tolist()
            tried = [((1, -1, -2), control) for control in controls]
            tried += [(row, controls[n % len(controls)]) for n, row in enumerate(mixed)]
        cases: list[Case] = []
        if "reset" not in self.absent:
            cases.append((1, 0, self.index, 0, 0, 0))
        by_load = "load" not in self.absent  # or else a correction gives the register its value
        for (value, new_data, new_updated), (resets, loads, address, corrects) in tried:
            cases.append((0, by_load, self.index, value, not by_load, value))
            cases.append((resets, loads, address, new_data, corrects, new_updated))
        kind = "all {:,} cases" if is_exhaustive else "{:,} corner and random cases"
        return Cases(kind.format(len(tried)), cases, is_exhaustive)

    def answers(self, cases: Sequence[Case]) -> list[Answer]:
        return RegisterModel().values(cases, self.index)

    def working(self, case: Case, before: Answer | None) -> WorkedSolution:
        w = self.design.weight_format
        given = [
            (role.key, role.form.text(value))
            for role, value in zip(self.inputs, case, strict=True)
            if role.key not in self.absent
        ]
        if "address" not in self.absent:
            given.append(("INDEX", str(self.index)))
        if before and before[0] is not None:
            given.append(("value before", w.text(before[0])))
        rule = {
            "reset": "a reset goes before all else, and clears the weight",
            "load": "a load for this weight goes before a correction, and takes data",
            "correct": "with no reset and no load for this weight, a correction takes updated",
            "hold": "nothing is asked of this weight, so it keeps its value",
        }[RegisterModel().action(case, self.index)]
        return WorkedSolution(tuple(given), (("rule", rule),))

    def slips(self, cases: Sequence[Case], seen: Sequence[Answer]) -> Lessons:
        return {
            name: lesson
            for name, (lesson, variants) in SLIPS.items()
            if any(variant.values(cases, self.index) == seen for variant in variants)
        }
