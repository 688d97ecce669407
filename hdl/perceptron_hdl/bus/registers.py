"""The registers through which a processor uses the perceptron, described as plain data.

The circuit is made from this description, and so are an export's README, C code and SystemRDL file.

Every register is made of 32-bit words, the lowest first. To *wait* is to read STATUS until BUSY is
0. A *command* is one write to CONTROL, and any read after that write already sees it in STATUS.

    Learn or predict   Write INPUTS. Command LEARN with CLASS, or PREDICT. Wait. The word that ended
                       the wait has HAS_RESULT, PREDICTION, CORRECTED and OVERFLOW.
    Read a score       After a result, command READ_SCORE with CLASS. Wait. Read VALUE.
    Read a weight      Command READ_WEIGHT or READ_SUM with CLASS and INDEX. Wait. Read VALUE.
    Load a weight      Write NEW_WEIGHT. Command LOAD_WEIGHT with CLASS and INDEX. Wait.
    Start again        Command RESET, which is taken even while BUSY.

A result stays until the next LEARN, PREDICT or RESET, and VALUE until the next command. INPUTS and
NEW_WEIGHT stay until they are written. BUSY is 0 after a reset: if the circuit is still setting its
weights, the first command just takes longer. A misuse sets its flag in EVENTS, and is otherwise
ignored. But a bad command discards the older result or VALUE, which could pass for its answer.

A design has only the registers, fields and commands that it can use. The rest keep their places.
"""

from __future__ import annotations

import math
import zlib
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal

from perceptron_model.design import Design
from perceptron_model.formats import BIPOLAR

Bus = Literal["wishbone", "axi-lite", "axi-stream"]
Permission = Literal["read", "write", "read, write", "read, write 1 to clear"]

WORD_BITS = 32
WORD_BYTES = 4
IDENTITY = int.from_bytes(b"PER1")
"""Every perceptron with this map answers this at offset 0. Another map would get another digit."""
OFFSETS = {
    "IDENTITY": 0x00,
    "DESIGN": 0x04,
    "STATUS": 0x08,
    "CONTROL": 0x0C,
    "EVENTS": 0x10,
    "IRQ_ENABLE": 0x14,
    "NEW_WEIGHT": 0x18,
    "VALUE": 0x20,
    "SAMPLES": 0x30,
    "CORRECTIONS": 0x34,
    "OVERFLOWS": 0x38,
}
FIXED_BYTES = 0x40
"""All registers but INPUTS lie below this offset, and at the same place in every design."""


class BusCommand(IntEnum):
    """The commands that a processor can write to the register CONTROL."""

    LEARN = 1
    PREDICT = 2
    READ_SCORE = 3
    READ_WEIGHT = 4
    READ_SUM = 5
    LOAD_WEIGHT = 6
    CLEAR_COUNTS = 7
    RESET = 8


COMMAND_MEANINGS = {
    BusCommand.LEARN: "Score the inputs, and correct the weights unless they give CLASS",
    BusCommand.PREDICT: "Score the inputs",
    BusCommand.READ_SCORE: "Put the last result's score of unit CLASS in VALUE",
    BusCommand.READ_WEIGHT: "Put weight INDEX of unit CLASS in VALUE",
    BusCommand.READ_SUM: "Put that weight's sum over all samples learned in VALUE",
    BusCommand.LOAD_WEIGHT: "Set weight INDEX of unit CLASS to NEW_WEIGHT",
    BusCommand.CLEAR_COUNTS: "Set the counts to 0",
    BusCommand.RESET: "Drop what is under way, and reset the weights and the counts",
}


@dataclass(frozen=True)
class Field:
    """A named run of bits within a register, from bit `low` up."""

    name: str
    low: int
    bits: int
    meaning: str

    @property
    def mask(self) -> int:
        """A word that has ones in this field's bits, and zeros elsewhere."""
        return ((1 << self.bits) - 1) << self.low


