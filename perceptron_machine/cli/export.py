"""The command `perceptron export`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from perceptron_hdl.bus.registers import Bus

from ..api import export as exporting
from ..exports.header import NAME
from ..judge.blocks import BLOCKS
from .board_options import board_option, top_options
from .flags import choice, force_option, job_options, json_option, shape_arguments
from .printing import print_json


@click.command()
@shape_arguments
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder to write.")
@force_option
@click.option("--lang", type=choice("verilog", "vhdl"), default="verilog", show_default=True)
@click.option("--name", default=NAME, show_default=True, help="Of the module and its files.")
@click.option("--skeleton", is_flag=True, help="Write an empty module, to fill in by hand.")
@click.option("--block", type=choice(*BLOCKS), help="With --skeleton, write only this block.")
@click.option("--predict-only", is_flag=True, help="Fix the weights of --model, and do not learn.")
@click.option("--bus", type=choice(*get_args(Bus)), help="Also write it as a peripheral.")
@board_option()
@top_options
@job_options
@json_option
def export(out: Path, as_json: bool, **arguments: Any) -> None:
    """Write the circuit for DATA, a self-checking testbench and a README.

    With --bus, also a top module for that bus, its register map and a driver in C.
    With --board, also the top level, its constraints and a build script.
    """
    paths = exporting.export(out=out, progress=partial(click.echo, err=as_json), **arguments)
    if as_json:
        print_json({"files": list(map(str, paths))})
    else:
        readme = next(path.name for path in paths if path.suffix == ".md")
        work = "check and build" if arguments["board"] else "check"
        click.echo(f"Wrote {len(paths)} files to {out}. Its {readme} says how to {work} them.")
