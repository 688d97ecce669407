"""Converts a MyHDL design to one Verilog or VHDL file, with each module ahead of its users.

MyHDL's output varies with Python's hash seed and with earlier conversions. To give the same text
every time, this module runs as a separate program, with PYTHONHASHSEED=0. It is given a file with
the pickled arguments of `convert`, and writes the HDL into that file's folder.
"""

from __future__ import annotations

import pickle
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from myhdl import ConversionWarning, block

from .analysis import Contents, ModulePort, arguments_of, bound
from .elaboration import fast_elaboration
from .interface import comment, meanings, signature, wires_in, with_new_wires
from .modules import defined_by
from .signals import Block
from .verilog import VerilogWriter
from .vhdl import PACKAGE, PACKAGE_TEXT, VhdlWriter
from .writer import Writer

_WRITERS: dict[str, type[Writer]] = {"verilog": VerilogWriter, "vhdl": VhdlWriter}

Meanings = Callable[[Mapping[str, Any]], Mapping[str, str]]
"""A function that gives the comments for the standard ports, from one module's arguments."""


class _Definition(NamedTuple):
    """A module that has been converted, with all that an instance of it needs."""

    module: str
    ports: dict[str, ModulePort]
    parameters: dict[str, int]


class _Library:
    """Collects the modules of one HDL file. Blocks that convert to the same text share a module.

    `settings` holds values, such as the design, that are filled into the fields of docstrings.
    """

    def __init__(
        self, name: str, lang: str, standard: Meanings, settings: Mapping[str, Any]
    ) -> None:
        self.name, self.lang, self.standard = name, lang, standard
        self.settings = settings
        self.texts: dict[str, str] = {}
        self._by_call: dict[tuple[Any, ...], _Definition] = {}
        self._by_text: dict[str, str] = {}
        self._blocks: dict[Any, Any] = {}

    def define(self, function: Any, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Convert a call of a block to a module, unless an equal call was converted before.

        Return the arguments with which to make an `Instance` of that module.
        """
        arguments = bound(function, *args, **kwargs)
        call = (function, *map(signature, arguments.values()))
        if call not in self._by_call:
            self._by_call[call] = self._convert(function, arguments)
        module, ports, parameters = self._by_call[call]
        wires = {ports[name].name: wire for name, _, wire in wires_in(arguments) if name in ports}
        inputs = {port.name for port in ports.values() if port.is_input}
        return module, function.__name__.strip("_"), wires, inputs, parameters

    def _convert(self, function: Any, arguments: Mapping[str, Any]) -> _Definition:
        """Convert a block by itself, on new signals, and add its module if the text is new."""
        own = {name: with_new_wires(value) for name, value in arguments.items()}
        if function not in self._blocks:
            self._blocks[function] = block(function)
        name = f"{self.name}_{function.__name__.strip('_')}"
        ports, writer = self._writer(self._blocks[function](*own.values()), name, own)
        about = comment(function, {**self.settings, **own})
        text = writer.module(name, about)
        if text not in self._by_text:
            module, variant = name, 1
            while module in self.texts:
                variant += 1
                module = f"{name}_{variant}"
            self._by_text[text], self.texts[module] = module, writer.module(module, about)
        return _Definition(self._by_text[text], ports, writer.parameters)

    def add_top(self, top: Block) -> None:
        """Convert the top block, which comes last in the file."""
        arguments = arguments_of(top)
        _, writer = self._writer(top, self.name, arguments, is_top=True)
        about = comment(top.func, {**self.settings, **arguments})
        self.texts[self.name] = writer.module(self.name, about)

    def _writer(
        self, inside: Block, name: str, arguments: Mapping[str, Any], is_top: bool = False
    ) -> tuple[dict[str, ModulePort], Writer]:
        """Analyse a block, and return its ports and the writer of its module.

        Only the top module keeps the ports that it does not use, and it has no parameters. A
        block may have `port_attributes`, with the attributes of each port by its name.
        """
        values = {**self.settings, **arguments}
        wires = {port: wire for port, _, wire in wires_in(values)}
        contents = Contents(inside, wires, name, self.lang)
        about = meanings(inside.func, values, self.standard(values))
        attributes = getattr(inside, "port_attributes", {})
        ports = {
            port: ModulePort(wire._name, wire, about[port], attributes.get(port, {}))
            for port, wire in wires.items()
            if is_top or wire._driven or wire._read
        }
        return ports, _WRITERS[self.lang](contents, [*ports.values()], {} if is_top else arguments)


def convert(
    builder: Callable[..., Block],
    arguments: Sequence[Any],
    name: str,
    lang: str,
    folder: Path,
    standard: Meanings = lambda _: {},
) -> None:
    """Build the top block with `builder(*arguments)`, and write it into `folder` as module `name`.

    `standard` gives the comments for the usual ports. A warning of the conversion is raised as an
    error.
    """
    given = bound(builder, *arguments).items()
    settings = {key: value for key, value in given if not any(wires_in({key: value}))}
    library = _Library(name, lang, standard, settings)
    with warnings.catch_warnings(), fast_elaboration(), defined_by(library.define):
        warnings.simplefilter("error", ConversionWarning)
        library.add_top(builder(*arguments))
    modules = "\n".join(library.texts.values())
    if lang == "verilog":
        files = {f"{name}.v": f"`timescale 1ns/1ps\n\n{modules}"}
    else:
        files = {f"{PACKAGE}.vhd": PACKAGE_TEXT, f"{name}.vhd": modules}
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    request = Path(sys.argv[1])
    builder, arguments, name, lang, standard = pickle.loads(request.read_bytes())
    convert(builder, arguments, name, lang, request.parent, standard)
