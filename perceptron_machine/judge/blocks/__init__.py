"""Judging one block of a perceptron by itself, on a list of test cases.

The blocks are the weight register (in `register`), and the update unit and the score unit (in
`arithmetic`). `block` has their base class. `wired` connects a user's HDL to a testbench.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from perceptron_model.errors import CircuitError

from ..verdict import Fault, NotChecked, Verdict, wrong_value
from .arithmetic import ScoreUnit, UpdateUnit
from .block import Answer, BlockSpec, Case, Cases
from .register import WeightRegister

BlockName = Literal["weight-register", "update-unit", "score-unit"]
BLOCKS: dict[str, type[BlockSpec]] = {
    kind.name: kind for kind in (WeightRegister, UpdateUnit, ScoreUnit)
}
BATCH_WORDS, CASES_WATCHED = 12_000, 200
"""A design is given this many input words at a time. A waveform shows this many cases."""

Answering = Callable[[Sequence[Case]], Iterable[Answer]]
"""A function that runs a user's block on some cases, and gives its answers in turn.

It raises `CircuitError` at a case that the block does not answer.
"""


@lru_cache(maxsize=4)
def _cases_and_answers(block: BlockSpec) -> tuple[Cases, list[Answer]]:
    """Return a block's test cases and their right answers, cached for the next submission."""
    cases = block.cases()
    right = block.answers(cases.cases)
    if "overflow" in block.absent:
        right = [(updated, None) for updated, _ in right]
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
            for shown in answer(cases[first : first + size]):
                seen.append(shown)
    except CircuitError as error:
        failure = Fault("behaviour", str(error), task.about)
    verdict = Verdict(name, checked=(task.about,), not_checked=tuple(_left_out(block, task)))
    wrong = [n for n, (got, wanted) in enumerate(zip(seen, right, strict=False)) if got != wanted]
    if not wrong and not failure:
        return verdict, cases[:CASES_WATCHED]
    n = wrong[0] if wrong else len(seen)
    working = block.working(cases[n], right[n - 1] if n else None)
    if failure and not wrong:
        return replace(verdict, fault=replace(failure, working=working)), cases[: n + size]
    values = zip(block.outputs, seen[n], right[n], strict=True)
    role, circuit, model = next(found for found in values if found[1] != found[2])
    counted = f"in {len(wrong):,} of {len(right):,} cases, and first in this one"
    place = f"at clock {n + 1:,}" if block.is_clocked else counted
    fault = wrong_value(task.about, place, role.key, circuit, model, role.form)
    verdict = replace(verdict, fault=replace(fault, working=working))
    if not failure and fault.kind == "value":
        verdict = verdict.with_slips(block.slips(cases, seen))
    # A register's answers depend on all the clocks before, so its waveform starts at the first.
    return verdict, cases[0 if block.is_clocked else max(0, n + 1 - CASES_WATCHED) : n + 1]


def _left_out(block: BlockSpec, task: Cases) -> Iterator[NotChecked]:
    """List what the test cases could not check in this design, and why."""
    if not task.is_exhaustive:
        yield NotChecked("every case", "the ports are too wide for that")
    if absent := [r.key for r in (*block.inputs, *block.outputs) if r.key in block.absent]:
        yield NotChecked(", ".join(absent), "the design has no such port")
    if "one" in block.absent:
        yield NotChecked("the bias's input of 1", "x is too narrow to hold it")
