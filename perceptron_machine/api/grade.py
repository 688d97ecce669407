"""`grade`, which marks what a class has handed in."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Unpack

from perceptron_model.files import PathLike
from perceptron_model.training.job import Job

from ..classroom.exercises.tasks import Exercise
from ..classroom.gradebook.grades import Grade, Gradebook
from ..classroom.gradebook.grading import grade_class, plan_task
from ..classroom.gradebook.marking import TIME_LIMIT, Homework
from ..judge.blocks import BlockName
from ..judge.designs.comparing import Parameters, Ports, make_submission
from ..judge.user_rtl.files import Rtl
from ..options import Data, Options, input_files
from ..signatures import public


@public
def grade(
    data: Data | Job | Exercise,
    files: PathLike | Iterable[PathLike],
    *,
    out: PathLike | None = None,
    force: bool = False,
    block: BlockName | None = None,
    ports: Ports | None = None,
    top: str | None = None,
    parameter: Parameters | None = None,
    include: Rtl | None = None,
    engine: str = "auto",
    time_limit: float = TIME_LIMIT,
    trust: bool = False,
    progress: Callable[[Grade], None] | None = None,
    **options: Unpack[Options],
) -> Gradebook:
    """Judge each of the `files`: a file or a folder of HDL or Python, or a table worked by hand.

    Each program runs in a sandbox, on a copy of its files, with no network, for `time_limit`
    seconds at most. One that is wrong, or cannot be run, fails alone and raises nothing.

    With `trust`, programs run where they are, with your rights. A system that has no sandbox needs
    it: there, only tables are marked without it, and the programs are listed in `not_run`.

    `data` may be an exercise or its folder. Each table is then marked against its own task.
    `block`, `ports`, `top`, `parameter`, `include` and `engine` are as in `compare`. `progress` is
    called with each grade in turn.

    `out` is a folder for the grade sheet and the feedback. Marks that are there already are added
    to. A file there that you made or changed stops the marking, unless you give `force`.
    """
    task = plan_task(data, options)
    settings = make_submission((), top, parameter, include, ports, block, engine)
    homework = Homework(task, settings, time_limit, trust)
    inputs = input_files(data, options)
    return grade_class(homework, files, out=out, force=force, inputs=inputs, progress=progress)
