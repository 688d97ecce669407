"""Making a bitstream."""

from __future__ import annotations

from typing import Unpack

from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim import tools

from ..fpga.building import Build, make_bitstream
from ..fpga.catalog import Board, find_board
from ..fpga.estimate import Steps
from ..fpga.fitting import fit
from ..fpga.flow import open_family
from ..options import Data, Options
from ..planning.circuits import CircuitPlan, plan_circuit
from ..signatures import public


@public
def build(
    data: Data | Job | CircuitPlan | None,
    board: Board | PathLike,
    out: PathLike,
    *,
    inputs: int | None = None,
    baud: int | None = None,
    pace: float | None = None,
    alone: bool | None = None,
    progress: Steps | None = None,
    **options: Unpack[Options],
) -> Build:
    """Write a bitstream into the folder `out`, with a record of it for `flash`.

    Raises `GoalError` if no core fits and meets timing. Once the tools have started, any failure
    leaves `out` without a bitstream, so that an earlier one cannot be flashed by mistake.
    """
    board = find_board(board)
    tools.require(open_family(board).packer)
    top = fit(plan_circuit(data, inputs, options), board, baud=baud, pace=pace, alone=alone)
    return make_bitstream(top, out, progress or (lambda step: None))
