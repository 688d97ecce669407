"""Marking a user's own Verilog: its port list first, and after the data's run, the hard cases."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from perceptron_hdl.ports import port_list
from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError
from perceptron_model.formats import Format
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Learner

from .. import tools
from ..cosim.checked import Mismatch
from ..engines import open_engine
from ..engines.user_verilog import compile_rtl, name_of
from ..testbench.corners import Corner, corners
from ..testbench.files import testbench_files

SECONDS = 60.0
MOST_VALUES = 8


def check_ports(rtl: list[Path], design: Design) -> None:
    """Refuse Verilog that does not compile, or whose module `perceptron` has other ports."""
    found = _ports(rtl)
    faults = []
    for port in port_list(design):
        wanted = ("input" if port.is_input else "output"), port.bits
        got = found.pop(port.name, None)
        if got != wanted:
            now = "is missing" if got is None else f"is {_kind(*got)}"
            faults.append(f"{port.name} {now}, and should be {_kind(*wanted)}")
    faults += [
        f"{name} is an input that nothing drives" for name, p in found.items() if p[0] == "input"
    ]
    if faults:
        raise InputError(
            f"{name_of(rtl)} has the wrong port list for {design.inputs} inputs in "
            f"{design.input_format}, weights in {design.weight_format} and the {design.core} "
            "core:\n  "
            + "\n  ".join(faults)
            + "\nGive the formats that it was written for, or start from `perceptron export "
            "--skeleton` with these options."
        )


def _kind(direction: str, bits: int) -> str:
    return f"an {direction} of {bits} bit{'s' * (bits != 1)}"


def _ports(rtl: list[Path]) -> dict[str, tuple[str, int]]:
    """Each port's direction and width, as Icarus elaborates them."""
    with tools.scratch() as folder:
        compile_rtl(rtl, folder, "perceptron")
        compiled = (folder / "compiled").read_text(errors="replace")
    scopes = re.split(r"^\S+ \.scope ", compiled, flags=re.MULTILINE)
    top = next(scope for scope in scopes if scope.startswith('module, "perceptron" "perceptron"'))
    listed = re.findall(r'\.port_info \d+ /(\w+) (\d+) "(.*)"', top)
    return {name: (direction.lower(), int(bits)) for direction, bits, name in listed}


def check_hard_cases(rtl: list[Path], job: Job) -> None:
    """What the data may never reach: corner values, then stalls, resets and full speed."""
    with open_engine("icarus", job, rtl=rtl) as learner:
        for corner in corners(job.design):
            _check_corner(learner, corner)
    with tools.scratch() as folder:
        for name, text in testbench_files(job.design).items():
            (folder / name).write_text(text)
        compile_rtl(rtl, folder, "perceptron_tb", "perceptron_tb.v")
        failure = _run_testbench(folder)
    if failure:
        raise CircuitError(
            "The circuit is right one sample at a time, but not with stalls, resets and samples "
            f"back to back. {failure}. `perceptron export` writes that testbench."
        )


def _run_testbench(folder: Path) -> str | None:
    """What went wrong, if anything. The circuit may print a PASS or a FAIL of its own."""
    try:
        printed = tools.run("vvp", ["-n", "compiled"], folder, check=False, timeout=SECONDS).stdout
    except tools.ToolTimeout:
        return f"It hangs, and had not finished after {SECONDS:g} seconds"
    if failure := re.search(r"FAIL at step .*", printed):
        return failure[0]
    passed = re.search(r"PASS: \d+ results and \d+ weights", printed)
    return None if passed else "The simulation ended in mid-run"


def _check_corner(learner: Learner, corner: Corner) -> None:
    """One sample at a time, so that a fault can be told with the very values that show it."""
    design, samples = learner.design, corner.samples
    about = "while its weights were loaded and read back"
    try:
        learner.load(corner.weights)
        for learn, row in np.ndindex(2, len(samples)):
            weights = learner.read()
            about = (
                f"with weights {_listed(weights.ravel(), design.weight_format)}, inputs "
                f"{_listed(design.input_format.quantize(samples.x[row]), design.input_format)}, "
                f"target {samples.targets[row]} and learn {learn}"
            )
            learner.present(samples, np.array([row]), learn=bool(learn))
        learner.read()
        if design.average:
            learner.read(sums=True)
    except Mismatch as error:
        place = f"on corner values ({corner.about}), {about}"
        raise Mismatch(place, error.field, error.circuit, error.model) from None
    except CircuitError as error:
        raise CircuitError(f"On corner values ({corner.about}), {about}: {error}") from None


def _listed(words: Iterable[int], form: Format) -> str:
    texts = [form.text(word) for word in words]
    return f"({', '.join(texts[:MOST_VALUES] + ['...'] * (len(texts) > MOST_VALUES))})"
