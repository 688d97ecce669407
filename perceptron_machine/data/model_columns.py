"""Finding a model's columns in another table."""

from __future__ import annotations

import re
from collections.abc import Sequence

from perceptron_model.errors import InputError, keyword, warn
from perceptron_model.layout import Layout

from ..options import DataOptions
from .cells import FLAGS, fold, key, listing, quoted
from .columns import Names, Places, find_columns, find_label, join_targets, warn_of_column_numbers
from .table import Table


def locate(
    table: Table, layout: Layout, options: DataOptions, classes: Sequence[str], need_label: bool
) -> Places:
    """Find a layout's columns by name, or by position if either has no names."""
    if table.counting_row and len(table.names) > 2:
        warn_of_column_numbers(table)
    names, label = Names(table), _label(table, layout, options)
    found = tuple(names.find(column.name) for column in layout.columns)
    absent = [column.name for column, j in zip(layout.columns, found, strict=True) if j is None]
    if table.sparse and all(re.fullmatch("x[0-9]+", name) for name in absent):
        return Places(found, len(table.names) - 1)
    if table.header and (layout.header or not absent):
        if absent:
            raise InputError(
                f"{table.source} lacks the model's column{'s' * (len(absent) > 1)} "
                f"{listing(absent)}. It has {listing(table.names)}. Add or rename them."
            )
        label = names.find(layout.label.name) if label is None else label
        if label is None and not layout.header and len(table.names) == layout.width:
            label = layout.label.position - 1
        return Places(found, None if label in found else label)

    if layout.header or table.header:
        table.notes.append("columns matched by position")
    if places := _whole(table, layout, label):
        return places
    labelled, unlabelled = _partial(table, layout) if label is None else (None, None)
    if labelled and not need_label and not _holds_labels(table, layout, labelled, classes):
        labelled = None
    if labelled and unlabelled and not need_label:
        if options.get("drop") is not None:  # so the table has the columns that were dropped
            return unlabelled
        _check_labelled(table, layout, labelled, unlabelled, classes)
    if places := labelled or unlabelled:
        return places
    raise InputError(
        f"{table.source} has {len(table.names):,} columns, and no names to match with the model's. "
        f"Give it the {layout.width:,} columns of the training data, with or without the label."
    )


def _label(table: Table, layout: Layout, options: DataOptions) -> int | None:
    """Find the label that `label` names, or else the model's target columns, which become one."""
    targets = find_label(table, options) or _targets(table, layout)
    if len(targets) > 1:
        classes = layout.label.values
        if (table.header and layout.header) or len(targets) != len(classes):
            classes = tuple(table.names[j] for j in targets)
        join_targets(table, targets, classes)
    return targets[0] if targets else None


def _targets(table: Table, layout: Layout) -> list[int]:
    """Find a model's target columns by name, or by position if either table has no names."""
    classes, first = layout.label.values, layout.label.position - 1
    if not (table.header and layout.header):
        return list(range(first, first + len(classes))) if len(table.names) == layout.width else []
    found = dict(zip(classes, map(Names(table).find, classes), strict=True))
    targets = [j for j in found.values() if j is not None]
    if 1 < len(targets) < len(classes):
        absent = [name for name, j in found.items() if j is None]
        raise InputError(
            f"{table.source} has only some of the model's target columns. Add {listing(absent)}, "
            "or remove the others."
        )
    return targets if len(targets) > 1 else []


def _whole(table: Table, layout: Layout, label: int | None) -> Places | None:
    """The places in a table that has every column of the training data, or just the inputs."""
    positions, own = [column.position for column in layout.columns], layout.label.position
    width = len(table.names)
    used = [j for j in range(width) if j not in table.unused and j != label]
    if width == layout.width and label in (None, own - 1) and len(used) > len(positions):
        return Places(tuple(p - 1 for p in positions), own - 1)
    if len(used) == len(positions):
        return Places(tuple(used), label)
    if width == layout.width and label is not None:  # the label has moved
        others = [j for j in range(width) if j != label]
        return Places(tuple(others[p - 1 - (p > own)] for p in positions), label)
    return None


