"""Writes api.md from the signatures and docstrings: python docs/make_api.py"""

from __future__ import annotations

import dataclasses
import inspect
import textwrap
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import perceptron_machine as pm
from perceptron_machine import options

PAGE = Path(__file__).with_name("api.md")
OPENING = """\
# API reference

Every public name of `perceptron_machine`. [Python](python.md) is the introduction.

`python docs/make_api.py` makes this page from the docstrings, so change those and not the page.

`Data` is a path, an example's name, an array, a DataFrame or `Samples`. `Labels` is a label for
each sample, or the path of a file that holds them. A `PathLike` is a text or a `Path`.

[Functions](#functions) · [Options](#options) · [Classes](#classes) · [Errors](#errors)
"""
GROUPS = {
    "File": options.FileOptions,
    "Label": options.LabelOptions,
    "Column": options.ColumnOptions,
    "Table": options.TableOptions,
    "Model": options.ModelOptions,
    "Rule": options.RuleOptions,
    "Pass": options.PassOptions,
    "Circuit": options.CircuitOptions,
    "Retina": options.RetinaOptions,
}


def docstring(thing: Any) -> str:
    """Without the list of options, which this page gives once for all functions."""
    return (inspect.getdoc(thing) or "").split("\n\nOptions:")[0]


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def signature(name: str, function: Callable[..., Any]) -> str:
    """As the source has it, with `**options` in place of each of them."""
    written = inspect.signature(inspect.unwrap(function))
    parts = []
    for parameter in written.parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        if parameter.kind is parameter.VAR_KEYWORD:
            parts.append(f"**{parameter.name}")
            continue
        stars = "*" * (parameter.kind is parameter.VAR_POSITIONAL)
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        parts.append(f"{stars}{parameter.name}: {parameter.annotation}{default}")
    inside = ", ".join(parts)
    if len(inside) > 60:
        inside = "\n" + "".join(f"    {part},\n" for part in parts)
    return f"{name}({inside}) -> {written.return_annotation}"


def function_section(name: str, function: Callable[..., Any]) -> Iterator[str]:
    yield f"### `{name}()`\n\n```text\n{signature(name, function)}\n```\n\n{docstring(function)}\n"
    taken = inspect.signature(function).parameters.keys()
    own = inspect.signature(inspect.unwrap(function)).parameters.keys()
    links = [
        f"[{title.lower()}](#{title.lower()}-options)"
        for title, group in GROUPS.items()
        if options.declared(group).keys() <= taken - own
    ]
    if links:
        yield f"Options: {', '.join(links)}.\n"


def named_values(kind: Any) -> list[str]:
    literals = [part for part in get_args(kind) if get_origin(part) is Literal]
    return [f"`{value}`" for literal in literals for value in get_args(literal)]


def option_section(title: str, group: type) -> Iterator[str]:
    yield f"### {title} options\n\n{docstring(group)}\n"
    yield "| Keyword | Means | Named values | Default |\n|---|---|---|---|"
    for name, (kind, option) in options.declared(group).items():
        default = "" if option.default is None else option.default
        yield f"| `{name}` | {cell(option.help)} | {', '.join(named_values(kind))} | {default} |"
    yield ""


def members(kind: type) -> Iterator[str]:
    """A row for each property and method that the class itself documents."""
    for name, member in sorted(vars(kind).items()):
        is_property = isinstance(member, property | cached_property)
        is_method = inspect.isfunction(member) or isinstance(member, staticmethod)
        if name.startswith("_") or not (is_property or is_method) or not docstring(member):
            continue
        if is_method:
            taken = inspect.signature(getattr(kind, name)).parameters
            name += f"({', '.join(word for word in taken if word != 'self')})"
        yield f"| `{name}` | {cell(docstring(member))} |"


def class_section(name: str, kind: type) -> Iterator[str]:
    yield f"### `{name}`\n\n{docstring(kind)}\n"
    if dataclasses.is_dataclass(kind):
        fields = [f"`{field.name}`" for field in dataclasses.fields(kind) if field.name[0] != "_"]
        yield textwrap.fill(f"Fields: {', '.join(fields)}.", 100) + "\n"
    if rows := list(members(kind)):
        yield from ("| Member | Is |\n|---|---|", *rows, "")


def lines() -> Iterator[str]:
    public = {name: getattr(pm, name) for name in sorted([*pm.__all__, "HardwarePerceptron"])}
    functions = {name: thing for name, thing in public.items() if not inspect.isclass(thing)}
    kinds = {name: thing for name, thing in public.items() if inspect.isclass(thing)}
    errors = {name: kind for name, kind in kinds.items() if issubclass(kind, Exception)}

    yield OPENING
    yield "## Functions\n"
    for name, function in functions.items():
        yield from function_section(name, function)
    yield "## Options\n\nEach is also a flag of the commands: `max_passes` is `--max-passes`.\n"
    for title, group in GROUPS.items():
        yield from option_section(title, group)
    yield "## Classes\n"
    for name, kind in kinds.items():
        if name not in errors:
            yield from class_section(name, kind)
    yield "## Errors\n\n| Name | Means |\n|---|---|"
    for name, kind in errors.items():
        yield f"| `{name}` | {cell(docstring(kind))} |"


def page() -> str:
    return "\n".join(lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
