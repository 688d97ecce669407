"""Which columns are the inputs and the label, by the options."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from perceptron_model.design import MAX_INPUTS
from perceptron_model.errors import InputError, keyword, warn
from perceptron_model.layout import Column, Layout

from ..options import BUCKETS, DataOptions
from .cells import fold, is_word, listing, quoted
from .header import HEADER_OR_NOT
from .option_lists import items, span
from .table import Block, Table

LABEL_NAMES = frozenset({"label", "labels", "class", "target"})
TARGET_VALUES = -1, 0, 1


@dataclass(frozen=True)
class Places:
    """Where a table has a layout's columns and its label, from 0. None is for an absent one."""

    columns: tuple[int | None, ...]
    label: int | None


def choose_columns(table: Table, options: DataOptions) -> tuple[Layout, list[int]]:
    """The layout that the options ask for, and the one-hot columns, whose values it lacks."""
    if table.counting_row and len(table.names) > 2:
        raise InputError(_column_numbers(table))
    if table.counting_row:  # 0,1 is too common a sample to refuse
        warn_of_column_numbers(table)
    roles = {
        role: find_columns(table, options.get(role), role) for role in ("drop", "one_hot", "words")
    }
    dropped, buckets = set(roles["drop"]), options.get("buckets")
    kept = [j for j in range(len(table.names)) if j not in dropped | table.unused]
    targets = roles["label"] = find_label(table, options) or kept[-1:]
    taken: dict[int, str] = {}
    for role, places in roles.items():
        for j in places:
            if taken.setdefault(j, role) != role:
                raise InputError(
                    f"Column {quoted(table.names[j])} cannot be both `{taken[j]}` and `{role}`. "
                    "The label is the last column, unless `label` names another."
                )
    if buckets is not None and not (roles["words"] and 1 <= buckets <= MAX_INPUTS):
        raise InputError(f"`buckets` goes with `words`, and is from 1 to {MAX_INPUTS:,}.")
    if options.get("missing") == "keep" and not roles["one_hot"]:
        raise InputError(
            "`missing='keep'` makes a missing cell a value of its own in a one-hot column. Name "
            "such columns with `one_hot`, or use `missing='drop'`."
        )
    columns = tuple(
        Column(table.names[j], j + 1, buckets=(buckets or BUCKETS) * (taken.get(j) == "words"))
        for j in kept
        if j not in targets
    )
    if not columns:
        remedy = "Drop fewer." if dropped else "If its cells run together, give `separator`."
        raise InputError(f"{table.source} needs a column of inputs beside the label. {remedy}")
    if dropped:
        table.notes.append(f"dropped {listing([table.names[j] for j in sorted(dropped)], 4)}")
    label = Column(table.names[targets[0]], targets[0] + 1)
    if len(targets) > 1:
        label = Column("label", label.position, tuple(table.names[j] for j in targets))
        join_targets(table, targets, label.values)
    for j in kept:
        if j not in taken and fold(table.names[j]) in LABEL_NAMES:
            _doubt_label_as_input(table, j, targets[0], label_is_default(table, options))
    return Layout(columns, label, len(table.names), table.header), roles["one_hot"]


def join_targets(table: Table, targets: list[int], classes: Sequence[str]) -> None:
    """Turn a target column for each class into one column of labels, in the first one's place."""

    def joined(block: Block) -> Block:
        marks = np.array([table.notation.numbers(block.columns[j]) for j in targets])
        missing = np.isnan(marks).any(axis=0)
        right = np.isin(marks, TARGET_VALUES).all(axis=0) & ((marks == 1).sum(axis=0) == 1)
        if not (right | missing).all():
            raise InputError(
                f"{table.source}, row {block.rows[(right | missing).argmin()]} needs a 1 in just "
                f"one of {table.labels_from}, and 0 or -1 in the others. Correct that row."
            )
        columns = list(block.columns)
        columns[targets[0]] = np.where(missing, "", np.array(classes)[marks.argmax(axis=0)])
        return Block(block.rows, columns)

    table.blocks = map(joined, table.blocks)
    table.unused |= set(targets[1:])
    numbers = sorted(j + 1 for j in targets)
    if numbers[-1] - numbers[0] < len(numbers):
        table.labels_from = f"columns {numbers[0]}-{numbers[-1]}"
    else:
        table.labels_from = f"columns {', '.join(map(str, numbers))}"