@dataclass(frozen=True)
class Register:
    """The description of one register that a processor sees, at the byte address `offset`.

    A register with no `fields` holds a single number. `constant` is that number, if it never
    changes.
    """

    name: str
    offset: int
    words: int
    access: Permission
    meaning: str
    fields: tuple[Field, ...] = ()
    constant: int | None = None


BUSY = Field("BUSY", 0, 1, "A command is under way")
HAS_RESULT = Field("HAS_RESULT", 1, 1, "A sample's result is here")
HAS_VALUE = Field("HAS_VALUE", 2, 1, "VALUE holds what the last command read")
MISUSED = Field("MISUSED", 3, 1, "EVENTS has a flag of misuse")
OVERFLOW = Field("OVERFLOW", 4, 1, "A weight left its range in this result's correction")
PREDICTION = Field("PREDICTION", 8, 8, "The class that the scores gave; of two, 1 is positive")
CORRECTED = Field("CORRECTED", 16, 8, "How many response units were corrected")

COMMAND = Field("COMMAND", 0, 8, "What to do")
CLASS = Field("CLASS", 8, 8, "The right class, or a response unit; two classes have only unit 0")
INDEX = Field("INDEX", 16, 16, "Which weight; 0 is the bias")

RESULT = Field("RESULT", 0, 1, "A result came")
OVERFLOWED = Field("OVERFLOWED", 1, 1, "A weight left its range")
BAD_ADDRESS = Field("BAD_ADDRESS", 2, 1, "A read or a write that no register takes")
PARTIAL_WRITE = Field("PARTIAL_WRITE", 3, 1, "A write of less than a whole word")
BUSY_WRITE = Field("BUSY_WRITE", 4, 1, "A command, an input or a weight was written while BUSY")
EMPTY_READ = Field("EMPTY_READ", 5, 1, "A score or VALUE was asked for, and there was none")
BAD_COMMAND = Field("BAD_COMMAND", 6, 1, "No such command, class, unit or weight")
BAD_LENGTH = Field("BAD_LENGTH", 7, 1, "A packet was too short or too long")
MISUSES = BAD_ADDRESS, PARTIAL_WRITE, BUSY_WRITE, EMPTY_READ, BAD_COMMAND, BAD_LENGTH


def words_for(bits: int) -> int:
    """Return how many 32-bit words it takes to hold this many bits."""
    return math.ceil(bits / WORD_BITS)


def word_address(name: str) -> int:
    """Return a register's address in words, and not in bytes."""
    return OFFSETS[name] // WORD_BYTES


def power_of_two(least: int) -> int:
    """Return the smallest power of two that is `least` or more."""
    return 1 << (least - 1).bit_length()


