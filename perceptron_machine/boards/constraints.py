"""A board's pins and clock, in the language of each family's tools."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from .catalog import Board, Pin

SUFFIXES = {"ice40": "pcf", "ecp5": "lpf", "gowin": "cst", "xilinx": "xdc", "intel": "qsf"}


def constraints(board: Board, pins: Mapping[str, Pin]) -> str:
    """The text of the constraint file for these of the board's pins."""
    writer = {"ice40": _pcf, "ecp5": _lpf, "gowin": _cst, "xilinx": _xdc, "intel": _qsf}
    return "".join(f"{line}\n" for line in writer[board.family](board, pins))


def timing_constraints(board: Board, pins: Mapping[str, Pin]) -> list[str]:
    """SDC. Every input is synchronised and every output is slow, so no pin has a deadline."""
    inputs = [port for port in pins if port in ("rx", "button")]
    outputs = [port for port in pins if port not in ("clk", *inputs)]
    return [
        f"create_clock -name clk -period {1e9 / board.clock_hz:.3f} [get_ports {{clk}}]",
        f"set_false_path -from [get_ports {{{' '.join(inputs)}}}]",
        f"set_false_path -to [get_ports {{{' '.join(outputs)}}}]",
    ]


def _pull(port: str, pin: Pin) -> str | None:
    """Which way an input is pulled, so that it rests when nothing drives it."""
    if port == "button":
        return "UP" if pin.active_low else "DOWN"
    return "UP" if port == "rx" else None


def _pcf(board: Board, pins: Mapping[str, Pin]) -> Iterator[str]:
    for port, pin in pins.items():
        yield f"set_io {'-pullup yes ' * (_pull(port, pin) == 'UP')}{port} {pin.site}"


def _lpf(board: Board, pins: Mapping[str, Pin]) -> Iterator[str]:
    for port, pin in pins.items():
        yield f'LOCATE COMP "{port}" SITE "{pin.site}";'
        yield f'IOBUF PORT "{port}" IO_TYPE={pin.standard} PULLMODE={_pull(port, pin) or "NONE"};'
    yield f'FREQUENCY PORT "clk" {board.clock_hz / 1e6:g} MHZ;'


def _cst(board: Board, pins: Mapping[str, Pin]) -> Iterator[str]:
    for port, pin in pins.items():
        yield f'IO_LOC "{port}" {pin.site};'
        yield f'IO_PORT "{port}" IO_TYPE={pin.standard} PULL_MODE={_pull(port, pin) or "NONE"};'


def _xdc(board: Board, pins: Mapping[str, Pin]) -> Iterator[str]:
    for port, pin in pins.items():
        where = f"PACKAGE_PIN {pin.site} IOSTANDARD {pin.standard}"
        yield f"set_property -dict {{{where}}} [get_ports {{{port}}}]"
    yield from timing_constraints(board, pins)
    if board.clock.standard == "LVCMOS33":
        yield "set_property CONFIG_VOLTAGE 3.3 [current_design]"
        yield "set_property CFGBVS VCCO [current_design]"


def _qsf(board: Board, pins: Mapping[str, Pin]) -> Iterator[str]:
    yield f'set_global_assignment -name FAMILY "{board.device}"'
    yield f"set_global_assignment -name DEVICE {board.part}"
    if board.is_max10:  # without this, its block RAM cannot hold a ROM
        mode = "SINGLE IMAGE WITH ERAM"
        yield f'set_global_assignment -name INTERNAL_FLASH_UPDATE_MODE "{mode}"'
    for port, pin in pins.items():
        yield f"set_location_assignment PIN_{pin.site} -to {port}"
        yield f'set_instance_assignment -name IO_STANDARD "{pin.standard}" -to {port}'
        if port == "rx":
            yield "set_instance_assignment -name WEAK_PULL_UP_RESISTOR ON -to rx"
