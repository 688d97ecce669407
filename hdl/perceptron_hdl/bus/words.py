"""Small blocks that put numbers into a bus's words, and take them out again."""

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
    unsigned,
)
from .registers import WORD_BITS, WORD_BYTES, Field, RegisterMap, power_of_two, words_for


@block
def place(parts: Sequence[Wire], lows: Sequence[int], word: Wire) -> Block:
    # Each part starts at its bit of `lows`, in rising order. The other bits are 0.
    gaps, pieces = _with_gaps(parts, lows, len(word))
    return join(pieces, word), [constant(gaps[n], 0) for n in range(len(gaps))]


def _with_gaps(
    parts: Sequence[Wire], lows: Sequence[int], bits: int
) -> tuple[tuple[Wire, ...], tuple[Wire, ...]]:
    pieces, gaps, end = [], [], 0
    for part, low in zip((*parts, None), (*lows, bits), strict=True):
        if low > end:
            gaps.append(unsigned(low - end))
            pieces.append(gaps[-1])
        if part is not None:
            pieces.append(part)
            end = low + len(part)
    return tuple(gaps), tuple(pieces)


@block
def pack(fields: Sequence[Field], sources: Mapping[Field, Wire], word: Wire) -> Block:
    # The word of a register that has these fields.
    parts = tuple(sources[each] for each in fields)
    return named("", place(parts, [each.low for each in fields], word))


@block
def unpack(word: Wire, which: Field, out: Wire) -> Block:
    # The field, or as many of its low bits as `out` has.
    return field(word, which.low, len(out), out)


@block
def word_of(number: Wire, address: Wire, word: Wire) -> Block:
    """`number` has its sign extended to whole words, and the address's low bits pick one."""
    count = power_of_two(words_for(len(number)))
    extended, index_bits = signed(count * WORD_BITS), (count - 1).bit_length()
    if count == 1:
        return copy(number, extended), field(extended, 0, WORD_BITS, word)
    words = [unsigned(WORD_BITS) for _ in range(count)]

    @always_comb
    def pick() -> None:
        word.next = words[address[index_bits:]]

    parts = [field(extended, n * WORD_BITS, WORD_BITS, words[n]) for n in range(count)]
    return copy(number, extended), parts, pick


@block
def in_range(number: Wire, last: int, out: Wire) -> Block:
    # out = number <= last. Only the low bits are compared, as synthesis spends a cell on each.
    bits, top = max(1, last.bit_length()), len(number)
    low, low_fits = unsigned(bits), bit()

    @always_comb
    def check() -> None:
        out.next = number[top:bits] == 0 and low_fits

    return field(number, 0, bits, low), at_most(low, last, low_fits), check


@block
def from_slots(word: Wire, low: int, slot_bits: int, bits: int, inputs: Wire) -> Block:
    """The inputs leave their slots, and close up."""
    slots = tuple(unsigned(bits) for _ in range(len(inputs) // bits))
    taken = [field(word, low + n * slot_bits, bits, slots[n]) for n in range(len(slots))]
    return taken, join(slots, inputs)


@module
def held_word(
    clk: Wire, reset: Wire, write: Wire, address: Wire, data: Wire, value: Wire, number: int
) -> Block:
    """Word NUMBER of a register.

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
    # `out` is written a word at a time, and its last word may be short.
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


ALL_BYTES = (1 << WORD_BYTES) - 1


class Access:
    """Reads and writes of one word. Each takes one clock, and none can be made to wait.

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
