"""The tables with which C turns a row into inputs just as `data/inputs.py` does."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import Any

from perceptron_model.layout import Column, Layout, Scaling

from ..data.cells import FLAGS, MISSING, Key, fold, key
from ..data.inputs import KEPT


def readings_facts(layout: Layout, scaling: Scaling | None) -> dict[str, Any]:
    kinds = sorted(set(map(_kind, layout.columns)))
    facts = {"columns": layout.columns, "scaling": scaling, "kind": _kind, "kinds": kinds}
    if kinds == ["number"]:
        return facts
    values, folds = list(_values(layout)), _folds()
    if "words" not in kinds:  # then only the characters of these texts can make a difference
        used = set(" ".join([*MISSING, *(value for _, value in values if isinstance(value, str))]))
        folds = {number: text for number, text in folds.items() if used.issuperset(text)}
    return facts | {
        "values": values,
        "missing": sorted(MISSING),
        "keeps_missing": any(KEPT in column.values for column in layout.columns),
        "folds": list(folds.items()),
        "room": 1 + max(4, *(len(text.encode()) for text in folds.values())),
        "letters": _letters() if "words" in kinds else [],
    }


def _kind(column: Column) -> str:
    return "words" if column.buckets else "one_hot" if column.values else "number"


def _values(layout: Layout) -> Iterator[tuple[int, Key | None]]:
    """Each way to give a one-hot value, with its input: a number, a folded text, or missing."""
    first = 0
    for column in layout.columns:
        for place, value in enumerate(column.values, first):
            meaning = key(value)
            yield place, meaning
            if isinstance(meaning, float):
                flags = [flag for flag, number in FLAGS.items() if number == meaning]
                yield from ((place, text) for text in dict.fromkeys([fold(value), *flags]))
        first += column.inputs


def _every_character() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))


def _folds() -> dict[int, str]:
    """What `fold` makes of each character that it changes. It makes every space a plain one."""
    folded = ((character, fold(character) or " ") for character in _every_character())
    return {ord(character): text for character, text in folded if text != character}


def _letters() -> list[tuple[int, int]]:
    """The first and the last of each run of characters that words are made of."""
    return [(run.start(), run.end() - 1) for run in re.finditer(r"\w+", _every_character())]
