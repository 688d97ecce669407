"""What all commands share: the write to CONTROL, and VALUE. Also the two that only clear."""

from __future__ import annotations

from myhdl import always, always_comb

from ..ports import WeightPort
from ..wires import (
    Block,
    Wire,
    bit,
    module,
    unsigned,
)
from .registers import CLASS, COMMAND, INDEX, Command, RegisterMap

CLEAR_COUNTS, RESET_COMMAND = Command.CLEAR_COUNTS.value, Command.RESET.value


class Control:
    """A write to CONTROL.

    Ports:
        written: CONTROL is written at this edge.
        command: Its field COMMAND.
        number: Its field CLASS.
        index: Its field INDEX.
    """

    def __init__(self, written: Wire) -> None:
        self.written, self.command = written, unsigned(COMMAND.bits)
        self.number, self.index = unsigned(CLASS.bits), unsigned(INDEX.bits)


@module
def value_register(
    clk: Wire,
    reset: Wire,
    control: Control,
    scored: Wire,
    score: Wire,
    weight: WeightPort,
    value: Wire,
    has_value: Wire,
    registers: RegisterMap,
) -> Block:
    """Takes a weight, a sum or a score all at once and holds it, so that it is never torn.

    Ports:
        scored: `score` answers a command.
        score: A response unit's score.
        value: VALUE.
        has_value: It answers the last command.
    """
    has_weights, has_scores = registers.learns, not registers.streams

    @always(clk.posedge)
    def hold() -> None:
        if reset:
            value.next = 0
            has_value.next = False
        elif control.written:
            has_value.next = False
        elif has_weights and weight.done:
            value.next = weight.value * 1
            has_value.next = True
        elif has_scores and scored:
            value.next = score * 1
            has_value.next = True

    return hold


@module
def clearing_commands(
    clk: Wire, reset: Wire, control: Control, known: Wire, restart: Wire, clear: Wire
) -> Block:
    """CLEAR_COUNTS and RESET, which act in the clock after their write.

    Ports:
        known: The command is one of the two.
        restart: Resets the machine, and the commands that are under way.
        clear: Sets the counts to 0.
    """
    resetting, clearing = bit(), bit()

    @always(clk.posedge)
    def decode() -> None:
        resetting.next = control.written and control.command == RESET_COMMAND and not reset
        clearing.next = control.written and control.command == CLEAR_COUNTS and not reset

    @always_comb
    def tell() -> None:
        known.next = control.command == RESET_COMMAND or control.command == CLEAR_COUNTS
        restart.next = reset or resetting
        clear.next = reset or resetting or clearing

    return decode, tell
