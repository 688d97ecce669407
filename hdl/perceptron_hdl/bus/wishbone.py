"""The slave that connects the registers to a Wishbone B4 classic bus."""

from __future__ import annotations

from myhdl import always, always_comb

from ..wires import Block, Wire, bit, module, unsigned
from .registers import WORD_BITS, WORD_BYTES, RegisterMap
from .words import ALL_BYTES, Access


class WishbonePort:
    """The signals of a Wishbone B4 classic bus that is 32 bits wide.

    Ports:
        cyc: A bus cycle is under way.
        stb: An access is requested.
        we: 1 writes, 0 reads.
        adr: A word's address.
        sel: The bytes to write, which must be all four.
        dat_w: The word to write.
        dat_r: The word that was read.
        ack: The access is done.
    """

    def __init__(self, registers: RegisterMap) -> None:
        self.cyc, self.stb, self.we = bit(), bit(), bit()
        self.adr, self.sel = unsigned(registers.address_bits - 2), unsigned(WORD_BYTES)
        self.dat_w, self.dat_r, self.ack = unsigned(WORD_BITS), unsigned(WORD_BITS), bit()


@module
def slave(clk: Wire, reset: Wire, wb: WishbonePort, access: Access) -> Block:
    """A Wishbone slave makes each access in its first clock, and acknowledges it in its second."""
    made = bit()

    @always(clk.posedge)
    def remember() -> None:
        made.next = wb.cyc and wb.stb and not made and not reset

    @always_comb
    def request() -> None:
        access.write.next = wb.cyc and wb.stb and wb.we and not made
        access.write_address.next = wb.adr
        access.write_data.next = wb.dat_w
        access.whole.next = wb.sel == ALL_BYTES
        access.read.next = wb.cyc and wb.stb and not wb.we and not made
        access.read_address.next = wb.adr

    @always_comb
    def answer() -> None:
        wb.ack.next = wb.cyc and wb.stb and made
        wb.dat_r.next = access.read_data

    return remember, request, answer
