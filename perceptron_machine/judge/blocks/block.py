"""The description of one block of a perceptron: its ports, test cases and right answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from perceptron_hdl.ports import Port
from perceptron_model.design import Design
from perceptron_model.formats import Format

from ..slips import Lessons
from ..slips.worked_solution import WorkedSolution
from ..user_rtl.sources import Parameter

MOST_EXHAUSTIVE = 1 << 17
"""A block is tried on every possible case if there are no more than this many."""
MIXED_CASES = 4_000
"""A wider block is tried on its corner values, and on about this many random cases."""

Case = tuple[int, ...]
"""A test case holds a raw value for each input port of a block."""
Answer = tuple[Any, ...]
"""An answer holds a raw value for each output of a block, or None if the design lacks it.

A value with unknown bits is the text of its bits.
"""


@dataclass(frozen=True)
class PortRole:
    """One input or output of a hardware block. It may span several ports, as the weights do.

    `names` are the usual names of those ports. A user whose ports have other names lists them in a
    TOML file, under `key`. That file need not list an input or output that is `optional`.
    """

    key: str
    names: tuple[str, ...]
    form: Format
    about: str
    optional: bool = False

    def ports(self, *, is_input: bool) -> list[Port]:
        """Return the ports of this input or output, as the module declares them."""
        bits, signed = self.form.bits, self.form.signed
        is_bit = bits == 1 and not signed and self.key != "address"
        return [Port(name, is_input, bits, signed, is_bit, self.about) for name in self.names]


@dataclass(frozen=True)
class Cases:
    """A block's test cases. `about` says in words how they were chosen."""

    about: str
    cases: Sequence[Case]
    is_exhaustive: bool


@dataclass(frozen=True)
class BlockSpec(ABC):
    """The specification of one part of a perceptron, such as the update unit, for testing it.

    It gives the part's ports, its test cases and their right answers. `absent` names the inputs and
    outputs that the user's design lacks. `index` is the address of a weight register.
    """

    design: Design
    # It also holds "one" if the design's input x is too narrow for the bias input of 1.
    absent: frozenset[str] = frozenset()
    index: int = 0

    name: ClassVar[str]
    module: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]
    """The keys that a port map for this block may hold."""
    is_clocked: ClassVar[bool] = False
    """Whether the block has a memory. Each case is then one clock, and their order matters."""

    @classmethod
    def parameters(cls, code: str, given: Mapping[str, Parameter]) -> dict[str, Parameter]:
        """Return the values of the Verilog parameters or VHDL generics to compile a block with.

        They are those `given` by the user. A subclass may add one that the HDL in `code` declares,
        such as a register's address.
        """
        return dict(given)

    @property
    @abstractmethod
    def inputs(self) -> list[PortRole]:
        """The block's inputs, in the order of a test case's values."""

    @property
    @abstractmethod
    def outputs(self) -> list[PortRole]:
        """The block's outputs, in the order of an answer's values."""

    @property
    def ports(self) -> list[Port]:
        """The ports of the empty module that students are given."""
        clock = [Port("clk", True, 1, False, True, "The clock")] if self.is_clocked else []
        inputs = [port for role in self.inputs for port in role.ports(is_input=True)]
        outputs = [port for role in self.outputs for port in role.ports(is_input=False)]
        return clock + inputs + outputs

    @abstractmethod
    def cases(self) -> Cases:
        """Return the test cases: all that are possible if they are few, or else a selection."""

    @abstractmethod
    def answers(self, cases: Sequence[Case]) -> list[Answer]:
        """Return the right answer to each test case."""

    @abstractmethod
    def working(self, case: Case, before: Answer | None) -> WorkedSolution:
        """Show step by step how the right answer to a test case comes about, for the student.

        `before` is the previous test case's answer, which a register needs as its stored value.
        """

    @abstractmethod
    def slips(self, cases: Sequence[Case], seen: Sequence[Answer]) -> Lessons:
        """Return the known mistakes that give the answers `seen`."""


def small_first(form: Format) -> list[int]:
    """Return every stored integer of a fixed-point format, nearest to 0 first.

    Tests run in this order, so that the first one to fail has simple numbers.
    """
    return sorted(
        set(map(form.limit, range(form.low, form.high + 1))),
        key=lambda value: (abs(value), value < 0),
    )


def corner_values(form: Format) -> list[int]:
    """Return a fixed-point format's stored integers at and beside 0, ±½, ±1 and its two limits."""
    near = (0, form.one // 2, -form.one // 2, form.one, -form.one, form.low, form.high)
    values = {form.limit(value + by) for value in near for by in (-1, 0, 1)}
    return sorted(values, key=lambda value: (abs(value), value < 0))
