"""A wrapper that gives the perceptron only three pins, so its size can be measured on any chip."""

from __future__ import annotations

from myhdl import always, block, concat

from perceptron_model.design import Design

from ..machine import exported_machine
from ..ports import ResultPort, SamplePort, WeightPort, port_list, wires_by_name
from ..wires import Block, Wire, bit, field, join, named, split, unsigned

INSTANCE = "machine"
"""The machine's instance has this name in a harness and in a board's top level."""


@block
def _harness(clk: Wire, rx: Wire, tx: Wire, design: Design, learns: bool) -> Block:
    """Two shift registers connect the perceptron to two pins. One feeds all of its inputs, and the
    other mixes all of its outputs into one bit.
    """
    reset = bit()
    sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
    wires = wires_by_name(clk, reset, sample, result, weight)
    ports = port_list(design, learns)
    inputs = tuple(wires[port.name] for port in ports if port.is_input and port.name != "clk")
    outputs = tuple(wires[port.name] for port in ports if not port.is_input)
    in_bits, out_bits = sum(map(len, inputs)), sum(map(len, outputs))
    driving, seen, folded = unsigned(in_bits), unsigned(out_bits), unsigned(out_bits)

    @always(clk.posedge)
    def shift() -> None:
        driving.next = concat(driving[in_bits - 1 :], rx)
        folded.next = (folded >> 1) ^ seen

    core = named("core", exported_machine("perceptron", INSTANCE, design, learns, wires))
    return split(driving, inputs), join(outputs, seen), core, shift, field(folded, 0, 1, tx)


def harness(design: Design, learns: bool) -> Block:
    """Build a top module with only three pins around the perceptron, to measure its size and speed.

    Every output affects a pin, so synthesis cannot remove any logic as unused. Every port is
    connected to a register, so its timing is measured too.
    """
    return _harness(bit(), bit(), bit(), design, learns)
