"""Measures the figures of docs/boards.md, docs/panel.md and docs/protocol.md.

    python benchmarks/boards.py [PART ...]

The parts are `builds`, `panels`, `tile`, `mark1`, `digits`, `throughput` and `faults`. `tile`
reads the Liberty file of sky130_fd_sc_hd that PERCEPTRON_LIBERTY names, and `digits` the folder of
public data that PERCEPTRON_DATA names. It exits 1 if a goal is missed.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from link_faults import CONTROLS, KINDS, Ending, FaultyTransport, MeteredBoard, Transport, rehearse
from perceptron_hdl import protocol
from perceptron_hdl.board.top import BoardConfig
from perceptron_machine import (
    Build,
    Samples,
    build,
    compare,
    export,
    find_board,
    list_boards,
    plan,
    run,
)
from perceptron_machine.boards.catalog import VENDOR_TOOLS
from perceptron_machine.boards.fitting import fit
from perceptron_machine.learning.planning.circuits import plan_circuit
from perceptron_machine.learning.planning.jobs import plan_mark1
from perceptron_model.training.job import Job
from perceptron_sim.board import Chip
from perceptron_sim.synthesis.yosys import run_yosys

TILE_AREA, TILE_DENSITY = 17_955, 0.6
"""The area of one Tiny Tapeout tile in µm², and the share of it that its flow fills."""
SEEDS = 22
"""How many seeded runs each kind of fault gets, on each job."""
SLOWEST_SECONDS = 15
USB_LATENCY = 0.016
"""The seconds for which an FTDI adapter holds back a few bytes, unless it is told otherwise."""


def row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    """Start a Markdown table with these columns."""
    print()
    row(*names)
    row(*["---"] * len(names))


def built(name: str, data: str | Job | None, board: str, **options: Any) -> Build:
    """Build a bitstream, and print its row in the table of builds."""
    with tempfile.TemporaryDirectory() as folder:
        made = build(data, board, folder, **options)
    most = made.available
    sprams = f", and {made.sprams} / {most.sprams} single-port" if made.sprams else ""
    cells = f"{made.logic_cells:,} / {most.logic_cells:,}"
    rams = f"{made.brams} / {most.brams}{sprams}"
    fmax, clock = f"{made.safe_mhz:.1f}", f"{made.board.clock_hz / 1e6:g}"
    row(name, f"`{board}`", made.design.core, cells, rams, made.dsps, fmax, clock)
    return made


def build_header() -> None:
    """Start the table of builds."""
    header("Design", "Board", "Core", "Logic cells", "RAMs", "DSPs", "Fmax, MHz", "Clock, MHz")


def builds() -> bool:
    """Build small designs for every open board. Return whether all of them meet timing."""
    build_header()
    names = [board.name for board in list_boards() if board.family not in VENDOR_TOOLS]
    made = [built("`four-dots`", "four-dots", name) for name in names]
    made.append(built("`--inputs 784`", None, "icebreaker", inputs=784))
    return all(one.timing_met for one in made)


def panels() -> bool:
    """Build a front panel for every open board. Return whether all of them meet timing."""
    build_header()
    names = [board.name for board in list_boards() if board.family not in VENDOR_TOOLS]
    made = [built("`four-dots --panel`", "four-dots", name, panel=True) for name in names]
    return all(one.timing_met for one in made)


def tile() -> bool:
    """Map two projects for Tiny Tapeout to SkyWater's cells. Return whether each fits one tile."""
    if "PERCEPTRON_LIBERTY" not in os.environ:
        print("\ntile: not measured without PERCEPTRON_LIBERTY")
        return True
    cells = Path(os.environ["PERCEPTRON_LIBERTY"]).read_text()
    header("Inputs", "Weights", "Core", "Area, µm²", "Of a tile")
    shares = []
    for inputs, x, w in (2, "Q4.0", "Q8.0"), (8, "bipolar", "Q6.0"):
        with tempfile.TemporaryDirectory() as folder:
            formats: Any = {"input_format": x, "weight_format": w}
            paths = export(None, folder, inputs=inputs, board="tiny-tapeout", **formats)
            sources = {path.name: path.read_text() for path in paths if path.match("src/*.v")}
        steps = (
            f"read_verilog {' '.join(sources)}; synth -flatten -top tt_um_perceptron; "
            "dfflibmap -liberty cells.lib; abc -liberty cells.lib; opt_clean; "
            "tee -o area.txt stat -liberty cells.lib"
        )
        report = run_yosys("area", sources | {"cells.lib": cells}, steps, ["area.txt"])
        area = float(re.findall(r"Chip area.*: (\S+)", (report / "area.txt").read_text())[0])
        core = re.findall(r"(\w+) core", sources["perceptron.v"])[0]
        shares.append(area / TILE_AREA)
        row(f"{inputs} × {x}", w, core, f"{area:,.0f}", f"{shares[-1]:.1%}")
    return max(shares) <= TILE_DENSITY


