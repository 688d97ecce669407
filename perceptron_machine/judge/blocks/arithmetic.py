"""The ports, test cases and right answers of the blocks that correct a weight and sum a score."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from itertools import product

from perceptron_model.formats import Format
from perceptron_sim.testbench.corners import mixed_values

from ..slips import Lessons, fitting_slips
from ..slips.method import Method
from ..slips.worked_solution import WorkedSolution, listed, score_line, update_lines
from ..verdict import FLAG
from .block import (
    MIXED_CASES,
    MOST_EXHAUSTIVE,
    Answer,
    BlockSpec,
    Case,
    Cases,
    PortRole,
    corner_values,
    small_first,
)

REGISTERED = "clock", "reset", "clocks"
"""The port map's keys for an update or score unit that holds its answer in registers."""


class ArithmeticBlock(BlockSpec):
    """The base class of the two blocks that only calculate: the update unit and the score unit."""

    @property
    def operand(self) -> Format:
        """The format of an input port: a signed word, with room for the bias input of 1."""
        fraction_bits = self.design.input_format.fraction_bits
        return Format(self.design.operand_bits - fraction_bits, fraction_bits)

    @abstractmethod
    def answer(self, method: Method, case: Case) -> Answer:
        """Return the answer that an algorithm, right or wrong, gives to a test case."""

    def answers(self, cases: Sequence[Case]) -> list[Answer]:
        return list(map(partial(self.answer, Method.of(self.design)), cases))

    def slips(self, cases: Sequence[Case], seen: Sequence[Answer]) -> Lessons:
        right = Method.of(self.design)
        # The wrong cases go first, as they rule out most slips.
        pairs = sorted(
            zip(cases, seen, strict=True),
            key=lambda pair: _gives(self.answer(right, pair[0]), pair[1]),
        )
        return fitting_slips(
            right, lambda slip: all(_gives(self.answer(slip, case), shown) for case, shown in pairs)
        )


def _gives(answer: Answer, shown: Answer) -> bool:
    """Return whether a model's answer has each value that a design has shown."""
    return all(seen in (None, value) for value, seen in zip(answer, shown, strict=True))


class UpdateUnit(ArithmeticBlock):
    """The block that corrects one weight: it adds or subtracts the rate times the input."""

    name, module = "update-unit", "update_unit"
    keys = ("weight", "x", "target", "target_values", "updated", "overflow", *REGISTERED)

    @property
    def inputs(self) -> list[PortRole]:
        w, x = self.design.weight_format, self.design.input_format
        return [
            PortRole("weight", ("weight",), w, f"The weight as it is ({w})"),
            PortRole(
                "x", ("x",), self.operand, f"Its input ({x}), or the bias's 1, as a signed word"
            ),
            PortRole("target", ("target",), FLAG, "1 for the positive class"),
        ]

    @property
    def outputs(self) -> list[PortRole]:
        w = self.design.weight_format
        return [
            PortRole("updated", ("updated",), w, f"The weight after a correction ({w})"),
            PortRole(
                "overflow", ("overflow",), FLAG, "The sum did not fit a weight", optional=True
            ),
        ]

    def cases(self) -> Cases:
        w, x = self.design.weight_format, self.design.input_format
        # The bias input is exactly 1, even where the input format cannot hold 1.
        one = [x.one] if x.one > x.high and "one" not in self.absent else []
        if 2 ** (w.bits + x.bits + 1) <= MOST_EXHAUSTIVE:
            every = list(product(small_first(w), small_first(x) + one, (1, 0)))
            return Cases(f"all {len(every):,} cases", every, is_exhaustive=True)
        inputs = corner_values(x) + one
        cases: list[Case] = list(product(corner_values(w), inputs, (1, 0)))
        mixed = mixed_values(x, (MIXED_CASES, 1), 0, 1)[:, 0].tolist()
        # Choose weights whose sums land on a limit, just inside it and just outside it.
        near_limits = product(inputs + mixed[:40], (w.low, w.high), (-1, 0, 1), (1, 0))
        for xj, limit, by, target in near_limits:
            weight = limit + by - (2 * target - 1) * self.design.step(xj)
            if w.low <= weight <= w.high:
                cases.append((weight, xj, target))
        weights = mixed_values(w, (MIXED_CASES, 1), 0, 2)[:, 0].tolist()
        cases += [(*pair, n % 2) for n, pair in enumerate(zip(weights, mixed, strict=True))]
        return Cases(f"{len(cases):,} corner and random cases", cases, is_exhaustive=False)

    def answer(self, method: Method, case: Case) -> Answer:
        weight, x, target = case
        return method.update(weight, x, 2 * target - 1)

    def working(self, case: Case, before: Answer | None) -> WorkedSolution:
        design, (weight, x, target) = self.design, case
        given = (
            ("weight", design.weight_format.text(weight)),
            ("x", design.input_format.text(x)),
            ("target", str(target)),
        )
        steps = update_lines(Method.of(design), "weight", weight, x, 2 * target - 1)
        return WorkedSolution(given, tuple(steps))


