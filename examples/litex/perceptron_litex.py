"""Adds the perceptron that `perceptron export --bus wishbone` wrote to a LiteX system."""

from pathlib import Path

from litex.soc.integration.soc import SoC, SoCRegion
from litex.soc.interconnect import wishbone
from migen import ClockSignal, Instance, ResetSignal, Signal


def add_perceptron(soc: SoC, export: Path, origin: int, size: int) -> Signal:
    """Put the perceptron in the folder `export` on a system's bus, and return its interrupt.

    Its registers start at the address `origin`. `size` is PERCEPTRON_SIZE, from perceptron.h.
    """
    bus, irq = wishbone.Interface(data_width=32, addressing="word"), Signal()
    soc.specials += Instance(
        "perceptron_wishbone",
        i_clk=ClockSignal(),
        i_reset=ResetSignal(),
        i_wb_cyc=bus.cyc,
        i_wb_stb=bus.stb,
        i_wb_we=bus.we,
        i_wb_adr=bus.adr[: (size // 4 - 1).bit_length()],
        i_wb_sel=bus.sel,
        i_wb_dat_w=bus.dat_w,
        o_wb_dat_r=bus.dat_r,
        o_wb_ack=bus.ack,
        o_irq=irq,
    )
    soc.platform.add_sources(export, "perceptron.v", "perceptron_wishbone.v")
    soc.bus.add_slave("perceptron", bus, SoCRegion(origin, size, cached=False))
    return irq
