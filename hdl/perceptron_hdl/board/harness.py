"""A harness that gives the machine so few pins that any chip can hold it, to measure its size."""

from __future__ import annotations

from myhdl import always, block, concat

from perceptron_model.design import Design

from ..machine import exported_machine
from ..ports import ResultPort, SamplePort, WeightPort, port_list, wires_by_name
from ..wires import Block, Wire, bit, field, join, named, split, unsigned

INSTANCE = "machine"
"""The machine's instance has this name in a harness and in a board's top level."""


@block
def _harness(clk: Wire, rx: Wire, tx: Wire, design: Design) -> Block:
    """One pin shifts into every input of the machine, and every output shifts to another."""
    reset = bit()
    sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
    wires = wires_by_name(clk, reset, sample, result, weight)
    ports = port_list(design)
    inputs = tuple(wires[port.name] for port in ports if port.is_input and port.name != "clk")
    outputs = tuple(wires[port.name] for port in ports if not port.is_input)
    in_bits, out_bits = sum(map(len, inputs)), sum(map(len, outputs))
    driving, seen, folded = unsigned(in_bits), unsigned(out_bits), unsigned(out_bits)

    @always(clk.posedge)
    def shift() -> None:
        driving.next = concat(driving[in_bits - 1 :], rx)
        folded.next = (folded >> 1) ^ seen

    core = named("core", exported_machine("perceptron", INSTANCE, ports, wires))
    return split(driving, inputs), join(outputs, seen), core, shift, field(folded, 0, 1, tx)


def harness(design: Design) -> Block:
    """Build the top module that `estimate` measures: the machine, behind three pins.

    Every port then begins or ends at a register, and no logic is idle for a compiler to remove.
    """
    return _harness(bit(), bit(), bit(), design)