def _partial(table: Table, layout: Layout) -> tuple[Places | None, Places | None]:
    """The places if the table lacks only the dropped columns, and if it lacks only the label."""
    positions, own = [column.position for column in layout.columns], layout.label.position
    used = [j for j in range(len(table.names)) if j not in table.unused]
    labelled = unlabelled = None
    if len(used) == len(positions) + 1:
        label = used.pop(sum(p < own for p in positions))
        labelled = Places(tuple(used), label)
    if len(table.names) == layout.width - layout.label.inputs:
        unlabelled = Places(tuple(p - 1 - layout.label.inputs * (p > own) for p in positions), None)
    return labelled, unlabelled


def _first_cells(table: Table, j: int | None) -> set[str]:
    """The different cells that a column has in the first rows, the missing ones aside."""
    block = table.peek()
    names = table.notation.names(block.columns[j]) if block and j is not None else []
    return {fold(name) for name in set(names) if key(name) is not None}


def _holds_labels(table: Table, layout: Layout, places: Places, classes: Sequence[str]) -> bool:
    """Whether the column in the label's place could be the label."""
    found = set(map(key, _first_cells(table, places.label)))
    known = set(map(key, classes))
    if classes and layout.others == "error":
        return found <= known or any(isinstance(k, str) for k in found & known)
    return all(not isinstance(k, float) or k.is_integer() or k in known for k in found)


def _check_labelled(
    table: Table, layout: Layout, labelled: Places, unlabelled: Places, classes: Sequence[str]
) -> None:
    """Both ways fit the table's width. Refuse, unless the labels are words that no input has."""
    assert labelled.label is not None
    number, cells = labelled.label + 1, _first_cells(table, labelled.label)
    as_inputs = {fold(value) for column in layout.columns for value in column.values}
    if cells & FLAGS.keys():
        as_inputs.update(*(_first_cells(table, j) for j in labelled.columns))
    words = {cell for cell in cells if cell in FLAGS or isinstance(key(cell), str)}
    spelt_as_classes = cells & FLAGS.keys() <= set(map(fold, classes))
    header = [f"unused{j + 1}" for j in range(len(table.names))]
    for column, j in zip(layout.columns, unlabelled.columns, strict=True):
        header[j or 0] = column.name
    remedy = (
        f"If it is the label, say {keyword('label', number)}. If it is an input, give the file "
        f"this header: {','.join(header)}"
    )
    if not words or cells & as_inputs or not spelt_as_classes:
        raise InputError(
            f"{table.source} has one column fewer than the training data, so column {number} could "
            f"be the label or an input. {remedy}"
        )
    if cells <= FLAGS.keys():
        warn(
            f"{table.source}: column {number} is taken as the label, since it holds the model's "
            f"classes. {remedy}"
        )


def check_roles(table: Table, layout: Layout, places: Places, options: DataOptions) -> None:
    """The options that chose a model's columns may be given again, but cannot change them."""
    columns = dict(zip(places.columns, layout.columns, strict=True))
    for role, agrees in (
        ("drop", lambda column: column is None),
        ("one_hot", lambda column: column and column.values),
        ("words", lambda column: column and column.buckets),
    ):
        for j in find_columns(table, options.get(role), role):
            if not agrees(columns.get(j)):
                raise InputError(
                    f"The model was not trained with {quoted(table.names[j])} in `{role}`. Leave "
                    "the option out: a model brings its own columns."
                )
    if options.get("missing") == "keep" and not any(column.values for column in layout.columns):
        raise InputError("The model has no one-hot column for `missing='keep'`. Leave it out.")
    if options.get("buckets") not in {None, *(column.buckets for column in layout.columns)}:
        raise InputError("The model has another number of `buckets`. Leave the option out.")
