"""Writes a Mark I's report: its pictures, units, weights, learning curve and test results."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_model.errors import InputError, plural
from perceptron_model.files import PathLike
from perceptron_model.training.run import Run
from perceptron_model.training.scoring import Confusion

from ...learning.figures import mark1_parts as parts
from ...learning.figures.names import short_names
from ...learning.figures.pictures import PAGE, page_or_picture_kind
from ...learning.figures.timeline import MOST_BARS
from ...learning.wording.notation import printable
from ...learning.wording.verdict import side_name
from ...signatures import public
from ..payload import MOST_NAME, rounded
from ..verdicts import did_it_learn
from .page import settings_of, write_page

MOST_MIX_UPS = 5
VOTES_RANGE, VOTES_ACROSS = (-0.4, 1.4), 240
"""The part of the plane in which the votes are drawn, and how many boxes across are scored."""


@public
def write_mark1_report(run: Run, path: PathLike) -> None:
    """Write the report of a Mark I's training run, as an HTML page or an image.

    The extension of `path` says which. The run must have been made with `trace=True`.
    """
    kind = page_or_picture_kind(path)
    if run.job.design.plugboard is None or run.trace is None:
        raise InputError("This report needs a run with association units, made with trace=True.")
    if kind not in PAGE:
        from ...learning.figures.mark1 import mark1_figure
        from ...learning.figures.style import drawing, save

        with drawing(run.job, kind) as lettering:
            save(mark1_figure(run, lettering), path)
        return
    names = short_names(run.job.samples.classes, MOST_NAME)
    write_page(
        "mark1.html",
        path,
        title=f"The Mark I: {printable(Path(run.job.samples.source).name)}",
        run=run,
        learned=did_it_learn(run),
        headings=parts.headings(names),
        mix_ups=_mix_ups(run.test, names) if run.test else [],
        settings=settings_of(run.job) | {"Engine": run.engine},
        machine=_machine_data(run),
    )


def _mix_ups(test: Confusion, names: list[str]) -> list[str]:
    """Return a phrase for each pair of classes that the test confused most often."""
    wrong = test.counts - np.diag(test.counts.diagonal())
    places = sorted(np.argwhere(wrong).tolist(), key=lambda place: -wrong[tuple(place)])
    return [
        f"{names[true]} for {names[answer]}, {plural(wrong[true, answer], 'time')}"
        for true, answer in places[:MOST_MIX_UPS]
    ]


def _machine_data(run: Run) -> dict[str, Any]:
    """Return the data, such as pictures and weights, that a Mark I's report draws."""
    samples, (weights, full) = run.job.samples, parts.dials(run)
    made = parts.corrections_by_pass(run)
    passes_a_bar = max(1, -(-len(made) // MOST_BARS))
    bars = [made[k : k + passes_a_bar].mean() for k in range(0, len(made), passes_a_bar)]
    return {
        "classes": short_names(samples.classes, 18),
        "retinaWidth": samples.inputs // parts.plugboard(run).height,
        "examples": [
            {"target": target, "retina": rounded(retina.ravel()), "lit": rounded(lit)}
            for target, retina, lit in parts.examples(run)
        ],
        "weights": rounded(weights),
        "full": rounded(full),
        "fullTurn": parts.FULL_TURN,
        "firstPass": run.job.first_pass + 1,
        "passesABar": passes_a_bar,
        "sides": [{"name": side_name(run), "mistakes": rounded(np.array(bars), 4)}],
        "votes": _votes(run) if parts.has_lines(run) else None,
    }


def _votes(run: Run) -> dict[str, Any]:
    """Return what to draw for a Mark I with only two inputs.

    Each unit of its fixed layer is then a line in the plane. The result has those lines, and the
    region that their weighted votes make positive.
    """
    samples, lines = run.job.samples, parts.unit_lines(run)
    score = partial(parts.votes_at, run)
    edges = np.linspace(*VOTES_RANGE, VOTES_ACROSS + 1)
    is_positive = score(*np.meshgrid(edges[1:], edges[1:], indexing="ij")).ravel() > 0
    scored = np.column_stack([samples.x, samples.labels(0), score(*samples.x.T)])
    return {
        "edges": rounded(edges),
        "bias": rounded(run.weights[0]),
        "lines": [line._asdict() for line in lines],
        "positive": "".join(np.where(is_positive, "1", "0")),
        "samples": rounded(np.unique(scored, axis=0)),
    }
