"""The layout of the packets in which samples and results travel on AXI4-Stream.

A sample is a CONTROL word with LEARN or PREDICT, and then the inputs as INPUTS would hold them.
A result is a word with the result's fields of STATUS, and then each response unit's score. Both are
little-endian, and fill whole transfers, whose bytes number a power of two, as a DMA wants.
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
        """Whether a sample's packet is one transfer, as it is if the core takes it in one beat."""
        return self.registers.design.beats == 1

    @property
    def sample_width(self) -> int:
        """The bytes in `s_axis_tdata`. They hold at least a beat, so that the core never waits."""
        beat = self.registers.design.beat_inputs * self.slot
        if self.is_one_transfer:
            return power_of_two(WORD_BYTES + beat)
        return power_of_two(max(WORD_BYTES, beat))

    @property
    def inputs_offset(self) -> int:
        """The byte at which the inputs start. Of several transfers, the command has the first
        alone.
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
        """The bytes of one score in a result, whose sign is extended to whole words."""
        return words_for(self.registers.design.score_format.bits) * WORD_BYTES

    @property
    def result_length(self) -> int:
        """The bytes in a result's packet. It is one transfer, so `m_axis_tdata` is as wide."""
        return power_of_two(WORD_BYTES + self.registers.design.responses * self.score_length)
