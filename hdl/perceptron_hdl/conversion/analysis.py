"""Finds and names the ports, signals, constants and statements of a module that is being exported.

MyHDL analyses the processes, but its names are not used. They depend on what was converted before,
and can clash with keywords of Verilog or VHDL.
"""

from __future__ import annotations

import ast
import inspect
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from myhdl import ConversionError, SignalType, _instance
from myhdl._always_comb import _AlwaysComb
from myhdl._block import _Block
from myhdl.conversion import _analyze
from myhdl.conversion._analyze import _analyzeGens, _enumTypeSet
from myhdl.conversion._misc import _genUniqueSuffix, _kind

from . import safe_forms
from .interface import heading, wires_in
from .modules import Instance
from .names import NameScope
from .processes import syntax_tree, variable_names
from .signals import Block, Wire

_PLAIN_BLOCKS = ("perceptron_hdl.conversion", "perceptron_hdl.wires")
"""The blocks from these modules are so simple that their HDL gets no comment."""
_AST_WITH_STR = SimpleNamespace(**vars(ast) | {"Str": ast.Constant})
"""A stand-in for the `ast` module that still has `ast.Str`, which MyHDL needs and Python 3.14
lacks.
"""


@dataclass(frozen=True)
class ModulePort:
    """One port of a module that is being written, with its signal and its comment.

    `attributes` holds the text of each attribute that is meant for a maker's tools, by its name.
    """

    name: str
    wire: Wire
    meaning: str
    attributes: Mapping[str, str]

    @property
    def is_input(self) -> bool:
        """Whether the port is an input, as it is if the module does not drive it."""
        return not self.wire._driven


@dataclass(frozen=True)
class Comment:
    """A comment that stands among a module's statements."""

    text: str


class Contents:
    """The signals and statements of one Verilog or VHDL module that is about to be written.

    Inner blocks that are not modules themselves are merged into it. A statement is a `Comment`, an
    `Instance`, the syntax tree of a process, or HDL text that a block supplies.
    """

    def __init__(self, top: Block, ports: Mapping[str, Wire], name: str, lang: str) -> None:
        self.names = NameScope([name])
        self.signals: list[Wire] = []
        self.memories: list[Any] = []
        self.constants: list[tuple[Wire, int]] = []
        self._lang = lang
        self._prefixes: dict[int, str] = {}
        self._commented = {top.func}
        for port, wire in ports.items():
            wire._name = self.names.take(port, "port")

        blocks = list(_blocks(top, ""))
        for block, prefix in blocks:
            self._prefixes[id(block)] = prefix
            self._name_memories(block, prefix)
        for block, prefix in blocks:
            self._name_signals(block, prefix)
        parts = list(self._statements(top))
        self.statements = self._analysed(self._without_constants(parts))
        self._check_signals()

    def _name_memories(self, block: Block, prefix: str) -> None:
        """Name each list of signals that a process indexes, which becomes an array."""
        for name, memory in getattr(block, "memdict", {}).items():
            if memory._used and memory.name is None:
                memory.name = self.names.take(prefix + name, "array")
                self.memories.append(memory)
                element = "{}[{}]" if self._lang == "verilog" else "{}({})"
                for index, wire in enumerate(memory.mem):
                    wire._name, wire._inList = element.format(memory.name, index), True

    def _name_signals(self, block: Block, prefix: str) -> None:
        """Give each signal in a block's variables its name in HDL, unless it has one already."""
        values = block.wires if isinstance(block, Instance) else _variables(block)
        alone = {name: value for name, value in values.items() if isinstance(value, SignalType)}
        for name, _, wire in (*wires_in(alone), *wires_in(values)):
            if wire._name is None:
                wire._name = self.names.take(prefix + name.strip("_"), "signal")
                self.signals.append(wire)

    def _statements(self, block: Block) -> Iterator[Any]:
        """Yield a block's comments, instances and processes in order, and those of its inner
        blocks.
        """
        prefix = self._prefixes[id(block)]
        if isinstance(block, Instance):
            block.label = block.label or self.names.take(f"u_{prefix[:-1]}", "instance")
            for port, wire in block.wires.items():
                wire._markUsed()
                if port in block.inputs:
                    wire.read = True
                else:
                    wire.driven = "wire"
            yield block
        elif block.verilog_code:
            yield block
        else:
            yield from self._heading(block)
            for part in block.subs:
                if isinstance(part, _Block):
                    yield from self._statements(part)
                else:
                    self._prefixes[id(part)] = prefix
                    yield part

    def _heading(self, block: Block) -> Iterator[Comment]:
        """Yield the first paragraph of a block's docstring as a comment, at its first use only."""
        function = block.func
        is_plain = function.__module__.startswith(_PLAIN_BLOCKS)
        if function.__doc__ and not is_plain and function not in self._commented:
            self._commented.add(function)
            yield Comment(heading(function, arguments_of(block)))

    def _without_constants(self, parts: list[Any]) -> list[Any]:
        """Declare each signal that never changes as a constant. Return the module's blocks and
        processes, `parts`, without the blocks that drove those signals.
        """
        fixed = {
            id(part.args[0]): part
            for part in parts
            if getattr(part, "func", None) is safe_forms.constant.func
        }
        inner = {id(wire) for wire in self.signals}
        fixed = {key: part for key, part in fixed.items() if key in inner}
        processes = [part for part in parts if isinstance(part, _AlwaysComb)]
        # A combinational process runs only when a signal that it reads changes. So if all of its
        # inputs are fixed, one of them stays a signal.
        for process in processes:
            if all(id(wire) in fixed for wire in process.senslist):
                del fixed[id(process.senslist[0])]
        for part in fixed.values():
            wire, value = part.args
            wire._name = wire._name.upper()
            self.constants.append((wire, int(value)))
        self.signals = [wire for wire in self.signals if id(wire) not in fixed]
        gone = {id(part) for part in fixed.values()}
        return [part for part in parts if id(part) not in gone]

    def _analysed(self, parts: list[Any]) -> list[Any]:
        """Return the statements, with each process replaced by MyHDL's analysed tree of it."""
        _genUniqueSuffix.reset()
        _enumTypeSet.clear()
        processes = [part for part in parts if isinstance(part, _instance._Instantiator)]
        labels = {
            id(process): self.names.take(self._prefixes[id(process)] + process.name, "process")
            for process in processes
        }
        fixed = {id(wire): value for wire, value in self.constants}
        usual = _instance._makeAST
        _instance._makeAST = lambda function: syntax_tree(function, self.names, fixed)
        _analyze.ast = _AST_WITH_STR
        try:
            trees = _analyzeGens(processes, labels)
        finally:
            _instance._makeAST = usual
            _analyze.ast = ast
        for process, tree in zip(processes, trees, strict=True):
            tree.prefix = self._prefixes[id(process)]
            if isinstance(process, _AlwaysComb):
                tree.senslist = _sensitivity(tree, fixed)
        for variable in {name for tree in trees for name in tree.vardict}:
            self.names.take(variable, "variable")
        analysed = dict(zip(map(id, processes), trees, strict=True))
        statements = []
        for part in parts:
            if isinstance(part, _Block) and not isinstance(part, Instance):
                statements.append(getattr(part, f"{self._lang}_code"))
            else:
                statements.append(analysed.get(id(part), part))
        return statements

    def _check_signals(self) -> None:
        """Drop the signals that nothing uses, and refuse one that is read but never driven."""
        self.signals = [
            wire for wire in self.signals if wire._used and (wire._driven or wire._read)
        ]
        self.constants = [(wire, value) for wire, value in self.constants if wire._read]
        for wire in self.signals:
            if not wire._driven:
                raise ConversionError("Signal is not driven", wire._name)
            if not wire._read:  # such as an output that only its own module reads
                wire._name = self.names.take(f"{wire._name}_unused", "signal")
        for memory in self.memories:
            drivers = (wire._driven for wire in memory.mem if wire._driven)
            memory._driven = memory._driven or next(drivers)


