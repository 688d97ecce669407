"""Classifies the user's drawing on the Mark I circuit, after any pictures the user has taught it.

Training the simulated circuit on a whole data set would be slow. So the fixed-point software model
does that, and its weights are loaded. The user's own pictures then run on the circuit.
"""

from __future__ import annotations

from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from perceptron_model.design import Design
from perceptron_model.errors import InputError, check_choice
from perceptron_model.examples import EXAMPLES, Pictures
from perceptron_model.mark1.wiring import RETINA
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import train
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


class Start(Struct):
    """The Mark I as the bit-exact model trained it, on `count` pictures. `unseen` are others."""

    design: Design
    weights: list[list[int]]
    classes: tuple[str, ...]
    count: int
    unseen: list[str]


starts: dict[str, Start] = {}
"""Each set of pictures that has been trained on, by name. A static site comes with all of them."""


def start_of(pictures: str) -> Start:
    """Return the Mark I as trained on the built-in set of pictures of this name."""
    check_choice("pictures", pictures, PICTURES)
    if pictures not in starts:
        job = plan_mark1(PREFIX + pictures, {})
        assert job.test
        weights = train(job, FixedModel(job.design)).raw_weights.tolist()
        unseen = [np.packbits(x > 0).tobytes().hex() for x in job.test.x[:PICTURES_TO_TRY]]
        starts[pictures] = Start(job.design, weights, job.samples.classes, len(job.samples), unseen)
    return starts[pictures]


class Mark1:
    """The simulated Mark I circuit that classifies the user's drawings in the lab.

    It remembers which pictures the user has taught it, so that it trains only on new ones.
    """

    def __init__(self, circuits: Circuits) -> None:
        self._circuits = circuits
        self._scoreboard: Scoreboard | None = None
        self._loaded: object = None
        self._taught: list[Lesson] = []
        self._corrected: list[bool] = []

    def answer(self, drawing: Drawing) -> dict[str, Any]:
        """Train on the pictures that the user labelled, and return how `drawing` is classified."""
        start = start_of(drawing.pictures)
        design = start.design
        assert design.plugboard
        if len(drawing.lessons) > MOST_LESSONS:
            raise InputError(f"The lab keeps {MOST_LESSONS} lessons. Undo one, or forget them all.")
        if any(lesson.target >= len(start.classes) for lesson in drawing.lessons):
            raise InputError(f"A lesson is for none of the {drawing.pictures}. Forget the lessons.")
        circuit = self._circuits(design)
        loaded = circuit, drawing.pictures, drawing.trained
        if loaded != self._loaded or self._taught != drawing.lessons[: len(self._taught)]:
            self._scoreboard = Scoreboard(circuit)
            self._scoreboard.load(np.array(start.weights) * drawing.trained)
            self._scoreboard.skip_readback()
            self._loaded, self._taught, self._corrected = loaded, [], []

        def present(ink: str, target: int, *, learn: bool) -> Answers:
            assert self._scoreboard
            cells = np.unpackbits(np.frombuffer(bytes.fromhex(ink), np.uint8))
            picture = Samples(cells[None], np.array([target]), start.classes)
            return self._scoreboard.present(picture, np.array([0]), learn=learn)

        for lesson in drawing.lessons[len(self._taught) :]:
            self._corrected = present(lesson.ink, lesson.target, learn=True).corrected[0].tolist()
            self._taught.append(lesson)
        circuit.recorder.ticks, circuit.ends = [], []  # only the answer's own clocks are counted
        answers = present(drawing.ink, 0, learn=False)
        assert answers.predictions is not None
        return {
            "classes": start.classes,
            "scores": design.score_format.real(answers.scores[0]).tolist(),
            "answer": int(answers.predictions[0]),
            "units": [is_on for is_on, _ in circuit.unit_answers(0, circuit.ends[0])],
            "clocks": circuit.clocks_taken(),
            "corrected": self._corrected,
            "wiring": design.plugboard.units,
            "threshold": design.plugboard.threshold,
            "trainedOn": start.count,
            "unseen": start.unseen,
        }
