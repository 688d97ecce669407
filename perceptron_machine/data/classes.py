"""From labels as written to classes: which there are, and which is positive."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from perceptron_model.design import MAX_RESPONSES
from perceptron_model.errors import InputError, warn
from perceptron_model.formats import Array
from perceptron_model.layout import Column

from ..options import DataOptions
from .cells import FLAGS, Key, each, fold, key, listing, quoted
from .columns import label_is_default
from .inputs import Rows
from .option_lists import items
from .table import Table

UNLABELLED, SKIPPED, UNKNOWN = -1, -2, -3
"""The targets of rows that belong to no class."""

_WITH_MINUS = re.compile(r"[-−–—] ?[0-9.,]*|[0-9.,]+ ?[-−–—]|\([0-9.,]+\)")
"""A minus sign alone, or a negative number as ledgers and word processors write it: 1-, (1), –1."""


@dataclass(frozen=True)
class Classes:
    """The classes, the negative one first, and what becomes of any other label."""

    names: tuple[str, ...]
    others: Literal["error", "rest", "skip"] = "error"

    def targets(self, labels: Array) -> Array:
        return np.array(each(self._target, labels), dtype=np.int64)

    def _target(self, label: str) -> int:
        if (found := key(label)) is None:
            return UNLABELLED
        if found in self._indices:
            return self._indices[found]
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
        return np.asarray(self.targets(labels) != SKIPPED)

    def checked_targets(self, rows: Rows, source: str) -> Array:
        targets = self.targets(rows.labels)
        if (targets == UNKNOWN).any():
            row = (targets == UNKNOWN).argmax()
            raise InputError(
                f"{source}, row {rows.lines[row]}: the label {quoted(rows.labels[row])} is not one "
                f"of the classes {listing(self.names)}. Correct it, or remove such rows."
            )
        return targets


def stated_classes(options: DataOptions) -> Classes | None:
    """The classes, if the options settle them without a look at the data."""
    positive, negative = (
        None if value is None else str(value).strip()
        for value in (options.get("positive"), options.get("negative"))
    )
    names = [str(name).strip() for name in items(options.get("classes"))]
    if options.get("classes") is not None:
        if positive is not None or negative is not None:
            raise InputError("Give either `classes`, or `positive` and `negative`.")
        keys = set(map(key, names)) - {None}
        if not 2 <= len(keys) == len(names) <= MAX_RESPONSES:
            raise InputError(f"`classes` takes 2 to {MAX_RESPONSES} different labels, as in a,b,c.")
        return Classes(tuple(names))
    for option, value in (("positive", positive), ("negative", negative)):
        if value is not None and key(value) is None:
            raise InputError(f"`{option}` {value!r} stands for a missing cell. Name a label.")
    if positive is not None and negative is not None:
        if key(positive) == key(negative):
            raise InputError(f"`positive` and `negative` are both {quoted(positive)}. Change one.")
        return Classes((negative, positive), "skip")
    return None if positive is None else Classes((f"not {positive}", positive), "rest")


@dataclass
class Label:
    """A label in its first spelling."""

    name: str
    first_row: int
    count: int = 0


class Tally:
    """The different labels of a column, in the order in which they first come."""

    def __init__(self, table: Table, column: Column, options: DataOptions) -> None:
        name = quoted(column.name) if table.header else column.position
        self.source, self.column = table.source, table.labels_from or f"column {name}"
        self._check = f"Check {table.labels_from or '`label`'}"
        self._stated, self._negative = stated_classes(options), options.get("negative")
        self._by_default = label_is_default(table, options)
        self._labels: dict[Key | None, Label] = {}

    @property
    def labels(self) -> list[Label]:
        return list(self._labels.values())

    def add(self, labels: Array, lines: Array) -> None:
        first_rows = dict(zip(labels[::-1], lines[::-1].tolist(), strict=True))
        for name, count in Counter(labels).items():
            self._labels.setdefault(key(name), Label(name, first_rows[name])).count += count
            if len(self._labels) > MAX_RESPONSES and not self._stated:
                raise self._not_classes(f"more than {MAX_RESPONSES} different values")

    def classes(self) -> Classes:
        """The classes that the options and these labels make."""
        stated, names = self._stated, [label.name for label in self.labels]
        if stated and stated.others == "error":
            return stated
        if stated and stated.others == "skip":
            negative, positive = map(self._spelling, stated.names, ("negative", "positive"))
            return Classes((negative, positive), "skip")
        if len(names) < 2:
            raise InputError(
                f"{self.source} has only one class: every label in {self.column} is "
                f"{quoted(names[0])}. {self._check}, add rows of another class, or name both with "
                "`classes`."
            )
        if stated:
            positive = self._spelling(stated.names[1], "positive")
            rest = [name for name in names if name != positive]
            if len(rest) == 1:
                return Classes((rest[0], positive))
            return Classes((f"not {positive}", positive), "rest")
        if self._negative is not None:
            negative = self._spelling(str(self._negative), "negative")
            if len(names) > 2:
                raise InputError(
                    f"{self.source} has the labels {listing(names)}, so `negative` needs "
                    "`positive` beside it."
                )
            return Classes((negative, *(name for name in names if name != negative)))
        if len(names) > 2:
            if any(isinstance(k, float) and not k.is_integer() for k in self._labels):
                raise self._not_classes("fractional numbers")
            # A row for each of a few classes is a fair table, but only if the column was chosen.
            doubtful = self._by_default or len(names) >= 6
            if doubtful and len(names) > 0.75 * sum(label.count for label in self.labels):
                raise self._not_classes("a value of its own in nearly every row")
        return Classes(in_order(names))

    def _spelling(self, name: str, option: str) -> str:
        """The data's own spelling of a label that an option names."""
        if key(name) not in self._labels:
            raise InputError(
                f"`{option}`: no row of {self.source} has the label {quoted(name)}. The labels in "
                f"{self.column} are {listing([label.name for label in self.labels])}. "
                f"{self._check}, or name one of them."
            )
        return self._labels[key(name)].name

    def _not_classes(self, why: str) -> InputError:
        examples = listing([label.name for label in self.labels[:3]])
        return InputError(
            f"{self.source}: the labels are from {self.column}, which has {why}, such as "
            f"{examples}, so it does not look like classes. {self._check}, set one value against "
            "the rest with `positive`, or list them all with `classes`."
        )


def without_dot(name: str) -> Key | None:
    return key(name.removesuffix("."))


def in_order(names: list[str]) -> tuple[str, ...]:
    """By number, or else by letter. Of two, a minus comes first and a yes last, as the positive."""
    values = {name: found for name in names if isinstance(found := key(name), float)}
    if len(values) == len(names):
        return tuple(sorted(names, key=values.__getitem__))
    by_letter = sorted(names, key=fold)
    return tuple(sorted(by_letter, key=_sign) if len(names) == 2 else by_letter)


def _sign(name: str) -> int:
    if _WITH_MINUS.fullmatch(name):
        return -1
    return 1 if FLAGS.get(fold(name)) == 1 else 0
