"""Whole tables as `Samples`: for a new model, or as an existing one reads them."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from perceptron_model.errors import DataWarning, InputError
from perceptron_model.formats import Array
from perceptron_model.layout import Layout
from perceptron_model.samples import Samples

from ..options import Data, DataOptions
from .advice import advise_on_text
from .cells import Coded, key, listing, quoted
from .checks import warn_of_identifiers
from .classes import Classes, Tally, stated_classes
from .columns import Places, choose_columns, find_columns
from .encoding import Encoder, NotANumber, Rows, with_values
from .examples import resolve
from .files import open_table
from .matching import locate
from .options import wanted_names
from .table import Block, Table, limited


def load_samples(data: Data, options: DataOptions) -> Samples:
    data = resolve(data)
    return data if isinstance(data, Samples) and not options else read_samples(data, options)


def read_samples(data: Any, options: DataOptions) -> Samples:
    """Choose the columns and classes from the options and the data."""
    with open_table(
        data, options, wanted_names(options), prose=bool(options.get("words"))
    ) as table:
        layout, one_hot = choose_columns(table, options)
        encoder = own_encoder(table, layout, options)
        blocks: Iterable[Block] = table.blocks([*encoder.as_text, *one_hot])
        if one_hot:
            blocks = list(limited(blocks, table.source, len(table.names)))
            keep = options.get("missing") == "keep"
            layout = with_values(layout, one_hot, table, blocks, keep=keep)
            encoder = own_encoder(table, layout, options)
        column = quoted(layout.label.name) if table.header else str(layout.label.position)
        tally, stated = Tally(table.source, column, options), stated_classes(options)
        wanted = stated.wanted if stated and stated.others == "skip" else None
        pile = _Pile(encoder)
        remaining = limited(blocks, table.source, encoder.inputs)
        for block in remaining:
            try:
                rows = encoder.encode(block, need_label=True, wanted=wanted)
            except NotANumber as error:
                remedy = advise_on_text(
                    table, layout, chain([block], remaining), options, pile.count
                )
                raise InputError(f"{error.fault} {remedy}") from None
            assert rows.labels is not None
            pile.add(rows, tally.add(rows.labels, rows.lines))
            if wanted and (labels := encoder.labels(block)):  # a slip may be among the others
                others = ~wanted(labels)
                tally.add(labels[others], block.rows[others])
    if not tally.names:
        raise _no_rows(encoder)
    classes = tally.classes()
    rows = pile.rows(tally.names)
    if not table.header and table.header_guessed:
        _doubt_first_row(rows, tally, table.source)
    tally.warn_of_slips(classes)
    layout = replace(encoder.layout, others=classes.others)
    samples = _samples(rows, encoder, layout, classes)
    if len(set(np.flatnonzero(np.bincount(samples.targets)))) < 2:
        raise InputError(
            f"{table.source} has only one class left, {quoted(classes.names[samples.targets[0]])}."
            " Add complete rows of another."
        )
    warn_of_identifiers(samples)
    return samples


def own_encoder(table: Table, layout: Layout, options: DataOptions) -> Encoder:
    """The encoder of the table from which the layout was chosen."""
    places = tuple(column.position - 1 for column in layout.columns)
    return Encoder(table, layout, Places(places, layout.label.position - 1), options)


@contextmanager
def open_as(
    data: Any,
    layout: Layout,
    options: DataOptions,
    *,
    classes: Sequence[str] = (),
    need_label: bool = False,
    live: bool = False,
    adapt: Callable[[Layout, Table], Layout] | None = None,
) -> Iterator[Encoder]:
    """Open data that has the columns of an existing layout, or of what `adapt` makes of it.

    The model's `classes` help to tell the label from an input in a table without names.
    """
    if isinstance(data, Samples) and data.names == layout.input_names:  # already encoded
        layout = replace(Layout.plain(data.names, data.label), others=layout.others)
    names = [c.name for c in (*layout.columns, layout.label) if not isinstance(key(c.name), float)]
    wanted = [*wanted_names(options), *(names if layout.header else ())]
    prose = any(column.buckets for column in layout.columns)
    with open_table(data, options, wanted, live=live, prose=prose) as table:
        layout = adapt(layout, table) if adapt else layout
        places = locate(table, layout, options, classes, need_label)
        _check_roles(table, layout, places, options)
        yield Encoder(table, layout, places, options, trained=True)


def _check_roles(table: Table, layout: Layout, places: Places, options: DataOptions) -> None:
    """The options that chose a model's columns may be given again, but cannot change them."""
    columns = dict(zip(places.columns, layout.columns, strict=True))
    for role, agrees in (
        ("drop", lambda column: column is None),
        ("one_hot", lambda column: column and column.values),
        ("words", lambda column: column and column.buckets),
    ):
        option = role.replace("_", "-")
        for j in find_columns(table, options.get(role), option):
            if not agrees(columns.get(j)):
                raise InputError(
                    f"The model was not trained with `{option}` {quoted(table.names[j])}. Leave "
                    "the option out: a model brings its own columns."
                )
    if options.get("missing") == "keep" and not any(column.values for column in layout.columns):
        raise InputError("The model has no one-hot column for `missing='keep'`. Leave it out.")
    if options.get("buckets") not in {None, *(column.buckets for column in layout.columns)}:
        raise InputError("The model has another number of `buckets`. Leave the option out.")


