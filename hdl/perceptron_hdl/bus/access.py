"""What the registers see of a bus, whichever it is."""

from __future__ import annotations

from ..wires import bit, unsigned
from .registers import WORD_BITS, WORD_BYTES, RegisterMap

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
