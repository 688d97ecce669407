"""The exported module inside a larger circuit, and a harness that gives it few enough pins."""

from __future__ import annotations

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design

from ..conversion.modules import module_instance
from ..ports import ResultPort, SamplePort, WeightPort, port_list, wires_by_name
from ..wires import Block, Wire, bit, field, join, named, unsigned

INSTANCE = "machine"


@block
def exported_machine(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """The machine is the very module that the testbench and the proofs check.

    This stands for `machine` in a circuit that is converted, as an instance of `perceptron`.
    MyHDL's own simulator sees nothing here: give it `machine`.
    """
    wires = wires_by_name(clk, reset, sample, result, weight)
    inputs = [port.name for port in port_list(design) if port.is_input]
    return module_instance("perceptron", INSTANCE, wires, inputs)


@block
def _harness(clk: Wire, rx: Wire, tx: Wire, design: Design) -> Block:
    reset = bit()
    sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
    wires = wires_by_name(clk, reset, sample, result, weight)
    inputs = [port for port in port_list(design) if port.is_input and port.name != "clk"]
    outputs = tuple(wires[port.name] for port in port_list(design) if not port.is_input)
    in_bits, out_bits = sum(port.bits for port in inputs), sum(map(len, outputs))
    driving, seen, folded = unsigned(in_bits), unsigned(out_bits), unsigned(out_bits)

    blocks, low = [], 0
    for port in inputs:
        blocks.append(
            named(port.name + "_in", field(driving, low, port.bits, wires[port.name], port.signed))
        )
        low += port.bits

    @always(clk.posedge)
    def shift() -> None:
        driving.next = concat(driving[in_bits - 1 :], rx)
        folded.next = (folded >> 1) ^ seen

    @always_comb
    def send() -> None:
        tx.next = folded[0]

    core = exported_machine(clk, reset, sample, result, weight, design)
    return *blocks, named("outputs", join(outputs, seen)), named("core", core), shift, send


def harness(design: Design) -> Block:
    """Three pins: one shifts into every input of the machine, and every output shifts to another.

    Every port then begins or ends at a register, and no logic is idle for a compiler to remove.
    """
    return _harness(bit(), bit(), bit(), design)
