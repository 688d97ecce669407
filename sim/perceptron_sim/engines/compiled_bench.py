"""The two fast simulators, `verilator` and `cxxrtl`, which compile the Verilog by way of C++."""

from __future__ import annotations

import ctypes
import os
from abc import abstractmethod
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from perceptron_hdl.machine import clocks_per_sample
from perceptron_model.design import Design
from perceptron_model.errors import ToolError, warn
from perceptron_model.files import PathLike, whole_file
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from ..ports.driver import hang
from ..sources import machine_source
from ..synthesis import cxxrtl
from ..templates import render
from ..tools import verilator
from ..tools.limits import MORE_MEMORY, cannot_write
from .bench import Bench

HUNG_PORTS = {-1: "sample_ready", -2: "result_valid", -3: "weight_ready", -4: "weight_done"}
"""The port that never answered, for each negative number that the C++ bench can return."""


class CompiledBench(Bench):
    """Drives a circuit from C++ code, which is compiled with the circuit into a shared library.

    Python calls the library once for each batch of samples.
    """

    def __init__(self, design: Design, vcd: PathLike | None = None) -> None:
        super().__init__(design, can_omit=not vcd)
        cores = 1 if design.is_sparse else design.responses
        work = cores * max(clocks_per_sample(design), design.features)
        self.batch_size = max(1, 2_000_000 // work)  # Ctrl-C is heard only between calls
        self._library = library = ctypes.CDLL(str(self._build(bool(vcd))))
        library.bench_open.restype = ctypes.c_void_p
        self._vcd = vcd
        self._packed: tuple[Samples, Array] | None = None
        with ExitStack() as stack:
            wave = os.fsencode(stack.enter_context(whole_file(vcd))) if vcd else b""
            self._bench = ctypes.c_void_p(library.bench_open(wave))
            if not self._bench:
                raise ToolError(f"The simulation ran out of memory. {MORE_MEMORY}")
            stack.callback(lambda: self._check_wave(library.bench_close(self._bench)))
            self._resources = stack.pop_all()

    @abstractmethod
    def _build(self, vcd: bool) -> Path:
        """Compile the circuit with `templates/bench.cpp.j2`, and return the shared library."""

    def _check_wave(self, error_number: int) -> None:
        """Raise `ToolError` if the library reports an error in writing the waveform."""
        if error_number:
            raise cannot_write(self._vcd, os.strerror(error_number))

    def _call(self, name: str, *arguments: int | Array) -> int:
        """Call the function `name` in the compiled simulator, and raise if the circuit hung."""
        function = getattr(self._library, name)
        function.restype = ctypes.c_int64
        passed = [ctypes.c_int64(a) if isinstance(a, int) else a.ctypes for a in arguments]
        count = int(function(self._bench, *passed))
        self._check_wave(self._library.bench_wave_error(self._bench))
        if count < 0:
            raise hang(self.design, HUNG_PORTS[count])
        return count

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        self._call("bench_load", len(values), *np.array([addresses, values], np.int64))

    def _read(self, addresses: list[int]) -> list[int]:
        values = _room(len(addresses), self.design.value_bits)
        self._call("bench_read", len(addresses), np.array(addresses, np.int64), values)
        return list(_joined(values).tolist())

    def _beats(self, samples: Samples) -> Array:
        """Return every sample packed into words for the port `sample_data`, cached for the next
        pass.
        """
        if self._packed is None or self._packed[0] is not samples:
            x = np.ascontiguousarray(self.design.port_words(samples.x), np.int32)  # as bits
            words = -(-self.design.beat_bits // 32)
            self._packed = samples, np.zeros((len(x), self.design.beats, words), np.uint32)
            self._call("bench_pack", len(x), x, self._packed[1])
        return self._packed[1]

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        design, count = self.design, len(order)
        units, width = design.responses, design.features + 1
        readback = learn and not self._omits
        scores = _room(count * units, design.score_format.bits)
        values = _room(count * units * width if readback else 0, design.value_bits)
        predictions = np.empty(count, np.int64)
        corrected, overflow = np.empty((2, count, units), bool)
        settings = count, learn, pass_length or count, readback
        inputs = self._beats(samples), samples.targets, np.ascontiguousarray(order, np.int64)
        outputs = scores, predictions, corrected, overflow, values
        done = self._call("bench_present", *settings, *inputs, *outputs)
        return Answers(
            _joined(scores[: done * units]).reshape(done, units),
            corrected[:done],
            overflow[:done],
            values[:, 0].reshape(-1, width)[: np.count_nonzero(corrected[:done])],
            predictions[:done],
        )


def _room(count: int, bits: int) -> Array:
    """Make an empty array in which the C++ code can return `count` values that are `bits` wide.

    A value gets one 64-bit word, or two if it is wider than that.
    """
    return np.empty((count, 1 if bits <= 64 else 2), np.int64)


def _joined(words: Array) -> Array:
    """Return an integer for each row of `words`, which has one 64-bit word, or a low and a high
    one.
    """
    if words.shape[1] == 1:
        return words[:, 0]
    low, high = words[:, 0].astype(np.uint64).astype(object), words[:, 1].astype(object)
    return np.asarray(high << 64 | low)


class VerilatorEngine(CompiledBench):
    """The engine that runs the exported Verilog, compiled by Verilator once for each design."""

    name = "verilator"

    def _build(self, vcd: bool) -> Path:
        cpp = render("bench.cpp", self.design, simulator="verilator", vcd=vcd)
        sources = machine_source(self.design) | {"bench_top.v": render("bench_top.v", self.design)}
        return verilator.build_library(sources, "bench_top", cpp, ["--trace"] if vcd else [])


class CxxrtlEngine(CompiledBench):
    """The engine that runs the exported Verilog, compiled by programs that pip can install."""

    name = "cxxrtl"

    def _build(self, vcd: bool) -> Path:
        if obstacle := cxxrtl.why_unusable():
            raise ToolError(obstacle)
        if waits := " ".join(cxxrtl.slow_first_uses(needs_cxx_library=vcd)):
            warn(f"The first use of the cxxrtl engine is slow. {waits} That is done once.")
        model = cxxrtl.write_model(machine_source(self.design), signals=vcd)
        one_pass = not vcd and cxxrtl.settles_in_one_pass(model)
        cpp = render("bench.cpp", self.design, simulator="cxxrtl", vcd=vcd, one_pass=one_pass)
        return cxxrtl.build_library(model, cpp, needs_cxx_library=vcd)
