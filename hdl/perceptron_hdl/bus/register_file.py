"""The register file: where a write goes, what a read gives, and the events and counts it keeps."""

from __future__ import annotations

from myhdl import always, always_comb, block

from ..ports import ResultPort
from ..wires import (
    Block,
    Wire,
    add,
    at_most,
    bit,
    constant,
    copy,
    counter,
    discard,
    field,
    join,
    like,
    module,
    named,
    signed,
    tree,
    unsigned,
)
from .commands import RESET_COMMAND
from .registers import (
    COMMAND,
    CORRECTED,
    IDENTITY,
    MISUSES,
    OVERFLOW,
    PREDICTION,
    WORD_BITS,
    Field,
    RegisterMap,
    word_address,
    words_for,
)
from .words import Access, unpack, word_of

AT_IDENTITY = word_address("IDENTITY")
AT_DESIGN = word_address("DESIGN")
AT_STATUS = word_address("STATUS")
AT_CONTROL = word_address("CONTROL")
AT_EVENTS = word_address("EVENTS")
AT_IRQ_ENABLE = word_address("IRQ_ENABLE")
AT_NEW_WEIGHT = word_address("NEW_WEIGHT")
AT_VALUE = word_address("VALUE")
AT_SAMPLES = word_address("SAMPLES")
AT_CORRECTIONS = word_address("CORRECTIONS")
AT_OVERFLOWS = word_address("OVERFLOWS")
EVENT_BITS = MISUSES[-1].low + 1


class Writes:
    """The signals that say what becomes of a write on the bus. At most one of them is high.

    Ports:
        control: CONTROL takes the write.
        events: EVENTS takes the write.
        irq_enable: IRQ_ENABLE takes the write.
        new_weight: NEW_WEIGHT takes the write.
        inputs: INPUTS takes the write.
        unmapped: No register takes the write.
        partial: The write is refused, as it is not of a whole word.
        too_soon: The write is refused, as a command is under way.
    """

    def __init__(self) -> None:
        self.control, self.events, self.irq_enable = bit(), bit(), bit()
        self.new_weight, self.inputs = bit(), bit()
        self.unmapped, self.partial, self.too_soon = bit(), bit(), bit()


@module
def write_decoder(access: Access, busy: Wire, writes: Writes, registers: RegisterMap) -> Block:
    """The decoder passes each write to its register, or refuses it.

    Ports:
        busy: A command is under way.
    """
    address, top = access.write_address, len(access.write_address) - 1
    learns, has_inputs = registers.learns, not registers.streams
    is_wide = registers.design.weight_format.bits > WORD_BITS
    command, input_word, input_exists = unsigned(COMMAND.bits), unsigned(top), bit()

    @always_comb
    def decode() -> None:
        writes.control.next = False
        writes.events.next = False
        writes.irq_enable.next = False
        if learns:
            writes.new_weight.next = False
        if has_inputs:
            writes.inputs.next = False
        writes.unmapped.next = False
        writes.partial.next = False
        writes.too_soon.next = False
        if access.write:
            if not access.whole:
                writes.partial.next = True
            elif address == AT_CONTROL:
                writes.control.next = not busy or command == RESET_COMMAND
                writes.too_soon.next = busy and command != RESET_COMMAND
            elif address == AT_EVENTS:
                writes.events.next = True
            elif address == AT_IRQ_ENABLE:
                writes.irq_enable.next = True
            elif learns and (
                address == AT_NEW_WEIGHT or (is_wide and address == AT_NEW_WEIGHT + 1)
            ):
                writes.new_weight.next = not busy
                writes.too_soon.next = busy
            elif has_inputs and address[top] and input_exists:
                writes.inputs.next = not busy
                writes.too_soon.next = busy
            else:
                writes.unmapped.next = True

    blocks = [unpack(access.write_data, COMMAND, command), discard(access.write_data)]
    if has_inputs:
        last = registers.input_words - 1
        blocks += [field(address, 0, top, input_word), at_most(input_word, last, input_exists)]
    return [named("", each) for each in blocks], decode


class Readable:
    """The signals that hold the registers which a processor can read, apart from the constant ones.

    The three counts start again from 0 after 2**32 - 1.

    Ports:
        status: The register STATUS.
        events: The register EVENTS.
        irq_enable: The register IRQ_ENABLE.
        value: The register VALUE.
        samples, corrections, overflows: The count of that name.
    """

    def __init__(self, registers: RegisterMap) -> None:
        self.status, self.value = unsigned(WORD_BITS), signed(max(registers.value_bits, 1))
        self.events, self.irq_enable = unsigned(EVENT_BITS), unsigned(EVENT_BITS)
        self.samples, self.corrections, self.overflows = (unsigned(WORD_BITS) for _ in range(3))


