"""Marks that ask for what MyHDL cannot write: an attribute, or a value at power-on.

A mark is a block that does nothing and converts to a comment, which names its signal.
`apply_marks` then moves what each comment asks for to that signal's declaration.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from myhdl import block, delay, instance

from .signals import Block, Wire

POWER_ON = "zero_at_power_on"
ZEROS = "zeros_at_power_on"
_COMMENT = re.compile(r"^ *(?://|--) Marked (\w+): (\w+).*\n", re.MULTILINE)
_VERILOG_DECLARATION = re.compile(
    r"^(?P<indent> *)(?:output )?(?:reg|wire) +(?:signed +)?(?:\[\S+\] +)?(?P<name>\w+)",
    re.MULTILINE,
)
_VERILOG_ZEROS = r"""\g<0>
\1integer \2_index;
\1initial for (\2_index = 0; \2_index <= \3; \2_index = \2_index + 1) \2[\2_index] = 0;"""


@block
def keep(wire: Wire) -> Block:
    """Synthesis must keep this signal, and so cannot merge it into a DSP."""
    return _mark(wire, "keep")


@block
def no_rw_check(words: Sequence[Wire]) -> Block:
    """No read that matters meets a write to the same word, so this RAM needs no bypass logic."""
    return _mark(words[0], "no_rw_check")


@block
def zero_at_power_on(wire: Wire) -> Block:
    """This word starts at zero, with no reset."""
    return _mark(wire, POWER_ON)


@block
def zeros_at_power_on(words: Sequence[Wire]) -> Block:
    """So does every word of this RAM."""
    return _mark(words[0], ZEROS)


@block
def _mark(wire: Wire, kind: str) -> Block:
    @instance
    def nothing() -> Any:
        yield delay(0)

    return nothing


_mark.verilog_code = "// Marked $kind: $wire"
_mark.vhdl_code = "-- Marked $kind: $wire"


def is_mark(statement: str) -> bool:
    return bool(_COMMENT.fullmatch(statement.lstrip()))


def apply_marks(text: str, lang: str) -> str:
    """The attributes are Yosys's own, so VHDL gets only the values at power-on."""
    marks = _COMMENT.findall(text)
    kinds = {name: kind for kind, name in marks if kind != ZEROS}
    zeroed = [name for kind, name in marks if kind == ZEROS]

    def in_verilog(declaration: re.Match[str]) -> str:
        kind = kinds.get(declaration["name"])
        if kind == POWER_ON:
            return f"{declaration[0]} = 0"
        attribute = f"(* {kind} *) " if kind else ""
        return declaration["indent"] + attribute + declaration[0].lstrip()

    def in_vhdl(declaration: re.Match[str]) -> str:
        if kinds.get(declaration["name"]) == POWER_ON:
            return f"{declaration[0]} := (others => '0')"
        if declaration["name"] in zeroed:
            return f"{declaration[0]} := (others => (others => '0'))"
        return declaration[0]

    text = _COMMENT.sub("", text)
    if lang == "verilog":
        for name in zeroed:
            text = re.sub(rf"(?m)^( *)reg .* ({name}) \[0:(\d+)\];$", _VERILOG_ZEROS, text)
        return _VERILOG_DECLARATION.sub(in_verilog, text)
    return re.sub(r"(?m)^ *signal (?P<name>\w+): [^;]*", in_vhdl, text)
