"""`perceptron export`."""

from __future__ import annotations

from pathlib import Path
from typing import Any, get_args

import click

from perceptron_hdl.bus.registers import Bus

from ..exports.request import NAME, Request
from ..exports.writing import write_request
from ..judge.blocks import BLOCKS
from ..options import Options, given, without
from .board_options import announce, board_option, describe_circuit, top_options
from .flags import choice, force_option, job_options, json_option, shape_arguments
from .printing import console, print_json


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
def export(out: Path, force: bool, as_json: bool, **arguments: Any) -> None:
    """Write the circuit for DATA, a self-checking testbench and a README.

    With --bus, also a top module for that bus, its register map and a driver in C.
    With --board, also the top level, its constraints and a build script.
    """
    request = Request(options=given(arguments), **without(arguments, Options))
    plan, top = request.plan()
    announce(plan, learns=not request.predict_only, as_json=as_json)
    console(stderr=as_json).print(describe_circuit(plan, top.design if top else None))
    paths = write_request(request, plan, top, out, force=force)
    if as_json:
        print_json({"files": list(map(str, paths))})
    else:
        readme = next(path.name for path in paths if path.suffix == ".md")
        work = "check and build" if top else "check"
        click.echo(f"Wrote {len(paths)} files to {out}. Its {readme} says how to {work} them.")
