"""The Mark I's answer to a drawing, after the lessons that the user has given it.

To train the simulated circuit on every picture would keep the user waiting. So the bit-exact model
does that, and its weights are loaded. Every lesson and every answer is then the circuit's.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from perceptron_model.errors import InputError, check_choice
from perceptron_model.examples import EXAMPLES, Pictures
from perceptron_model.formats import Array
from perceptron_model.mark1.wiring import RETINA
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers
from perceptron_model.training.passes import Progress
from perceptron_model.training.run import Run
from perceptron_sim.cosim.scoreboard import Scoreboard

from ...api.mark1 import mark1
from ...data.examples import PREFIX
from .circuit import Recording, Simulator

PICTURES = [name for name, example in EXAMPLES.items() if isinstance(example, Pictures)]
MOST_LESSONS, PICTURES_TO_TRY = 30, 24

Ink = Annotated[str, Meta(pattern=rf"\A[0-9a-f]{{{RETINA[0] * RETINA[1] // 4}}}\Z")]
"""The photocells row by row, four to a hexadecimal digit."""


class Lesson(Struct):
    ink: Ink
    target: Annotated[int, Meta(ge=0)]


class Drawing(Struct):
    """`pictures` names the example, on which the machine starts out `trained` or not."""

    pictures: str
    trained: bool
    lessons: list[Lesson]
    ink: Ink


@cache
def _trained(pictures: str) -> Run:
    return mark1(PREFIX + pictures, engine="fixed", trace=False)


def _ink(cells: Array) -> str:
    return np.packbits(cells.astype(bool)).tobytes().hex()


class Machine:
    """Remembers what the running circuit has been taught, so that one more lesson costs one."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._checked: Scoreboard | None = None
        self._start = "", False
        self._taught: list[Lesson] = []
        self._corrected: list[bool] = []

    def answer(self, drawing: Drawing, progress: Progress) -> dict[str, Any]:
        check_choice("pictures", drawing.pictures, PICTURES)
        run = _trained(drawing.pictures)
        samples, board, unseen = run.job.samples, run.job.design.plugboard, run.job.test
        assert board and unseen and run.test
        if len(drawing.lessons) > MOST_LESSONS:
            raise InputError(f"The lab keeps {MOST_LESSONS} lessons. Undo one, or forget them all.")
        circuit = self._simulator.circuit(run.job.design)
        if not (
            self._checked
            and self._checked.circuit is circuit
            and self._start == (drawing.pictures, drawing.trained)
            and self._taught == drawing.lessons[: len(self._taught)]
        ):
            self._checked = Scoreboard(circuit)
            self._checked.load(run.raw_weights * drawing.trained)
            self._checked.skip_readback()
            self._start, self._taught = (drawing.pictures, drawing.trained), []
        for lesson in drawing.lessons[len(self._taught) :]:
            progress(len(self._taught), 0)
            self._corrected = self._show(samples, lesson, learn=True).corrected[0].tolist()
            self._taught.append(lesson)
        circuit.recording = Recording()
        answers = self._show(samples, Lesson(drawing.ink, 0), learn=False)
        assert answers.predictions is not None
        clocks = len(circuit.recording.ticks)
        return {
            "classes": samples.classes,
            "scores": run.job.design.score_format.real(answers.scores[0]).tolist(),
            "answer": int(answers.predictions[0]),
            "units": [on for on, _ in circuit.unit_answers(0, clocks)],
            "clocks": clocks // 2,
            "corrected": self._corrected if self._taught else [],
            "wiring": board.units,
            "threshold": board.threshold,
            "trainedOn": len(samples),
            "unseen": [_ink(cells) for cells in unseen.x[:PICTURES_TO_TRY]],
        }

    def _show(self, like: Samples, lesson: Lesson, *, learn: bool) -> Answers:
        assert self._checked
        cells = np.unpackbits(np.frombuffer(bytes.fromhex(lesson.ink), np.uint8))
        picture = replace(like, x=cells[None], targets=np.array([lesson.target]))
        return self._checked.present(picture, np.array([0]), learn=learn)