class ScoreUnit(ArithmeticBlock):
    """The block that works out the score: the bias plus each weight times its input."""

    name, module = "score-unit", "score_unit"
    keys = ("weights", "inputs", "packing", "score", *REGISTERED)

    @property
    def _first(self) -> int:
        """The index of the first weight that has a port: 0, or 1 if there is no bias."""
        return int(self.design.no_bias)

    @property
    def inputs(self) -> list[PortRole]:
        w, x, n = self.design.weight_format, self.design.input_format, self.design.features
        weights = tuple(f"weight{j}" for j in range(self._first, n + 1))
        inputs = tuple(f"x{j}" for j in range(1, n + 1))
        about = f"A weight ({w})" if self.design.no_bias else f"A weight ({w}); 0 is the bias"
        return [
            PortRole("weights", weights, w, about),
            PortRole("inputs", inputs, self.operand, f"An input ({x}), as a signed word"),
        ]

    @property
    def outputs(self) -> list[PortRole]:
        form = self.design.score_format
        return [PortRole("score", ("score",), form, f"The sum ({form})")]

    def cases(self) -> Cases:
        w, x, n = self.design.weight_format, self.design.input_format, self.design.features
        forms = [w] * (n + 1 - self._first) + [x] * n
        if 2 ** sum(form.bits for form in forms) <= MOST_EXHAUSTIVE:
            every = list(product(*map(small_first, forms)))
            return Cases(f"all {len(every):,} cases", every, is_exhaustive=True)
        cases: list[Case] = []
        few = [
            [0, 1, -1, form.high, form.low] if form.signed else [0, 1, form.high] for form in (w, x)
        ]
        for wj, xj in product(*few):  # each product alone, and then all alike
            wj, xj = w.limit(wj), x.limit(xj)
            for j in range(n):
                alone = [int(k == j) for k in range(n)]
                inputs = [x.limit(xj * on) for on in alone]
                cases.append(self._case(0, [wj * on for on in alone], inputs))
            cases += [self._case(bias, [wj] * n, [xj] * n) for bias in (0, 1, w.high, w.low)]
        count = max(50, 2 * MIXED_CASES // n)
        weights = mixed_values(w, (count, n + 1), 0, 1).tolist()
        rows = zip(weights, mixed_values(x, (count, n), 0, 2).tolist(), strict=True)
        cases += [self._case(row[0], row[1:], inputs) for row, inputs in rows]
        return Cases(f"{len(cases):,} corner and random cases", cases, is_exhaustive=False)

    def _case(self, bias: int, weights: list[int], x: list[int]) -> Case:
        """Make a test case from the bias, the other weights and the inputs."""
        return (bias, *weights, *x)[self._first :]

    def _split(self, case: Case) -> tuple[list[int], list[int]]:
        """Split a test case into its weights, bias first, and its inputs."""
        n = self.design.features
        return [0] * self._first + list(case[:-n]), list(case[-n:])

    def answer(self, method: Method, case: Case) -> Answer:
        return (method.score(*self._split(case)),)

    def working(self, case: Case, before: Answer | None) -> WorkedSolution:
        right, (weights, x) = Method.of(self.design), self._split(case)
        given = ("weights", listed(right, "w", weights)), ("inputs", listed(right, "x", x))
        return WorkedSolution(given, (score_line(right, weights, x),))
