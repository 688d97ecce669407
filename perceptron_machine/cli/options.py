"""The option groups that commands share. An option that is not given arrives as None."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from perceptron_model.errors import InputError
from perceptron_model.files import check_writable

from ..data.files_read import files_of

F = TypeVar("F", bound=Callable[..., Any])


def group(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


def output(*names: str, help: str) -> Callable[[F], F]:
    """An option that names a file to write, checked before any work starts."""

    def check(ctx: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
        if path is not None:
            check_writable(path)
            taken = ctx.meta.setdefault("outputs", {})
            if (other := taken.setdefault(path.resolve(), option.opts[0])) != option.opts[0]:
                raise InputError(f"{other} and {option.opts[0]} both name {path}. Change one.")
        return path

    kind = click.Path(path_type=Path)
    return click.option(*names, type=kind, callback=check, metavar="FILE", help=help)


def protect(*inputs: str | Path | None) -> None:
    """Refuse to write an output over a file that the command reads. "-" is standard input."""
    taken: dict[Path, str] = click.get_current_context().meta.get("outputs", {})
    existing = {path: option for path, option in taken.items() if path.exists()}
    for source in filter(None, inputs) if existing else ():
        for name, status in _files_read(source):
            for path, option in existing.items():
                if os.path.samestat(status, path.stat()):
                    raise InputError(f"{option} would overwrite {name}. Name another file.")


def _files_read(source: str | Path) -> Iterator[tuple[str, os.stat_result]]:
    with suppress(OSError, AttributeError):  # what cannot be opened is for its reader to report
        if source == "-":
            yield "the file on standard input", os.fstat(sys.stdin.fileno())
        else:
            for path in files_of(Path(source)):
                yield f"the input {path}", path.stat()


def listed(*names: str, **settings: Any) -> Callable[[F], F]:
    """An option that takes several entries: with commas between, or by being given again."""

    def join(_: click.Context, __: click.Parameter, parts: tuple[str, ...]) -> str | None:
        return ",".join(parts) if parts else None

    return click.option(*names, multiple=True, callback=join, **settings)


def command_with(changes: Mapping[str, Any]) -> str:
    """The command that is running, as text for a shell, with these options changed."""
    context = click.get_current_context()
    words = context.command_path.split()
    for parameter in context.command.params:
        name = str(parameter.name)
        if name in changes:
            words += [parameter.opts[0], str(changes[name])]
        elif context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            words += _words_for(parameter, context.params[name])
    return shlex.join(words)


def _words_for(parameter: click.Parameter, value: Any) -> list[str]:
    if isinstance(parameter, click.Argument):
        return [str(value)]
    if isinstance(value, bool):
        return [(parameter.opts if value else parameter.secondary_opts)[0]]
    values = value if isinstance(value, tuple) else [value]
    return [word for one in values for word in (parameter.opts[0], str(one))]


rule_options = group(
    click.option(
        "--tie",
        type=choice("mistake", "positive"),
        help="What a score of exactly 0 counts as.  [default: mistake]",
    ),
    click.option("--rate", type=float, help="The learning rate.  [default: 1]"),
    click.option(
        "--init",
        metavar="zeros|random|W0,W1,...",
        help="The start weights, bias first.  [default: zeros]",
    ),
    click.option(
        "--order",
        type=choice("given", "reversed", "shuffle", "random"),
        help="The order of the samples in a pass.  [default: given]",
    ),
    click.option("--seed", type=click.IntRange(0), help="Fixes every random choice.  [default: 0]"),
    click.option("--max-passes", type=int, help="Stop after this many passes.  [default: 100]"),
    click.option(
        "--keep",
        type=choice("last", "best", "average"),
        help="Which weights are the answer.  [default: last]",
    ),
)

circuit_options = group(
    click.option(
        "--input-format", metavar="Qm.n", help="m integer bits with the sign, n fraction bits."
    ),
    click.option("--weight-format", metavar="Qm.n", help="Both formats default to fit the data."),
    click.option(
        "--rounding",
        type=choice("nearest", "floor"),
        help="How a step reaches the weight grid.  [default: nearest]",
    ),
    click.option(
        "--overflow",
        type=choice("saturate", "wrap"),
        help="What becomes of a weight out of range.  [default: saturate]",
    ),
    click.option(
        "--core",
        type=choice("parallel", "folded", "serial"),
        help="[default: parallel up to 16 inputs, then folded]",
    ),
    click.option("--lanes", type=int, help="The folded core's multipliers.  [default: 1]"),
)

retina_options = group(
    click.option("--units", type=int, help="Put this many association units ahead of the weights."),
    click.option("--retina", metavar="HxW", help="Its photocells.  [default for pictures: 20x20]"),
    click.option("--patch", type=int, help="The width that a unit sees; 0 is all.  [default: 5]"),
    click.option("--connections", type=int, help="The cells wired to a unit.  [default: 8]"),
    click.option("--threshold", type=int, help="What turns a unit on.  [default: 2 of 8]"),
    click.option("--plugboard", metavar="FILE", help="Take the wiring from a file."),
    click.option("--taps", type=int, help="Connections followed per clock.  [default: all]"),
)

engine_options = group(
    click.option(
        "--engine",
        type=choice(
            "auto", "float", "fixed", "myhdl", "icarus", "verilator", "ghdl", "netlist", "board"
        ),
        default="auto",
        help="What learns. auto is always a circuit; fixed is the bit-exact model.",
    ),
    click.option("--port", help="The serial port of --engine board."),
    click.option("--baud", type=click.IntRange(1), help="The rate that the board was built for."),
)

shape_arguments = group(
    click.argument("data", required=False),
    click.option("--inputs", type=int, help="The number of inputs, in place of DATA."),
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
