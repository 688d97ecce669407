"""`perceptron prove`, which formally proves properties of the exported Verilog."""

from __future__ import annotations

from typing import Any

import click

from perceptron_sim.formal.claims import proved_part
from perceptron_sim.formal.solver import Proof

from ..api import prove as api
from ..learning.wording.job import describe_design
from ..options import given
from .flags import command, flags, json_option
from .printing import print_json

VERDICTS = {
    "false": "FALSE",
    "unproved": "NOT PROVED: it fails from a state that a reset may not lead to",
    "timeout": "NOT PROVED: out of time. Raise --timeout, or use narrower formats",
}


@command(flags(api.prove))
@click.argument("data", required=False)
@click.option("--out", default=".", metavar="DIR", help="Where counterexamples go.  [default: .]")
@click.option("--force", is_flag=True, help="Also replace files there that you made or changed.")
@json_option
def prove(data: str | None, out: str, force: bool, as_json: bool, **options: Any) -> int:
    """Prove properties of the exported Verilog for DATA, or for --inputs N [default: 2]."""
    design = api.design_to_prove(data, options["inputs"], given(options))
    click.echo(f"Circuit  {describe_design(design)}", err=as_json)
    if design != proved_part(design):
        click.echo(
            "The proofs leave out start weights, scaling and association units.", err=as_json
        )

    def tell(proof: Proof) -> None:
        reach = "unbounded" if proof.depth is None else f"to a depth of {proof.depth} clocks"
        verdict = VERDICTS.get(proof.verdict, f"proved, {reach}")
        click.echo(f"{proof.name:<9}{proof.says}\n{'':9}{verdict}", err=as_json)

    result = api.prove(design, rtl=options["rtl"], timeout=options["timeout"], progress=tell)
    waveforms = result.write_waveforms(out, force=force)
    for path in waveforms:
        click.echo(f"Wrote {path}", err=as_json)
    if as_json:
        print_json(result.summary() | {"counterexamples": list(map(str, waveforms))})
    return 0 if result.proved else 1
