"""Synthesis attributes and power-on values, which MyHDL itself cannot write.

Each is asked for by a *mark*: a block that does nothing, and converts to a comment that names its
signal. `apply_marks` then moves what each comment asks for to that signal's declaration.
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
    """An attribute that makes synthesis keep this signal, and so not merge it into a DSP."""
    return _mark(wire, "keep")


@block
def no_rw_check(words: Sequence[Wire]) -> Block:
    """An attribute that spares a RAM the logic for a read and a write of one word in one clock."""
    return _mark(words[0], "no_rw_check")


@block
def zero_at_power_on(wire: Wire) -> Block:
    """A power-on value of zero for a register that has no reset."""
    return _mark(wire, POWER_ON)


@block
def zeros_at_power_on(words: Sequence[Wire]) -> Block:
    """A power-on value of zero for every word of a RAM."""
    return _mark(words[0], ZEROS)


@block
def _mark(wire: Wire, kind: str) -> Block:
    """A block that does nothing, and converts to the comment `Marked KIND: SIGNAL`."""

    @instance
    def nothing() -> Any:
        yield delay(0)

    return nothing


_mark.verilog_code = "// Marked $kind: $wire"
_mark.vhdl_code = "-- Marked $kind: $wire"


def is_mark(statement: str) -> bool:
    """Return whether a statement of HDL is the comment that a mark converts to."""
    return bool(_COMMENT.fullmatch(statement.lstrip()))


def apply_marks(text: str, lang: str) -> str:
    """Return the HDL with each mark's comment turned into an attribute or a power-on value.

    The attributes are Yosys's own, so VHDL gets only the power-on values.
    """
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
