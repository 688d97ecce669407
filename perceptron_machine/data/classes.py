"""From labels as written to classes: which there are, which is positive, and which look wrong."""

from __future__ import annotations

import difflib
import re
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from perceptron_model.design import MAX_RESPONSES
from perceptron_model.errors import DataWarning, InputError, keyword
from perceptron_model.formats import Array

from ..options import DataOptions
from .cells import FLAGS, Coded, Key, fold, key, listing, quoted
from .encoding import Rows
from .options import items

UNLABELLED, SKIPPED, UNKNOWN = -1, -2, -3
"""The targets of rows that belong to no class."""
LIKE = 0.75
"""How alike two spellings are, from 0 to 1, for the rarer to be taken for a slip."""


@dataclass(frozen=True)
class Classes:
    """The classes, the negative one first, and what becomes of any other label."""

    names: tuple[str, ...]
    others: Literal["error", "rest", "skip"] = "error"

    def targets(self, labels: Coded) -> Array:
        known: dict[Key | None, int] = {key(name): i for i, name in enumerate(self.names)}
        known[None] = UNLABELLED
        other = {"error": UNKNOWN, "rest": 0, "skip": SKIPPED}[self.others]
        targets = [known.get(key(self._spelling(name, known)), other) for name in labels.values]
        return np.array(targets)[labels.codes]

    def _spelling(self, name: str, known: Collection[Key | None]) -> str:
        """The class that a label stands for if only a final dot sets them apart, as in UCI data."""
        if key(name) not in known:
            for own in self.names:
                if _without_dot(own) == _without_dot(name):
                    warnings.warn(
                        f"The label {quoted(name)} differs from the class {quoted(own)} only by a "
                        "final dot, and is counted as that class.",
                        DataWarning,
                        stacklevel=1,
                    )
                    return own
        return name

    def wanted(self, labels: Coded) -> Array:
        return np.asarray(self.targets(labels) != SKIPPED)

    def checked_targets(self, rows: Rows, source: str) -> Array:
        if rows.labels is None:
            return np.full(len(rows.lines), UNLABELLED)
        targets = self.targets(rows.labels)
        for row in np.flatnonzero(targets == UNKNOWN)[:1]:
            raise InputError(
                f"{source}, row {rows.lines[row]}: the label "
                f"{quoted(rows.labels.values[rows.labels.codes[row]])} is not one of the classes "
                f"{listing(self.names)}. Correct it, or remove the rows that have it."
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


class Tally:
    """The distinct labels of a column: each one's first spelling, first row and count."""

    def __init__(self, source: str, column: str, options: DataOptions) -> None:
        self._source, self._column, self._options = source, column, options
        self._stated = stated_classes(options)
        self._index: dict[Key | None, int] = {}
        self.names: list[str] = []
        self._rows: list[int] = []
        self._counts: list[int] = []

    def add(self, labels: Coded, lines: Array) -> Array:
        """Count some rows' labels, and return each row's index into `names`."""
        counts = np.bincount(labels.codes, minlength=len(labels.values))
        firsts = np.full(len(labels.values), len(lines))
        firsts[labels.codes[::-1]] = np.arange(len(lines))[::-1]
        indices = np.zeros(len(labels.values), np.int64)
        for code in np.argsort(firsts)[: np.count_nonzero(counts)].tolist():
            name = labels.values[code]
            indices[code] = index = self._index.setdefault(key(name), len(self.names))
            if index == len(self.names):
                self.names.append(name)
                self._rows.append(int(lines[firsts[code]]))
                self._counts.append(0)
            self._counts[index] += int(counts[code])
            if len(self._index) - (None in self._index) > MAX_RESPONSES and not self._stated:
                raise self._not_classes(f"more than {MAX_RESPONSES} different values")
        return indices[labels.codes]

    def _not_classes(self, why: str) -> InputError:
        return InputError(
            f"{self._source}: the label column {self._column} has {why}, such as "
            f"{listing(self.names[:3])}, so it does not look like classes. Choose another column "
            "with `label`, set one value against the rest with `positive`, or list them all with "
            "`classes`."
        )

    def _present(self) -> list[int]:
        return [index for found, index in self._index.items() if found is not None]

    def _own(self, name: str, option: str) -> str:
        """The file's spelling of a label that an option names."""
        if key(name) not in self._index:
            labels = listing([self.names[i] for i in self._present()])
            raise InputError(
                f"`{option}`: no row of {self._source} has the label {quoted(name)}. Column "
                f"{self._column} has {labels}. Name one of them, or choose another `label`."
            )
        return self.names[self._index[key(name)]]

    def first_is_alone(self) -> bool:
        """Whether the first row's label is a word that no other row has, as a header's would be."""
        others = self._counts[1:]
        return self._counts[0] == 1 and len(others) >= 2 and sum(others) >= 2 * len(others)

    def classes(self) -> Classes:
        stated, names = self._stated, [self.names[i] for i in self._present()]
        if stated and stated.others == "error":
            return stated
        if stated and stated.others == "skip":
            negative, positive = map(self._own, stated.names, ("negative", "positive"))
            return Classes((negative, positive), "skip")
        if len(names) < 2:
            raise InputError(
                f"{self._source} has only one class: every label in column {self._column} is "
                f"{quoted(names[0])}. Add rows of another class, or choose another `label`."
            )
        if stated:
            positive = self._own(stated.names[1], "positive")
            rest = [name for name in names if name != positive]
            if len(rest) == 1:
                return Classes((rest[0], positive))
            return Classes((f"not {positive}", positive), "rest")
        if (given := self._options.get("negative")) is not None:
            negative = self._own(str(given), "negative")
            if len(names) > 2:
                raise InputError(
                    f"{self._source} has the labels {listing(names)}, so `negative` needs "
                    "`positive` beside it."
                )
            return Classes((negative, *(name for name in names if name != negative)))
        if len(names) > 2:
            if any(isinstance(k, float) and not k.is_integer() for k in self._index):
                raise self._not_classes("fractional numbers")
            if len(names) >= 6 and len(names) > 0.75 * sum(self._counts):
                raise self._not_classes("a value of its own in nearly every row")
        return Classes(_in_order(names))

    def warn_of_slips(self, classes: Classes) -> None:
        """Of classes that differ only by a final dot, or else of a stray label."""
        first: dict[Key | None, str] = {}
        for name in sorted(classes.names, key=len):
            first.setdefault(_without_dot(name), name)
        dotted = [name for name in classes.names if name not in first.values()]
        if not dotted:
            self._warn_of_strays(classes)
        elif not self._options.get("classes"):
            plain = _in_order(list(first.values()))
            remedy = f" To count them as one, give {keyword('classes', ','.join(plain))}"
            warnings.warn(
                f"{self._source}: the labels {quoted(first[_without_dot(dotted[0])])} and "
                f"{quoted(dotted[0])} differ only by a final dot, and count as two classes."
                + remedy
                * (len(plain) > 1),
                DataWarning,
                stacklevel=2,
            )

    def _warn_of_strays(self, classes: Classes) -> None:
        """Of a label that is rare and spelt much like a common one, or is a class of one row."""
        present = sorted(self._present(), key=lambda i: self._counts[i])
        if not 3 <= len(present) <= 4 * MAX_RESPONSES or self._options.get("classes"):
            return
        chosen = {key(name) for name in classes.names}
        for i in present:
            name, count = self.names[i], self._counts[i]
            common = [
                self.names[j]
                for j in present
                if self._counts[j] >= max(2 * count, 5 * count - 3)
                and key(self.names[j]) in chosen
                and _without_digits(self.names[j]) != _without_digits(name)
            ]
            like = difflib.get_close_matches(name, common, 1, LIKE)
            rare = count == 1 or count * 100 <= self._counts[present[-1]]
            if like or (rare and len(classes.names) > 2):
                rows = "the only row" if count == 1 else f"one of only {count:,} rows"
                warnings.warn(
                    f"{self._source}, row {self._rows[i]} is {rows} with the label {quoted(name)} "
                    f"in column {self._column}, which counts as a class apart"
                    + (f" from {quoted(like[0])}" if like else "")
                    + ". If that is a slip, correct it, or check `label`, or choose the classes "
                    "with `positive` and `negative`.",
                    DataWarning,
                    stacklevel=2,
                )
                return


def _without_dot(name: str) -> Key | None:
    return key(name.removesuffix("."))


def _without_digits(name: str) -> str:
    return re.sub("[0-9]", "", fold(name))


def _in_order(names: list[str]) -> tuple[str, ...]:
    """By number, or else by letter; and of two, a yes comes last, which makes it positive."""
    values = {name: found for name in names if isinstance(found := key(name), float)}
    if len(values) == len(names):
        return tuple(sorted(names, key=values.__getitem__))
    two = len(names) == 2
    return tuple(sorted(names, key=lambda n: (two and FLAGS.get(fold(n)) == 1, fold(n))))
