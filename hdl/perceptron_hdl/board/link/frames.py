"""The serial link's circuits that unwrap requests and wrap replies.

Each message travels as a *frame*: its bytes and a checksum, between two marker bytes called flags.
The UART's side of these circuits moves bytes, and the state machine's side single bits.
"""

from __future__ import annotations

from myhdl import Signal, always, always_comb, concat, enum, intbv

from ...conversion.marks import no_rw_check
from ...protocol import CRC_RESIDUE, CRC_START, ESCAPE, FLAG, FLIP, FRAME_BYTES
from ...wires import Block, Wire, bit, module, named, unsigned
from .uart import LinkStream

Part = enum("P_OPEN", "P_BODY", "P_HIGH", "P_LOW", "P_CLOSE")


@module
def checksum(clk: Wire, clear: Wire, enable: Wire, byte: Wire, crc: Wire) -> Block:
    """A register works out the CRC of polynomial 0x1021, a byte per clock.

    Ports:
        clear: Start again.
        enable: Take in `byte`.
        byte: The next byte of the frame.
        crc: The CRC of the bytes so far.
    """
    mixed, folded = unsigned(8), unsigned(8)

    @always_comb
    def mix() -> None:
        mixed.next = crc[16:8] ^ byte

    @always_comb
    def fold() -> None:
        folded.next = mixed ^ (mixed >> 4)

    @always(clk.posedge)
    def divide() -> None:
        if clear:
            crc.next = CRC_START
        elif enable:
            crc.next = (
                concat(crc[8:], folded)
                ^ concat(folded[4:], intbv(0)[12:])
                ^ concat(intbv(0)[3:], folded, intbv(0)[5:])
            )

    return mix, fold, divide


@module
def inbox(
    clk: Wire,
    reset: Wire,
    source: LinkStream,
    out: LinkStream,
    finished: Wire,
    slots: int,
    room: int,
) -> Block:
    """The inbox stores requests as they arrive, drops damaged ones, and passes on the rest bit by
    bit. It holds `slots` requests (frames) of up to `room` bytes each.

    Ports:
        out.data: The oldest frame's bits, lowest first, one every other clock.
        out.last: Raised by the reader with a bit, to skip the rest of that byte.
        finished: Drop the oldest frame.
    """
    slot_bits, place_bits = (slots - 1).bit_length(), (room - 1).bit_length()
    frames = [unsigned(8) for _ in range(slots * room)]
    # The slots are a ring. Each count has a bit to spare, to tell a full ring from an empty one.
    filling, reading = unsigned(slot_bits + 1), unsigned(slot_bits + 1)
    length, place, shift = unsigned(place_bits + 1), unsigned(place_bits), unsigned(3)
    store_at, fetch_at = unsigned(slot_bits + place_bits), unsigned(slot_bits + place_bits)
    byte, fetched, crc = unsigned(8), unsigned(8), unsigned(16)
    escaped, spoiled, ends, stores, blocked = bit(), bit(), bit(), bit(), bit()

    @always_comb
    def decode() -> None:
        byte.next = source.data ^ FLIP if escaped else source.data
        ends.next = reset or (source.valid and source.data == FLAG)
        stores.next = source.valid and source.data != FLAG and source.data != ESCAPE
        blocked.next = length[place_bits] or (filling ^ reading) == slots
        store_at.next = concat(filling[slot_bits:], length[place_bits:])
        fetch_at.next = concat(reading[slot_bits:], place)
        out.data.next = fetched[shift]

    @always(clk.posedge)
    def receive() -> None:
        if ends:
            if reset:
                filling.next = 0
            elif crc == CRC_RESIDUE and length >= FRAME_BYTES and not spoiled and not escaped:
                filling.next = filling + 1
            length.next = 0
            escaped.next = False
            spoiled.next = reset
        elif source.valid:
            escaped.next = not stores
            if stores and blocked:
                spoiled.next = True
            elif stores:
                length.next = length + 1

    @always(clk.posedge)
    def memory() -> None:
        if stores and not blocked:
            frames[store_at].next = byte
        fetched.next = frames[fetch_at]

    @always(clk.posedge)
    def deliver() -> None:
        out.valid.next = filling != reading
        if reset or finished:
            if reset:
                reading.next = 0
            else:
                reading.next = reading + 1
            out.valid.next = False
            place.next = 0
            shift.next = 0
        elif out.valid and out.ready:
            out.valid.next = False
            shift.next = shift + 1
            if out.last or shift == 7:
                place.next = place + 1
                shift.next = 0

    check = named("check", checksum(clk, ends, stores, byte, crc))
    return check, decode, receive, memory, no_rw_check(frames), deliver


