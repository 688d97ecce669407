"""All that lies between a bus's slave and the machine: the registers, and what they command."""

from __future__ import annotations

from myhdl import always_comb, block

from ..ports import ResultPort, SamplePort, WeightPort
from ..wires import Block, Wire, bit, field, module, named, signed, unsigned
from . import registers as fields
from .access import Access
from .control import Control, clearing_commands, value_register
from .inputs import input_buffer
from .receivers import Dropped
from .register_file import EVENT_BITS, Writes, event_flags, reader, write_decoder
from .registers import CLASS, COMMAND, INDEX, WORD_BITS, RegisterMap
from .results import Counts, Summary, counters, summariser
from .sample_commands import Samples, sample_commands
from .weight_commands import weight_commands
from .words import held_words, pack, unpack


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
