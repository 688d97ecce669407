"""Reads the TOML files that describe FPGA boards. A built-in board's is read like a user's own."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from perceptron_hdl.board.top import CONSTANT, LAMPS, LEDS
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from ..signatures import public

NARROW_BITS = 3
FAMILIES = "ice40", "ecp5", "gowin", "xilinx", "intel"
VENDOR_TOOLS = {"xilinx": "Vivado", "intel": "Quartus"}
"""The maker's own tool for each chip family that the open tools do not build for."""
TINY_TAPEOUT = "tiny-tapeout"
"""The name that `export` takes in place of a board's, to write a chip for Tiny Tapeout."""
MAX_FILE_BYTES = 100_000
BUILT_IN = Path(__file__).with_name("catalog_files")


@dataclass(frozen=True)
class Pin:
    """A pin of the FPGA's package, joined to one port of the top level.

    `site` is the package's name for the pin, such as 35 or G2, and `standard` is its I/O standard.
    `level` is "high" or "low" for an output that the board needs held there, and otherwise None.
    """

    port: str
    site: str
    standard: str
    active_low: bool = False
    level: str | None = None

    @property
    def is_output(self) -> bool:
        """Whether the FPGA drives the pin."""
        return self.port in ("tx", *LAMPS) or self.level is not None

    @property
    def pull(self) -> str:
        """The pin's pull resistor, which holds an input at rest while nothing drives it."""
        if self.is_output or self.port == "clk":
            return "NONE"
        return "UP" if self.active_low or self.port == "rx" else "DOWN"


@dataclass(frozen=True)
class Board:
    """An FPGA board: its chip, its clock and its pins.

    `device` is what the routing tool, nextpnr or Quartus, calls the chip. `loader` is what the
    programming tool, openFPGALoader, calls the board. `rx` is the FPGA's serial input, and `tx` its
    output. `constants` are the outputs that the board needs held at one level. `panel` has the
    pins of a front panel, and `panel_note` says where on the board they are.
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
    rx: Pin | None
    tx: Pin | None
    leds: tuple[Pin, ...]
    button: Pin | None
    constants: tuple[Pin, ...] = ()
    panel: tuple[Pin, ...] = ()
    panel_note: str = ""

    def uses_dsps(self, design: Design) -> bool:
        """Say whether a design's products go into DSPs. A narrow one is only a few adders."""
        return self.dsp and min(design.input_format.bits, design.weight_format.bits) > NARROW_BITS

    @property
    def is_max10(self) -> bool:
        """Whether the chip is an Intel MAX 10, which has its flash memory on the chip."""
        return self.family == "intel" and self.device.upper() == "MAX 10"

    @property
    def has_spram(self) -> bool:
        """Whether the chip is an iCE40 UltraPlus, which has 1 Mbit of single-port RAM as well."""
        return self.family == "ice40" and self.device.startswith("up")

    @property
    def pins(self) -> dict[str, Pin]:
        """Every pin of the board but its panel's, by the name of its port on the top level."""
        return self.pins_with([*self.leds, self.button])

    def pins_with(self, controls: Iterable[Pin | None]) -> dict[str, Pin]:
        """Return the pins of a top level that has these switches, buttons and lamps, by port."""
        pins = self.clock, self.rx, self.tx, *controls, *self.constants
        return {pin.port: pin for pin in pins if pin}


def list_boards() -> list[Board]:
    """Return the built-in boards, family by family."""
    boards = map(_read, sorted(BUILT_IN.glob("*.toml")))
    return sorted(boards, key=lambda board: FAMILIES.index(board.family))


def is_tiny_tapeout(board: object) -> bool:
    """Say whether a user's `board` names Tiny Tapeout."""
    return _as_name(board) == TINY_TAPEOUT


def _as_name(board: object) -> str:
    """Spell a name that a user typed as the built-in names are spelled."""
    return re.sub("[_ ]", "-", str(board).lower())


@public
def find_board(board: Board | PathLike) -> Board:
    """Return the built-in board of this name, or the board that a TOML file describes."""
    if isinstance(board, Board):
        return board
    if is_tiny_tapeout(board):
        raise InputError(
            "Tiny Tapeout is no FPGA, and makes its chips with a flow of its own. Write a project "
            f"for that with: perceptron export DATA --board {TINY_TAPEOUT} --out DIR"
        )
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(_as_name(board), Path(board))
    if not path.is_file():
        raise InputError(
            f"There is no board or file {str(board)!r}. Choose from: {', '.join(built_in)}; "
            "or describe your own board in a TOML file."
        )
    return _read(path)


