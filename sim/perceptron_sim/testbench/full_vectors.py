"""All the vectors of an exported testbench. `mutation.py` showed the need for those added here."""

from __future__ import annotations

import random
from dataclasses import replace
from itertools import product

import numpy as np

from perceptron_model.design import Design
from perceptron_model.formats import Format
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job

from ..ports import steps
from ..ports.steps import WAITING_STALLS, Action, Offer
from .corners import weights_and_inputs
from .vectors import Vectors

LANE_CLOCKS = 20_000
"""About what each kind of added vector may cost, so that a large design gets fewer."""
MOST_SAMPLES = 240
MOST_READ_CLOCKS = 4


class FullVectors(Vectors):
    """Also telling scores and sums, requests in any order, and a reset at every moment.

    Only `strict` vectors ask for a request to be served while a result waits, for 0 from past the
    last weight, and for an unknown target to be ignored in a prediction.
    """

    def __init__(self, design: Design, job: Job | None = None, *, strict: bool) -> None:
        super().__init__(design, job)
        self.strict, self._random = strict, random.Random(0)
        # Loading every weight afresh can cost more than the sample that follows.
        clocks = self.latencies.sample + design.features * self.latencies.load
        cost = clocks * design.responses * design.unit.beat_inputs
        affordable = min(MOST_SAMPLES, LANE_CLOCKS // cost)
        self._single_bits(affordable)
        self._edges_of_range(affordable // 3)
        self._random_traffic(max(4, affordable))
        self._resets(max(4, affordable))
        if self.latencies.replay:
            self._many_in_flight()
        self._set_stalls(0)

    def _value(self, form: Format) -> int:
        """As likely to have few bits as many."""
        size = self._random.getrandbits(self._random.randint(1, form.bits))
        return min(max(self._random.choice((size, -size)), form.low), form.high)

    def _sample(self, inputs: list[int] | None = None, target: int | None = None) -> Samples:
        """One sample, random in whatever is not given."""
        design, form = self.design, self.design.input_format
        classes = tuple(map(str, range(max(2, design.responses))))
        inputs = inputs or [self._value(form) for _ in range(design.inputs)]
        target = self._random.randrange(len(classes)) if target is None else target
        return Samples(form.real(np.array([inputs])), np.array([target]), classes)

    def _place(self) -> tuple[int, int]:
        """A unit and one of its weights, but not the bias of a design without one."""
        design, first = self.design, int(self.design.no_bias)
        unit = self._random.randrange(design.responses)
        return unit, self._random.randint(first, design.features)

    def _single_bits(self, most: int) -> None:
        """Scores with a single 1, each of which a test for zero has to notice."""
        design = self.design
        scores = [1 << place for place in range(design.score_format.bits - 1)]
        for score in scores[: most // 3]:
            weights, inputs = weights_and_inputs(design, score)
            self._set_stalls(0)
            self._start(np.broadcast_to(weights, design.shape))
            for target in (1, 0):
                self._present(self._sample(inputs, target), 0, learn=True)

    def _edges_of_range(self, count: int) -> None:
        """Corrections that take one weight exactly to a limit, or one past it.

        All other weights vote against the target as hard as they can, to make it a mistake.
        """
        design, inputs, form = self.design, self.design.input_format, self.design.weight_format
        if design.plugboard:  # its units' answers cannot be chosen, only the picture
            return
        widest = max(inputs.low, inputs.high, key=abs)
        for number in range(count):
            (_, index), y, past = self._place(), self._random.choice((1, -1)), number % 2
            x = [design.bias_input, *[widest] * design.inputs]
            if index:
                x[index] = self._random.randint(inputs.low, inputs.high)
            weights = [form.low if y * xj > 0 else form.high for xj in x]
            step = y * design.step(x[index])
            end = form.high + past if step > 0 else form.low - past
            weights[index] = min(max(end - step, form.low), form.high)
            weights[0] *= design.rule.bias_input
            self._set_stalls(0)
            self._start(np.broadcast_to(weights, design.shape))
            self._present(self._sample(x[1:], target=int(y > 0)), 0, learn=True)
            self._read([design.address(0, index)], self._model.read()[0, index : index + 1])

    def _random_traffic(self, samples: int) -> None:
        """Samples, loads and reads in any order, with and without stalls."""
        for number in range(samples):
            if number % 20 == 0:
                self._set_stalls((0, 70, 180)[number // 20 % 3])
            holds = self.strict and number % 4 == 1
            self.steps += [(Action.HOLD_RESULT, 1, 0)] * holds
            self._present(self._sample(), 0, learn=self._random.random() < 0.8)
            for _ in range(self._random.randrange(4) + holds):
                self._random_request()
            self.steps += [(Action.HOLD_RESULT, 0, 0)] * holds
        self._read_all()

    def _random_request(self) -> None:
        design, (unit, index) = self.design, self._place()
        kind = self._random.choice(["load", "read", "read", "past the end"])
        if kind == "load":
            self._load(unit, index, self._value(design.weight_format))
        elif kind == "read":
            sums = design.average and self._random.random() < 0.5
            value = self._model.read(sums=sums)[unit, index : index + 1]
            self._read([design.address(unit, index, sums=sums)], value)
        elif (address := self._unused_address()) is not None:
            self.steps += steps.loads(design, [address], [self._value(design.weight_format)])
            if self.strict:
                self._read([address], np.zeros(1, dtype=np.int64))

    def _unused_address(self) -> int | None:
        """One past a unit's last weight or past the last unit, if the address has room for it."""
        design, (unit, index) = self.design, self._place()
        indices = range(design.features + 1, 1 << design.index_bits)
        units = range(design.responses, 1 << (design.responses - 1).bit_length())
        choices = [design.address(unit, j) for j in indices[:1]]
        choices += [design.address(unit, j) for j in indices[-1:]]
        choices += [design.address(k, index) for k in units]
        return self._random.choice(choices) if choices else None

    def _many_in_flight(self) -> None:
        """A pipeline with a full queue, at full speed, and reset at each clock of a replay."""
        for stalls in (WAITING_STALLS, 0):
            self._set_stalls(stalls)
            for number in range(self._burst_length()):
                self._present(self._sample(), 0, learn=not stalls and number % 3 == 0)
            for _ in range(self.latencies.result):
                self._present(self._sample(), 0, learn=True)
            self._read_all()
        for idle in range(self.latencies.result + self.latencies.replay):
            self._set_stalls(0)
            sample = self._sample()
            for target in (0, 1, 0):  # one of the first two must be a mistake
                beats = self._send(replace(sample, targets=np.array([target])), 0, learn=True)
                self.steps += [(Action.LOST_BEAT, flags, word) for _, flags, word in beats]
            self._start(self._after_reset(), idle)
            self._present(self._sample(), 0, learn=True)

    def _resets(self, most: int) -> None:
        """A reset at each clock of a sample, a load and a read, and with each kind of offer."""
        moments = [("sample", idle) for idle in range(self.latencies.sample + 1)]
        moments = self._random.sample(moments, min(len(moments), most // 2))
        requests = list(product(("load", "read"), range(MOST_READ_CLOCKS)))
        moments += requests * 2 if most > len(requests) else requests[::MOST_READ_CLOCKS]
        for number, (cut_off, idle) in enumerate(moments):
            self._set_stalls(0)
            address = self.design.address(*self._place())
            if cut_off == "sample":
                beats = self._send(self._sample(), 0, learn=True)
                self.steps += [(Action.LOST_BEAT, flags, word) for _, flags, word in beats]
            elif cut_off == "load":
                self.steps += steps.loads(self.design, [address], [-1])
            else:
                self.steps.append((Action.LOST_READ, address, 0))
            self._start(self._after_reset(), idle, Offer((number + number // 8) % len(Offer)))
            self._present(self._sample(), 0, learn=True)
            self._random_request()
