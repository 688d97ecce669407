"""Reading a port map: a TOML file that says what a design's own ports are for."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from ..user_rtl.file_list import text_of
from ..user_rtl.sources import Parameter

Ports = PathLike | Mapping[str, Any]
"""A port map is given as its file, or as its keys and values."""

MOST_CLOCKS, MOST_NAMES = 100_000, 5_000
RESULTS = "score", "prediction", "corrected", "overflow"

_NAME = str, 'a name in quotes, such as "clk"'
_NAMES = str | list[str], 'a name, or a list of names such as ["x1", "x2"]'
_CLOCKS = Annotated[int, msgspec.Meta(ge=0, le=MOST_CLOCKS)], f"from 0 to {MOST_CLOCKS:,}"
_TWO_VALUES = tuple[int, int], "the negative and then the positive class's value, such as [-1, 1]"

COMMON_KEYS: dict[str, tuple[Any, str]] = {
    "top": _NAME,
    "parameters": (dict[str, Parameter], "a table of names and values"),
    "constants": (dict[str, int | bool], "a table of inputs and whole numbers"),
}
"""The keys that any port map may hold, each with its type and that type in words."""
DESIGN_KEYS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("clock", "target", *RESULTS, "load_address"), _NAME),
    **dict.fromkeys(("reset", "start", "ready", "done", "taken", "learn", "first", "last"), _NAMES),
    **dict.fromkeys(("inputs", "weights", "load", "load_data", "combinational"), _NAMES),
    **dict.fromkeys(("target_values", "prediction_values"), _TWO_VALUES),
    **dict.fromkeys(("clocks", "reset_clocks", "gap", "startup"), _CLOCKS),
    "serial": (bool, "true or false"),
    "packing": (Literal["low-first", "high-first"], '"low-first" or "high-first"'),
}
"""The further keys of a port map for a whole perceptron."""
FUNCTION_KEYS: dict[str, tuple[Any, str]] = {
    "target_values": _TWO_VALUES,
    "bias": (Literal["first", "last"], '"first" or "last"'),
}
"""The keys that tell how to call a perceptron that is a Python function."""
_BLOCK_KEYS = "address", "data", "correct", "updated", "value", "weight", "x"
_KEYS = COMMON_KEYS | DESIGN_KEYS | FUNCTION_KEYS | dict.fromkeys(_BLOCK_KEYS, _NAME)

NEEDS = {
    **dict.fromkeys((*RESULTS, "target"), "inputs"),
    **dict.fromkeys(("first", "last"), "serial"),
    **dict.fromkeys(("load_data", "load_address"), "load"),
    **dict.fromkeys(("learn", "target_values", "corrected"), "target"),
    "ready": "start",
    "taken": "done",
    "load": "load_data",
    "reset_clocks": "reset",
    "prediction_values": "prediction",
}
"""In the map of a whole perceptron, each of these keys needs the key that it maps to."""


@dataclass(frozen=True)
class PortMap:
    """A port map, which says what each port of a user's design is for.

    `entries` holds the keys and values of its file, and `source` is its name in messages. The map
    of this project's standard ports `is_ours`.
    """

    source: str
    entries: Mapping[str, Any] = field(default_factory=dict)
    is_ours: bool = False

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def get(self, key: str, default: Any = None) -> Any:
        return self.entries.get(key, default)

    def with_entries(self, **entries: Any) -> PortMap:
        """Return a copy with these keys set. Those that are None are left as they are."""
        given = {key: value for key, value in entries.items() if value is not None}
        return replace(self, entries={**self.entries, **given})

    @property
    def gap(self) -> int:
        """The clocks between a sample's results and the reading of its weights."""
        return int(self.get("gap", "done" in self and ("start" in self or "first" in self)))

    @property
    def signal_keys(self) -> list[str]:
        """The keys that it has which name signals."""
        others = "top", "combinational"
        return [key for key in self.entries if _KEYS[key] in (_NAME, _NAMES) and key not in others]

    @property
    def results(self) -> tuple[list[str], list[str]]:
        """The keys of the results that are read with a sample's inputs, and of those read later."""
        early = self.names("combinational")
        return early, [key for key in RESULTS if key in self and key not in early]

    def signal_of(self, field: str, unit: int, design: Design) -> str:
        """Return the signal that shows the value `field`, such as "w1", of one perceptron."""
        if field in RESULTS:
            return self.names(field)[0]
        names = self.names("weights") or self.names("registers")
        if len(names) == 1:
            return names[0]
        # Count back from the perceptron's last weight, as one without a bias may have no w0.
        last = (unit + 1) * len(names) // design.responses - 1
        return names[last - (design.features - int(field[1:]))]

    def hints(self, field: str) -> list[str]:
        """Say what in the map, rather than in the design, may have made the value `field` wrong."""
        if field not in RESULTS or field not in self or "combinational" in self or self.is_ours:
            return []
        return [
            f"The {field} was read after the sample's clock. If it is not held in a register, add "
            f'combinational = ["{field}"] to {self.source}.'
        ]

    def signals(self, key: str) -> list[tuple[str, bool]]:
        """Return each signal under `key` as Verilog writes it, and whether a ! or ~ inverts it.

        x{1..3} is spelt out as x1, x2 and x3, and VHDL's x(7 downto 4) becomes x[7:4].
        """
        value, found = self.get(key, []), []
        for text in [value] if isinstance(value, str) else value:
            is_inverted, name = text.strip().startswith(("!", "~")), text.lstrip("!~ ")
            names = [name]
            if parts := re.fullmatch(r"(.*)\{(\d{1,9})\.\.(\d{1,9})\}(.*)", name):
                first, last = int(parts[2]), int(parts[3])
                way = 1 if first <= last else -1
                numbers = range(first, last + way, way)[:MOST_NAMES]
                names = [f"{parts[1]}{number}{parts[4]}" for number in numbers]
            found += [(in_verilog(name), is_inverted) for name in names]
        return found

    def names(self, key: str) -> list[str]:
        """Return the names of the signals under `key`."""
        return [name for name, _ in self.signals(key)]

    def check_keys(self, known: Collection[str], needs: Mapping[str, str]) -> None:
        """Refuse a key that is not `known`, or that lacks the other key which it `needs`."""
        for key in self.entries:
            if key not in known and key not in COMMON_KEYS:
                choices = ", ".join([*COMMON_KEYS, *known])
                raise self.error(f"{key} does not apply here. Use only: {choices}.")
            if key in needs and not self.get(needs[key]):
                raise self.error(f"{key} has no use without {needs[key]}.")

    def check_perceptron(self) -> None:
        """Refuse a map that cannot describe a whole perceptron, or that names no output."""
        self.check_keys(DESIGN_KEYS, NEEDS)
        if not any(key in self for key in ("weights", "score", "prediction", "corrected")):
            raise self.error("nothing can be judged. Give weights, score, prediction or corrected.")
        if not all(key in RESULTS and key in self for key in self.names("combinational")):
            raise self.error(f"combinational takes those of {', '.join(RESULTS)} that it has.")

    def check_weights(self, are_given: bool) -> None:
        """Refuse the map of a design that only predicts, unless its weights `are_given`."""
        if "target" not in self and not are_given:
            raise self.error("with no target, it only predicts. Give its weights as `model`.")

    def error(self, message: str) -> InputError:
        """Return an error whose message begins with the port map's name."""
        return InputError(f"{self.source}: {message}")


