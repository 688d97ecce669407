"""The terminal: text for people, one JSON object for programs, and a bar for long runs."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
from rich import progress as bars
from rich.console import Console

from perceptron_model.formats import ExactFloat
from perceptron_model.training.job import Job
from perceptron_model.training.passes import Progress

from ..learning.wording.job import describe_circuit, describe_data, describe_rule, describe_start

QUIET_SECONDS = 1.0


def console(*, stderr: bool = False) -> Console:
    """Make a console that prints text as it is, with no markup, colouring or wrapping."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def print_json(value: Any) -> None:
    """Print one JSON object on standard output."""
    click.echo(_json(value))


def print_result(result: Any, describe: Callable[[Any], str], *, as_json: bool) -> None:
    """Print a result's summary as JSON, or else what `describe` says of it."""
    click.echo(_json(result.summary()) if as_json else describe(result))


def print_csv(text: str) -> None:
    """Print CSV in UTF-8 on every system, as in a file, so that each label can be read back."""
    click.echo(text.encode(), nl=False)


def _json(value: Any) -> str:
    """Write JSON as `json.dumps` does, but with every digit of fixed-point values."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)}: {_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_json, value)) + "]"
    if isinstance(value, ExactFloat):
        return value.text
    return json.dumps(value, allow_nan=False)


def announce(job: Job, *, as_json: bool, circuit: bool = True) -> None:
    """Print a run's data, rule, start and circuit. With `as_json`, use standard error."""
    out = console(stderr=as_json)
    out.print(f"Data     {describe_data(job)}")
    out.print(f"Rule     {describe_rule(job)}")
    out.print(f"Start    {describe_start(job, on_grid=circuit)}")
    if circuit:
        out.print(describe_circuit(job))


@contextmanager
def progress_bar(job: Job) -> Iterator[Progress]:
    """Show a bar on standard error, if that is a terminal and the run lasts over a second."""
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
