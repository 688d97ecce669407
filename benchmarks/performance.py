"""Prints every figure of docs/performance.md beside its target, and exits 1 if one is missed.

    python benchmarks/performance.py [SECTION ...] [--data FOLDER]

The sections `sonar` and `digits` need the folder of public data that the page describes.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import perceptron_machine as pm
from perceptron_hdl.ports import port_list
from perceptron_machine.planning.settings import make_design
from perceptron_model.training.passes import train
from perceptron_sim.engines import open_engine

Row = tuple[str, float, str, float | None]
"""What was measured, the figure, how it should compare, and with what."""
FORMATS: dict[str, Any] = {"input_format": "Q8.0", "weight_format": "Q16.0"}
WATCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
"""A child's peak memory starts at its parent's size, so commands get a small parent."""


def points(count: int, inputs: int) -> pm.Samples:
    """Eight-bit points around a plane, one label in ten flipped: a quarter are corrections."""
    rng = np.random.default_rng(0)
    x = rng.integers(-128, 128, (count, inputs))
    return pm.Samples(x, (x @ rng.normal(size=inputs) > 0) ^ (rng.random(count) < 0.1))


def fastest(*jobs: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each job's best CPU time. They take turns, so that all meet the same machine."""
    best = [np.inf] * len(jobs)
    for _ in range(rounds):
        for n, job in enumerate(jobs):
            start = time.process_time()
            job()
            best[n] = min(best[n], time.process_time() - start)
    return best


@contextmanager
def empty_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, PERCEPTRON_CACHE=empty):
        yield


def command(*arguments: object) -> tuple[dict[str, Any], float, float]:
    """A command's JSON, its seconds on the clock, and its peak memory in MB."""
    start = time.perf_counter()
    line = [sys.executable, "-m", "perceptron_machine", *map(str, arguments), "--json"]
    done = subprocess.run([sys.executable, "-c", WATCHER, *line], capture_output=True, check=True)
    printed, peak = done.stdout.splitlines()
    megabytes = int(peak) / (1e6 if sys.platform == "darwin" else 1e3)
    return json.loads(printed), time.perf_counter() - start, megabytes


def clocks_at_the_ports(design: pm.Design) -> float:
    """Clocks from one result to the next, counted in a simulation that never stalls."""
    from perceptron_sim import tools
    from perceptron_sim.sources import machine_source
    from perceptron_sim.templates import render

    levels = {"weight_valid": 0, "sample_data": "-1"}
    inputs = [port.name for port in port_list(design) if port.is_input]
    bench = f"""`timescale 1ns/1ps
        module count; {render("dut.v", design)}
        integer results = 0, clocks = 0;
        initial begin
            #1 {" ".join(f"{name} = {levels.get(name, 1)};" for name in inputs)}
            while (results < 11) begin
                #1 clk = 0; #1 clk = 1; #1 reset = 0;
                if (results) clocks = clocks + 1;
                if (result_valid) begin results = results + 1; sample_target = !sample_target; end
            end
            $display("%0d", clocks);
        end endmodule"""
    with tools.scratch() as folder:
        files = machine_source(design) | {"count.v": bench}
        for name, text in files.items():
            (folder / name).write_text(text)
        tools.run("iverilog", ["-o", "count", *files], folder)
        return int(tools.run("vvp", ["count"], folder).stdout) / 10


def start(data: Path) -> Iterator[Row]:
    for argument, limit in (("--help", 0.5), ("demo", 3)):
        line = [sys.executable, "-m", "perceptron_machine", argument]
        run = partial(subprocess.run, line, check=True, capture_output=True)
        yield f"perceptron {argument}: seconds", min(timeit.repeat(run, number=1)), "<=", limit


def cores(data: Path) -> Iterator[Row]:
    design = make_design(4, FORMATS)
    yield "parallel, 4 inputs: clocks a sample", clocks_at_the_ports(design), "<=", 1
    yield "  ECP5, MHz", pm.estimate(design, "ulx3s-25f").fmax_mhz, ">=", 55
    design = make_design(784, FORMATS)
    yield "folded, 784 inputs: clocks a sample", clocks_at_the_ports(design), "<=", 800
    yield "  with 8 lanes", clocks_at_the_ports(replace(design, lanes=8)), "<=", 115
    yield "  ECP5, MHz", pm.estimate(design, "ulx3s-25f").fmax_mhz, ">=", 110
    serial = make_design(2, {"input_format": "Q4.0", "weight_format": "Q8.0", "core": "serial"})
    for small, limits in ((design, (400, 6, 1)), (serial, (120, 0, 0))):
        if small is serial:
            yield "serial, 2 inputs: clocks a sample", clocks_at_the_ports(serial), "", None
        fit = pm.estimate(small, "icebreaker")
        used = fit.logic_cells, fit.brams, fit.dsps
        for name, figure, limit in zip(("cells", "RAMs", "DSPs"), used, limits, strict=True):
            yield f"  UP5K, {name}", figure, "<=", limit


