"""The report: one HTML file that needs nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, whole_file
from perceptron_sim.cosim.compare import Comparison

from ..signatures import public
from .html import render_page
from .notation import equation, input_names
from .reading import describe_data
from .theory import describe_failures
from .timeline import units_shown
from .verdict import describe_cause, describe_drift, describe_outcome, side_name, verdict
from .words import describe_design, describe_rule, printable

FRAME_BYTES = 3_000_000
"""What the frames of all unit_pages may take, which keeps the file under 5 MB."""
MOST_UNITS = 10
MOST_COMPARISONS = 12


@public
def write_report(results: Comparison | Sequence[Comparison], path: PathLike) -> None:
    """Write one comparison, or several, as a page that steps through the corrections."""
    listed = [results] if isinstance(results, Comparison) else list(results)
    if not 1 <= len(listed) <= MOST_COMPARISONS:
        raise InputError(f"A report holds 1 to {MOST_COMPARISONS} comparisons, not {len(listed)}.")
    sections = [_section(result, FRAME_BYTES // len(listed)) for result in listed]
    text = render_page("page.html", sections=sections)
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _section(result: Comparison, budget: int) -> dict[str, Any]:
    from .page_data import unit_page

    job, units = result.hardware.job, units_shown(result, MOST_UNITS)
    runs = []
    for run in result.hardware, result.software:
        single = job.design.responses == 1
        line = equation(run.exact_weights[0], input_names(job)) if single else ""
        test = f" Test accuracy {run.test.accuracy:.2%}." if run.test else ""
        runs.append({"name": side_name(run), "outcome": describe_outcome(run) + test, "line": line})
    return {
        "title": printable(Path(job.samples.source).name),
        "same": result.same,
        "verdict": verdict(result),
        "facts": {
            "Data": describe_data(job),
            "Rule": describe_rule(job),
            "Circuit": describe_design(job.design, job.chosen),
        },
        "runs": runs,
        "notes": [
            lines
            for lines in (describe_cause(result), describe_drift(result), describe_failures(result))
            if lines
        ],
        "units": job.design.responses,
        "unit_pages": [unit_page(result, response, budget // len(units)) for response in units],
    }