def read_port_map(ports: Ports) -> PortMap:
    """Read a port map from a TOML file or a dict, and check the type of each value."""
    if isinstance(ports, Mapping):
        found = PortMap("`ports`", ports)
    elif not Path(ports).is_file():
        raise InputError(f"There is no file {ports}. Give `ports` a port map, in TOML.")
    else:
        text = text_of(Path(ports)).replace("\N{NO-BREAK SPACE}", " ")  # as copied from a web page
        try:
            found = PortMap(str(ports), tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            advice = 'Write lines such as clock = "clk", with plain quotes.'
            raise InputError(f"{ports} is not TOML: {error}. {advice}") from None
    for key, value in found.entries.items():
        if key not in _KEYS:
            raise found.error(f"there is no key {key!r}.{nearest(str(key).lower(), _KEYS)}")
        kind, about = _KEYS[key]
        try:
            msgspec.convert(value, kind)
        except msgspec.ValidationError:
            message = f"{key} must be {about}, not {value!r}."
            if isinstance(value, dict):  # TOML puts every key after a [table] into that table
                message += " Its other keys belong above the first table."
            raise found.error(message) from None
        if value == [] and key != "combinational":
            raise found.error(f"{key} names no signal.")
        if key.endswith("_values") and value[0] == value[1]:
            raise found.error(f"{key} must be {about}, which differ.")
    return found


def nearest(name: str, names: Collection[str]) -> str:
    """Return a sentence that suggests the one of `names` that is most like `name`, if any is."""
    return "".join(f" Did you mean {found}?" for found in get_close_matches(name, names, n=1))


def in_verilog(name: str) -> str:
    """Write a signal's indices as Verilog does: x[7:4] for x(7 downto 4), x[7..4] or x [7:4]."""
    name = re.sub(r"\s+(?:down)?to\s+|\.\.", ":", name.strip(), flags=re.IGNORECASE)
    return re.sub(r" *([\[\]:]) *", r"\1", name.replace("(", "[").replace(")", "]"))


def flat_name(name: str) -> str:
    """Return the name that a signal has in a testbench's waveform: core_w_1 for core.w[1]."""
    return re.sub(r"[.\[]", "_", name).replace("]", "")
