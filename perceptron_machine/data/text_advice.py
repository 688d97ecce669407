"""What to do about text among the inputs: one set of options, which covers the whole table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from perceptron_model.design import MAX_RESPONSES
from perceptron_model.errors import InputError, keyword
from perceptron_model.layout import Layout

from ..options import DataOptions
from .cells import Cells, Notation, fold, listing, quoted, texts
from .columns import LABEL_NAMES, find_columns
from .option_lists import skip_option
from .table import Block, Table

MOST_CATEGORIES = 100
"""A column with more different values than this holds names, dates or prose."""
MOST_CODES = 5
"""A column with more different numbers than this holds measurements, whatever else is in it."""
MOST_TYPOS = 20
PROSE_WORDS = 4
_WITH_UNIT = re.compile(r"([-+]?[$€£¥]? ?)[-+]?[0-9][0-9.,]*( ?[^\d\s.,+-]*)")


@dataclass
class _Contents:
    """What a column holds. Its `texts` and `values` are gathered only until there are many."""

    texts: Counter[str] = field(default_factory=Counter)
    values: set[float] = field(default_factory=set)
    text_rows: list[int] = field(default_factory=list)
    text_count: int = 0
    missing: int = 0

    def add(self, cells: Cells, block: Block, notation: Notation) -> None:
        values = notation.numbers(cells)
        is_text = np.isinf(values)
        self.text_count += int(is_text.sum())
        self.missing += int(np.isnan(values).sum())
        if len(self.values) <= MOST_CATEGORIES:
            self.values.update(np.unique(values[np.isfinite(values)]).tolist())
        if is_text.any() and len(self.texts) <= MOST_CATEGORIES:
            self.texts.update(map(fold, compress(texts(cells), is_text)))
        self.text_rows += block.rows[is_text][: MOST_TYPOS - len(self.text_rows)].tolist()

    def kind(self, rows: int) -> str:
        """Of a column with text: typos, units, mixed, prose, names or categories."""
        filled, different = rows - self.missing, len(self.texts) + len(self.values)
        if self.text_count <= min(MOST_TYPOS, max(1, filled // 50)) and filled > self.text_count:
            return "typos"
        units = [_WITH_UNIT.fullmatch(text) for text in self.texts]
        one_unit = all(units) and len({unit[2] for unit in units if unit}) == 1
        if one_unit and len(self.texts) > 1:  # a lone "5more" among 2, 3 and 4 is a category
            return "units"
        if len(self.values) > MOST_CODES or not all(v == int(v) for v in self.values):
            return "mixed"
        if different <= max(2, min(MOST_CATEGORIES, 0.75 * filled)):
            return "categories"
        words = sum(len(text.split()) for text in self.texts) / len(self.texts)
        return "prose" if words >= PROSE_WORDS else "names"

    def could_be_classes(self) -> bool:
        """Not if it holds fractions, years or too many different values."""
        different = len(self.texts) + len(self.values)
        small = all(value == int(value) and value < 1000 for value in self.values)
        return different <= 2 or (different <= MAX_RESPONSES and small)


def advise_on_text(
    table: Table, layout: Layout, blocks: Iterable[Block], options: DataOptions, before: int
) -> str:
    """The remedy for text in `blocks`, which come after `before` rows that had none."""
    label = layout.label.position - 1
    contents = {column.position - 1: _Contents() for column in (*layout.columns, layout.label)}
    rows = before
    with suppress(InputError):  # a later fault of another kind is told in its turn
        for block in blocks:
            rows += len(block.rows)
            for j, found in contents.items():
                found.add(block.columns[j], block, table.notation)

    given = {role: find_columns(table, options.get(role), role) for role in ("one_hot", "words")}
    spread = {*given["one_hot"], *given["words"]}
    kinds = {j: c.kind(rows) for j, c in contents.items() if c.text_count and j not in spread}
    if not options.get("missing"):
        kinds |= {
            j: "empty" for j, c in contents.items() if c.missing > rows / 2 and j not in spread
        }
    if options.get("label") is None and not table.labels_from:
        label = _likeliest_label(table, contents, kinds, label)
    kinds.pop(label, None)

    def columns(*wanted: str) -> list[int]:
        return [j for j, kind in kinds.items() if kind in wanted]

    dropped = columns("names", "units", "mixed", "empty")
    roles = {
        "label": [label] if label != layout.label.position - 1 else [],
        "drop": dropped and find_columns(table, options.get("drop"), "drop") + dropped,
        "one_hot": columns("categories") and given["one_hot"] + columns("categories"),
        "words": columns("prose") and given["words"] + columns("prose"),
    }
    remedy = [keyword(role, _spelt(table, places)) for role, places in roles.items() if places]
    if typos := {row for j in columns("typos") for row in contents[j].text_rows}:
        remedy.append(skip_option(options, *sorted(typos)))
    no_gaps = {*dropped, *columns("prose"), *given["words"]}
    if not options.get("missing") and any(contents[j].missing for j in contents.keys() - no_gaps):
        remedy.append("`missing='drop'`")

    said = _findings(table, contents, kinds)
    if typos and not table.can_skip_rows:
        return " ".join([*said, "Correct it, or remove the rows that have it."])
    if len(dropped) == len(layout.columns):
        header = "" if table.header else " If the first row names the columns, say `header=True`."
        return " ".join([*said, f"No column of inputs would be left without them.{header}"])
    if roles["one_hot"] and options.get("label") is None and not table.labels_from:
        said.append(f"The label is taken to be {_shown(table, [label])}; `label` names another.")
    start = "Correct it, or go on" if typos else "Go on"
    return " ".join([*said, f"{start} with: {' '.join(remedy)}"])


def _likeliest_label(
    table: Table, contents: dict[int, _Contents], kinds: dict[int, str], last: int
) -> int:
    """The last column, unless another is named as a label is, or only another has classes."""
    named = [j for j in contents if fold(table.names[j]) in LABEL_NAMES]
    if named:
        return named[-1]
    if contents[last].could_be_classes() and kinds.get(last) not in ("names", "prose", "empty"):
        return last
    return next((j for j, kind in kinds.items() if kind == "categories"), last)


def _findings(table: Table, contents: dict[int, _Contents], kinds: dict[int, str]) -> list[str]:
    with_text = [j for j in kinds if contents[j].text_count]
    said = [f"There is text in {_shown(table, with_text)}."] if with_text else []
    if empty := [j for j in kinds if kinds[j] == "empty"]:
        said.append(f"Most of {_shown(table, empty)} is missing.")
    for kind, cause in (
        ("units", "The numbers in {} have a unit, as in {}: remove it to use them."),
        ("mixed", "The numbers in {} are mixed with text such as {}: replace it to use them."),
    ):
        if places := [j for j in kinds if kinds[j] == kind]:
            example = next(iter(contents[places[0]].texts))
            said.append(cause.format(_shown(table, places), quoted(example)))
    return said


def _shown(table: Table, places: Sequence[int]) -> str:
    names = listing([table.names[j] for j in places]) if table.header else _spelt(table, places)
    return f"column{'s' * (len(places) > 1)} {names}"


def _spelt(table: Table, places: Sequence[int]) -> str:
    """Columns as an option takes them: a few by their names, and otherwise by number."""
    names = [table.names[j] for j in places]
    numbered = any(name.isdecimal() for name in table.names)  # a number would mean that name
    plain = len(names) <= 8 and all(re.fullmatch(r"\w[\w.-]*", name) for name in names)
    if table.header and (plain or numbered):
        return ",".join(names)
    runs: list[list[int]] = []
    for number in sorted(j + 1 for j in places):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
