"""Judging a plain Python function that models one hardware block, such as the update unit.

It takes the block's ports by name, as raw words. A register also takes its `value` and `index`, and
returns the next value.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from perceptron_model.errors import InputError

from ...judge.blocks import check_block
from ...judge.blocks.block import Answer, BlockSpec, Case
from ...judge.blocks.register import INDEX
from ...judge.verdict import Verdict
from .running import Definition, Program


def judge_block_function(program: Program, function: Definition, block: BlockSpec) -> Verdict:
    """Judge a Python function as this block, on all of the block's test cases."""
    names = function.parameters
    block = replace(block, index=INDEX if block.is_clocked and "index" in names else 0)

    def outputs(cases: Sequence[Case]) -> Iterator[list[Any]]:
        calls = [_arguments(function, block, case) for case in cases]
        carried = names.index("value") if "value" in names else None
        results, error = program.call(function, calls, carried=carried)
        if error:
            raise InputError(error)
        return (result.get("", []) for result in results)

    def answers(cases: Sequence[Case]) -> Iterator[Answer]:
        keys = [role.key for role in block.outputs if role.key not in block.absent]
        for values in outputs(cases):
            if len(values) != len(keys) or any(value % 1 for value in values):
                raise InputError(f"{function.name} must return {' and '.join(keys)}, as raw words.")
            yield (*map(int, values), *[None] * len(block.absent))

    if len(block.outputs) > 1 and len(next(outputs([(0, 0, 1)]))) == 1:
        block = replace(block, absent=frozenset({"overflow"}))
    return check_block(block, answers, function.name)[0]


def _arguments(function: Definition, block: BlockSpec, case: Case) -> list[Any]:
    """Turn a test case into arguments. A parameter such as `weights` gets a list of those ports."""
    words, offered = iter(case), dict[str, Any](index=block.index, value=0)
    for role in block.inputs:
        row = [int(next(words)) for _ in role.names]
        offered |= {role.key: row} | dict(zip(role.names, row, strict=True))
    names = list(takewhile(offered.__contains__, function.parameters))
    if unknown := function.required[len(names) :]:
        known = ", ".join(offered)
        raise InputError(f"The {block.name} has no port {unknown[0]}. Use these names: {known}.")
    return [offered[name] for name in names]
