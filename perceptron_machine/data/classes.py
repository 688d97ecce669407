"""Turns labels as written into classes: which there are, and which one is positive."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from perceptron_model.design import MAX_RESPONSES
from perceptron_model.errors import InputError, warn
from perceptron_model.formats import Array

from .cells import FLAGS, Key, Notation, each, fold, key, listing, quoted
from .columns import label_is_default
from .inputs import Encoder, Rows
from .settings import ReadOptions, parse_options

UNLABELLED, SKIPPED, UNKNOWN = -1, -2, -3
"""The codes that stand in for a class in rows that belong to none."""

_WITH_MINUS = re.compile(r"[-−–—] ?[0-9.,]*|[0-9.,]+ ?[-−–—]|\([0-9.,]+\)")
"""The pattern of a lone minus, or of a negative number in one of the forms 1-, (1) and –1."""


@dataclass(frozen=True)
class Classes:
    """The names of the classes. Of two, the negative one comes first.

    `others` says what becomes of a row with any other label: it is an "error", it joins the
    negative class as the "rest", or it is left out ("skip").
    """

    names: tuple[str, ...]
    others: Literal["error", "rest", "skip"] = "error"

    @staticmethod
    def stated_in(options: ReadOptions) -> Classes | None:
        """Return the classes that the user named with `positive`, `negative` or `classes`.

        Return None if the options are not enough, and the classes have to be found in the data.
        """
        if options.positive and options.negative:
            return Classes((options.negative, options.positive), "skip")
        if options.positive:
            return Classes((f"not {options.positive}", options.positive), "rest")
        return Classes(options.classes) if options.classes else None

    def targets(self, labels: Array) -> Array:
        """Return the index of each label's class, or a negative code where it has none."""
        return np.array(each(self._target, labels.tolist()), dtype=np.int64)

    def _target(self, label: str) -> int:
        """Return the index of one label's class, or a negative code if it has none."""
        if key(label) is None:
            return UNLABELLED
        if key(label) in self._indices:
            return self._indices[key(label)]
        for index, name in enumerate(self.names):
            if without_dot(name) == without_dot(label):  # as in the UCI archive's test files
                warn(
                    f"The label {quoted(label)} differs from the class {quoted(name)} only by a "
                    "final dot, and is counted as that class."
                )
                return index
        return {"error": UNKNOWN, "rest": 0, "skip": SKIPPED}[self.others]

    @cached_property
    def _indices(self) -> dict[Key | None, int]:
        return {key(name): index for index, name in enumerate(self.names)}

    def wanted(self, labels: Array) -> Array:
        """Return True for each label whose row is kept, and False if its class is left out."""
        return np.asarray(self.targets(labels) != SKIPPED)

    def checked_targets(self, rows: Rows, source: str) -> Array:
        """Return each row's class index, and refuse a label that is none of the classes."""
        targets = self.targets(rows.labels)
        if (targets == UNKNOWN).any():
            row = (targets == UNKNOWN).argmax()
            raise InputError(
                f"{source}, row {rows.lines[row]}: the label {quoted(rows.labels[row])} is not one "
                f"of the classes {listing(self.names)}. Correct it, or remove such rows."
            )
        return targets


def stated_classes(options: Mapping[str, Any]) -> Classes | None:
    """Parse a user's options, and return the classes that they name, as in `classes="a,b"`.

    Return None if the options are not enough, and the classes have to be found in the data.
    """
    return Classes.stated_in(parse_options(options))


