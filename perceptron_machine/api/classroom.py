"""`exercise` writes a task for each student, and `grade` marks the work that they hand in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Unpack

from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_model.training.schedule import Order

from ..classroom.exercises.drawing import CORRECTIONS, INPUTS, LARGEST, POINTS, TaskShape
from ..classroom.exercises.folder import set_exercise
from ..classroom.exercises.students import class_list
from ..classroom.exercises.tasks import Exercise
from ..classroom.gradebook.grades import Grade, Gradebook
from ..classroom.gradebook.grading import grade_class, plan_task
from ..classroom.gradebook.marking import TIME_LIMIT, Homework
from ..folders import OutputFolder
from ..judge.designs.submission import make_submission
from ..judge.user_rtl import TOOLCHAINS
from ..options import (
    Data,
    Folder,
    Force,
    Option,
    RuleOptions,
    Settings,
    given,
    input_files,
)
from ..signatures import public
from .compare import Block, DesignOptions, JudgingOptions

CorrectionRange = Annotated[
    int | str | Sequence[int], Option("How many corrections a task takes.", "FEWEST-MOST")
]
Points = Annotated[
    int | None, Option("The samples in a task.", default=f"inputs + 2, and at least {POINTS}")
]


@public
def exercise(
    out: Folder,
    *,
    students: Annotated[int | None, Option("How many tasks to make.", "N")] = None,
    names: Annotated[Sequence[str] | PathLike | None, Option("Or a class list.", "FILE")] = None,
    corrections: CorrectionRange = CORRECTIONS,
    separable: bool = True,
    points: Points = None,
    inputs: Annotated[int, Option("The inputs of a sample.")] = INPUTS,
    largest: Annotated[int, Option("No input is further from 0 than this.")] = LARGEST,
    order: Order | None = None,
    max_passes: Annotated[int | None, Option("A table's passes.", default="to fit")] = None,
    force: Force = False,
    **options: Unpack[RuleOptions],
) -> Exercise:
    """Write a different small task for each student: give the number of `students`, or `names`.

    A task is a few samples on which to work the perceptron rule by hand. `corrections` says how
    many corrections it takes: to converge if it is `separable`, and else within `max_passes`.
    `init='random'` gives each student start weights of their own. With no `seed`, a secret one is
    drawn and kept with the answer keys.
    """
    shape = TaskShape.of(corrections, separable, points, inputs, largest)
    settings = given({**options, "order": order, "max_passes": max_passes}, Settings)
    folder = OutputFolder(out, force=force, inputs=input_files(names, {}))
    return set_exercise(class_list(students, names), shape, settings, folder)


@public
def grade(
    data: Data | Job | Exercise,
    files: PathLike | Iterable[PathLike],
    *,
    out: Annotated[
        PathLike | None, Option("Add to the grade sheet and feedback here.", "DIR")
    ] = None,
    force: Force = False,
    block: Block = None,
    engine: Annotated[
        str, Option("The simulator for HDL.", choices=["auto", *TOOLCHAINS])
    ] = "auto",
    time_limit: Annotated[
        float, Option("How long one submission may run.", "SECONDS")
    ] = TIME_LIMIT,
    trust: Annotated[bool, Option("Run programs without a sandbox, with your rights.")] = False,
    progress: Callable[[Grade], None] | None = None,
    **options: Unpack[JudgingOptions],
) -> Gradebook:
    """Mark students' `files`: each is a file or folder of HDL or Python, or a table worked by hand.

    `data` may be an exercise or its folder. Each table is then marked against its own task. A
    submission that is wrong, or cannot be run, gets a failing grade and raises no error. On a
    system with no sandbox, programs are listed in `not_run` unless you give `trust`. `progress` is
    called with each grade in turn.
    """
    task = plan_task(data, options)
    settings = make_submission((), block=block, engine=engine, **given(options, DesignOptions))
    homework = Homework(task, settings, time_limit, trust)
    inputs = input_files(data, options)
    return grade_class(homework, files, out=out, force=force, inputs=inputs, progress=progress)