def _doubt_label_as_input(table: Table, j: int, label: int, by_default: bool) -> None:
    """Warn of an input that is named as a label is. Stop if nothing speaks for the last column."""
    name, last = table.names[j], table.names[label]
    first = table.peek()
    is_text = first and is_word(str(first.columns[j][0]))  # which is refused later, with advice
    if by_default and not is_text and fold(last) not in LABEL_NAMES:
        raise InputError(
            f"{table.source}: the label could be column {j + 1} ({quoted(name)}), or the last "
            f"({quoted(last)}). Say {keyword('label', fold(name))} or "
            f"{keyword('label', label + 1)}."
        )
    remedy = (
        "" if table.labels_from else f"If it is the label, say {keyword('label', fold(name))}. "
    )
    warn(
        f"{table.source}: column {j + 1} ({quoted(name)}) is used as an input, and the label is "
        f"{table.labels_from or quoted(last)}. {remedy}To leave it out, add it to `drop`."
    )


def _column_numbers(table: Table) -> str:
    return (
        f"{table.source}, row {table.counting_row} could be a header or data: it counts up like "
        f"column numbers. Say {HEADER_OR_NOT}."
    )


def warn_of_column_numbers(table: Table) -> None:
    warn(f"{_column_numbers(table)} It is taken as data.")


def label_is_default(table: Table, options: DataOptions) -> bool:
    """Whether the label is the last column only because nothing said otherwise."""
    return options.get("label") is None and not (table.labels_from or table.loaded)


def find_label(table: Table, options: DataOptions) -> list[int]:
    """The places of the label, or of a target for each class. There are none if it is not named."""
    label = options.get("label")
    if table.labels_from:
        if label is not None:
            raise InputError(
                f"The labels are from {table.labels_from}, so `label` has no use. Leave it out."
            )
        return [len(table.names) - 1]
    found = sorted(set(find_columns(table, label, "label")))
    if label is not None and (not found or found[-1] - found[0] >= len(found)):
        raise InputError(f"`label` takes one column, or several side by side, not {label!r}.")
    return found


def find_columns(table: Table, wanted: Any, option: str) -> list[int]:
    """The places of columns given by name or number. A name may itself hold a comma."""
    if wanted is None:
        return []
    names = Names(table)
    whole = isinstance(wanted, str) and names.find(wanted) is not None
    found: list[int] = []
    for item in [wanted] if whole else items(wanted):
        place, numbers = names.find(item) if isinstance(item, str) else None, span(item)
        numbered = numbers and numbers.start >= 1 and numbers[-1] <= len(table.names)
        if place is not None:
            found.append(place)
            if numbered and numbers != range(place + 1, place + 2):
                warn(
                    f"`{option}` {item} is taken as the name of column {place + 1}, and not as a "
                    "number. To count columns, use `skip_rows` on the header."
                )
        elif numbers and numbered:
            found += [number - 1 for number in numbers]
        else:
            known = f"Its columns are {listing(table.names, 12)}" if table.header else "No header"
            raise InputError(
                f"`{option}`: {table.source} has no column {quoted(str(item))}. {known}"
                f"{'' if table.header else ' was found'}; numbers go from 1 to {len(table.names)}."
            )
    return found


class Names:
    """Finds a column by its exact name or, failing that, whatever the case and spacing."""

    def __init__(self, table: Table) -> None:
        self._exact = {name: j for j, name in enumerate(table.names)}
        self._folded: dict[str, int | None] = {}
        for j, name in enumerate(table.names):
            self._folded[fold(name)] = None if fold(name) in self._folded else j

    def find(self, name: str) -> int | None:
        return self._exact.get(name, self._folded.get(fold(name)))
