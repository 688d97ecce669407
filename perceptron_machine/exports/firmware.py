"""Makes the C code for a processor that has the perceptron on its bus.

There are three parts: a driver, code that turns a row of data into inputs, and the same perceptron
in software. None calls the C library, so they run on a bare processor. Whatever needs Unicode or
long numbers is therefore worked out here, and written into the C as a table.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from perceptron_hdl.bus import registers as register_map
from perceptron_hdl.bus.packets import Packets
from perceptron_hdl.bus.registers import RegisterMap, words_for
from perceptron_hdl.bus.top import bus_module
from perceptron_hdl.layers.scaling import right_shifts
from perceptron_model.layout import Column, Layout
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import layout_of
from perceptron_sim.ports.beats import timeout_clocks

from ..data.cells import FLAGS, MISSING, fold, key
from ..data.inputs import KEPT
from ..learning.planning.growing import growing_formats
from .meaning import unclipped_readings
from .templates import render

PARTS = {"driver": "", "readings": "_readings", "twin": "_twin"}
"""The three pairs of C files, each with what it adds to the export's name."""


def bus_facts(registers: RegisterMap, name: str) -> dict[str, Any]:
    """Return the values, such as register offsets, for the templates that describe the bus."""
    module = bus_module(name, registers.bus)
    # `map` has this design's registers, and `hw` the offsets, fields and commands of all designs.
    return {"module": module, "map": registers, "hw": register_map, "packets": Packets(registers)}


def firmware_file_names(name: str) -> list[str]:
    """Return the names of the C files in the export `name`."""
    return [f"{name}{ending}.{suffix}" for ending in PARTS.values() for suffix in "hc"]


def firmware_files(job: Job, registers: RegisterMap, name: str) -> dict[str, str]:
    """Return the text of each C file, by its name."""
    design, layout = registers.design, layout_of(job.samples)
    widest = max(design.score_format.bits, design.value_bits, design.product_bits, 62)
    facts = {
        "name": name,
        "NAME": name.upper(),
        "value_words": words_for(registers.value_bits),
        "wide_words": words_for(widest + 2),  # for a sum of two numbers, and a difference of sums
        "most_polls": min(2**31 - 1, timeout_clocks(design) + 4 * design.inputs),
        "samples": job.samples,
        "chosen": growing_formats(job),  # a format that we chose never clips
    }
    if design.scaling:
        facts |= {"shifts": right_shifts(design), "unclipped": unclipped_readings(design)}
    facts |= bus_facts(registers, name) | _readings_facts(layout)
    files = {}
    for part, ending in PARTS.items():
        files[f"{name}{ending}.h"] = render("c/header.h", design, part=part, ending=ending, **facts)
        files[f"{name}{ending}.c"] = render(f"c/{part}.c", design, **facts)
    return files


def _readings_facts(layout: Layout) -> dict[str, Any]:
    """Return the tables with which the exported C code turns a row of data into circuit inputs.

    With them it encodes each column just as the Python code in `data/` does.
    """
    runs = [(*kind, len(list(run))) for kind, run in groupby(layout.columns, _kind_and_inputs)]
    kinds = {kind for kind, _, _ in runs}
    facts = {"columns": layout.columns, "runs": runs, "kinds": kinds}
    if kinds == {"number"}:
        return facts
    every_character = "".join(map(chr, range(sys.maxunicode + 1)))
    spellings = list(_spellings(layout))
    # `fold` drops a space at the end of a text, but in the middle any space becomes a plain one.
    folded = ((character, fold(character) or " ") for character in every_character)
    folds = {ord(character): text for character, text in folded if text != character}
    if "words" not in kinds:  # then only the characters of the known texts can make a difference
        used = set(" ".join([*MISSING, *(text for _, text in spellings if isinstance(text, str))]))
        folds = {number: text for number, text in folds.items() if used.issuperset(text)}
    return facts | {
        "spellings": spellings,
        "missing": sorted(MISSING),
        "kept": KEPT if any(KEPT in column.values for column in layout.columns) else None,
        "folds": folds,
        "room": 1 + max(4, *(len(text.encode()) for text in folds.values())),
        "letters": [(run.start(), run.end() - 1) for run in re.finditer(r"\w+", every_character)],
    }


def _kind_and_inputs(column: Column) -> tuple[str, int]:
    """Return a column's encoding (number, one_hot or words), and how many inputs it becomes."""
    if column.buckets:
        return "words", column.inputs
    return "one_hot" if column.values else "number", column.inputs


def _spellings(layout: Layout) -> Iterator[tuple[int, float | str]]:
    """Yield each way to write a category, with the index of the one-hot input that it turns on.

    For example, "yes" can also be written "y" or "true". Each pair is (index, spelling), where the
    spelling is a number, or a text with its case and spaces made uniform.
    """
    first = 0
    for column in layout.columns:
        for place, value in enumerate(column.values, first):
            meaning = key(value)
            if isinstance(meaning, float):
                yield place, meaning
            flags = [flag for flag, number in FLAGS.items() if number == meaning]  # yes, y, true
            yield from ((place, text) for text in dict.fromkeys([fold(value), *flags]))
        first += column.inputs