@contextmanager
def virtual_board(made: Build, baud: int) -> Iterator[MeteredBoard]:
    """Run a virtual board that holds the design of a build, behind its serial link."""
    config = BoardConfig(made.board.clock_hz, baud, CONTROLS)
    with Chip(made.design, config) as chip, MeteredBoard(chip).running() as board:
        yield board


def mark1() -> bool:
    """Build the 400-512-8 Mark I, and then teach it through the same top level."""
    build_header()
    baud = 1_000_000
    made = built("`letters`, 1,000,000 baud", "letters", "icebreaker", baud=baud)
    job = plan("letters")
    with virtual_board(made, baud) as board:
        started = time.monotonic()
        result = compare(job, engine="board", port=board.port, baud=baud)
        taught, seconds = result.hardware, time.monotonic() - started
    print(
        f"\nThrough the virtual board: {taught.outcome} in pass {taught.passes}, "
        f"{taught.corrections:,} corrections, same as float: {result.same}; "
        f"{board.last_byte - board.first_byte:.1f} s simulated, {seconds:.0f} s real"
    )
    return made.timing_met and not made.dsps and taught.outcome == "converged"


def digits() -> bool:
    """Build ten classes of 4,096 weights in single-port RAM, and teach and test them on digits."""
    if "PERCEPTRON_DATA" not in os.environ:
        print("\ndigits: not measured without PERCEPTRON_DATA")
        return True
    data, baud = Path(os.environ["PERCEPTRON_DATA"]), 1_500_000
    test = data / "t10k-images-idx3-ubyte.gz"
    job = plan_mark1(
        data / "mnist_5k.csv.gz",
        {"patterns": 16, "margin": 1400, "weight_format": "Q12.0", "test": test},
    )
    build_header()
    made = built("Digits, 1,500,000 baud", job, "icebreaker", baud=baud)
    with virtual_board(made, baud) as board:
        started = time.monotonic()
        taught = run(job, engine="board", port=board.port, baud=baud, trace=False)
        seconds = time.monotonic() - started
    accuracy = taught.summary()["test_accuracy"]
    print(
        f"\nThrough the virtual board: {accuracy:.2%} of the test digits (target 94%, goal 95%), "
        f"{taught.corrections:,} corrections, {taught.overflows} overflows; "
        f"{board.last_byte - board.first_byte:.0f} s simulated, {seconds:.0f} s real",
        flush=True,
    )
    return made.timing_met and accuracy >= 0.94


def noisy_samples(rows: int, inputs: int, classes: int = 2, flipped: float = 0.0) -> Samples:
    """Return 8-bit inputs around a centre for each class, with a share of the labels wrong."""
    rng = np.random.default_rng(inputs)
    targets = np.arange(rows) % classes
    x = rng.choice([-60, 60], (classes, inputs))[targets] + rng.integers(-60, 61, (rows, inputs))
    wrong = rng.permutation(rows)[: round(flipped * rows)]
    targets[wrong] = (targets[wrong] + 1) % classes
    return Samples(x, targets, tuple(map(str, range(classes))))


