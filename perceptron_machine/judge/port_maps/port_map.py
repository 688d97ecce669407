"""Reading a port map: a TOML file that says what a design's own ports are for."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

from ..user_rtl.file_list import text_of
from ..user_rtl.sources import Parameter

MOST_CLOCKS, MOST_NAMES = 100_000, 5_000

_NAME = str, 'a name in quotes, such as "clk"'
_NAMES = str | list[str], 'a name, or a list of names such as ["x1", "x2"]'
_CLOCKS = Annotated[int, msgspec.Meta(ge=0, le=MOST_CLOCKS)], f"from 0 to {MOST_CLOCKS:,}"
_SOME_CLOCKS = Annotated[int, msgspec.Meta(ge=1, le=MOST_CLOCKS)], f"from 1 to {MOST_CLOCKS:,}"
_TWO_VALUES = tuple[int, int], "the negative and then the positive class's value, such as [-1, 1]"

COMMON_KEYS: dict[str, tuple[Any, str]] = {
    "top": _NAME,
    "parameters": (dict[str, Parameter], "a table of names and values"),
    "constants": (dict[str, int | bool], "a table of inputs and whole numbers"),
}
"""The keys that any port map may hold, each with its type and that type in words."""
DESIGN_KEYS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("clock", "reset", "target", "start", "ready", "done", "learn"), _NAME),
    **dict.fromkeys(("score", "prediction", "corrected", "overflow"), _NAME),
    **dict.fromkeys(("first", "last", "load", "load_address"), _NAME),
    **dict.fromkeys(("inputs", "weights", "load_data", "combinational"), _NAMES),
    **dict.fromkeys(("target_values", "prediction_values"), _TWO_VALUES),
    **dict.fromkeys(("clocks", "reset_clocks"), _SOME_CLOCKS),
    **dict.fromkeys(("gap", "startup"), _CLOCKS),
    "serial": (bool, "true or false"),
    "packing": (Literal["low-first", "high-first"], '"low-first" or "high-first"'),
}
"""The further keys of a port map for a whole perceptron."""
_BLOCK_KEYS = dict.fromkeys(
    ("address", "data", "correct", "updated", "value", "weight", "x"), _NAME
)
_KEYS = COMMON_KEYS | DESIGN_KEYS | _BLOCK_KEYS


@dataclass(frozen=True)
class PortMap:
    """A port map, which says what each port of a user's design is for. Its values are checked.

    `entries` holds the keys and values of its file, and `source` is its name in messages.
    """

    source: str
    entries: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key, value in self.entries.items():
            if key not in _KEYS:
                nearest = get_close_matches(str(key).lower(), _KEYS, n=1)
                hint = f" Did you mean {nearest[0]}?" if nearest else ""
                raise self.error(f"there is no key {key!r}.{hint}")
            kind, about = _KEYS[key]
            try:
                msgspec.convert(value, kind)
            except msgspec.ValidationError:
                message = f"{key} must be {about}, not {value!r}."
                if isinstance(value, dict):  # TOML puts every key after a [table] into that table
                    message += " Its other keys belong above the first table."
                raise self.error(message) from None
            if kind is _TWO_VALUES[0] and value[0] == value[1]:
                raise self.error(f"{key} must be {about}, which differ.")

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def get(self, key: str, default: Any = None) -> Any:
        return self.entries.get(key, default)

    @property
    def top(self) -> str | None:
        return self.entries.get("top")

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return dict(self.get("parameters", {}))

    def names(self, key: str) -> list[str]:
        """Return the signals listed under `key`, with x{1..3} spelt out as x1, x2 and x3.

        A range may also count down.
        """
        value, names = self.get(key, []), []
        for name in [value] if isinstance(value, str) else value:
            if found := re.fullmatch(r"(.*)\{(\d{1,9})\.\.(\d{1,9})\}(.*)", name):
                first, last = int(found[2]), int(found[3])
                way = 1 if first <= last else -1
                numbers = range(first, last + way, way)[:MOST_NAMES]
                names += [f"{found[1]}{number}{found[4]}" for number in numbers]
            else:
                names.append(name)
        return names

    def check_keys(self, known: Collection[str]) -> None:
        """Raise `InputError` if the port map's TOML file has a key that does not apply.

        The keys that apply are those in `known`, and those that any port map may have.
        """
        for key in self.entries:
            if key not in known and key not in COMMON_KEYS:
                raise self.error(
                    f"{key} does not apply here. Check `block`, or use only: "
                    f"{', '.join([*COMMON_KEYS, *known])}."
                )

    def error(self, message: str) -> InputError:
        """Return an error whose message begins with the port map's name."""
        return InputError(f"{self.source}: {message}")


def read_port_map(path: PathLike) -> PortMap:
    """Read a port map from a TOML file."""
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}. Give `ports` a port map, in TOML.")
    text = text_of(Path(path)).replace("\N{NO-BREAK SPACE}", " ")  # as copied from a web page
    try:
        return PortMap(str(path), tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not TOML: {error}. Write lines such as clock = "clk", with plain quotes.'
        ) from None


def flat_name(name: str) -> str:
    """Return the name that a signal has in a testbench's waveform: core_w_1 for core.w[1]."""
    return re.sub(r"[.\[]", "_", name).replace("]", "")
