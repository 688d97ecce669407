"""Boards are data: the built-in ones are TOML files, read in the same way as a user's own."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perceptron_hdl.board.top import CONSTANT
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from ..signatures import public

OPEN_FAMILIES = ("ice40", "ecp5", "gowin")
VENDOR_TOOLS = {"xilinx": "Vivado", "intel": "Quartus"}
FAMILIES = (*OPEN_FAMILIES, *VENDOR_TOOLS)
MAX_FILE_BYTES = 100_000
_FOLDER = Path(__file__).with_name("catalog_files")

# These values go into shell scripts, Tcl and constraints, so none may hold anything but a name.
_WORD = r"[A-Za-z0-9][A-Za-z0-9_./-]{0,63}"
_WORDS = r"[A-Za-z0-9][A-Za-z0-9_. -]{0,63}"
# A title goes only into messages and the README: any text on one line, with no markup.
_TITLE = r"[^\x00-\x1f\x7f-\x9f<>\[\]`|*\\]{1,64}"
# The end of a port's name, which must be legal in both Verilog and VHDL.
_PORT = r"(?=.{1,32}$)[a-z0-9]+(_[a-z0-9]+)*"
_DEVICES = {
    "ice40": (r"lp384|(lp|hx)[148]k|up[35]k|u[124]k", "up5k"),
    "ecp5": (r"12k|(um-|um5g-)?(25|45|85)k", "25k"),
    "gowin": (r"GW[A-Za-z0-9-]{1,20}", "GW1N-9C"),
    "intel": (_WORDS, "MAX 10"),
}


@dataclass(frozen=True)
class Pin:
    site: str
    standard: str
    active_low: bool = False


@dataclass(frozen=True)
class Constant:
    """An output that the board needs held at one level."""

    name: str
    pin: Pin
    level: str  # "high" or "low"

    @property
    def port(self) -> str:
        return f"{CONSTANT}_{self.name}"


@dataclass(frozen=True)
class Board:
    """An FPGA board: its chip, its clock and its pins.

    `device` is the chip's name to nextpnr or its family's to Quartus, and `loader` the board's name
    to openFPGALoader. `rx` is an input of the FPGA, and `tx` an output.
    """

    name: str
    title: str
    family: str
    part: str
    device: str
    package: str
    ram_kbits: int
    dsp: bool
    loader: str | None
    clock_hz: int
    clock: Pin
    rx: Pin
    tx: Pin
    leds: tuple[Pin, ...]
    button: Pin | None
    constants: tuple[Constant, ...] = ()

    @property
    def is_max10(self) -> bool:
        """Intel's MAX 10 has its flash memory on the chip, and files of its own for it."""
        return self.family == "intel" and self.device.upper() == "MAX 10"

    @property
    def has_spram(self) -> bool:
        """An iCE40 UltraPlus has 1 Mbit of single-port RAM, beside its block RAM."""
        return self.family == "ice40" and self.device.startswith("up")

    def uses_spram(self, design: Design) -> bool:
        return self.has_spram and design.memory == "single-port"

    @property
    def pins(self) -> dict[str, Pin]:
        """Every pin, by the name of its port on the top level."""
        pins = {"clk": self.clock, "rx": self.rx, "tx": self.tx}
        pins |= {f"led{number}": pin for number, pin in enumerate(self.leds)}
        pins |= {"button": self.button} if self.button else {}
        return pins | {constant.port: constant.pin for constant in self.constants}


def list_boards() -> list[Board]:
    """The built-in boards."""
    boards = map(_read, sorted(_FOLDER.glob("*.toml")))
    return sorted(boards, key=lambda board: FAMILIES.index(board.family))


@public
def find_board(board: Board | PathLike) -> Board:
    """A built-in board by its name, or the board that a TOML file describes."""
    if isinstance(board, Board):
        return board
    built_in = {path.stem: path for path in sorted(_FOLDER.glob("*.toml"))}
    path = built_in.get(re.sub("[_ ]", "-", str(board).lower()), Path(board))
    if not path.is_file():
        raise InputError(
            f"There is no board or file {str(board)!r}. Choose from: {', '.join(built_in)}; "
            "or describe your own board in a TOML file."
        )
    return _read(path)


