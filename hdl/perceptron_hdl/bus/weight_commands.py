"""The commands for weights."""

from __future__ import annotations

from myhdl import always, always_comb

from ..ports import WeightPort
from ..wires import (
    Block,
    Wire,
    bit,
    field,
    join,
    like,
    module,
    named,
    unsigned,
)
from .control import Control
from .registers import Command, RegisterMap
from .words import in_range

READ_WEIGHT, READ_SUM = Command.READ_WEIGHT.value, Command.READ_SUM.value
LOAD_WEIGHT = Command.LOAD_WEIGHT.value


@module
def weight_commands(
    clk: Wire,
    reset: Wire,
    control: Control,
    weight: WeightPort,
    known: Wire,
    busy: Wire,
    registers: RegisterMap,
) -> Block:
    """READ_WEIGHT, READ_SUM and LOAD_WEIGHT: each is one request to the machine.

    Ports:
        known: The command is a right one for a weight.
        busy: The request has yet to be taken, or a read to be answered.
    """
    design = registers.design
    last_unit, has_sums = design.responses - 1, design.average
    index, is_sum, unit = unsigned(design.index_bits), bit(), unsigned(design.class_bits)
    address, is_request, unit_exists, index_exists = like(weight.address), bit(), bit(), bit()

    @always_comb
    def decode() -> None:
        is_request.next = (
            control.command == READ_WEIGHT
            or control.command == LOAD_WEIGHT
            or (has_sums and control.command == READ_SUM)
        )
        if has_sums:
            is_sum.next = control.command == READ_SUM

    @always_comb
    def check() -> None:
        known.next = is_request and unit_exists and index_exists

    @always(clk.posedge)
    def request() -> None:
        if reset:
            busy.next = False
            weight.valid.next = False
            weight.write.next = False
            weight.address.next = 0
        elif control.written and known:
            busy.next = True
            weight.valid.next = True
            weight.write.next = control.command == LOAD_WEIGHT
            weight.address.next = address
        elif weight.valid and weight.ready:
            busy.next = not weight.write
            weight.valid.next = False
        elif weight.done:
            busy.next = False

    return (
        named("unit", in_range(control.number, last_unit, unit_exists)),
        named("index", in_range(control.index, design.features, index_exists)),
        *(decode, check),
        field(control.index, 0, len(index), index),
        field(control.number, 0, len(unit), unit) if last_unit else [],
        join((index, *[is_sum] * has_sums, *[unit] * (last_unit > 0)), address),
        request,
    )
