"""The testbench's vectors: steps for the ports, and the answers of the bit-exact model."""

from __future__ import annotations

import numpy as np

from perceptron_hdl.cores import clocks_per_sweep
from perceptron_hdl.cores.pipelined_queue import queue_depth
from perceptron_hdl.latency import Latencies, latencies
from perceptron_hdl.machine import clocks_per_sample
from perceptron_hdl.ports import Port, port_list
from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Answers
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import Training

from ..ports import steps
from ..ports.beats import beats, pack
from ..ports.steps import Action, Offer, Step
from .corners import Corner, corners

RUN_LANE_CLOCKS = 600_000
"""The data's run is cut off here, so that the testbench takes seconds."""


class BaseVectors:
    """`results` holds the words on the result's ports, and `values` the answers to the reads.

    The first `run_samples` samples are the data's. A `strict` testbench is for our own circuit, and
    holds it to the whole port contract and to its latencies. `FullVectors` says what a user's
    design is spared.
    """

    learns, strict = True, False

    def __init__(self, design: Design, ports: list[Port], latencies: Latencies) -> None:
        self.design, self.ports, self.latencies = design, ports, latencies
        self.steps: list[Step] = []
        self.results: list[tuple[int, ...]] = []
        self.values: list[int] = []
        self.run_samples, self.run_is_whole = 0, True

    def _set_stalls(self, stalls: int) -> None:
        self.steps.append((Action.SET_STALLS, stalls, 0))

    def _burst_length(self) -> int:
        """Enough samples to fill a pipeline's queue, if it is given `WAITING_STALLS`.

        A sample then takes about two clocks, and a result three.
        """
        overlaps = self.latencies.result > self.latencies.sample
        return 8 * queue_depth(self.latencies.result) if overlaps else 0


class Vectors(BaseVectors):
    """For a circuit that learns: the job's run, corner values, and resets in mid-sample."""

    def __init__(self, design: Design, job: Job | None = None, seed: int = 0) -> None:
        super().__init__(design, port_list(design), latencies(design))
        self._model = FixedModel(design)
        if job:
            self._run(job)
        for number, corner in enumerate(corners(design, seed)):
            self._corner(corner, stalls=(0, 70, 180)[(number + seed) % 3])
        self._reset_in_mid_run(corner, seed)
        self._set_stalls(0)

    def _start(self, weights: Array, idle: int = 0, offer: Offer = Offer.NOTHING) -> None:
        self.steps += steps.reset(idle, offer)
        self._model.load(weights)
        self.steps += steps.loads(self.design, *steps.changed_from_reset(self.design, weights))

    def _after_reset(self) -> Array:
        return np.broadcast_to(self.design.reset_weights or 0, self.design.shape)

    def _load(self, unit: int, index: int, value: int) -> None:
        weights, sums = self._model.read(), self._model.read(sums=True)
        weights[unit, index] = value
        self._model.load(weights)
        self._model.load_sums(sums)
        self.steps += steps.loads(self.design, [self.design.address(unit, index)], [value])

    def _read(self, addresses: list[int], values: Array) -> None:
        self.steps += steps.reads(addresses)
        self.values += [pack([value], self.design.value_bits) for value in values.ravel().tolist()]

    def _read_all(self) -> None:
        for sums in (False, True)[: 1 + self.design.average]:
            self._read(self.design.addresses(sums=sums), self._model.read(sums=sums))

    def _send(self, samples: Samples, index: int, learn: bool) -> list[Step]:
        """What a circuit must ignore is set to mislead it: spare lanes, and later beats' flags."""
        design, target = self.design, int(samples.targets[index])
        inputs = design.input_format.quantize(samples.x[index]).tolist()
        inputs += [-1] * (-len(inputs) % design.beat_inputs)
        other = (target + 1) % max(2, design.responses)
        actions = [*[Action.BEAT] * (design.beats - 1), Action.LAST_BEAT]
        flags = [2 * target + learn, *[2 * other + (not learn)] * (design.beats - 1)]
        return list(zip(actions, flags, beats(design, inputs), strict=True))

    def _present(self, samples: Samples, index: int, learn: bool) -> Answers:
        design = self.design
        answers = self._model.present(samples, np.array([index]), learn=learn)
        self.steps += self._send(samples, index, learn)
        score = pack(answers.scores[0], design.score_format.bits)
        flags = pack(answers.corrected[0], 1), pack(answers.overflow[0], 1)
        self.results.append((score, int(design.predictions(answers.scores)[0]), *flags))
        return answers

    def _run(self, job: Job) -> None:
        """The data's own run, with the weights read after every correction."""
        design = self.design
        left = RUN_LANE_CLOCKS // (design.responses * design.unit.beat_inputs)
        self._set_stalls(0)
        self._start(job.raw_start())
        for batch in Training(job, FixedModel(design)):
            for index in batch.order:
                if left < 0:
                    self.run_is_whole = False
                    return
                answers = self._present(job.samples, index, learn=True)
                for k, row in zip(np.flatnonzero(answers.corrected), answers.weights, strict=True):
                    self._read([design.address(int(k), j) for j in range(len(row))], row)
                self.run_samples += 1
                left -= clocks_per_sample(design) + len(answers.weights) * clocks_per_sweep(design)

    def _corner(self, corner: Corner, stalls: int) -> None:
        """Most samples follow each other with no read between them, so stale weights would show."""
        design, count = self.design, len(corner.samples)
        self._set_stalls(stalls)
        self._start(corner.weights)
        for index in range(count):
            self._present(corner.samples, index, learn=index % 4 != 2)
            if design.average and index % 5 == 4:  # it must not disturb the sums that are due
                self._read([0], self._model.read()[0, :1])
        # A load straight after a correction must win, and a load past the end must do nothing.
        self._present(corner.samples, 0, learn=True)
        first = 1 if design.no_bias else 0  # a design without a bias may treat its load as it likes
        for j in (first, design.features):
            self._load(design.responses - 1, j, -1)
        if design.features + 1 < 1 << design.index_bits:
            self.steps.append((Action.LOAD, design.features + 1, 1))
        self._read_all()

    def _reset_in_mid_run(self, corner: Corner, seed: int) -> None:
        whole = [(Action.LOST_BEAT, n, word) for _, n, word in self._send(corner.samples, 0, True)]
        wait = (seed + 1) * 5 % (clocks_per_sample(self.design) - self.design.beats + 3)
        # The result of a lost sample is not taken, so by then it is on offer.
        until_offered = clocks_per_sample(self.design) + 2
        cuts = [(len(whole) // 2, 0), *((len(whole), idle) for idle in (0, wait, until_offered))]
        for cut, idle in cuts:
            self._set_stalls(70)
            self.steps += whole[:cut]
            self._start(self._after_reset(), idle)
            self._present(corner.samples, 1, learn=True)
        self._read_all()
