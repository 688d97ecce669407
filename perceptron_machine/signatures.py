"""Makes `help()` list each option of a public function by name, in place of `**options`."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from .options import Option, Options, declared

P = ParamSpec("P")
R = TypeVar("R")


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a public function, so that `help()` lists its options and a typo gets a hint.

    Its signature gets a keyword for each option in `**options: Unpack[Group]`. Type checkers and
    editors read `Unpack` themselves, so this is for `help()`, notebooks and the command.
    """
    signature, options = inspect.signature(function), declared(function)
    parameters = dict(signature.parameters)
    parameters.pop("options", None)
    for name, (kind, _) in options.items():
        keyword = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
        parameters[name] = parameters.get(name, keyword).replace(annotation=kind)

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        if unknown := keywords.keys() - parameters.keys():
            raise _no_such_keyword(min(unknown), function.__qualname__, parameters)
        return function(*arguments, **keywords)

    described: Any = checked
    described.__signature__ = signature.replace(parameters=list(parameters.values()))
    if options:
        lines = [_described(name, option) for name, (_, option) in options.items()]
        described.__doc__ = "\n".join([f"{inspect.getdoc(function)}\n\nOptions:", *lines])
    return checked


def _no_such_keyword(name: str, function: str, keywords: Iterable[str]) -> TypeError:
    """Make the error for an unknown keyword, which suggests the nearest of `keywords`.

    It suggests none if `name` is a real option of another function.
    """
    hint = f"help({function}) lists those that it takes."
    nearest = get_close_matches(name, keywords, n=1, cutoff=0.55)
    if nearest and name not in declared(Options):
        hint = f"Did you mean {nearest[0]!r}?"
    return TypeError(f"There is no option {name!r} for {function}. {hint}")


def _described(name: str, option: Option) -> str:
    """Write an option's entry in a function's docstring."""
    default = "" if option.default is None else f" Default: {option.default}."
    text = f"{name}: {option.help}{default}"
    return textwrap.fill(text, 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
