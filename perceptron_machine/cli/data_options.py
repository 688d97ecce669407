"""The options that say how to read DATA, and the whole set that plans a job."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from .options import choice, circuit_options, group, listed, protect, retina_options, rule_options

label_option = click.option(
    "--label", metavar="COL", help="The label column: a name, or a number from 1.  [default: last]"
)
labels_option = click.option(
    "--labels", metavar="FILE", help="A file with a label for each row, in place of that column."
)

column_options = group(
    label_option,
    listed("--drop", metavar="COL,...", help="Columns to leave out, such as id,3-5."),
    listed("--words", metavar="COL,...", help="Columns of prose, whose words are hashed."),
    click.option("--buckets", type=int, help="The inputs of a --words column.  [default: 1024]"),
    click.option(
        "--positive", metavar="VALUE", help="The positive class; alone, against the rest."
    ),
    click.option("--negative", metavar="VALUE", help="The negative class."),
    listed("--classes", metavar="VALUE,...", help="Every class, in order."),
)

file_options = group(
    click.option(
        "--missing",
        type=choice("error", "drop", "keep"),
        help="A row with a missing cell; keep makes it a one-hot value.  [default: error]",
    ),
    click.option(
        "--header/--no-header", default=None, help="Whether the first row names the columns."
    ),
    listed("--skip-rows", metavar="ROW,...", help="Rows to leave out, such as 1-3,7."),
    click.option("--separator", metavar="CHAR", help="One character, or tab or space."),
    click.option("--decimal", type=choice("point", "comma"), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet.  [default: the first]"),
)

model_option = click.option(
    "--model", metavar="FILE", help="Start from a saved model: its weights, design and columns."
)

data_options = group(
    column_options,
    labels_option,
    listed("--one-hot", metavar="COL,...", help="Columns that give an input per value."),
    file_options,
    click.option(
        "--scale", type=choice("minmax", "standard"), help="Scale each input by the training data."
    ),
    click.option("--test", metavar="FILE", help="Samples on which to report accuracy."),
    click.option("--holdout", type=float, metavar="SHARE", help="Test on this share, such as 0.2."),
    model_option,
)

job_options = group(data_options, rule_options, circuit_options, retina_options)


def protect_inputs(data: str | None, options: Mapping[str, Any], save: Path | None = None) -> None:
    """Refuse to write over a file that the job reads. Only --save may replace its --model."""
    model = options.get("model")
    in_place = model and save and Path(model).resolve() == save.resolve()
    protect(data, *map(options.get, ("test", "labels", "plugboard")), None if in_place else model)
