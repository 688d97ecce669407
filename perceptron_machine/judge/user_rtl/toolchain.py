"""`Toolchain`: what each simulator must do for a user's design."""

from __future__ import annotations

import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from perceptron_hdl.ports import Port
from perceptron_model.errors import InputError
from perceptron_sim import tools
from perceptron_sim.engines.simulation import Command
from perceptron_sim.sources import Language
from perceptron_sim.tools import write_files

from ..timeout import Timeout
from .sources import Sources

MEMORY_SUFFIXES = ".mem", ".hex"
COMPLAINT_LINES = 12


@dataclass(frozen=True)
class FoundPort:
    """A port of the top module, declared `[left:right]`. An array has a word like that for each
    of its `elements`."""

    name: str
    direction: str
    left: int = 0
    right: int = 0
    elements: range | None = None

    @property
    def bits(self) -> int:
        return abs(self.left - self.right) + 1


@dataclass(frozen=True)
class Drive:
    """An input port, or one element of it, takes the bench's pins from number `low` up."""

    port: FoundPort
    element: int | None
    low: int


class NoSuchSignal(InputError):
    """A name that was to be watched is not in the design."""


class Toolchain(ABC):
    name: ClassVar[str]
    language: ClassVar[Language]
    programs: ClassVar[tuple[str, ...]]
    shows_unknown_bits: ClassVar[bool] = True

    def __init__(self, sources: Sources, timeout: Timeout) -> None:
        self.sources, self.timeout = sources, timeout

    @cached_property
    def ports(self) -> dict[str, FoundPort]:
        """The top module's ports, as this simulator elaborates them."""
        with tools.scratch() as folder:
            self._prepare(folder, {})
            return {port.name: port for port in self._elaborate(folder)}

    def spelt(self, name: str) -> str:
        """A name as the simulator reports it."""
        return name

    def build(self, folder: Path, top: str, files: Mapping[str, str], *, vcd: bool) -> Command:
        """Compile the design under the bench `top`, which is the first of `files`."""
        self._prepare(folder, files)
        return self._compile(folder, top, next(iter(files)), vcd)

    @abstractmethod
    def instance(self, ports: Sequence[Port]) -> str:
        """The design as `dut`, joined to a bench's signals that have the names of our ports."""

    @abstractmethod
    def build_pins(
        self, folder: Path, drives: Sequence[Drive], clock: int, watched: Sequence[str], vcd: bool
    ) -> Command:
        """Compile the design under the bench of `pins.py`."""

    @abstractmethod
    def _elaborate(self, folder: Path) -> list[FoundPort]: ...

    @abstractmethod
    def _compile(self, folder: Path, top: str, bench: str, vcd: bool) -> Command: ...

    def _prepare(self, folder: Path, files: Mapping[str, str]) -> None:
        """A design may fill a memory from a file beside it, or in an include folder."""
        beside = [path.parent for path in self.sources.files]
        for place in dict.fromkeys([*self.sources.includes, *beside]):
            for suffix in MEMORY_SUFFIXES:
                for path in filter(Path.is_file, place.glob(f"*{suffix}")):
                    shutil.copyfile(path, folder / path.name)
        write_files(folder, files)

    def _run(
        self, program: str, arguments: list[str], folder: Path, *, is_linker: bool = False
    ) -> tuple[bool, str]:
        """Whether a compiler succeeded, and what it said, with files as the user named them."""
        seconds = self.timeout.limits.compile_seconds
        done = tools.run(
            program, arguments, folder, check=False, timeout=seconds, is_linker=is_linker
        )
        printed = done.stdout
        for path in self.sources.files:
            printed = printed.replace(str(path.absolute()), str(path))
        return not done.returncode, printed

    def _refusal(self, printed: str, advice: str = "", *, under_bench: bool = False) -> InputError:
        """The first complaints are shown, as the later ones tend to follow from them."""
        lines = [*printed.strip().splitlines()[:COMPLAINT_LINES], advice]
        where = " beside the testbench" * under_bench
        return InputError(
            f"{self.sources.name} does not compile{where}:\n" + "\n".join(lines).strip()
        )
