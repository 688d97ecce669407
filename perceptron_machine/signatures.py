"""Giving the public functions signatures that name every keyword."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable
from difflib import get_close_matches
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args

from .options import Option, Options, declared

P = ParamSpec("P")
R = TypeVar("R")


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Spell out any `**options: Unpack[Group]`, and answer a wrong keyword with the nearest.

    Type checkers and editors read `Unpack` themselves. This is for `help()` and notebooks.
    """
    signature = inspect.signature(function)
    parameters = dict(signature.parameters)
    options = {}
    if packed := parameters.pop("options", None):
        options = declared(get_args(eval(packed.annotation, function.__globals__))[0])
    for name, (kind, _) in options.items():
        parameters[name] = inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind
        )

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        for name in keywords.keys() - parameters.keys():
            hint = f"help({function.__qualname__}) lists those that it takes."
            nearest = get_close_matches(name, parameters, n=1, cutoff=0.55)
            if nearest and name not in declared(Options):
                hint = f"Did you mean {nearest[0]!r}?"
            raise TypeError(f"There is no option {name!r} for {function.__qualname__}. {hint}")
        return function(*arguments, **keywords)

    described: Any = checked
    described.__signature__ = signature.replace(parameters=list(parameters.values()))
    if options:
        lines = [_described(name, option) for name, (_, option) in options.items()]
        described.__doc__ = "\n".join([f"{inspect.getdoc(function)}\n\nOptions:", *lines])
    return checked


def _described(name: str, option: Option) -> str:
    default = "" if option.default is None else f" Default: {option.default}."
    text = f"{name}: {option.help}{default}"
    return textwrap.fill(text, 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
