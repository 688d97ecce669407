"""A testbench's *vectors*: the steps to play on a circuit's ports, and the answers to expect.

The answers come from the bit-exact model, which does the circuit's arithmetic in software.
"""

from __future__ import annotations

import random
from itertools import chain, cycle

import numpy as np

from perceptron_hdl.cores import clocks_per_sweep
from perceptron_hdl.cores.pipelined_queue import queue_depth
from perceptron_hdl.latency import Latencies, latencies
from perceptron_hdl.machine import clocks_per_sample
from perceptron_hdl.ports import Port, port_list
from perceptron_model.design import Design
from perceptron_model.formats import Array, Format, pack
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Answers
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import Training

from ..ports import steps
from ..ports.beats import beats
from ..ports.steps import Action, Offer, Step
from .corners import Corner, corners, raw_samples

MOST_RUN_SAMPLES, MOST_RUN_WORK = 1_000, 100_000
"""A testbench plays at most this many samples of the data, and this many clocks times lanes.

That keeps it small and quick. The corner cases that follow are what catches most faults.
"""
STALLS = 0, 70, 180
"""The vectors take turns at stalling never, sometimes and mostly: in so many clocks of 256."""


class BaseVectors:
    """The base class of a circuit's tests: actions on its ports, and the answers it must give.

    As each action is added, a software model works out the expected answer.
    """

    # A strict test is for our own circuit. It also checks its timing, and every rule of the ports.
    learns, strict = True, False

    def __init__(
        self, design: Design, ports: list[Port], latencies: Latencies, seed: int = 0
    ) -> None:
        self.design, self.ports, self.latencies = design, ports, latencies
        self.steps: list[Step] = []
        self.results: list[tuple[int, ...]] = []  # the answers to samples
        self.values: list[int] = []  # the answers to reads of weights
        # How many of the first samples come from the real data, and whether none were left out.
        self.run_samples, self.run_is_whole = 0, True
        self._model, self._random = FixedModel(design), random.Random(seed)
        self._reset_weights = np.array(design.weights_after_reset)
        # A simulator's work for one clock grows with the number of multipliers.
        self._lanes = design.responses * design.unit.beat_inputs
        # An odd count, so that a moment which is tried twice meets two different offers.
        self._offers = cycle([*Offer, Offer.BEAT])

    def _set_stalls(self, stalls: int) -> None:
        """Add a step that waits for all answers, and sets how often the circuit is kept waiting.

        From then on, the test pauses at random in `stalls` of every 256 clocks.
        """
        self.steps.append((Action.SET_STALLS, stalls, 0))

    def _start(self, weights: Array, stalls: int = 0) -> None:
        """Add steps that wait for all answers, reset the circuit, and load `weights`.

        A single row of weights is used for every class.
        """
        weights = np.broadcast_to(weights, self.design.shape)
        self._set_stalls(stalls)
        self._model.load(weights)
        self.steps += steps.reset()
        self.steps += steps.loads(self.design, *steps.changed_from_reset(self.design, weights))

    def _random_value(self, form: Format) -> int:
        """Return a random fixed-point integer in this format, as likely to have few bits
        as many.
        """
        size = self._random.getrandbits(self._random.randint(1, form.bits))
        return form.limit(self._random.choice((size, -size)))

    def _random_sample(self) -> Samples:
        """Make one sample with random inputs and a random target."""
        design = self.design
        inputs = [self._random_value(design.input_format) for _ in range(design.inputs)]
        return raw_samples(design, [inputs], [self._random.randrange(max(2, design.responses))])

    def _beats(self, samples: Samples, index: int, learn: bool) -> list[Step]:
        """Return the test steps that send the sample at `index` to the circuit.

        Bits that the circuit should ignore get wrong values, to catch a circuit that uses them.
        """
        design, target = self.design, int(samples.targets[index])
        inputs = design.port_words(samples.x[index]).tolist()
        # The padding after the last input is -1. Target and learn are right only in the first beat.
        inputs += [-1] * (-len(inputs) % design.beat_inputs)
        other = (target + 1) % max(2, design.responses)
        actions = [Action.BEAT] * (design.beats - 1) + [Action.LAST_BEAT]
        flags = [2 * target + learn] + [2 * other + (not learn)] * (design.beats - 1)
        return list(zip(actions, flags, beats(design, inputs), strict=True))

    def _lost_beats(self, sample: Samples) -> list[Step]:
        """Return the steps of a sample that a reset will cut off, so that no result is due."""
        return [(Action.LOST_BEAT, flags, word) for _, flags, word in self._beats(sample, 0, True)]

    def _present(self, samples: Samples, index: int, learn: bool) -> Answers:
        """Add one sample with its expected result, and return the model's answer."""
        answers = self._model.present(samples, np.array([index]), learn=learn)
        self.steps += self._beats(samples, index, learn)
        score = pack(answers.scores[0], self.design.score_format.bits)
        flags = pack(answers.corrected[0], 1), pack(answers.overflow[0], 1)
        prediction = int(self.design.predictions(answers.scores)[0])
        self.results.append((score, prediction, *flags) if self.learns else (score, prediction))
        return answers

    def _reset_after(self, lost: list[Step], idle_clocks: int) -> None:
        """Add the steps `lost`, a reset that interrupts them, and a sample to check the reset
        worked.
        """
        self._set_stalls(0)
        self.steps += lost + steps.reset(idle_clocks, next(self._offers))
        self._model.load(self._reset_weights)
        self._present(self._random_sample(), 0, learn=self.learns)

    def _reset_in_mid_sample(self, more: int) -> None:
        """Add tests that reset the circuit halfway through a sample's inputs, after the last of
        them, and while its result is offered.

        Up to `more` further tests reset it at random clocks between the last two moments.
        """
        self._reset_after(self._lost_beats(self._random_sample())[: self.design.beats // 2], 0)
        offered = max(self.latencies.sample, self.latencies.result) - self.design.beats + 3
        between = self._random.sample(range(1, offered), min(more, offered - 1))
        for idle_clocks in (0, *between, offered):
            self._reset_after(self._lost_beats(self._random_sample()), idle_clocks)

    def _burst_length(self) -> int:
        """Return how many samples in a row fill the circuit's result queue, or 0 without one."""
        # This assumes that the test stalls at the rate `WAITING_STALLS`. A sample then enters about
        # every two clocks, and a result leaves every three.
        overlaps = self.latencies.result > self.latencies.sample
        return 8 * queue_depth(self.latencies.result) if overlaps else 0


class Vectors(BaseVectors):
    """The basic test of a circuit that learns: training on real data, corner cases, and resets."""

    def __init__(self, design: Design, job: Job | None = None, seed: int = 0) -> None:
        super().__init__(design, port_list(design), latencies(design), seed)
        if job:
            self._add_run(job)
        self._add_corners(seed)
        self._set_stalls(0)

    def _load(self, unit: int, index: int, value: int) -> None:
        """Add a load of one weight, and change it in the model too."""
        weights, sums = self._model.read(), self._model.read(sums=True)
        weights[unit, index] = value
        self._model.load(weights)
        self._model.load_sums(sums)
        self.steps += steps.loads(self.design, [self.design.address(unit, index)], [value])

    def _read(self, unit: int, indices: slice = slice(None), *, sums: bool = False) -> None:
        """Add test steps that read the weights of class `unit`, and note the values to expect.

        With `sums`, they read the weights' running sums, which are kept for averaging.
        """
        design = self.design
        row = list(enumerate(self._model.read(sums=sums)[unit].tolist()))[indices]
        self.steps += steps.reads(design.address(unit, j, sums=sums) for j, _ in row)
        self.values += [pack([value], design.value_bits) for _, value in row]

    def _read_all(self) -> None:
        """Add test steps that read every weight, and any running sums kept for averaging."""
        for sums in (False, True) if self.design.average else (False,):
            for unit in range(self.design.responses):
                self._read(unit, sums=sums)

    def _add_run(self, job: Job) -> None:
        """Add the start of training on the real data, with the weights read after every
        correction.
        """
        design, clocks = self.design, 0
        self._start(job.raw_start())
        batches = Training(job, FixedModel(design))
        for index in chain.from_iterable(batch.order for batch in batches):
            if self.run_samples == MOST_RUN_SAMPLES or clocks * self._lanes > MOST_RUN_WORK:
                self.run_is_whole = False
                return
            answers = self._present(job.samples, index, learn=True)
            for unit in np.flatnonzero(answers.corrected).tolist():
                self._read(unit)
            self.run_samples += 1
            clocks += clocks_per_sample(design) + len(answers.weights) * clocks_per_sweep(design)

    def _add_corners(self, seed: int) -> None:
        """Add every corner case, each with pauses at another rate, and then resets in
        mid-sample.
        """
        for number, corner in enumerate(corners(self.design, seed)):
            self._add_corner(corner, STALLS[(number + seed) % len(STALLS)])
        self._reset_in_mid_sample(more=1)
        self._read_all()

    def _add_corner(self, corner: Corner, stalls: int) -> None:
        """Add the steps of one corner case.

        Most samples follow each other with no read between, to catch a circuit that scores a sample
        before the last correction has taken effect.
        """
        design = self.design
        self._start(corner.weights, stalls)
        for index in range(len(corner.samples)):
            self._present(corner.samples, index, learn=index % 4 != 2)
            if design.average and index % 5 == 4:  # a read must not disturb the sums that are due
                self._read(0, slice(1))
        # A load straight after a correction must win, and a load past the end must do nothing.
        self._present(corner.samples, 0, learn=True)
        first = 1 if design.no_bias else 0  # a design without a bias may treat its load as it likes
        for j in (first, design.features):
            self._load(design.responses - 1, j, -1)
        if design.features + 1 < 1 << design.index_bits:
            self.steps.append((Action.LOAD, design.features + 1, 1))
        self._read_all()
