"""The virtual board: the exported top level under Verilator, behind a port that a host can open."""

from .board import Cable, VirtualBoard
from .chip import Chip, board_sources

__all__ = ["Cable", "Chip", "VirtualBoard", "board_sources"]
