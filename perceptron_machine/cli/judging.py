"""The flags that say how a user's own HDL is to be judged."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from ..judge.blocks import BLOCKS
from ..judge.designs.verdict import Verdict
from ..judge.user_rtl.sources import list_files
from . import in_flags
from .flags import choice, group
from .outputs import protect

judging_options = group(
    click.option("--top", metavar="NAME", help="The top module or entity.  [default: perceptron]"),
    click.option(
        "--parameter",
        metavar="NAME=VALUE",
        multiple=True,
        help="Set one of its parameters or generics. Repeat it for more.",
    ),
    click.option(
        "--include", metavar="DIR", multiple=True, help="A folder of files that Verilog includes."
    ),
    click.option("--ports", metavar="FILE.toml", help="A port map, if it has ports of its own."),
    click.option("--block", type=choice(*BLOCKS), help="Judge one block, not a whole perceptron."),
)


def protect_design(rtl: Iterable[str], ports: str | None) -> None:
    """Refuse to write an output over the design's files, its file lists or its port map."""
    listed = list_files(map(Path, rtl))
    protect(*listed.files, *listed.lists, ports)


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    """Return the JSON object of a verdict, with options spelt as flags in its messages."""
    return verdict.reworded(in_flags).summary()
