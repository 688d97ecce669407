"""The circuits that carry out the commands which a processor writes to the register CONTROL."""

from __future__ import annotations

from myhdl import always, always_comb, block

from ..ports import ResultPort, SamplePort, WeightPort
from ..wires import (
    Block,
    Wire,
    bit,
    copy,
    field,
    join,
    like,
    module,
    named,
    signed,
    split,
    unsigned,
)
from .registers import CLASS, COMMAND, INDEX, BusCommand, RegisterMap
from .words import in_range

# A process can use only plain integers.
LEARN, PREDICT, READ_SCORE = (
    int(BusCommand.LEARN),
    int(BusCommand.PREDICT),
    int(BusCommand.READ_SCORE),
)
READ_WEIGHT, READ_SUM = int(BusCommand.READ_WEIGHT), int(BusCommand.READ_SUM)
LOAD_WEIGHT = int(BusCommand.LOAD_WEIGHT)
CLEAR_COUNTS, RESET_COMMAND = int(BusCommand.CLEAR_COUNTS), int(BusCommand.RESET)


class ControlWrite:
    """The signals of a write to the register CONTROL, taken apart into its fields.

    Ports:
        written: CONTROL is written at this edge.
        command: Its field COMMAND.
        number: Its field CLASS.
        index: Its field INDEX.
    """

    def __init__(self, written: Wire) -> None:
        self.written, self.command = written, unsigned(COMMAND.bits)
        self.number, self.index = unsigned(CLASS.bits), unsigned(INDEX.bits)


@module
def clearing_commands(
    clk: Wire, reset: Wire, control: ControlWrite, known: Wire, restart: Wire, clear: Wire
) -> Block:
    """This block carries out a processor's commands CLEAR_COUNTS and RESET, a clock after each is
    written.

    Ports:
        known: The command is one of the two.
        restart: Resets the perceptron, and the commands that are under way.
        clear: Sets the counts to 0.
    """
    resetting, clearing = bit(), bit()

    @always(clk.posedge)
    def decode() -> None:
        resetting.next = control.written and control.command == RESET_COMMAND and not reset
        clearing.next = control.written and control.command == CLEAR_COUNTS and not reset

    @always_comb
    def tell() -> None:
        known.next = control.command == RESET_COMMAND or control.command == CLEAR_COUNTS
        restart.next = reset or resetting
        clear.next = reset or resetting or clearing

    return decode, tell


class SampleState:
    """The signals that show the progress of the commands LEARN, PREDICT and READ_SCORE.

    Ports:
        known: The command is a valid LEARN, PREDICT or READ_SCORE.
        start: The inputs are to go to the perceptron.
        busy: A sample is under way, or a score is being read.
        arrived: The sample's result is on the perceptron's port from this clock on.
        has_result: The perceptron's port holds the last sample's result.
        no_score: A score is asked for, and there is no result.
        scored: `score` answers a command.
        score: One class's score.
    """

    def __init__(self, registers: RegisterMap) -> None:
        self.known, self.start, self.busy, self.arrived = bit(), bit(), bit(), bit()
        self.has_result, self.no_score, self.scored = bit(), bit(), bit()
        self.score = signed(registers.design.score_format.bits)


@block
def sample_command(command: Wire, number: Wire, right: Wire, registers: RegisterMap) -> Block:
    """A check that a command is valid for a sample: PREDICT, or LEARN with a class that exists."""
    learns, last_class, exists = registers.learns, max(registers.design.responses - 1, 1), bit()

    @always_comb
    def check() -> None:
        right.next = command == PREDICT or (learns and command == LEARN and exists)

    if not learns:
        return check
    return named("class", in_range(number, last_class, exists)), check


@module
def sample_commands(
    clk: Wire,
    reset: Wire,
    control: ControlWrite,
    sample: SamplePort,
    result: ResultPort,
    samples: SampleState,
    registers: RegisterMap,
) -> Block:
    """This block carries out a processor's commands LEARN, PREDICT and READ_SCORE.

    A result stays on the perceptron's result port until the next sample starts.
    """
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
    clk: Wire, control: ControlWrite, is_score: Wire, number: Wire, result: ResultPort, score: Wire
) -> Block:
    """A register takes the score of the class that a READ_SCORE command asks for."""
    scores = [like(score) for _ in range(len(result.score) // len(score))]

    @always(clk.posedge)
    def pick() -> None:
        if control.written and is_score:
            score.next = scores[number]

    return split(result.score, tuple(scores)), pick


@module
def weight_commands(
    clk: Wire,
    reset: Wire,
    control: ControlWrite,
    weight: WeightPort,
    known: Wire,
    busy: Wire,
    registers: RegisterMap,
) -> Block:
    """This block turns READ_WEIGHT, READ_SUM and LOAD_WEIGHT into requests on the weight port.

    Ports:
        known: The command is a valid one of these three.
        busy: The request has yet to be taken, or a read to be answered.
    """
    design = registers.design
    last_unit, has_sums = design.responses - 1, design.average
    index, is_sum, unit = unsigned(design.index_bits), bit(), unsigned(design.class_bits)
    address, is_request, unit_exists, index_exists = like(weight.address), bit(), bit(), bit()

    @always_comb
    def decode() -> None:
        is_request.next = (
            control.command == READ_WEIGHT
            or control.command == LOAD_WEIGHT
            or (has_sums and control.command == READ_SUM)
        )
        if has_sums:
            is_sum.next = control.command == READ_SUM

    @always_comb
    def check() -> None:
        known.next = is_request and unit_exists and index_exists

    @always(clk.posedge)
    def request() -> None:
        if reset:
            busy.next = False
            weight.valid.next = False
            weight.write.next = False
            weight.address.next = 0
        elif control.written and known:
            busy.next = True
            weight.valid.next = True
            weight.write.next = control.command == LOAD_WEIGHT
            weight.address.next = address
        elif weight.valid and weight.ready:
            busy.next = not weight.write
            weight.valid.next = False
        elif weight.done:
            busy.next = False

    blocks = [
        named("unit", in_range(control.number, last_unit, unit_exists)),
        named("index", in_range(control.index, design.features, index_exists)),
        field(control.index, 0, len(index), index),
    ]
    address_parts = [index, is_sum] if has_sums else [index]
    if last_unit:
        blocks.append(field(control.number, 0, len(unit), unit))
        address_parts.append(unit)
    return blocks, decode, check, join(tuple(address_parts), address), request


@module
def value_register(
    clk: Wire,
    reset: Wire,
    control: ControlWrite,
    samples: SampleState,
    weight: WeightPort,
    value: Wire,
    has_value: Wire,
    registers: RegisterMap,
) -> Block:
    """The register VALUE holds the weight, sum or score that the last command read. It is written
    all at once, so its 32-bit words always belong to one number.

    Ports:
        value: The register VALUE.
        has_value: It answers the last command.
    """
    has_weights, has_scores = registers.learns, not registers.streams

    @always(clk.posedge)
    def hold() -> None:
        if reset:
            value.next = 0
            has_value.next = False
        elif control.written:
            has_value.next = False
        elif has_weights and weight.done:
            value.next = weight.value * 1
            has_value.next = True
        elif has_scores and samples.scored:
            value.next = samples.score * 1
            has_value.next = True

    return hold
