"""Results out on AXI4-Stream."""

from __future__ import annotations

from myhdl import always, always_comb

from ..ports import ResultPort
from ..wires import Block, Wire, constant, field, like, module, named, signed, unsigned
from .packets import Packets
from .receivers import StreamPort
from .registers import WORD_BITS, RegisterMap
from .results import Summary
from .words import pack, place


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
    """Offers each result as a packet of one transfer, which the command RESET does not take back.

    Ports:
        take: The machine's result is taken, and is in `summary` a clock later.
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
        *(admit, offer),
        named("head", pack(registers.result_fields, summary.fields(), head)),
        [field(held, k * bits, bits, scores[k], is_signed=True) for k in range(len(scores))],
        named("packet", place((head, *scores), lows, m_axis.tdata)),
        constant(m_axis.tkeep, m_axis.tkeep.max - 1),
        constant(m_axis.tlast, True),
    )
