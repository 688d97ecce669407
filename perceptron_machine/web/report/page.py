"""Writes the report of one or more comparisons, as one HTML file that needs nothing else."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from perceptron_model.errors import InputError, plural
from perceptron_model.files import PathLike, whole_file
from perceptron_model.training.job import Job
from perceptron_sim.cosim.compare import Comparison

from ...learning.figures.names import short_names
from ...learning.figures.pictures import page_kind
from ...learning.figures.timeline import units_shown
from ...learning.wording.job import describe_data, describe_design, describe_rule
from ...learning.wording.notation import class_name, equation, input_names
from ...learning.wording.theory import describe_failures
from ...learning.wording.verdict import hardware_name, side_name
from ...signatures import public
from .. import shared
from ..html import render_page
from ..payload import MOST_NAME
from ..verdicts import did_it_learn, did_they_agree
from .page_data import MOST_WEIGHTS, unit_data

FOLDER = Path(__file__).parent
FRAME_BYTES = 3_000_000
"""The bytes that the frames of all response units may take, which keeps the file under 5 MB."""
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
        _run_values(result, title, FRAME_BYTES // len(listed))
        for result, title in zip(listed, short_names(sources, MOST_TITLE), strict=True)
    ]
    write_page("page.html", path, runs=runs)


def write_page(template: str, path: PathLike, **values: Any) -> None:
    """Fill in one of the report's templates, and write it to `path` as one HTML file.

    The styles and scripts go inside the file, so that it works offline.
    """
    scripts = {
        f"{name}/{script.name}": "data:text/javascript;base64,"
        + b64encode(script.read_bytes()).decode()
        for name, folder in {"shared": shared.FOLDER, "report": FOLDER / "scripts"}.items()
        for script in sorted(folder.glob("*.js"))
    }
    text = render_page(FOLDER / "templates" / template, scripts=scripts, plural=plural, **values)
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _run_values(result: Comparison, title: str, budget: int) -> dict[str, Any]:
    """Return the values that fill in the report's template for one comparison.

    `budget` is how many bytes the data for its animation may take.
    """
    job, units = result.hardware.job, units_shown(result, MOST_UNITS)
    return {
        "title": title,
        "job": job,
        "hardware": hardware_name(result),
        "verdicts": [did_it_learn(result.hardware, result.software), did_they_agree(result)],
        "failures": describe_failures(result, certificate=False),
        "lines": _final_lines(result),
        "facts": settings_of(job) | _long_names(job),
        "units": [unit_data(result, response, budget // len(units)) for response in sorted(units)],
    }


def _final_lines(result: Comparison) -> dict[str, dict[str, str]]:
    """Return the equation of each class's final line, from the circuit and from floating point."""
    job = result.hardware.job
    names = short_names(input_names(job), MOST_NAME)
    sides = {side_name(run): run.exact_weights for run in (result.hardware, result.software)}
    return {
        class_name(job, response): {
            side: equation(job, weights[response], names) for side, weights in sides.items()
        }
        for response in range(job.design.responses)
    }


def settings_of(job: Job) -> dict[str, str]:
    """Return a job's data, rule and circuit in words, each under its heading."""
    circuit = describe_design(job.design, job.chosen)
    return {"Data": describe_data(job), "Rule": describe_rule(job), "Circuit": circuit}


def _long_names(job: Job) -> dict[str, str]:
    """Return a report section that spells out any input names that had to be shortened."""
    whole = input_names(job)
    pairs = list(zip(short_names(whole, MOST_NAME), whole, strict=True))[:MOST_WEIGHTS]
    cut = [f"{short} is {name}" for short, name in pairs if short != name]
    return {"Long names": "\n".join(cut)} if cut else {}