class Tally:
    """A count of the different labels in a table, from which its classes are chosen.

    `counts` says how often each label occurs, and `first_rows` where it first does. Spellings of
    one label, such as `Yes` and `y`, are counted under the one that came first.
    """

    def __init__(self, encoder: Encoder) -> None:
        table, options = encoder.table, encoder.options
        name = quoted(encoder.layout.label.name) if table.header else encoder.layout.label.position
        self.source, self.column = table.source, table.labels_from or f"column {name}"
        self._check = f"Check {table.labels_from or '`label`'}"
        self._options, self._by_default = options, label_is_default(table, options)
        self._spellings: dict[Key | None, str] = {}
        self.counts: Counter[str] = Counter()
        self.first_rows: dict[str, int] = {}

    def add(self, labels: Array, lines: Array) -> None:
        """Count more labels, whose row numbers are `lines`."""
        written, first = labels.tolist(), 0
        for label, count in Counter(written).items():
            first = written.index(label, first)  # a Counter keeps the order of first coming
            name = self._spellings.setdefault(key(label), label)
            self.counts[name] += count
            self.first_rows.setdefault(name, int(lines[first]))
            if len(self.counts) > MAX_RESPONSES and not Classes.stated_in(self._options):
                raise self._not_classes(f"more than {MAX_RESPONSES} different values")

    def classes(self) -> Classes:
        """Decide the table's classes from the labels counted so far and the user's options."""
        options, names = self._options, list(self.counts)
        if options.classes:
            return Classes(options.classes)
        if len(names) < 2 and not (options.positive and options.negative):
            raise InputError(
                f"{self.source} has only one class: every label in {self.column} is "
                f"{quoted(names[0])}. {self._check}, or name both with `classes`."
            )
        negative = options.negative and self._spelling(options.negative, "negative")
        positive = options.positive and self._spelling(options.positive, "positive")
        rest = [name for name in names if name not in (negative, positive)]
        if positive and negative:
            return Classes((negative, positive), "skip")
        if positive and len(rest) > 1:
            return Classes((f"not {positive}", positive), "rest")
        if negative and len(rest) > 1:
            raise InputError(
                f"{self.source} has the labels {listing(names)}, so `negative` needs `positive`."
            )
        if positive or negative:
            return Classes((negative or rest[0], positive or rest[0]))
        if len(names) > 2:
            if any(isinstance(k, float) and not k.is_integer() for k in self._spellings):
                raise self._not_classes("fractional numbers")
            # A row for each of a few classes is a fair table, but only if the column was chosen.
            if (self._by_default or len(names) >= 6) and len(names) > 0.75 * self.counts.total():
                raise self._not_classes("a value of its own in nearly every row")
        return Classes(in_order(names))

    def _spelling(self, name: str, option: str) -> str:
        """Return the data's own spelling of a label that an option names."""
        if key(name) not in self._spellings:
            raise InputError(
                f"`{option}`: no row of {self.source} has the label {quoted(name)}. The labels in "
                f"{self.column} are {listing([*self.counts])}. {self._check}, or name one of them."
            )
        return self._spellings[key(name)]

    def _not_classes(self, why: str) -> InputError:
        """Return the error for a label column that does not seem to hold classes."""
        return InputError(
            f"{self.source}: the labels are from {self.column}, which has {why}, such as "
            f"{listing(list(self.counts)[:3])}, so it does not look like classes. {self._check}, "
            "set one value against the rest with `positive`, or list them all with `classes`."
        )


def without_dot(name: str) -> Key | None:
    """Return a label in the form used for comparing, without a final dot: `Cat.` gives `cat`."""
    return key(name.removesuffix("."))


def in_order(names: list[str]) -> tuple[str, ...]:
    """Sort labels into the order of their classes: as numbers if all are, or else alphabetically.

    With two labels, the second becomes the positive class. So a label that means no, such as `-`,
    goes first, and one that means yes goes last.
    """

    def sign(name: str) -> float:
        return -1 if _WITH_MINUS.fullmatch(name) else FLAGS.get(fold(name), 0)

    if all(isinstance(key(name), float) for name in names):
        return tuple(sorted(names, key=Notation().value))
    by_letter = sorted(names, key=fold)
    return tuple(sorted(by_letter, key=sign) if len(names) == 2 else by_letter)
