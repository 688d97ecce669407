"""Judging a submission in Python. Its code is only ever run in a child process.

`running` starts the `child` that loads a student's definitions, and calls them.

`functions` judges a plain function or class, by its `answers` in some `trials`. `function_blocks`
judges a function as one block. `myhdl_blocks` judges a MyHDL block, which `myhdl_child` simulates.
"""

from __future__ import annotations

import math
import sys
from dataclasses import replace

from perceptron_model.errors import CircuitError, InputError, ToolError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim.engines.simulation import ENDED

from ...judge.blocks import BLOCKS
from ...judge.designs.submission import TOP, Submission
from ...judge.ports.port_map import PortMap
from ...judge.timeout import Timeout
from ...judge.user_rtl.sources import as_paths
from ...judge.verdict import Verdict
from .child import Setup
from .function_blocks import judge_block_function
from .functions import CONTRACT, Learning
from .myhdl_blocks import judge_myhdl
from .running import Definition, Program

FEWEST = {"update": 3, "train": 2}
"""A function of one of these names is judged if it has this many parameters or more."""


def judge_python(
    settings: Submission,
    objects: dict[str, bytes],
    job: Job,
    timeout: Timeout,
    vcd: PathLike,
    is_doubled: bool,
) -> Verdict:
    """Judge the function, class or MyHDL block in a submission's files, or in pickled `objects`.

    If none fits the contract, `InputError` is raised. If a MyHDL block fails, its waveform is
    written to `vcd`. With `is_doubled`, a function is given half of the job's rate.
    """
    files = [path.absolute() for path in as_paths(settings.files)]
    folders = [str(path.parent) for path in files] or sys.path
    code: Setup = {"files": list(map(str, files)), "objects": objects, "folders": folders}
    try:
        with Program(code, timeout) as program:
            found = [one for one in program.definitions() if one.parameters]
            main, *others = _chosen(found, next(iter(objects), settings.named_top), settings.block)
            if main.kind == "block":
                verdict = judge_myhdl(code, main, settings, job, timeout, vcd)
                return replace(verdict.stopped_by(timeout), engine="myhdl")
            if settings.block:
                return judge_block_function(program, main, BLOCKS[settings.block](job.design))
            job.design.check_single("A Python function")
            predict = next((one for one in found if one.name == "predict"), None)
            ports = settings.ports or PortMap("")
            verdict = Learning(program, main, job, ports, is_doubled).verdict(predict)
            for other in others:
                if verdict.passed:
                    inner = Learning(program, other, job, ports, is_doubled).verdict(None)
                    doubt = f"{main.name} is right, so {other.name} may be a part of it."
                    verdict = verdict if inner.passed else inner.doubting(doubt)
            return verdict
    except (CircuitError, ToolError) as error:
        if timeout.has_stopped:
            raise InputError("The program gave no answer in time, and was stopped.") from None
        raise InputError(str(error).replace(ENDED, "The program ended")) from None


def _chosen(found: list[Definition], top: str | None, block: str | None) -> list[Definition]:
    """Choose what to judge among a student's definitions: one, or else `train` and `update`."""
    blocks = [one for one in found if one.kind == "block"]
    classes = [one for one in found if one.kind == "class"]
    usual = BLOCKS[block].module if block else TOP
    candidates = blocks or (found if block else classes)
    used = {name for one in candidates for name in one.uses}
    chosen = (
        [one for one in found if one.name == top]
        or [one for one in candidates if one.name.lower() == usual]
        or [one for one in candidates if one.name not in used]
    )
    kinds = 1
    if not (chosen or block):
        chosen = [one for one in found if len(one.parameters) >= FEWEST.get(one.name, math.inf)]
        kinds = len({one.name for one in chosen})
    if not chosen:
        raise InputError(f"It has no {usual}." if block else f"It has nothing to judge. {CONTRACT}")
    if len(chosen) > kinds:
        names = " and ".join(one.name for one in chosen)
        raise InputError(f"It is not clear which to judge of {names}. Name one with `top`.")
    return sorted(chosen, key=lambda one: one.name == "update")
