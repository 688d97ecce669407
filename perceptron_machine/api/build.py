"""`pm.build`, which makes a bitstream for a board."""

from __future__ import annotations

from typing import Unpack

from perceptron_model.design import Design
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim import tools

from ..boards.building import Build, make_bitstream
from ..boards.catalog import Board, find_board
from ..boards.fitting import fit
from ..boards.flow import Steps, open_family
from ..folders import OutputFolder
from ..learning.planning.circuits import plan_circuit
from ..options import Data, Options, input_files
from ..signatures import public


@public
def build(
    data: Data | Job | Design | None,
    board: Board | PathLike,
    out: PathLike,
    *,
    inputs: int | None = None,
    baud: int | None = None,
    pace: float | None = None,
    alone: bool | None = None,
    force: bool = False,
    progress: Steps | None = None,
    **options: Unpack[Options],
) -> Build:
    """Write a bitstream into the folder `out`, with a record of it for `flash`.

    `progress` is given a line about each step as it starts.

    Raises `GoalError` if no core fits and meets timing. After any failure, `out` is as it was.
    A file there that you made or changed stops the build, unless you give `force`.
    """
    board = find_board(board)
    tools.require(open_family(board).packer)
    top = fit(plan_circuit(data, inputs, options), board, baud, pace, alone)
    folder = OutputFolder(out, force=force, inputs=input_files(data, options))
    return make_bitstream(top, folder, progress or (lambda step: None))
