"""Judging one block of a perceptron by itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from perceptron_model.errors import CircuitError

from ..designs.verdict import Fault, NotChecked, Verdict
from ..designs.wrong_values import Wrong, wrong_value
from .arithmetic import ScoreUnit, UpdateUnit
from .block import Answer, Block, Case, Cases
from .register import WeightRegister

BlockName = Literal["weight-register", "update-unit", "score-unit"]
BLOCKS: dict[str, type[Block]] = {
    kind.name: kind for kind in (WeightRegister, UpdateUnit, ScoreUnit)
}
BATCH_WORDS, CASES_WATCHED = 12_000, 200

Answering = Callable[[Sequence[Case]], list[Answer]]
"""A design of a block. One that hangs or gives no number raises `CircuitError`."""


class Unanswered(CircuitError):
    """The design gave no number for case `number` of those that it was just given."""

    def __init__(self, message: str, number: int) -> None:
        super().__init__(message)
        self.number = number


@lru_cache(maxsize=4)
def _task(block: Block) -> tuple[Cases, list[Answer]]:
    cases = block.cases()
    outputs = [role.key not in block.absent for role in block.outputs]
    right = block.answers(cases.cases)
    if not all(outputs):
        right = [tuple(v if on else None for v, on in zip(a, outputs, strict=True)) for a in right]
    return cases, right


def examine_block(block: Block, answer: Answering, name: str) -> tuple[Verdict, Sequence[Case]]:
    """The verdict, and the cases worth a waveform: those up to the fault, or else the first."""
    task, right = _task(block)
    cases, seen, failure = task.cases, list[Answer](), None
    size = max(1, BATCH_WORDS // len(cases[0]))
    try:
        for first in range(0, len(cases), size):
            seen += answer(cases[first : first + size])
    except CircuitError as error:
        failure = error

    wrong = [n for n, pair in enumerate(zip(seen, right, strict=False)) if pair[0] != pair[1]]
    fault, slips, diagnosis, end = None, tuple[str, ...](), None, CASES_WATCHED
    if wrong:
        end = wrong[0] + 1
        fault = _explained(block, task, wrong, seen[wrong[0]], right)
    if wrong and not failure:
        order = range(len(seen)) if block.is_clocked else dict.fromkeys([*wrong, *range(len(seen))])
        slips, diagnosis = block.diagnose([cases[n] for n in order], [seen[n] for n in order])
    elif isinstance(failure, Unanswered) and not wrong:
        end = len(seen) + failure.number + 1
        working = block.working(cases[end - 1], right[end - 2] if end > 1 else None)
        fault = Fault("behaviour", str(failure), task.about, working=working)
    elif failure and not wrong:
        end, fault = len(seen) + size, Fault("behaviour", str(failure), task.about)
    verdict = Verdict(
        name, None, fault, slips, diagnosis, (task.about,), (*_left_out(block, task),)
    )
    is_placed = wrong or isinstance(failure, Unanswered)
    start = max(0, end - CASES_WATCHED) if is_placed and not block.is_clocked else 0
    return verdict, cases[start:end]


def _explained(
    block: Block, task: Cases, wrong: list[int], seen: Answer, right: list[Answer]
) -> Fault:
    n = wrong[0]
    role, circuit, model = next(
        found for found in zip(block.outputs, seen, right[n], strict=True) if found[1] != found[2]
    )
    assert circuit is not None and model is not None
    place = (
        f"at clock {n + 1:,}" if block.is_clocked else f"in {len(wrong):,} of {len(right):,} cases"
    )
    place += "" if block.is_clocked else ", and first in this one"
    working = block.working(task.cases[n], right[n - 1] if n else None)
    return wrong_value(task.about, place, Wrong(role.key, circuit, model, role.form), working)


def _left_out(block: Block, task: Cases) -> Iterator[NotChecked]:
    if not task.is_exhaustive:
        yield NotChecked("every case", "the ports are too wide for that")
    if absent := [r.key for r in (*block.inputs, *block.outputs) if r.key in block.absent]:
        yield NotChecked(", ".join(absent), "the design has no such port")
    if "one" in block.absent:
        yield NotChecked("the bias's input of 1", "x is too narrow to hold it")
