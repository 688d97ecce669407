"""`pm.estimate`, which finds the area and speed of the core alone on a board's chip."""

from __future__ import annotations

from typing import Unpack

from perceptron_model.design import Design
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job

from ..boards.building import Estimate, estimate_design
from ..boards.catalog import Board, find_board
from ..boards.flow import Steps, open_family
from ..learning.planning.circuits import circuit_design, plan_circuit
from ..options import Data, Options
from ..signatures import public


@public
def estimate(
    data: Data | Job | Design | None,
    board: Board | PathLike,
    *,
    inputs: int | None = None,
    progress: Steps | None = None,
    **options: Unpack[Options],
) -> Estimate:
    """Find the area and speed of a circuit on a board's chip, without the rest of the top level.

    This synthesizes, places and routes module `perceptron` behind a harness of three pins.
    `progress` is given a line about each step as it starts.
    """
    board = find_board(board)
    open_family(board)
    design = circuit_design(plan_circuit(data, inputs, options))
    return estimate_design(design, board, progress or (lambda step: None))
