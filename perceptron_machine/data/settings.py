"""Checks the user's options for reading data, and parses them into a `ReadOptions`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from perceptron_model.design import MAX_INPUTS, MAX_RESPONSES
from perceptron_model.errors import InputError, check_choice, keyword

from ..options import Labels
from .cells import Notation, fold, key, quoted

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "space": " "}
NOTATIONS = {"point": Notation(".", stated=True), "comma": Notation(",", stated=True)}

Entries = tuple[str | int, ...]
"""The entries of an option that takes several: names, numbers from 1, or ranges such as 2-5."""


def span(entry: object) -> range:
    """Parse a row or column number, such as 3, or a range, such as "2-5", into a `range`.

    Anything else, such as a column's name, gives an empty range.
    """
    match = re.fullmatch(r"([0-9]{1,10})(?:-([0-9]{1,10}))?", str(entry).strip())
    return range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)


def _entries(value: Any) -> Entries:
    """Split an option's value, such as "age,3", into its entries.

    Spaces are kept, so that a column name that holds a comma can be put together again.
    """
    if isinstance(value, str):
        return tuple(value.split(",")) if value else ()
    return tuple(value) if hasattr(value, "__iter__") else (value,)


def _rows(value: Any) -> tuple[range, ...]:
    """Parse the option `skip_rows`, such as "1-3,7", into ranges of row numbers."""
    rows = tuple(span(entry) for entry in _entries(value) if str(entry).strip())
    if not all(numbers and numbers.start >= 1 for numbers in rows):
        raise InputError(f"`skip_rows` takes row numbers from 1, as in 1-3,7, not {value!r}.")
    return rows


def _separator(name: str) -> str:
    """Parse the option `separator`, such as "tab" or ";", into the character between cells."""
    separator = SEPARATORS.get(name.lower(), name)
    if len(separator) != 1 or separator in '"\r\n' or not separator.isascii():
        choices = "one character, or comma, semicolon, tab, bar or space"
        raise InputError(f"`separator` takes {choices}; not {name!r}.")
    return separator


def _decimal(name: str) -> Notation:
    """Parse the option `decimal`, which names the decimal mark: "point" or "comma"."""
    check_choice("decimal", name, list(NOTATIONS))
    return NOTATIONS[name]


def _encoding(name: str) -> str:
    """Return `name` if Python knows it as a text encoding, such as "cp1252", or else refuse it."""
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"{keyword('encoding', name)} is unknown. Try cp1252.") from None
    return name


def _label(value: object) -> str:
    """Return a label that was given as text or as a number, as text."""
    return str(value).strip()


def _classes(value: Any) -> tuple[str, ...]:
    """Parse the option `classes`, such as "cat,dog", into labels that must all differ."""
    names = tuple(filter(None, map(_label, _entries(value))))
    if not 2 <= len(set(map(key, names)) - {None}) == len(names) <= MAX_RESPONSES:
        raise InputError(f"`classes` takes 2 to {MAX_RESPONSES} different labels, as in a,b,c.")
    return names


@dataclass(frozen=True)
class ReadOptions:
    """The user's options for reading data, checked and parsed. None or empty means "not given".

    Each field is named after an option in `options.py`, and its annotation names the function that
    parses that option. The program itself sets the last two: `model_names` holds a saved model's
    column names, or None without a model, and `prose` says that some column holds free text.
    """

    missing: Annotated[str | None, _label] = None
    header: Annotated[bool | None, bool] = None
    skip_rows: Annotated[tuple[range, ...], _rows] = ()
    separator: Annotated[str | None, _separator] = None
    decimal: Annotated[Notation | None, _decimal] = None
    encoding: Annotated[str | None, _encoding] = None
    sheet: Annotated[str | None, _label] = None
    labels: Labels | None = None
    label: Annotated[Entries, _entries] = ()
    drop: Annotated[Entries, _entries] = ()
    one_hot: Annotated[Entries, _entries] = ()
    words: Annotated[Entries, _entries] = ()
    buckets: Annotated[int | None, int] = None
    positive: Annotated[str | None, _label] = None
    negative: Annotated[str | None, _label] = None
    classes: Annotated[tuple[str, ...], _classes] = ()
    model_names: tuple[str, ...] | None = None
    prose: bool = False

    def skips(self, row: int) -> bool:
        """Tell whether `skip_rows` leaves out the row with this number."""
        return any(row in rows for rows in self.skip_rows)

    def header_names(self) -> set[str]:
        """Return the column names known from the options or the model, for spotting the header."""
        whole_label = ",".join(map(str, self.label))  # one name may hold a comma
        entries = [whole_label, *self.label, *self.drop, *self.one_hot, *self.words]
        names = {fold(str(entry)) for entry in entries if not span(entry)}
        return (names | set(map(fold, self.model_names or ()))) - {""}


_HINTS = get_type_hints(ReadOptions, include_extras=True).items()
_PARSERS = {name: get_args(hint)[1] for name, hint in _HINTS if get_origin(hint) is Annotated}


def parse_options(options: Mapping[str, Any]) -> ReadOptions:
    """Check and parse those of the user's options that say how to read data."""
    given = {name: value for name, value in options.items() if value is not None}
    parsed = {name: parse(given[name]) for name, parse in _PARSERS.items() if name in given}
    if "missing" in parsed:
        check_choice("missing", parsed["missing"], ("error", "drop", "keep"))
    if not 1 <= parsed.get("buckets", 1) <= MAX_INPUTS:
        raise InputError(f"`buckets` goes with `words`, and is from 1 to {MAX_INPUTS:,}.")
    sides = {name: parsed[name] for name in ("positive", "negative") if name in parsed}
    if sides and "classes" in parsed:
        raise InputError("Give either `classes`, or `positive` and `negative`.")
    for name, label in sides.items():
        if key(label) is None:
            raise InputError(f"`{name}` {label!r} stands for a missing cell. Name a label.")
    if len(set(map(key, sides.values()))) < len(sides):
        both = quoted(sides["positive"])
        raise InputError(f"`positive` and `negative` are both {both}. Change one.")
    return ReadOptions(**parsed, labels=given.get("labels"), prose=bool(parsed.get("words")))
