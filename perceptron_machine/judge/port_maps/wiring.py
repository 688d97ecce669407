"""Connecting a user's design to a testbench, as its port map (a TOML file of ports' roles) says.

The testbench drives all inputs from one wide word, the *pins*, and prints the signals that it
watches. A *look* is one such printout: a text of binary digits for each watched signal.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

from perceptron_model.errors import CircuitError, InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Format, signed_bits, to_signed

from ..user_rtl.pins import PinBench
from ..user_rtl.sources import IDENTIFIER
from ..user_rtl.toolchain import DrivenPort, FoundPort, NoSuchSignal, Toolchain
from .port_map import PortMap

_PART = rf"{IDENTIFIER}(\[-?\d+\])*"
_PATH = re.compile(rf"{_PART}(\.{_PART})*(\[-?\d+:-?\d+\])?")
FORMATS = "Give the formats that it was written for."


class InputPins(NamedTuple):
    """The position of one input port within the integer that carries all of a design's inputs.

    The port takes `bits` bits, from bit `low` up. `bits` is 0 if the design lacks this input.
    """

    low: int = 0
    bits: int = 0
    inverted: bool = False

    def put(self, value: int) -> int:
        """Return `value` shifted to this input's place in the word of all inputs, the rest 0."""
        level = ~value if self.inverted else value
        mask = (1 << self.bits) - 1
        return (level & mask) << self.low


@dataclass(frozen=True)
class WatchedSignal:
    """A signal whose value the testbench prints. `number` is its place in the printout.

    If the signal is a bus that packs several values, `parts` is their number. This object then
    stands for value number `part`, counted from the left.
    """

    name: str
    number: int
    inverted: bool = False
    part: int = 0
    parts: int = 1

    @property
    def until(self) -> int:
        """The number that tells the testbench to wait until this one-bit signal is active.

        It is the signal's position among those printed, from 1, and is negative if active low.
        """
        return -self.number - 1 if self.inverted else self.number + 1

    def bits(self, look: Sequence[str]) -> int:
        """Return the signal's width, from its digits in the testbench's printout `look`."""
        return len(look[self.number]) // self.parts

    def signed(self, look: Sequence[str], place: str = "") -> int:
        """Return the signal's value, as a signed number, from the testbench's printout `look`.

        Unknown bits raise `CircuitError`, with `place` in its message.
        """
        text, bits = look[self.number], self.bits(look)
        text = text[self.part * bits :][:bits]
        if text.strip("01"):
            raise CircuitError(
                f"{self.name} has unknown bits, X or Z ({text}),{place or ' after reset'}. "
                "Reset every register, and drive every output."
            )
        return to_signed(~int(text, 2) if self.inverted else int(text, 2), bits)


