"""What the commands that aim at a board share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from perceptron_model.design import Design

from ..learning.planning.circuits import CircuitPlan, plan_circuit
from ..learning.wording.reading import describe_data
from ..learning.wording.words import describe_design, describe_rule
from ..options import given
from .flags import F, group
from .printing import console


def board_option(**settings: Any) -> Callable[[F], F]:
    about = "A name from `perceptron boards`, or your own board's TOML file."
    return click.option("--board", metavar="BOARD", help=about, show_default=True, **settings)


top_options = group(
    click.option("--baud", type=click.IntRange(1), help="The link's rate.  [default: 115200]"),
    click.option(
        "--alone/--no-alone",
        default=None,
        help="Put the samples on the chip, to learn with no host.  [default: if they fit]",
    ),
    click.option("--pace", type=float, help="Samples a second with no host.  [default: 4]"),
)


def take_top_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.pop(name) for name in ("baud", "alone", "pace")}


def announced_plan(options: dict[str, Any], *, as_json: bool = False) -> CircuitPlan:
    """Plan from DATA, --inputs and the job's options, and say what was read."""
    plan = plan_circuit(options["data"], options["inputs"], given(options))
    announce(plan, as_json=as_json)
    return plan


def announce(plan: CircuitPlan, *, learns: bool = True, as_json: bool = False) -> None:
    """Say what was read, and by what rule it is learned."""
    if plan.job:
        out = console(stderr=as_json)
        out.print(f"Data     {describe_data(plan.job)}")
        if learns:
            out.print(f"Rule     {describe_rule(plan.job)}")


def describe_circuit(plan: CircuitPlan, design: Design | None = None) -> str:
    """`design` is the plan's as it was fitted to a board."""
    design = design or plan.design
    if design.core == plan.design.core:
        return f"Circuit  {describe_design(design, plan.chosen)}"
    text = describe_design(design, plan.chosen - {"core"})
    return f"Circuit  {text}; the {plan.design.core} core does not suit this board"
