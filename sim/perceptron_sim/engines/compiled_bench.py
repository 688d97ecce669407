"""What the `verilator` and `cxxrtl` engines share: a compiled circuit under a C++ loop."""

from __future__ import annotations

import ctypes
import os
from abc import abstractmethod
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

from ..ports.driver import hang
from ..tools.limits import MORE_MEMORY, cannot_write
from .bench import Bench

HUNG_PORTS = {-1: "sample_ready", -2: "result_valid", -3: "weight_ready", -4: "weight_done"}


class CompiledBench(Bench):
    def __init__(self, design: Design, vcd: PathLike | None = None) -> None:
        super().__init__(design)
        cores = 1 if design.is_sparse else design.responses
        work = cores * max(clocks_per_sample(design), design.features)
        self.batch_size = max(1, 2_000_000 // work)  # Ctrl-C is heard only between calls
        self._library = library = ctypes.CDLL(str(self.build(design, bool(vcd))))
        library.bench_open.restype = ctypes.c_void_p
        self._vcd, self._omits = vcd, False
        self._packed: tuple[Samples, Array] | None = None
        with ExitStack() as stack:
            wave = os.fsencode(stack.enter_context(whole_file(vcd))) if vcd else b""
            self._bench = ctypes.c_void_p(library.bench_open(wave))
            if not self._bench:
                raise ToolError(f"The simulation ran out of memory. {MORE_MEMORY}")
            stack.callback(lambda: self._check_wave(library.bench_close(self._bench)))
            self._stack = stack.pop_all()

    @staticmethod
    @abstractmethod
    def build(design: Design, vcd: bool) -> Path:
        """The shared library of `templates/bench.cpp.j2` and the circuit."""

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
            raise hang(self.design, HUNG_PORTS[count])
        return count

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        self._omits = False
        self._call("bench_load", len(values), self._words(addresses, 64), self._words(values, 64))

    def _read(self, addresses: list[int]) -> list[int]:
        values = _room(len(addresses), self.design.value_bits)
        self._call("bench_read", len(addresses), self._words(addresses, 64), values)
        return list(_joined(values).tolist())

    def omit_weights(self) -> bool:
        self._omits = not self._vcd
        return self._omits

    def _beats(self, samples: Samples) -> Array:
        """Every sample as the words of `sample_data`. Passes share them."""
        if self._packed is None or self._packed[0] is not samples:
            design = self.design
            x = np.ascontiguousarray(self._inputs(samples), np.int32)  # only the bits matter
            beats, words = -(-design.inputs // design.beat_inputs), -(-design.beat_bits // 32)
            self._packed = samples, np.zeros((len(x), beats, words), np.uint32)
            self._call("bench_pack", len(x), x, self._packed[1])
        return self._packed[1]

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        design, count = self.design, len(order)
        units, width = design.responses, design.features + 1
        scores = _room(count * units, design.score_format.bits)
        reads = learn and not self._omits
        values = _room(reads * count * units * width, design.value_bits)
        predictions = np.empty(count, np.int64)
        corrected, overflow = np.empty((2, count, units), bool)
        done = self._call(
            *("bench_present", count, int(learn), pass_length, int(reads)),
            *(self._beats(samples), samples.targets, np.ascontiguousarray(order, np.int64)),
            *(scores, predictions, corrected, overflow, values),
        )
        return Answers(
            _joined(scores[: done * units]).reshape(done, units),
            corrected[:done],
            overflow[:done],
            values[:, 0].reshape(-1, width)[: np.count_nonzero(corrected[:done])],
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
