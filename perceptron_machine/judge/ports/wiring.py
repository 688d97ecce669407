"""Connecting a user's design to a testbench, as its port map (a TOML file of ports' roles) says.

The testbench drives all inputs from one wide word, the *pins*, and prints the signals that it
watches.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from perceptron_model.errors import InputError, plural
from perceptron_model.files import PathLike
from perceptron_model.formats import Format, signed_bits

from ..user_rtl.pins import PinBench
from ..user_rtl.sources import IDENTIFIER
from ..user_rtl.toolchain import DrivenPort, FoundPort, NoSuchSignal, Toolchain
from .port_map import PortMap, in_verilog, nearest

_PART = rf"{IDENTIFIER}(\[-?\d+\])*"
_PATH = re.compile(rf"{_PART}(\.{_PART})*(\[-?\d+:-?\d+\])?")


class InputPins(NamedTuple):
    """The position of one input port within the integer that carries all of a design's inputs.

    The port takes `bits` bits, from bit `low` up. `bits` is 0 if the design lacks this input. A
    number's `form` is given if the port is just as wide as that.
    """

    low: int = 0
    bits: int = 0
    inverted: bool = False
    form: Format | None = None

    def put(self, value: int) -> int:
        """Return `value` shifted to this input's place in the word of all inputs, the rest 0."""
        value = self.form.encode(value) if self.form else value
        level = ~value if self.inverted else value
        mask = (1 << self.bits) - 1
        return (level & mask) << self.low


