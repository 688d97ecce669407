"""Encodes and decodes the messages between a computer (the host) and a board's serial port.

The board's circuit is built from the same definitions. docs/protocol.md describes the protocol.
"""

from __future__ import annotations

import binascii
import re
import struct
import zlib
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from enum import IntEnum
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_model.design import ARITHMETIC, RULE, Design
from perceptron_model.errors import InputError, keyword, plural
from perceptron_model.fixed import Arithmetic
from perceptron_model.formats import BIPOLAR, Array, Format, to_signed
from perceptron_model.rule import Rule, Tie

MAGIC, VERSION = b"PM", 4
"""The version that boards are built with. Hosts also talk to boards of every earlier one."""
BAUD = 115_200
BITS_PER_BYTE = 10
"""A byte takes a start bit, eight data bits and a stop bit on the line."""

FLAG, ESCAPE, FLIP = 0x7E, 0x7D, 0x20
CRC_START, CRC_RESIDUE = 0xFFFF, 0x1D0F
FRAME_BYTES = 5
"""The bytes of a request beside its records: number, command, count and checksum."""
MAX_RECORDS = 255
REFUSED = 0x80
COUNTER_BITS = 24


class Command(IntEnum):
    OPEN = 0
    COUNTERS = 1
    READ = 2
    PREDICT = 3
    RESET = 4  # this one and those after it change the weights, and so stop the trainer
    LOAD = 5
    LEARN = 6
    TRAIN = 7  # LEARN, without the weights in its reply


def frame(body: bytes) -> bytes:
    """Return a message's bytes as they are sent: with a checksum, and between two marker bytes.

    Any byte in between that could pass for a marker (`FLAG`) is escaped.
    """
    check = binascii.crc_hqx(body, CRC_START) ^ 0xFFFF
    inside = re.sub(
        b"[\x7d\x7e]", lambda found: bytes([ESCAPE, found[0][0] ^ FLIP]), body + check.to_bytes(2)
    )
    return bytes([FLAG, *inside, FLAG])


def unframe(inside: bytes) -> bytes | None:
    """Undo `frame`: return the message in the bytes between two markers, or None if it is
    damaged.
    """
    plain = re.sub(b"\x7d(.)", lambda found: bytes([found[1][0] ^ FLIP]), inside, flags=re.DOTALL)
    sound = len(plain) >= 4 and binascii.crc_hqx(plain, CRC_START) == CRC_RESIDUE
    return plain[:-2] if sound and inside[-1] != ESCAPE else None


def request(number: int, command: int, records: Iterable[bytes] = ()) -> bytes:
    """Return the bytes to send for one request. `records` are its encoded samples, loads
    or reads.
    """
    records = list(records)
    return frame(bytes([number, command, len(records)]) + b"".join(records))


