"""The weight register, which holds one weight in flip-flops."""

from __future__ import annotations

from myhdl import always

from .checks import check_address, check_bits, check_word
from .wires import Block, Wire, is_signed, module


@module
def weight_register(
    clk: Wire,
    reset: Wire,
    load: Wire,
    address: Wire,
    data: Wire,
    correct: Wire,
    updated: Wire,
    value: Wire,
    index: int = 0,
) -> Block:
    """A register that holds the weight at address `index`, until a reset, load or correction.

    Ports:
        load: A load is requested.
        address: Which weight the load is for.
        data: The value to load, in the weight's format.
        correct: Take `updated`, unless there is a load.
        updated: The weight after a correction, from the update unit.
        value: The weight.
    Latency: one clock. Reset: synchronous, to zero, ahead of everything else.
    """
    check_word("data", data, len(value), is_signed(value))
    check_word("updated", updated, len(value), is_signed(value))
    check_bits(load=load, correct=correct)
    check_address(address, index)

    @always(clk.posedge)
    def hold() -> None:
        if reset:
            value.next = 0
        elif load and address == index:
            value.next = data
        elif correct:
            value.next = updated

    return hold
