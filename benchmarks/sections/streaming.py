"""Offers samples back to back to the exported Verilog, and counts the clocks at its ports."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import Training
from perceptron_sim import tools
from perceptron_sim.ports.beats import beats
from perceptron_sim.sources import machine_source
from perceptron_sim.templates import render

BENCH = """`timescale 1ns/1ps
module stream;
{dut}
reg [{beat_bits}:0] rows [0:{count} - 1];
integer sent = 0, received = 0;
reg taken;
initial begin
    $readmemh("rows.hex", rows);
    #1 {{reset, sample_learn, result_ready}} = ~0;
    {{clk, sample_valid, weight_valid, weight_write, weight_address, weight_data}} = 0;
    #1 clk = 1;
    #1 {{clk, reset}} = 0;
    while (received < {count}) begin
        sample_valid = sent < {count};
        if (sample_valid) {{sample_target, sample_data}} = rows[sent];
        #1 taken = sample_valid && sample_ready;
        $display("%0d %0d %0d", result_valid, result_valid && result_corrected,
            result_valid ? result_score : 0);
        received = received + result_valid;
        #1 clk = 1;
        #1 clk = 0;
        sent = sent + taken;
    end
end
endmodule
"""


class Stream(NamedTuple):
    """The results of a run: the clock of each, and whether it was a correction."""

    clocks: np.ndarray
    corrected: np.ndarray


def stream(job: Job) -> Stream:
    """Stream a job's run through a core that takes whole samples, and check every score."""
    design, samples = job.design, job.samples
    batches = list(Training(job, FixedModel(design)))
    order = np.concatenate([batch.order for batch in batches])
    rows = [
        f"{int(target) << design.beat_bits | beats(design, x)[0]:x}\n"
        for x, target in zip(
            design.input_format.quantize(samples.x).tolist(), samples.targets, strict=True
        )
    ]
    bench = BENCH.format(dut=render("dut.v", design), beat_bits=design.beat_bits, count=len(order))
    files = machine_source(design) | {"stream.v": bench}
    with tools.scratch(files) as folder:
        (folder / "rows.hex").write_text("".join(rows[index] for index in order))
        tools.run("iverilog", ["-o", "stream", *files], folder)
        printed = tools.run("vvp", ["stream"], folder).stdout
    valid, corrected, scores = np.array(printed.split(), np.int64).reshape(-1, 3).T
    clocks = np.flatnonzero(valid)
    wanted = np.concatenate([batch.answers.scores[:, 0] for batch in batches])
    assert np.array_equal(scores[clocks], wanted)
    return Stream(clocks, corrected[clocks] == 1)
