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
from perceptron_machine.api import boards
from perceptron_machine.api.compare import DesignOptions

PAGE = Path(__file__).with_name("api.md")
OPENING = """\
# API reference

Every public name of `perceptron_machine`. [Python](python.md) is the introduction, and `help()`
gives each argument's type and describes each member of a class.

`data` is a path, an example's name, an array, a DataFrame or `Samples`. `y` is a label for each
sample, or the path of a file that holds them. An option is also a flag: `max_passes` is
`--max-passes`.

[Functions](#functions) · [Options](#options) · [Classes](#classes) · [Errors](#errors)
"""
GROUPS = {
    "Rule": options.RuleOptions,
    "Pass": options.PassOptions,
    "Circuit": options.CircuitOptions,
    "Label": options.LabelOptions,
    "Column": options.ColumnOptions,
    "Table": options.TableOptions,
    "Model": options.ModelOptions,
    "File": options.FileOptions,
    "Retina": options.RetinaOptions,
    "Association": options.AssociationOptions,
    "Design": DesignOptions,
}
SHARED = {
    "engine": options.Engine,
    "port": options.Port,
    "baud": options.Baud,
    "inputs": options.Inputs,
    "predict_only": boards.PredictOnly,
    "panel": boards.Panel,
    "pace": boards.Pace,
    "alone": boards.Alone,
    "out": options.Folder,
    "force": options.Force,
}
"""The keywords that are described once, and not under each function that has them."""


def docstring(thing: Any) -> str:
    """Return a docstring without its list of options."""
    return (inspect.getdoc(thing) or "").split("\n\nOptions:")[0]


def option_line(name: str, kind: Any, option: options.Option) -> str:
    """Describe one option as an item of a list."""
    literals = [part for part in (kind, *get_args(kind)) if get_origin(part) is Literal]
    values = [f"`{value}`" for literal in literals for value in get_args(literal)]
    line = f"- `{name}`: {option.help}"
    if len(values) > 1:
        line += f" One of {', '.join(values)}."
    return line if option.default is None else f"{line} Default: {option.default}."


def function_section(name: str, function: Callable[..., Any]) -> Iterator[str]:
    """Describe a function: how it is called, what it does, and its options."""
    written = inspect.signature(inspect.unwrap(function))
    bare = [one.replace(annotation=one.empty) for one in written.parameters.values()]
    call = f"{name}{inspect.Signature(bare)} -> {written.return_annotation}"
    call = textwrap.fill(call, 100, subsequent_indent="    ")
    yield f"### `{name}()`\n\n```text\n{call}\n```\n\n{docstring(function)}\n"

    declared = options.declared(function) if hasattr(function, "__wrapped__") else {}
    own = [
        option_line(word, *about)
        for word, about in declared.items()
        if word in written.parameters and about != get_args(SHARED.get(word))
    ]
    if own:
        yield "\n".join(own) + "\n"
    grouped = declared.keys() - written.parameters.keys()
    titles = [title for title, group in GROUPS.items() if options.declared(group).keys() <= grouped]
    if options.declared(options.Options).keys() <= grouped:
        yield "It takes all [options](#options) of a job" + (
            ", and [those of a design](#design-options).\n" if "Design" in titles else ".\n"
        )
    elif titles:
        links = (f"[{title}](#{title}-options)" for title in map(str.lower, titles))
        yield f"Options: {', '.join(links)}.\n"


def class_section(name: str, kind: type) -> Iterator[str]:
    """Describe a class, and name its fields and the members that have a docstring."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    parts = [f"`{field.name}`" for field in fields if not field.name.startswith("_")]
    for word, member in sorted(vars(kind).items()):
        is_property = isinstance(member, property | cached_property)
        is_method = inspect.isfunction(member) or isinstance(member, staticmethod)
        if not word.startswith("_") and (is_property or is_method) and docstring(member):
            parts.append(f"`{word}()`" if is_method else f"`{word}`")
    summary = docstring(kind).split("\n\n")[0]
    yield textwrap.fill(f"**`{name}`.** {summary} It has {', '.join(parts)}.", 100) + "\n"


def lines() -> Iterator[str]:
    public = {name: getattr(pm, name) for name in sorted([*pm.__all__, "HardwarePerceptron"])}
    functions = {name: thing for name, thing in public.items() if not inspect.isclass(thing)}
    kinds = {name: thing for name, thing in public.items() if inspect.isclass(thing)}
    errors = {name: kind for name, kind in kinds.items() if issubclass(kind, Exception)}

    yield OPENING
    yield "## Functions\n"
    for name, function in functions.items():
        yield from function_section(name, function)
    yield "## Options\n\nSeveral functions have these keywords:\n"
    yield "\n".join(option_line(name, *get_args(hint)) for name, hint in SHARED.items()) + "\n"
    for title, group in GROUPS.items():
        entries = (option_line(name, *about) for name, about in options.declared(group).items())
        yield f"### {title} options\n\n" + "\n".join(entries) + "\n"
    yield "## Classes\n"
    for name, kind in kinds.items():
        if name not in errors:
            yield from class_section(name, kind)
    yield "## Errors\n"
    for name, kind in errors.items():
        yield f"- `{name}`: {' '.join(docstring(kind).split())}"


def page() -> str:
    return "\n".join(lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
