"""The circuits that receive samples and send results as packets on an AXI4-Stream bus.

`packets.py` gives the packets' layout. A core cannot abandon a sample halfway. So a packet is
passed to the core only once all of it has arrived and proved valid.
"""

from __future__ import annotations

from myhdl import always, always_comb, block

from ..ports import ResultPort, SamplePort
from ..wires import (
    Block,
    Wire,
    bit,
    constant,
    discard,
    field,
    join,
    like,
    module,
    named,
    ram,
    signed,
    unsigned,
)
from .commands import LEARN, sample_command
from .inputs import Fetch, feeder
from .packets import Packets
from .register_file import Summary
from .registers import CLASS, COMMAND, WORD_BITS, RegisterMap
from .words import from_slots, pack, place, unpack


class StreamPort:
    """The signals of an AXI4-Stream channel that is `width` bytes wide.

    Ports:
        tdata: A transfer's bytes, the first in the low bits.
        tkeep: A bit for each byte. A valid packet has them all high.
        tlast: The transfer ends its packet.
        tvalid: A transfer is offered.
        tready: The transfer is taken.
    """

    def __init__(self, width: int) -> None:
        self.tdata, self.tkeep = unsigned(8 * width), unsigned(width)
        self.tlast, self.tvalid, self.tready = bit(), bit(), bit()


class Dropped:
    """The signals that say why a packet which ends in this clock is dropped.

    Ports:
        length: A packet is dropped, as it is too short or too long.
        command: A packet is dropped, as its command or class is wrong.
    """

    def __init__(self) -> None:
        self.length, self.command = bit(), bit()


class PacketHead:
    """The signals that decode the command in a packet's first transfer."""

    def __init__(self, sample: SamplePort) -> None:
        self.right, self.learn, self.target = bit(), bit(), like(sample.target)


@block
def _transfer(
    s_axis: StreamPort, take: Wire, full: Wire, head: PacketHead, registers: RegisterMap
) -> Block:
    """Each transfer is checked for missing bytes, and its low bits are decoded as a command. That
    command is used only if the transfer is the first of its packet.
    """
    command, number, learns = unsigned(COMMAND.bits), unsigned(CLASS.bits), registers.learns
    all_bytes = like(s_axis.tkeep)

    @always_comb
    def look() -> None:
        take.next = s_axis.tvalid and s_axis.tready
        full.next = s_axis.tkeep == all_bytes
        if learns:
            head.learn.next = command == LEARN

    return (
        constant(all_bytes, all_bytes.max - 1),
        named("data", discard(s_axis.tdata)),
        unpack(s_axis.tdata, COMMAND, command),
        [unpack(s_axis.tdata, CLASS, wire) for wire in (number, head.target) if learns],
        look,
        named("", sample_command(command, number, head.right, registers)),
    )


@module
def short_receiver(
    clk: Wire,
    reset: Wire,
    s_axis: StreamPort,
    sample: SamplePort,
    dropped: Dropped,
    registers: RegisterMap,
) -> Block:
    """This receiver takes samples whose packets are a single transfer, at up to one per clock.

    `tready` comes from a register, so it falls a clock after the core stalls. A spare register
    holds the sample that arrives in that clock.
    """
    design, learns = registers.design, registers.learns
    take, full, first, good, has_spare, head = bit(), bit(), bit(), bit(), bit(), PacketHead(sample)
    inputs, spare_inputs = like(sample.data), like(sample.data)
    spare_learn, spare_target = bit(), like(sample.target)

    @always_comb
    def judge() -> None:
        s_axis.tready.next = not has_spare
        good.next = take and s_axis.tlast and first and full and head.right
        dropped.length.next = take and s_axis.tlast and not (first and full)
        dropped.command.next = take and s_axis.tlast and first and full and not head.right

    @always(clk.posedge)
    def step() -> None:
        if reset:
            first.next = True
            has_spare.next = False
            sample.valid.next = False
        else:
            if take:
                first.next = s_axis.tlast
            has_spare.next = (has_spare or good) and sample.valid and not sample.ready
            sample.valid.next = has_spare or good or (sample.valid and not sample.ready)

    @always(clk.posedge)
    def move() -> None:
        if not has_spare:
            spare_inputs.next = inputs
            if learns:
                spare_learn.next = head.learn
                spare_target.next = head.target
        if sample.ready or not sample.valid:
            sample.data.next = spare_inputs if has_spare else inputs
            if learns:
                sample.learn.next = spare_learn if has_spare else head.learn
                sample.target.next = spare_target if has_spare else head.target

    bits = design.port_format.bits
    slots = from_slots(s_axis.tdata, WORD_BITS, registers.slot_bits, bits, inputs)
    transfer = _transfer(s_axis, take, full, head, registers)
    return named("", transfer), named("", slots), judge, step, move


