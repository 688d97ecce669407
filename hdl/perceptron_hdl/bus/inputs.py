"""The buffer that holds a sample's inputs as they come from the bus, and feeds them to the core."""

from __future__ import annotations

from math import ceil, gcd

from myhdl import always, always_comb, block, modbv

from perceptron_model.design import Design

from ..ports import SamplePort
from ..wires import (
    Block,
    Wire,
    bit,
    copy,
    counter,
    discard,
    field,
    like,
    module,
    named,
    ram,
    unsigned,
)
from .registers import WORD_BITS, RegisterMap
from .words import Access, from_slots, held_words


class Fetch:
    """The signals that read the RAM in which a sample waits.

    Ports:
        read: A word is fetched at this edge.
        address: Which of the sample's words.
        word: The inputs that were last fetched, the first in the low bits.
    """

    def __init__(self, design: Design, word_inputs: int) -> None:
        self.read, self.address = bit(), counter(ceil(design.inputs / word_inputs))
        self.word = unsigned(word_inputs * design.port_format.bits)


@module
def feeder(
    clk: Wire,
    reset: Wire,
    start: Wire,
    fetch: Fetch,
    sample: SamplePort,
    feeding: Wire,
    design: Design,
) -> Block:
    """The feeder reads a sample's inputs from RAM, and offers them to the perceptron one transfer
    (beat) at a time.

    A RAM word and a beat may hold different numbers of inputs, so a queue lies between them. It
    moves inputs in groups, whose size is the greatest common divisor of those numbers. On each
    clock a word can enter, and a beat can leave. The last beat need not be full.

    Ports:
        start: Begins a sample.
        feeding: The sample's last beat has yet to be taken.
    """
    word_bits, beat_bits = len(fetch.word), design.beat_bits
    group_bits = gcd(word_bits, beat_bits)
    word_groups, beat_groups = word_bits // group_bits, beat_bits // group_bits
    groups, can_be_short = word_groups + beat_groups - 1, beat_groups > 1
    queue_bits, last_place = groups * group_bits, beat_groups - 1
    last_word = ceil(design.sample_bits / word_bits) - 1
    last_beat = design.beats - 1

    # `filled` has a bit for each group in the queue.
    queue, filled = unsigned(queue_bits), unsigned(groups)
    kept, left, word, placed = like(queue), like(filled), like(queue), like(queue)
    fetching, fetched, joins, ends, beat = bit(), bit(), bit(), bit(), counter(design.beats)

    @always_comb
    def offer() -> None:
        sample.valid.next = filled[last_place] or (
            can_be_short and filled[0] and not fetching and not fetched
        )
        sample.data.next = queue[beat_bits:]

    @always_comb
    def leave() -> None:
        # What stays of the queue, and which of its groups are then filled.
        if sample.valid and sample.ready:
            kept.next = queue >> beat_bits
            left.next = filled >> beat_groups
        else:
            kept.next = queue
            left.next = filled

    @always_comb
    def status() -> None:
        joins.next = fetched and not left[last_place]
        fetch.read.next = fetching and not (fetched and left[last_place])
        ends.next = sample.valid and sample.ready and beat == last_beat

    @always_comb
    def line_up() -> None:
        # The word goes behind the groups that are left.
        moved = modbv(0)[queue_bits:]
        moved[:] = word
        placed.next = word
        for place in range(last_place):
            moved[:] = moved << group_bits
            if left[place]:
                placed.next = moved

    @always(clk.posedge)
    def read() -> None:
        if reset or ends:
            feeding.next = False
            fetching.next = False
            fetched.next = False
            fetch.address.next = 0
        elif start:
            feeding.next = True
            fetching.next = True
        elif fetch.read:
            fetched.next = True
            fetching.next = fetch.address != last_word
            fetch.address.next = fetch.address + 1
        elif joins:
            fetched.next = False

    @always(clk.posedge)
    def move() -> None:
        if reset or ends:
            queue.next = 0
            filled.next = 0
            beat.next = 0
        else:
            if joins:
                queue.next = kept | placed
                # Ones shift in, one for each group of the word.
                filled.next = ~(~left << word_groups)
            else:
                queue.next = kept
                filled.next = left
            if sample.valid and sample.ready:
                beat.next = beat + 1

    lining_up = line_up if can_be_short else copy(word, placed)
    return copy(fetch.word, word), offer, leave, status, lining_up, read, move


@block
def _offer(clk: Wire, reset: Wire, start: Wire, sample: SamplePort) -> Block:
    """A flip-flop raises the sample's valid signal at `start`, and holds it until the sample is
    taken.
    """

    @always(clk.posedge)
    def offer() -> None:
        sample.valid.next = not reset and (start or (sample.valid and not sample.ready))

    return offer


@module
def input_buffer(
    clk: Wire,
    reset: Wire,
    restart: Wire,
    write: Wire,
    access: Access,
    start: Wire,
    sample: SamplePort,
    registers: RegisterMap,
) -> Block:
    """The register INPUTS holds a sample's inputs, and passes them to the perceptron. It is made of
    flip-flops if the perceptron takes all inputs at once, and is otherwise a RAM.

    Ports:
        restart: Drops the sample that is under way.
        write: INPUTS takes the write.
        start: The inputs are to go to the perceptron.
    """
    design, slot_bits = registers.design, registers.slot_bits
    fetch = Fetch(design, min(design.inputs, WORD_BITS // slot_bits))
    address, word, feeding = like(fetch.address), like(fetch.word), bit()
    taking = (
        field(access.write_address, 0, len(address), address),
        named("address", discard(access.write_address)),
        named("", from_slots(access.write_data, 0, slot_bits, design.port_format.bits, word)),
        named("data", discard(access.write_data)),
    )
    if design.beats == 1:
        holding = held_words(clk, reset, write, address, word, sample.data)
        return taking, named("", holding), named("", _offer(clk, restart, start, sample))
    depth = max(2, registers.input_words)
    words = ram(
        clk, write, address, word, fetch.read, fetch.address, fetch.word, depth, zeroed=True
    )
    beats = feeder(clk, restart, start, fetch, sample, feeding, design)
    return taking, named("words", words), named("feeder", beats)
