"""The `verilator` engine: the exported Verilog, compiled once per design, under a C++ loop."""

from __future__ import annotations

import ctypes
import os
import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_hdl.machine import clocks_per_sample
from perceptron_model.design import Design
from perceptron_model.errors import ToolError
from perceptron_model.files import PathLike, whole_file
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from .. import tools
from ..cache import is_cached
from ..limits import MORE_MEMORY, cannot_write
from ..render import render
from ..sources import machine_source
from .bench import Bench

PROGRAMS = "verilator", "make", "c++"
OLDEST_VERSION = 5
HUNG_PORTS = {-1: "sample_ready", -2: "result_valid", -3: "weight_ready", -4: "weight_done"}
VERILATOR = ["--cc", "--exe", "-O3", "--x-assign", "fast", "--x-initial", "fast", "-Wno-fatal"]
COMPILE = "-fPIC -fvisibility=hidden -w"
STATIC_LIBRARY = "-static-libstdc++ -Wl,--exclude-libs,ALL"
MAKE = ["OPT_FAST=-O2", "OPT_SLOW=-O0", "OPT_GLOBAL=-O1"]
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


def _link_flags(folder: Path) -> str:
    """A compiler may be newer than the C++ library that Python has loaded, as conda-forge's is.

    So its own library is linked in, if it has one to link: macOS's and Fedora's come without.
    """
    archive = tools.run("c++", ["-print-file-name=libstdc++.a"], folder).stdout.strip()
    return f"-shared {STATIC_LIBRARY}" if Path(archive).is_absolute() else "-shared"


def _key(sources: dict[str, str], top: str, cpp: str, flags: tuple[str, ...]) -> list[str]:
    programs = [tools.identity(program) for program in PROGRAMS]
    settings = [*VERILATOR, COMPILE, STATIC_LIBRARY, *MAKE, *flags]
    return [*programs, *settings, top, cpp, *sources, *sources.values()]


def build_library(sources: dict[str, str], top: str, cpp: str, flags: tuple[str, ...] = ()) -> Path:
    """A cached shared library of the Verilog and the C++, which includes "V<top>.h".

    Its entry points need default visibility; all else is hidden, so libraries cannot collide.
    """

    def make(entry: Path) -> None:
        if obstacle := why_unusable():
            raise ToolError(obstacle)
        # Verilator's makefile refuses a path with a space, which the cache's may well have.
        with tools.scratch() as folder:
            for name, text in (sources | {"bench.cpp": cpp}).items():
                (folder / name).write_text(text)
            arguments = [*VERILATOR, *flags, "-CFLAGS", COMPILE, "-LDFLAGS", _link_flags(folder)]
            arguments += ["--top-module", top, "--Mdir", ".", "-o", "bench.so"]
            tools.run("verilator", [*arguments, *sources, "bench.cpp"], folder)

            apart = f"VM_PARALLEL_BUILDS={int(sum(map(len, sources.values())) > LARGE)}"

            def build(*more: str) -> None:
                line = ["-f", f"V{top}.mk", f"-j{os.cpu_count()}", *MAKE, apart, *more]
                tools.run("make", line, folder, env={"TMPDIR": str(folder)})  # gone if interrupted

            def build_runtime(runtime: Path) -> None:
                build()
                for path in folder.glob("verilated*.o"):
                    shutil.copy(path, runtime)

            # Verilator's own runtime is most of a small design's compile time, and never differs.
            runtime = tools.cached("verilator-runtime", _key({}, "", "", flags), build_runtime)
            if not (folder / "bench.so").exists():
                build(
                    *(f"--old-file={Path(shutil.copy(p, folder)).name}" for p in runtime.iterdir())
                )
            shutil.move(folder / "bench.so", entry)

    return tools.cached("verilator", _key(sources, top, cpp, flags), make) / "bench.so"


def _recipe(design: Design, vcd: bool) -> tuple[dict[str, str], str, str, tuple[str, ...]]:
    cpp = render("bench.cpp", design, vcd=vcd)
    sources = machine_source(design) | {"bench_top.v": render("bench_top.v", design)}
    return sources, "bench_top", cpp, ("--trace",) * vcd


def is_built(design: Design) -> bool:
    return is_cached("verilator", _key(*_recipe(design, False)))


class VerilatorEngine(Bench):
    name = "verilator"

    def __init__(self, design: Design, vcd: PathLike | None = None) -> None:
        super().__init__(design)
        for program in PROGRAMS:
            tools.require(program)
        work = design.responses * max(clocks_per_sample(design), design.features)
        self.batch_size = max(1, 2_000_000 // work)  # Ctrl-C is heard only between calls
        self._library = library = ctypes.CDLL(str(build_library(*_recipe(design, bool(vcd)))))
        library.bench_open.restype = ctypes.c_void_p
        self._vcd = vcd
        with ExitStack() as stack:
            wave = os.fsencode(stack.enter_context(whole_file(vcd))) if vcd else b""
            self._bench = ctypes.c_void_p(library.bench_open(wave))
            if not self._bench:
                raise ToolError(f"The simulation ran out of memory. {MORE_MEMORY}")
            stack.callback(lambda: self._check_wave(library.bench_close(self._bench)))
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def _check_wave(self, error_number: int) -> None:
        if error_number:
            raise cannot_write(self._vcd, os.strerror(error_number))

    def _call(self, name: str, *arguments: int | Array) -> int:
        function = getattr(self._library, name)
        function.restype = ctypes.c_int64
        passed = [
            ctypes.c_int64(a) if isinstance(a, int) else ctypes.c_void_p(a.ctypes.data)
            for a in arguments
        ]
        count = int(function(self._bench, *passed))
        self._check_wave(self._library.bench_wave_error(self._bench))
        if count < 0:
            self._hung(HUNG_PORTS[count])
        return count

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        self._call("bench_load", len(values), self._words(addresses, 64), self._words(values, 64))

    def _read(self, addresses: list[int]) -> list[int]:
        values = _room(len(addresses), self.design.value_bits)
        self._call("bench_read", len(addresses), self._words(addresses, 64), values)
        return list(_joined(values).tolist())

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        design, count = self.design, len(order)
        units, width = design.responses, design.features + 1
        scores = _room(count * units, design.score_format.bits)
        values = _room(count * units * width, design.value_bits)
        predictions = np.empty(count, np.int64)
        corrected, overflow = np.empty((2, count, units), bool)
        x = self._inputs(samples).astype(np.int32, copy=False)  # only the bit pattern matters
        done = self._call(
            *("bench_present", count, int(learn), pass_length),
            *(x, samples.targets, np.ascontiguousarray(order, np.int64)),
            *(scores, predictions, corrected, overflow, values),
        )
        made = int(np.count_nonzero(corrected[:done]))
        return Answers(
            _joined(scores[: done * units]).reshape(done, units),
            corrected[:done],
            overflow[:done],
            values[: made * width, 0].reshape(made, width),
            predictions[:done],
        )


def _room(count: int, bits: int) -> Array:
    """Room for values of one 64-bit word each or, if they are wider, a low and a high one."""
    return np.empty((count, 1 if bits <= 64 else 2), np.int64)


def _joined(words: Array) -> Array:
    if words.shape[1] == 1:
        return words[:, 0]
    return np.asarray(
        words[:, 1].astype(object) << 64 | words[:, 0].astype(np.uint64).astype(object)
    )
