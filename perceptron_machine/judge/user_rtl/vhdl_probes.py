"""Letting a testbench read signals inside a VHDL design.

In version 2 of the simulator GHDL, a testbench cannot name such a signal. So the design's file is
copied, and the copy gets a *probe*: a small process that hands the signal's bits to the testbench.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from .sources import code_of
from .toolchain import NoSuchSignal
from .vhdl_tree import DumpNode

_LAST_END = (
    r"\bend(\s+architecture)?(\s+{name})?\s*;\s*"
    r"(\Z|(library|use|entity|package|architecture|configuration|context)\b)"
)
# Every instance of the architecture gets the probe, and the path picks one. The path is tested as
# the design runs: during elaboration, GHDL 5 and 6 leave the instances' labels out of it.
_PROBE = (
    "perceptron_probe_{number}: process ({signal}) begin "
    'if {signal}\'path_name = "{path}" then '
    "work.perceptron_probes.note({number}, work.perceptron_probes.bits_of({value})); "
    "end if; end process; "
)


def with_probes(top: DumpNode, instance_path: str, watched: Sequence[str]) -> dict[Path, bytes]:
    """Return edited copies of VHDL files, by path, that hand each watched signal to the testbench.

    The files themselves are left alone. No line is added, so that errors keep their line numbers.
    """
    insertions: dict[Path, list[tuple[int, str]]] = {}
    for number, name in enumerate(watched):
        architecture, labels, value = _find(top, name)
        signal = re.split(r"[.(]", value)[0]
        path = ":".join([instance_path, *labels, signal])
        probe = _PROBE.format(number=number, signal=signal, path=path, value=value)
        file = Path(architecture.file).absolute()
        insertions.setdefault(file, []).append((_end_of(architecture), probe))
    changed = {}
    for file, probes in insertions.items():
        data = file.read_bytes()
        for place, probe in sorted(probes, reverse=True):
            data = data[:place] + probe.encode() + data[place:]
        changed[file] = data
    return changed


def _in_vhdl(name: str) -> str:
    """Rewrite a signal's indices as VHDL has them: x[7:4] becomes x(7 downto 4)."""

    def index(found: re.Match[str]) -> str:
        if found[2] is None:
            return f"({found[1]})"
        return f"({found[1]} {'to' if int(found[1]) < int(found[2]) else 'downto'} {found[2]})"

    return re.sub(r"\[(-?\d+)(?::(-?\d+))?\]", index, name)


def _find(top: DumpNode, name: str) -> tuple[DumpNode, list[str], str]:
    """Find a signal such as core.w1 in a VHDL design's hierarchy.

    Return the architecture that declares it, the labels that lead there, and its name in that
    architecture.
    """
    scope, parts = top, _in_vhdl(name).split(".")
    for depth, part in enumerate(parts):
        node = next((n for n in scope.declared() if n.name == part.partition("(")[0]), None)
        if node is None:
            break
        if node.kind in ("signal", "port") and scope.kind == "architecture":
            return scope, parts[:depth], ".".join(parts[depth:])
        scope = next(iter(node.all("architecture", "generate_body")), node)
    raise NoSuchSignal(name)


def _end_of(architecture: DumpNode) -> int:
    """Return the position, in its file, of the `end` that closes an architecture."""
    code = code_of(Path(architecture.file), "vhdl")
    starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", code))]
    end = re.compile(_LAST_END.format(name=architecture.name))
    header = re.compile(rf"\b{architecture.name}\s+of\b").search(
        code, starts[architecture.line - 1]
    )
    found = header and end.search(code, header.end())
    assert found, "an architecture that compiled has an end"
    return found.start()
