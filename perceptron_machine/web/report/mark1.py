"""The Mark I's report: retina, lit association units, dials, learning curve and confusion."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, whole_file
from perceptron_model.formats import Array
from perceptron_model.training.confusion import Confusion
from perceptron_model.training.run import Run

from ...learning.figures import mark1_parts as parts
from ...learning.figures.mark1 import mark1_figure
from ...learning.figures.names import short_names
from ...learning.figures.pictures import PAGE, page_or_picture_kind
from ...learning.figures.style import drawing, save
from ...learning.figures.timeline import MOST_BARS
from ...learning.wording.reading import describe_data
from ...learning.wording.verdict import side_name
from ...learning.wording.words import describe_design, describe_rule, plural, printable
from ...signatures import public
from ..html import render_report
from .answers import MOST_NAME, did_it_learn
from .page_data import rounded

MOST_MIX_UPS = 5


@public
def write_mark1_report(run: Run, path: PathLike) -> None:
    """Write a page that works offline, or one picture. The run must have its trace."""
    kind = page_or_picture_kind(path)
    if run.job.design.plugboard is None or run.trace is None:
        raise InputError("This report needs a run with association units, made with trace=True.")
    if kind in PAGE:
        with whole_file(path) as scratch:
            scratch.write_text(_page(run), encoding="utf-8")
    else:
        with drawing(run.job, kind) as names:
            save(mark1_figure(run, names), path)


def _page(run: Run) -> str:
    job, names = run.job, short_names(run.job.samples.classes, MOST_NAME)
    facts = {"Data": describe_data(job), "Rule": describe_rule(job)}
    facts |= {"Machine": describe_design(job.design), "Engine": run.engine}
    return render_report(
        "mark1.html",
        title=printable(Path(job.samples.source).name),
        run=run,
        plural=plural,
        learned=did_it_learn(run),
        headings=parts.headings(names),
        mix_ups=_mix_ups(run.test, names) if run.test else [],
        settings=facts,
        machine=_machine(run),
    )


def _mix_ups(test: Confusion, names: list[str]) -> list[str]:
    """The commonest wrong answers."""
    wrong = test.counts - np.diag(test.counts.diagonal())
    places = sorted(np.argwhere(wrong).tolist(), key=lambda place: -wrong[tuple(place)])
    return [
        f"{names[true]} for {names[answer]}, {plural(wrong[true, answer], 'time')}"
        for true, answer in places[:MOST_MIX_UPS]
    ]


def _machine(run: Run) -> dict[str, Any]:
    """What `scripts/mark1.js` draws from."""

    def bits(values: Array) -> str:
        return "".join("01"[bool(value)] for value in values.ravel())

    samples, (weights, full) = run.job.samples, parts.dials(run)
    made = parts.corrections_by_pass(run)
    passes_a_bar = max(1, -(-len(made) // MOST_BARS))
    bars = [made[k : k + passes_a_bar].mean() for k in range(0, len(made), passes_a_bar)]
    found = {
        "classes": short_names(samples.classes, 18),
        "retinaWidth": samples.inputs // parts.plugboard(run).height,
        "examples": [
            {"target": target, "retina": bits(retina), "lit": bits(lit)}
            for target, retina, lit in parts.examples(run)
        ],
        "weights": rounded(weights),
        "full": rounded(np.array(full)),
        "fullTurn": parts.FULL_TURN,
        "firstPass": run.job.first_pass + 1,
        "passesABar": passes_a_bar,
        "sides": [{"name": side_name(run), "mistakes": rounded(np.array(bars), 4)}],
        "votes": None,
    }
    if parts.has_lines(run):
        found["votes"] = {
            "bias": run.weights[0],
            "lines": [line._asdict() for line in parts.unit_lines(run)],
            "samples": np.unique(np.column_stack([samples.x, samples.labels(0)]), axis=0).tolist(),
        }
    return found
