"""The serial link's state machine, which carries out a computer's requests on the perceptron."""

from __future__ import annotations

from myhdl import Signal, always, always_comb, concat

from perceptron_model.design import Design

from ...ports import ResultPort, SamplePort, WeightPort
from ...protocol import Command, Greeting
from ...trainer import Counters
from ...wires import Block, Wire, bit, counter, field, join, module, named, unsigned
from .fields import State, collector, field_length, longest_field, reply_bits, tail_bits
from .uart import LinkStream

OPEN, COUNTERS, READ, PREDICT, RESET, LOAD, LEARN, TRAIN = map(int, Command)


class Arbitration:
    """The signals by which the serial link and the on-chip trainer take turns at the perceptron.

    A request is carried out only while `free` is high.

    Ports:
        free: The trainer has no sample under way.
        active: The link has a request, and has not yet answered it.
        clear: Reset the perceptron.
        hosted: A host has changed the perceptron. It stays high.
    """

    def __init__(self) -> None:
        self.free, self.active, self.clear, self.hosted = bit(), bit(), bit(), bit()


@module
def commands(
    clk: Wire,
    reset: Wire,
    heard: LinkStream,
    said: LinkStream,
    finished: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    control: Arbitration,
    counters: Counters,
    design: Design,
    greeting: Greeting,
) -> Block:
    """A state machine carries out the host's requests on the perceptron's ports. It reads each
    request from `heard` and writes the reply to `said`, one bit at a time.

    Ports:
        heard.last, said.last: This bit ends its byte.
        finished: The request and its reply are complete.
    Reset: every request is refused until the host sends the command OPEN.
    """
    hello, learns = bytes(greeting), greeting.identity.learns
    weight_bits, value_bits = design.weight_format.bits, design.value_bits
    index_bits, features, last_beat = design.index_bits, design.features, design.beats - 1
    top_address, top_weight = design.address_bits - 1, weight_bits - 1
    unit_mask = (1 << (index_bits + design.average)) - 1  # the address bits within one unit
    padding = design.beat_bits - tail_bits(design)

    state = Signal(State.S_IDLE)
    index, final = (counter(longest_field(design, hello) + 1) for _ in range(2))
    number, command, count, expected, target = (unsigned(8) for _ in range(5))
    beat, code, value = counter(design.beats), unsigned(7), unsigned(value_bits)
    corrected, unread = unsigned(design.responses), unsigned(design.responses)
    opened, known, refused, in_tail, pads, moves, ends = (bit() for _ in range(7))
    for_target, for_inputs, input_bit, value_bit = (bit() for _ in range(4))

    @always_comb
    def ports() -> None:
        heard.ready.next = (
            state == State.S_HEAD
            or state == State.S_TARGET
            or state == State.S_INPUTS
            or state == State.S_ADDRESS
            or state == State.S_DATA
        )
        # Beats follow each other with no padding, and only a sample's last ends on a byte.
        heard.last.next = index == final and (state != State.S_INPUTS or in_tail)
        said.last.next = index == final
        finished.next = state == State.S_FINISH and said.ready
        sample.valid.next = state == State.S_OFFER
        sample.learn.next = command >= LEARN
        result.ready.next = state == State.S_TAKE
        weight.valid.next = state == State.S_REQUEST
        weight.write.next = command == LOAD
        weight.data.next = value[weight_bits:].signed()
        control.active.next = state != State.S_IDLE
        code.next = command[7:]
        # A circuit that only predicts has no weight port, and nothing to reset.
        known.next = command <= TRAIN and (learns or command == COUNTERS or command == PREDICT)
        value_bit.next = value[0]

    @always_comb
    def movement() -> None:
        moves.next = (
            (heard.valid and heard.ready) or (said.valid and said.ready) or state == State.S_PADDING
        )
        for_target.next = state == State.S_TARGET and heard.valid
        for_inputs.next = (state == State.S_INPUTS and heard.valid) or state == State.S_PADDING
        input_bit.next = heard.data and state == State.S_INPUTS
        in_tail.next = beat == last_beat

    @always_comb
    def ending() -> None:
        ends.next = moves and index == final
        pads.next = in_tail and padding != 0

    @always(clk.posedge)
    def registers() -> None:
        if ends or reset:
            index.next = 0
        elif moves:
            index.next = index + 1

        if state == State.S_HEAD and heard.valid:
            count.next = concat(heard.data, count[8:1])
            command.next = concat(count[0], command[8:1])
            number.next = concat(command[0], number[8:1])
        elif state == State.S_NEXT:
            count.next = count - 1

        if state == State.S_NEXT:
            beat.next = 0
        elif state == State.S_OFFER and sample.ready:
            beat.next = beat + 1

        if state == State.S_ANSWER:
            value.next = weight.value[value_bits:]
        elif moves:
            value.next = value >> 1
            if state == State.S_DATA:
                value.next[top_weight] = heard.data

        if state == State.S_TAKE:
            weight.address.next = 0
            unread.next = corrected
        elif state == State.S_ADDRESS and heard.valid:
            weight.address.next = weight.address >> 1
            weight.address.next[top_address] = heard.data
        elif state == State.S_UNIT and not unread[0]:
            weight.address.next = (weight.address | unit_mask) + 1
            unread.next = unread >> 1
        elif state == State.S_WEIGHT and ends:
            if weight.address[index_bits:] == features:
                unread.next[0] = False
            else:
                weight.address.next = weight.address + 1

    @always(clk.posedge)
    def admission() -> None:
        """Accept a request only if it is the command OPEN or has the next sequence number, so that
        a request which is sent twice is carried out once.
        """
        control.clear.next = False
        if reset:
            opened.next = False
            control.hosted.next = False
        elif state == State.S_JUDGE and control.free:
            refused.next = True
            if command == OPEN or (opened and number == expected and known):
                refused.next = False
                opened.next = True
                expected.next = number + 1
                control.clear.next = command == RESET
                control.hosted.next = control.hosted or command >= RESET

    @always(clk.posedge)
    def sequence() -> None:
        if reset:
            state.next = State.S_IDLE
        elif state == State.S_IDLE:
            if heard.valid:
                state.next = State.S_HEAD
        elif state == State.S_JUDGE:
            if control.free:
                state.next = State.S_ECHO
        elif state == State.S_NEXT:
            if count == 0:
                state.next = State.S_FINISH
            elif command == READ or command == LOAD:
                state.next = State.S_ADDRESS
            else:
                state.next = State.S_TARGET
        elif state == State.S_FINISH:
            if said.ready:
                state.next = State.S_IDLE
        elif state == State.S_OFFER:
            if sample.ready and in_tail:
                state.next = State.S_RESULT
            elif sample.ready:
                state.next = State.S_INPUTS
        elif state == State.S_TAKE:
            state.next = State.S_UNIT
        elif state == State.S_UNIT:
            if unread == 0 or command[0]:  # of the commands that learn, TRAIN is the odd one
                state.next = State.S_NEXT
            elif unread[0]:
                state.next = State.S_REQUEST
        elif state == State.S_REQUEST:
            if weight.ready and command == LOAD:
                state.next = State.S_NEXT
            elif weight.ready:
                state.next = State.S_ANSWER
        elif state == State.S_ANSWER:
            if weight.done and command == READ:
                state.next = State.S_VALUE
            elif weight.done:
                state.next = State.S_WEIGHT
        elif ends:  # every other state lasts as long as its field
            if state == State.S_HEAD:
                state.next = State.S_JUDGE
            elif state == State.S_ECHO:
                if refused or command == RESET:
                    state.next = State.S_FINISH
                elif command == OPEN:
                    state.next = State.S_GREETING
                elif command == COUNTERS:
                    state.next = State.S_COUNTERS
                else:
                    state.next = State.S_NEXT
            elif state == State.S_TARGET:
                state.next = State.S_INPUTS
            elif state == State.S_INPUTS and pads:
                state.next = State.S_PADDING
            elif state == State.S_INPUTS or state == State.S_PADDING:
                state.next = State.S_OFFER
            elif state == State.S_RESULT:
                state.next = State.S_TAKE
            elif state == State.S_ADDRESS and command == LOAD:
                state.next = State.S_DATA
            elif state == State.S_ADDRESS or state == State.S_DATA:
                state.next = State.S_REQUEST
            elif state == State.S_WEIGHT:
                state.next = State.S_UNIT
            elif state == State.S_VALUE:
                state.next = State.S_NEXT
            else:
                state.next = State.S_FINISH

    echo = number, code, refused
    reply = reply_bits(clk, state, index, echo, result, counters, value_bit, said, hello)
    blocks = [
        named("length", field_length(state, in_tail, final, design, hello)),
        named("reply", reply),
        named("class_in", collector(clk, for_target, heard.data, target)),
        named("class_out", field(target, 0, design.class_bits, sample.target)),
        named("inputs", collector(clk, for_inputs, input_bit, sample.data)),
        named("flags", join((result.corrected,), corrected)),
    ]
    return blocks, ports, movement, ending, registers, admission, sequence
