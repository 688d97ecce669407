"""Real chips: the board catalog, the bitstream flow and flashing."""
