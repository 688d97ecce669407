"""Shortening users' names to fit a drawing, so that they still look different."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix

from rich.cells import cell_len, set_cell_size

from perceptron_model.training.job import Job

from ..wording.notation import printable

TELLING = 4
"""The characters that a cut name keeps from where it first differs from the others."""


def short_names(names: Sequence[str], most: int) -> list[str]:
    """Shorten each name to about `most` characters wide, keeping the part that tells it apart."""
    whole = [printable(name) for name in names]
    ordered = sorted(set(whole))
    shared = dict.fromkeys(ordered, 0)
    for pair in pairwise(ordered):
        for name in pair:
            shared[name] = max(shared[name], len(commonprefix(pair)))  # noqa: RUF071
    short = [_cut(name, shared[name], most) for name in whole]
    uses = Counter(short)
    return [name if uses[name] == 1 else f"{name} ({k})" for k, name in enumerate(short, 1)]


def _cut(name: str, shared: int, most: int) -> str:
    """Shorten a name to `most` columns, keeping the part that tells it from a similar name.

    `shared` is the number of characters at its start that the two names have in common.
    """
    if cell_len(name) <= most or cell_len(name[:shared]) + TELLING < most:
        return _start(name, most)
    head = _start(name, most // 3 + 1)
    room = most - cell_len(head)
    word = re.search(r"[^\W_]*$", name[:shared])
    assert word
    first = shared - min(len(word[0]), max(0, (room - TELLING) // 2))
    while cell_len(name[first - 1 :]) <= room:
        first -= 1
    # Begin with a whole word, if one begins early enough.
    space = name.find(" ", first - 1, shared)
    return head + _start(name[space if space >= first else first :], room)


def _start(text: str, most: int) -> str:
    """Return the start of a text in at most `most` columns, with an ellipsis if it was cut."""
    return text if cell_len(text) <= most else set_cell_size(text, most - 1).rstrip() + "…"


def side_classes(classes: Sequence[str], job: Job, response: int) -> tuple[str, str]:
    """Return the names of the classes that one perceptron treats as positive and as negative.

    `response` is that perceptron's index. With more than two `classes`, the result is such as
    ("cat", "the rest").
    """
    return (classes[response], "the rest") if job.design.responses > 1 else (classes[1], classes[0])
