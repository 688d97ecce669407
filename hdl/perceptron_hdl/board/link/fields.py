"""Circuits that read and send the fields of the serial link's messages, a bit at a time.

A *field* is one value in a request or a reply, such as a command or a weight. Its lowest bit goes
first. Each state of the link's state machine handles at most one field. The states are:

    Every request   HEAD reads its number, command and count. JUDGE accepts or refuses it, and ECHO
                    begins the reply. GREETING or COUNTERS may follow. NEXT begins each item of the
                    request, and FINISH ends the reply.
    A sample        TARGET and INPUTS are read, PADDING fills a short beat, and OFFER gives each
                    beat (one transfer of inputs) to the perceptron. RESULT is sent, and TAKE frees
                    the perceptron. UNIT looks for each corrected class, whose weights are read and
                    sent in WEIGHT.
    A weight        ADDRESS and, for a load, DATA are read. REQUEST asks the perceptron, ANSWER
                    waits for a read, and VALUE sends it.
"""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always, always_comb, block, enum

from perceptron_model.design import Design

from ... import protocol
from ...ports import ResultPort
from ...trainer import Counters
from ...wires import Block, Wire, bit, constant, join, like, named, unsigned
from .uart import LinkStream

# fmt: off
State = enum(
    "S_IDLE", "S_HEAD", "S_JUDGE", "S_ECHO", "S_GREETING", "S_COUNTERS", "S_NEXT", "S_FINISH",
    "S_TARGET", "S_INPUTS", "S_PADDING", "S_OFFER", "S_RESULT", "S_TAKE", "S_UNIT",
    "S_ADDRESS", "S_DATA", "S_REQUEST", "S_ANSWER", "S_WEIGHT", "S_VALUE",
)
# fmt: on
HEAD_BITS, ECHO_BITS, COUNTERS_BITS = 24, 16, 2 * protocol.COUNTER_BITS + 1


def tail_bits(design: Design) -> int:
    """Return how many bits of a sample's last transfer (beat) hold inputs, and not padding."""
    return design.sample_bits - (design.beats - 1) * design.beat_bits


def longest_field(design: Design, greeting: bytes) -> int:
    """Return the number of bits in the longest field of any request or reply."""
    result_bits = sum(protocol.result_widths(design))
    return max(design.beat_bits, design.value_bits, result_bits, 8 * len(greeting))


@block
def collector(clk: Wire, enable: Wire, source: Wire, word: Wire) -> Block:
    """A shift register collects a word from its bits, which arrive lowest first."""
    top = len(word) - 1

    @always(clk.posedge)
    def shift() -> None:
        if enable:
            word.next = word >> 1
            word.next[top] = source

    return shift


@block
def selector(parts: Sequence[Wire], index: Wire, out: Wire) -> Block:
    """A multiplexer picks bit `index` of a word that is made by joining several signals.

    The first of `parts` gives the lowest bits. `index` may have more bits than it needs.
    """
    used = sum(map(len, parts))
    index_bits = used.bit_length()
    spare, bus = unsigned((1 << index_bits) - used), unsigned(1 << index_bits)

    @always_comb
    def pick() -> None:
        out.next = bus[index[index_bits:]]

    return named("zeros", constant(spare, 0)), named("all", join((*parts, spare), bus)), pick


@block
def field_length(state: Wire, in_tail: Wire, final: Wire, design: Design, greeting: bytes) -> Block:
    """A lookup table says how many bits of a message the serial link reads or sends in each state.
    `final` is that number minus 1.
    """
    head, echo, counters = HEAD_BITS - 1, ECHO_BITS - 1, COUNTERS_BITS - 1
    hello, result = 8 * len(greeting) - 1, sum(protocol.result_widths(design)) - 1
    beat, tail = design.beat_bits - 1, tail_bits(design) - 1
    padding, address = max(0, beat - tail - 1), design.address_bits - 1
    weight, value = design.weight_format.bits - 1, design.value_bits - 1

    @always_comb
    def choose() -> None:
        if state == State.S_HEAD:
            final.next = head
        elif state == State.S_ECHO:
            final.next = echo
        elif state == State.S_GREETING:
            final.next = hello
        elif state == State.S_COUNTERS:
            final.next = counters
        elif state == State.S_TARGET:
            final.next = 7
        elif state == State.S_INPUTS:
            if in_tail:
                final.next = tail
            else:
                final.next = beat
        elif state == State.S_PADDING:
            final.next = padding
        elif state == State.S_RESULT:
            final.next = result
        elif state == State.S_ADDRESS:
            final.next = address
        elif state == State.S_VALUE:
            final.next = value
        else:
            final.next = weight

    return choose


@block
def reply_bits(
    clk: Wire,
    state: Wire,
    index: Wire,
    echo: Sequence[Wire],
    result: ResultPort,
    counters: Counters,
    value_bit: Wire,
    said: LinkStream,
    greeting: bytes,
) -> Block:
    """Multiplexers pick the next bit of the reply: bit `index` of the field that is sent in
    `state`.
    """
    hello = unsigned(8 * len(greeting))
    of_echo, of_greeting, of_counters, of_result = bit(), bit(), bit(), bit()
    prediction, settled = like(result.prediction), bit()

    @always(clk.posedge)
    def rest() -> None:
        """Register the predicted class before it is sent, as computing it takes most of a clock."""
        prediction.next = result.prediction
        settled.next = result.valid

    @always_comb
    def choose() -> None:
        said.valid.next = True
        said.data.next = value_bit
        if state == State.S_ECHO:
            said.data.next = of_echo
        elif state == State.S_GREETING:
            said.data.next = of_greeting
        elif state == State.S_COUNTERS:
            said.data.next = of_counters
        elif state == State.S_RESULT:
            said.valid.next = settled
            said.data.next = of_result
        else:
            said.valid.next = state == State.S_WEIGHT or state == State.S_VALUE

    answer = prediction, result.corrected, result.overflow, result.score
    counts = counters.passes, counters.corrections, counters.converged
    blocks = [
        named("identity", constant(hello, int.from_bytes(greeting, "little"))),
        named("echo", selector(echo, index, of_echo)),
        named("greeting", selector((hello,), index, of_greeting)),
        named("counts", selector(counts, index, of_counters)),
        named("answer", selector(answer, index, of_result)),
    ]
    return blocks, rest, choose
