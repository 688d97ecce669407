"""Reads whole tables as `Samples`, either to train a new model or to match a trained one.

Its public functions take the user's options, and parse them before anything else.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from perceptron_model.errors import InputError
from perceptron_model.layout import Layout
from perceptron_model.samples import Samples

from ..options import Data, DataOptions
from . import doubts
from .cells import key, listing, quoted
from .classes import Classes, Tally
from .columns import choose_columns, label_is_default
from .examples import resolve
from .inputs import Encoder, Rows
from .model_columns import check_roles, locate
from .opening import open_table
from .settings import parse_options
from .table import SKIP_IT, Table


def load_samples(data: Data, options: DataOptions) -> Samples:
    """Read a file, a built-in example or data in memory as samples."""
    data = resolve(data)
    if isinstance(data, Samples) and not options:
        return data
    with open_afresh(data, options, live=False) as encoder:
        table, tally, parts = encoder.table, Tally(encoder), []
        stated = Classes.stated_in(encoder.options)
        wanted = stated.wanted if stated and stated.others == "skip" else None
        for block in table.limited_blocks(encoder.inputs):
            parts.append(encoder.encode(block, need_label=True, wanted=wanted))
            tally.add(parts[-1].labels, parts[-1].lines)
            if wanted:  # a misspelt label may be among those that are left out
                labels = encoder.labels(block)
                others = ~wanted(labels)
                tally.add(labels[others], block.rows[others])
    if not tally.counts:
        raise _no_rows(encoder)
    classes = tally.classes()
    samples = _samples(parts, encoder, classes)
    if table.maybe_header:
        doubts.check_first_row(samples, tally)
    if not encoder.options.classes:
        doubts.warn_of_labels(tally, classes)
    doubts.warn_of_one_class(samples)
    doubts.warn_of_identifiers(samples, table, encoder.layout)
    return samples


def read_as(data: Any, layout: Layout, names: tuple[str, ...], options: DataOptions) -> Samples:
    """Read more labelled data, such as a test set, in the same way as the training data.

    `layout` describes the training data's columns, and `names` its classes. Nothing is scaled.
    """
    classes = Classes(names, layout.others)
    try:
        with open_as(data, layout, options, classes=names, need_label=True) as encoder:
            table = encoder.table
            if encoder.places.label is None:
                lack = f"label column {quoted(layout.label.name)}" if table.header else "labels"
                columns = listing(table.names)
                raise InputError(f"{table.source} has no {lack}. Its columns are {columns}.")
            blocks = table.limited_blocks(encoder.inputs)
            parts = [encoder.encode(b, need_label=True, wanted=classes.wanted) for b in blocks]
    except InputError as error:  # `skip_rows` would take a row out of the training file too
        raise InputError(str(error).replace(SKIP_IT, "")) from None
    return replace(_samples(parts, encoder, classes), layout=layout)


@contextmanager
def open_afresh(data: Any, given: DataOptions, *, live: bool) -> Iterator[Encoder]:
    """Open data for a new model, and yield the `Encoder` that turns its rows into inputs.

    The `given` options choose the columns. With `live`, a pipe is read as its rows arrive.
    """
    options = parse_options(given)
    with open_table(data, options, live=live) as table:
        layout, places = choose_columns(table, options)
        if label_is_default(table, options):
            table.blocks = doubts.watch_for_targets(table.blocks, table, layout, live)
        yield Encoder(table, layout, places, options)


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
    """Open data for a trained model, and yield the `Encoder` that turns its rows into inputs.

    `layout` describes the model's columns, and `adapt` may adjust it to suit the table. The model's
    `classes` help to tell the label from an input in a table without a header.
    """
    if isinstance(data, Samples) and data.names == layout.input_names:  # already encoded
        layout = replace(Layout.plain(data.names, data.label), others=layout.others)
    named = (*layout.columns, layout.label) if layout.header else ()
    names = tuple(column.name for column in named if not isinstance(key(column.name), float))
    prose = any(column.buckets for column in layout.columns)
    parsed = replace(parse_options(options), model_names=names, prose=prose)
    with open_table(data, parsed, live=live) as table:
        layout = adapt(layout, table) if adapt else layout
        places = locate(table, layout, parsed, classes, need_label)
        check_roles(table, layout, places, parsed)
        pairs = zip(layout.columns, places.columns, strict=True)
        numbers = (j for c, j in pairs if j is not None and not (c.values or c.buckets))
        table.number_columns = frozenset(numbers)
        yield Encoder(table, layout, places, parsed)


def _no_rows(encoder: Encoder) -> InputError:
    """Return the error for a table that has no row to use."""
    if encoder.dropped:
        cause = f"no rows left once the {encoder.dropped:,} with a missing cell are dropped"
        return InputError(f"{encoder.table.source} has {cause}. Use `drop` on the empty column.")
    return InputError(f"{encoder.table.source} has no rows of data. It needs one for each sample.")


def _samples(parts: list[Rows], encoder: Encoder, classes: Classes) -> Samples:
    """Join the encoded parts of a table into samples."""
    if not any(map(len, parts)):
        raise _no_rows(encoder)
    table, layout, rows = encoder.table, encoder.layout, Rows.join(parts)
    parts.clear()  # their memory is as large as that of the samples
    return Samples(
        rows.x,
        classes.checked_targets(rows, table.source),
        classes.names,
        layout.input_names,
        layout.label.name,
        table.source,
        rows.lines,
        replace(layout, others=classes.others),
        scaling=table.loaded.scaling if table.loaded else None,
        notes=(*encoder.describe(), *encoder.notes()),
    )
