"""Wide sums of the weights, for `--keep average`, around any core."""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..conversion.marks import no_rw_check
from ..cores import CORES, KINDS
from ..ports import ResultPort, SamplePort, WeightPort, rewired
from ..wires import Block, Wire, at_most, bit, constant, copy, counter, field, like, named, unsigned


def snoops(design: Design) -> bool:
    """Whether the weights are summed as they pass to score the next sample, in no extra time."""
    return KINDS[design.core].shows_weights(design.unit)


@block
def averaging_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """A core whose weights are each added to a sum after every sample that it learns from.

    Ports: those of `ports.py`. The address bit above the index reads a weight's sum; loads there
    do nothing. The sums are in block RAM, `design.value_bits` wide.
    Latency: the core's, and after each learning sample a sweep that reads w1 ... wn and w0. Where
    the layer `snoops`, only a load or a read of a sum has to wait for one.
    Reset: the core's, and then one sweep, which zeroes the sums.
    """
    unit, last, beats = design.unit, design.features, design.beats
    latency, index_bits = KINDS[design.core].read_clocks, design.index_bits
    inner_sample = rewired(sample, valid=bit(), ready=bit())
    inner = rewired(WeightPort(unit), data=weight.data)

    sums = [like(weight.value) for _ in range(last + 1)]
    index, asked, answered, adding_at, fetch_at = (like(inner.address) for _ in range(5))
    fetched, value, addend = like(weight.value), like(weight.value), like(weight.value)
    beat = counter(beats)
    # These have a bit for each clock of delay.
    reads, sum_reads, snooped = (unsigned(latency) for _ in range(3))
    awaiting, learn, pending, sweeping, asking, adding, clearing = (bit() for _ in range(7))
    is_sum, exists, between, open_to_samples, open_to_requests = (bit() for _ in range(5))
    ignored, held_up, quiet, fetch, arrives, snooping, snooping_bias = (bit() for _ in range(7))

    @always_comb
    def status() -> None:
        between.next = beat == 0 and sum_reads == 0 and not (awaiting or sweeping)
        quiet.next = beat == 0 and reads == 0 and not (awaiting or sweeping)
        ignored.next = is_sum and weight.write
        arrives.next = sweeping and (inner.done or snooped[latency - 1])

    @always_comb
    def admit() -> None:
        open_to_samples.next = beat != 0 or (quiet and not (weight.valid or held_up))
        open_to_requests.next = between and not held_up
        inner.write.next = weight.write and not sweeping
        inner.address.next = asked if sweeping else index

    @always_comb
    def pass_on() -> None:
        inner_sample.valid.next = sample.valid and open_to_samples
        sample.ready.next = inner_sample.ready and open_to_samples
        inner.valid.next = asking or (open_to_requests and weight.valid and not ignored)
        weight.ready.next = open_to_requests and (inner.ready or ignored)
        weight.done.next = inner.done and not sweeping
        weight.value.next = fetched if sum_reads[latency - 1] else value
        fetch.next = sweeping or (between and exists)
        fetch_at.next = answered if sweeping else index

    @always_comb
    def snoop() -> None:
        held_up.next = pending and weight.valid and (weight.write or is_sum)
        snooping.next = sample.valid and sample.ready and (pending or sweeping)

    @always(clk.posedge)
    def follow_samples() -> None:
        if reset:
            beat.next = 0
            awaiting.next = False
        elif sample.valid and sample.ready:
            if beat == 0:
                learn.next = sample.learn
            if beat == beats - 1:
                beat.next = 0
                awaiting.next = True
            else:
                beat.next = beat + 1
        elif result.valid:
            awaiting.next = False

    @always(clk.posedge)
    def follow_reads() -> None:
        # A sum is read beside a read of its weight, so that both kinds take equally long.
        reads.next = reads << 1
        sum_reads.next = sum_reads << 1
        if weight.valid and weight.ready and not weight.write:
            reads.next = (reads << 1) | 1
            if is_sum and exists:
                sum_reads.next = 1
        # A beat's weight shows on `inner.value` as a read's would, and the bias a clock later.
        snooping_bias.next = snooping and beat == beats - 1
        snooped.next = snooped << 1
        if snooping or snooping_bias:
            snooped.next = (snooped << 1) | 1
        if reset:
            reads.next = 0
            sum_reads.next = 0
            snooped.next = 0
            snooping_bias.next = False

    @always(clk.posedge)
    def sweep() -> None:
        adding.next = arrives
        adding_at.next = answered
        addend.next = value
        if asking and inner.ready:
            asking.next = asked != 0
            if asked == last:
                asked.next = 0
            else:
                asked.next = asked + 1
        if arrives:
            if answered == last:
                answered.next = 0
            else:
                answered.next = answered + 1
        if adding and adding_at == 0:
            sweeping.next = False
            clearing.next = False
        if awaiting and result.valid and learn:
            pending.next = True
        if reset or (held_up and quiet) or (snooping and pending):
            pending.next = False
            sweeping.next = True
            asking.next = reset or held_up
            asked.next = 1
            answered.next = 1
        if reset:
            clearing.next = True
            adding.next = False

    @always(clk.posedge)
    def ram() -> None:
        if adding:
            if clearing:
                sums[adding_at].next = 0
            else:
                sums[adding_at].next = fetched + addend
        if fetch:
            fetched.next = sums[fetch_at]

    return (
        named("core", CORES[design.core](clk, reset, inner_sample, result, inner, unit)),
        named("index", field(weight.address, 0, index_bits, index)),
        named("bank", field(weight.address, index_bits, 1, is_sum)),
        named("bounds", at_most(index, last, exists)),
        named("widen", copy(inner.value, value)),
        *(status, admit, pass_on, follow_samples, follow_reads, sweep, ram, no_rw_check(sums)),
        snoop if snoops(design) else (copy(pending, held_up), constant(snooping, False)),
    )
