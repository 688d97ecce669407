"""Writing a design's HDL, its testbench, a FuseSoC core file and a README to a folder."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from perceptron_hdl.bus.registers import Bus
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim.sources import Language

from ..boards.catalog import Board
from ..exports.request import NAME, Request
from ..exports.writing import write_request
from ..judge.blocks import BlockName
from ..learning.planning.circuits import CircuitPlan
from ..options import Data, Options
from ..signatures import public


@public
def export(
    data: Data | Job | CircuitPlan | None,
    out: PathLike,
    *,
    inputs: int | None = None,
    lang: Language = "verilog",
    name: str = NAME,
    skeleton: bool = False,
    block: BlockName | None = None,
    predict_only: bool = False,
    bus: Bus | None = None,
    board: Board | PathLike | None = None,
    baud: int | None = None,
    pace: float | None = None,
    alone: bool | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> list[Path]:
    """Export the circuit for DATA, or for `inputs` or a model in its place. Returns the files.

    Start weights are built in. `name` is the top module's, and starts those of all other modules
    and files. With `skeleton`, the module is empty, for the user to fill in, and `block` makes it
    that of one block. With `predict_only`, it has the weights of `model` and does not learn. With
    `bus`, another top module makes it a peripheral, with a driver in C. With `board`, a folder
    beside it holds the top level, its constraints and a build script.

    A file in `out` that you made or changed stops the export, unless you give `force`.
    """
    on_board = board, baud, pace, alone
    request = Request(
        data, inputs, options, lang, name, skeleton, predict_only, *on_board, bus, block
    )
    return write_request(request, *request.plan(), out, force=force)
