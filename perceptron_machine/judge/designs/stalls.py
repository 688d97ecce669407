"""Testing a design's valid/ready handshakes with stalls, resets and samples back to back.

This is the last check of a design that has this project's standard ports. It runs the self-checking
testbench that the command `export` writes, and reads what that prints. A fault that only this check
finds is not matched to a known mistake.
"""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers
from perceptron_sim.engines.simulation import Simulation
from perceptron_sim.testbench.files import files_for
from perceptron_sim.testbench.full_vectors import FullVectors

from ..slips.method import Method, labels
from ..slips.worked_solution import work_sample
from ..user_rtl.toolchain import Toolchain
from .history import raw_inputs
from .verdict import FLAG, Fault, WrongValue, wrong_value

# The testbench at times keeps `result_ready` low until `result_valid` is high. When a sample takes
# several transfers, it changes `sample_target` and `sample_learn` after the first, and fills any
# unused input slots.
STALLS = "stalls and resets"
STEPS_PER_ANSWER = 16
_NUMBER = r"(-?[\d.]+)"
_WRONG_VALUE = re.compile(
    r"FAIL at (step \d+): in (?:result (\d+), result_(\w+)(?: of class (\d+))?"
    rf"|the read of address (\d+), weight_value) is {_NUMBER} and should be {_NUMBER}"
)


class _Vectors(FullVectors):
    """Test vectors (inputs and expected outputs) that remember how each output came about.

    For each expected result, `met` holds the weights before it, the sample, and whether learning
    was on. A worked solution for a wrong result is made from those.
    """

    def __init__(self, design: Design) -> None:
        self.met: list[tuple[Array, Samples, int, bool]] = []
        super().__init__(design, strict=False)

    def _present(self, samples: Samples, index: int, learn: bool) -> Answers:
        self.met.append((self._model.read(), samples, index, learn))
        return super()._present(samples, index, learn)


_vectors = lru_cache(maxsize=2)(_Vectors)


def run_testbench(
    design: Design, toolchain: Toolchain, vcd: PathLike | None = None
) -> Fault | None:
    """Test a user's design with stalls and resets, and return its fault, or None if it passes.

    The test is the self-checking testbench that the command `export` writes.
    """
    vectors, dumps = _vectors(design), vcd is not None
    facts = {"instance": toolchain.instance(vectors.ports), "answers_every": STEPS_PER_ANSWER}
    files = files_for(vectors, toolchain.language, "perceptron", vcd=dumps, **facts)
    build = partial(toolchain.build, top="perceptron_tb", files=files, vcd=dumps)
    with Simulation(build, vcd, toolchain.timeout) as simulation:
        try:
            printed = simulation.finish()
        except CircuitError as error:
            return Fault("behaviour", _message(str(error).rstrip(".")), STALLS)
    # Match more than the word PASS or FAIL, which the design may print too.
    if wrong := _WRONG_VALUE.search(printed):
        return replace(_explained(vectors, *wrong.groups()), message=_message(wrong[0]))
    if failure := re.search(r"FAIL at step .*", printed):
        return Fault("behaviour", _message(failure[0]), STALLS)
    if not re.search(r"PASS: \d+ results and \d+ weights", printed):
        return Fault("behaviour", _message("The simulation ended in mid-run"), STALLS)
    return None


def _message(failure: str) -> str:
    """Put the testbench's own complaint into a sentence that says which check failed."""
    return (
        "The circuit is right one sample at a time, but not with stalls, resets and samples "
        f"back to back. {failure}. `perceptron export` writes that testbench."
    )


def _explained(
    vectors: _Vectors, step: str, result: str, field: str, unit: str, address: str, *values: str
) -> Fault:
    """Turn the parts of the testbench's FAIL line into a fault, with the right value worked out."""
    design, place = vectors.design, f"at {step} of the testbench"
    if address:
        form = design.weight_format
    elif field == "score":
        form = design.score_format
    else:
        form = FLAG
    circuit, model = (form.nearest(Fraction(value)) for value in values)
    if address:
        field = f"the weight at address {address}"
        return wrong_value(STALLS, place, WrongValue(field, circuit, model, form))
    weights, samples, index, learn = vectors.met[int(result) - 1]
    (x,), k = raw_inputs(design, samples, np.array([index])), int(unit or 0)
    y = labels(int(samples.targets[index]), design.responses)[k]
    worked = "class" if field == "prediction" and design.responses > 1 else field
    working = work_sample(Method.of(design), weights[k].tolist(), x, y, worked, learn=learn)
    return wrong_value(STALLS, place, WrongValue(field, circuit, model, form), working)
