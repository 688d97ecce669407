"""Judging one block of a perceptron by itself, on a list of test cases.

The blocks are the weight register (in `register`), and the update unit and the score unit (in
`arithmetic`). `block` has their base class. `wired` connects a user's HDL to a testbench, and
`task` writes the empty module that students fill in.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from perceptron_model.errors import CircuitError

from ..designs.verdict import Fault, NotChecked, Verdict, WrongValue, wrong_value
from .arithmetic import ScoreUnit, UpdateUnit
from .block import Answer, BlockSpec, Case, Cases
from .register import WeightRegister

BlockName = Literal["weight-register", "update-unit", "score-unit"]
BLOCKS: dict[str, type[BlockSpec]] = {
    kind.name: kind for kind in (WeightRegister, UpdateUnit, ScoreUnit)
}
BATCH_WORDS, CASES_WATCHED = 12_000, 200
"""A design is given this many input words at a time. A waveform shows this many cases."""

Answering = Callable[[Sequence[Case]], list[Answer]]
"""A function that runs a user's block on some cases, and returns its answers.

It raises `CircuitError` if the block hangs, or if an output is not a number.
"""


class Unanswered(CircuitError):
    """An error for a test case on which a user's block gave no usable output, such as X bits.

    `number` is the case's index in the batch.
    """

    def __init__(self, message: str, number: int) -> None:
        super().__init__(message)
        self.number = number


@lru_cache(maxsize=4)
def _cases_and_answers(block: BlockSpec) -> tuple[Cases, list[Answer]]:
    """Return a block's test cases and their right answers, cached for the next submission."""
    cases = block.cases()
    shown = [role.key not in block.absent for role in block.outputs]
    right = block.answers(cases.cases)
    if not all(shown):
        right = [
            tuple(
                value if is_shown else None for value, is_shown in zip(answer, shown, strict=True)
            )
            for answer in right
        ]
    return cases, right


def check_block(block: BlockSpec, answer: Answering, name: str) -> tuple[Verdict, Sequence[Case]]:
    """Test one block of a user's perceptron, such as its update unit, on every test case.

    `answer` is a function that runs the block on some cases. Return the verdict, and the cases to
    run again for a waveform: those that lead up to the fault, or else the first ones.
    """
    task, right = _cases_and_answers(block)
    cases, seen, failure = task.cases, list[Answer](), None
    size = max(1, BATCH_WORDS // len(cases[0]))
    try:
        for first in range(0, len(cases), size):
            seen += answer(cases[first : first + size])
    except CircuitError as error:
        failure = error

    wrong = [n for n, (got, wanted) in enumerate(zip(seen, right, strict=False)) if got != wanted]
    fault, slips, diagnosis, end = None, tuple[str, ...](), None, CASES_WATCHED
    if wrong:
        end = wrong[0] + 1
        fault = _explained(block, task, wrong, seen[wrong[0]], right)
    if wrong and not failure:
        # The wrong cases rule out most slips, so they go first, unless the block has a memory.
        order = range(len(seen)) if block.is_clocked else dict.fromkeys([*wrong, *range(len(seen))])
        slips, diagnosis = block.diagnose([cases[n] for n in order], [seen[n] for n in order])
    elif isinstance(failure, Unanswered) and not wrong:
        end = len(seen) + failure.number + 1
        working = block.working(cases[end - 1], right[end - 2] if end > 1 else None)
        fault = Fault("behaviour", str(failure), task.about, working=working)
    elif failure and not wrong:
        end, fault = len(seen) + size, Fault("behaviour", str(failure), task.about)
    verdict = Verdict(
        name, None, fault, slips, diagnosis, (task.about,), tuple(_left_out(block, task))
    )
    is_placed = wrong or isinstance(failure, Unanswered)
    # A register's answers depend on all the clocks before, so its replay starts at the first.
    start = max(0, end - CASES_WATCHED) if is_placed and not block.is_clocked else 0
    return verdict, cases[start:end]


def _explained(
    block: BlockSpec, task: Cases, wrong: list[int], seen: Answer, right: list[Answer]
) -> Fault:
    """Return a `Fault` for a block's first wrong answer, with the right one worked out.

    `wrong` holds the indices of the test cases that failed, and `seen` the answer to the first.
    """
    n = wrong[0]
    role, circuit, model = next(
        found for found in zip(block.outputs, seen, right[n], strict=True) if found[1] != found[2]
    )
    assert circuit is not None and model is not None
    if block.is_clocked:
        place = f"at clock {n + 1:,}"
    else:
        place = f"in {len(wrong):,} of {len(right):,} cases, and first in this one"
    working = block.working(task.cases[n], right[n - 1] if n else None)
    return wrong_value(task.about, place, WrongValue(role.key, circuit, model, role.form), working)


def _left_out(block: BlockSpec, task: Cases) -> Iterator[NotChecked]:
    """List what the test cases could not check in this design, and why."""
    if not task.is_exhaustive:
        yield NotChecked("every case", "the ports are too wide for that")
    if absent := [r.key for r in (*block.inputs, *block.outputs) if r.key in block.absent]:
        yield NotChecked(", ".join(absent), "the design has no such port")
    if "one" in block.absent:
        yield NotChecked("the bias's input of 1", "x is too narrow to hold it")
