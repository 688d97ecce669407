"""Making a command's flags from a public function's options, and showing them in sections."""

from __future__ import annotations

import inspect
import shlex
from collections.abc import Callable, Collection, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import click
from click.core import ParameterSource

from .. import options as shared
from ..options import Option, declared
from ..spelling import flag_for

Decorator = Callable[[Any], Any]

OWN, MARK_I = "Options", "Mark I"
SECTIONS = {
    "Rule": declared(shared.RuleOptions) | declared(shared.PassOptions),
    "Circuit": declared(shared.CircuitOptions),
    "Data": declared(shared.LabelOptions) | declared(shared.ColumnOptions),
    "Scaling and testing": declared(shared.TableOptions),
    "File format": declared(shared.FileOptions),
    "Serial link": {"port": get_args(shared.Port), "baud": get_args(shared.Baud)},
    MARK_I: declared(shared.RetinaOptions) | declared(shared.AssociationOptions),
}
"""The sections of a command's help that follow its own options, the most used first."""


class Flag(click.Option):
    """A command-line flag that is made from an `Option`, and knows its section of the help."""

    def __init__(self, name: str, kind: Any, option: Option, default: Any = None) -> None:
        required = default is inspect.Parameter.empty
        shown = default if default and not required else option.default
        text = option.help if shown is None else f"{option.help}  [default: {shown}]"
        settings: dict[str, Any] = {"required": True} if required else {"default": default}
        flag, value_type = flag_for(name), _value_type(kind, option)
        if value_type is bool and default is None and not name.startswith("no_"):
            flag += f"/{flag_for('no_' + name)}"
        if option.is_list:  # its entries have commas between them, or the flag is given again
            settings = {"multiple": True, "callback": lambda _, __, parts: ",".join(parts) or None}
        elif option.repeats:
            settings = {"multiple": True, "callback": lambda _, __, parts: parts or None}
        settings |= {"is_flag": True} if value_type is bool else {"type": value_type}
        super().__init__([flag], help=text, metavar=option.value, **settings)
        titles = (title for title, group in SECTIONS.items() if group.get(name) == (kind, option))
        self.section = next(titles, OWN)


def _value_type(kind: Any, option: Option) -> Any:
    """Return the type to which a flag's text is converted. It is `str` if `kind` allows several."""
    kinds = set(get_args(kind)) - {NoneType} if get_origin(kind) in (Union, UnionType) else {kind}
    only = kinds.pop() if len(kinds) == 1 else str
    choices = get_args(only) if get_origin(only) is Literal else option.choices
    return click.Choice(choices, case_sensitive=False) if choices else only


def flags(owner: Any, *, but: Collection[str] = ()) -> list[click.Parameter]:
    """Make a flag for each option of `owner`, a function or a group, except those in `but`."""
    parameters = inspect.signature(owner).parameters if inspect.isfunction(owner) else {}
    return [
        Flag(name, kind, option, parameters[name].default if name in parameters else None)
        for name, (kind, option) in declared(owner).items()
        if name not in but
    ]


class SectionedCommand(click.Command):
    """A command whose help has its own options first, and the shared ones in sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in (OWN, *SECTIONS)}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (entry := parameter.get_help_record(ctx)):
                sections[getattr(parameter, "section", OWN)].append(entry)
        for title, entries in sections.items():
            if title == MARK_I and len(entries) == len(SECTIONS[MARK_I]) and self.name != "mark1":
                formatter.write_paragraph()
                formatter.write_text("`perceptron mark1 --help` lists the Mark I's options.")
            elif entries:
                with formatter.section(title):
                    formatter.write_dl(entries)


def command(*parameters: list[click.Parameter]) -> Decorator:
    """Return a decorator that makes a function into a command with these lists of flags."""
    joined = [flag for some in parameters for flag in some]
    return click.command(cls=SectionedCommand, params=joined)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def command_with(changes: Mapping[str, Any]) -> str:
    """Write the command that is running as text for a shell, with these options changed."""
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
    """Return the words that give one argument or option this value."""
    if isinstance(parameter, click.Argument):
        return [str(value)]
    if isinstance(value, bool):
        return [(parameter.opts if value else parameter.secondary_opts)[0]]
    values = value if isinstance(value, tuple) else [value]
    return [word for one in values for word in (parameter.opts[0], str(one))]
