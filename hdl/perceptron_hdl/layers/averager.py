"""The averaging layer, which sums each weight over time so that its average can be worked out.

The option `--keep average` asks for it.
"""

from __future__ import annotations

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..cores import CORES, KINDS
from ..ports import ResultPort, SamplePort, WeightPort, rewired
from ..wires import (
    Block,
    Wire,
    at_most,
    bit,
    constant,
    copy,
    counter,
    either,
    history,
    like,
    module,
    named,
    split,
    unsigned,
)
from .sums import Sweep, sum_memory, sweep_counter


def snoops(design: Design) -> bool:
    """Return whether the weights can be added to their sums while the core scores the next sample.

    That is called *snooping*, and takes no extra clocks. It needs a core that shows each weight as
    it uses it. With any other core, the weights are read between samples.
    """
    return KINDS[design.core].shows_weights(design.unit)


class Progress:
    """The signals that show how far the core inside the averaging layer has come with a sample.

    Ports:
        beat: How many transfers of the sample's inputs the core has taken.
        scoring: The core has them all, and this layer has yet to see the result.
        learn: That sample is to be learned.
        sums_due: A sample was learned, and the weights have yet to be added to their sums.
    """

    def __init__(self, design: Design) -> None:
        self.beat, self.scoring = counter(design.beats), bit()
        self.learn, self.sums_due = bit(), bit()


@module
def averaging_core(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """A perceptron core that also keeps a running sum of each weight, from which its average
    follows.

    Every weight is added to its sum after each training sample. To read a sum, set the address bit
    just above the weight's index. A load at such an address does nothing.

    Latency: the core's, and after each learning sample a *sweep* that reads w1 ... wn and w0. If
    the core shows its weights as they meet the next sample, the sweep takes them from there, and
    only a load or a read of a sum has to wait for one.
    Reset: the core's, and then one sweep, which zeroes the sums.
    """
    unit, latency = design.unit, KINDS[design.core].read_clocks
    core_sample = rewired(sample, valid=bit(), ready=bit())
    core_weight = rewired(WeightPort(unit), data=weight.data)
    progress, sweep = Progress(design), Sweep(design)

    index, is_sum, exists = like(core_weight.address), bit(), bit()
    total, value = like(weight.value), like(weight.value)
    reads, sum_reads = unsigned(latency), unsigned(latency)  # a bit for each clock of delay
    idle, ignored, open_to_samples, open_to_requests = (bit() for _ in range(4))
    read, read_sum, fetch_sum, must_read, start, arrives = (bit() for _ in range(6))
    snoop_starts, snooped, result_waits = bit(), bit(), bit()
    # Snooped sums can wait for the next sample, unless a request needs them or changes a weight.
    is_snooping = snoops(design)
    # This core would take a sample while a result waits, which could then pass for the sample's.
    runs_ahead = design.core == "pipelined"

    @always_comb
    def status() -> None:
        idle.next = progress.beat == 0 and not (progress.scoring or sweep.running)
        ignored.next = is_sum and weight.write
        result_waits.next = runs_ahead and result.valid and not result.ready
        must_read.next = progress.sums_due and (
            not is_snooping or (weight.valid and (weight.write or is_sum))
        )

    @always_comb
    def admit() -> None:
        open_to_samples.next = progress.beat != 0 or (
            idle and reads == 0 and not (weight.valid or must_read) and not result_waits
        )
        open_to_requests.next = idle and sum_reads == 0 and not must_read

    @always_comb
    def samples() -> None:
        core_sample.valid.next = sample.valid and open_to_samples
        sample.ready.next = core_sample.ready and open_to_samples

    @always_comb
    def requests() -> None:
        # A sum is read beside a read of its weight, so that both kinds take equally long.
        core_weight.valid.next = sweep.asking or (open_to_requests and weight.valid and not ignored)
        core_weight.write.next = weight.write and not sweep.running
        core_weight.address.next = sweep.asked if sweep.running else index

    @always_comb
    def answers() -> None:
        weight.ready.next = open_to_requests and (core_weight.ready or ignored)
        weight.done.next = core_weight.done and not sweep.running
        weight.value.next = total if sum_reads[latency - 1] else value

    @always_comb
    def reading() -> None:
        read.next = weight.valid and weight.ready and not weight.write
        fetch_sum.next = open_to_requests and exists

    @always_comb
    def sweeping() -> None:
        start.next = (must_read and idle and reads == 0) or snoop_starts
        arrives.next = sweep.running and (core_weight.done or snooped)
        read_sum.next = read and is_sum and exists

    counting = sweep_counter(
        clk, reset, start, must_read, core_weight.ready, arrives, sweep, design
    )
    blocks = [
        named("core", CORES[design.core](clk, reset, core_sample, result, core_weight, unit)),
        named("tracker", sample_tracker(clk, reset, sample, result, start, progress, design)),
        named("sweep", counting),
        named("sums", sum_memory(clk, sweep, core_weight.value, fetch_sum, index, total, design)),
        named("address", split(weight.address, (index, is_sum))),
        named("bounds", at_most(index, design.features, exists)),
        named("widen", copy(core_weight.value, value)),
        named("reads", history(clk, reset, read, reads)),
        named("sum_reads", history(clk, reset, read_sum, sum_reads)),
    ]
    if is_snooping:
        snoop = _snoop(clk, reset, sample, progress, sweep, snoop_starts, snooped, design)
        blocks.append(named("", snoop))
    else:
        blocks += [constant(snoop_starts, False), constant(snooped, False)]
    return blocks, status, admit, samples, requests, answers, reading, sweeping


@module
def sample_tracker(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    sweep_starts: Wire,
    progress: Progress,
    design: Design,
) -> Block:
    """The tracker records how far the core has come with a sample, from the first input to the
    result. It tells the averaging layer when to add the weights to their running sums.

    Ports:
        sweep_starts: The weights now begin to be added to their sums.
    """
    last_beat = design.beats - 1

    @always(clk.posedge)
    def follow() -> None:
        if reset:
            progress.beat.next = 0
            progress.scoring.next = False
        elif sample.valid and sample.ready:
            if progress.beat == 0:
                progress.learn.next = sample.learn
            if progress.beat == last_beat:
                progress.beat.next = 0
                progress.scoring.next = True
            else:
                progress.beat.next = progress.beat + 1
        elif result.valid:
            progress.scoring.next = False

    @always(clk.posedge)
    def note() -> None:
        if reset or sweep_starts:
            progress.sums_due.next = False
        elif progress.scoring and result.valid and progress.learn:
            progress.sums_due.next = True

    return follow, note


@block
def _snoop(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    progress: Progress,
    sweep: Sweep,
    starts: Wire,
    arrives: Wire,
    design: Design,
) -> Block:
    """This block signals when the core puts out each weight while scoring a sample. The weight can
    then be added to its running sum without a separate read.
    """
    # One weight comes with each input, and the bias a clock after the last.
    last_beat, latency = design.beats - 1, KINDS[design.core].read_clocks
    beat_passes, bias_passes, passes, passed = bit(), bit(), bit(), unsigned(latency)

    @always_comb
    def watch() -> None:
        starts.next = sample.valid and sample.ready and progress.sums_due
        beat_passes.next = sample.valid and sample.ready and (progress.sums_due or sweep.running)
        arrives.next = passed[latency - 1]

    @always(clk.posedge)
    def bias_follows() -> None:
        bias_passes.next = beat_passes and progress.beat == last_beat and not reset

    delay = named("passed", history(clk, reset, passes, passed))
    return watch, bias_follows, either(beat_passes, bias_passes, passes), delay