# What a board's file may hold. Its values go into shell scripts, Tcl and constraints, so no
# pattern lets through more than a name.


def _like(example: str, pattern: str) -> msgspec.Meta:
    """Return a check, for the msgspec library, that a text matches `pattern` in either case.

    `example` is a valid value. It is put into the pattern as a comment, so that an error message
    can show it.
    """
    return msgspec.Meta(pattern=rf"(?ai)(?#{example})\A(?:{pattern})\Z")


_WORD = r"[a-z0-9][\w./-]{0,63}"
_WORDS = r"[a-z0-9][\w. -]{0,63}"
_Site = Annotated[str, _like('"35" or "G2"', r"\w{1,16}")]
_Level = Annotated[str, _like('"high" or "low"', "high|low")]
# A constant's name ends a port's name, which must be legal in both Verilog and VHDL.
_Name = Annotated[str, _like("wifi_gpio0", r"(?=.{1,32}$)[a-z0-9]+(_[a-z0-9]+)*")]
# A title or a note goes only into messages and the README: any text on one line, with no markup.
_TEXT = r"[^\x00-\x1f\x7f-\x9f<>\[\]`|*\\]"
_Title = Annotated[str, _like('"My board"', _TEXT + "{1,64}")]
_Note = Annotated[str, _like('"The switches are on header J2."', _TEXT + "{1,500}")]
_DEVICES = {
    "ice40": _like('"up5k"', r"lp384|(lp|hx)[148]k|up[35]k|u[124]k"),
    "ecp5": _like('"25k"', r"12k|(um-|um5g-)?(25|45|85)k"),
    "gowin": _like('"GW1N-9C"', r"GW[a-z0-9-]{1,20}"),
    "intel": _like('"MAX 10"', _WORDS),
}
_PACKAGES = {"ice40": _like('"sg48"', r"\w{1,16}(:4k)?"), "ecp5": _like('"CABGA381"', _WORD)}
_UNUSED = _like('"", or leave it out: this family has none', "")


