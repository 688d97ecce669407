"""The virtual board: the exported top level under Verilator, behind a port that a host can open."""

from .chip import Chip, board_sources
from .virtual_board import Transport, VirtualBoard

__all__ = ["Chip", "Transport", "VirtualBoard", "board_sources"]
