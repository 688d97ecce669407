"""Compiling Verilog and the C++ that drives it, with Verilator."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from perceptron_model.errors import ToolError

from .. import tools

PROGRAMS = "verilator", "make", "c++"
OLDEST_VERSION = 5
VERILATOR = ["--cc", "--exe", "-O3", "--x-assign", "fast", "--x-initial", "fast", "-Wno-fatal"]
COMPILE = "-fPIC -fvisibility=hidden -w"
MAKE = ["OPT_FAST=-O2", "OPT_SLOW=-O0", "OPT_GLOBAL=-O1"]
ANY_FOLDER = "CURDIR=."
"""Verilator's makefile refuses a folder with a space in its path, though it never uses the path."""
LARGE = 300_000
"""Past this many characters of Verilog, compiling file by file repays reading the headers again."""


def why_unusable() -> str | None:
    """What keeps Verilator from building our benches here, with the remedy, if anything does."""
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


def _key(sources: dict[str, str], top: str, cpp: str, flags: tuple[str, ...]) -> list[str]:
    programs = [tools.identity(program) for program in PROGRAMS]
    settings = [*VERILATOR, COMPILE, *tools.STATIC_LIBRARY, *MAKE, *flags]
    return [*programs, *settings, top, cpp, *sources, *sources.values()]


def build_library(sources: dict[str, str], top: str, cpp: str, flags: tuple[str, ...] = ()) -> Path:
    """A cached shared library of the Verilog and the C++, which includes "V<top>.h".

    Its entry points need default visibility; all else is hidden, so libraries cannot collide.
    """

    for program in PROGRAMS:
        tools.require(program)

    def make(entry: Path) -> None:
        if obstacle := why_unusable():
            raise ToolError(obstacle)
        with tools.scratch() as folder:
            for name, text in (sources | {"bench.cpp": cpp}).items():
                (folder / name).write_text(text)
            linking = " ".join(["-shared", *tools.own_cxx_library(folder)])
            arguments = [*VERILATOR, *flags, "-CFLAGS", COMPILE, "-LDFLAGS", linking]
            arguments += ["--top-module", top, "--Mdir", ".", "-o", "bench.so"]
            tools.run("verilator", [*arguments, *sources, "bench.cpp"], folder)

            apart = f"VM_PARALLEL_BUILDS={int(sum(map(len, sources.values())) > LARGE)}"
            make_model(folder, top, "bench.so", flags, [*MAKE, apart])
            shutil.copy(folder / "bench.so", entry)

    return tools.cached("verilator", _key(sources, top, cpp, flags), make) / "bench.so"


def make_model(
    folder: Path, top: str, target: str, flags: tuple[str, ...], settings: list[str]
) -> None:
    """Compile the C++ that Verilator wrote into `folder`, given these of its `flags`."""

    def build(*more: str) -> None:
        line = ["-f", f"V{top}.mk", f"-j{os.cpu_count()}", ANY_FOLDER, *settings, *more]
        tools.run("make", line, folder, env={"TMPDIR": str(folder)})  # gone if interrupted

    def build_runtime(runtime: Path) -> None:
        build()
        for path in folder.glob("verilated*.o"):
            shutil.copy(path, runtime)

    # Verilator's own runtime is most of a small design's compile time, and never differs.
    runtime = tools.cached("verilator-runtime", _key({}, "", "", flags), build_runtime)
    if not (folder / target).exists():
        build(*(f"--old-file={Path(shutil.copy(p, folder)).name}" for p in runtime.iterdir()))
