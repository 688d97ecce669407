"""Reading a VHDL design's hierarchy and port types from the simulator GHDL's `--dump-rti`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from perceptron_model.formats import signed_bits

_ENTRY = re.compile(r"( *)ghdl_rtik_(\w+)(?:, D=\d+)?(?:, sloc=(\d+):\d+)?[:;] ?(\w*):? ?(.*)")
_RANGE = r"(-?\d+) (to|downto) (-?\d+)"
_SINGLE_BITS = "std_ulogic", "bit", "boolean"
_IEEE = "std_logic_", "numeric_", "fixed_", "float_", "math_"


@dataclass
class DumpNode:
    """One entry in GHDL's dump of a design: a package, an architecture, an instance or a signal."""

    kind: str
    name: str
    text: str = ""
    line: int = 0
    file: str = ""
    children: list[DumpNode] = field(default_factory=list)

    def all(self, *kinds: str) -> list[DumpNode]:
        """Return the entry's children that are of any of these kinds."""
        return [child for child in self.children if child.kind in kinds]

    def declared(self) -> list[DumpNode]:
        """Return the signals, instances and other entries declared in this part of a VHDL design.

        For an architecture, the ports of its entity are included.
        """
        return [
            *(port for entity in self.all("entity") for port in entity.children),
            *self.children,
        ]


@dataclass(frozen=True)
class VhdlType:
    """The type of a VHDL port, reduced to a word of bits or an array of such words.

    `base` is the full name of the word's type. `of` is its scalar type, such as "std_ulogic" or
    "integer". `elements` holds an array's indices, and is None for a single word.
    """

    of: Literal["std_ulogic", "bit", "boolean", "integer", "natural"]
    base: str
    is_vector: bool = False
    left: int = 0
    right: int = 0
    elements: range | None = None
    declaration: str = ""


def read_tree(dump: str) -> DumpNode:
    """Parse what GHDL's `--dump-rti` prints into a tree, by the indentation of its lines."""
    root = DumpNode("top", "")
    open_nodes = [(-1, root)]
    for line in dump.splitlines():
        if entry := _ENTRY.match(line):
            indent, kind, number, name, text = entry.groups()
            while open_nodes[-1][0] >= len(indent):
                open_nodes.pop()
            node = DumpNode(kind, name, text.partition(" := ")[0], int(number or 0))
            open_nodes[-1][1].children.append(node)
            open_nodes.append((len(indent), node))
        elif line.lstrip().startswith("filename: "):
            open_nodes[-1][1].file = line.partition(": ")[2]
    return root


class VhdlTypes:
    """The types that a VHDL design's packages declare, for looking up the type of a port."""

    def __init__(self, root: DumpNode) -> None:
        self._definitions: dict[str, tuple[str, str]] = {}
        for package in root.all("package"):
            library = "ieee" if package.name.startswith(_IEEE) else "work"
            library = "std" if package.name == "standard" else library
            for node in package.children:
                # The dump names a port's type by numeric_std's base types, not by `signed`.
                is_shadowed = node.kind.startswith("subtype") and node.name in self._definitions
                if "type" in node.kind and not is_shadowed:
                    full_name = f"{library}.{package.name}.{node.name}"
                    self._definitions[node.name] = full_name, node.text.removeprefix("is ")

    def of(self, text: str) -> VhdlType | None:
        """Return the type that a port's declaration names, or None if it is not made of bits."""
        name, _, constraint = text.partition(" ")
        found = self._resolve(text)
        if found is None:
            return None
        constraint = constraint.partition(" of ")[0]
        if found.elements and found.is_vector and " of " in text:
            constraint += f"({found.left} {'to' if found.left < found.right else 'downto'} "
            constraint += f"{found.right})"
        return replace(found, declaration=f"{self._definitions[name][0]} {constraint}".strip())

    def _resolve(self, text: str, bounds: tuple[int, int] | None = None) -> VhdlType | None:
        """Follow a type's definition through subtypes and arrays, down to bits or integers.

        `bounds` is a range that a subtype has already put on it.
        """
        name = text.partition(" ")[0]
        if name not in self._definitions:
            return None
        full_name, definition = self._definitions[name]
        outer, _, element = text.partition(" of ")
        if bounds is None and (stated := re.search(_RANGE, outer)):
            bounds = int(stated[1]), int(stated[3])
        if name in _SINGLE_BITS:
            return VhdlType(name, full_name)  # type: ignore[arg-type]
        if name == "integer":
            low, high = sorted(bounds or (-(2**31), 2**31 - 1))
            bits = signed_bits(low, high) if low < 0 else max(1, high.bit_length())
            return VhdlType("integer" if low < 0 else "natural", full_name, left=bits - 1)
        if not definition.startswith(("array ", f"{name} ")):  # a subtype of another
            return self._resolve(f"{definition} of {element}" if element else definition, bounds)
        index, _, declared_element = definition.partition(" of ")
        if bounds is None and (stated := re.search(_RANGE, index)):
            bounds = int(stated[1]), int(stated[3])
        word = self._resolve(element or declared_element)
        if word is None or bounds is None or word.elements:
            return None
        if word.of in ("std_ulogic", "bit") and not word.is_vector:
            return VhdlType(word.of, full_name, True, *bounds)
        return replace(word, elements=range(min(bounds), max(bounds) + 1))
