"""`Block`: what there is to know about one block of a perceptron, to set it and to judge it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from perceptron_hdl.ports import Port
from perceptron_model.design import Design
from perceptron_model.formats import Format

from ..designs.verdict import WorkedSolution
from ..user_rtl.sources import Parameter

MOST_EXHAUSTIVE = 1 << 17
MIXED_CASES = 4_000

Case = tuple[int, ...]
"""A raw value for each word of a block's inputs."""
Answer = tuple[int | None, ...]
"""A raw value for each of its outputs, or None for one that the design leaves out."""


@dataclass(frozen=True)
class Role:
    """A key of the port map, and the names of its ports in the task.

    A design with a port map may leave out one that is `optional`.
    """

    key: str
    names: tuple[str, ...]
    form: Format
    about: str
    optional: bool = False

    def ports(self, *, is_input: bool) -> list[Port]:
        bits, signed = self.form.bits, self.form.signed
        is_bit = bits == 1 and not signed and self.key != "address"
        return [Port(name, is_input, bits, signed, is_bit, self.about) for name in self.names]


@dataclass(frozen=True)
class Cases:
    """`about` says how they were chosen."""

    about: str
    cases: Sequence[Case]
    is_exhaustive: bool


@dataclass(frozen=True)
class Block(ABC):
    """`absent` holds the keys that the design leaves out, and `index` is a register's address."""

    design: Design
    absent: frozenset[str] = frozenset()
    index: int = 0

    name: ClassVar[str]
    module: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]
    """What its port map may hold."""
    is_clocked: ClassVar[bool] = False
    """Then each case is a clock, and the answers depend on the cases before."""

    @classmethod
    def parameters(cls, code: str, given: Mapping[str, Parameter]) -> dict[str, Parameter]:
        """The parameters with which to judge a module that has this code."""
        return dict(given)

    @property
    @abstractmethod
    def inputs(self) -> list[Role]: ...

    @property
    @abstractmethod
    def outputs(self) -> list[Role]: ...

    @property
    def ports(self) -> list[Port]:
        """The task's ports."""
        clock = [Port("clk", True, 1, False, True, "The clock")] * self.is_clocked
        inputs = [port for role in self.inputs for port in role.ports(is_input=True)]
        return clock + inputs + [p for role in self.outputs for p in role.ports(is_input=False)]

    @abstractmethod
    def cases(self) -> Cases: ...

    @abstractmethod
    def answers(self, cases: Sequence[Case]) -> list[Answer]:
        """The right ones."""

    @abstractmethod
    def working(self, case: Case, before: Answer | None) -> WorkedSolution:
        """`before` is the right answer to the case before."""

    @abstractmethod
    def diagnose(
        self, cases: Sequence[Case], seen: Sequence[Answer]
    ) -> tuple[tuple[str, ...], str]:
        """A verdict's `slips` and `diagnosis`."""


def small_first(form: Format) -> list[int]:
    """Every value, in an order that makes the first fault an easy one to follow."""
    return sorted(range(form.low, form.high + 1), key=lambda value: (abs(value), value < 0))


def telling_values(form: Format) -> list[int]:
    """Those beside 0, a half, 1 and the limits."""
    near = (0, form.one // 2, -form.one // 2, form.one, -form.one, form.low, form.high)
    values = {min(max(value + by, form.low), form.high) for value in near for by in (-1, 0, 1)}
    return sorted(values, key=lambda value: (abs(value), value < 0))
