"""Makes a project for Tiny Tapeout: the sources, their description, a datasheet and a test.

The layout is that of TinyTapeout/ttsky-verilog-template.
"""

from __future__ import annotations

from itertools import chain, islice
from typing import Any

import numpy as np

from perceptron_hdl.board import tiny_tapeout
from perceptron_hdl.board.tiny_tapeout import CLOCK_HZ, PINS
from perceptron_model.design import Design
from perceptron_model.formats import pack
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import Training
from perceptron_sim.sources import generate, machine_source

from ..boards.panel import check_panel
from ..learning.planning.circuits import circuit_design, has_data
from .header import header_lines, with_header
from .meaning import describe_meaning
from .templates import render

DOCUMENTS = "README.md", "info.yaml", "docs/info.md", "src/config.json"
TEST_FILES = "test/Makefile", "test/requirements.txt", "test/tb.v", "test/test.py"
MOST_LESSONS, MOST_QUESTIONS = 24, 16


def tiny_tapeout_files(job: Job, name: str, title: str, command: str | None) -> dict[str, str]:
    """Return the text of each file in the project, by its path. `title` heads the README."""
    design, module = circuit_design(job), f"tt_um_{name}"
    check_panel(job, PINS, "Tiny Tapeout")
    design.check_single("A chip for Tiny Tapeout")
    sources = generate(tiny_tapeout.top, design, job.learns, name, name=module)
    sources |= machine_source(design, name=name, learns=job.learns)
    header = header_lines(design, command, learns=job.learns)
    files = {f"src/{file}": with_header(file, text, header) for file, text in sources.items()}
    facts = {"module": module, "sources": list(sources), "clock_hz": CLOCK_HZ, "title": title}
    facts |= {"job": job, "learns": job.learns, "meaning": describe_meaning(job)}
    facts |= _test_vectors(job, design)
    for file in *DOCUMENTS, *TEST_FILES:
        files[file] = render(f"tiny_tapeout/{file}", design, **facts)
    return files


def _test_vectors(job: Job, design: Design) -> dict[str, Any]:
    """Return what the test does at the pins, with what the bit-exact model says that it will see.

    The lessons are the start of the data's run or, with no data, made up. The questions come after
    them, and teach nothing.
    """
    model, form = FixedModel(design), design.port_format
    model.load(np.array(design.weights_after_reset))

    def switches(samples: Samples, index: int) -> int:
        return pack(design.port_words(samples.x[index]), form.bits)

    def answer(samples: Samples, index: int) -> int:
        scores = model.present(samples, np.array([index]), learn=False).scores
        return int(design.predictions(scores)[0])

    words = np.random.default_rng(0).permutation(1 << design.sample_bits)[:MOST_QUESTIONS].tolist()
    raw = [[form.decode(word >> n * form.bits) for n in range(design.inputs)] for word in words]
    values = form.real(np.array(raw))
    x = design.scaling.apply(values) if design.scaling else values
    patterns = Samples(x, np.arange(len(x)) % 2, ("-1", "1"))

    taught = job.samples if has_data(job) else patterns
    order: Any = range(len(patterns) if job.learns else 0)
    if job.learns and has_data(job):
        order = chain.from_iterable(batch.order for batch in Training(job, FixedModel(design)))
    lessons = []
    for index in islice(order, MOST_LESSONS):
        corrected = int(model.present(taught, np.array([index]), learn=True).corrected.any())
        target, weights = int(taught.targets[index]), model.read()[0].tolist()
        lessons.append((switches(taught, index), target, corrected, answer(taught, index), weights))
    questions = [(switches(patterns, n), answer(patterns, n)) for n in range(len(patterns))]
    return {"lessons": lessons, "questions": questions}
