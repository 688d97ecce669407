"""The top module for each bus: a slave, the registers, and the exported machine."""

from __future__ import annotations

from myhdl import always_comb, block

from perceptron_model.design import Design

from ..conversion.modules import module_instance
from ..ports import ResultPort, SamplePort, WeightPort, port_list, wires_by_name
from ..predictor.ports import predictor_ports
from ..wires import Block, Wire, bit, field, module, named, signed, unsigned
from . import axi_lite, wishbone
from . import registers as fields
from .axi_lite import AxiLitePort
from .commands import (
    Control,
    Samples,
    clearing_commands,
    sample_commands,
    value_register,
    weight_commands,
)
from .inputs import input_buffer
from .packets import Packets
from .register_file import (
    EVENT_BITS,
    Counts,
    Summary,
    Writes,
    counters,
    event_flags,
    reader,
    summariser,
    write_decoder,
)
from .registers import CLASS, COMMAND, INDEX, WORD_BITS, Bus, RegisterMap
from .streams import Dropped, StreamPort, long_receiver, sender, short_receiver
from .wishbone import WishbonePort
from .words import Access, held_words, pack, unpack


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


@block
def _new_weight(clk: Wire, reset: Wire, write: Wire, access: Access, data: Wire) -> Block:
    """NEW_WEIGHT reaches the machine only with a command, and so all at once."""
    bits = len(data)
    address, word, whole = unsigned(1), unsigned(min(bits, WORD_BITS)), unsigned(bits)
    return (
        field(access.write_address, 0, 1, address),
        field(access.write_data, 0, len(word), word),
        named("", held_words(clk, reset, write, address, word, whole)),
        field(whole, 0, bits, data, is_signed=True),
    )


@module
def peripheral(
    clk: Wire,
    reset: Wire,
    access: Access,
    irq: Wire,
    restart: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    summary: Summary,
    dropped: Dropped,
    registers: RegisterMap,
) -> Block:
    """The registers, and the commands that they start. The export's README has their map.

    Ports:
        irq: An event that is enabled has its flag set.
        restart: Resets the machine.
    """
    learns, streams = registers.learns, registers.streams
    takes_samples, holds_value = not streams, registers.value_bits > 0
    writes, samples, counts = Writes(), Samples(registers), Counts()
    control = Control(written=writes.control)
    busy, weight_busy, for_weight, for_clearing, clear = (bit() for _ in range(5))
    value, has_value, value_read = signed(max(registers.value_bits, 1)), bit(), bit()
    unmapped_read, overflowed, bad_address, empty_read, bad_command = (bit() for _ in range(5))
    event_bits, happening, events, irq_enable = (unsigned(EVENT_BITS) for _ in range(4))
    status, misused = unsigned(WORD_BITS), bit()

    @always_comb
    def gather() -> None:
        busy.next = (takes_samples and samples.busy) or (learns and weight_busy)
        bad_address.next = writes.unmapped or unmapped_read
        bad_command.next = (streams and dropped.command) or (
            control.written
            and not (for_clearing or (takes_samples and samples.known) or (learns and for_weight))
        )
        if holds_value:
            empty_read.next = (value_read and not has_value) or (takes_samples and samples.no_score)
        if learns:
            overflowed.next = summary.fresh and summary.overflow

    sources = summary.fields() | {
        fields.BUSY: busy,
        fields.HAS_RESULT: samples.has_result,
        fields.HAS_VALUE: has_value,
        fields.MISUSED: misused,
        fields.RESULT: summary.fresh,
        fields.OVERFLOWED: overflowed,
        fields.BAD_ADDRESS: bad_address,
        fields.PARTIAL_WRITE: writes.partial,
        fields.BUSY_WRITE: writes.too_soon,
        fields.EMPTY_READ: empty_read,
        fields.BAD_COMMAND: bad_command,
        fields.BAD_LENGTH: dropped.length,
    }
    blocks: list[Block] = [
        named("writes", write_decoder(access, busy, writes, registers)),
        unpack(access.write_data, COMMAND, control.command),
        unpack(access.write_data, CLASS, control.number) if holds_value else [],
        named("clearing", clearing_commands(clk, reset, control, for_clearing, restart, clear)),
    ]
    if takes_samples:
        filling = writes.inputs, access, samples.start
        blocks += [
            named(
                "samples",
                sample_commands(clk, restart, control, sample, result, samples, registers),
            ),
            named("inputs", input_buffer(clk, reset, restart, *filling, sample, registers)),
            named("summary", summariser(clk, restart, samples.arrived, result, summary, registers)),
        ]
    if learns:
        requests = weight_commands(
            clk, restart, control, weight, for_weight, weight_busy, registers
        )
        blocks += [
            unpack(access.write_data, INDEX, control.index),
            named("weights", requests),
            named("new_weight", _new_weight(clk, reset, writes.new_weight, access, weight.data)),
        ]
    if holds_value:
        answers = samples.scored, samples.score, weight
        holder = value_register(clk, restart, control, *answers, value, has_value, registers)
        blocks.append(named("value", holder))
    flags = event_bits, happening, events, irq_enable, misused, irq
    readable = status, events, irq_enable, value, counts
    return (
        *(blocks, gather),
        named("counts", counters(clk, clear, summary, counts, registers)),
        field(access.write_data, 0, EVENT_BITS, event_bits),
        named("happening", pack(registers.events, sources, happening)),
        named("events", event_flags(clk, reset, writes, *flags, registers)),
        named("status", pack(registers.registers["STATUS"].fields, sources, status)),
        named("reads", reader(clk, reset, access, *readable, unmapped_read, value_read, registers)),
    )
