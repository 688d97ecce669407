"""Marking a class on every core, in worker processes with limits on memory and file size."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager, nullcontext
from pathlib import Path

from perceptron_model.errors import PerceptronError
from perceptron_sim import tools

from ..sandbox import end_abandoned
from .grades import Grade
from .marking import Homework, mark, to_review

MEMORY_BYTES, WRITTEN_BYTES = 2 * 10**9, 200 * 10**6

Blank = tuple[Grade, dict[str, bytes], str | None]
"""A submission to mark is given as the arguments that `mark` takes after the homework."""


def mark_all(homework: Homework, blanks: Sequence[Blank]) -> Iterator[Grade]:
    """Mark submissions in parallel, and yield their grades in order as they become ready."""
    from joblib import Parallel, cpu_count, delayed

    workers = max(2, min(cpu_count(), len(blanks)))  # joblib would run one in this process
    parallel = Parallel(workers, "loky", return_as="generator", batch_size=1, pre_dispatch="all")
    with tools.scratch() as scratch:  # which also takes away what an interrupted worker leaves
        caller = os.getpid(), Path.cwd(), scratch
        try:
            yield from parallel(delayed(_mark)(homework, blank, *caller) for blank in blanks)
        finally:
            end_abandoned(scratch)  # joblib kills its workers when it is interrupted


def _mark(homework: Homework, blank: Blank, pid: int, cwd: Path, scratch: Path) -> Grade:
    """Mark one submission in a worker process.

    `pid` and `cwd` are those of the process that asked for the marking.
    """
    try:
        # Inside another pool's worker, joblib starts no processes.
        with chdir(cwd), _limited(scratch) if os.getpid() != pid else nullcontext():
            return mark(homework, *blank)
    except PerceptronError:
        raise  # it would stop any submission, as a missing simulator does
    except Exception as error:  # no one's work may cost the rest of the class their marks
        return to_review(blank[0], f"It could not be marked ({type(error).__name__}).")


@contextmanager
def _limited(scratch: Path) -> Iterator[None]:
    """Limit the memory and the file size of this process, and of every program that it starts.

    Its temporary files go into `scratch`. All is put back after the `with` block, as a worker
    process is used again.
    """
    with ExitStack() as stack:
        stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
        tempfile.tempdir = str(scratch)
        if sys.platform == "linux":
            import resource

            limits = {resource.RLIMIT_DATA: MEMORY_BYTES, resource.RLIMIT_FSIZE: WRITTEN_BYTES}
            for kind, most in limits.items():
                soft, hard = resource.getrlimit(kind)
                stack.callback(resource.setrlimit, kind, (soft, hard))
                resource.setrlimit(kind, (soft if 0 <= soft < most else most, hard))
        yield
