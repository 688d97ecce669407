"""Classifies the user's drawing on the Mark I circuit, after any pictures the user has taught it.

Training the simulated circuit on a whole data set would be slow. So the fixed-point software model
does that, and its weights are loaded. The user's own pictures then run on the circuit.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from perceptron_model.errors import InputError, check_choice
from perceptron_model.examples import EXAMPLES, Pictures
from perceptron_model.mark1.wiring import RETINA
from perceptron_model.training.learner import Answers
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import Progress, train
from perceptron_model.training.run import Run
from perceptron_sim.cosim.scoreboard import Scoreboard

from ...data.examples import PREFIX
from ...learning.planning.jobs import plan_mark1
from .runs import Circuits

PICTURES = [name for name, example in EXAMPLES.items() if isinstance(example, Pictures)]
MOST_LESSONS, PICTURES_TO_TRY = 30, 24

Ink = Annotated[str, Meta(pattern=rf"\A[0-9a-f]{{{RETINA[0] * RETINA[1] // 4}}}\Z")]
"""A picture on the retina: its photocells row by row, four to a hexadecimal digit."""


class Lesson(Struct):
    """A picture that the user has taught the Mark I, with the class that it should answer."""

    ink: Ink
    target: Annotated[int, Meta(ge=0)]


class Drawing(Struct):
    """A picture for the Mark I to classify, with the `lessons` that the user taught it first.

    `pictures` names a built-in data set, and `trained` says whether to start from its weights.
    """

    pictures: str
    trained: bool
    lessons: list[Lesson]
    ink: Ink


@cache
def _model_run(pictures: str) -> Run:
    """Train the fixed-point software model on the built-in set of pictures of this name."""
    job = plan_mark1(PREFIX + pictures, {})
    return train(job, FixedModel(job.design))


class Mark1:
    """The simulated Mark I circuit that classifies the user's drawings in the lab.

    It remembers which pictures the user has taught it, so that it trains only on new ones.
    """

    def __init__(self, circuits: Circuits) -> None:
        self._circuits = circuits
        self._scoreboard: Scoreboard | None = None
        self._start: object = None
        self._taught: list[Lesson] = []
        self._corrected: list[bool] = []

    def answer(self, drawing: Drawing, progress: Progress) -> dict[str, Any]:
        """Train on the pictures that the user labelled, and return how `drawing` is classified."""
        check_choice("pictures", drawing.pictures, PICTURES)
        run = _model_run(drawing.pictures)
        samples, design, unseen = run.job.samples, run.job.design, run.job.test
        assert design.plugboard and unseen
        if len(drawing.lessons) > MOST_LESSONS:
            raise InputError(f"The lab keeps {MOST_LESSONS} lessons. Undo one, or forget them all.")
        circuit = self._circuits(design)
        start = circuit, drawing.pictures, drawing.trained
        if start != self._start or self._taught != drawing.lessons[: len(self._taught)]:
            self._scoreboard = Scoreboard(circuit)
            self._scoreboard.load(run.raw_weights * drawing.trained)
            self._scoreboard.skip_readback()
            self._start, self._taught, self._corrected = start, [], []

        def present(ink: str, target: int, *, learn: bool) -> Answers:
            assert self._scoreboard
            cells = np.unpackbits(np.frombuffer(bytes.fromhex(ink), np.uint8))
            picture = replace(samples, x=cells[None], targets=np.array([target]))
            return self._scoreboard.present(picture, np.array([0]), learn=learn)

        for lesson in drawing.lessons[len(self._taught) :]:
            progress(len(self._taught), 0)
            self._corrected = present(lesson.ink, lesson.target, learn=True).corrected[0].tolist()
            self._taught.append(lesson)
        circuit.recorder.ticks, circuit.ends = [], []  # only the answer's own clocks are counted
        answers = present(drawing.ink, 0, learn=False)
        assert answers.predictions is not None
        return {
            "classes": samples.classes,
            "scores": design.score_format.real(answers.scores[0]).tolist(),
            "answer": int(answers.predictions[0]),
            "units": [is_on for is_on, _ in circuit.unit_answers(0, circuit.ends[0])],
            "clocks": circuit.ends[0] // 2,
            "corrected": self._corrected,
            "wiring": design.plugboard.units,
            "threshold": design.plugboard.threshold,
            "trainedOn": len(samples),
            "unseen": [np.packbits(x > 0).tobytes().hex() for x in unseen.x[:PICTURES_TO_TRY]],
        }