def engines(data: Path) -> Iterator[Row]:
    for inputs in (16, 64):
        rates = {}
        with empty_cache():
            for engine, passes in (("myhdl", 1), ("icarus", 4), ("ghdl", 1), ("verilator", 1000)):
                job = pm.plan(points(300, inputs), max_passes=passes, **FORMATS)
                start = time.perf_counter()
                with open_engine(engine, job) as learner:
                    ready = time.perf_counter()
                    run = train(job, learner)
                    rates[engine] = 300 * (run.passes + 1) / (time.perf_counter() - ready)
                name = f"{engine}, {inputs} inputs, {job.design.core}"
                yield f"{name}: samples a second", rates[engine], "", None
            yield "  seconds to compile, from an empty cache", ready - start, "", None
        yield "  times MyHDL's speed", rates["verilator"] / rates["myhdl"], ">=", 300


def models(data: Path) -> Iterator[Row]:
    from sklearn.linear_model import Perceptron

    for inputs, count, passes in ((16, 10_000, 1000), (64, 10_000, 400), (784, 5_000, 80)):
        samples = points(count, inputs)

        def ours(engine: str, samples: pm.Samples = samples, passes: int = passes) -> pm.Run:
            return pm.run(samples, engine=engine, trace=False, max_passes=passes, **FORMATS)

        theirs = Perceptron(shuffle=False, tol=None, max_iter=passes)
        seconds = fastest(
            lambda theirs=theirs, s=samples: theirs.fit(s.x, s.targets),
            lambda ours=ours: ours("fixed"),
            lambda ours=ours: ours("float"),
            rounds=7,
        )
        assert ours("float").weights.tolist() == [*theirs.intercept_, *theirs.coef_[0]]
        assert ours("fixed").passes == passes
        rate = count * passes / seconds[0] / 1e6
        yield f"scikit-learn, {inputs} inputs: million samples a second", rate, "", None
        yield "  fixed, times as fast", seconds[0] / seconds[1], ">=", 3
        yield "  float, times as fast", seconds[0] / seconds[2], ">=", 0.5


def scaling(data: Path) -> Iterator[Row]:
    for engine, count, passes in (
        ("fixed", 20_000, 50),
        ("float", 20_000, 50),
        ("verilator", 2_000, 10),
    ):
        few, many = points(count, 16), points(10 * count, 16)
        seconds = fastest(
            *(
                lambda s=s, p=p, e=engine: pm.run(s, engine=e, trace=False, max_passes=p, **FORMATS)
                for s, p in ((few, passes), (many, passes), (few, 10 * passes))
            )
        )
        yield f"{engine}: time for 10 times the samples", seconds[1] / seconds[0], "<=", 12
        yield "  time for 10 times the passes", seconds[2] / seconds[0], "<=", 12
    with tempfile.TemporaryDirectory() as folder:
        samples, table = points(10_000, 4), Path(folder, "points.csv")
        np.savetxt(table, np.column_stack([samples.x, samples.targets]), "%d", ",")
        options = "--engine", "fixed", "--trace", Path(folder, "trace.csv"), "--max-passes"
        peaks = [command("run", table, *options, passes)[2] for passes in (200, 2000)]
    yield "peak memory for 10 times the corrections, traced", peaks[1] / peaks[0], "<=", 1.1


def sonar(data: Path) -> Iterator[Row]:
    run = "run", data / "sonar.all-data", "--max-passes", 300_000, "--engine"
    formats = "--input-format", "Q2.14", "--weight-format", "Q13.14"
    for name, options, corrections, passes, limit in (
        ("float", (), 2_729_231, 275_227, None),
        ("fixed", formats, 2_736_596, 279_521, 10),
        ("verilator", (*formats, "--core", "parallel"), 2_736_596, 279_521, 300),
    ):
        printed, seconds, peak = command(*run, name, *options)
        assert printed["outcome"] == "converged"
        yield f"sonar, {name}: corrections", printed["corrections"], "==", corrections
        yield "  passes", printed["passes"], "==", passes
        yield "  seconds", seconds, "<=" * bool(limit), limit
        yield "  peak MB", peak, "<=", 500


def digits(data: Path) -> Iterator[Row]:
    run = "mark1", data / "mnist_5k.csv.gz", "--test", data / "t10k-images-idx3-ubyte.gz"
    goals = (512, "last", 85), (512, "average", 88), (2048, "last", 92), (2048, "average", 92)
    for units, keep, accuracy in goals:
        with empty_cache():
            options = "--engine", "verilator", "--units", units, "--keep", keep
            printed, seconds, _ = command(*run, *options)
        name = f"Mark I, {units} units, keep {keep}"
        yield f"{name}: % of test digits", 100 * printed["test_accuracy"], ">=", accuracy
        yield "  seconds", seconds, "<=", 180
    printed = command("mark1", "shapes", "--engine", "verilator")[0]
    yield "Mark I, square against circle: % unseen", 100 * printed["test_accuracy"], ">=", 99


SECTIONS = {f.__name__: f for f in (start, cores, engines, models, scaling, sonar, digits)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="|".join(SECTIONS))
    parser.add_argument("--data", type=Path)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    missed = 0
    for section in given.sections or SECTIONS:
        if section in ("sonar", "digits") and not given.data:
            print(f"{section}: not measured without --data")
            continue
        for name, figure, relation, target in SECTIONS[section](given.data):
            verdict = ""
            if target is not None:
                met = {"<=": figure <= target, ">=": figure >= target, "==": figure == target}
                missed += not met[relation]
                verdict = f"{relation} {target:<10,} {'met' if met[relation] else 'MISSED'}"
            shown = f"{figure:,.0f}" if figure >= 1000 else f"{figure:.4g}"
            print(f"{name:<56}{shown:>10}  {verdict}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
