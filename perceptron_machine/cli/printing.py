"""The terminal: text for people, one JSON object for programs, and a bar for long runs."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from rich import progress as bars
from rich.console import Console

from perceptron_model.formats import ExactFloat
from perceptron_model.training.job import Job
from perceptron_model.training.passes import Progress

from ..learning.wording.job import describe_data, describe_design, describe_rule, describe_start

QUIET_SECONDS = 1.0


def console(*, stderr: bool = False) -> Console:
    """A console that prints users' text as text, and leaves long lines to the terminal."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def print_json(value: Any) -> None:
    click.echo(_json(value))


def print_csv(text: str) -> None:
    """In UTF-8 on every system, as in a file, so that each label can be read back."""
    click.echo(text.encode(), nl=False)


def _json(value: Any) -> str:
    """Like `json.dumps`, but fixed-point values keep every digit."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)}: {_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_json, value)) + "]"
    if isinstance(value, ExactFloat):
        return value.text
    return json.dumps(value, allow_nan=False)


def announce(job: Job, *, as_json: bool, circuit: bool = True) -> None:
    """Say what was read and what was chosen; beside JSON, on standard error."""
    out = console(stderr=as_json)
    out.print(f"Data     {describe_data(job)}")
    out.print(f"Rule     {describe_rule(job)}")
    out.print(f"Start    {describe_start(job, on_grid=circuit)}")
    if circuit:
        out.print(f"Circuit  {describe_design(job.design, job.chosen)}")


@contextmanager
def progress_bar(job: Job) -> Iterator[Progress]:
    """A bar on standard error, which appears only on a terminal and only if the run lasts."""
    out, count, started = console(stderr=True), len(job.samples), time.monotonic()
    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TimeElapsedColumn()
    bar = bars.Progress(*columns, console=out, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=count * job.schedule.max_passes)

    def show(steps: int, corrections: int) -> None:
        if out.is_terminal and time.monotonic() - started > QUIET_SECONDS:
            text = f"pass {-(-steps // count):,}, {corrections:,} corrections"
            bar.update(task, completed=steps, description=text)
            bar.start()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
