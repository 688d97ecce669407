"""The serial core, whose weights circle in one shift register, a bit per clock.

           ┌────────────┐     ┌────────────┐     ┌───────┐
sample ───▶│ input ring ├────▶│ multiplier ├────▶│ adder │◀──▶ score ──▶ decision
           └────────────┘     └─────▲──────┘     └─▲───┬─┘
                             weight │ or rate      │   │ weight ± step
                              ┌─────┴──────────────┴───▼─┐
          weight requests ◀──▶│       weight ring        │
                              └──────────────────────────┘
"""

from __future__ import annotations

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design

from ..adders import step_shape
from ..checks import check_ports, design_for
from ..decision import decision
from ..ports import ResultPort, SamplePort, WeightPort
from ..score_unit import input_lane
from ..wires import (
    Block,
    Wire,
    bit,
    constant,
    copy,
    flag,
    gated,
    like,
    module,
    named,
    register,
    signed,
    unsigned,
)
from .serial_control import SerialControl, serial_sequencer
from .serial_datapath import Ring, input_ring, serial_adder, serial_multiplier, weight_ring
from .serial_timer import WordTime, word_clocks, word_timer


def clocks_per_sample(design: Design) -> int:
    """Return the most clocks that the serial core takes for a sample.

    The weights circle in a shift register. They go round once to score the sample and, after a
    mistake, once more to be corrected.
    """
    return 2 * (design.inputs + 1) * (word_clocks(design) + 1) + 3


def clocks_per_sweep(design: Design) -> int:
    """Return the most clocks that reading all of the serial core's weights takes.

    The weights circle in a shift register. They may go round once until the bias is at the front,
    and then go round once more to be read.
    """
    return 2 * (design.inputs + 1) * (word_clocks(design) + 2)


@module
def serial_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """The serial core is the smallest perceptron: it works a bit at a time, with adders only.

    Its weights circle in a shift register, the *ring*. One weight takes a *word time* to pass the
    adder, which is about as many clocks as the score has bits. Scoring a sample takes a word time
    for each of w1 ... wn and then w0. A correction takes as long again. The inputs arrive one at a
    time.

    Latency: a load or read waits until its weight is at the head of the ring, so those in address
    order take a word time each. A read is answered one clock after it is taken.
    Reset: one clock; the weights become zero.
    """
    design = design_for("serial", design)
    check_ports(sample, result, weight, design)
    word, control, ring = WordTime(design), SerialControl(design), Ring(design)
    x, operand, partial = (signed(design.operand_bits) for _ in range(3))
    rate, score_bits = unsigned(word.clock.max), len(result.score)
    weight_bit, weight_sign, factor_bit, product_bit, augend_bit = (bit() for _ in range(5))
    sum_bit, negative, sticky, prediction, mistake, exists = (bit() for _ in range(6))

    @always_comb
    def sign_extend() -> None:
        weight_bit.next = ring.head[0] if word.shifting else weight_sign

    @always(clk.posedge)
    def keep_sign() -> None:
        weight_sign.next = word.busy and weight_bit

    @always_comb
    def route() -> None:
        # To score: score + weight * x. To correct: weight + rate * x, or weight - rate * x.
        factor_bit.next = rate[word.clock] if control.updating else weight_bit
        augend_bit.next = weight_bit if control.updating else result.score[0]

    @always(clk.posedge)
    def accumulate() -> None:
        if control.clear:
            result.score.next = 0
        elif control.scoring and word.in_score:
            result.score.next = concat(sum_bit, result.score[score_bits:1]).signed()

    sequencer = serial_sequencer(
        clk, reset, sample, result, weight, word, mistake, sticky, exists, control, design
    )
    weights = weight_ring(
        clk, reset, word, control, weight.data, sum_bit, sticky, negative, ring, design
    )
    multiplier = serial_multiplier(
        clk, word.busy, factor_bit, operand, control.is_bias, partial, product_bit, design
    )
    adder = serial_adder(
        clk, word, control, augend_bit, product_bit, sum_bit, negative, sticky, design
    )
    # With no margin, the decision asks only whether the score is below, at or above zero.
    sign_decides = set(design.thresholds) <= {0, 1}
    judged = signed(2) if sign_decides else result.score
    predicted = flag(clk, control.clear, control.decide, prediction, result.prediction)
    blocks: list[Block] = [
        named("sequencer", sequencer),
        named("timer", word_timer(clk, reset, control.start, word, design)),
        named("input", input_lane(sample.data, 0, x, design)),
        named("inputs", input_ring(clk, control, x, operand, design)),
        named("weights", weights),
        constant(rate, step_shape(design).factor),
        named("multiplier", multiplier),
        named("adder", adder),
        named("", _short_score(result.score, sticky, judged)) if sign_decides else [],
        named("decision", decision(judged, control.target, prediction, mistake, design)),
        named("prediction", predicted),
        named("", _answer(clk, exists, ring.head, weight.value, design)),
    ]
    return blocks, sign_extend, keep_sign, route, accumulate


@block
def _short_score(score: Wire, nonzero: Wire, short: Wire) -> Block:
    """The score is cut down to two bits, which say whether it is negative, zero or positive.

    `nonzero` comes from the adder, which notes any 1 as the score's bits pass. That saves testing
    all bits at once.
    """
    sign = len(score) - 1

    @always_comb
    def shorten() -> None:
        short.next = concat(score[sign], nonzero).signed()

    return shorten


@block
def _answer(clk: Wire, exists: Wire, head: Wire, value: Wire, design: Design) -> Block:
    """A read of a weight is answered from the front of the shift register that holds the weights.
    An address with no weight gives 0.
    """
    if design.inputs + 1 == 1 << design.index_bits:
        return copy(head, value)
    existed = like(exists)
    return register(clk, exists, existed), gated(existed, head, value)