@dataclass(frozen=True)
class RegisterMap:
    """The registers that a design has on a bus. If `learns` is False, its weights are fixed."""

    design: Design
    bus: Bus
    learns: bool = True

    @property
    def streams(self) -> bool:
        """Whether samples and results travel as packets, and not through registers."""
        return self.bus == "axi-stream"

    @property
    def design_hash(self) -> int:
        """A hash of the design, by which software can check that it talks to the right circuit.

        It is the same on the Wishbone and AXI4-Lite buses.
        """
        return zlib.crc32(repr((self.design, self.learns, self.streams)).encode())

    @property
    def slot_bits(self) -> int:
        """The bits that each input takes in INPUTS: 8, 16 or 32, as in an array in C."""
        return max(8, power_of_two(self.design.port_format.bits))

    @property
    def input_words(self) -> int:
        """The number of words in the register INPUTS."""
        return words_for(self.design.inputs * self.slot_bits)

    @property
    def inputs_offset(self) -> int:
        """The byte address of the register INPUTS, halfway up the peripheral's address space."""
        return max(FIXED_BYTES, power_of_two(self.input_words * WORD_BYTES))

    @property
    def size(self) -> int:
        """The bytes of address space that the peripheral takes."""
        return FIXED_BYTES if self.streams else 2 * self.inputs_offset

    @property
    def address_bits(self) -> int:
        """The width of a byte address. The Wishbone bus addresses words, so it uses two
        bits fewer.
        """
        return (self.size - 1).bit_length()

    @property
    def value_bits(self) -> int:
        """The bits of the widest number that a command can put in VALUE, or 0 if there is none."""
        weight = self.design.value_bits if self.learns else 0
        return max(weight, 0 if self.streams else self.design.score_format.bits)

    @property
    def commands(self) -> tuple[BusCommand, ...]:
        """The commands that this design's CONTROL register takes."""
        has = {
            BusCommand.LEARN: self.learns and not self.streams,
            BusCommand.PREDICT: not self.streams,
            BusCommand.READ_SCORE: not self.streams,
            BusCommand.READ_WEIGHT: self.learns,
            BusCommand.READ_SUM: self.learns and self.design.average,
            BusCommand.LOAD_WEIGHT: self.learns,
        }
        return tuple(command for command in BusCommand if has.get(command, True))

    @property
    def result_fields(self) -> tuple[Field, ...]:
        """The fields that describe a result, in the register STATUS or a packet's first word."""
        return (OVERFLOW, PREDICTION, CORRECTED) if self.learns else (PREDICTION,)

    @property
    def events(self) -> tuple[Field, ...]:
        """The flags that this design's EVENTS register has."""
        has = {OVERFLOWED: self.learns, EMPTY_READ: self.value_bits > 0, BAD_LENGTH: self.streams}
        return tuple(event for event in (RESULT, OVERFLOWED, *MISUSES) if has.get(event, True))

    @cached_property
    def registers(self) -> dict[str, Register]:
        """This design's registers by name, in the order of their offsets."""
        design, learns = self.design, self.learns
        status = [BUSY, MISUSED]
        if self.value_bits:
            status.append(HAS_VALUE)
        if not self.streams:
            status += [HAS_RESULT, *self.result_fields]
        status.sort(key=lambda field: field.low)
        control = (COMMAND, CLASS, INDEX) if learns else (COMMAND, CLASS)
        weight_words = words_for(design.weight_format.bits) if learns else 0
        input_words = 0 if self.streams else self.input_words
        clears: Permission = "read, write 1 to clear"
        enables = "`irq` is high while a bit is set both here and in EVENTS"
        weight = f"The raw weight to load. Bits above its {design.weight_format.bits} are ignored"
        value = "The raw number that the last command read, with its sign extended"
        inputs = f"The raw inputs, {self.slot_bits} bits for each, the first in the low bits"
        if design.port_format == BIPOLAR:
            inputs += ". Only an input's lowest bit counts: 1 for +1, and 0 for -1"
        offsets = OFFSETS | {"INPUTS": self.inputs_offset}

        def register(name: str, *rest: Any, **more: Any) -> Register:
            return Register(name, offsets[name], *rest, **more)

        every = (
            register("IDENTITY", 1, "read", "Marks a perceptron", constant=IDENTITY),
            register("DESIGN", 1, "read", "The design's hash", constant=self.design_hash),
            register("STATUS", 1, "read", "How the last command stands", tuple(status)),
            register("CONTROL", 1, "write", "Starts a command", control),
            register("EVENTS", 1, clears, "Flags that stay until cleared", self.events),
            register("IRQ_ENABLE", 1, "read, write", enables, self.events),
            register("NEW_WEIGHT", weight_words, "write", weight),
            register("VALUE", words_for(self.value_bits), "read", value),
            register("SAMPLES", 1, "read", "Counts samples, learned or predicted"),
            register("CORRECTIONS", int(learns), "read", "Counts corrections, of all units"),
            register("OVERFLOWS", int(learns), "read", "Counts corrections that overflowed"),
            register("INPUTS", input_words, "write", inputs),
        )
        # A register of no words is one that this design does not have.
        return {each.name: each for each in every if each.words}
