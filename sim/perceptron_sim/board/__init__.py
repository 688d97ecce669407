"""The virtual board, which simulates a board's whole top level behind a serial port."""

from .chip import Chip, board_sources
from .virtual_board import VirtualBoard

__all__ = ["Chip", "VirtualBoard", "board_sources"]
