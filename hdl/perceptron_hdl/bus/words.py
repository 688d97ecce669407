"""The signals that read and write a bus's 32-bit words, and blocks that pack and unpack words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from myhdl import always, always_comb, block

from ..wires import (
    Block,
    Wire,
    at_most,
    bit,
    constant,
    copy,
    field,
    join,
    module,
    named,
    signed,
    split,
    unsigned,
)
from .registers import WORD_BITS, WORD_BYTES, Field, RegisterMap, power_of_two, words_for

ALL_BYTES = (1 << WORD_BYTES) - 1


class Access:
    """The signals by which a bus interface reads and writes the registers, one word per clock.

    Ports:
        write: A word is written at this edge.
        write_address, read_address: Which word.
        write_data: The word that is written.
        whole: The write is of all four bytes.
        read: A word is read at this edge.
        read_data: The word that was last read.
    """

    def __init__(self, registers: RegisterMap) -> None:
        address_bits = registers.address_bits - 2
        self.write, self.write_address = bit(), unsigned(address_bits)
        self.write_data, self.whole = unsigned(WORD_BITS), bit()
        self.read, self.read_address = bit(), unsigned(address_bits)
        self.read_data = unsigned(WORD_BITS)


@block
def place(parts: Sequence[Wire], lows: Sequence[int], word: Wire) -> Block:
    """Wires put each part at its own position in `word`, with zeros between the parts.

    `lows` has each part's lowest bit, in rising order.
    """
    ends = [low + len(part) for part, low in zip(parts, lows, strict=True)]
    sizes = [low - end for low, end in zip([*lows, len(word)], [0, *ends], strict=True)]
    gaps = tuple(unsigned(size) for size in sizes if size)
    pieces, unused_gaps = [], iter(gaps)
    for n, size in enumerate(sizes):  # a gap may come before each part, and after the last
        if size:
            pieces.append(next(unused_gaps))
        pieces += parts[n : n + 1]
    return join(tuple(pieces), word), [constant(gap, 0) for gap in gaps]


@block
def pack(fields: Sequence[Field], sources: Mapping[Field, Wire], word: Wire) -> Block:
    """Wires build `word` from several signals, each placed in its own bit field."""
    parts = tuple(sources[each] for each in fields)
    return named("", place(parts, [each.low for each in fields], word))


@block
def unpack(word: Wire, which: Field, out: Wire) -> Block:
    """Wires copy one bit field of `word` to `out`.

    If `out` is narrower than the field, it gets the field's low bits.
    """
    return field(word, which.low, len(out), out)


@block
def word_of(number: Wire, address: Wire, word: Wire) -> Block:
    """A multiplexer picks one 32-bit word of `number`, by the low bits of the address.

    The number has its sign extended to whole words first.
    """
    count = power_of_two(words_for(len(number)))
    extended, index_bits = signed(count * WORD_BITS), (count - 1).bit_length()
    if count == 1:
        return copy(number, extended), field(extended, 0, WORD_BITS, word)
    words = [unsigned(WORD_BITS) for _ in range(count)]

    @always_comb
    def pick() -> None:
        word.next = words[address[index_bits:]]

    return copy(number, extended), split(extended, tuple(words)), pick


@block
def in_range(number: Wire, last: int, out: Wire) -> Block:
    """A comparator checks that `number` is at most `last`.

    To save logic, it compares only as many low bits as `last` has. The higher bits are just checked
    for being 0.
    """
    bits, top = max(1, last.bit_length()), len(number)
    low, low_fits = unsigned(bits), bit()

    @always_comb
    def check() -> None:
        out.next = number[top:bits] == 0 and low_fits

    return field(number, 0, bits, low), at_most(low, last, low_fits), check


@block
def from_slots(word: Wire, low: int, slot_bits: int, bits: int, inputs: Wire) -> Block:
    """Each input is padded to 8, 16 or 32 bits on the bus. Wires drop the padding, and lay the
    inputs side by side.
    """
    slots = tuple(unsigned(bits) for _ in range(len(inputs) // bits))
    taken = [field(word, low + n * slot_bits, bits, slots[n]) for n in range(len(slots))]
    return taken, join(slots, inputs)


@module
def held_word(
    clk: Wire, reset: Wire, write: Wire, address: Wire, data: Wire, value: Wire, number: int
) -> Block:
    """A register holds one word of a wider register: the word whose address is NUMBER.

    Ports:
        write: The register is written.
        address: Which of its words.
        data: The bits of the bus that this word keeps.
        value: What was last written, or 0 after a reset.
    """

    @always(clk.posedge)
    def hold() -> None:
        if reset:
            value.next = 0
        elif write and address == number:
            value.next = data

    return hold


@block
def held_words(clk: Wire, reset: Wire, write: Wire, address: Wire, data: Wire, out: Wire) -> Block:
    """A wide register holds `out`. The bus writes it one word at a time, chosen by `address`."""
    # The last word may be short.
    step = len(data)
    words = tuple(unsigned(min(step, len(out) - low)) for low in range(0, len(out), step))
    last, last_data = len(words) - 1, unsigned(len(words[-1]))
    holders = [
        held_word(clk, reset, write, address, data if n < last else last_data, words[n], n)
        for n in range(len(words))
    ]
    return (
        field(data, 0, len(last_data), last_data),
        [named(f"word{n}", holder) for n, holder in enumerate(holders)],
        join(words, out),
    )
