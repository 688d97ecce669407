"""What a circuit's inputs and classes stand for, as Markdown for whoever has to feed it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from perceptron_model.layout import Layout, Scaling
from perceptron_model.training.job import Job
from perceptron_model.training.saved_model import SavedModel, layout_of

from ..learning.wording.words import printable

METHODS = {
    "minmax": "brings the training data to the range 0 to 1",
    "standard": "brings the training data to mean 0 and standard deviation 1",
}
LISTED_UP_TO = 64
"""More inputs than this are listed only if their names or scaling say something."""


def scaling_of(source: Job | SavedModel) -> Scaling | None:
    return source.samples.scaling if isinstance(source, Job) else source.scaling


def describe_meaning(source: Job | SavedModel) -> str:
    """Two sections. The user's names stay text, whatever they hold."""
    if isinstance(source, Job):
        layout, classes = layout_of(source.samples), source.samples.classes
    else:
        layout, classes = source.layout, source.classes
    scaling = scaling_of(source)
    signs = [" (negative)", " (positive)"] if len(classes) == 2 else [""] * len(classes)
    rows = [(f"{k}{signs[k]}", _code(name)) for k, name in enumerate(classes)]
    parts = ["## Inputs", *_inputs(layout, scaling), "## Classes", _table(["Class", "Label"], rows)]
    return "\n\n".join(parts) + "\n"


def _inputs(layout: Layout, scaling: Scaling | None) -> list[str]:
    rows: list[list[str]] = []
    number = 1
    for column in layout.columns:
        name = _code(column.name) if layout.header else f"column {column.position}"
        meanings = [f"1 if {name} is {_code(value)}, else 0" for value in column.values]
        if column.buckets and not scaling:
            rows.append([f"{number} to {number + column.buckets - 1}", f"the words of {name}"])
        else:
            meanings += [f"bucket {b} of the words of {name}" for b in range(column.buckets)]
            rows += [[str(number + i), text] for i, text in enumerate(meanings or [name])]
        number += column.inputs
    plain = all(row[1] == f"column {row[0]}" for row in rows)
    if plain and not scaling and len(rows) > LISTED_UP_TO:
        return [f"Inputs 1 to {len(rows)} are the data's columns, in order."]
    parts, header = [], ["Input", "Meaning"]
    if scaling:
        parts.append(
            "The circuit does not scale. Give it (value − offset) / divisor for each input, as a "
            f"raw word by the recipe below. That {METHODS[scaling.method]}."
        )
        header += ["Offset", "Divisor"]
        for row, offset, divisor in zip(rows, scaling.offsets, scaling.divisors, strict=True):
            row += [repr(offset), repr(divisor)]
    if any(column.buckets for column in layout.columns):
        parts.append(
            "A word is a run of letters, digits and underscores, in lower case. It sets to 1 the "
            "bucket whose number, from 0, is the CRC-32 of its UTF-8 bytes modulo the number of "
            "buckets. All other buckets are 0."
        )
    return [*parts, _table(header, rows)]


def _code(text: str) -> str:
    """A code span that no character of the text can end, or break a table from."""
    return "`" + (printable(text).replace("`", r"\x60").replace("|", r"\x7c") or " ") + "`"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
