"""`exercise` writes a task for each student, and `grade` marks the work that they hand in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Unpack

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, check_writable
from perceptron_model.training.job import Job
from perceptron_model.training.schedule import Order

from ..classroom.exercises.drawing import (
    CORRECTIONS,
    INPUTS,
    LARGEST,
    POINTS,
    TaskShape,
    correction_range,
)
from ..classroom.exercises.folder import set_exercise
from ..classroom.exercises.students import class_list
from ..classroom.exercises.tasks import Exercise
from ..classroom.gradebook.feedback import write_gradescope
from ..classroom.gradebook.grades import Grade, Gradebook
from ..classroom.gradebook.grading import Work, grade_class, plan_task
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
Accept = Annotated[
    str | Sequence[str] | None, Option("Variants that pass too: tie, double-step.", "VALUE,...")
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
    if points is None:
        points = max(POINTS, inputs + 2)  # a line separates almost any fewer points
    shape = TaskShape(*correction_range(corrections), bool(separable), points, inputs, largest)
    settings = given({**options, "order": order, "max_passes": max_passes}, Settings)
    folder = OutputFolder(out, force=force, inputs=input_files(names, {}))
    return set_exercise(class_list(students, names), shape, settings, folder)


@public
def grade(
    data: Data | Job | Exercise,
    files: Work | Iterable[Work],
    *,
    out: Annotated[
        PathLike | None, Option("Add to the grade sheet and feedback here.", "DIR")
    ] = None,
    force: Force = False,
    points: Annotated[float | None, Option("Give each a score out of this.", "N")] = None,
    accept: Accept = None,
    gradescope: Annotated[PathLike | None, Option("Write its results.json.", "FILE")] = None,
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

    A function or a class may stand in place of a file. `data` may be an exercise or its folder, and
    each table is then marked against its own task. A submission that is wrong, or cannot be judged,
    raises no error: its `result` is "fail" or "review". On a system with no sandbox, programs are
    listed in `not_run` unless you give `trust`. `progress` is called with each grade in turn.
    """
    task = plan_task(data, options)
    settings = make_submission((), block=block, engine=engine, **given(options, DesignOptions))
    variants = accept.replace(",", " ").split() if isinstance(accept, str) else accept or ()
    homework = Homework(task, settings, time_limit, points, variants, trust)
    if out is None and force:
        raise InputError("`force` replaces files in `out`. Add `out`, or leave it out.")
    inputs = input_files(data, options)
    folder = None if out is None else OutputFolder(out, force=force, inputs=inputs)
    if gradescope is not None:
        check_writable(gradescope)
        if Path(gradescope).suffix != ".json" or Path(gradescope) in map(Path, inputs):
            raise InputError(f"`gradescope` would replace {gradescope}. Give it results.json.")
    book = grade_class(homework, files, folder, progress)
    if gradescope is not None:
        write_gradescope(book, gradescope)
    return book