@module
def packer(clk: Wire, reset: Wire, source: LinkStream, finished: Wire, out: LinkStream) -> Block:
    """The packer gathers a reply's bits into bytes, lowest first, and pads short bytes with zeros.

    Ports:
        source.last: This bit ends its byte.
        finished: While `source.ready`, this ends the frame.
        out.last: The frame has ended. This transfer has no data.
    """
    count, padding = unsigned(3), bit()

    @always_comb
    def admit() -> None:
        source.ready.next = not out.valid and not padding

    @always(clk.posedge)
    def gather() -> None:
        if reset:
            out.valid.next = False
            padding.next = False
            count.next = 0
        elif out.valid:
            out.valid.next = not out.ready
        elif padding or source.valid:
            out.data.next = out.data >> 1
            out.data.next[7] = source.data and not padding
            count.next = count + 1
            padding.next = (padding or source.last) and count != 7
            out.valid.next = count == 7
            out.last.next = False
        elif finished:
            out.valid.next = True
            out.last.next = True

    return admit, gather


@module
def outbox(clk: Wire, reset: Wire, source: LinkStream, out: LinkStream) -> Block:
    """The outbox wraps a reply's bytes for the serial line. It adds a checksum, puts a marker byte
    at each end, and escapes any byte between them that could pass for a marker.

    Ports:
        source.last: The frame has ended.
    """
    part = Signal(Part.P_OPEN)
    byte, crc = unsigned(8), unsigned(16)
    escaped, special, opening, takes = bit(), bit(), bit(), bit()

    @always_comb
    def choose() -> None:
        opening.next = part == Part.P_OPEN
        out.valid.next = True
        byte.next = FLAG
        if part == Part.P_OPEN:
            out.valid.next = source.valid
        elif part == Part.P_BODY:
            out.valid.next = source.valid and not source.last
            byte.next = source.data
        elif part == Part.P_HIGH:
            byte.next = ~crc[16:8]
        elif part == Part.P_LOW:
            byte.next = ~crc[8:]
        else:
            byte.next = FLAG

    @always_comb
    def notice() -> None:
        inner = part != Part.P_OPEN and part != Part.P_CLOSE
        special.next = inner and not escaped and (byte == FLAG or byte == ESCAPE)

    @always_comb
    def escape() -> None:
        if special:
            out.data.next = ESCAPE
        elif escaped:
            out.data.next = byte ^ FLIP
        else:
            out.data.next = byte
        takes.next = part == Part.P_BODY and out.valid and out.ready and not special
        source.ready.next = part == Part.P_BODY and (source.last or (out.ready and not special))

    @always(clk.posedge)
    def advance() -> None:
        if reset:
            part.next = Part.P_OPEN
            escaped.next = False
        elif part == Part.P_BODY and source.valid and source.last:
            part.next = Part.P_HIGH
        elif out.valid and out.ready:
            escaped.next = special
            if part == Part.P_OPEN:
                part.next = Part.P_BODY
            elif part == Part.P_CLOSE:
                part.next = Part.P_OPEN
            elif part == Part.P_HIGH and not special:
                part.next = Part.P_LOW
            elif part == Part.P_LOW and not special:
                part.next = Part.P_CLOSE

    check = checksum(clk, opening, takes, source.data, crc)
    return named("check", check), choose, notice, escape, advance
