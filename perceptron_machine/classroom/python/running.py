"""Starting the child process, and calling a plain function in it."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from perceptron_sim.engines.simulation import Command, Simulation

from ...judge.timeout import Timeout
from . import child
from .reading import Entry

SECONDS_A_CALL = 2.0


def child_command(entry: Entry, setup: dict[str, Any], folder: Path) -> Command:
    """-B leaves no __pycache__ among the student's files, and -P keeps ours off its path."""
    setup = {"path": str(entry.path.absolute()), "name": entry.name} | setup
    (folder / "setup.json").write_text(json.dumps(setup))
    program = ["-m", f"{__package__}.myhdl_child"] if entry.is_myhdl else [child.__file__]
    return "python", ["-B", "-P", *program]


class Function(Simulation):
    """It is `given` these parameters, and may change those that are `changed` in place.

    Lists reach it as NumPy's arrays if its file imports NumPy.
    """

    def __init__(
        self,
        entry: Entry,
        timeout: Timeout,
        given: Collection[str] = (),
        changed: Sequence[str] = (),
    ) -> None:
        setup = {
            "arrays": "numpy" in entry.imports,
            "method": entry.method,
            "constructor": [name for name in entry.constructor.names if name in given],
            "parameters": [name for name in entry.signature.names if name in given],
            "changed": changed,
        }
        super().__init__(partial(child_command, entry, setup), None, timeout)

    def call(
        self,
        calls: Sequence[dict[str, Any]],
        seconds: float = SECONDS_A_CALL,
        carried: str | None = None,
    ) -> list[dict[str, Any]]:
        """As `child.calling` describes. `seconds` is the processor's time for each call."""
        request = json.dumps({"calls": calls, "seconds": seconds, "carried": carried})
        return list(json.loads("".join(self.play(request))))
