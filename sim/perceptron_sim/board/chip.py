"""Simulates the FPGA of a virtual board, by compiling its Verilog with the Verilator simulator."""

from __future__ import annotations

import ctypes
from contextlib import AbstractContextManager
from ctypes import c_double, c_int64, c_void_p

from perceptron_hdl.board import top as board
from perceptron_hdl.board.top import LAMPS, MODULE, POWER_ON_CLOCKS, BoardConfig
from perceptron_model.design import Design

from ..sources import Language, generate, machine_source
from ..templates import render
from ..tools.verilator import build_library


def board_sources(
    design: Design, config: BoardConfig, lang: Language = "verilog"
) -> dict[str, str]:
    """Return all HDL files for a board's FPGA, in compile order, as texts by file name."""
    top = generate(board.top, design, config, "perceptron", name=MODULE, lang=lang)
    return machine_source(design, lang, learns=config.learns) | top


class Chip(AbstractContextManager["Chip"]):
    """A simulation of a board's top level, seen only at its pins.

    `closed` holds the ports of the switches that are on and the buttons that are down. `lit` names
    the lamps that are on, and `ever_lit` all that have been on in any clock. `sources` is other
    Verilog with the same pins to simulate, such as a bitstream that was turned back into Verilog.
    """

    def __init__(
        self, design: Design, config: BoardConfig, sources: dict[str, str] | None = None
    ) -> None:
        self._contacts = [port for port in config.active_low if port not in LAMPS]
        lamp_ports = [port for port in config.active_low if port in LAMPS]
        self.lamps = [LAMPS[port] for port in lamp_ports]
        pins = {"contacts": self._contacts, "lamps": lamp_ports}
        cpp = render("board.cpp", design, config=config, module=MODULE, **pins)
        path = build_library(sources or board_sources(design, config), MODULE, cpp)
        self._library = library = ctypes.CDLL(str(path))
        library.board_open.restype, library.board_run.restype = c_void_p, c_int64
        self._board = c_void_p(library.board_open())
        self.config, self.clocks, self.waiting = config, 0, 0
        self.closed: set[str] = set()
        self.lit: set[str] = set()
        self.ever_lit: set[str] = set()
        self.run(POWER_ON_CLOCKS + 2)  # no host is quicker than that

    def __exit__(self, *_: object) -> None:
        self._library.board_close(self._board)

    @property
    def seconds(self) -> float:
        """The simulated time that has passed, in seconds."""
        return self.clocks / self.config.clock_hz

    def send(self, data: bytes) -> None:
        """Queue bytes to be sent to the simulated FPGA on its serial input pin."""
        self._library.board_send(self._board, data, c_int64(len(data)))
        self.waiting += len(data)  # the queued bytes that have yet to start

    def run(self, clocks: int, baud: float | None = None) -> bytes:
        """Simulate this many clocks, and return the bytes that the FPGA sent on its serial pin.

        They are decoded as a computer would decode them, with its port set to `baud`.
        """
        bit_clocks = c_double(self.config.clock_hz / (baud or self.config.baud or 1))
        closed = bytes(port in self.closed for port in self._contacts)
        out, seen = ctypes.create_string_buffer(clocks // 9 + 1), (c_int64 * 3)()
        count = self._library.board_run(self._board, c_int64(clocks), bit_clocks, closed, out, seen)
        now, ever, self.waiting = seen
        self.clocks += clocks
        self.lit = {name for n, name in enumerate(self.lamps) if now >> n & 1}
        self.ever_lit |= {name for n, name in enumerate(self.lamps) if ever >> n & 1}
        return ctypes.string_at(out, count)
