"""The flags that name files to write, each checked before any work starts."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, check_writable
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from ..data.formats.pictures import files_of
from ..learning.figures.pictures import picture_kind
from ..learning.saved.models import save_model
from ..options import input_files
from .flags import Decorator


def output(*names: str, help: str, kind: Callable[[Path], str] | None = None) -> Decorator:
    """Make a flag that names a file to write, and that checks the path at once.

    `kind` is a function that raises an error if the file's extension is not supported.
    """

    def check(ctx: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
        if path is not None:
            check_writable(path)
            if kind:
                kind(path)
            taken = ctx.meta.setdefault("outputs", {})
            if (other := taken.setdefault(path.resolve(), option.opts[0])) != option.opts[0]:
                raise InputError(f"{other} and {option.opts[0]} both name {path}. Change one.")
        return path

    return click.option(
        *names, type=click.Path(path_type=Path), callback=check, metavar="FILE", help=help
    )


def protect(*inputs: PathLike | None) -> None:
    """Refuse to write an output over a file that the command reads. "-" is standard input."""
    taken: dict[Path, str] = click.get_current_context().meta.get("outputs", {})
    existing = {path: option for path, option in taken.items() if path.exists()}
    if not existing:
        return
    for source in filter(None, inputs):
        for name, status in _files_read(source):
            for path, option in existing.items():
                if os.path.samestat(status, path.stat()):
                    raise InputError(f"{option} would overwrite {name}. Name another file.")


def _files_read(source: PathLike) -> Iterator[tuple[str, os.stat_result]]:
    """Yield a description and the status of each file that this input makes the command read."""
    with suppress(OSError, AttributeError):  # what cannot be opened is for its reader to report
        if source == "-":
            yield "the file on standard input", os.fstat(sys.stdin.fileno())
        else:
            for path in files_of(Path(source)):
                yield f"the input {path}", path.stat()


def protect_inputs(data: str | None, options: Mapping[str, Any], save: Path | None = None) -> None:
    """Refuse an output that would overwrite an input file. Only --save may replace --model."""
    model = options.get("model")
    if model and save and Path(model).resolve() == save.resolve():
        options = {**options, "model": None}
    protect(*input_files(data, options))


def run_outputs(command: Any) -> Any:
    """Add the flags --save, --trace, --vcd and --plot to a command, for its output files."""
    drawing = "Draw the line and the weights: .png, .svg or .pdf, or .gif to see them move."
    command = output("--plot", help=drawing, kind=picture_kind)(command)
    command = output("--vcd", help="Write the circuit's waveform.")(command)
    command = output("--trace", help="Write every correction to a CSV file.")(command)
    return output("--save", help="Write the model, for predict, export or more training.")(command)


def write_outputs(
    result: Run | Comparison, save: Path | None, trace: Path | None, plot: Path | None
) -> None:
    """Write a run's model, trace and plot, each only if a path for it is given.

    For a comparison, the model and the trace are the circuit's.
    """
    run = result if isinstance(result, Run) else result.hardware
    if save:
        save_model(run, save)
    if trace and run.trace is not None:
        run.trace.write(trace)
    if plot:
        from ..learning import figures

        figures.plot(result, plot)
