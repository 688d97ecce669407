"""`Toolchain` is the interface through which any simulator compiles a user's design."""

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
    """A port that the compiler found on the top module, declared as `[left:right]`.

    If the port is an array, `elements` holds the indices of its words, and each word has that
    range.
    """

    name: str
    direction: str
    left: int = 0
    right: int = 0
    elements: range | None = None

    @property
    def bits(self) -> int:
        return abs(self.left - self.right) + 1


@dataclass(frozen=True)
class DrivenPort:
    """An input port, or one word of an array port, that the testbench drives.

    All inputs are driven from one wide word, in which this one starts at bit `low`.
    """

    port: FoundPort
    element: int | None
    low: int


class NoSuchSignal(InputError):
    """An error for a signal that was to be watched, and that the design does not have."""


class Toolchain(ABC):
    """The base class for compiling a user's HDL with one simulator, such as Icarus or GHDL.

    It finds the design's ports, and builds the design together with a testbench.
    """

    name: ClassVar[str]
    language: ClassVar[Language]
    programs: ClassVar[tuple[str, ...]]
    shows_unknown_bits: ClassVar[bool] = True

    def __init__(self, sources: Sources, timeout: Timeout) -> None:
        self.sources, self.timeout = sources, timeout

    @cached_property
    def ports(self) -> dict[str, FoundPort]:
        """The top module's ports by name, as this simulator finds them in the design."""
        with tools.scratch() as folder:
            self._prepare(folder, {})
            return {port.name: port for port in self._elaborate(folder)}

    def spelt(self, name: str) -> str:
        """Return a signal's name as this simulator spells it. VHDL's are in lower case."""
        return name

    def build(self, folder: Path, top: str, files: Mapping[str, str], *, vcd: bool) -> Command:
        """Compile the design with a testbench, and return the command that runs it.

        `files` holds the text of the testbench's files by name. The first defines its module,
        `top`.
        """
        self._prepare(folder, files)
        return self._compile(folder, top, next(iter(files)), vcd)

    def instance(self, ports: Sequence[Port]) -> str:
        """Return the HDL that instantiates the design as `dut`, connected to these `ports`.

        Like `build`, it is only for a language in which our testbenches are written.
        """
        raise NotImplementedError

    @abstractmethod
    def build_pins(
        self,
        folder: Path,
        drives: Sequence[DrivenPort],
        clock: int,
        watched: Sequence[str],
        vcd: bool,
    ) -> Command:
        """Compile the design with a testbench for any ports, and return the command to run it.

        The testbench sets the inputs in `drives`, and prints the `watched` signals.
        """

    @abstractmethod
    def _elaborate(self, folder: Path) -> list[FoundPort]:
        """Compile the design alone in the folder, and return the ports of its top module."""

    def _compile(self, folder: Path, top: str, bench: str, vcd: bool) -> Command:
        """Compile the design with the file `bench`, and return the command that runs `top`."""
        raise NotImplementedError

    def _prepare(self, folder: Path, files: Mapping[str, str]) -> None:
        """Put the testbench's `files` and the design's .mem and .hex files in a build folder."""
        beside = [path.parent for path in self.sources.files]
        for place in dict.fromkeys([*self.sources.includes, *beside]):
            for suffix in MEMORY_SUFFIXES:
                for path in filter(Path.is_file, place.glob(f"*{suffix}")):
                    shutil.copyfile(path, folder / path.name)
        write_files(folder, files)

    def _run(
        self, program: str, arguments: list[str], folder: Path, *, is_linker: bool = False
    ) -> tuple[bool, str]:
        """Run a compiler, and return whether it succeeded and what it printed.

        In what it printed, the design's files are named as the user named them.
        """
        seconds = self.timeout.limits.compile_seconds
        done = tools.run(
            program, arguments, folder, check=False, timeout=seconds, is_linker=is_linker
        )
        printed = done.stdout
        for path in self.sources.files:
            printed = printed.replace(str(path.absolute()), str(path))
        return not done.returncode, printed

    def _refusal(self, printed: str, advice: str = "", *, under_bench: bool = False) -> InputError:
        """Return the error for a design that does not compile, quoting the compiler's output.

        Only its first lines are quoted, as later errors tend to follow from the first.
        """
        lines = [*printed.strip().splitlines()[:COMPLAINT_LINES], advice]
        where = " beside the testbench" if under_bench else ""
        return InputError(
            f"{self.sources.name} does not compile{where}:\n" + "\n".join(lines).strip()
        )
