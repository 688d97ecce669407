"""The floating-point and fixed-point models, behind the same `Learner` interface as a circuit.

Small jobs run in `floating.py` and `fixed.py` themselves. Long ones run in the compiled loops of
`fast/`.
"""

from __future__ import annotations

import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import fixed, floating
from ..design import Design
from ..errors import InputError
from ..formats import Array
from ..samples import Samples
from .learner import Answers, Learner

if TYPE_CHECKING:
    from ..fast.compiled import Compiled

PLAIN_UP_TO = 500_000
"""Loading Numba takes as long as this many products in plain Python, so these come first."""
WORD_BITS, COMPILED_BITS = 63, 127
"""The bits that the quickest loops hold, and the widest. Only a vast rate needs more."""

Answer = floating.Answer | fixed.Answer


class Model(Learner):
    """A software model: each class's weights, and the loops that train them."""

    batch_size = 1 << 17  # what one call writes then stays in the processor's cache
    _products = 0  # worked out so far, by all models of this process
    _compiles = True
    _dot: Callable[..., Any]
    _learn: Callable[..., Iterator[Answer]]
    """`_dot` and `_learn` are those of `floating.py` or `fixed.py`."""

    def __init__(self, design: Design, weight_type: Any, score_type: Any, bias_input: int) -> None:
        super().__init__(design)
        self._score_type, self._bias_input = score_type, bias_input
        self._weights = np.zeros(design.shape, dtype=weight_type)
        self._sums = np.zeros(design.shape if design.average else 0, score_type)
        self._table: tuple[Samples, Array, Array] | None = None

    @abstractmethod
    def _inputs(self, samples: Samples) -> Array:
        """Return the samples' inputs as this model holds them: floats or fixed-point integers."""

    @cached_property
    @abstractmethod
    def _compiled(self) -> Compiled:
        """This model's training loops, compiled by Numba to give the same results faster."""

    def load(self, weights: Array) -> None:
        self._weights[:] = np.asarray(weights).astype(self._weights.dtype)
        if self.design.no_bias:
            self._weights[:, 0] = 0
        self._sums[:] = 0

    def load_sums(self, sums: Array) -> None:
        """Set the sums for averaging to those of an earlier run."""
        self._sums[:] = sums

    def read(self, *, sums: bool = False) -> Array:
        return (self._sums if sums else self._weights).copy()

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        units = self.design.responses
        if units == 1 or not pass_length:
            return self._each_unit(samples, order, learn, pass_length)
        # Each unit runs by itself, so the pass that is clean for all of them shows only afterwards.
        before = self._weights.copy(), self._sums.copy()
        answers = self._each_unit(samples, order, learn, 0)
        erred = np.asarray(answers.corrected.reshape(-1, pass_length * units).any(axis=1))
        if erred[:-1].all():
            return answers
        self._weights, self._sums = before
        return self._each_unit(samples, order[: (erred.argmin() + 1) * pass_length], learn, 0)

    def _each_unit(self, samples: Samples, order: Array, learn: bool, pass_length: int) -> Answers:
        """Present the samples to each class's perceptron in turn, and join the results."""
        units = self.design.responses
        x, positives = self._as_table(samples)
        Model._products += products(self.design, len(order))
        plain = Model._products < PLAIN_UP_TO or not self._compiles
        plain |= sys.platform == "emscripten"  # Python in a browser has no Numba
        answer = self._answer_plainly if plain else self._answer_compiled
        parts = [
            answer(unit, x, positives[unit], order, learn, pass_length or len(order))
            for unit in range(units)
        ]
        return parts[0] if units == 1 else Answers.side_by_side(parts)

    def _as_table(self, samples: Samples) -> tuple[Array, Array]:
        """Return two cached arrays: each sample's inputs, ready to multiply by the weights, and for
        each perceptron a mask of the samples that are positive for it.
        """
        if self._table is None or self._table[0] is not samples:
            board, units = self.design.plugboard, self.design.responses
            x = board.respond(samples.x) if board else self._inputs(samples)
            self._table = samples, x, np.array([samples.labels(k) > 0 for k in range(units)])
        return self._table[1:]

    def _answer_plainly(
        self, unit: int, x: Array, positive: Array, order: Array, learn: bool, pass_length: int
    ) -> Answers:
        """Present the samples to perceptron number `unit`, in plain Python."""

        def samples(rows: Array) -> Iterator[tuple[list[Any], int]]:
            return (([self._bias_input, *x[i].tolist()], 1 if positive[i] else -1) for i in rows)

        weights, answers = self._weights[unit].tolist(), list[Answer]()
        if not learn:
            scores = [self._dot(weights, inputs) for inputs, _ in samples(order)]
            return self._answers([floating.Answer(score, False, weights) for score in scores])
        for first in range(0, len(order), pass_length):
            answers += self._learn(weights, samples(order[first : first + pass_length]))
            weights = answers[-1].weights
            if not any(answer.corrected for answer in answers[first:]):
                break
        self._weights[unit] = weights
        if self.design.average:
            for answer in answers:
                self._sums[unit] += np.array(answer.weights, self._score_type)
        return self._answers(answers)

    def _answers(self, answers: list[Answer]) -> Answers:
        """Convert one perceptron's list of results, with one for each sample, to arrays."""
        weights = [answer.weights for answer in answers if answer.corrected]
        overflows = [isinstance(answer, fixed.Answer) and answer.overflow for answer in answers]
        return Answers(
            np.array([answer.score for answer in answers], self._score_type)[:, None],
            np.array([answer.corrected for answer in answers], bool)[:, None],
            np.array(overflows, bool)[:, None],
            np.array(weights, self._weights.dtype).reshape(-1, self.design.features + 1),
        )

    def _answer_compiled(
        self, unit: int, x: Array, positive: Array, order: Array, learn: bool, pass_length: int
    ) -> Answers:
        """Present the samples to perceptron number `unit`, in a compiled loop."""
        from ..fast.loops import Work

        work = Work(x, positive, np.ascontiguousarray(order), learn, pass_length)
        sums = self._sums[unit] if learn and self.design.average else None
        scores, corrected, overflow, history = self._compiled.run(work, self._weights[unit], sums)
        self._weights[unit] = history[-1]
        return Answers(scores[:, None], corrected[:, None], overflow[:, None], history[1:])