class Wiring:
    """The connections between a user's design and the testbench, as its port map names them.

    For each role in the map, such as "reset", call `pin` or `pins` to drive an input. Then call
    `open`. `map` is the port map with each name as the simulator spells it, and an array's words
    one by one. `constants` holds the bits of the inputs that the map ties to fixed values.
    """

    def __init__(self, toolchain: Toolchain, port_map: PortMap) -> None:
        self._toolchain, self.map, self._ports = toolchain, port_map, toolchain.ports
        self.map = port_map.with_entries(**{key: self._spelt(key) for key in port_map.signal_keys})
        self._drives: dict[tuple[str, int | None], DrivenPort] = {}
        self._taken: dict[str, int] = {}
        self.constants = 0
        for name, value in port_map.get("constants", {}).items():
            pin = self._pin("constants", toolchain.spelt(in_verilog(name)), False)
            self._check_room(pin, "constants", name, [int(value)])
            self.constants |= pin.put(int(value))

    def _spelt(self, key: str) -> list[str]:
        """Return the names under `key` as the simulator spells them, or refuse one."""
        names = []
        for written, is_inverted in self.map.signals(key):
            if not _PATH.fullmatch(written):
                raise self.map.error(f"{key} has {written!r}, which is not the name of a signal.")
            name, mark = self._toolchain.spelt(written), "!" if is_inverted else ""
            words = self._ports[name].elements if name in self._ports else None
            names += [f"{mark}{name}[{index}]" for index in words] if words else [mark + name]
        return names

    def _only(self, key: str) -> tuple[str, bool]:
        """Return the one signal under `key`, and whether it is inverted."""
        first, *others = self.map.signals(key)
        if others:
            raise self.map.error(f"{key} must name one signal, as the design is to be driven.")
        return first

    def pin(self, key: str, values: Sequence[int] = (0, 1)) -> InputPins:
        """Connect to the testbench the input port that has the role `key`, such as "reset".

        Return the port's position among the input bits. A port too narrow for `values` is refused.
        """
        if key not in self.map:
            return InputPins()
        pin = self._pin(key, *self._only(key))
        self._check_room(pin, key, self._only(key)[0], values)
        return pin

    def pins(self, key: str, count: int, form: Format) -> list[InputPins]:
        """Connect to the testbench a group of `count` inputs, such as a sample's x1, x2 and x3.

        `key` names the group in the user's port map. It may be separate ports or one packed bus.
        Return each value's position among the input bits.
        """
        signals = self.map.signals(key)
        if len(signals) not in (1, count):
            raise self.map.error(f"{key} has {len(signals)} names, and this data needs {count}.")
        pins = [self._pin(key, *signal) for signal in signals]
        self.check_width(key, ["0" * pin.bits for pin in pins], form, count)
        if len(pins) < count:
            each = pins[0].bits // count
            places = range(count)[:: -1 if self.map.get("packing") == "high-first" else 1]
            pins = [pins[0]._replace(low=pins[0].low + place * each, bits=each) for place in places]
        return [pin._replace(form=form) if pin.bits == form.bits else pin for pin in pins]

    def until(self, key: str, watched: Sequence[str]) -> int:
        """Return the number that tells the testbench to wait for the flag `key`, or 0 if none.

        It is the flag's position among the signals `watched`, from 1, and negative if active low.
        """
        if key not in self.map:
            return 0
        name, is_inverted = self._only(key)
        return (watched.index(name) + 1) * (-1 if is_inverted else 1)

    def check_width(
        self, key: str, values: Sequence[Any], form: Format, count: int = 1
    ) -> tuple[str, ...]:
        """Refuse the signals under `key` if their `count` words are narrower than `form`.

        `values` holds the bits of each. Return a note if they are wider.
        """
        notes = []
        for name, bits in zip(self.map.names(key), values, strict=True):
            if bits == "?":
                raise self._no_signal(name)
            each, rest = divmod(len(bits), count // len(values))
            if rest:
                raise self.map.error(f"{name} has {len(bits)} bits, which are not {count} words.")
            said = f"{name} has {plural(each, 'bit')} a word, and"
            if each < form.bits:
                raise self.map.error(
                    f"{said} {form} needs {form.bits}. Give the formats that it was written for."
                )
            notes += [f"{said} was judged as {form}, of {form.bits}."] if each > form.bits else []
        return tuple(notes[:1])

    def check_all_driven(self) -> None:
        """Refuse a design with an input that the port map leaves unconnected."""
        driven = [name for name, _ in self._drives]
        for name, port in self._ports.items():
            if port.direction == "input" and driven.count(name) < len(port.elements or [0]):
                what = f"all of the input {name}" if name in driven else f"the input {name}"
                raise self.map.error(
                    f"nothing drives {what}. Give it to a key, or a value under [constants]."
                )

    def open(self, clock: InputPins, watched: Sequence[str], vcd: PathLike | None) -> PinBench:
        """Compile the design with a testbench that prints the `watched` signals, and start it."""
        drives, mask = list(self._drives.values()), clock._replace(inverted=False).put(1)
        try:
            return PinBench(self._toolchain, drives, mask, watched, vcd)
        except NoSuchSignal as error:
            raise self._no_signal(str(error)) from None

    def _no_signal(self, name: str) -> InputError:
        return self.map.error(
            f"{self._toolchain.sources.top} has no signal {name} that is one word. Name a port, "
            'or a signal inside such as "core.w1". Name an array\'s words, as in "w[{0..2}]".'
        )

    def _pin(self, key: str, name: str, inverted: bool) -> InputPins:
        """Assign testbench bits to an input, and return their position.

        `name` is a port, one element of an array port, or a slice such as x[3:0].
        """
        port, selects = self._input(key, name), re.findall(r"\[(-?\d+)(?::(-?\d+))?\]", name)
        element = None
        if port.elements:
            if not selects or selects[0][1]:
                raise self.map.error(f"{port.name} is an array. Give {key} one of its words.")
            element = int(selects.pop(0)[0])
        ends = [int(end) for end in selects[0] if end] if selects else [port.left, port.right]
        low, high = sorted((port.left, port.right))
        if len(selects) > 1 or min(ends) < low or max(ends) > high:
            raise self.map.error(f"{name} is not in {port.name}[{port.left}:{port.right}].")
        used = sum(drive.port.bits for drive in self._drives.values())
        drive = self._drives.setdefault((port.name, element), DrivenPort(port, element, used))
        offsets = [abs(end - port.right) for end in ends]
        pin = InputPins(drive.low + min(offsets), max(offsets) - min(offsets) + 1, inverted)

        mask = pin._replace(inverted=False).put(-1)
        # A load and a sample never come in the same clock, so the two may share a port.
        for other, taken in self._taken.items():
            if mask & taken and other.startswith("load_") == key.startswith("load_"):
                raise self.map.error(f"{name} is driven twice: by {other} and by {key}.")
        self._taken[key] = self._taken.get(key, 0) | mask
        return pin

    def _input(self, key: str, name: str) -> FoundPort:
        """Return the input port that a name such as x[3:0] refers to, or refuse the name."""
        inputs = {name: port for name, port in self._ports.items() if port.direction == "input"}
        base = name.partition("[")[0]
        if base not in inputs or "." in name:
            what = f"{key} names {base}, which is not an input of {self._toolchain.sources.top}."
            raise self.map.error(what + nearest(base, inputs))
        return inputs[base]

    def _check_room(self, pin: InputPins, key: str, name: str, values: Sequence[int]) -> None:
        """Refuse an input that is too narrow for the values which it must take."""
        low, high = min(values), max(values)
        if pin.bits < (signed_bits(low, high) if low < 0 else high.bit_length()):
            shown = " and ".join(map(str, values))
            raise self.map.error(f"{name} is too narrow for the {shown} of {key}.")


@contextmanager
def offering_a_map(toolchain: Toolchain, keys: Mapping[str, str]) -> Iterator[None]:
    """Add a port map to start from, in TOML, to an `InputError` in the `with` block.

    `keys` are those to fill in, each with a comment.
    """
    ports = toolchain.ports.values()  # a design that does not compile fails here, and gets no map
    try:
        yield
    except InputError as error:
        advice = "Fill in the keys that apply, save it, and give the file to `ports`."
        lines = [f"{error}\nHere is a map to start from. {advice}\n"]
        for direction in "input", "output":
            names = ", ".join(port.name for port in ports if port.direction == direction)
            lines.append(f"# Its {direction}s: {names}")
        lines.append(f'top = "{toolchain.sources.top}"')
        for key, about in keys.items():
            blank = f'# {key} = ""'
            lines.append(f"{blank:<20} # {about}" if about else blank)
        raise InputError("\n".join(lines)) from None
