"""Judging a plain function as one block. It takes and gives raw words, as the block's ports do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import InputError

from ...judge.blocks import BLOCKS, Unanswered, examine_block
from ...judge.blocks.block import Answer, Block, Case
from ...judge.blocks.register import INDEX
from ...judge.designs.verdict import Verdict
from ...judge.timeout import Timeout
from .reading import Entry
from .running import Function

OTHER_NAMES = {"w": "weight", "xs": "inputs", "ws": "weights"}
IN_A_SCORE_UNIT = {"weight": "weights", "x": "inputs"}
STATE = "value"


def judge_block_function(entry: Entry, kind: str, design: Design, timeout: Timeout) -> Verdict:
    """An update unit that returns one number has no overflow flag. A register gets its `value`,
    and returns the next."""
    block = BLOCKS[kind](design)
    names = [name.lower() for name in entry.signature.names]
    if block.is_clocked:
        block = replace(block, index=INDEX * ("index" in names))
    with Function(entry, timeout) as function:
        answering = partial(_answers, function, entry)
        if len(block.outputs) > 1:
            (probe,) = function.call([_arguments(entry, block, (0, 0, 1))])
            if not isinstance(probe.get("result"), list):
                block = replace(block, absent=frozenset({"overflow"}))
        verdict, _ = examine_block(block, partial(answering, block), entry.name)
    if fault := verdict.fault:
        message = fault.message.replace("The circuit", entry.name)
        return replace(verdict, fault=replace(fault, message=message))
    return verdict


def _arguments(entry: Entry, block: Block, case: Case) -> dict[str, Any]:
    """By the names of the ports. Several words may also go into one list."""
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


def _answers(function: Function, entry: Entry, block: Block, cases: Sequence[Case]) -> list[Answer]:
    calls = [_arguments(entry, block, case) for case in cases]
    carried = STATE if block.is_clocked and STATE in entry.signature.names else None
    keys = [role.key for role in block.outputs if role.key not in block.absent]
    answers: list[Answer] = []
    for number, answer in enumerate(function.call(calls, carried=carried)):
        if "error" in answer:
            raise Unanswered(answer["error"], number)
        values = answer["result"] if isinstance(answer["result"], list) else [answer["result"]]
        if len(values) != len(keys) or not all(v is not None and v % 1 == 0 for v in values):
            raise Unanswered(
                f"{entry.name} must return {' and '.join(keys)}, in whole numbers: raw words.",
                number,
            )
        answers.append((*map(int, values), *[None] * (len(block.outputs) - len(keys))))
    return answers