def throughput() -> bool:
    """Time whole runs over the link, and return whether each keeps the line 80% busy."""
    header("Inputs", "Samples", "Corrected", "Samples a second", "Outward", "Back")
    met = True
    for inputs, rows in (2, 8000), (16, 2000), (64, 500), (784, 200):
        samples = noisy_samples(rows, inputs, flipped=0.02)
        passes = 6 if inputs < 100 else 2
        job = plan(samples, input_format="Q8.0", weight_format="Q16.0", max_passes=passes)
        design, cable = job.design, Transport()
        cable.latency = USB_LATENCY
        config = BoardConfig(12_000_000, protocol.BAUD, CONTROLS)
        with Chip(design, config) as chip, MeteredBoard(chip, cable).running() as board:
            result = run(job, engine="board", port=board.port, trace=False)
        count = len(samples) * (result.passes + (result.outcome != "converged"))
        seconds = board.last_byte - board.first_byte
        allowed = seconds * config.baud / protocol.BITS_PER_BYTE
        outward = count * protocol.sample_bytes(design) / allowed
        back = count * protocol.result_bytes(design)
        back += result.corrections * protocol.correction_bytes(design)
        shares = f"{outward:.1%}", f"{back / allowed:.1%}"
        row(
            inputs,
            f"{count:,}",
            f"{result.corrections / count:.1%}",
            f"{count / seconds:,.0f}",
            *shares,
        )
        met &= max(outward, back / allowed) >= 0.8
    return met


def fault_jobs() -> list[tuple[Job, BoardConfig]]:
    """Return the jobs that meet faults: a short one, a long one, and one with several classes."""
    long = plan(
        noisy_samples(300, 6, flipped=0.03), max_passes=4, order="shuffle", core="folded", lanes=4
    )
    wide = plan(noisy_samples(60, 3, 3, 0.05), max_passes=3, keep="average")
    dots = fit(plan_circuit("four-dots", None, {}), find_board("icebreaker"), pace=1000)
    fast = BoardConfig(12_000_000, 1_000_000, CONTROLS)
    return [(plan("four-dots"), dots.config), (long, fast), (wide, fast)]


def strike_all(job: Job, config: BoardConfig) -> list[tuple[str, Ending]]:
    """Run a job with every kind of fault and every seed. Return the runs that met their fault."""
    clean = rehearse(job, config)
    assert clean.verdict == "exact"
    kinds = KINDS * SEEDS
    cables = [FaultyTransport(k, seed, clean.sent, clean.received) for seed, k in enumerate(kinds)]
    with ThreadPoolExecutor(3) as pool:  # most of a run's time is a timeout
        endings = list(pool.map(partial(rehearse, job, config), cables))
    return [(k, end) for k, end, cable in zip(kinds, endings, cables, strict=True) if cable.struck]


def faults() -> bool:
    """Put faults on the serial line, and return whether no run was wrong or too slow to end."""
    endings: dict[str, list[Ending]] = defaultdict(list)
    for job, config in fault_jobs():
        for kind, ending in strike_all(job, config):
            endings[kind].append(ending)
    header("Fault", "Runs", "Exact trace", "Clear error", "Wrong trace", "Slowest, s")
    everything = [ending for kind in KINDS for ending in endings[kind]]
    for kind, runs in [*((kind, endings[kind]) for kind in KINDS), ("all", everything)]:
        counts = Counter(ending.verdict for ending in runs)
        slowest = max(ending.seconds for ending in runs)
        row(kind, len(runs), counts["exact"], counts["error"], counts["wrong"], f"{slowest:.1f}")
    return len(everything) >= 500 and not counts["wrong"] and slowest < SLOWEST_SECONDS


PARTS = {part.__name__: part for part in (builds, panels, tile, mark1, digits, throughput, faults)}

if __name__ == "__main__":
    unknown = set(sys.argv[1:]) - PARTS.keys()
    if unknown:
        sys.exit(f"There is no part {', '.join(sorted(unknown))}. Choose from: {', '.join(PARTS)}.")
    missed = [name for name in sys.argv[1:] or PARTS if not PARTS[name]()]
    sys.exit(f"\nMissed: {', '.join(missed)}" if missed else 0)
