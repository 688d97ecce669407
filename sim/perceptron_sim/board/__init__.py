"""The virtual board: the exported top level under Verilator, behind a port that a host can open."""

from .chip import Chip, board_sources
from .virtual_board import Cable, VirtualBoard

__all__ = ["Cable", "Chip", "VirtualBoard", "board_sources"]
