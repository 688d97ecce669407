"""The compiled fixed-point training loop for numbers of up to 127 bits.

Neither NumPy nor the Numba compiler has so wide an integer, so the first half of the file adds one
to Numba. In an array it is a row of two int64 *words*, the low one first.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy import uintp

from ..formats import Array, to_signed
from .loops import Constants, Results, Work

WORD, WIDE = ir.IntType(64), ir.IntType(128)
_intrinsic: Callable[..., Any] = intrinsic


def to_words(values: Iterable[int]) -> Array:
    """Split each integer into a row of two 64-bit words, the low one first."""
    return np.array([(to_signed(value, 64), value >> 64) for value in values], np.int64)


def from_words(words: Array) -> Array:
    """Join each row of two 64-bit words into one integer.

    If every value fits in 63 bits, as is common, the result is an int64 array. Otherwise it holds
    Python ints, which are slow to make.
    """
    low, high = words.T
    long = np.flatnonzero((high != low >> 62) | (high != low >> 63))
    if not len(long):
        return np.array(low)
    values: Array = low.astype(object)
    values[long] = (high[long].astype(object) << 64) + low[long].view(np.uint64).astype(object)
    return values


class WideType(types.Type):
    """Numba's type for a 128-bit integer, with the operators +, *, >>, < and >."""


wide = WideType("wide")
register_model(WideType)(lambda manager, kind: models.PrimitiveModel(manager, kind, WIDE))


def _define(symbol: Callable[..., Any], result: Any, instruction: str, *first: str) -> None:
    """Make Numba compile the operator `symbol` on 128-bit integers to this `instruction`."""

    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*first, *values)

    type_callable(symbol)(lambda _: lambda a, b: result if a == b == wide else None)
    lower_builtin(symbol, wide, wide)(code)


_define(operator.add, wide, "add")
_define(operator.mul, wide, "mul")
_define(operator.rshift, wide, "ashr")
_define(operator.lt, types.boolean, "icmp_signed", "<")
_define(operator.gt, types.boolean, "icmp_signed", ">")


@_intrinsic
def widen(_: Any, value: Any) -> Any:
    """Extend an int64 to a 128-bit integer."""
    return wide(types.int64), lambda _, builder, __, values: builder.sext(values[0], WIDE)


@_intrinsic
def low_word(_: Any, value: Any) -> Any:
    """Return the low 64 bits of a 128-bit integer."""
    return types.int64(wide), lambda _, builder, __, values: builder.trunc(values[0], WORD)


@_intrinsic
def _joined(_: Any, low: Any, high: Any) -> Any:
    """Make a 128-bit integer from its low and high 64 bits."""

    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        low, high = (builder.zext(value, WIDE) for value in values)
        return builder.or_(low, builder.shl(high, WIDE(64)))

    return wide(types.int64, types.int64), code


@njit(inline="always")
def load(words: Array, row: Any) -> Any:
    """Read the 128-bit integer that row `row` of `words` holds as two 64-bit halves."""
    return _joined(words[row, 0], words[row, 1])


@njit(inline="always")
def store(words: Array, row: Any, value: Any) -> None:
    """Write a 128-bit integer into row `row` of `words`, as two 64-bit halves."""
    words[row, 0], words[row, 1] = low_word(value), low_word(value >> widen(64))


@njit(cache=True, nogil=True)
def wide_loop(
    work: Work, results: Results, constants: Constants, narrow_steps: bool
) -> tuple[int, int]:
    """Train in 128-bit fixed point, and return the counts of samples and of corrections.

    `narrow_steps` says that everything but the score fits in 64 bits. A correction is then first
    tried in 64-bit arithmetic, which is faster.
    """
    x, positive, order, learn, pass_length = work
    scores, corrected, overflow, history = results
    rate, bias_step, half = constants.rate[0, 0], constants.bias_step[0, 0], constants.half[0, 0]
    thresholds, shift, high = constants.thresholds, constants.shift & 63, constants.high
    low = -high - 1
    bias, w = history[0, 0] + 0, history[0, 1:].copy()
    made = 0
    for start in range(0, len(order), pass_length):
        made_before = made
        for t in range(start, start + pass_length):
            i = uintp(order[t])
            score = widen(bias) * widen(1 << shift)
            for j in range(len(w)):
                score = score + widen(w[j]) * widen(x[i, j])
            store(scores, uintp(t), score)
            if (score < load(thresholds, uintp(positive[i]))) != positive[i] or not learn:
                continue
            made += 1
            y, row = 2 * int(positive[i]) - 1, uintp(made)
            corrected[t] = True
            if narrow_steps:
                history[row, 0] = bias = bias + y * bias_step
                spill = bias - low
                for j in range(len(w)):
                    total = w[j] + y * ((rate * x[i, j] + half) >> shift)
                    spill |= total - low
                    w[j] = history[row, j + 1] = total
                if not spill & ~(high - low):
                    continue
            before, after = history[made - 1], history[row]
            overflow[t] = _correct(before, x[i], y, after, constants)
            bias = after[0]
            for j in range(len(w)):
                w[j] = after[j + 1]
        if made == made_before:
            return start + pass_length, made
    return len(order), made


@njit(cache=True, nogil=True)
def _correct(before: Array, x: Array, y: int, after: Array, constants: Constants) -> bool:
    """Correct the weights `before` for the sample `x` with label `y`, and put them in `after`.

    The arithmetic has 128 bits. Return whether a weight overflowed.
    """
    rate, bias_step, half = (
        load(constants.rate, 0),
        load(constants.bias_step, 0),
        load(constants.half, 0),
    )
    shift, high, wrap = constants.shift, constants.high, constants.wrap
    low, overflow = -high - 1, False
    for j in range(len(before)):
        step = (rate * widen(x[j - 1]) + half) >> widen(shift) if j else bias_step
        total = widen(before[j]) + widen(y) * step
        word = low_word(total)
        if total < widen(low) or total > widen(high):
            overflow = True
            if wrap:  # the bits of `low` are the weight's sign and all above it
                word = word | low if word & (high + 1) else word & high
            else:
                word = low if total < widen(low) else high
        after[j] = word
    return overflow
