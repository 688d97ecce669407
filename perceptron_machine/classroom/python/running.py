"""Starting a child process for a student's Python code, and calling their function in it."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from perceptron_sim.engines.simulation import Command, Simulation

from ...judge.timeout import Timeout
from . import child
from .reading import EntryPoint

SECONDS_A_CALL = 2.0


def child_command(entry: EntryPoint, setup: dict[str, Any], folder: Path) -> Command:
    """Write the child process's `setup.json`, and return the command that starts it."""
    setup = {"path": str(entry.path.absolute()), "name": entry.name} | setup
    (folder / "setup.json").write_text(json.dumps(setup))
    program = ["-m", f"{__package__}.myhdl_child"] if entry.is_myhdl else [child.__file__]
    # -B leaves no __pycache__ among the student's files, and -P keeps our folder off their path.
    return "python", ["-B", "-P", *program]


class FunctionProcess(Simulation):
    """A child process that holds a student's function or class, ready to be called.

    `given` names the parameters that the function will get, and `changed` those that it may change
    in place. Lists reach it as NumPy arrays if its file imports NumPy.
    """

    def __init__(
        self,
        entry: EntryPoint,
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
        """Call the function with each set of arguments, and return each result or the first error.

        Each call may take `seconds` of processor time. The argument named `carried` gets the result
        of the call before.
        """
        request = json.dumps({"calls": calls, "seconds": seconds, "carried": carried})
        return list(json.loads("".join(self.play(request))))