@module
def reader(
    clk: Wire,
    reset: Wire,
    access: Access,
    held: Readable,
    unmapped: Wire,
    value_read: Wire,
    registers: RegisterMap,
) -> Block:
    """The reader answers a processor's read of a register, one clock later. An address with no
    register gives 0.

    Ports:
        unmapped: No register took the last clock's read.
        value_read: The last clock's read was of VALUE.
    """
    address, data, learns = access.read_address, access.read_data, registers.learns
    has_value, value_words = registers.value_bits > 0, words_for(registers.value_bits)
    has_two, has_three, has_four = value_words > 1, value_words > 2, value_words > 3
    identity_word, design_hash, value_word = (unsigned(WORD_BITS) for _ in range(3))
    at_value = bit()

    @always_comb
    def find_value() -> None:
        at_value.next = (
            address == AT_VALUE
            or (has_two and address == AT_VALUE + 1)
            or (has_three and address == AT_VALUE + 2)
            or (has_four and address == AT_VALUE + 3)
        )

    @always(clk.posedge)
    def answer() -> None:
        unmapped.next = False
        if has_value:
            value_read.next = False
        if reset:
            data.next = 0
        elif access.read:
            if address == AT_IDENTITY:
                data.next = identity_word
            elif address == AT_DESIGN:
                data.next = design_hash
            elif address == AT_STATUS:
                data.next = held.status
            elif address == AT_EVENTS:
                data.next = held.events * 1
            elif address == AT_IRQ_ENABLE:
                data.next = held.irq_enable * 1
            elif has_value and at_value:
                data.next = value_word
                value_read.next = True
            elif address == AT_SAMPLES:
                data.next = held.samples
            elif learns and address == AT_CORRECTIONS:
                data.next = held.corrections
            elif learns and address == AT_OVERFLOWS:
                data.next = held.overflows
            else:
                data.next = 0
                unmapped.next = True

    blocks = [constant(identity_word, IDENTITY), constant(design_hash, registers.design_hash)]
    if has_value:
        blocks += [named("value", word_of(held.value, address, value_word)), find_value]
    return blocks, answer


@module
def event_flags(
    clk: Wire,
    reset: Wire,
    writes: Writes,
    bits: Wire,
    happening: Wire,
    held: Readable,
    misused: Wire,
    irq: Wire,
    registers: RegisterMap,
) -> Block:
    """This block holds the registers EVENTS and IRQ_ENABLE, and raises the interrupt. If an event
    comes in the same clock as a write that clears its flag, the flag stays set.

    Ports:
        bits: The low bits of the word that is written.
        happening: This clock's events.
        misused: A flag of misuse is set.
        irq: An event that is enabled has its flag set.
    """
    events, irq_enable = held.events, held.irq_enable
    existing, misuses = like(events), like(events)

    @always(clk.posedge)
    def collect() -> None:
        if reset:
            events.next = 0
        elif writes.events:
            events.next = (events & ~bits) | happening
        else:
            events.next = events | happening

    @always(clk.posedge)
    def enable() -> None:
        if reset:
            irq_enable.next = 0
        elif writes.irq_enable:
            irq_enable.next = bits & existing

    @always_comb
    def tell() -> None:
        misused.next = (events & misuses) != 0
        irq.next = (events & irq_enable) != 0

    existing_mask = constant(existing, sum(event.mask for event in registers.events))
    misuse_mask = constant(misuses, sum(event.mask for event in MISUSES))
    return existing_mask, misuse_mask, collect, enable, tell


class Summary:
    """The signals that sum up the last result: the predicted class, corrections and overflows.

    Ports:
        fresh: The result came in the last clock.
        prediction: The class that the scores gave.
        corrected: How many classes' weights were corrected.
        overflows: How many of those corrections overflowed.
        overflow: One of them did.
    """

    def __init__(self, registers: RegisterMap) -> None:
        units = registers.design.responses
        self.fresh, self.prediction = bit(), ResultPort(registers.design).prediction
        self.corrected, self.overflows = counter(units + 1), counter(units + 1)
        self.overflow = bit()

    def fields(self) -> dict[Field, Wire]:
        """Map each bit field that reports a result, such as PREDICTION, to the signal for it.

        The register STATUS and a result's packet both have these fields.
        """
        return {OVERFLOW: self.overflow, PREDICTION: self.prediction, CORRECTED: self.corrected}


@block
def _count_ones(flags: Wire, total: Wire) -> Block:
    """Adders count how many bits of `flags` are 1."""
    if len(flags) == 1:
        return join((flags,), total)
    ones = tuple(like(total) for _ in range(len(flags)))
    return [field(flags, k, 1, ones[k]) for k in range(len(ones))], tree(add, ones, total)


@module
def summariser(
    clk: Wire, reset: Wire, take: Wire, result: ResultPort, summary: Summary, registers: RegisterMap
) -> Block:
    """The summariser stores a result's predicted class. It also counts the classes whose weights
    were corrected, and those whose weights overflowed.

    Ports:
        take: The result is new.
    """
    learns = registers.learns
    corrected, overflows = like(summary.corrected), like(summary.overflows)

    @always(clk.posedge)
    def keep() -> None:
        summary.fresh.next = take and not reset
        if reset:
            summary.prediction.next = 0
            if learns:
                summary.corrected.next = 0
                summary.overflows.next = 0
                summary.overflow.next = False
        elif take:
            summary.prediction.next = result.prediction
            if learns:
                summary.corrected.next = corrected
                summary.overflows.next = overflows
                summary.overflow.next = overflows != 0

    if not learns:
        return keep
    return (
        named("corrected", _count_ones(result.corrected, corrected)),
        named("overflows", _count_ones(result.overflow, overflows)),
        keep,
    )


@module
def counters(
    clk: Wire, clear: Wire, summary: Summary, counts: Readable, registers: RegisterMap
) -> Block:
    """Three counters count samples, corrections and overflows.

    Ports:
        clear: Sets the counts to 0.
    """
    learns = registers.learns
    corrected, overflows = unsigned(WORD_BITS), unsigned(WORD_BITS)

    @always(clk.posedge)
    def count() -> None:
        if clear:
            counts.samples.next = 0
            if learns:
                counts.corrections.next = 0
                counts.overflows.next = 0
        elif summary.fresh:
            counts.samples.next = counts.samples + 1
            if learns:
                counts.corrections.next = counts.corrections + corrected
                counts.overflows.next = counts.overflows + overflows

    if not learns:
        return count
    return copy(summary.corrected, corrected), copy(summary.overflows, overflows), count
