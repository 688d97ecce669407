"""`perceptron export`, which writes the circuit as Verilog or VHDL, with a testbench."""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from ..api import export as api
from .flags import command, flags, json_option
from .printing import print_json


@command(flags(api.export))
@click.argument("data", required=False)
@json_option
def export(out: str, as_json: bool, **arguments: Any) -> None:
    """Write the circuit for DATA, a self-checking testbench and a README.

    With --bus, also a top module for that bus, its register map and a driver in C.
    With --board, also the top level, its constraints and a build script.
    With --board tiny-tapeout, a whole project for that service.
    """
    paths = api.export(out=out, progress=partial(click.echo, err=as_json), **arguments)
    if as_json:
        print_json({"files": list(map(str, paths))})
    elif arguments["lang"] == "python":
        click.echo(f"Wrote {paths[0]}. `perceptron grade` marks it, given the same options.")
    else:
        readme = next(path.name for path in paths if path.suffix == ".md")
        work = "check and build" if arguments["board"] else "check"
        click.echo(f"Wrote {len(paths)} files to {out}. Its {readme} says how to {work} them.")
