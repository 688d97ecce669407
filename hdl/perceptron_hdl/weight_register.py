"""One weight, held in flip-flops."""

from __future__ import annotations

from myhdl import always, block

from perceptron_model.errors import InputError

from .checks import check_bits, check_word, holds, is_signed
from .wires import Block, Wire


@block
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
    """The weight at address `index`.

    Ports: `value` takes `data` when `load` is high and `address` equals `index`, or else `updated`
    when `correct` is high. All three are signed and equally wide.
    Latency: one clock. Reset: synchronous, to zero, ahead of everything else.
    """
    check_word("data", data, len(value), is_signed(value))
    check_word("updated", updated, len(value), is_signed(value))
    check_bits(load=load, correct=correct)
    if not holds(address, index):
        raise InputError(f"The signal address cannot hold the index {index}. Give it more bits.")

    @always(clk.posedge)
    def hold() -> None:
        if reset:
            value.next = 0
        elif load and address == index:
            value.next = data
        elif correct:
            value.next = updated

    return hold
