"""The trainer, a circuit that teaches the perceptron from samples in ROM, with no computer."""

from __future__ import annotations

from dataclasses import dataclass

from myhdl import always, intbv

from perceptron_model.errors import InputError

from .checks import holds
from .ports import ResultPort, SamplePort
from .protocol import COUNTER_BITS
from .wires import (
    Block,
    Wire,
    bit,
    constant,
    copy,
    counter,
    field,
    join,
    module,
    named,
    rom,
    unsigned,
)


@dataclass(frozen=True)
class TrainingSet:
    """The training samples, as the on-chip trainer's ROM holds them.

    `beats` has the words to put on the port `sample_data`, one sample's after another's. `targets`
    has each sample's class.
    """

    beats: tuple[int, ...]
    targets: tuple[int, ...]


class Counters:
    """The signals that show how far the trainer has come. Both counts wrap.

    Ports:
        passes: The finished passes, including one that needed no correction; or a panel's lessons.
        corrections: The corrections in all passes.
        converged: A pass needed no correction.
    """

    def __init__(self) -> None:
        self.passes, self.corrections = unsigned(COUNTER_BITS), unsigned(COUNTER_BITS)
        self.converged = bit()


def _check_fits(training_set: TrainingSet, sample: SamplePort) -> None:
    """Check that a training set has samples, all of one length, and that their inputs and classes
    fit the signals of `sample`.
    """
    beats, targets = training_set.beats, training_set.targets
    if not targets or not beats or len(beats) % len(targets):
        raise InputError("A TrainingSet needs at least one sample, and as many beats for each.")
    for name, words in (("data", beats), ("target", targets)):
        for word in (min(words), max(words)):
            if not holds(getattr(sample, name), word):
                raise InputError(
                    f"The signal sample.{name} cannot hold the TrainingSet's {word}. Make the "
                    "TrainingSet and the ports for the same Design."
                )


@module
def trainer(
    clk: Wire,
    reset: Wire,
    go: Wire,
    busy: Wire,
    sample: SamplePort,
    result: ResultPort,
    counters: Counters,
    training_set: TrainingSet,
) -> Block:
    """The trainer presents a training set again and again, until a pass needs no correction.

    Ports:
        go: Start a sample, unless `busy`.
        busy: High from a sample's start until its result is counted.
    Latency: two clocks for each transfer of inputs, plus the perceptron's own latency.
    Reset: back to the first pass.
    """
    _check_fits(training_set, sample)
    samples, units = len(training_set.targets), len(result.corrected)
    beats = len(training_set.beats) // samples
    last_sample, last_beat = samples - 1, beats - 1
    address, number, beat = counter(samples * beats), counter(samples), counter(beats)
    target, corrected = unsigned(len(sample.target)), unsigned(units)
    fetching, erred = bit(), bit()

    @always(clk.posedge)
    def present() -> None:
        fetching.next = False
        if reset:
            busy.next = False
            sample.valid.next = False
            address.next = 0
            number.next = 0
            beat.next = 0
        elif not busy:
            busy.next = go and not counters.converged
            fetching.next = go and not counters.converged
        elif fetching:
            sample.valid.next = True
        elif sample.valid:
            if sample.ready:
                sample.valid.next = False
                address.next = address + 1
                if beat == last_beat:
                    beat.next = 0
                else:
                    beat.next = beat + 1
                    fetching.next = True
        elif result.valid:
            busy.next = False
            if number == last_sample:
                number.next = 0
                address.next = 0
            else:
                number.next = number + 1

    @always(clk.posedge)
    def count() -> None:
        # Each response unit that was corrected counts as one correction.
        made = intbv(0)[COUNTER_BITS:]
        for unit in range(units):
            if corrected[unit]:
                made[:] = made + 1
        if reset:
            counters.passes.next = 0
            counters.corrections.next = 0
            counters.converged.next = False
            erred.next = False
        elif busy and result.valid:
            counters.corrections.next = counters.corrections + made
            if number == last_sample:
                counters.passes.next = counters.passes + 1
                counters.converged.next = not erred and corrected == 0
                erred.next = False
            else:
                erred.next = erred or corrected != 0

    return (
        named("inputs", rom(clk, fetching, address, sample.data, training_set.beats)),
        named("classes", rom(clk, fetching, number, target, training_set.targets)),
        named("class_out", field(target, 0, len(target), sample.target)),
        named("learns", constant(sample.learn, True)),
        named("flags", join((result.corrected,), corrected)),
        copy(busy, result.ready),
        present,
        count,
    )
