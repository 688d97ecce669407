"""The top module for each bus: a slave, the registers, and the exported machine."""

from __future__ import annotations

from myhdl import block

from perceptron_model.design import Design

from ..conversion.instances import module_instance
from ..ports import ResultPort, SamplePort, WeightPort, port_list, wires_by_name
from ..predictor.ports import predictor_ports
from ..wires import Block, Wire, bit, named
from . import axi_lite, wishbone
from .access import Access
from .axi_lite import AxiLitePort
from .packets import Packets
from .peripheral import peripheral
from .receivers import Dropped, StreamPort, long_receiver, short_receiver
from .registers import Bus, RegisterMap
from .results import Summary, summariser
from .sender import sender
from .wishbone import WishbonePort


@block
def _machine(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    registers: RegisterMap,
    name: str,
) -> Block:
    """The machine is the very module that the testbench checks."""
    ports = (port_list if registers.learns else predictor_ports)(registers.design)
    every = wires_by_name(clk, reset, sample, result, weight)
    wires = {port.name: every[port.name] for port in ports}
    return module_instance(name, "u_machine", wires, [p.name for p in ports if p.is_input])


@block
def _behind_slave(
    clk: Wire,
    reset: Wire,
    access: Access,
    irq: Wire,
    registers: RegisterMap,
    name: str,
    s_axis: StreamPort | None = None,
    m_axis: StreamPort | None = None,
) -> Block:
    design = registers.design
    sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
    restart, take, summary, dropped = bit(), bit(), Summary(registers), Dropped()
    ports = restart, sample, result, weight
    blocks = [
        named(
            "registers", peripheral(clk, reset, access, irq, *ports, summary, dropped, registers)
        ),
        named("", _machine(clk, *ports, registers, name)),
    ]
    if not registers.streams:
        return blocks
    if Packets(registers).is_one_transfer:
        receiver = short_receiver(clk, reset, s_axis, sample, dropped, registers)
    else:
        receiver = long_receiver(clk, reset, restart, s_axis, sample, dropped, registers)
    return (
        named("receiver", receiver),
        blocks,
        named("summary", summariser(clk, reset, take, result, summary, registers)),
        named("sender", sender(clk, reset, result, take, summary, m_axis, registers)),
    )


def top(design: Design, bus: Bus, learns: bool, name: str) -> Block:
    """The exported module for a bus, around the machine that is exported as module `name`."""
    registers = RegisterMap(design, bus, learns)

    @block
    def on_wishbone(clk: Wire, reset: Wire, wb: WishbonePort, irq: Wire) -> Block:
        """The perceptron as a Wishbone peripheral. The export's README has its registers.

        Ports:
            irq: High while an event that is enabled has its flag set.
        """
        access = Access(registers)
        return (
            named("slave", wishbone.slave(clk, reset, wb, access)),
            named("", _behind_slave(clk, reset, access, irq, registers, name)),
        )

    @block
    def on_axi_lite(clk: Wire, reset: Wire, s_axil: AxiLitePort, irq: Wire) -> Block:
        """The perceptron as an AXI4-Lite peripheral. The export's README has its registers.

        Ports:
            irq: High while an event that is enabled has its flag set.
        """
        access = Access(registers)
        return (
            named("slave", axi_lite.slave(clk, reset, s_axil, access)),
            named("", _behind_slave(clk, reset, access, irq, registers, name)),
        )

    @block
    def on_axi_stream(
        clk: Wire,
        reset: Wire,
        s_axis: StreamPort,
        m_axis: StreamPort,
        s_axil: AxiLitePort,
        irq: Wire,
    ) -> Block:
        """The perceptron in a stream: samples come on s_axis, and results leave on m_axis.

        AXI4-Lite serves the rest. The export's README has the packets and the registers.

        Ports:
            irq: High while an event that is enabled has its flag set.
        """
        access = Access(registers)
        return (
            named("slave", axi_lite.slave(clk, reset, s_axil, access)),
            named("", _behind_slave(clk, reset, access, irq, registers, name, s_axis, m_axis)),
        )

    if bus == "wishbone":
        return on_wishbone(bit(), bit(), WishbonePort(registers), bit())
    if bus == "axi-lite":
        return on_axi_lite(bit(), bit(), AxiLitePort(registers), bit())
    packets = Packets(registers)
    streams = StreamPort(packets.sample_width), StreamPort(packets.result_length)
    return on_axi_stream(bit(), bit(), *streams, AxiLitePort(registers), bit())
