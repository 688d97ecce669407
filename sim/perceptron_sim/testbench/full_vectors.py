"""The thorough test of an exported circuit that learns: its steps and their expected answers.

benchmarks/faults.py shows why each kind of step is needed.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from perceptron_model.design import Design
from perceptron_model.training.job import Job

from ..ports import steps
from ..ports.steps import WAITING_STALLS, Action, Step
from .corners import raw_samples, weights_and_inputs
from .vectors import STALLS, Vectors

MOST_SAMPLES, MOST_WORK = 240, 20_000
"""Each kind of added vector has at most this many samples, and this many clocks times lanes."""
MOST_READ_CLOCKS = 4


class FullVectors(Vectors):
    """The thorough test of a circuit that learns, as actions on its ports and expected answers.

    To training and corner cases it adds loads and reads in any order, and a reset at every moment.
    """

    def __init__(self, design: Design, job: Job | None = None, *, strict: bool) -> None:
        # `strict` adds three demands. A load or read must be served while a result waits. A read
        # past the last weight must give 0. A prediction must ignore an unknown target.
        self.strict = strict
        super().__init__(design, job)
        # Loading every weight afresh can cost more than the sample that follows.
        clocks = self.latencies.sample + design.features * self.latencies.load
        affordable = min(MOST_SAMPLES, MOST_WORK // (clocks * self._lanes))
        self._add_single_bit_scores(affordable // 3)
        if not design.plugboard:  # whose units' answers cannot be chosen, only the picture
            self._add_edges_of_range(affordable // 3)
        self._add_random_traffic(max(4, affordable))
        self._add_resets(max(4, affordable))
        if self.latencies.replay:
            self._add_full_pipeline()
        self._set_stalls(0)

    def _random_weight(self) -> tuple[int, int]:
        """Return a random weight as (class, index). It is never the bias of a design that
        has none.
        """
        unit = self._random.randrange(self.design.responses)
        return unit, self._random.randint(int(self.design.no_bias), self.design.features)

    def _add_single_bit_scores(self, most: int) -> None:
        """Add samples whose score has only one bit set, to catch a test for zero that
        misses a bit.
        """
        for place in range(min(most, self.design.score_format.bits - 1)):
            weights, inputs = weights_and_inputs(self.design, 1 << place)
            self._start(weights)
            for target in (1, 0):
                self._present(raw_samples(self.design, [inputs], [target]), 0, learn=True)

    def _add_edges_of_range(self, count: int) -> None:
        """Add tests whose correction takes a weight just to the end of its range, or one past."""
        design, inputs, form = self.design, self.design.input_format, self.design.weight_format
        widest = max(inputs.low, inputs.high, key=abs)
        for number in range(count):
            (_, index), y, past = self._random_weight(), self._random.choice((1, -1)), number % 2
            x = [design.bias_input] + [widest] * design.inputs
            if index:
                x[index] = inputs.limit(self._random.randint(inputs.low, inputs.high))
            # The other weights vote against the target as hard as they can, to make it a mistake.
            weights = [form.low if y * xj > 0 else form.high for xj in x]
            step = y * design.step(x[index])
            end = form.high + past if step > 0 else form.low - past
            weights[index] = form.limit(end - step)
            weights[0] *= design.rule.bias_input
            self._start(np.array(weights))
            self._present(raw_samples(design, [x[1:]], [int(y > 0)]), 0, learn=True)
            self._read(0, slice(index, index + 1))

    def _add_random_traffic(self, samples: int) -> None:
        """Add samples, loads and reads in any order, with and without stalls."""
        for number in range(samples):
            if number % 20 == 0:
                self._set_stalls(STALLS[number // 20 % len(STALLS)])
            holds = self.strict and number % 4 == 1
            if holds:
                self.steps.append((Action.HOLD_RESULT, 1, 0))
            self._present(self._random_sample(), 0, learn=self._random.random() < 0.8)
            for _ in range(self._random.randrange(4) + holds):
                self._add_random_request()
            if holds:
                self.steps.append((Action.HOLD_RESULT, 0, 0))
        self._read_all()

    def _add_random_request(self) -> None:
        """Add a load, a read, or a request for an address that has no weight."""
        design, (unit, index) = self.design, self._random_weight()
        kind = self._random.choice(["load", "read", "read", "past the end"])
        value = self._random_value(design.weight_format)
        if kind == "load":
            self._load(unit, index, value)
        elif kind == "read":
            sums = design.average and self._random.random() < 0.5
            self._read(unit, slice(index, index + 1), sums=sums)
        elif unused := self._unused_addresses(unit, index):
            address = self._random.choice(unused)
            self.steps += steps.loads(design, [address], [value])
            if self.strict:
                self.steps += steps.reads([address])
                self.values.append(0)

    def _unused_addresses(self, unit: int, index: int) -> list[int]:
        """List addresses that hold no weight, for a test of bad addresses.

        An address names a class and a weight. Some pair the class `unit` with a weight that does
        not exist. The others pair the weight `index` with a class that does not exist.
        """
        design = self.design
        indices = range(design.features + 1, 1 << design.index_bits)
        units = range(design.responses, 1 << (design.responses - 1).bit_length())
        past_weights = [design.address(unit, j) for j in (*indices[:1], *indices[-1:])]
        return past_weights + [design.address(k, index) for k in units]

    def _add_full_pipeline(self) -> None:
        """Add tests for the pipelined core: fill its queue of results, and reset it at each clock
        while it scores samples again after a correction.
        """
        for stalls in (WAITING_STALLS, 0):
            self._set_stalls(stalls)
            for number in range(self._burst_length()):
                self._present(self._random_sample(), 0, learn=not stalls and number % 3 == 0)
            for _ in range(self.latencies.result):
                self._present(self._random_sample(), 0, learn=True)
            self._read_all()
        for idle_clocks in range(self.latencies.result + self.latencies.replay):
            sample, lost = self._random_sample(), []
            for target in (0, 1, 0):  # one of the first two must be a mistake
                lost += self._lost_beats(replace(sample, targets=np.array([target])))
            self._reset_after(lost, idle_clocks)

    def _add_resets(self, most: int) -> None:
        """Add a reset at each clock of a sample, a load and a read, or at a few if it is costly."""
        self._reset_in_mid_sample(more=most // 2 - 2)
        is_cheap = most > 2 * MOST_READ_CLOCKS
        for idle_clocks in list(range(MOST_READ_CLOCKS)) * 2 if is_cheap else [0]:
            address = self.design.address(*self._random_weight())
            self._reset_after(steps.loads(self.design, [address], [-1]), idle_clocks)
            self._reset_after([(Action.LOST_READ, address, 0)], idle_clocks)

    def _reset_after(self, lost: list[Step], idle_clocks: int) -> None:
        """Add the steps `lost` and a reset that interrupts them, and then a sample and a load or
        read.
        """
        super()._reset_after(lost, idle_clocks)
        self._add_random_request()
