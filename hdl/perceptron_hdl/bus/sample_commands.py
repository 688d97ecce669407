"""The commands for samples and their scores."""

from __future__ import annotations

from myhdl import always, always_comb, block

from ..ports import ResultPort, SamplePort
from ..wires import (
    Block,
    Wire,
    bit,
    copy,
    field,
    like,
    module,
    named,
    signed,
)
from .control import Control
from .registers import Command, RegisterMap
from .words import in_range

LEARN, PREDICT, READ_SCORE = Command.LEARN.value, Command.PREDICT.value, Command.READ_SCORE.value


class Samples:
    """How the commands for samples stand.

    Ports:
        known: The command is a right one for a sample or a score.
        start: The inputs are to go to the machine.
        busy: A sample is under way, or a score is being read.
        arrived: The sample's result is on the machine's port from this clock on.
        has_result: The machine's port holds the last sample's result.
        no_score: A score is asked for, and there is no result.
        scored: `score` answers a command.
        score: A response unit's score.
    """

    def __init__(self, registers: RegisterMap) -> None:
        self.known, self.start, self.busy, self.arrived = bit(), bit(), bit(), bit()
        self.has_result, self.no_score, self.scored = bit(), bit(), bit()
        self.score = signed(registers.design.score_format.bits)


@block
def sample_command(command: Wire, number: Wire, right: Wire, registers: RegisterMap) -> Block:
    """A sample is to be predicted, or else learned as a class that there is."""
    learns, last_class, exists = registers.learns, max(registers.design.responses - 1, 1), bit()

    @always_comb
    def check() -> None:
        right.next = command == PREDICT or (learns and command == LEARN and exists)

    return named("class", in_range(number, last_class, exists)) if learns else [], check


@module
def sample_commands(
    clk: Wire,
    reset: Wire,
    control: Control,
    sample: SamplePort,
    result: ResultPort,
    samples: Samples,
    registers: RegisterMap,
) -> Block:
    """LEARN, PREDICT and READ_SCORE. A result stays in the machine until the next sample starts."""
    design, learns = registers.design, registers.learns
    last_unit, has_units = design.responses - 1, design.responses > 1
    is_sample, is_score, unit_exists, waiting = bit(), bit(), bit(), bit()
    number = like(sample.target)

    @always_comb
    def decode() -> None:
        is_score.next = control.command == READ_SCORE and unit_exists

    @always_comb
    def tell() -> None:
        samples.known.next = is_sample or is_score
        samples.busy.next = samples.start or waiting or samples.scored
        samples.arrived.next = waiting and result.valid
        samples.no_score.next = control.written and is_score and not samples.has_result
        result.ready.next = samples.start

    @always(clk.posedge)
    def step() -> None:
        if reset:
            samples.start.next = False
            waiting.next = False
            samples.has_result.next = False
            samples.scored.next = False
        else:
            samples.start.next = control.written and is_sample
            waiting.next = samples.start or (waiting and not result.valid)
            if samples.arrived:
                samples.has_result.next = True
            elif control.written and (control.command == LEARN or control.command == PREDICT):
                samples.has_result.next = False
            samples.scored.next = control.written and is_score and samples.has_result

    @always(clk.posedge)
    def describe() -> None:
        if control.written and is_sample:
            sample.learn.next = control.command == LEARN
            sample.target.next = number

    blocks = [named("", sample_command(control.command, control.number, is_sample, registers))]
    blocks += [named("unit", in_range(control.number, last_unit, unit_exists)), decode, tell, step]
    if learns or has_units:
        blocks.append(field(control.number, 0, len(number), number))
    if learns:
        blocks.append(describe)
    if not has_units:
        return blocks, copy(result.score, samples.score)
    return blocks, named("", _unit_score(clk, control, is_score, number, result, samples.score))


@block
def _unit_score(
    clk: Wire, control: Control, is_score: Wire, number: Wire, result: ResultPort, score: Wire
) -> Block:
    """The score of the unit that READ_SCORE named."""
    bits = len(score)
    scores = [like(score) for _ in range(len(result.score) // bits)]

    @always(clk.posedge)
    def pick() -> None:
        if control.written and is_score:
            score.next = scores[number]

    return [field(result.score, k * bits, bits, scores[k], True) for k in range(len(scores))], pick
