"""Prints test accuracy and confusion tables, which count samples by true and predicted class."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.console import Console

from perceptron_model.errors import plural
from perceptron_model.training.run import Run
from perceptron_model.training.scoring import Confusion

from .notation import columns, printable

GAP = 4


def print_tests(out: Console, *runs: Run) -> None:
    """Print how each run did on its test samples, if there are any."""
    tables = {run.engine: run.test for run in runs if run.test}
    if test := runs[0].job.test:
        what = f"{plural(len(test), 'row')} of {printable(test.source)}"
        notes = () if test.source == runs[0].job.samples.source else test.notes
        out.print(f"\nTest     {printable('; '.join([what, *notes]))}")
        out.print(describe_confusion(tables, out.width))


def describe_confusion(tables: Mapping[str, Confusion], width: int) -> str:
    """Lay out confusion tables under their titles, side by side if `width` allows."""
    blocks = [_lines(title, table) for title, table in tables.items()]
    widths = [max(map(cell_len, block)) + GAP for block in blocks]
    if sum(widths) - GAP > width:
        return "\n\n".join(map("\n".join, blocks))
    rows = zip_longest(*blocks, fillvalue="")
    return "\n".join("".join(map(set_cell_size, row, widths)).rstrip() for row in rows)


def _lines(title: str, table: Confusion) -> list[str]:
    """Lay out one confusion table, under its title and its accuracy."""
    names = [printable(name) for name in table.classes]
    heads = names
    if max(map(cell_len, names)) > 8:  # long names are given once, and numbered
        heads = [f"({number})" for number in range(1, len(names) + 1)]
        names = [f"{head} {name}" for head, name in zip(heads, names, strict=True)]
    rows = [["true \\ predicted", *heads]]
    rows += [[name, *map(str, row)] for name, row in zip(names, table.counts.tolist(), strict=True)]
    heading = f"{title}: accuracy {table.accuracy:.2%} ({table.right:,} of {table.total:,})"
    return [heading, *columns(rows, "<" + ">" * len(names))]
