"""Judging a submission in Python. Its code is only ever run in a child process.

`reading` finds what is to be judged, without running it.

`functions` judges a plain function or class: `shapes` says how to call it, and `trials` with what.
`function_blocks` judges a function as one block. `running` starts the `child` that calls either.

`myhdl_blocks` judges a MyHDL block. `myhdl_child` simulates it, and `myhdl_bench` talks to that.
"""

from __future__ import annotations

import re
from dataclasses import replace

from perceptron_model.errors import CircuitError, InputError, ToolError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job

from ...judge.designs.submission import Submission
from ...judge.timeout import Limits, Timeout
from ...judge.user_rtl.sources import as_paths
from ...judge.verdict import Fault, Verdict
from .child import FAULT
from .function_blocks import judge_block_function
from .functions import judge_function
from .myhdl_blocks import judge_myhdl
from .reading import find_entry

_IN_PYTHONS_WORDS = {
    rf"The simulation ended in mid-run\..*{FAULT} ": "",
    "The simulation ended in mid-run": "The program ended before it had answered",
    "The circuit hangs: the simulation stood still": "The program gave no answer",
    "a combinational loop, or a loop or an always block that never waits": "a loop that never ends",
    "The circuit prints": "The program prints",
    "prints and never waits": "prints and never ends",
}
"""The child is run as a simulator is, so messages about it are reworded to fit a program."""


def judge_python(
    submission: Submission, job: Job, *, limits: Limits, vcd: PathLike | None = None
) -> Verdict:
    """Judge a submission in Python: a function, a class or a MyHDL block.

    `job` holds the samples and the training settings. The submission's `top` may name the
    definition to judge. If a MyHDL block fails, its waveform is written to `vcd`.
    """
    engine, timeout = "python", Timeout(limits)
    try:
        entry = find_entry(as_paths(submission.files), submission.named_top, submission.block)
        if entry.is_myhdl:
            engine = "myhdl"
            verdict = judge_myhdl(entry, submission, job, timeout, vcd)
        elif submission.block:
            verdict = judge_block_function(entry, submission.block, job.design, timeout)
        else:
            verdict = judge_function(entry, job, timeout)
    except (InputError, OSError) as error:
        verdict = Verdict("", fault=Fault("build", str(error)))
    except (CircuitError, ToolError) as error:
        verdict = Verdict("", fault=Fault("behaviour", str(error)))
    fault = verdict.fault
    if fault:
        message = fault.message
        for simulators, pythons in _IN_PYTHONS_WORDS.items():
            message = re.sub(simulators, pythons, message, flags=re.DOTALL)
        fault = replace(fault, message=message)
    return replace(verdict, name=submission.name, engine=engine, fault=fault)
