"""`exercise`, which sets each student of a class a task to work by hand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from perceptron_model.files import PathLike
from perceptron_model.training.schedule import Order

from ..classroom.exercises.drawing import CORRECTIONS, INPUTS, LARGEST, TaskShape
from ..classroom.exercises.folder import set_exercise
from ..classroom.exercises.students import class_list
from ..classroom.exercises.tasks import Exercise
from ..folders import OutputFolder
from ..options import RuleOptions, Settings, given, input_files
from ..signatures import public


@public
def exercise(
    out: PathLike,
    *,
    students: int | None = None,
    names: Sequence[str] | PathLike | None = None,
    corrections: int | str | Sequence[int] = CORRECTIONS,
    separable: bool = True,
    points: int | None = None,
    inputs: int = INPUTS,
    largest: int = LARGEST,
    order: Order | None = None,
    max_passes: int | None = None,
    force: bool = False,
    **options: Unpack[RuleOptions],
) -> Exercise:
    """Write a different small task for each student: give the number of `students`, or `names`.

    A task has a number of `points`, whose `inputs` are whole numbers from -`largest` to `largest`.
    `corrections` is the range of corrections that it takes: to converge if it is `separable`, and
    otherwise within `max_passes`. `init='random'` gives each student start weights of their own.

    With no `seed`, a secret one is drawn and kept with the keys. A longer class list into the same
    folder adds tasks. Any other change to what is there needs `force`.
    """
    shape = TaskShape.of(corrections, separable, points, inputs, largest)
    settings = given({**options, "order": order, "max_passes": max_passes}, Settings)
    folder = OutputFolder(out, force=force, inputs=input_files(names, {}))
    return set_exercise(class_list(students, names), shape, settings, folder)
