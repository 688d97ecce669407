"""`export`, which writes a circuit's HDL, its testbench and a README into a folder."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

from perceptron_hdl.bus.registers import Bus
from perceptron_model.design import Design
from perceptron_model.errors import InputError, check_choice, refuse
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim.sources import Language, check_name

from ..boards.catalog import Board, find_board, is_tiny_tapeout
from ..boards.fitting import fit
from ..boards.flow import Steps
from ..exports.block_task import block_task_files
from ..exports.contents import check_export, export_files, python_starter, title_for, write_export
from ..exports.header import NAME, export_command
from ..exports.tiny_tapeout import tiny_tapeout_files
from ..folders import OutputFolder
from ..judge.blocks import BLOCKS, BlockName
from ..learning.planning.circuits import plan_circuit
from ..learning.wording.job import describe_circuit, describe_plan
from ..options import Baud, Data, Folder, Force, Inputs, Option, Options, input_files
from ..signatures import public
from .boards import BOARD, Alone, Pace, Panel, PredictOnly


@public
def export(
    data: Data | Job | Design | None,
    out: Folder,
    *,
    inputs: Inputs = None,
    lang: Annotated[Literal[Language, "python"], Option("Python is for a skeleton.")] = "verilog",
    name: Annotated[str, Option("The name of the top module and its files.")] = NAME,
    skeleton: Annotated[bool, Option("Write an empty module, to fill in by hand.")] = False,
    block: Annotated[BlockName | None, Option("Narrow the skeleton to this block.")] = None,
    predict_only: PredictOnly = False,
    bus: Annotated[Bus | None, Option("Also write it as a peripheral, with a driver in C.")] = None,
    board: Annotated[Board | PathLike | None, BOARD] = None,
    panel: Panel = False,
    baud: Baud = None,
    pace: Pace = None,
    alone: Alone = None,
    force: Force = False,
    progress: Steps | None = None,
    **options: Unpack[Options],
) -> list[Path]:
    """Write a circuit's HDL, testbench and README into the folder `out`, and return their paths.

    The circuit is sized for `data`, a number of `inputs` or a saved `model`, and its start weights
    are built in. With `board`, a further folder holds the top level, its pin constraints and a
    build script. With `board="tiny-tapeout"`, the export is a project for that service.
    `progress` is given lines that say what was read and chosen.
    """
    on_board: dict[str, Any] = {"baud": baud, "pace": pace, "alone": alone}
    shape: dict[str, Any] = {"bus": bus, "lang": lang, "name": name}
    for_fpga = {option for option, value in on_board.items() if value is not None}
    is_chip = is_tiny_tapeout(board)
    check_export(lang, name, bus, skeleton, predict_only)
    if block is not None and (not skeleton or board is not None):
        raise InputError("A `block` is a task to fill in. Give `skeleton`, and no `board`.")
    if lang == "python" and (not skeleton or block or board):
        raise InputError("Python is for a whole `skeleton`. Give that, and no `block` or `board`.")
    if board is None and (for_fpga or panel):
        refuse(for_fpga or ["panel"], "shapes a board's top level. Add `board`.")
    if is_chip:
        others = {"bus": bus, "skeleton": skeleton, "lang": lang != "verilog"}
        refuse(
            for_fpga | {option for option, is_given in others.items() if is_given},
            "cannot go with Tiny Tapeout, whose project is a panel in Verilog.",
        )

    job = plan_circuit(data, inputs, options, predict_only)
    check_name(name, job.design)
    top = None if board is None or is_chip else fit(job, find_board(board), panel=panel, **on_board)
    if progress:
        circuit = describe_circuit(job, top.design if top else None)
        progress("\n".join([*describe_plan(job), circuit]))
    folder = OutputFolder(out, force=force, inputs=input_files(data, options))
    if lang == "python":
        return folder.write({f"{name}.py": python_starter(job)})
    if block is not None:
        check_choice("block", block, list(BLOCKS))
        ports = BLOCKS[block](job.design.unit).ports
        return write_export(folder, *block_task_files(job.design.unit, block, ports, lang, name))
    typed = {"board": board, "panel": panel, **on_board, "predict_only": predict_only, **shape}
    command = export_command(data, inputs=inputs, **options, **typed)
    if is_chip:
        files = tiny_tapeout_files(job, name, title_for(name), command)
    else:
        files = export_files(job, **shape, skeleton=skeleton, top=top, command=command)
    return write_export(folder, name, files)
