"""The layout of the packets in which samples and results travel on an AXI4-Stream bus.

A sample's packet starts with the command LEARN or PREDICT, laid out as in the register CONTROL. The
inputs follow, as in the register INPUTS. A result's packet starts with the predicted class and
flags, as in the register STATUS. The scores follow.

Both are little-endian, and padded to whole transfers. The bytes in a transfer are a power of two,
as DMA controllers expect, though a large design's ports can be too wide for one.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from .registers import WORD_BYTES, RegisterMap, power_of_two, words_for


@dataclass(frozen=True)
class Packets:
    """The sizes and offsets, all in bytes, of one design's packets on AXI4-Stream."""

    registers: RegisterMap

    @property
    def slot(self) -> int:
        """The bytes that each input takes in a packet."""
        return self.registers.slot_bits // 8

    @property
    def is_one_transfer(self) -> bool:
        """Whether a sample's packet is a single transfer. It is if the core takes all inputs at
        once.
        """
        return self.registers.design.beats == 1

    @property
    def sample_width(self) -> int:
        """The bytes in one transfer of a sample's packet, which is the width of `s_axis_tdata`.

        A transfer holds at least as many inputs as the core takes at once, so the core never waits.
        """
        beat = self.registers.design.beat_inputs * self.slot
        if self.is_one_transfer:
            return power_of_two(WORD_BYTES + beat)
        return power_of_two(max(WORD_BYTES, beat))

    @property
    def inputs_offset(self) -> int:
        """The byte at which the inputs start in a sample's packet.

        In a packet of several transfers, the first holds only the command.
        """
        return WORD_BYTES if self.is_one_transfer else self.sample_width

    @property
    def sample_transfers(self) -> int:
        """The number of transfers in a sample's packet."""
        used = self.inputs_offset + self.registers.design.inputs * self.slot
        return math.ceil(used / self.sample_width)

    @property
    def sample_length(self) -> int:
        """The bytes in a sample's packet, with its padding."""
        return self.sample_transfers * self.sample_width

    @property
    def score_length(self) -> int:
        """The bytes that one score takes in a result's packet, sign-extended to 32-bit words."""
        return words_for(self.registers.design.score_format.bits) * WORD_BYTES

    @property
    def result_length(self) -> int:
        """The bytes in a result's packet. It is one transfer, so `m_axis_tdata` is as wide."""
        return power_of_two(WORD_BYTES + self.registers.design.responses * self.score_length)
