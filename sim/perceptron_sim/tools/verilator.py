"""Builds fast simulations with Verilator, a tool that turns Verilog into C++."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from perceptron_model.errors import ToolError

from .. import tools

PROGRAMS = "verilator", "make", "c++"
OLDEST_VERSION = 5
VERILATOR = ["--cc", "--exe", "-O3", "--x-assign", "fast", "--x-initial", "fast", "-Wno-fatal"]
COMPILE = "-fPIC -fvisibility=hidden -w"
MAKE = ["OPT_FAST=-O2", "OPT_SLOW=-O0", "OPT_GLOBAL=-O1"]
ANY_FOLDER = "CURDIR=."
"""This setting lets Verilator's makefile run in a folder with a space in its path."""
EMPTY_DESIGN = """module empty;
`ifdef VERILATOR_TIMING
initial #1 $finish;
`endif
endmodule
"""
"""The design that Verilator's runtime is built for. Its delay brings in the timing scheduler."""
LARGE = 300_000
"""Past this many characters of Verilog, compiling file by file repays reading the headers again."""


def why_unusable() -> str | None:
    """Say what keeps Verilator from working here, and the remedy, or return None if it works."""
    for program in PROGRAMS:
        if not tools.find(program):
            return tools.missing(program)
    with tools.scratch() as folder:
        printed = tools.run("verilator", ["--version"], folder, check=False).stdout
    version = re.search(r"^Verilator (\d+)\.\d+", printed, re.MULTILINE)
    if version and int(version[1]) >= OLDEST_VERSION:
        return None
    fault = f"{version[0]} is too old" if version else "`verilator --version` gives no version"
    return (
        f"{fault}. Install version {OLDEST_VERSION} or later, which Debian 12 and Ubuntu 24.04 "
        "have, or with `conda install -c conda-forge verilator cxx-compiler make`."
    )


def _key(sources: dict[str, str], top: str, cpp: str, flags: Sequence[str]) -> list[str]:
    """Return every text that a build depends on, by which the cache tells builds apart."""
    programs = [tools.identity(program) for program in PROGRAMS]
    settings = [*VERILATOR, COMPILE, *tools.STATIC_LIBRARY, *MAKE, *flags]
    return [*programs, *settings, top, cpp, *sources, *sources.values()]


def build_library(sources: dict[str, str], top: str, cpp: str, flags: Sequence[str] = ()) -> Path:
    """Compile Verilog and C++ into a shared library in the cache, and return its path.

    `cpp` is the C++ that drives the module `top`, and includes "V<top>.h". It must give default
    visibility to the functions that Python calls. All other names are hidden, so that two libraries
    in one process cannot clash.
    """

    def make(entry: Path) -> None:
        if obstacle := why_unusable():
            raise ToolError(obstacle)
        with tools.scratch(sources | {"bench.cpp": cpp}) as folder:
            linking = " ".join(["-shared", *tools.own_cxx_library(folder)])
            all_flags = [*VERILATOR, *flags, "-CFLAGS", COMPILE, "-LDFLAGS", linking]
            arguments = [*all_flags, "--top-module", top, "--Mdir", ".", "-o", "bench.so"]
            tools.run("verilator", [*arguments, *sources, "bench.cpp"], folder)

            apart = f"VM_PARALLEL_BUILDS={int(sum(map(len, sources.values())) > LARGE)}"
            make_model(folder, top, all_flags, [*MAKE, apart])
            shutil.copy(folder / "bench.so", entry)

    return tools.cached("verilator", _key(sources, top, cpp, flags), make) / "bench.so"


def make_model(folder: Path, top: str, flags: Sequence[str], settings: Sequence[str]) -> None:
    """Compile the C++ that Verilator wrote into `folder` for the module `top`.

    `flags` are those that Verilator was run with, and `settings` are arguments for `make`.
    """

    def build_runtime(entry: Path) -> None:
        with tools.scratch({"empty.v": EMPTY_DESIGN}) as clean:
            tools.run("verilator", [*flags, "--Mdir", ".", "empty.v"], clean)
            classes = (clean / "Vempty_classes.mk").read_text()
            objects = [f"{name}.o" for name in re.findall(r"^\s+(verilated\w*)", classes, re.M)]
            _make(clean, "empty", [*settings, *objects])
            for name in objects:
                shutil.copy(clean / name, entry)

    # Verilator's own runtime is most of a small design's compile time, and never differs.
    # It is built for an empty design, so that no submission has a hand in what others link.
    runtime = tools.cached("verilator-runtime", _key({}, "", "", flags), build_runtime)
    copies = [Path(shutil.copy(path, folder)) for path in runtime.iterdir()]
    _make(folder, top, [*settings, *(f"--old-file={copy.name}" for copy in copies)])


def _make(folder: Path, top: str, arguments: Sequence[str]) -> None:
    """Run the makefile that Verilator wrote for module `top`."""
    line = ["-f", f"V{top}.mk", f"-j{os.cpu_count()}", ANY_FOLDER, *arguments]
    env = {"TMPDIR": "."}  # so the compiler's files go with the folder, if it is interrupted
    tools.run("make", line, folder, env=env, is_linker=True)
