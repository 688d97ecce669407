"""Two branch predictors in plain Python, each with 32 kbit of state.

A branch is its address, and 1 if it was taken or else 0.
"""

from collections.abc import Iterable, Iterator
from operator import mul

Branch = tuple[int, int]


def perceptron(branches: Iterable[Branch]) -> Iterator[tuple[bool, bool]]:
    """Yield for each branch whether it is predicted to be taken, and whether it is corrected."""
    rows = [[0] * 32 for _ in range(128)]
    x = [1] + [-1] * 31  # the bias's input, and then the last outcomes, the latest first
    for address, taken in branches:
        weights, y = rows[address % 128], 1 if taken else -1
        score = sum(map(mul, weights, x))
        corrected = y * score <= 73
        if corrected:
            weights[:] = [min(max(w + y * xj, -128), 127) for w, xj in zip(weights, x, strict=True)]
        yield score >= 0, corrected
        x[1:] = [y, *x[1:-1]]


def gshare(branches: Iterable[Branch]) -> Iterator[bool]:
    """Yield for each branch whether McFarling's gshare predicts that it is taken.

    The address XOR the last 14 outcomes picks a two-bit counter, which counts toward the outcome.
    """
    size = 2**14
    counters, history = [1] * size, 0
    for address, taken in branches:
        index = (address ^ history) % size
        yield counters[index] >= 2
        counters[index] = min(counters[index] + 1, 3) if taken else max(counters[index] - 1, 0)
        history = (2 * history + taken) % size