def size(bits: int) -> int:
    """Return how many whole bytes it takes to hold this many bits."""
    return -(-bits // 8)


def field(value: int, bits: int) -> bytes:
    """Encode an integer that is `bits` wide as whole bytes, low byte first."""
    return (value % (1 << bits)).to_bytes(size(bits), "little")


def values(data: bytes, bits: int) -> list[int]:
    """Decode a run of signed numbers, each `bits` wide and padded to whole bytes."""
    step = size(bits)
    fields = (data[at : at + step] for at in range(0, len(data), step))
    return [to_signed(int.from_bytes(one, "little"), bits) for one in fields]


def sample_bytes(design: Design) -> int:
    """Return the bytes that one sample takes in a request: its class and its inputs."""
    return 1 + size(design.sample_bits)


def sample_records(design: Design, raw: Array, targets: Array) -> list[bytes]:
    """Encode each sample as bytes: its class, and then its inputs from the low bits up.

    `raw` has a row for each sample, as `Design.port_words` gives it.
    """
    words = raw.astype("<i8").astype("<u4", order="C")[:, :, None].view(np.uint8)
    bits = np.unpackbits(words, axis=2, count=design.port_format.bits, bitorder="little")
    packed = np.packbits(bits.reshape(len(raw), -1), axis=1, bitorder="little")
    return [bytes([k]) + row.tobytes() for k, row in zip(targets.tolist(), packed, strict=True)]


def result_widths(design: Design) -> tuple[int, int, int, int]:
    """Return the widths of a result's prediction, corrected, overflow and score fields."""
    units = design.responses
    return design.class_bits, units, units, units * design.score_format.bits


def result_bytes(design: Design) -> int:
    return size(sum(result_widths(design)))


def correction_bytes(design: Design) -> int:
    """Return the bytes that one class's weights take in a reply. They are sent after a
    correction.
    """
    return (design.features + 1) * size(design.weight_format.bits)


def read_result(design: Design, data: bytes) -> tuple[int, int, int, int]:
    """Decode one result's bytes into four unsigned words: score, prediction, corrected and
    overflow.
    """
    word, fields = int.from_bytes(data, "little"), []
    for bits in result_widths(design):
        word, low = divmod(word, 1 << bits)
        fields.append(low)
    prediction, corrected, overflow, score = fields
    return score, prediction, corrected, overflow


def read_answers(
    design: Design, command: Command, count: int, payload: bytes
) -> list[tuple[tuple[int, ...], dict[int, list[int]]]] | None:
    """Decode a board's reply to `count` samples, or return None if it has the wrong length.

    Each sample gives its result, and a dict with the new weights of each class that it corrected.
    """
    bits, result_size = design.weight_format.bits, result_bytes(design)
    row_size, at = correction_bytes(design), 0
    answers: list[tuple[tuple[int, ...], dict[int, list[int]]]] = []
    for _ in range(count):
        result, rows = read_result(design, payload[at : at + result_size]), {}
        at += result_size
        reported = 0 if command == Command.TRAIN else result[2]
        for unit in range(reported.bit_length()):
            if reported >> unit & 1:
                rows[unit] = values(payload[at : at + row_size], bits)
                at += row_size
        answers.append((result, rows))
    return answers if at == len(payload) else None


def slots_for(design: Design) -> tuple[int, int]:
    """Return how many requests a board's buffer can hold, and the most bytes that each may have."""
    room = max(256, 1 << (sample_bytes(design) + FRAME_BYTES - 1).bit_length())
    return 4 if room <= 1024 else 2, room


_HEAD = struct.Struct("<2sBBB")
_DESIGN = struct.Struct("<HHBBBBBBB???I")
_VARIANT = struct.Struct("<?d")
"""The part of a greeting that version 1 lacks: whether there is no bias, and the margin."""
_SCALING = struct.Struct("<?BBI")
"""The part that versions 1 to 3 lack: the readings' format and the scaling's checksum, or zeros."""
_USE = struct.Struct("<??I")
"""They lack this too: whether there is a panel, whether the weights are fixed, their checksum."""
_BIPOLAR = 2
"""In place of whether the inputs are signed, this says that they are bipolar."""
_TIES: tuple[Tie, ...] = ("mistake", "positive", "negative")


def weights_checksum(weights: ArrayLike) -> int:
    """Return the checksum by which a host knows the raw weights of a board that only predicts."""
    return zlib.crc32(np.array(weights, "<i8").tobytes())


@dataclass(frozen=True)
class Identity:
    """The settings that a board reports, so that a host can check that it holds the right design.

    Settings that change only size or speed, such as the core, are left out, and so are the start
    weights. `units` counts the association units (fixed features), and `wiring` is a checksum of
    their connections. With a `reading_format`, `scaling` is a checksum of the offsets and divisors.
    A circuit that only predicts has a checksum of its weights in `fixed_weights`.
    """

    inputs: int
    units: int
    responses: int
    rule: Rule
    arithmetic: Arithmetic
    average: bool
    wiring: int
    reading_format: Format | None = None
    scaling: int = 0
    fixed_weights: int | None = None

    @property
    def learns(self) -> bool:
        return self.fixed_weights is None

    @staticmethod
    def of(design: Design, *, learns: bool = True) -> Identity:
        board = design.plugboard
        cells = ";".join(",".join(map(str, unit)) for unit in board.units) if board else ""
        numbers = [*design.raw_offsets, *design.scaling.divisors] if design.scaling else []
        return Identity(
            design.inputs,
            design.features if board else 0,
            design.responses,
            design.rule,
            design.arithmetic,
            design.average,
            zlib.crc32(f"{board.threshold};{cells}".encode()) if board else 0,
            design.reading_format,
            zlib.crc32(np.array(numbers, "<f8").tobytes()),
            None if learns else weights_checksum(design.weights_after_reset),
        )

    def described(self, spell: Callable[[str, object], str] = keyword) -> dict[str, str]:
        """Describe each of the board's settings as text. `spell` formats an option and its value.

        Options of the rule that are off, such as a margin of 0, are left out. So are all that are
        about learning, if the board only predicts.
        """
        arithmetic = self.arithmetic
        options: dict[str, object] = {
            "input_format": arithmetic.input_format,
            "weight_format": arithmetic.weight_format,
            "tie": self.rule.tie,
        }
        if self.learns:
            options |= {
                "rate": arithmetic.weight_format.text(arithmetic.rate),
                **{name: value for name, value in asdict(self.rule).items() if value},
                "rounding": arithmetic.rounding,
                "overflow": arithmetic.overflow,
            }
        scaled = {}
        if self.reading_format:
            scaled["scaling"] = f"{spell('scale', 'binary')} with checksum {self.scaling:08x}"
            scaled["reading_format"] = spell("reading_format", self.reading_format)
        keep = spell("keep", "average") if self.average else f"{spell('keep', 'last')} or best"
        return {
            "inputs": plural(self.inputs, "input"),
            "classes": f"{max(2, self.responses)} classes",
            "units": spell("units", self.units) if self.units else "no association units",
            "wiring": f"the plugboard with checksum {self.wiring:08x}" if self.units else "",
            **scaled,
            **{name: spell(name, value) for name, value in options.items()},
            "keep": keep if self.learns else "",
        }

    def design(self) -> Design:
        """Make a `Design` with this board's settings, from which to size and decode its replies.

        If the board has association units (fixed features), they become the design's inputs.
        """
        return Design(
            self.units or self.inputs,
            responses=self.responses,
            average=self.average,
            **{name: getattr(self.rule, name) for name in RULE},
            **{name: getattr(self.arithmetic, name) for name in ARITHMETIC},
        )


def differences(on_board: Identity, wanted: Identity) -> list[str]:
    """Return a phrase for each way in which a board's design differs from the wanted one."""
    theirs, ours = on_board.described(), wanted.described()
    found = []
    for name in ours | theirs:
        if name not in ours:
            found.append(f"it has {theirs[name]}, and this run does not")
        elif name not in theirs:
            found.append(f"this run has {ours[name]}, and it does not")
        # The wiring of another number of units differs too, but that goes without saying.
        elif theirs[name] != ours[name] and (name != "wiring" or on_board.units == wanted.units):
            found.append(f"it has {theirs[name]}, and this run {ours[name]}")
    return found


@dataclass(frozen=True)
class Greeting:
    """A board's answer to OPEN, the first request: which design it holds, and how much it can
    buffer.

    The board holds `slots` requests of up to `room` bytes. `trains` says whether it has the command
    TRAIN, which versions 1 and 2 of the protocol lack.
    """

    slots: int
    room: int
    identity: Identity
    trains: bool = True
    has_panel: bool = False

    @staticmethod
    def of(design: Design, *, learns: bool = True, has_panel: bool = False) -> Greeting:
        """Make the reply with which a board built for this design answers the first request."""
        return Greeting(*slots_for(design), Identity.of(design, learns=learns), has_panel=has_panel)

    def __bytes__(self) -> bytes:
        identity, rule, arithmetic = self.identity, self.identity.rule, self.identity.arithmetic
        x, w = arithmetic.input_format, arithmetic.weight_format
        data = _HEAD.pack(MAGIC, VERSION, self.slots, self.room.bit_length() - 1)
        data += _DESIGN.pack(
            identity.inputs,
            identity.units,
            identity.responses,
            _BIPOLAR if x == BIPOLAR else x.signed,
            x.integer_bits,
            x.fraction_bits,
            w.integer_bits,
            w.fraction_bits,
            _TIES.index(rule.tie),
            arithmetic.rounding == "floor",
            arithmetic.overflow == "wrap",
            identity.average,
            identity.wiring,
        )
        data += _VARIANT.pack(rule.no_bias, rule.margin)
        form = identity.reading_format
        readings = (form.signed, form.integer_bits, form.fraction_bits) if form else (0, 0, 0)
        data += _SCALING.pack(*readings, identity.scaling)
        data += _USE.pack(self.has_panel, not identity.learns, identity.fixed_weights or 0)
        return data + field(arithmetic.rate, arithmetic.rate.bit_length())

    @staticmethod
    def read(data: bytes) -> Greeting:
        """Decode a board's first reply. Raise `ValueError` if its protocol version is unknown."""
        if data[:2] != MAGIC or len(data) < 3:
            raise ValueError("another protocol")
        if not 1 <= data[2] <= VERSION:
            raise ValueError(f"version {data[2]} of the protocol, and this is version {VERSION}")
        try:
            return _unpack_greeting(BytesIO(data))
        except (struct.error, IndexError, InputError):
            raise ValueError(f"version {data[2]} of the protocol wrongly") from None


def _unpack_greeting(data: BytesIO) -> Greeting:
    """Decode a board's first reply, once its protocol version is known to be supported."""

    def take(layout: struct.Struct) -> tuple[Any, ...]:
        return layout.unpack(data.read(layout.size))

    _, version, slots, room = take(_HEAD)
    inputs, units, responses, *formats, tie, floors, wraps, average, wiring = take(_DESIGN)
    no_bias, margin = take(_VARIANT) if version > 1 else (False, 0.0)
    r_signed, *r_bits, scaling = take(_SCALING) if version > 3 else (False, 0, 0, 0)
    has_panel, is_fixed, checksum = take(_USE) if version > 3 else (False, False, 0)
    weights = checksum if is_fixed else None
    readings = Format(r_bits[0], r_bits[1], r_signed) if any(r_bits) else None
    signed, x_integer, x_fraction, w_integer, w_fraction = formats
    arithmetic = Arithmetic(
        BIPOLAR if signed == _BIPOLAR else Format(x_integer, x_fraction, signed),
        Format(w_integer, w_fraction),
        rate=int.from_bytes(data.read(), "little"),
        rounding="floor" if floors else "nearest",
        overflow="wrap" if wraps else "saturate",
    )
    rule = Rule(_TIES[tie], margin, no_bias)
    identity = Identity(
        inputs, units, responses, rule, arithmetic, average, wiring, readings, scaling, weights
    )
    identity.design()  # refuses what no board can hold, such as a rate that was cut off
    return Greeting(slots, 1 << room, identity, trains=version > 2, has_panel=has_panel)
