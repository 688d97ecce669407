"""`estimate` finds a circuit's size and speed on an FPGA, and `build` makes its bitstream."""

from __future__ import annotations

from typing import Annotated, Unpack

from perceptron_model.design import Design
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim import tools

from ..boards.building import Build, Estimate, estimate_design, make_bitstream
from ..boards.catalog import Board, find_board
from ..boards.fitting import PACE, fit
from ..boards.flow import Steps, open_family
from ..folders import OutputFolder
from ..learning.planning.circuits import circuit_design, plan_circuit
from ..options import Baud, Data, Folder, Force, Inputs, Option, Options, input_files
from ..signatures import public

BOARD = Option("A name from `perceptron boards`, or your own board's TOML file.", "BOARD")
BoardName = Annotated[Board | PathLike, BOARD]
Pace = Annotated[float | None, Option("Samples a second with no host.", default=PACE)]
Alone = Annotated[
    bool | None,
    Option("Put the samples on the chip, to learn with no host.", default="if they fit"),
]
Panel = Annotated[bool, Option("Give it switches for the inputs, two teach buttons and two lamps.")]
PredictOnly = Annotated[bool, Option("Fix the model's weights, and do not learn.")]


@public
def estimate(
    data: Data | Job | Design | None,
    board: BoardName,
    *,
    inputs: Inputs = None,
    predict_only: PredictOnly = False,
    progress: Steps | None = None,
    **options: Unpack[Options],
) -> Estimate:
    """Find the area and speed of the perceptron circuit alone on a board's FPGA.

    It is synthesized, placed and routed inside a small wrapper that needs only three pins.
    `progress` is given a line about each step as it starts.
    """
    board = find_board(board)
    open_family(board)
    job = plan_circuit(data, inputs, options, predict_only)
    return estimate_design(circuit_design(job), job.learns, board, progress or (lambda step: None))


@public
def build(
    data: Data | Job | Design | None,
    board: BoardName,
    out: Folder,
    *,
    inputs: Inputs = None,
    predict_only: PredictOnly = False,
    panel: Panel = False,
    baud: Baud = None,
    pace: Pace = None,
    alone: Alone = None,
    force: Force = False,
    progress: Steps | None = None,
    **options: Unpack[Options],
) -> Build:
    """Build the bitstream that programs a board's FPGA, and write it into the folder `out`.

    `progress` is given a line about each step as it starts. `GoalError` is raised if no circuit
    both fits and is fast enough. After any failure, `out` is as it was.
    """
    board = find_board(board)
    tools.require(open_family(board).packer)
    top = fit(plan_circuit(data, inputs, options, predict_only), board, baud, pace, alone, panel)
    folder = OutputFolder(out, force=force, inputs=input_files(data, options))
    return make_bitstream(top, folder, progress or (lambda step: None))
