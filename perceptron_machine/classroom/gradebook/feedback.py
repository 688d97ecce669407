"""What a student is told about their work: as a page, or in the results that Gradescope shows."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from perceptron_model.files import PathLike, whole_file

from ...judge.designs.submission import Submission
from ...spelling import as_flags
from ...web.html import render_page
from ...web.shared import stylesheet
from ..templates import FEEDBACK_PAGE
from .grades import Grade, Gradebook

HEADLINES = {
    "pass": "Passed. Everything that was checked is right.",
    "fail": "Not passed.",
    "review": "Not marked yet. A teacher will look at it.",
}


def for_students(book: Gradebook) -> Gradebook:
    """Return the grades with the options in their messages as flags, which students know."""
    return book.reworded(lambda text: as_flags(text, Submission(()).options))


def slip_in_words(grade: Grade) -> str:
    """Name the known mistakes that explain a fail in a few words, or return ""."""
    if grade.carried_forward:
        return "one slip, carried forward"
    return " or ".join(grade.verdict.slips) if grade.result == "fail" else ""


def _sections(grade: Grade) -> Iterator[tuple[str, list[str]]]:
    """Yield the parts of the feedback, each as its heading and its lines. Some may have none."""
    verdict, fault = grade.verdict, grade.verdict.fault
    if fault and grade.result == "review":
        yield "Why", [*filter(None, [fault.doubt]), fault.message]
    elif fault:
        rows = [*fault.working.given, *fault.working.steps] if fault.working else []
        if fault.circuit_bits:
            rows += [("your bits", fault.circuit_bits), ("right bits", str(fault.model_bits))]
        yield "The first fault", [fault.message, *(f"{name}: {text}" for name, text in rows)]
        yield "Why", [verdict.diagnosis] if verdict.diagnosis else []
        yield "Every wrong step", list(getattr(verdict, "wrong", ()))
    checks = [f"Checked: {'; '.join(verdict.checked)}."] if verdict.checked else []
    checks += [f"Not checked: {left.check} ({left.reason})." for left in verdict.not_checked]
    files = [f"Read: {', '.join(grade.files)}."] if grade.files else []
    yield "How it was marked", [*files, *checks, *verdict.notes]


def feedback_page(grade: Grade, task: str, vcd: str) -> str:
    """Return the page of feedback on work for this `task`. `vcd` names the file of its waveform."""
    values = {"headline": HEADLINES[grade.result], "sections": _sections(grade), "vcd": vcd}
    return render_page(FEEDBACK_PAGE, grade=grade, task=task, stylesheet=stylesheet(), **values)


def write_gradescope(book: Gradebook, path: PathLike) -> None:
    """Write the results.json of a Gradescope autograder, with a test for each submission.

    Each is worth 1 point unless the grades say otherwise. Work to review has 0 until it is seen.
    """
    tests: list[dict[str, Any]] = []
    for one in for_students(book).submissions:
        one = replace(one, points=one.points or 1)
        parts = ["\n".join([f"{heading}:", *lines]) for heading, lines in _sections(one) if lines]
        output = "\n\n".join([HEADLINES[one.result], *parts])
        score = {"score": one.score or 0, "max_score": one.points}
        tests.append({"name": one.name, **score, "output": output, "tags": [one.result]})
    results = {"score": sum(test["score"] for test in tests), "output": book.task, "tests": tests}
    with whole_file(path) as scratch:
        scratch.write_text(json.dumps(results, indent=1))
