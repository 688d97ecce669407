"""The command's flags, made from the options' one declaration. One not given arrives as None."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin

import click
from click.core import ParameterSource

from perceptron_sim.engines import ENGINES, SIMULATORS

from ..options import Option, Options, declared
from ..spelling import flag_for

F = TypeVar("F", bound=Callable[..., Any])


def flags(options: type, *, but: Collection[str] = ()) -> Callable[[F], F]:
    """A flag for each option of a group."""
    wanted = {name: about for name, about in declared(options).items() if name not in but}
    return group(*(_flag(name, *about) for name, about in wanted.items()))


def _flag(name: str, kind: Any, option: Option) -> Callable[[F], F]:
    flag, kinds = flag_for(name), set(get_args(kind)) - {type(None)}
    default = "" if option.default is None else f"  [default: {option.default}]"
    settings: dict[str, Any] = {"help": option.help + default, "metavar": option.value}
    if kinds == {bool}:
        pair = flag if name.startswith("no_") else f"{flag}/--no-{flag[2:]}"
        return click.option(pair, is_flag=True, default=None, **settings)
    if option.is_list:  # its entries have commas between them, or the flag is given again
        return click.option(flag, multiple=True, callback=_joined, **settings)
    only = kinds.pop() if len(kinds) == 1 else str
    value_type = choice(*get_args(only)) if get_origin(only) is Literal else only
    return click.option(flag, type=value_type, **settings)


def _joined(_: click.Context, __: click.Parameter, parts: tuple[str, ...]) -> str | None:
    return ",".join(parts) if parts else None


def group(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


job_options = flags(Options)

port_options = group(
    click.option("--port", help="The board's serial port."),
    click.option("--baud", type=click.IntRange(1), help="The rate that the board was built for."),
)

engine_options = group(
    click.option(
        "--engine",
        type=choice(*ENGINES),
        default="auto",
        help="What learns. auto is always a circuit; fixed is the bit-exact model.",
    ),
    port_options,
)

simulator_option = click.option(
    "--engine",
    type=choice("auto", "fixed", *SIMULATORS),
    default="auto",
    help="What stands for the hardware. auto is always a circuit.",
)

shape_arguments = group(
    click.argument("data", required=False),
    click.option("--inputs", type=int, help="The number of inputs, in place of DATA."),
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")

force_option = click.option(
    "--force", is_flag=True, help="Also replace files in --out that you made or changed."
)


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
