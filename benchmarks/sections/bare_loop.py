"""Times Verilator with nothing around it: a sample every clock, and no result kept or checked."""

from __future__ import annotations

import ctypes
import time

from perceptron_model.formats import pack
from perceptron_model.training.job import Job
from perceptron_sim.sources import machine_source
from perceptron_sim.templates import render
from perceptron_sim.tools.verilator import build_library

LOOP = """
#include <cstring>
#include "Vbench_top.h"

extern "C" __attribute__((visibility("default")))
int corrections(int passes, int count, const char* beats, const char* targets) {
    VerilatedContext context;
    Vbench_top dut{&context};
    const auto clock = [&] { dut.clk = 0; dut.eval(); dut.clk = 1; dut.eval(); };
    const size_t bytes = sizeof dut.next_sample_data;
    int made = 0;
    dut.next_reset = 1;
    clock();
    dut.next_reset = 0;
    dut.next_sample_valid = dut.next_sample_learn = dut.next_result_ready = 1;
    for (int pass = 0; pass < passes; pass++) {
        for (int n = 0; n < count; n++) {
            std::memcpy(&dut.next_sample_data, beats + n * bytes, bytes);
            dut.next_sample_target = targets[n];
            clock();
            made += dut.result_corrected;
        }
    }
    clock();
    return made + dut.result_corrected;
}
"""


def bare_loop(job: Job) -> tuple[int, float]:
    """Return the corrections and CPU seconds of a job, on a parallel core of over 64 input bits."""
    design, samples = job.design, job.samples
    sources = machine_source(design) | {"bench_top.v": render("bench_top.v", design)}
    library = ctypes.CDLL(str(build_library(sources, "bench_top", LOOP)))
    form, size = design.input_format, 4 * -(-design.beat_bits // 32)
    beats = b"".join(pack(x, form.bits).to_bytes(size, "little") for x in form.quantize(samples.x))
    targets = bytes(samples.targets.tolist())
    start = time.process_time()
    made = library.corrections(job.schedule.max_passes, len(samples), beats, targets)
    return made, time.process_time() - start
