"""`perceptron examples`."""

from __future__ import annotations

import click

from perceptron_model.examples import EXAMPLES

from .flags import json_option
from .printing import print_json


@click.command()
@json_option
def examples(as_json: bool) -> None:
    """List the built-in examples. Give one's name wherever a command takes DATA."""
    if as_json:
        print_json({name: example.about for name, example in EXAMPLES.items()})
        return
    for name, example in EXAMPLES.items():
        click.echo(f"{name:<13}{example.about}")
