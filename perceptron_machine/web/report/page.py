"""The report: one HTML file that needs nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, whole_file
from perceptron_model.training.job import Job
from perceptron_sim.cosim.compare import Comparison

from ...learning.figures.names import short_names
from ...learning.figures.pictures import page_kind
from ...learning.figures.timeline import units_shown
from ...learning.wording.notation import class_name, equation, input_names
from ...learning.wording.reading import describe_data
from ...learning.wording.theory import describe_failures
from ...learning.wording.verdict import describe_cause, describe_drift, side_name
from ...learning.wording.words import describe_design, describe_rule
from ...signatures import public
from ..html import render_report
from .answers import MOST_NAME, did_it_learn, did_they_agree, opening
from .page_data import MOST_WEIGHTS, unit_data

FRAME_BYTES = 3_000_000
"""What the frames of all response units may take, which keeps the file under 5 MB."""
MOST_UNITS = 10
MOST_COMPARISONS = 12
MOST_TITLE = 60


@public
def write_report(results: Comparison | Sequence[Comparison], path: PathLike) -> None:
    """Write one comparison, or several, as a page that steps through the corrections."""
    page_kind(path)
    listed = [results] if isinstance(results, Comparison) else list(results)
    if not 1 <= len(listed) <= MOST_COMPARISONS:
        raise InputError(f"A report holds 1 to {MOST_COMPARISONS} comparisons, not {len(listed)}.")
    sources = [Path(result.hardware.job.samples.source).name for result in listed]
    runs = [
        _run(result, title, FRAME_BYTES // len(listed))
        for result, title in zip(listed, short_names(sources, MOST_TITLE), strict=True)
    ]
    text = render_report("page.html", runs=runs)
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _run(result: Comparison, title: str, budget: int) -> dict[str, Any]:
    job, units = result.hardware.job, units_shown(result, MOST_UNITS)
    return {
        "title": title,
        "opening": opening(result),
        "answers": [did_it_learn(result.hardware, result.software), did_they_agree(result)],
        "failures": describe_failures(result, certificate=False),
        "difference": describe_cause(result) + describe_drift(result),
        "lines": _lines(result),
        "facts": _facts(job),
        "classes": job.design.responses,
        "units": [unit_data(result, response, budget // len(units)) for response in sorted(units)],
    }


def _lines(result: Comparison) -> dict[str, dict[str, str]]:
    """Each response unit's line at the end, on each side."""
    job = result.hardware.job
    names = short_names(input_names(job), MOST_NAME)
    sides = {side_name(run): run.exact_weights for run in (result.hardware, result.software)}
    return {
        class_name(job, response): {
            side: equation(job, weights[response], names) for side, weights in sides.items()
        }
        for response in range(job.design.responses)
    }


def _facts(job: Job) -> dict[str, str]:
    facts = {
        "Data": describe_data(job),
        "Rule": describe_rule(job),
        "Circuit": describe_design(job.design, job.chosen),
    }
    whole = input_names(job)
    pairs = list(zip(short_names(whole, MOST_NAME), whole, strict=True))[:MOST_WEIGHTS]
    if cut := [f"{short} is {name}" for short, name in pairs if short != name]:
        facts["Long names"] = "\n".join(cut)
    return facts
