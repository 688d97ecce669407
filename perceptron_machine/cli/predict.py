"""`perceptron predict` applies a saved model to new rows. `stream` learns as rows arrive."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from perceptron_model.errors import plural

from ..api import models as api
from ..learning.predicting.new_rows import own_engine
from ..learning.predicting.predictions import COLUMNS
from ..learning.saved.models import load_model, save_model
from ..learning.wording.confusion import describe_confusion
from ..learning.wording.job import describe_classes, describe_design
from ..learning.wording.notation import printable
from .flags import command, flags, json_option
from .outputs import output, protect, protect_inputs
from .printing import console, print_csv, print_json


@command(flags(api.predict))
@click.argument("model")
@click.argument("data")
@output("--out", help="Write the CSV here, and not to standard output.")
@json_option
def predict(model: str, data: str, out: Path | None, as_json: bool, **options: Any) -> None:
    """Apply the saved MODEL to each row of DATA, and print row, prediction and score as CSV.

    Columns are matched by name. If DATA has the label too, the accuracy goes to standard error.
    """
    protect(model, data, options["labels"])
    saved = load_model(model)
    found = api.predict(saved, data, **options)
    if out:
        found.write(out)
    if as_json:
        print_json(found.summary())
    elif not out:
        print_csv(found.to_csv())
    aside = console(stderr=True)
    counts = f"{plural(len(found), 'row')}, {plural(saved.design.inputs, 'input')}"
    source = "standard input" if data == "-" else data
    aside.print(printable("; ".join([f"Data     {source}: {counts}", *found.notes])))
    if confusion := found.confusion:
        if unjudged := len(found) - confusion.total:
            aside.print(f"         {plural(unjudged, 'row')} without a label of the model's")
        engine = options["engine"] or own_engine(saved)
        aside.print(describe_confusion({engine: confusion}, aside.width))


@command(flags(api.stream, but=[*api.WHOLE_RUN_OPTIONS, "taps"]))
@click.argument("data", default="-")
@output("--save", help="Write the model when the stream ends or is stopped.")
@click.option("--json", "as_json", is_flag=True, help="Print only a summary, as one JSON object.")
def stream(data: str, save: Path | None, as_json: bool, **options: Any) -> None:
    """Predict each row of DATA as it arrives, then learn from it. DATA defaults to standard input.

    A row without a label is only predicted. Name the classes with --positive, --classes or --model.
    """
    protect_inputs(data, options, save)
    aside = console(stderr=True)
    with api.stream(data, **options) as rows:
        samples, first_design = rows.job.samples, rows.job.design
        classes = describe_classes(samples.classes)
        inputs = plural(samples.inputs, "input")
        aside.print(f"Data     {printable(samples.source)}: {inputs}; {classes}")
        aside.print(f"         {printable(rows.reading)}")
        if rows.engine != "float":
            aside.print(f"Circuit  {describe_design(rows.job.design)}")
        try:
            if not as_json:
                click.echo(",".join(COLUMNS))
            for found in rows:
                if not as_json:
                    print_csv(found.to_csv(header=False))
        except Exception:
            save = save and _beside_another_model(save, options["model"])
            raise
        finally:  # a pipe cannot be read again, so what was learned from it is never lost
            if save and rows.samples:
                save_model(rows.model, save)
                aside.print(f"Saved    {printable(str(save))}, after {plural(rows.samples, 'row')}")
    if as_json:
        print_json(rows.summary())
    counts = [f"{plural(rows.samples, 'row')}, {plural(rows.corrections, 'correction')}"]
    if rows.job.design != first_design:
        aside.print(f"Grown    {describe_design(rows.job.design)}")
    if rows.overflows:
        counts.append(f"{rows.overflows:,} overflowed: give --weight-format more integer bits")
    aside.print(f"Stream   {printable('; '.join([*counts, *rows.notes]))}")
    if rows.confusion.total:
        aside.print(describe_confusion({"before learning each row": rows.confusion}, aside.width))


def _beside_another_model(save: Path, started_from: str | None) -> Path:
    """Return where to save the model after a stream fails, so that no other model is lost.

    That is `save` if it is new or is the model that the stream `started_from`. Otherwise it is a
    numbered name beside it.
    """
    if started_from and Path(started_from).resolve() == save.resolve():
        return save
    path, number = save, 0
    while path.exists():
        number += 1
        path = save.with_stem(f"{save.stem}-stopped-{number}")
    return path
