"""Finds the columns of a trained model in another table."""

from __future__ import annotations

import re
from collections.abc import Sequence

from perceptron_model.errors import InputError, keyword, refuse
from perceptron_model.layout import Layout

from .cells import key, listing
from .columns import Places, find_label, find_roles, join_targets
from .settings import ReadOptions
from .table import Table


def locate(
    table: Table, layout: Layout, options: ReadOptions, classes: Sequence[str], need_label: bool
) -> Places:
    """Find where a model's columns, listed in `layout`, are in a table.

    They are matched by name, or by position if the model or the table has no column names.
    """
    label = _locate_label(table, layout, options)
    found = tuple(table.find(column.name) for column in layout.columns)
    absent = [column.name for column, j in zip(layout.columns, found, strict=True) if j is None]
    if table.sparse and all(re.fullmatch("x[0-9]+", name) for name in absent):
        return Places(found, len(table.names) - 1)
    if table.header and layout.header and absent:
        raise InputError(
            f"{table.source} lacks the model's column{'s' if absent[1:] else ''} "
            f"{listing(absent)}. It has {listing(table.names)}. Add or rename them."
        )
    if table.header and not absent:
        label = table.find(layout.label.name) if label is None else label
        if label is None and not layout.header and len(table.names) == layout.width:
            label = layout.label.position - 1
        return Places(found, None if label in found else label)

    if layout.header or table.header:
        table.notes.append("columns matched by position")
    fitting = _by_position(table, layout, label)
    if fitting and label is None and not need_label and len(table.names) != layout.width:
        # With `drop` given, a table that fits both ways still has the columns that were dropped.
        keeps_dropped = options.drop and len(fitting) > 1
        if keeps_dropped or not _holds_labels(table, layout, fitting, classes):
            fitting = [places for places in fitting if places.label is None]
    if not fitting:
        raise InputError(
            f"{table.source} has {len(table.names):,} columns, and no names to match the model's. "
            f"Give it the {layout.width:,} columns of the training data, with or without the label."
        )
    return fitting[0]


def _locate_label(table: Table, layout: Layout, options: ReadOptions) -> int | None:
    """Return the index of the label column that the options name, or None.

    A one-hot label, with a column for each class, is found and joined into one column first.
    """
    targets, classes = find_label(table, options), layout.label.values
    by_name = table.header and layout.header
    if not targets and by_name:
        found = dict(zip(classes, map(table.find, classes), strict=True))
        present = [j for j in found.values() if j is not None]
        targets = present if len(present) > 1 else []  # a lone one may be an input's namesake
        if targets and len(targets) < len(classes):
            absent = listing([name for name, j in found.items() if j is None])
            raise InputError(f"{table.source} has only some of the model's targets. Add {absent}.")
    elif not targets and len(table.names) == layout.width:
        targets = [layout.label.position - 1 + k for k in range(len(classes))]
    if len(targets) > 1:
        is_renamed = by_name or len(targets) != len(classes)
        join_targets(table, targets, [table.names[j] for j in targets] if is_renamed else classes)
    return targets[0] if targets else None


def _by_position(table: Table, layout: Layout, label: int | None) -> list[Places]:
    """List the ways to match a table's columns to a model's by their order, without using names.

    The table has the training data's columns, but may lack the label, the columns that training
    left out, or both. A match that includes a label column is listed first.
    """
    own, width = layout.label.position - 1, len(table.names)
    inputs = [column.position - 1 for column in layout.columns]
    used = [j for j in range(width) if j not in table.unused and j != label]
    if len(used) == len(inputs):
        return [Places(tuple(used), label)]
    if width == layout.width and label in (None, own) and len(used) > len(inputs):
        return [Places(tuple(inputs), own)]
    if width == layout.width and label is not None:  # the label has moved
        others = [j for j in range(width) if j != label]
        return [Places(tuple(others[j - (j > own)] for j in inputs), label)]
    fitting = []
    if label is None and len(used) == len(inputs) + 1:
        label_index = used.pop(sum(j < own for j in inputs))
        fitting.append(Places(tuple(used), label_index))
    if label is None and width == layout.width - layout.label.inputs:
        closed_up = (j - layout.label.inputs if j > own else j for j in inputs)
        fitting.append(Places(tuple(closed_up), None))
    return fitting


def _holds_labels(
    table: Table, layout: Layout, fitting: list[Places], classes: Sequence[str]
) -> bool:
    """Tell whether a new table for a trained model has a label column, judging by its cells.

    `fitting` lists the ways to match the table's columns to the model's. The first one says which
    column would be the label. Raise `InputError` if that column could as well be an input.
    """
    j = fitting[0].label
    if j is None:
        return False
    keys, known = set(map(key, table.first_cells(j))) - {None}, set(map(key, classes))
    names_a_class = any(isinstance(k, str) for k in keys & known)
    if classes and layout.others == "error":
        could_be = keys <= known or names_a_class
    else:
        could_be = all(not isinstance(k, float) or k.is_integer() for k in keys - known)
    of_inputs = {key(value) for column in layout.columns for value in column.values}
    # If the table fits both ways, only a class name that is no input's category settles it.
    if could_be and len(fitting) > 1 and (not names_a_class or keys & of_inputs):
        names = dict(zip(fitting[1].columns, (c.name for c in layout.columns), strict=True))
        header = ",".join(names.get(k, f"unused{k + 1}") for k in range(len(table.names)))
        raise InputError(
            f"{table.source}: column {j + 1} could be the label or an input. Say "
            f"{keyword('label', j + 1)} for a label, or give the file this header: {header}"
        )
    return could_be


def check_roles(table: Table, layout: Layout, places: Places, options: ReadOptions) -> None:
    """Refuse options such as `drop` or `one_hot` if they differ from how the model was trained."""
    columns = dict(zip(places.columns, layout.columns, strict=True))
    trained: dict[str, set[int | None]] = {
        "drop": {j for j in range(len(table.names)) if j not in columns},
        "one_hot": {j for j, column in columns.items() if column.values},
        "words": {j for j, column in columns.items() if column.buckets},
    }
    changed = [role for role, js in find_roles(table, options).items() if set(js) - trained[role]]
    if options.missing == "keep" and not trained["one_hot"]:
        changed.append("missing")
    if options.buckets not in {None, *(column.buckets for column in layout.columns)}:
        changed.append("buckets")
    refuse(changed, "does not agree with the columns that the model learned from. Leave it out.")
