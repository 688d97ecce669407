"""Setting a class an exercise."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from perceptron_model.files import PathLike
from perceptron_model.training.schedule import Order

from ..classroom.exercises.drawing import Shape, correction_range, draw_assignments
from ..classroom.exercises.folder import drawn_in_secret, write_exercise
from ..classroom.exercises.students import class_list
from ..classroom.exercises.tasks import Assignment, Exercise
from ..folders import OutputFolder
from ..options import RuleOptions, Settings, given, input_files
from ..signatures import public

CORRECTIONS, POINTS, INPUTS, LARGEST = "4-8", 4, 2, 4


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
    """Write a different small task for each of so many `students`, or for each of the `names`.

    A task is so many `points`, whose `inputs` are whole numbers from -`largest` to `largest`. It
    takes from the fewest to the most `corrections`: to converge if it is `separable`, and else in
    `max_passes`. `init='random'` gives each student whole start weights of their own.

    With no `seed`, a secret one is drawn and kept with the keys. A longer class list into the same
    folder adds tasks. Any other change to what is there needs `force`.
    """
    if points is None:  # a line parts almost any points that are fewer than this
        points = max(POINTS, inputs + 2)
    shape = Shape(*correction_range(corrections), bool(separable), points, inputs, largest)
    settings = given({**options, "order": order, "max_passes": max_passes}, Settings)
    folder = OutputFolder(out, force=force, inputs=input_files(names, {}))
    class_ = class_list(students, names)

    def draw(seed: int) -> Sequence[Assignment]:
        return draw_assignments(class_, shape, {**settings, "seed": seed})

    assignments = draw(settings["seed"]) if "seed" in settings else drawn_in_secret(draw, out)
    return write_exercise(assignments, folder)
