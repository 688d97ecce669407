"""The vectors of a circuit that only predicts. With fixed weights, inputs make the corners."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import cycle, islice, pairwise

import numpy as np

from perceptron_hdl.predictor import predictor_latencies, predictor_ports, weight_rows
from perceptron_model.design import Design
from perceptron_model.samples import Samples
from perceptron_model.training.models import FixedModel

from ..ports import steps
from ..ports.beats import pack
from ..ports.steps import WAITING_STALLS, Action, Offer, Step
from .corners import mixed_values
from .vectors import RUN_LANE_CLOCKS, BaseVectors

CORNER_LANE_CLOCKS = 100_000
MOST_MIXED = 120


class PredictorVectors(BaseVectors):
    """The data's rows, the extreme scores, ties, mixed extremes, and resets in mid-sample."""

    learns, strict = False, True

    def __init__(self, design: Design, samples: Samples | None = None) -> None:
        super().__init__(design, predictor_ports(design), predictor_latencies(design))
        self._model = FixedModel(design)
        self._model.load(np.array(weight_rows(design), dtype=np.int64))
        clocks = self.latencies.sample
        cost = clocks * design.responses * design.unit.beat_inputs
        self.steps += steps.reset()
        if samples:
            rows = samples.x[: max(1, RUN_LANE_CLOCKS // cost)]
            self.run_samples, self.run_is_whole = len(rows), len(rows) == len(samples)
            for row in design.input_format.quantize(rows).tolist():
                self._predict(row)

        most = min(MOST_MIXED, max(4, CORNER_LANE_CLOCKS // cost))
        mixed = mixed_values(design.input_format, (most, design.inputs), 0, 0).tolist()
        for number, row in enumerate([*islice(_telling_inputs(design), most), *mixed]):
            if number % 8 == 0:
                self._set_stalls((70, 180, 0)[number // 8 % 3])
            self._predict(row)
        self._set_stalls(WAITING_STALLS)
        for row in islice(cycle(mixed), self._burst_length()):
            self._predict(row)
        self._resets(mixed[: min(most // 2, 16)], max(clocks, self.latencies.result))
        self._set_stalls(0)

    def _send(self, inputs: list[int]) -> list[Step]:
        """Spare lanes are set to mislead the circuit."""
        spare = [-1] * (-len(inputs) % self.design.beat_inputs)
        return steps.sample(self.design, inputs + spare, 0, False)

    def _predict(self, inputs: list[int]) -> None:
        design = self.design
        classes = tuple(map(str, range(max(2, design.responses))))
        sample = Samples(design.input_format.real(np.array([inputs])), np.array([0]), classes)
        scores = self._model.present(sample, np.array([0]), learn=False).scores
        self.steps += self._send(inputs)
        word = pack(scores[0], design.score_format.bits)
        self.results.append((word, int(design.predictions(scores)[0])))

    def _resets(self, rows: list[list[int]], clocks: int) -> None:
        """After half of a sample, with a result on offer, and in each clock after a last beat."""
        for number, row in enumerate(rows):
            lost = [(Action.LOST_BEAT, 0, word) for _, _, word in self._send(row)]
            cuts = {0: (len(lost) // 2, 0), 1: (len(lost), clocks)}
            beats, idle = cuts.get(number, (len(lost), number - 2))
            self._set_stalls(0)
            self.steps += lost[:beats]
            self.steps += steps.reset(idle, Offer.BEAT if number % 2 else Offer.NOTHING)
            self._predict(row[::-1])


def _telling_inputs(design: Design) -> Iterator[list[int]]:
    """Each unit's highest and lowest score, then scores at and beside a change of class."""
    form, rows = design.input_format, weight_rows(design)
    yield from ([x] * design.inputs for x in (0, form.low, form.high))
    if design.plugboard:  # its units' answers cannot be chosen, only the picture
        return
    for _, *weights in rows:
        yield [form.high if weight > 0 else form.low for weight in weights]
        yield [form.low if weight > 0 else form.high for weight in weights]
    gaps = [tuple(a - b for a, b in zip(one, other, strict=True)) for one, other in pairwise(rows)]
    for row in gaps or rows:
        yield from (_inputs_scoring(design, row, score) for score in (0, 1, -1))


def _inputs_scoring(design: Design, row: Sequence[int], score: int) -> list[int]:
    """From the largest weight down, each input takes as much as it can of what is left."""
    form, (bias, *weights) = design.input_format, row
    inputs, left = [0] * len(weights), score - bias * design.bias_input
    for j, weight in sorted(enumerate(weights), key=lambda pair: -abs(pair[1])):
        if weight:
            inputs[j] = min(max((2 * left + weight) // (2 * weight), form.low), form.high)
            left -= weight * inputs[j]
    return inputs
