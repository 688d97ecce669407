"""The area and speed of the core alone, on a board's chip."""

from __future__ import annotations

from typing import Unpack

from perceptron_model.design import Design
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job

from ..boards.catalog import Board, find_board
from ..boards.estimate import Estimate, Steps, estimate_design
from ..boards.flow import open_family
from ..learning.planning.circuits import plan_circuit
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
    """Synthesize, place and route module `perceptron` behind a harness of three pins."""
    board = find_board(board)
    open_family(board)
    design = plan_circuit(data, inputs, options).design
    return estimate_design(design, board, progress or (lambda step: None))
