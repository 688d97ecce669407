"""One correction clock by clock, as the ports of a simulated core showed it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_model.design import MAX_CIRCUIT_INPUTS, Design
from perceptron_model.formats import Format, to_signed
from perceptron_model.samples import Samples
from perceptron_sim import tools
from perceptron_sim.engines import open_engine
from perceptron_sim.ports.beats import unpack

from ...judge.traces.waves import Wave
from ...learning.figures.timeline import Timeline
from ...learning.wording.notation import number, vector

BITS = ("sample_valid", "sample_ready", "sample_target", "result_valid", "result_corrected")
READING = ("weight_valid", "weight_address", "weight_done", "weight_value")
MOST_WEIGHTS = 4
FIRST_CLOCKS, CLOCKS_AFTER = 3, 6


def waveform(timeline: Timeline) -> dict[str, Any] | None:
    """Simulate this unit's second correction, the first that starts from weights worth seeing."""
    side, design = timeline.sides[0], timeline.job.design.unit
    frames = np.flatnonzero(side.corrected)[:2]
    if not len(frames) or design.inputs > MAX_CIRCUIT_INPUTS:
        return None
    frame = int(frames[-1])
    row = int(timeline.rows[frame])
    sample = Samples(timeline.points.x[[row]], timeline.points.labels[[row]] > 0)
    job = replace(timeline.job, samples=sample, design=design, start=timeline.job.start[:1])
    registers = [f"w{j}" for j in range(min(design.inputs + 1, MOST_WEIGHTS))]
    names = [*BITS[:2], "sample_data", *BITS[2:4], "result_score", BITS[4]]
    names += [READING[0], *registers] if design.core == "parallel" else READING
    with tools.scratch() as folder:
        with open_engine("myhdl", job, vcd=folder / "wave.vcd") as circuit:
            circuit.load(side.raw_before[[frame]])
            circuit.read()
            circuit.present(sample, np.array([0]), learn=True)
        with (folder / "wave.vcd").open("rb") as file:
            wave = Wave("the waveform", file)
            edges = wave.edges(wave.need("clk", ""), [wave.need(name, "") for name in names])
            table = np.array([values for _, values in edges][:-1], dtype=object)
    offered, answered = (int(np.argmax(table[:, names.index(n)] == 1)) for n in BITS[::3])
    after = 2 if design.core == "parallel" else CLOCKS_AFTER
    clocks = sorted(
        {*range(offered - 1, offered + FIRST_CLOCKS), *range(answered - 1, answered + after + 1)}
        & set(range(len(table)))
    )
    return {
        "frame": frame,
        "core": design.core,
        "clocks": [clock - offered + 1 for clock in clocks],
        "signals": [
            {"name": name, "values": [_shown(name, word, design) for word in table[clocks, k]]}
            for k, name in enumerate(names)
        ],
    }


def _shown(name: str, word: int, design: Design) -> int | str:
    """A bit as it is, and a bus as text in real units."""

    def value(form: Format, bits: int) -> float:
        return float(
            form.value(to_signed(bits, form.bits) if form.signed else bits % (1 << form.bits))
        )

    if name in BITS or name in READING[::2]:
        return word
    if name == "weight_address":
        return str(word)
    if name == "sample_data":
        form = design.input_format
        inputs = [value(form, part) for part in unpack(word, design.beat_inputs, form.bits)]
        return vector(inputs, 2, 4).strip("()")
    form = design.score_format if name == "result_score" else design.weight_format
    return number(value(form, word))
