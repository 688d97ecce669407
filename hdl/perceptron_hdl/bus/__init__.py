"""The circuit as a peripheral: one register map, behind Wishbone or AXI."""
