"""This module finds the columns of a trained model in another table."""

from __future__ import annotations

import re
from collections.abc import Sequence

from perceptron_model.errors import InputError, keyword, warn
from perceptron_model.layout import Layout

from .cells import FLAGS, fold, key, listing, quoted
from .columns import ColumnFinder, Places, find_label, find_roles, join_targets
from .settings import ReadOptions
from .table import Table


def locate(
    table: Table, layout: Layout, options: ReadOptions, classes: Sequence[str], need_label: bool
) -> Places:
    """Find a layout's columns in a table: by name, or by position if either has no names."""
    names, label = ColumnFinder(table), _locate_label(table, layout, options)
    found = tuple(names.find(column.name) for column in layout.columns)
    absent = [column.name for column, j in zip(layout.columns, found, strict=True) if j is None]
    if table.sparse and all(re.fullmatch("x[0-9]+", name) for name in absent):
        return Places(found, len(table.names) - 1)
    if table.header and layout.header and absent:
        raise InputError(
            f"{table.source} lacks the model's column{'s' if absent[1:] else ''} "
            f"{listing(absent)}. It has {listing(table.names)}. Add or rename them."
        )
    if table.header and not absent:
        label = names.find(layout.label.name) if label is None else label
        if label is None and not layout.header and len(table.names) == layout.width:
            label = layout.label.position - 1
        return Places(found, None if label in found else label)

    if layout.header or table.header:
        table.notes.append("columns matched by position")
    labelled, unlabelled = _by_position(table, layout, label)
    if labelled and label is None and len(table.names) != layout.width and not need_label:
        if unlabelled and options.drop:  # so the table still has the columns that were dropped
            return unlabelled
        if not _holds_labels(table, layout, labelled, unlabelled, classes):
            labelled = None
    if places := labelled or unlabelled:
        return places
    raise InputError(
        f"{table.source} has {len(table.names):,} columns, and no names to match with the model's. "
        f"Give it the {layout.width:,} columns of the training data, with or without the label."
    )


def _locate_label(table: Table, layout: Layout, options: ReadOptions) -> int | None:
    """Find the column that `label` names, or else join the model's target columns into one."""
    targets, classes = find_label(table, options), layout.label.values
    by_name = table.header and layout.header
    if not targets and by_name:
        found = dict(zip(classes, map(ColumnFinder(table).find, classes), strict=True))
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


def _by_position(
    table: Table, layout: Layout, label: int | None
) -> tuple[Places | None, Places | None]:
    """Return the places that fit the table's width if it has a label, and those if it has none.

    The table may have all the columns of the training data, or lack those that were dropped.
    """
    own, width = layout.label.position - 1, len(table.names)
    inputs = [column.position - 1 for column in layout.columns]
    used = [j for j in range(width) if j not in table.unused and j != label]
    if len(used) == len(inputs):
        return (
            (None, Places(tuple(used), None))
            if label is None
            else (Places(tuple(used), label), None)
        )
    if width == layout.width and label in (None, own) and len(used) > len(inputs):
        return Places(tuple(inputs), own), None
    if width == layout.width and label is not None:  # the label has moved
        others = [j for j in range(width) if j != label]
        return Places(tuple(others[j - (j > own)] for j in inputs), label), None
    labelled = unlabelled = None
    if label is None and len(used) == len(inputs) + 1:
        label_index = used.pop(sum(j < own for j in inputs))
        labelled = Places(tuple(used), label_index)
    if label is None and width == layout.width - layout.label.inputs:
        unlabelled = Places(tuple(j - layout.label.inputs if j > own else j for j in inputs), None)
    return labelled, unlabelled


def _holds_labels(
    table: Table,
    layout: Layout,
    labelled: Places,
    unlabelled: Places | None,
    classes: Sequence[str],
) -> bool:
    """Tell whether the column in the label's place holds labels, and stop if that is unclear.

    It is unclear if the table also fits without a label, unless the cells are words no input has.
    """

    def cells_of(j: int | None) -> set[str]:
        return {fold(cell) for cell in table.first_cells(j or 0) if key(cell) is not None}

    cells, known = cells_of(labelled.label), set(map(key, classes))
    keys = set(map(key, cells))
    if classes and layout.others == "error":
        could_be = keys <= known or any(isinstance(k, str) for k in keys & known)
    else:
        could_be = all(not isinstance(k, float) or k.is_integer() for k in keys - known)
    if not could_be or not unlabelled:
        return could_be
    flags = cells & FLAGS.keys()
    of_inputs = {fold(value) for column in layout.columns for value in column.values}
    if flags:
        of_inputs.update(*map(cells_of, labelled.columns))
    names = dict(zip(unlabelled.columns, (c.name for c in layout.columns), strict=True))
    header = ",".join(names.get(j, f"unused{j + 1}") for j in range(len(table.names)))
    number = (labelled.label or 0) + 1
    choices = f"Say {keyword('label', number)} for a label, or give the file this header: {header}"
    has_words = flags or any(isinstance(k, str) for k in keys)
    if not has_words or cells & of_inputs or not flags <= set(map(fold, classes)):
        raise InputError(
            f"{table.source}: column {number} could be the label or an input. {choices}"
        )
    if cells == flags:
        warn(f"{table.source}: column {number} is taken as the label, and not an input. {choices}")
    return True


def check_roles(table: Table, layout: Layout, places: Places, options: ReadOptions) -> None:
    """Check that the options which chose a model's columns, if given again, do not change them."""
    roles = {}
    for j, column in zip(places.columns, layout.columns, strict=True):
        text_role = "words" if column.buckets else "one_hot"
        roles[j] = text_role if column.buckets or column.values else "number"
    for role, listed in find_roles(table, options).items():
        for j in listed:
            if roles.get(j, "drop") != role:
                name = quoted(table.names[j])
                raise InputError(
                    f"The model was not trained with {name} in `{role}`. Leave it out."
                )
    if options.missing == "keep" and "one_hot" not in roles.values():
        raise InputError("The model has no one-hot column for `missing='keep'`. Leave it out.")
    if options.buckets not in {None, *(column.buckets for column in layout.columns)}:
        raise InputError("The model has another number of `buckets`. Leave the option out.")