class Wiring:
    """The connections between a user's design and the testbench, as its port map names them.

    For each role in the map, such as "reset", call `pin` or `pins` to drive an input, or `watch` or
    `watches` to read a signal. Then call `open`. `constants` holds the bits of the inputs that the
    map ties to fixed values.
    """

    def __init__(self, toolchain: Toolchain, port_map: PortMap) -> None:
        self._toolchain, self._map, self._ports = toolchain, port_map, toolchain.ports
        self._drives: dict[tuple[str, int | None], DrivenPort] = {}
        self._watched: list[str] = []
        self._taken: dict[str, int] = {}
        self.constants = 0
        for name, value in port_map.get("constants", {}).items():
            pin = self._pin("constants", name)
            self._check_room(pin, "constants", name, [int(value)])
            self.constants |= pin.put(int(value))

    def pin(self, key: str, values: Sequence[int] = (0, 1)) -> InputPins:
        """Connect to the testbench the input port that has the role `key`, such as "reset".

        Return the port's position among the input bits. A port too narrow for `values` is refused.
        """
        if key not in self._map:
            return InputPins()
        pin = self._pin(key, self._map.get(key))
        self._check_room(pin, key, self._map.get(key), values)
        return pin

    def pins(self, key: str, count: int, form: Format) -> list[InputPins]:
        """Connect to the testbench a group of `count` inputs, such as a sample's x1, x2 and x3.

        `key` names the group in the user's port map. It may be separate ports or one packed bus.
        Return each value's position among the input bits.
        """
        names = self._names(key, count)
        pins = [self._pin(key, name) for name in names]
        if len(names) < count:
            low, bits, inverted = pins[0]
            each = bits // count
            if bits % count:
                raise self._map.error(f"{names[0]} has {bits} bits, which are not {count} words.")
            pins = [InputPins(low + place * each, each, inverted) for place in self._places(count)]
        for pin, name in zip(pins, names * count, strict=False):
            if pin.bits < form.bits:
                raise self._map.error(_too_narrow(name, pin.bits, form))
        return pins

    def watch(self, key: str) -> WatchedSignal | None:
        """Have the testbench print the signal with the role `key`, such as "score".

        Return None if the port map names no such signal.
        """
        return self._watch(key, self._map.get(key)) if key in self._map else None

    def watches(self, key: str, count: int) -> list[WatchedSignal]:
        """Have the testbench print a group of `count` values, such as all of the weights.

        `key` names the group in the user's port map. It may be separate signals or one packed bus.
        """
        watches = [self._watch(key, name) for name in self._names(key, count)]
        if len(watches) == count:
            return watches
        name, number, inverted = watches[0].name, watches[0].number, watches[0].inverted
        return [
            WatchedSignal(name, number, inverted, count - 1 - at, count)
            for at in self._places(count)
        ]

    def check_width(self, watch: WatchedSignal, look: Sequence[str], form: Format) -> str | None:
        """Check a signal's width against the fixed-point format `form`, and refuse it if narrower.

        Return a warning if it is wider, and otherwise None. The width is read from `look`, a
        printout of the signals by the testbench.
        """
        if look[watch.number] == "?":
            raise self._no_signal(watch.name)
        bits, whole = watch.bits(look), len(look[watch.number])
        if whole % watch.parts:
            raise self._map.error(f"{watch.name} has {whole} bits, not {watch.parts} equal words.")
        if bits < form.bits:
            raise self._map.error(_too_narrow(watch.name, bits, form))
        if bits == form.bits:
            return None
        return f"{watch.name} has {bits} bits a word, and was judged as {form}, of {form.bits}."

    def check_all_driven(self) -> None:
        """Refuse a design with an input that the port map leaves unconnected."""
        driven = [name for name, _ in self._drives]
        for name, port in self._ports.items():
            if port.direction == "input" and driven.count(name) < len(port.elements or [0]):
                what = f"all of the input {name}" if name in driven else f"the input {name}"
                raise self._map.error(
                    f"nothing drives {what}. Give it to a key, or a value under [constants]."
                )

    def open(self, clock: InputPins, vcd: PathLike | None) -> PinBench:
        """Compile the design with the testbench, and start the simulator."""
        drives, mask = list(self._drives.values()), clock._replace(inverted=False).put(1)
        try:
            return PinBench(self._toolchain, drives, mask, self._watched, vcd)
        except NoSuchSignal as error:
            raise self._no_signal(str(error)) from None

    def _no_signal(self, name: str) -> InputError:
        return self._map.error(
            f"{self._toolchain.sources.top} has no signal {name} that is one word. Name a port, "
            'or a signal inside such as "core.w1". Name an array\'s words, as in "w[{0..2}]".'
        )

    def _places(self, count: int) -> range:
        """Return the position of each word in a packed bus, counted from the low bits."""
        places = range(count)
        return places[::-1] if self._map.get("packing") == "high-first" else places

    def _names(self, key: str, count: int) -> list[str]:
        """Return the signal names that the user's port map lists under `key`, such as "weights".

        There must be `count` names, or just one for a bus that packs all of the values.
        """
        names = self._map.names(key)
        port = self._ports.get(self._toolchain.spelt(names[0])) if len(names) == 1 else None
        if port and port.elements:
            names = [f"{port.name}[{index}]" for index in port.elements]
        if len(names) not in (1, count):
            order = "" if key == "inputs" else ", the bias first"
            raise self._map.error(
                f"{key} has {len(names)} names, and this data needs {count}{order}."
            )
        return names

    def _parse(self, key: str, text: str) -> tuple[str, bool]:
        """Return a signal's name as Verilog writes it, and whether a ! or ~ inverts it.

        VHDL's x(7 downto 4) becomes x[7:4].
        """
        name = re.sub(r"\s+(?:down)?to\s+", ":", text.strip(), flags=re.IGNORECASE)
        name = re.sub(r" *([\[\]:]) *", r"\1", name.replace("(", "[").replace(")", "]"))
        inverted, name = name.startswith(("!", "~")), name.lstrip("!~ ")
        if not _PATH.fullmatch(name):
            raise self._map.error(f"{key} has {text!r}, which is not the name of a signal.")
        return self._toolchain.spelt(name), inverted

    def _watch(self, key: str, text: str) -> WatchedSignal:
        name, inverted = self._parse(key, text)
        if name not in self._watched:
            self._watched.append(name)
        return WatchedSignal(name, self._watched.index(name), inverted)

    def _pin(self, key: str, text: str) -> InputPins:
        """Assign testbench bits to the input named in `text`, and return their position.

        `text` names a port, one element of an array port, or a slice such as x[3:0].
        """
        name, inverted = self._parse(key, text)
        port, selects = self._input(key, name), re.findall(r"\[(-?\d+)(?::(-?\d+))?\]", name)
        element = None
        if port.elements:
            if not selects or selects[0][1]:
                raise self._map.error(f"{port.name} is an array. Give {key} one of its words.")
            element = int(selects.pop(0)[0])
        ends = [int(end) for end in selects[0] if end] if selects else [port.left, port.right]
        low, high = sorted((port.left, port.right))
        if len(selects) > 1 or min(ends) < low or max(ends) > high:
            raise self._map.error(f"{name} is not in {port.name}[{port.left}:{port.right}].")
        used = sum(drive.port.bits for drive in self._drives.values())
        drive = self._drives.setdefault((port.name, element), DrivenPort(port, element, used))
        offsets = [abs(end - port.right) for end in ends]
        pin = InputPins(drive.low + min(offsets), max(offsets) - min(offsets) + 1, inverted)

        mask = pin._replace(inverted=False).put(-1)
        # A load and a sample never come in the same clock, so the two may share a port.
        for other, taken in self._taken.items():
            if mask & taken and other.startswith("load_") == key.startswith("load_"):
                raise self._map.error(f"{name} is driven twice: by {other} and by {key}.")
        self._taken[key] = self._taken.get(key, 0) | mask
        return pin

    def _input(self, key: str, name: str) -> FoundPort:
        """Return the input port that a name such as x[3:0] refers to, or refuse the name."""
        inputs = {name: port for name, port in self._ports.items() if port.direction == "input"}
        base = name.partition("[")[0]
        if base not in inputs or "." in name:
            nearest = get_close_matches(base, inputs, n=1)
            raise self._map.error(
                f"{key} names {base}, which is not an input of {self._toolchain.sources.top}."
                + (f" Did you mean {nearest[0]}?" if nearest else "")
            )
        return inputs[base]

    def _check_room(self, pin: InputPins, key: str, name: str, values: Sequence[int]) -> None:
        """Refuse an input that is too narrow for the values which it must take."""
        low, high = min(values), max(values)
        if pin.bits < (signed_bits(low, high) if low < 0 else high.bit_length()):
            shown = " and ".join(map(str, values))
            raise self._map.error(f"{name} is too narrow for the {shown} of {key}.")


def _too_narrow(name: str, bits: int, form: Format) -> str:
    """Return the message for a signal that has fewer bits than its format needs."""
    width = "1 bit" if bits == 1 else f"{bits} bits"
    return f"{name} has {width} a word, and {form} needs {form.bits}. {FORMATS}"
