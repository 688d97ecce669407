"""Judging a plain Python function that models one hardware block, such as the update unit.

Like the block's ports, it takes and returns fixed-point values as their stored integers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError

from ...judge.blocks import BLOCKS, check_block
from ...judge.blocks.block import Answer, BlockSpec, Case
from ...judge.blocks.register import INDEX
from ...judge.timeout import Timeout
from ...judge.verdict import Verdict
from .reading import EntryPoint
from .running import FunctionProcess

OTHER_NAMES = {"w": "weight", "xs": "inputs", "ws": "weights"}
IN_A_SCORE_UNIT = {"weight": "weights", "x": "inputs"}
STATE = "value"


def judge_block_function(entry: EntryPoint, kind: str, design: Design, timeout: Timeout) -> Verdict:
    """Judge a Python function that models the hardware block named `kind`, such as update-unit.

    A function that models a register takes the stored value as an argument, and returns the next.
    """
    block = BLOCKS[kind](design)
    names = [name.lower() for name in entry.signature.names]
    if block.is_clocked:
        block = replace(block, index=INDEX if "index" in names else 0)
    with FunctionProcess(entry, timeout) as function:
        answering = partial(_answers, function, entry)
        if len(block.outputs) > 1:
            (probe,) = function.call([_arguments(entry, block, (0, 0, 1))])
            if not isinstance(probe.get("result"), list):
                # An update unit that returns one number is taken to have no overflow flag.
                block = replace(block, absent=frozenset({"overflow"}))
        verdict, _ = check_block(block, partial(answering, block), entry.name)
    if fault := verdict.fault:
        message = fault.message.replace("The circuit", entry.name)
        return replace(verdict, fault=replace(fault, message=message))
    return verdict


def _arguments(entry: EntryPoint, block: BlockSpec, case: Case) -> dict[str, Any]:
    """Turn a test case into arguments for the student's function, by matching names to ports.

    A parameter such as `weights` gets the values of all those ports in one list.
    """
    words, offered = iter(case), dict[str, Any](index=block.index)
    for role in block.inputs:
        row = [int(next(words)) for _ in role.names]
        offered |= {role.key: row} | dict(zip(role.names, row, strict=True))
    if "target" in offered:
        offered["y"] = 2 * offered["target"] - 1
    if block.is_clocked:
        offered[STATE] = 0
    arguments = {}
    for name in entry.signature.names:
        key = OTHER_NAMES.get(name.lower(), name.lower())
        key = key if key in offered else IN_A_SCORE_UNIT.get(key, key)
        if key in offered:
            arguments[name] = offered[key]
        elif name in entry.signature.required:
            raise InputError(
                f"{entry.name} has a parameter {name}, which a {block.name} does not have. Use "
                f"these, or give it a default: {', '.join(offered)}."
            )
    return arguments


def _answers(
    function: FunctionProcess, entry: EntryPoint, block: BlockSpec, cases: Sequence[Case]
) -> Iterator[Answer]:
    """Call the student's function on each test case, and yield its outputs as integers."""
    calls = [_arguments(entry, block, case) for case in cases]
    carried = STATE if block.is_clocked and STATE in entry.signature.names else None
    keys = [role.key for role in block.outputs if role.key not in block.absent]
    for answer in function.call(calls, carried=carried):
        if "error" in answer:
            raise CircuitError(answer["error"])
        values = answer["result"] if isinstance(answer["result"], list) else [answer["result"]]
        if len(values) != len(keys) or not all(v is not None and v % 1 == 0 for v in values):
            wanted = " and ".join(keys)
            raise CircuitError(f"{entry.name} must return {wanted}, in whole numbers: raw words.")
        not_shown = [None] * (len(block.outputs) - len(keys))
        yield (*map(int, values), *not_shown)
