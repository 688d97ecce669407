"""Guessing from their names what a module's ports are for, and writing that as a TOML port map."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from perceptron_model.design import Design
from perceptron_model.errors import InputError

from ..user_rtl.toolchain import FoundPort, Toolchain

_BIAS = r"b|bias|theta|threshold"
_WEIGHTS = rf"{_BIAS}|(w|ws|(.*_)?weights?)_?\d*"
_USUAL_NAMES = {
    "input": {
        "clock": r".*(clk|clock).*",
        "reset": r".*(rst|reset|clr|clear).*",
        "target": r"(.*_)?(y|t|d|target|label|desired|expected|exp|class|teacher)(_.*)?",
        "inputs": r"x_?\d*|xs|in_?\d*|inputs?_?\d*|(.*_)?(data|din|features?|sample|pixels?)_?\d*",
        "start": r"(.*_)?(start|valid|go|train|en|enable|step|strobe)",
        "learn": r"(.*_)?(learn|train|training)(_.*)?",
        "load": r"load|ld|we|write",
        "address": r"addr|address|index|sel",
        "data": r"d|data|din",
        "correct": r"correct|update|en|enable",
        "weight": r"w|weight|w_old|old",
        "x": r"x|input|xi",
        "weights": _WEIGHTS,
    },
    "output": {
        "weights": _WEIGHTS,
        "done": r"(.*_)?(done|ready|rdy|finished|valid|idle|busy)",
        "score": r"(.*_)?(score|sum|net|acc|activation|dot)",
        "corrected": r"(.*_)?(corrected|mistake|error|err|wrong|miss)",
        "overflow": r"(.*_)?(overflow|ovf|sat|saturated)",
        "prediction": r"(.*_)?(y|out|output|pred|prediction|guess|class|result|fires?|answer|hat)",
        "updated": r".*(new|next|updated).*",
        "value": r"q|w|value|weight|out",
    },
}
_ACTIVE_LOW = re.compile(r"n_?(rst|reset|clr).*|.*(_n|_ni|_l|_b|rstn|resetn)|.*busy", re.IGNORECASE)
_MANY = "inputs", "weights"

Key = tuple[str, str, str]
"""A key to suggest in a port map: its name, the direction of its port, and a comment on it."""

DESIGN: tuple[Key, ...] = (
    ("clock", "input", ""),
    ("reset", "input", "! marks active low"),
    ("inputs", "input", "one for each input, or one packed bus"),
    ("target", "input", "1 for the positive class"),
    ("start", "input", "high for one clock with each sample"),
    ("learn", "input", "low to predict only"),
    ("done", "output", "or clocks = N, until the weights are corrected"),
    ("weights", "output", 'bias first; ports, or signals inside such as "core.w1"'),
    ("score", "output", ""),
    ("corrected", "output", ""),
    ("overflow", "output", ""),
    ("prediction", "output", ""),
)
_ALWAYS_SHOWN = "clock", "inputs", "target", "done", "weights"


@contextmanager
def offering_a_map(
    toolchain: Toolchain, design: Design, keys: Sequence[Key] = DESIGN
) -> Iterator[None]:
    """Catch an `InputError` in the `with` block, and raise it again with a suggested port map.

    A port map is a TOML file that says what each port of a user's design is for.
    """
    _ = toolchain.ports  # a design that does not compile fails here, and gets no map
    try:
        yield
    except InputError as error:
        raise InputError(with_starter_map(str(error), toolchain, design, keys)) from None


def with_starter_map(
    message: str, toolchain: Toolchain, design: Design, keys: Sequence[Key] = DESIGN
) -> str:
    """Return an error message followed by a guessed port map, in TOML for the user to copy."""
    left = dict(toolchain.ports)
    lines = [f'top = "{toolchain.sources.top}"']
    chosen = {key: _take(left, key, direction) for key, direction, _ in keys}
    if chosen.get("inputs") == []:
        wide = [p for p in left.values() if p.direction == "input" and p.bits > 1]
        chosen["inputs"] = [left.pop(port.name) for port in wide[: design.inputs]]
    for key, _, about in keys:
        if ports := chosen[key]:
            line = f"{key} = {_written(key, ports)}"
        elif key in _ALWAYS_SHOWN or keys is not DESIGN:
            line = f"# {key} = []" if key in _MANY else f'# {key} = ""'
        else:
            continue
        lines.append(f"{line:<30} # {about}" if about else line)
        if key in ("target", "prediction") and ports and ports[0].bits > 1:
            line = f"{key}_values = [-1, 1]"
            lines.append(f"{line:<30} # for the negative and the positive class")
    if outputs := [name for name, port in left.items() if port.direction != "input"]:
        lines.append(f"# Other outputs: {', '.join(outputs)}")
    if inputs := [port for port in left.values() if port.direction == "input"]:
        lines += ["[constants]", *(_constant(port) for port in inputs)]
    return (
        f"{message}\nHere is a map to start from, guessed from the names of its ports. Check each "
        "line, save it, and give the file to `ports`.\n\n" + "\n".join(lines)
    )


def _take(left: dict[str, FoundPort], key: str, direction: str) -> list[FoundPort]:
    """Return the ports whose names suggest the role `key`, as clk suggests "clock".

    They are taken out of `left`, the ports that have no role yet.
    """
    usual = _USUAL_NAMES[direction].get(key, key)

    def bare(name: str) -> str:
        """Return a port's name in lower case, without a direction such as i_ or _out."""
        return re.sub(r"^[io]_|_(i|o|in|out)$", "", name.lower())

    ports = [
        port
        for port in left.values()
        if port.direction == direction
        and any(re.fullmatch(usual, name) for name in (bare(port.name), port.name.lower()))
    ]
    if key in _MANY:
        ports.sort(key=lambda port: not re.fullmatch(_BIAS, bare(port.name)))  # the bias first
    else:
        # A port called train may mean start or learn, so any other that fits is preferred.
        ports = sorted(ports, key=lambda port: "train" in port.name)[:1]
    return [left.pop(port.name) for port in ports]


def _written(key: str, ports: list[FoundPort]) -> str:
    """Write port names as a TOML value, with ! before one that seems active low."""
    names = []
    for port in ports:
        is_active_low = key not in _MANY and _ACTIVE_LOW.fullmatch(port.name)
        names.append(f'"!{port.name}"' if is_active_low else f'"{port.name}"')
    return names[0] if len(names) == 1 else f"[{', '.join(names)}]"


def _constant(port: FoundPort) -> str:
    """Return the TOML line that ties an unused input to 0, or to 1 if it seems to be an enable."""
    is_enable = re.fullmatch(r"(.*_)?(en|ena|enable|ce|ready)", port.name.lower())
    return f"{port.name} = {int(bool(is_enable))}"
