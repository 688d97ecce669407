"""The files that the page gives: each is what the command would write."""

from __future__ import annotations

import shutil
from dataclasses import replace
from typing import Literal

from perceptron_model.training.passes import Progress
from perceptron_sim import tools

from ...api.compare import compare
from ...api.export import export
from ..report.page import write_report
from .dots import csv_text
from .jobs import CSV_NAME, Question, plan_question

Kind = Literal["csv", "trace", "verilog", "report"]


def make_file(kind: Kind, question: Question, progress: Progress) -> tuple[str, bytes]:
    """The file's name and contents."""
    if kind == "csv" and not question.units:  # the dots can be saved whatever the settings are
        return CSV_NAME, csv_text(question.data.samples()).encode()
    job = plan_question(question).job
    if kind == "csv":
        return CSV_NAME, csv_text(job.samples).encode()
    job = replace(job, samples=replace(job.samples, source=CSV_NAME))
    with tools.scratch() as folder:
        if kind == "verilog":
            export(job, folder / "perceptron")
            path = folder / "perceptron.zip"
            shutil.make_archive(str(path.with_suffix("")), "zip", folder, "perceptron")
        else:
            comparison = compare(job, engine="myhdl", progress=progress)
            path = folder / ("report.html" if kind == "report" else "trace.csv")
            if kind == "report":
                write_report(comparison, path)
            elif comparison.hardware.trace is not None:
                comparison.hardware.trace.write(path)
        return path.name, path.read_bytes()
