"""The slave that connects the registers to an AXI4-Lite bus."""

from __future__ import annotations

from myhdl import always, always_comb

from ..wires import Block, Wire, bit, constant, discard, module, named, unsigned
from .registers import WORD_BITS, WORD_BYTES, RegisterMap
from .words import ALL_BYTES, Access

OKAY = 0


class AxiLitePort:
    """The signals of an AXI4-Lite bus that is 32 bits wide.

    Ports:
        awaddr, araddr: A byte's address, whose two low bits are ignored.
        awprot, arprot: Ignored.
        awvalid: A write's address is offered.
        awready, arready: The address is taken.
        wdata: The word to write.
        wstrb: The bytes to write, which must be all four.
        wvalid: A write's word is offered.
        wready, rready: The word is taken.
        bresp, rresp: Always OKAY.
        bvalid: The write is done.
        bready: The response is taken.
        arvalid: A read's address is offered.
        rdata: The word that was read.
        rvalid: A read's word is offered.
    """

    def __init__(self, registers: RegisterMap) -> None:
        self.awaddr, self.awprot = unsigned(registers.address_bits), unsigned(3)
        self.awvalid, self.awready = bit(), bit()
        self.wdata, self.wstrb = unsigned(WORD_BITS), unsigned(WORD_BYTES)
        self.wvalid, self.wready = bit(), bit()
        self.bresp, self.bvalid, self.bready = unsigned(2), bit(), bit()
        self.araddr, self.arprot = unsigned(registers.address_bits), unsigned(3)
        self.arvalid, self.arready = bit(), bit()
        self.rdata, self.rresp = unsigned(WORD_BITS), unsigned(2)
        self.rvalid, self.rready = bit(), bit()


@module
def slave(clk: Wire, reset: Wire, s_axil: AxiLitePort, access: Access) -> Block:
    """An AXI4-Lite slave passes a processor's reads and writes to the registers, one of each at a
    time. It has no combinational path from a bus input to a bus output.

    A write's address and word may come in either order, and are taken together.
    """
    top = len(s_axil.awaddr)

    @always(clk.posedge)
    def writing() -> None:
        if reset:
            access.write.next = False
            s_axil.bvalid.next = False
        elif access.write:
            access.write.next = False
            s_axil.bvalid.next = True
        elif s_axil.bvalid:
            s_axil.bvalid.next = not s_axil.bready
        else:
            access.write.next = s_axil.awvalid and s_axil.wvalid

    @always(clk.posedge)
    def reading() -> None:
        if reset:
            s_axil.rvalid.next = False
        elif s_axil.rvalid:
            s_axil.rvalid.next = not s_axil.rready
        else:
            s_axil.rvalid.next = s_axil.arvalid

    @always_comb
    def request() -> None:
        access.write_address.next = s_axil.awaddr[top:2]
        access.write_data.next = s_axil.wdata
        access.whole.next = s_axil.wstrb == ALL_BYTES
        access.read.next = s_axil.arvalid and not s_axil.rvalid
        access.read_address.next = s_axil.araddr[top:2]

    @always_comb
    def answer() -> None:
        s_axil.awready.next = access.write
        s_axil.wready.next = access.write
        s_axil.arready.next = not s_axil.rvalid
        s_axil.rdata.next = access.read_data

    ignored = "awaddr", "awprot", "araddr", "arprot"  # of an address, only its two low bits
    blocks = [constant(s_axil.bresp, OKAY), constant(s_axil.rresp, OKAY)]
    blocks += [named(name, discard(getattr(s_axil, name))) for name in ignored]
    return writing, reading, request, answer, blocks
