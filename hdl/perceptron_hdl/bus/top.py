"""The top module for a bus, which joins the bus interface, the registers and the perceptron."""

from __future__ import annotations

from typing import Any

from myhdl import always_comb, block

from perceptron_model.design import Design

from ..machine import exported_machine
from ..ports import ResultPort, SamplePort, WeightPort, wires_by_name
from ..wires import Block, Wire, bit, field, module, named, unsigned
from . import axi_lite, wishbone
from . import registers as fields
from .axi_lite import AxiLitePort
from .commands import (
    ControlWrite,
    SampleState,
    clearing_commands,
    sample_commands,
    value_register,
    weight_commands,
)
from .inputs import input_buffer
from .packets import Packets
from .register_file import (
    EVENT_BITS,
    Readable,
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

VIVADO_INTERFACES = {"s_axil": "aximm:1.0", "s_axis": "axis:1.0", "m_axis": "axis:1.0"}
"""Vivado's name for the bus on each group of ports. It has none for Wishbone."""


def _bundles(registers: RegisterMap) -> dict[str, Any]:
    """Make the top module's ports for its bus, by their prefixes. Those that it lacks are None."""
    bundles: dict[str, Any] = dict.fromkeys(("wb", "s_axis", "m_axis", "s_axil"))
    if registers.bus == "wishbone":
        bundles["wb"] = WishbonePort(registers)
    else:
        bundles["s_axil"] = AxiLitePort(registers)
    if registers.streams:
        packets = Packets(registers)
        bundles["s_axis"] = StreamPort(packets.sample_width)
        bundles["m_axis"] = StreamPort(packets.result_length)
    return bundles


def bus_port_names(registers: RegisterMap) -> list[str]:
    """List the names of the top module's ports, in order."""
    bundles = _bundles(registers).items()
    names = (f"{prefix}_{name}" for prefix, bundle in bundles if bundle for name in vars(bundle))
    return ["clk", "reset", *names, "irq"]


def _vivado_attributes(registers: RegisterMap) -> dict[str, dict[str, str]]:
    """Return the attributes that tell Vivado's block designs what each port is (AMD's UG994)."""
    info, parameter = "X_INTERFACE_INFO", "X_INTERFACE_PARAMETER"
    bundles = _bundles(registers)
    buses = [prefix for prefix in VIVADO_INTERFACES if bundles[prefix]]
    attributes = {}
    for bus in buses:
        interface = f"xilinx.com:interface:{VIVADO_INTERFACES[bus]} {bus}"
        for name in vars(bundles[bus]):
            attributes[f"{bus}_{name}"] = {info: f"{interface} {name.upper()}"}
    clocked = f"ASSOCIATED_BUSIF {':'.join(buses)}, " if buses else ""
    for port, kind, role, setting in (
        ("clk", "clock", "CLK", f"{clocked}ASSOCIATED_RESET reset"),
        ("reset", "reset", "RST", "POLARITY ACTIVE_HIGH"),
        ("irq", "interrupt", "INTERRUPT", "SENSITIVITY LEVEL_HIGH"),
    ):
        attributes[port] = {info: f"xilinx.com:signal:{kind}:1.0 {port} {role}", parameter: setting}
    return attributes


def top(design: Design, bus: Bus, learns: bool, name: str) -> Block:
    """Build the top module that puts the exported perceptron, module `name`, on a bus."""
    registers = RegisterMap(design, bus, learns)

    @block
    def on_bus(
        clk: Wire, reset: Wire, wb: Wire, s_axis: Wire, m_axis: Wire, s_axil: Wire, irq: Wire
    ) -> Block:
        """The top module is the perceptron as a peripheral on {bus}.

        The export's README has its registers, and the layout of any packets.

        Ports:
            irq: High while an event that is enabled has its flag set.
        """
        sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
        access, summary, dropped = Access(registers), Summary(registers), Dropped()
        restart, take = bit(), bit()
        if wb:
            slave = wishbone.slave(clk, reset, wb, access)
        else:
            slave = axi_lite.slave(clk, reset, s_axil, access)
        commands = peripheral(
            clk, reset, access, irq, restart, sample, result, weight, summary, dropped, registers
        )
        wires = wires_by_name(clk, restart, sample, result, weight)
        machine = exported_machine(name, "u_machine", design, learns, wires)
        blocks = [named("slave", slave), named("registers", commands), named("", machine)]
        if not registers.streams:
            return blocks
        if Packets(registers).is_one_transfer:
            receiver = short_receiver(clk, reset, s_axis, sample, dropped, registers)
        else:
            receiver = long_receiver(clk, reset, restart, s_axis, sample, dropped, registers)
        blocks += [
            named("receiver", receiver),
            named("summary", summariser(clk, reset, take, result, summary, registers)),
            named("sender", sender(clk, reset, result, take, summary, m_axis, registers)),
        ]
        return blocks

    made = on_bus(bit(), bit(), *_bundles(registers).values(), bit())
    made.port_attributes = _vivado_attributes(registers)
    return made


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
    """The peripheral holds the registers that a processor sees, and carries out the processor's
    commands on the perceptron.

    Ports:
        irq: An event that is enabled has its flag set.
        restart: Resets the perceptron.
    """
    learns, streams = registers.learns, registers.streams
    takes_samples, holds_value = not streams, registers.value_bits > 0
    writes, samples, held = Writes(), SampleState(registers), Readable(registers)
    control = ControlWrite(written=writes.control)
    busy, weight_busy, for_weight, for_clearing, clear = (bit() for _ in range(5))
    has_value, value_read, misused = bit(), bit(), bit()
    unmapped_read, overflowed, bad_address, empty_read, bad_command = (bit() for _ in range(5))
    event_bits, happening = unsigned(EVENT_BITS), unsigned(EVENT_BITS)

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
        sampling = sample_commands(clk, restart, control, sample, result, samples, registers)
        inputs = input_buffer(
            clk, reset, restart, writes.inputs, access, samples.start, sample, registers
        )
        latest = summariser(clk, restart, samples.arrived, result, summary, registers)
        blocks += [named("samples", sampling), named("inputs", inputs), named("summary", latest)]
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
        value = value_register(
            clk, restart, control, samples, weight, held.value, has_value, registers
        )
        blocks.append(named("value", value))
    flags = event_flags(clk, reset, writes, event_bits, happening, held, misused, irq, registers)
    blocks += [
        named("counts", counters(clk, clear, summary, held, registers)),
        field(access.write_data, 0, EVENT_BITS, event_bits),
        named("happening", pack(registers.events, sources, happening)),
        named("events", flags),
        named("status", pack(registers.registers["STATUS"].fields, sources, held.status)),
        named("reads", reader(clk, reset, access, held, unmapped_read, value_read, registers)),
    ]
    return blocks, gather


@block
def _new_weight(clk: Wire, reset: Wire, write: Wire, access: Access, data: Wire) -> Block:
    """The register NEW_WEIGHT holds the value for the next LOAD_WEIGHT command. It is written 32
    bits at a time.
    """
    bits = len(data)
    address, word, whole = unsigned(1), unsigned(min(bits, WORD_BITS)), unsigned(bits)
    return (
        field(access.write_address, 0, 1, address),
        field(access.write_data, 0, len(word), word),
        named("", held_words(clk, reset, write, address, word, whole)),
        field(whole, 0, bits, data, is_signed=True),
    )


def bus_module(name: str, bus: str) -> str:
    """Return the name of the top module that puts module `name` on a bus."""
    return f"{name}_{bus.replace('-', '_')}"
