"""Each class's part of a result, and the one judge that all classes share."""

from __future__ import annotations

from myhdl import always, always_comb

from perceptron_model.design import Design

from ...decision import decision
from ...ports import SamplePort
from ...wires import Block, Wire, bit, constant, copy, discard, flag, like, module, named
from .control import Turn
from .pipeline import Stages


@module
def class_tally(
    clk: Wire,
    stages: Stages,
    turn: Turn,
    fetched: Wire,
    word2: Wire,
    score: Wire,
    corrected: Wire,
    overflow: Wire,
    number: int,
    design: Design,
) -> Block:
    """The score and flags of class NUMBER. Its bias is here too, so that 2**k units fill a RAM.

    Ports:
        fetched: The word from the RAM.
        word2: That word, or the bias in its place ({design.weight_format}).
        score: The sum of the weights so far ({design.score_format}).
        corrected: The class's weights were corrected.
        overflow: One of them left its range.
    """
    bias, term, side_by_side = like(word2), like(score), bit()

    @always_comb
    def choose() -> None:
        word2.next = bias if stages.bias2 else fetched

    @always(clk.posedge)
    def hold_bias() -> None:
        if stages.write4 and stages.bias4 and stages.unit4 == number:
            bias.next = stages.weight4

    @always(clk.posedge)
    def tally() -> None:
        if turn.between:
            score.next = 0
            corrected.next = False
            overflow.next = False
        elif stages.score2:
            if side_by_side or stages.unit2 == number:
                score.next = score + term
        elif turn.correcting or stages.overflow4:
            corrected.next = corrected or (turn.correcting and turn.unit == number)
            overflow.next = overflow or (stages.overflow4 and stages.unit4 == number)

    all_at_once = constant(side_by_side, design.memory == "block")
    return all_at_once, choose, named("term", copy(word2, term)), hold_bias, tally


@module
def class_judge(
    clk: Wire,
    sample: SamplePort,
    turn: Turn,
    learn: Wire,
    mistake: Wire,
    prediction: Wire,
    design: Design,
) -> Block:
    """Decides on one class at a time, and keeps the highest score so far; of equals, the first.

    So one comparison stands between two registers, where a tree of them would slow the clock.

    Ports:
        learn: The sample under way is to be learned.
        mistake: The class that is being judged must be corrected.
        prediction: The class that the scores give, once all have been judged.
    """
    target, is_target = like(sample.target), bit()
    score, highest, above_zero, wrong = like(turn.score), like(turn.score), bit(), bit()

    @always(clk.posedge)
    def first_beat() -> None:
        if turn.between:
            learn.next = sample.learn
            target.next = sample.target

    @always_comb
    def match() -> None:
        is_target.next = target == turn.unit

    @always(clk.posedge)
    def select() -> None:
        if turn.selecting:
            score.next = turn.score
            turn.positive.next = learn and is_target

    @always_comb
    def judge() -> None:
        mistake.next = learn and wrong

    @always(clk.posedge)
    def keep_highest() -> None:
        if turn.judging and (turn.unit == 0 or score > highest):
            highest.next = score
            prediction.next = turn.unit

    if design.responses > 1:
        classes = [match, keep_highest, named("sign", discard(above_zero))]
    else:
        classes = [
            copy(target, is_target),
            flag(clk, turn.between, turn.judging, above_zero, prediction),
        ]
    deciding = decision(score, turn.positive, above_zero, wrong, design.unit)
    return first_beat, select, named("decision", deciding), judge, *classes
