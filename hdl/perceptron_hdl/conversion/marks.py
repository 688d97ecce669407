"""Adds hints for synthesis and power-on values to the exported HDL, as MyHDL cannot write them.

A circuit asks for one with a *mark*: a block that does nothing, but converts to a comment that
names a signal. `apply_marks` later removes the comment, and changes that signal's declaration.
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
    """Tell synthesis to keep this signal, and not to absorb it into a built-in multiplier (DSP)."""
    return _mark(wire, "keep")


@block
def no_rw_check(words: Sequence[Wire]) -> Block:
    """Tell synthesis that it does not matter what this RAM reads from a word as it is written.

    That saves the logic which would handle the case.
    """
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
    """Return the HDL with each `Marked ...` comment replaced by the attribute or power-on value
    that it asks for.

    The attributes are for Yosys, the synthesis tool, so VHDL gets only the power-on values.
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
