"""Where everything lies in the packets of AXI4-Stream.

A sample is a CONTROL word with LEARN or PREDICT, and then the inputs as INPUTS would hold them.
A result is a word with the result's fields of STATUS, and then each response unit's score. Both are
little-endian, and fill whole transfers, whose bytes number a power of two, as a DMA wants.
"""

from __future__ import annotations

from dataclasses import dataclass

from .registers import WORD_BYTES, RegisterMap, power_of_two, words_for


@dataclass(frozen=True)
class Packets:
    """All sizes and offsets are in bytes."""

    registers: RegisterMap

    @property
    def slot(self) -> int:
        return self.registers.slot_bits // 8

    @property
    def is_one_transfer(self) -> bool:
        """A core that takes a sample in one beat may take one on every clock."""
        return self.registers.design.beats == 1

    @property
    def sample_width(self) -> int:
        """Of `s_axis_tdata`. It holds a beat at least, so that the core never waits."""
        beat = self.registers.design.beat_inputs * self.slot
        return power_of_two(WORD_BYTES + beat if self.is_one_transfer else max(WORD_BYTES, beat))

    @property
    def inputs_offset(self) -> int:
        """Where there are several transfers, the command has the first to itself."""
        return WORD_BYTES if self.is_one_transfer else self.sample_width

    @property
    def sample_transfers(self) -> int:
        used = self.inputs_offset + self.registers.design.inputs * self.slot
        return -(-used // self.sample_width)

    @property
    def sample_length(self) -> int:
        return self.sample_transfers * self.sample_width

    @property
    def score_length(self) -> int:
        """A score has its sign extended to whole words."""
        return words_for(self.registers.design.score_format.bits) * WORD_BYTES

    @property
    def result_length(self) -> int:
        """A result is one transfer, so this is also the width of `m_axis_tdata`."""
        return power_of_two(WORD_BYTES + self.registers.design.responses * self.score_length)
