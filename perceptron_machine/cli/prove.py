"""`perceptron prove`."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

import click

from perceptron_sim.formal.claims import proved_part
from perceptron_sim.formal.solver import Proof

from ..api import prove as proving
from ..learning.wording.job import describe_design
from ..options import Options
from .flags import force_option, job_options, json_option, shape_arguments
from .printing import print_json

VERDICTS = {
    "false": "FALSE",
    "unproved": "NOT PROVED: it fails from a state that a reset may not lead to",
    "timeout": "NOT PROVED: out of time. Raise --timeout, or use narrower formats",
}
FLAT = "This Verilog is one flat module, so only its ports were checked. Export it again for more."


@click.command()
@shape_arguments
@job_options
@click.option(
    "--rtl",
    type=click.Path(exists=True, dir_okay=False),
    multiple=True,
    help="Check this copy of the export, perhaps edited. Repeat it for each file.",
)
@click.option(
    "--out",
    type=Path,
    default=Path(),
    metavar="DIR",
    help="Where counterexamples go.  [default: .]",
)
@force_option
@click.option(
    "--timeout",
    type=float,
    default=300,
    help="Seconds for each proof.  [default: 300]",
)
@json_option
def prove(
    data: str | None,
    inputs: int | None,
    rtl: tuple[str, ...],
    out: Path,
    force: bool,
    timeout: float,
    as_json: bool,
    **options: Unpack[Options],
) -> int:
    """Prove properties of the exported Verilog for DATA, or for --inputs N [default: 2]."""
    design = proving.design_to_prove(data, inputs, options)
    click.echo(f"Circuit  {describe_design(design)}", err=as_json)
    if design != proved_part(design):
        click.echo("The proofs leave out start weights and association units.", err=as_json)

    def tell(proof: Proof) -> None:
        reach = "unbounded" if proof.depth is None else f"to a depth of {proof.depth} clocks"
        verdict = VERDICTS.get(proof.verdict, f"proved, {reach}")
        click.echo(f"{proof.name:<9}{proof.says}\n{'':9}{verdict}", err=as_json)

    result = proving.prove(design, rtl=rtl or None, timeout=timeout, progress=tell)
    if not any(proof.name == "weights" for proof in result.proofs):
        click.echo(FLAT, err=as_json)
    waveforms = result.write_waveforms(out, force=force)
    for path in waveforms:
        click.echo(f"Wrote {path}", err=as_json)
    if as_json:
        print_json(result.summary() | {"counterexamples": list(map(str, waveforms))})
    return 0 if result.proved else 1
