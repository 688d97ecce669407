"""A fixed-point training loop with no `if` in it, for data with few inputs and many mistakes.

On such data the ordinary loop is slow, as the processor often guesses wrongly whether a sample will
be corrected. This loop uses bit masks instead, and works on all inputs at once as one vector.
Numba, which compiles it, has no vector type, so the first half of the file adds one.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy import uintp

from .loops import Constants, Results, Work

LANES = 16
"""The number of 32-bit words that one vector holds side by side."""
WORD = ir.IntType(32)
VECTOR = ir.VectorType(WORD, LANES)
_intrinsic: Callable[..., Any] = intrinsic


class LanesType(types.Type):
    """A vector of 16 integers, as a type for the Numba compiler.

    Its operators +, *, &, | and >> work on each element, or *lane*, separately.
    """


lanes = LanesType("lanes")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """Make Numba compile the operator `symbol` on two vectors to this low-level `instruction`."""
    type_callable(symbol)(lambda _: lambda a, b: lanes if a == b == lanes else None)
    lower_builtin(symbol, lanes, lanes)(lambda _, b, __, words: getattr(b, instruction)(*words))


for _name in ("add", "mul", "and_", "or_"):
    _define(getattr(operator, _name), _name)
_define(operator.rshift, "ashr")


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """Generate the code for a pointer to the vector that starts at `index` of `array`."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), VECTOR.as_pointer())


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Load a vector from this index of an int32 array's memory."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return lanes(array, types.intp), code


@_intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Store a vector at this index of an int32 array's memory."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, lanes), code


@_intrinsic
def each(_: Any, value: Any) -> Any:
    """Make a vector with the same value in every element."""

    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        first = builder.insert_element(VECTOR(None), values[0], WORD(0))
        return builder.shuffle_vector(first, first, VECTOR(None))

    return lanes(types.int32), code


def _reduction(name: str) -> Any:
    """Make a function that combines a vector's elements by the operation `name`, such as add."""

    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        kind, full = ir.FunctionType(WORD, [VECTOR]), f"llvm.vector.reduce.{name}.v{LANES}i32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full), values)

    return _intrinsic(lambda _, value: (types.int32(lanes), code))


total, union = _reduction("add"), _reduction("or")


@njit(cache=True, nogil=True)
def branchless_loop(work: Work, results: Results, constants: Constants) -> tuple[int, int] | None:
    """Train in fixed point with no branches, and return the counts of samples and of corrections.

    Return None if a weight overflows. Every sum must fit in 32 bits.
    """
    # The loop reads and writes whole vectors, so `work.x` and `results.history` need `LANES` spare
    # words at their ends.
    x, positive, order, _, pass_length = work
    scores, corrected, _, history = results
    thresholds, rate, bias_step, half, shift, high, _ = constants
    inputs, threshold, more_if_positive = x.shape[1], thresholds[0], thresholds[1] - thresholds[0]
    # A vector's elements past the last input get a learning rate of 0, so their weights stay 0.
    used = (np.arange(LANES) < inputs).astype(np.int32)
    bias, w, rates = history[0, 0] + 0, load(history, 1) * load(used, 0), load(used, 0) * each(rate)
    before, step, spills = w, each(0), each(0)
    mistake = made = spill = done = 0  # a mistake is all ones
    while done < len(order):
        made_before = made
        for t in range(done, done + pass_length):
            i = order[uintp(t)]
            up, xs = int(positive[uintp(i)]), load(x, i * inputs)
            # Scoring with the weights from before the last sample need not wait for its verdict.
            score = (bias << shift) + total(before * xs) + (mistake & total(step * xs))
            mistake = ((score - (threshold + more_if_positive * up)) >> 63) ^ (up - 1)
            step = ((rates * xs + each(half)) >> each(shift)) * each(2 * up - 1)
            before, w = w, w + (step & each(mistake))
            bias += mistake & (2 * up - 1) * bias_step
            spills, spill = spills | (w + each(high + 1)), spill | (bias + high + 1)
            store(history, (made + 1) * (inputs + 1) + 1, w)  # kept only after a mistake
            history[uintp(made + 1), 0] = bias
            scores[uintp(t)], corrected[uintp(t)] = score, mistake
            made -= mistake
        done += pass_length
        if made == made_before:
            break
    return None if (union(spills) | spill) & ~(2 * high + 1) else (done, made)
