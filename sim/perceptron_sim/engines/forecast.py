"""Estimates how long a training run will take on each simulator, model or board, before
it starts.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from perceptron_hdl import protocol
from perceptron_hdl.cores import clocks_per_sweep
from perceptron_hdl.machine import clocks_per_sample
from perceptron_model.training.job import Job
from perceptron_model.training.models import PLAIN_UP_TO, compiles, products
from perceptron_model.training.passes import Training

from .table import CIRCUITS, MODELS

TRIAL_PRODUCTS = PLAIN_UP_TO // 3
"""A trial runs at most this many products of a job, which is too few to wait for Numba."""
USUAL_CORRECTIONS = 0.25
"""The corrections that a sample is taken to need, until a trial has counted them."""
COMPILED_PRODUCT, PLAIN_PRODUCT = 0.5e-9, 200e-9
"""The seconds that a model takes for one product, when compiled and when interpreted."""
LANES_PER_CORE = 8
"""This many multipliers, with their adders, take as long to simulate as the rest of a core."""
WAVEFORM_SLOWS = 10


@dataclass(frozen=True)
class Forecast:
    """An estimate of how much work a training run is, and so of how long each engine will take.

    `corrections` is the average number of corrections per sample. `known_samples` is the run's
    length, if a short trial on the software `model` reached its end. Otherwise the run is assumed
    to use every pass that it is allowed.
    """

    job: Job
    trace: bool = False
    waveform: bool = False
    baud: int | None = None
    model: str = "fixed"
    corrections: float = USUAL_CORRECTIONS
    known_samples: int | None = None

    @property
    def samples(self) -> int:
        """The number of samples that the run is expected to learn."""
        if self.known_samples is not None:
            return self.known_samples
        return (self.job.schedule.max_passes - self.job.first_pass) * len(self.job.samples)

    @cached_property
    def after_trial(self) -> Forecast:
        """A better forecast, made by running the start of the training on a software model."""
        job, most = self.job, TRIAL_PRODUCTS // products(self.job.design, 1)
        if len(job.samples) > most:
            return self
        learner = MODELS[self.model](job)
        learner.batch_size = max(len(job.samples), most // 8)
        samples = corrections = 0
        for batch in Training(job, learner):
            samples += len(batch.order)
            corrections += int(np.count_nonzero(batch.answers.corrected))
            if samples > most:
                return replace(self, corrections=corrections / samples)
        return replace(self, corrections=corrections / (samples or 1), known_samples=samples)

    def seconds(self, engine: str) -> float:
        """Estimate the seconds that the run takes on an engine, to within a factor of two
        or three.
        """
        job = self.job
        scorings = self.samples if job.keep == "best" else len(job.samples)
        presented = self.samples + scorings + len(job.test or ())
        if engine in MODELS:
            is_compiled = engine == "float" or compiles(job.design)
            each = COMPILED_PRODUCT if is_compiled else PLAIN_PRODUCT
            return products(job.design, presented) * each
        reads_all = self.trace or self.waveform or CIRCUITS[engine].always_reads
        reads = self.samples * self.corrections if reads_all else 0
        if engine == "board":
            return self._on_the_line(presented, reads)
        return self._simulated(engine, presented, reads)

    def _on_the_line(self, presented: int, reads: float) -> float:
        """Estimate the seconds that training on a board takes, from the traffic on its serial line.

        `presented` counts the samples sent, and `reads` the times that weights come back.
        """
        design = self.job.design
        sent = presented * protocol.sample_bytes(design)
        answered = presented * protocol.result_bytes(design)
        answered += round(reads * protocol.correction_bytes(design))
        return max(sent, answered) * protocol.BITS_PER_BYTE / (self.baud or protocol.BAUD)

    def _simulated(self, engine: str, presented: int, reads: float) -> float:
        """Estimate a simulator's seconds, from the count of clocks and the circuit's size."""
        design, circuit = self.job.design, CIRCUITS[engine]
        clocks = presented * clocks_per_sample(design) + reads * clocks_per_sweep(design)
        # Response units share the sparse layer's control, and each is one lane of it.
        cores, lanes = design.responses, design.responses * design.unit.beat_inputs
        size = (1 if design.is_sparse else cores) + lanes / LANES_PER_CORE
        clock = circuit.clock * size * (WAVEFORM_SLOWS if self.waveform else 1)
        return circuit.start * math.sqrt(size) + clocks * clock