class _Section(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """A section of a board's TOML file. Each may name its pins' I/O standard, such as LVCMOS33."""

    standard: Annotated[str, _like('"LVCMOS33"', _WORDS)] = ""


class _Clock(_Section):
    """The table `[clock]` of a board's file."""

    pin: _Site
    hz: Annotated[int, msgspec.Meta(ge=100_000, le=10**9)]


class _Uart(_Section):
    """The table `[uart]` of a board's file, with the two pins of the serial line."""

    rx: _Site
    tx: _Site


class _Several(_Section):
    """A table of a board's file for several LEDs or switches."""

    pins: list[_Site]
    active: _Level


class _Single(_Section):
    """A table of a board's file for one button or lamp."""

    pin: _Site
    active: _Level


class _Panel(msgspec.Struct, forbid_unknown_fields=True):
    """The table `[panel]` of a board's file."""

    switches: _Several
    answer: _Single
    positive: _Single | None = None
    negative: _Single | None = None
    corrected: _Single | None = None
    reset: _Single | None = None
    note: _Note = ""


class _Constant(_Section):
    """An entry of the table `[constants]` in a board's file: an output that keeps one level."""

    pin: _Site
    level: _Level


class _BoardFile(_Section):
    """The contents of the TOML file that describes an FPGA board, with each key's type."""

    family: Annotated[str, _like(" or ".join(FAMILIES), "|".join(FAMILIES))]
    part: Annotated[str, _like('"iCE40UP5K"', _WORD)]
    clock: _Clock
    uart: _Uart | None = None
    device: str = ""  # `_board` checks this, `package` and `constants` more closely
    package: str = ""
    title: _Title = ""
    loader: Annotated[str, _like('"ice40_generic"', _WORD)] | None = None
    ram_kbits: Annotated[int, msgspec.Meta(ge=0, le=10**6)] = 64
    dsp: bool | None = None
    leds: _Several = msgspec.field(default_factory=lambda: _Several([], "high"))
    button: _Single | None = None
    panel: _Panel | None = None
    constants: dict[str, Any] = {}


def _read(path: Path) -> Board:
    """Read and check a board's file. The board is named after the file."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is too large to be a board file. Give `board` a TOML file.")
    name = re.sub(r"[^a-z0-9]+", "-", path.stem.lower()).strip("-") or "board"
    try:
        values = _tidied(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        return _board(name, _checked(values, _BoardFile))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _tidied(value: Any) -> Any:
    """Return parsed TOML with its keys in lower case, and its texts trimmed.

    Whole numbers become texts, as a pin's name is text but people write `pin = 35`. Fields that
    really are numbers are converted back when the file is checked.
    """
    if isinstance(value, dict):
        table = {key.lower(): _tidied(entry) for key, entry in value.items()}
        if len(table) < len(value):
            raise InputError("two keys differ only in their case. Remove one.")
        return table
    if isinstance(value, list):
        return [_tidied(entry) for entry in value]
    return str(value).strip() if type(value) in (str, int) else value


def _checked(value: Any, kind: Any, key: str = "") -> Any:
    """Convert the value of `key` to the type `kind`, or refuse it and name the key at fault."""
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, inner_key = str(error).partition(" - at `$")
        problem = re.sub(r"^Expected `str` matching .*\(\?#(.*?)\).*", r"Write it like \1", problem)
        # The command would show a key in backticks, such as `rate`, as one of its own flags.
        problem = problem.replace("Object missing", "Add the").replace("`", "'")
        problem = problem.replace("Object contains unknown field", "There is no key")
        where = (key + inner_key).strip(".`") or "the top level"
        raise InputError(f"{where} is wrong. {problem}.") from None


def _board(name: str, file: _BoardFile) -> Board:
    """Make a `Board` from its parsed file. Fill in defaults, and spell names as the tools want."""
    family = file.family.lower()
    device = _checked(file.device, Annotated[str, _DEVICES.get(family, _UNUSED)], "device")
    device = {"gowin": device.upper(), "intel": device}.get(family, device.lower())
    package = _checked(file.package, Annotated[str, _PACKAGES.get(family, _UNUSED)], "package")
    standard = file.standard or ("3.3-V LVTTL" if family == "intel" else "LVCMOS33")
    # The small iCE40s have no DSPs, and the open tools cannot time Gowin's.
    has_dsp = family != "gowin" and not device.startswith(("lp", "hx"))

    def pin(port: str, site: str, table: _Section) -> Pin:
        """Make the pin of one port, with the settings of the table that it is in."""
        active_low = getattr(table, "active", "").lower() == "low"
        level = getattr(table, "level", "").lower() or None
        return Pin(port, site.upper(), (table.standard or standard).upper(), active_low, level)

    def constant(key: str) -> Pin:
        """Make the pin of one entry in `[constants]`."""
        _checked(key, _Name, f"the name {key!r} in constants")
        entry = _checked(file.constants[key], _Constant, f"constants.{key}")
        return pin(f"{CONSTANT}_{key}", entry.pin, entry)

    def pins_of(panel: _Panel) -> tuple[Pin, ...]:
        """Make the pins of a panel. Unless it has a reset of its own, it keeps the board's."""
        singles = {
            "teach_positive": panel.positive,
            "teach_negative": panel.negative,
            "button": panel.reset or file.button,
            "answer": panel.answer,
            "corrected": panel.corrected,
        }
        switches = enumerate(panel.switches.pins)
        return (
            *(pin(f"switch{number}", site, panel.switches) for number, site in switches),
            *(pin(port, table.pin, table) for port, table in singles.items() if table),
        )

    uart, leds, button = file.uart, file.leds, file.button
    board = Board(
        name=name,
        title=file.title or name,
        family=family,
        part=file.part,
        device=device,
        package=package.lower() if family == "ice40" else package.upper(),
        ram_kbits=file.ram_kbits,
        dsp=has_dsp if file.dsp is None else file.dsp,
        loader=file.loader,
        clock_hz=file.clock.hz,
        clock=pin("clk", file.clock.pin, file.clock),
        rx=pin("rx", uart.rx, uart) if uart else None,
        tx=pin("tx", uart.tx, uart) if uart else None,
        leds=tuple(pin(port, site, leds) for port, site in zip(LEDS, leds.pins, strict=False)),
        button=pin("button", button.pin, button) if button else None,
        constants=tuple(map(constant, file.constants)),
        panel=pins_of(file.panel) if file.panel else (),
        panel_note=file.panel.note if file.panel else "",
    )
    for pins in board.pins.values(), board.pins_with(board.panel).values():
        ports: dict[str, str] = {}
        for one in pins:
            if ports.setdefault(one.site, one.port) != one.port:
                raise InputError(
                    f"pin {one.site} is given to both {ports[one.site]} and {one.port}."
                )
    return board
