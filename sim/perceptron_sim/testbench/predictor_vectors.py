"""The test steps and expected answers for a circuit that only predicts.

Its weights are fixed, so the corner cases are reached by choosing the inputs.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from perceptron_hdl.ports import port_list
from perceptron_hdl.predictor import predictor_latencies
from perceptron_model.design import Design
from perceptron_model.samples import Samples

from ..ports.steps import WAITING_STALLS
from .corners import mixed_values, nearest_factor, raw_samples, scaling_edges
from .vectors import MOST_RUN_SAMPLES, MOST_RUN_WORK, STALLS, BaseVectors

MOST_SAMPLES, MOST_WORK = 120, 100_000
"""Each kind of corner case has at most this many samples, and this many clocks times lanes."""
MOST_RESETS = 13


class PredictorVectors(BaseVectors):
    """The test of a circuit that only predicts: real samples, extreme scores, ties and resets."""

    learns, strict = False, True

    def __init__(self, design: Design, samples: Samples | None = None) -> None:
        super().__init__(design, port_list(design, learns=False), predictor_latencies(design))
        work = self.latencies.sample * self._lanes
        self._start(self._reset_weights)
        if samples:
            self.run_samples = min(len(samples), MOST_RUN_SAMPLES, max(1, MOST_RUN_WORK // work))
            self.run_is_whole = self.run_samples == len(samples)
            for index in range(self.run_samples):
                self._present(samples, index, learn=False)
        if design.scaling:
            edges = scaling_edges(design)
            for index in range(len(edges)):
                self._present(edges, index, learn=False)

        most = min(MOST_SAMPLES, max(4, MOST_WORK // work))
        mixed = mixed_values(design.input_format, (most, design.inputs), 0, 0).tolist()
        for number, row in enumerate([*islice(_corner_inputs(design), most), *mixed]):
            if number % 8 == 0:
                self._set_stalls(STALLS[(number // 8 + 1) % len(STALLS)])
            self._present(raw_samples(design, [row], [0]), 0, learn=False)
        self._set_stalls(WAITING_STALLS)
        for _ in range(self._burst_length()):
            self._present(self._random_sample(), 0, learn=False)
        self._reset_in_mid_sample(more=min(most // 2 - 2, MOST_RESETS))
        self._set_stalls(0)


def _corner_inputs(design: Design) -> Iterator[list[int]]:
    """Yield inputs that give each class its highest and lowest score, and inputs at or
    near a tie.
    """
    form, rows = design.input_format, design.weights_after_reset
    yield from ([x] * design.inputs for x in (0, form.low, form.high))
    if design.plugboard:  # its units' answers cannot be chosen, only the picture
        return
    for _, *weights in rows:
        yield [form.high if weight > 0 else form.low for weight in weights]
        yield [form.low if weight > 0 else form.high for weight in weights]
    # Two classes tie where the difference of their rows scores 0.
    gaps = [tuple(a - b for a, b in zip(one, other, strict=True)) for one, other in pairwise(rows)]
    for row in gaps or rows:
        yield from (_inputs_scoring(design, row, score) for score in (0, 1, -1))


def _inputs_scoring(design: Design, row: Sequence[int], score: int) -> list[int]:
    """Return inputs that give this score with the weights in `row`, or else come near it.

    The inputs are chosen from the largest weight down. Each covers as much of the remaining score
    as it can.
    """
    form, (bias, *weights) = design.input_format, row
    inputs, left = [0] * len(weights), score - bias * design.bias_input
    for j, weight in sorted(enumerate(weights), key=lambda pair: -abs(pair[1])):
        inputs[j] = nearest_factor(left, weight, form)
        left -= weight * inputs[j]
    return inputs
