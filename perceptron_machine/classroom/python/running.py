"""Starting a child process for a student's Python, and calling their functions in it."""

from __future__ import annotations

import json
import pickle
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from perceptron_sim.engines.simulation import Command, Simulation

from ...judge.timeout import Timeout
from . import child

Result = dict[str, list[Any]]
"""The result of a call holds each list of numbers that it gave, by a name. The main one's is ""."""


class Definition(NamedTuple):
    """A "function", a "class" with `fit`, or a MyHDL "block" in a student's code.

    A class's `parameters` are X and y, those of its constructor, and any further ones of `fit`.
    `required` are those without a default. `uses` holds the names in its code, or its methods.
    """

    number: int
    name: str
    kind: str
    parameters: list[str]
    required: list[str]
    uses: list[str]


def child_command(program: Sequence[str], setup: child.Setup, folder: Path) -> Command:
    """Write the `setup` of a child process, and return the command that starts it."""
    (folder / "setup.pickle").write_bytes(pickle.dumps(setup))
    # -B leaves no __pycache__ among the student's files, and -P keeps our folder off their path.
    return "python", ["-B", "-P", *program]


class Program(Simulation):
    """A child process that has loaded a student's code.

    `setup` names its "files", its pickled "objects", and the "folders" to import from.
    """

    def __init__(self, setup: child.Setup, timeout: Timeout) -> None:
        super().__init__(partial(child_command, [child.__file__], setup), None, timeout)

    def definitions(self) -> list[Definition]:
        found = json.loads("".join(self.play("")))
        return [Definition(number, **outline) for number, outline in enumerate(found)]

    def call(
        self,
        definition: Definition,
        calls: Sequence[Sequence[Any]],
        *,
        arrays: bool = False,
        points: Sequence[Any] = (),
        carried: int | None = None,
    ) -> tuple[list[Result], str | None]:
        """Make each call, with as many of its arguments as the definition takes.

        Return the results, and the error that stopped them or None. Lists become NumPy `arrays` if
        asked. A class predicts the `points`. The argument at the position `carried` gets the result
        of the call before.
        """
        calls = [arguments[: len(definition.parameters)] for arguments in calls]
        request = {"calls": calls, "arrays": arrays, "points": points, "carried": carried}
        results, error = json.loads("".join(self.play(json.dumps(request), definition.number)))
        return results, error