class _Table:
    """One table of a board file. Each key is taken once, so that what is left is a mistake."""

    def __init__(self, path: Path, values: dict[str, Any], prefix: str = "") -> None:
        self.path, self.prefix = path, prefix
        self.values = {key.lower(): value for key, value in values.items()}
        if len(self.values) < len(values):
            raise InputError(f"{path}: two keys differ only in their case. Remove one.")
        self.known: list[str] = []
        self.parts: list[_Table] = []

    def take(self, key: str, kind: type, example: str, default: Any = ...) -> Any:
        self.known.append(key)
        if key not in self.values:
            if default is ...:
                line = example if kind is dict else f"{key} = {example}"
                raise InputError(f"{self.path}: {self.prefix}{key} is missing. Add: {line}")
            return default
        value = self.values.pop(key)
        if kind is int and isinstance(value, float) and value.is_integer():
            value = int(value)
        if kind is not object and type(value) is not kind:
            raise self.refusal(key, value, example)
        return value

    def refusal(self, key: str, value: object, example: str) -> InputError:
        return InputError(
            f"{self.path}: {self.prefix}{key} cannot be {value!r}. Write it like {example}."
        )

    def name(self, key: str, value: object, pattern: str, example: str) -> str:
        text = str(value).strip()
        if type(value) not in (str, int) or not re.fullmatch(pattern, text, re.I | re.A):
            raise self.refusal(key, value, example)
        return text

    def text(self, key: str, example: str, pattern: str = _WORD, default: Any = ...) -> Any:
        value = self.take(key, object, example, default)
        return value if value is default else self.name(key, value, pattern, example)

    def number(self, key: str, low: int, high: int, example: str, default: Any = ...) -> int:
        value: int = self.take(key, int, example, default)
        if not low <= value <= high:
            raise self.refusal(key, value, f"{example}, from {low:,} to {high:,}")
        return value

    def table(self, key: str) -> _Table:
        name = self.prefix + key
        self.parts.append(_Table(self.path, self.take(key, dict, f"[{name}]"), f"{name}."))
        return self.parts[-1]

    def pins(self, sites: dict[str, Any], standard: str, *, polar: bool = False) -> list[Pin]:
        standard = self.text("standard", '"LVCMOS33"', _WORDS, standard).upper()
        low = polar and self.text("active", '"high" or "low"', "high|low").lower() == "low"
        names = (self.name(key, site, r"\w{1,16}", '"35" or "G2"') for key, site in sites.items())
        return [Pin(name.upper(), standard, low) for name in names]

    def sites(self, *keys: str) -> dict[str, Any]:
        return {key: self.take(key, object, '"35"') for key in keys}

    def close(self) -> None:
        for key in self.values:
            raise InputError(
                f"{self.path}: there is no key {self.prefix + key!r}. "
                f"Choose from: {', '.join(dict.fromkeys(self.known))}."
            )
        for part in self.parts:
            part.close()


def _constants(table: _Table, standard: str) -> tuple[Constant, ...]:
    found = []
    for key in list(table.values):
        name = table.name("name", key, _PORT, "wifi_gpio0")
        entry = table.table(key)
        (pin,) = entry.pins(entry.sites("pin"), standard)
        level = entry.text("level", '"high" or "low"', "high|low")
        found.append(Constant(name, pin, level.lower()))
    return tuple(found)


def _read(path: Path) -> Board:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is too large to be a board file. Give `board` a TOML file.")
    try:
        top = _Table(path, tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    name = re.sub(r"[^a-z0-9]+", "-", path.stem.lower()).strip("-") or "board"
    family = top.text("family", f'"ice40" (or {", ".join(FAMILIES[1:])})', "|".join(FAMILIES))
    family, device, package = family.lower(), "", ""
    if family in _DEVICES:
        pattern, example = _DEVICES[family]
        device = top.text("device", f'"{example}"', pattern)
        device = {"gowin": device.upper(), "intel": device}.get(family, device.lower())
    if family == "ice40":
        package = top.text("package", '"sg48"', r"\w{1,16}(:4k)?").lower()
    elif family == "ecp5":
        package = top.text("package", '"CABGA381"').upper()
    usual = "3.3-V LVTTL" if family == "intel" else "LVCMOS33"
    standard = top.text("standard", f'"{usual}"', _WORDS, usual)

    clock, uart = top.table("clock"), top.table("uart")
    rx, tx = uart.pins(uart.sites("rx", "tx"), standard)
    leds, button = [], None
    if "leds" in top.values:
        table = top.table("leds")
        sites = enumerate(table.take("pins", list, '["11", "37"]')[:4])
        leds = table.pins({f"pins[{n}]": site for n, site in sites}, standard, polar=True)
    if "button" in top.values:
        table = top.table("button")
        (button,) = table.pins(table.sites("pin"), standard, polar=True)
    constants = _constants(top.table("constants"), standard) if "constants" in top.values else ()
    top.known += ["leds", "button", "constants"]
    has_dsp = family != "gowin" and not device.startswith(("lp", "hx"))
    board = Board(
        name=name,
        title=top.text("title", '"My board"', _TITLE, name),
        family=family,
        part=top.text("part", '"iCE40UP5K"'),
        device=device,
        package=package,
        ram_kbits=top.number("ram_kbits", 0, 10**6, "120", 64),
        dsp=top.take("dsp", bool, "true", has_dsp),
        loader=top.text("loader", '"ice40_generic"', default=None),
        clock_hz=clock.number("hz", 100_000, 10**9, "12_000_000"),
        clock=clock.pins(clock.sites("pin"), standard)[0],
        rx=rx,
        tx=tx,
        leds=tuple(leds),
        button=button,
        constants=constants,
    )
    top.close()
    used: dict[str, str] = {}
    for port, pin in board.pins.items():
        if (other := used.setdefault(pin.site, port)) != port:
            raise InputError(f"{path}: pin {pin.site} is given to both {other} and {port}.")
    return board
