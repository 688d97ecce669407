"""What a user asks of an export."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, get_args

from perceptron_hdl.bus.registers import Bus
from perceptron_model.errors import InputError, check_choice, keyword
from perceptron_model.files import PathLike
from perceptron_sim.sources import Language, bus_module, check_name

from ..boards.catalog import Board, find_board
from ..boards.fitting import Top, fit
from ..judge.blocks import BlockName
from ..learning.planning.circuits import CircuitPlan, plan_circuit
from ..learning.planning.predictor import plan_predictor
from ..options import Options

NAME = "perceptron"
OWN_ENDINGS = "_tb", "_board", *(bus_module("", bus) for bus in get_args(Bus))


@dataclass(frozen=True)
class Request:
    """The arguments of `export`, as they were given."""

    data: Any
    inputs: int | None
    options: Options
    lang: Language
    name: str
    skeleton: bool
    predict_only: bool
    board: Board | PathLike | None
    baud: int | None
    pace: float | None
    alone: bool | None
    bus: Bus | None = None
    block: BlockName | None = None

    def __post_init__(self) -> None:
        check_choice("lang", self.lang, get_args(Language))
        if self.bus is not None:
            check_choice("bus", self.bus, get_args(Bus))
        if self.block is not None and (not self.skeleton or self.board is not None):
            raise InputError("A `block` is a task to fill in. Give `skeleton`, and no `board`.")
        if self.bus and self.skeleton:
            raise InputError(
                "A `bus` needs more of its circuit than a `skeleton`'s testbench asks for. "
                "Leave out one of the two."
            )
        if self.board is None and (self.baud, self.pace, self.alone) != (None, None, None):
            raise InputError("`baud`, `pace` and `alone` shape a board's top level. Add `board`.")
        if self.predict_only and self.skeleton:
            raise InputError("A `skeleton` is of a circuit that learns. Leave out `predict_only`.")
        if self.predict_only and self.board is not None:
            raise InputError(
                "A board's link loads weights and learns, so `board` cannot go with "
                "`predict_only`. With `model` alone, the board wakes up with the model's weights."
            )
        if self.name.lower().endswith(OWN_ENDINGS):
            raise InputError(
                f"{keyword('name', self.name)} ends as an export's testbench, board or bus does, "
                "so its files could meet another's. "
                f"Let it end in none of {', '.join(OWN_ENDINGS)}."
            )

    def plan(self) -> tuple[CircuitPlan, Top | None]:
        """The circuit and, with a board, the top level around it."""
        board = None if self.board is None else find_board(self.board)
        planner = plan_predictor if self.predict_only else plan_circuit
        plan = planner(self.data, self.inputs, self.options)
        check_name(self.name, plan.design)
        if board is None:
            return plan, None
        return plan, fit(plan, board, baud=self.baud, pace=self.pace, alone=self.alone)