@module
def long_receiver(
    clk: Wire,
    reset: Wire,
    restart: Wire,
    s_axis: StreamPort,
    sample: SamplePort,
    dropped: Dropped,
    registers: RegisterMap,
) -> Block:
    """This receiver takes samples whose packets are several transfers long. It stores a packet in
    one half of a RAM, while the core reads the previous one from the other half.

    Ports:
        restart: Drops the sample that is on its way to the core.
    """
    design, learns, packets = registers.design, registers.learns, Packets(registers)
    fetch = Fetch(design, min(design.inputs, packets.sample_width // packets.slot))
    take, full, head, kept = bit(), bit(), PacketHead(sample), PacketHead(sample)
    first, spoiled, fits, store, waiting, start, feeding = (bit() for _ in range(7))
    index, last_index, word = like(fetch.address), packets.sample_transfers - 2, like(fetch.word)
    filling, emptying = bit(), bit()
    write_address, read_address = unsigned(len(index) + 1), unsigned(len(index) + 1)

    @always_comb
    def status() -> None:
        s_axis.tready.next = not waiting
        fits.next = full and not first and not spoiled and index == last_index
        store.next = take and not first
        start.next = waiting and not feeding and not restart
        emptying.next = not filling

    @always_comb
    def judge() -> None:
        dropped.length.next = take and s_axis.tlast and not fits
        dropped.command.next = take and s_axis.tlast and fits and not kept.right

    @always(clk.posedge)
    def receive() -> None:
        if reset or (take and s_axis.tlast):
            first.next = True
            spoiled.next = False
            index.next = 0
        elif take:
            first.next = False
            if not full or (not first and index == last_index):
                spoiled.next = True
            elif not first:
                index.next = index + 1

    @always(clk.posedge)
    def hand_over() -> None:
        if reset:
            waiting.next = False
            filling.next = False
        elif start:
            waiting.next = False
            filling.next = emptying
        elif take and s_axis.tlast:
            waiting.next = fits and kept.right

    @always(clk.posedge)
    def describe() -> None:
        if take and first:
            kept.right.next = head.right
            if learns:
                kept.learn.next = head.learn
                kept.target.next = head.target
        if learns and start:
            sample.learn.next = kept.learn
            sample.target.next = kept.target

    depth = write_address.max
    halves = ram(clk, store, write_address, word, fetch.read, read_address, fetch.word, depth)
    blocks = [
        named("", _transfer(s_axis, take, full, head, registers)),
        named("", from_slots(s_axis.tdata, 0, registers.slot_bits, design.port_format.bits, word)),
        join((index, filling), write_address),
        join((fetch.address, emptying), read_address),
        named("halves", halves),
        named("feeder", feeder(clk, restart, start, fetch, sample, feeding, design)),
    ]
    return blocks, status, judge, receive, hand_over, describe


@module
def sender(
    clk: Wire,
    reset: Wire,
    result: ResultPort,
    take: Wire,
    summary: Summary,
    m_axis: StreamPort,
    registers: RegisterMap,
) -> Block:
    """The sender offers each result as a packet of one transfer. Once offered, a packet stays until
    it is taken, even through a RESET command.

    Ports:
        take: The perceptron's result is taken, and is in `summary` a clock later.
    """
    design, score_bits = registers.design, 8 * Packets(registers).score_length
    bits, held, head = design.score_format.bits, like(result.score), unsigned(WORD_BITS)
    scores = tuple(signed(score_bits) for _ in range(design.responses))

    @always_comb
    def admit() -> None:
        result.ready.next = m_axis.tready or not m_axis.tvalid
        take.next = result.valid and (m_axis.tready or not m_axis.tvalid)

    @always(clk.posedge)
    def offer() -> None:
        if reset:
            m_axis.tvalid.next = False
            held.next = 0
        elif take:
            m_axis.tvalid.next = True
            held.next = result.score
        elif m_axis.tready:
            m_axis.tvalid.next = False

    lows = [0, *(WORD_BITS + k * score_bits for k in range(len(scores)))]
    return (
        admit,
        offer,
        named("head", pack(registers.result_fields, summary.fields(), head)),
        [field(held, k * bits, bits, scores[k], is_signed=True) for k in range(len(scores))],
        named("packet", place((head, *scores), lows, m_axis.tdata)),
        constant(m_axis.tkeep, m_axis.tkeep.max - 1),
        constant(m_axis.tlast, True),
    )