def _variables(block: Block) -> dict[str, Any]:
    """Return a block's variables by name, in source order, and then outer ones that its processes
    use.
    """
    processes = (part for part in block.subs if not isinstance(part, _Block))
    used = sorted(name for process in processes for name in process.sigdict)
    names = (*variable_names(block.func.__code__), *used)
    return {name: block.symdict[name] for name in names if name in block.symdict}


def _sensitivity(tree: Any, fixed: Mapping[int, int]) -> list[Wire]:
    """List the signals that a combinational process waits on, in an order that never varies."""
    read = {id(tree.symdict[name]) for name in tree.inputs}
    wires = [
        wire
        for wire in tree.senslist
        if id(wire) not in fixed and (id(wire) in read or wire._inList)
    ]
    if not wires and tree.kind != _kind.SIMPLE_ALWAYS_COMB:
        raise ConversionError("Process reads only constants, so it would never run", tree.name)
    return sorted(wires, key=lambda wire: wire._name)


def arguments_of(block: Block) -> dict[str, Any]:
    """Return the arguments that a block was built with, by name."""
    return bound(block.func, *block.args, **block.kwargs)


def bound(function: Any, /, *args: Any, **kwargs: Any) -> dict[str, Any]:
    """Return the arguments of a call by name, with the defaults filled in."""
    call = inspect.signature(function).bind(*args, **kwargs)
    call.apply_defaults()
    return dict(call.arguments)


def _blocks(block: Block, prefix: str) -> Iterator[tuple[Block, str]]:
    """Yield a block and all blocks inside it, each with the prefix for its signals' names
    in HDL.
    """
    yield block, prefix
    seen: Counter[str] = Counter()
    for inner in block.subs:
        if isinstance(inner, _Block):
            name = inner.name
            if name and name == getattr(inner, "__name__", None):  # MyHDL's, with a running number
                name = inner.func.__name__.strip("_")
            seen[name] += 1
            number = seen[name] if seen[name] > 1 else ""
            yield from _blocks(inner, f"{prefix}{name}{number}_" if name else prefix)
