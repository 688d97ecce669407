"""`perceptron examples`, which lists the built-in data sets or prints one."""

from __future__ import annotations

import click

from perceptron_model.examples import EXAMPLES, Pictures
from perceptron_model.formats import ExactFloat

from ..learning.wording.job import describe_classes, points_table
from ..learning.wording.notation import number
from ..spelling import flag_words
from .flags import json_option
from .printing import print_json


@click.command()
@click.argument(
    "name", required=False, type=click.Choice(EXAMPLES, case_sensitive=False), metavar="[NAME]"
)
@json_option
def examples(name: str | None, as_json: bool) -> None:
    """List the built-in examples, or print the points of the one called NAME.

    Give an example's name wherever a command takes DATA.
    """
    if name:
        _show(name, as_json)
    elif as_json:
        print_json({name: example.about for name, example in EXAMPLES.items()})
    else:
        for name, example in EXAMPLES.items():
            click.echo(f"{name:<13}{example.about}")


def _show(name: str, as_json: bool) -> None:
    """Print one example's points, and the settings that it brings."""
    example = EXAMPLES[name]
    samples = example.samples(name)
    if as_json:
        print_json(
            {
                "about": example.about,
                "settings": example.settings,
                "inputs": samples.names,
                "classes": samples.classes,
                "points": [[ExactFloat(v, number(v)) for v in x] for x in samples.x.tolist()],
                "labels": [samples.classes[target] for target in samples.targets],
            }
        )
        return
    click.echo(f"{name}: {example.about}")
    click.echo(f"Classes   {describe_classes(samples.classes)}")
    for option, value in example.settings.items():
        text = ",".join(map(str, value)) if isinstance(value, tuple) else value
        click.echo(f"Brings    {' '.join(flag_words(option, text))}")
    if isinstance(example, Pictures):
        click.echo(
            f"Its {len(samples):,} pictures have {samples.inputs} cells each. --json lists them, "
            f"and `perceptron mark1 {name} --report FILE.html` shows some."
        )
    else:
        click.echo("\n".join(["", *points_table(samples)]))