class FixedModel(Model):
    """The fixed-point model, which gives the circuit's results bit for bit."""

    name = "fixed"

    def __init__(self, design: Design) -> None:
        weight_type = np.int32 if design.weight_format.bits <= 32 else np.int64
        score_type = np.int64 if _fits(design, WORD_BITS) else object
        super().__init__(design, weight_type, score_type, design.bias_input)
        self._compiles = compiles(design)
        self._dot = fixed.dot
        self._learn = partial(fixed.learn, rule=design.rule, arithmetic=design.arithmetic)

    def _inputs(self, samples: Samples) -> Array:
        return self.design.raw_inputs(samples.x)

    @cached_property
    def _compiled(self) -> Compiled:
        from ..fast.compiled import CompiledFixed, CompiledWide

        return (CompiledWide if self._score_type is object else CompiledFixed)(self.design)


class FloatModel(Model):
    """The floating-point model. It follows the design's sizes and rule, and ignores its formats."""

    name = "float"
    floating = True

    def __init__(self, design: Design, rate: float) -> None:
        super().__init__(design, np.float64, np.float64, design.rule.bias_input)
        self._rate = float(rate)
        self._dot = floating.dot
        self._learn = partial(floating.learn, rule=design.rule, rate=self._rate)

    def _inputs(self, samples: Samples) -> Array:
        return samples.x

    @cached_property
    def _compiled(self) -> Compiled:
        from ..fast.compiled import CompiledFloat

        return CompiledFloat(self.design, self._rate)

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        answers = super().present(samples, order, learn=learn, pass_length=pass_length)
        if not (np.isfinite(answers.scores).all() and np.isfinite(self._weights).all()):
            raise InputError(
                "The scores outgrew float64. Use `scale='standard'`, or a lower `rate`."
            )
        return answers


def compiles(design: Design) -> bool:
    """Say whether the bit-exact model's numbers for this design fit the compiled loops."""
    return _fits(design, COMPILED_BITS)


def _fits(design: Design, bits: int) -> bool:
    """Say whether a design's scores, products, sums and weights all fit in this many `bits`."""
    widths = design.score_format.bits, design.value_bits, design.product_bits
    # A weight needs two bits to spare, for the test of its range.
    return max(*widths, design.weight_format.bits + 2) <= bits


def products(design: Design, samples: int) -> int:
    """Estimate the work of presenting this many `samples`, as a count of multiplications.

    Each sample also has an overhead of about eight multiplications.
    """
    return samples * design.responses * (design.features + 8)
