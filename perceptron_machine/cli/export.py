"""`perceptron export`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ..api import export as exporting
from ..fpga.catalog import find_board
from ..fpga.fitting import fit
from .board_options import (
    announced_plan,
    board_option,
    describe_circuit,
    take_top_options,
    top_options,
)
from .flags import choice, job_options, json_option, shape_arguments
from .printing import console, print_json


@click.command()
@shape_arguments
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder to write.")
@click.option("--lang", type=choice("verilog", "vhdl"), default="verilog", show_default=True)
@click.option("--skeleton", is_flag=True, help="Write an empty module, to fill in by hand.")
@board_option()
@top_options
@job_options
@json_option
def export(
    out: Path, lang: Any, skeleton: bool, board: str | None, as_json: bool, **options: Any
) -> None:
    """Write the circuit for DATA, a self-checking testbench and a README.

    With --board, also the top level, its constraints and a build script.
    """
    top = take_top_options(options)
    target = None if board is None else find_board(board)
    plan = announced_plan(options, as_json=as_json)
    design = fit(plan, target, **top).design if target else None
    console(stderr=as_json).print(describe_circuit(plan, design))
    paths = exporting.export(plan, out, lang=lang, skeleton=skeleton, board=target, **top)
    if as_json:
        print_json({"files": list(map(str, paths))})
    else:
        work = "check and build" if target else "check"
        click.echo(f"Wrote {len(paths)} files to {out}. Its README.md says how to {work} them.")