def read_as(data: Any, layout: Layout, names: tuple[str, ...], options: DataOptions) -> Samples:
    """Labelled samples with the columns and classes of earlier ones, not yet scaled."""
    classes = Classes(names, layout.others)
    with open_as(data, layout, options, classes=names, need_label=True) as encoder:
        table = encoder.table
        if encoder.places.label is None:
            raise InputError(
                f"{table.source} has no label column {quoted(layout.label.name)}; its columns are "
                f"{listing(table.names)}. Add or rename it."
            )
        pile = _Pile(encoder)
        for block in limited(table.blocks(encoder.as_text), table.source, encoder.inputs):
            rows = encoder.encode(block, need_label=True, wanted=classes.wanted)
            pile.add(rows, classes.checked_targets(rows, table.source))
    return _samples(pile.rows(names), encoder, layout, classes)


def _no_rows(encoder: Encoder) -> InputError:
    source = encoder.table.source
    if encoder.dropped:
        return InputError(
            f"{source} has no rows left once the {encoder.dropped:,} with a missing cell are "
            "dropped. Use `drop` on the column that is empty."
        )
    return InputError(f"{source} has no rows of data to use. It needs one for each sample.")


class _Pile:
    """Rows gathered block by block. The inputs grow in place, so they are never held twice."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._x = encoder, bytearray()
        self._codes: list[Array] = []
        self._lines: list[Array] = []

    def add(self, rows: Rows, codes: Array) -> None:
        self._x += rows.x.ravel().data
        self._codes.append(codes)
        self._lines.append(rows.lines)

    @property
    def count(self) -> int:
        return sum(map(len, self._lines))

    def rows(self, labels: Sequence[str]) -> Rows:
        if not self._x:
            raise _no_rows(self._encoder)
        x = np.frombuffer(self._x).reshape(-1, self._encoder.inputs)
        return Rows(x, Coded(np.concatenate(self._codes), labels), np.concatenate(self._lines))


def notes_of(encoder: Encoder) -> tuple[str, ...]:
    """What has been left out of the table."""
    counts = (encoder.dropped, "with a missing cell"), (encoder.left_out, "of other classes")
    dropped = (f"{count:,} row{'s' * (count > 1)} {why} dropped" for count, why in counts if count)
    return (*encoder.table.notes, *dropped)


def _samples(rows: Rows, encoder: Encoder, layout: Layout, classes: Classes) -> Samples:
    table = encoder.table
    return Samples(
        rows.x,
        classes.checked_targets(rows, table.source),
        classes.names,
        layout.input_names,
        layout.label.name,
        table.source,
        rows.lines,
        layout,
        scaling=table.loaded.scaling if table.loaded else None,
        notes=(*encoder.describe(), *notes_of(encoder)),
    )


def _doubt_first_row(rows: Rows, tally: Tally, source: str) -> None:
    """A header of numbers, such as years or pandas' 0, 1, 2, looks like data."""
    first, number = rows.x[0], rows.lines[0]
    counting = len(first) > 1 and first[0] in (0, 1) and (np.diff(first) == 1).all()
    worded = isinstance(key(tally.names[0]), str)
    if tally.first_is_alone() and (worded or counting):
        raise InputError(
            f"{source}, row {number} could be a header or data: no other row has its label "
            f"{quoted(tally.names[0])}. Say `header` or `header=False`."
        )
    if counting and len(first) > 3:
        warnings.warn(
            f"{source}, row {number} counts up like column numbers, and is taken as data. Say "
            "`header` or `header=False`.",
            DataWarning,
            stacklevel=2,
        )
