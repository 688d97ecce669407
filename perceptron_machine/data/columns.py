"""Chooses, by the options, which columns of a table are the inputs and the label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_model.errors import InputError, keyword, warn
from perceptron_model.layout import Column, Layout

from ..options import BUCKETS
from .cells import Key, fold, is_word, key, listing, quoted
from .settings import Entries, ReadOptions, span
from .table import Block, Table

LABEL_NAMES = frozenset({"label", "labels", "class", "target"})
TARGET_VALUES = -1, 0, 1
KEPT = "?"
"""The value that stands for a missing cell in a one-hot column, with `missing="keep"`."""


@dataclass(frozen=True)
class Places:
    """The indices in a table of a model's input columns and of its label column.

    An index is None if the table lacks that column.
    """

    columns: tuple[int | None, ...]
    label: int | None


def choose_columns(table: Table, options: ReadOptions) -> tuple[Layout, Places]:
    """Choose a table's input columns and its label, as the options ask.

    Return a `Layout`, which says how each column becomes inputs, and the columns' indices.
    """
    listed = find_roles(table, options)
    left_out = table.unused.union(listed["drop"])
    kept = [j for j in range(len(table.names)) if j not in left_out]
    targets = listed["label"] = find_label(table, options) or kept[-1:]
    roles: dict[int, str] = {}
    for role, places in listed.items():
        for j in places:
            if roles.setdefault(j, role) != role:
                raise InputError(
                    f"Column {quoted(table.names[j])} cannot be both `{roles[j]}` and `{role}`. "
                    "The label is the last column, unless `label` names another."
                )
    if options.buckets and not options.words:
        raise InputError("`buckets` goes with `words`. Name the columns of prose with that.")
    if options.missing == "keep" and not options.one_hot:
        raise InputError("`missing='keep'` is for categories. Name such columns with `one_hot`.")
    inputs = [j for j in kept if j not in targets]
    if not inputs:
        raise InputError(
            f"{table.source} needs a column of inputs beside the label. Check `drop` and "
            "`separator`. If each whole row is inside one pair of quotes, it is a single cell. "
            "Remove those quotes."
        )
    if listed["drop"]:
        dropped = [table.names[j] for j in sorted(set(listed["drop"]))]
        table.notes.append(f"dropped {listing(dropped, 4)}")
    label = Column(table.names[targets[0]], targets[0] + 1)
    if len(targets) > 1:
        label = Column("label", label.position, tuple(table.names[j] for j in targets))
        join_targets(table, targets, label.values)
    table.number_columns = frozenset(j for j in inputs if j not in roles)
    blocks = table.all_blocks() if options.one_hot else []
    columns = []
    for j in inputs:
        if j not in roles and fold(table.names[j]) in LABEL_NAMES:
            _doubt_label_as_input(table, j, targets[0], options)
        values = _one_hot_values(table, blocks, j, options) if roles.get(j) == "one_hot" else ()
        buckets = (options.buckets or BUCKETS) if roles.get(j) == "words" else 0
        columns.append(Column(table.names[j], j + 1, values, buckets))
    layout = Layout(tuple(columns), label, len(table.names), table.header)
    return layout, Places(tuple(inputs), targets[0])


def _one_hot_values(
    table: Table, blocks: list[Block], j: int, options: ReadOptions
) -> tuple[str, ...]:
    """Return the different values of column `j`, each of which gets an input of its own.

    Numbers come first, then words, then "?" if missing cells are kept as a value.
    """
    found: dict[Key | None, str] = {}
    for block in blocks:
        for name in dict.fromkeys(table.notation.names(block.columns[j])):
            found.setdefault(key(name), name)
    has_missing = found.pop(None, None) is not None
    values = [found[k] for k in sorted(found, key=lambda k: (isinstance(k, str), k))]
    return (*values, KEPT) if has_missing and options.missing == "keep" else tuple(values)


def join_targets(table: Table, targets: list[int], classes: Sequence[str]) -> None:
    """Turn one-hot label columns, one for each class, into a single column of class names.

    `targets` holds their indices. The new column takes the place of the first.
    """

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
    table.labels_from = f"columns {min(targets) + 1}-{max(targets) + 1}"
    if max(targets) - min(targets) >= len(targets):  # a model's targets may stand apart
        table.labels_from = f"columns {', '.join(str(j + 1) for j in sorted(targets))}"


def _doubt_label_as_input(table: Table, j: int, label: int, options: ReadOptions) -> None:
    """Warn that input column `j` has a name such as "class", and so may be the real label.

    Raise an error instead if the column now used, `label`, was chosen only for being last.
    """
    choice, last = keyword("label", fold(table.names[j])), table.column(label)
    is_text = any(map(is_word, table.first_cells(j)))  # text is refused later, with its choices
    is_open = label_is_default(table, options) and fold(table.names[label]) not in LABEL_NAMES
    if is_open and not is_text:
        raise InputError(
            f"{table.source}: the label could be {table.column(j)}, or the last, {last}. "
            f"Say {choice} or {keyword('label', label + 1)}."
        )
    warn(
        f"{table.source}: {table.column(j)} is used as an input, and the labels are from "
        f"{table.labels_from or last}. Check `label`, or add the column to `drop`."
    )


def label_is_default(table: Table, options: ReadOptions) -> bool:
    """Tell whether the label is the last column only because nothing said otherwise."""
    return not (options.label or table.labels_from or table.loaded)


def find_label(table: Table, options: ReadOptions) -> list[int]:
    """Return the indices of the label's columns, or an empty list if no option names them.

    There are several if the label is one-hot, with a column for each class.
    """
    if table.labels_from and options.label:
        raise InputError(f"The labels are from {table.labels_from}, so `label` has no use.")
    if table.labels_from:
        return [len(table.names) - 1]
    found = sorted(set(_find_columns(table, options.label, "label")))
    if options.label and (not found or found[-1] - found[0] >= len(found)):
        raise InputError("`label` takes one column, or several side by side.")
    return found


def find_roles(table: Table, options: ReadOptions) -> dict[str, list[int]]:
    """Map each of the options `drop`, `one_hot` and `words` to the indices of its columns."""
    listed = {"drop": options.drop, "one_hot": options.one_hot, "words": options.words}
    return {role: _find_columns(table, entries, role) for role, entries in listed.items()}


def _find_columns(table: Table, entries: Entries, option: str) -> list[int]:
    """Return the indices of the columns that an option gives by name or by number."""
    whole = ",".join(map(str, entries))
    if len(entries) > 1 and table.find(whole) is not None:  # the name itself holds a comma
        entries = (whole,)
    found: list[int] = []
    for entry in entries:
        place, numbers = table.find(entry) if isinstance(entry, str) else None, span(entry)
        in_table = numbers and numbers.start >= 1 and numbers[-1] <= len(table.names)
        if place is not None:
            found.append(place)
            if in_table and list(numbers) != [place + 1]:
                warn(
                    f"`{option}` {entry} is taken as the name of column {place + 1}, and not as a "
                    "number. To count columns, use `skip_rows` on the header."
                )
        elif in_table:
            found += [number - 1 for number in numbers]
        elif str(entry).strip():
            known = f"It has {listing(table.names, 12)}" if table.header else "No header was found"
            raise InputError(
                f"`{option}`: {table.source} has no column {quoted(str(entry).strip())}. {known}; "
                f"numbers go from 1 to {len(table.names)}."
            )
    return found
