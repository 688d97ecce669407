"""The sparse layer's control, which chooses the weight to fetch on each clock, and what for."""

from __future__ import annotations

from myhdl import Signal, always, always_comb, block, concat, enum

from perceptron_model.design import Design

from ...ports import ResultPort, WeightPort
from ...wires import (
    Block,
    Wire,
    at_most,
    bit,
    constant,
    counter,
    discard,
    field,
    like,
    module,
    named,
    ram,
    signed,
    unsigned,
)
from .picker import ActiveRows
from .pipeline import AccessStages, WeightAccess

Task = enum("T_CLEAR", "T_SCORE", "T_SELECT", "T_JUDGE", "T_CORRECT", "T_FINISH", "T_OFFER")


class ClassTurn:
    """The signals that describe the class which the sparse layer is checking for a mistake.

    Once a sample is scored, the classes are checked one at a time, and corrected if need be.

    Ports:
        between: No sample, result or load is under way.
        unit: The class's number.
        score: Its score ({design.score_format}).
        selecting: The score is complete, and the judge takes it.
        judging: The judge has decided.
        positive: The sample is of this class.
        correcting: The class's weights are being corrected.
        learn: The sample under way is to be learned.
        mistake: The class that is being judged must be corrected.
    """

    def __init__(self, design: Design) -> None:
        self.between, self.unit = bit(), counter(design.responses)
        self.score, self.learn, self.mistake = signed(design.score_format.bits), bit(), bit()
        self.selecting, self.judging, self.positive, self.correcting = (bit() for _ in range(4))


@module
def sparse_control(
    clk: Wire,
    reset: Wire,
    result: ResultPort,
    weight: WeightPort,
    rows: ActiveRows,
    stages: AccessStages,
    turn: ClassTurn,
    access: WeightAccess,
    design: Design,
) -> Block:
    """The control chooses the weight to fetch on each clock. While a sample is scored, it lists the
    inputs that are on. It goes through that list again for each class that must be corrected.
    """
    last_unit, last_place = design.responses - 1, design.features
    row_bits = len(rows.row)
    task, place = Signal(Task.T_CLEAR), counter(design.features + 1)
    entry, listed = unsigned(row_bits + 1), unsigned(row_bits + 1)
    asked, exists = WeightAccess(design), bit()  # where the requested weight is
    idle, last_turn, lists, recalls, rested, class_done = (bit() for _ in range(6))
    # A single port has one word for one class at a time, and cannot fetch while it stores.
    side_by_side = design.memory == "block"
    streams_loads = not design.average  # with sums, a load must wait for the one before it

    @always_comb
    def status() -> None:
        idle.next = task == Task.T_SCORE and rows.first
        last_turn.next = turn.unit == last_unit
        turn.selecting.next = task == Task.T_SELECT and not (stages.scoring or stages.storing)
        turn.judging.next = task == Task.T_JUDGE
        turn.correcting.next = task == Task.T_CORRECT
        result.valid.next = task == Task.T_OFFER
        entry.next = concat(rows.bias, rows.row)

    @always_comb
    def admit() -> None:
        turn.between.next = idle and not stages.storing
        rows.admits.next = not rows.first or (idle and not (stages.storing or weight.valid))
        weight.ready.next = (idle or result.valid) and (
            not stages.storing or (weight.write and streams_loads)
        )
        rows.ready.next = side_by_side or last_turn
        access.correct.next = turn.correcting and (side_by_side or rested)

    @always_comb
    def transfers() -> None:
        lists.next = rows.valid and rows.ready
        recalls.next = turn.judging or (access.correct and not listed[row_bits])
        class_done.next = (turn.judging and not turn.mistake) or (
            access.correct and listed[row_bits]
        )
        access.score.next = rows.valid
        access.read.next = weight.valid and weight.ready and not weight.write
        access.load.next = task == Task.T_CLEAR or (
            weight.valid and weight.ready and weight.write and exists
        )

    @always_comb
    def address() -> None:
        access.unit.next = turn.unit
        access.blank.next = False
        access.data.next = 0
        if task == Task.T_CLEAR:
            access.bias.next = place == last_place
            access.row.next = 0
            if place != last_place:
                access.row.next = place[row_bits:]
            access.blank.next = True
        elif turn.correcting:
            access.bias.next = listed[row_bits]
            access.row.next = listed[row_bits:]
        elif rows.valid:
            access.bias.next = rows.bias
            access.row.next = rows.row
        else:
            access.unit.next = asked.unit
            access.bias.next = asked.bias
            access.row.next = asked.row
            access.blank.next = not exists
            if weight.write:
                access.data.next = weight.data

    @always(clk.posedge)
    def count_up() -> None:
        rested.next = not access.correct
        if reset or class_done or (lists and rows.bias):
            place.next = 0
        elif task == Task.T_CLEAR and place == last_place:
            place.next = 0
        elif task == Task.T_CLEAR or lists or recalls:
            place.next = place + 1

        if reset or lists:
            turn.unit.next = 0
        elif class_done or rows.valid or (task == Task.T_CLEAR and place == last_place):
            if last_turn:
                turn.unit.next = 0
            else:
                turn.unit.next = turn.unit + 1

    @always(clk.posedge)
    def sequence() -> None:
        if reset:
            task.next = Task.T_CLEAR
        elif task == Task.T_CLEAR and place == last_place and last_turn:
            task.next = Task.T_SCORE
        elif lists and rows.bias:
            task.next = Task.T_SELECT
        elif turn.selecting:
            task.next = Task.T_JUDGE
        elif class_done and last_turn:
            task.next = Task.T_FINISH
        elif class_done:
            task.next = Task.T_SELECT
        elif turn.judging:
            task.next = Task.T_CORRECT
        elif task == Task.T_FINISH and not stages.storing:
            task.next = Task.T_OFFER
        elif result.valid and result.ready:
            task.next = Task.T_SCORE

    row_list = ram(clk, lists, place, entry, recalls, place, listed, design.features + 1)
    request = _locate(weight, asked, exists, access.of_sum, design)
    blocks = named("list", row_list), named("request", request)
    return status, admit, transfers, address, count_up, sequence, blocks


@block
def _locate(
    weight: WeightPort, asked: WeightAccess, exists: Wire, is_sum: Wire, design: Design
) -> Block:
    """A weight's address is split into a class and a row of RAM. `exists` is low if there is no
    such weight, or if the request would load a sum.
    """
    row_bits, has_bias = len(asked.row), not design.no_bias
    index, from_zero = unsigned(design.index_bits), unsigned(design.index_bits)
    number, has_index, has_unit = like(asked.unit), bit(), bit()

    @always_comb
    def check() -> None:
        exists.next = (
            has_index and has_unit and (has_bias or index != 0) and not (is_sum and weight.write)
        )
        asked.bias.next = index == 0
        from_zero.next = index - 1

    @always_comb
    def locate() -> None:
        asked.unit.next = 0
        asked.row.next = 0
        if has_unit:
            asked.unit.next = number
        if has_index and not asked.bias:
            asked.row.next = from_zero[row_bits:]

    above, several = design.index_bits + design.average, design.responses > 1
    blocks = [
        named("index", field(weight.address, 0, design.index_bits, index)),
        field(weight.address, above - 1, 1, is_sum) if design.average else constant(is_sum, False),
        field(weight.address, above, len(number), number) if several else constant(number, 0),
        named("weights", at_most(index, design.features, has_index)),
        named("units", at_most(number, design.responses - 1, has_unit)),
    ]
    return blocks, check, locate, named("top_bit", discard(from_zero))
