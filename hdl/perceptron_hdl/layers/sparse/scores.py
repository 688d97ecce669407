"""The sparse layer's circuits that add up each class's score, and decide which classes to
correct.
"""

from __future__ import annotations

from myhdl import always, always_comb

from perceptron_model.design import Design

from ...decision import decision
from ...ports import SamplePort
from ...wires import (
    Block,
    Wire,
    bit,
    both,
    copy,
    discard,
    flag,
    like,
    module,
    named,
    signed,
)
from .control import ClassTurn
from .pipeline import AccessStages


class ClassTally:
    """The signals that hold one class's score for a sample, and say whether it was corrected.

    Ports:
        word2: The word from the RAM, or the bias in its place ({design.weight_format}).
        score: The sum of the weights so far ({design.score_format}).
        corrected: The class's weights were corrected.
        overflow: One of them left its range.
    """

    def __init__(self, design: Design) -> None:
        self.word2, self.score = signed(design.weight_format.bits), signed(design.score_format.bits)
        self.corrected, self.overflow = bit(), bit()


@module
def class_tally(
    clk: Wire,
    stages: AccessStages,
    turn: ClassTurn,
    fetched: Wire,
    tally: ClassTally,
    number: int,
    design: Design,
) -> Block:
    """A tally adds up the score of class NUMBER, and notes whether its weights were corrected or
    overflowed.

    It also holds the class's bias, so that 2**k inputs need only 2**k words of RAM.

    Ports:
        fetched: The word from the RAM.
    """
    score, corrected, overflow = tally.score, tally.corrected, tally.overflow
    bias, term, side_by_side = like(fetched), like(score), design.memory == "block"

    @always_comb
    def choose() -> None:
        tally.word2.next = bias if stages.bias2 else fetched

    @always(clk.posedge)
    def hold_bias() -> None:
        if stages.write4 and stages.bias4 and stages.unit4 == number:
            bias.next = stages.weight4

    @always(clk.posedge)
    def add_up() -> None:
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

    return choose, named("term", copy(tally.word2, term)), hold_bias, add_up


@module
def class_judge(
    clk: Wire, sample: SamplePort, turn: ClassTurn, prediction: Wire, design: Design
) -> Block:
    """The judge takes the classes' scores one at a time, and decides whether each is a mistake. It
    also predicts the class with the highest score, or the first of several that tie.

    Taking turns needs one comparison per clock. Comparing all at once would slow the clock.

    Ports:
        prediction: The class that the scores give, once all have been judged.
    """
    target, is_target = like(sample.target), bit()
    score, highest, above_zero, wrong = like(turn.score), like(turn.score), bit(), bit()

    @always(clk.posedge)
    def first_beat() -> None:
        if turn.between:
            turn.learn.next = sample.learn
            target.next = sample.target

    @always_comb
    def match() -> None:
        is_target.next = target == turn.unit

    @always(clk.posedge)
    def select() -> None:
        if turn.selecting:
            score.next = turn.score
            turn.positive.next = turn.learn and is_target

    @always(clk.posedge)
    def keep_highest() -> None:
        if turn.judging and (turn.unit == 0 or score > highest):
            highest.next = score
            prediction.next = turn.unit

    if design.responses > 1:
        classes = [match, keep_highest, named("sign", discard(above_zero))]
    else:
        predicted = flag(clk, turn.between, turn.judging, above_zero, prediction)
        classes = [copy(target, is_target), predicted]
    deciding = decision(score, turn.positive, above_zero, wrong, design.unit)
    judge = both(turn.learn, wrong, turn.mistake)
    return first_beat, select, named("decision", deciding), judge, classes
