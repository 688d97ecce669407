"""Whole tables as `Samples`: for a new model, or as an existing one reads them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.layout import Layout
from perceptron_model.samples import Samples

from ..options import Data, DataOptions
from . import likely_mistakes
from .cells import key, listing, quoted
from .classes import Classes, Tally, stated_classes
from .columns import choose_columns, label_is_default
from .examples import resolve
from .inputs import Encoder, NotANumber, Rows, with_one_hot
from .model_columns import check_roles, locate
from .opening import open_table
from .option_lists import BadRow, wanted_names
from .table import Table
from .text_advice import advise_on_text


def load_samples(data: Data, options: DataOptions) -> Samples:
    data = resolve(data)
    return data if isinstance(data, Samples) and not options else read_samples(data, options)


def read_samples(data: Any, options: DataOptions) -> Samples:
    """Choose the columns and classes from the options and the data."""
    with open_afresh(data, options) as encoder:
        tally = Tally(encoder.table, encoder.layout.label, options)
        parts = _read_and_tally(encoder, tally, options)
    if not tally.labels:
        raise _no_rows(encoder)
    classes = tally.classes()
    rows = _joined(parts, encoder)
    if label_is_default(encoder.table, options):
        labels = encoder.table.notation.numbers(rows.labels)
        likely_mistakes.check_for_targets(rows.x, labels, tally.source, encoder.layout)
    if encoder.table.header_guessed and not encoder.table.header:
        likely_mistakes.check_first_row(rows, tally)
    if not options.get("classes"):
        likely_mistakes.warn_of_labels(tally, classes)
    samples = _samples(rows, encoder, replace(encoder.layout, others=classes.others), classes)
    likely_mistakes.check_for_one_class(samples, named=bool(options.get("classes")))
    likely_mistakes.warn_of_identifiers(samples)
    return samples


def read_as(data: Any, layout: Layout, names: tuple[str, ...], options: DataOptions) -> Samples:
    """Labelled samples with the columns and classes of earlier ones, not yet scaled."""
    classes = Classes(names, layout.others)
    try:
        with open_as(data, layout, options, classes=names, need_label=True) as encoder:
            table = encoder.table
            if encoder.places.label is None and not table.header:
                raise InputError(
                    f"{table.source} has no labels. Add a last column that holds them."
                )
            if encoder.places.label is None:
                raise InputError(
                    f"{table.source} has no label column {quoted(layout.label.name)}; its columns "
                    f"are {listing(table.names)}. Add or rename it."
                )
            parts = [
                encoder.encode(block, need_label=True, wanted=classes.wanted)
                for block in table.limited_blocks(encoder.inputs)
            ]
    except BadRow as error:  # `skip_rows` would take that row out of the training file too
        raise InputError(f"{error.fault} remove row {error.row} from that file.") from None
    return _samples(_joined(parts, encoder), encoder, layout, classes)


@contextmanager
def open_afresh(data: Any, options: DataOptions, *, live: bool = False) -> Iterator[Encoder]:
    """Open data whose columns the options choose."""
    prose = bool(options.get("words"))
    with open_table(data, options, wanted_names(options), live=live, prose=prose) as table:
        layout, one_hot = choose_columns(table, options)
        if one_hot:
            layout = with_one_hot(layout, one_hot, table, keep=options.get("missing") == "keep")
        # A stream can be judged only by its first rows.
        if live and not prose and label_is_default(table, options) and (block := table.peek()):
            cells = [block.columns[c.position - 1] for c in (*layout.columns, layout.label)]
            values = np.column_stack([table.notation.numbers(column) for column in cells])
            likely_mistakes.check_for_targets(values[:, :-1], values[:, -1], table.source, layout)
        yield Encoder(table, layout, options)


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
        check_roles(table, layout, places, options)
        yield Encoder(table, layout, options, places)


def _read_and_tally(encoder: Encoder, tally: Tally, options: DataOptions) -> list[Rows]:
    table, stated = encoder.table, stated_classes(options)
    wanted = stated.wanted if stated and stated.others == "skip" else None
    parts: list[Rows] = []
    blocks = table.limited_blocks(encoder.inputs)
    for block in blocks:
        try:
            rows = encoder.encode(block, need_label=True, wanted=wanted)
        except NotANumber as error:
            rest, before = chain([block], blocks), sum(map(len, parts))
            remedy = advise_on_text(table, encoder.layout, rest, options, before)
            raise InputError(f"{error.fault} {remedy}") from None
        parts.append(rows)
        tally.add(rows.labels, rows.lines)
        if wanted:  # a misspelt label may be among the others
            labels = encoder.labels(block)
            others = ~wanted(labels)
            tally.add(labels[others], block.rows[others])
    return parts


def _joined(parts: list[Rows], encoder: Encoder) -> Rows:
    if not any(map(len, parts)):
        raise _no_rows(encoder)
    return Rows.join(parts)


def _no_rows(encoder: Encoder) -> InputError:
    source = encoder.table.source
    if encoder.dropped:
        return InputError(
            f"{source} has no rows left once the {encoder.dropped:,} with a missing cell are "
            "dropped. Use `drop` on the column that is empty."
        )
    return InputError(f"{source} has no rows of data to use. It needs one for each sample.")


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
        notes=(*encoder.describe(), *encoder.notes()),
    )
