"""Testing a design's valid/ready handshakes with stalls, resets and samples back to back.

This is the last check of a design that has this project's standard ports. It runs the self-checking
testbench that the command `export` writes. That at times keeps `result_ready` low until
`result_valid` is high. When a sample takes several transfers, it changes `sample_target` and
`sample_learn` after the first, and fills any unused input slots.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError
from perceptron_model.files import PathLike
from perceptron_sim import tools
from perceptron_sim.engines.simulation import ENDED, Simulation
from perceptron_sim.testbench.files import files_for
from perceptron_sim.testbench.full_vectors import FullVectors

from ...data.formats.lines import open_lines
from ..captures.replaying import replay_capture
from ..captures.setup import completed_map
from ..captures.vcd import Vcd
from ..ports.port_map import PortMap
from ..user_rtl.toolchain import Toolchain
from ..verdict import Fault, Verdict

STALLS = "stalls and resets"
STEPS_PER_ANSWER = 16
_vectors = lru_cache(maxsize=2)(FullVectors)


def run_testbench(
    design: Design, toolchain: Toolchain, verdict: Verdict, vcd: PathLike | None
) -> Verdict:
    """Test a design with stalls and resets, and add that to the `verdict` of the earlier checks.

    If it fails, `vcd` gets the waveform. The scoreboard then replays that, to work the fault out.
    """
    verdict = replace(verdict, checked=(*verdict.checked, STALLS))
    if not (complaint := _complaint(design, toolchain, None)):
        return verdict
    message = (
        "The circuit is right one sample at a time, but not with stalls, resets and samples "
        f"back to back. {complaint}. `perceptron export` writes that testbench."
    )
    fault, is_value = Fault("behaviour", message, STALLS), " and should be " in complaint
    with tools.scratch() as folder, suppress(InputError):
        wave, toolchain.timeout.used_seconds = vcd or folder / "wave.vcd", 0
        if vcd or is_value:
            _complaint(design, toolchain, wave)
        if is_value:
            with open_lines(wave) as source:
                capture, start = Vcd(source), list(map(list, design.weights_after_reset))
                our_ports = completed_map(capture, PortMap(""))
                found = replay_capture(capture, our_ports, design, start, are_stated=True)
            fault = replace(found.fault or fault, message=message, check=STALLS)
            verdict = replace(verdict, slips=found.slips, diagnosis=found.diagnosis)
    return replace(verdict, fault=fault)


def _complaint(design: Design, toolchain: Toolchain, vcd: PathLike | None) -> str | None:
    """Run the testbench, and return what it finds wrong, or None if the design passes."""
    vectors, dumps = _vectors(design, strict=False), vcd is not None
    facts = {"instance": toolchain.instance(vectors.ports), "answers_every": STEPS_PER_ANSWER}
    files = files_for(vectors, toolchain.language, "perceptron", vcd=dumps, **facts)
    build = partial(toolchain.build, top="perceptron_tb", files=files, vcd=dumps)
    with Simulation(build, vcd, toolchain.timeout) as simulation:
        try:
            printed = simulation.finish()
        except CircuitError as error:
            return str(error).rstrip(".")
    # Match more than the word PASS or FAIL, which the design may print too.
    if failure := re.search(r"FAIL at step .*", printed):
        return failure[0]
    return None if re.search(r"PASS: \d+ results and \d+ w", printed) else ENDED
