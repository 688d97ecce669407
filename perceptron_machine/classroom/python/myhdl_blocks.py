"""Judging a student's MyHDL block in MyHDL's own simulator.

It is not converted to Verilog, as MyHDL's converter gets some right designs wrong. A MyHDL block
does not declare its ports' widths: the caller makes the signals. So they are described here, from
the task or from the port map (the user's file that says what each port is for).
"""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from perceptron_hdl.ports import Port, port_list
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Format, signed_bits
from perceptron_model.training.job import Job
from perceptron_sim.engines.simulation import Simulation

from ...judge.blocks import BLOCKS
from ...judge.blocks.register import INDEX
from ...judge.designs.checks import check_dut, repeat
from ...judge.designs.dut import LearnerDut
from ...judge.designs.judging import WaveformRequest, judge_by_pins
from ...judge.designs.stalls import STALLS
from ...judge.designs.submission import Submission
from ...judge.ports.port_map import PortMap
from ...judge.timeout import Timeout
from ...judge.verdict import FLAG, NotChecked, Verdict
from .myhdl_bench import MyHDLToolchain, RemoteLearner, Wire
from .reading import EntryPoint
from .running import child_command

CONTROLS = "clock", "reset", "start", "learn", "first", "last", "load"
FLAGS = "ready", "done", "corrected", "overflow"
LISTS = {"weights": ("weights", "ws", "w"), "inputs": ("xs", "x", "inputs")}
"""A score unit may take its weights, and its inputs, as a list of signals with one of these names.
"""


def judge_myhdl(
    entry: EntryPoint, submission: Submission, job: Job, timeout: Timeout, vcd: PathLike | None
) -> Verdict:
    """Judge a student's MyHDL block, which is one part of a perceptron or a whole one.

    A whole one needs this project's standard ports, or a port map that says what its own are for.
    """
    design, given, names = job.design, submission.ports, entry.signature.names
    parameters = {**(given.get("parameters", {}) if given else {}), **submission.parameters}
    if submission.block:
        given = _with_lists(given, entry) if submission.block == "score-unit" else given
        roles = _roles_of_block(submission.block, design)
        if BLOCKS[submission.block].is_clocked:
            parameters = {name: INDEX for name in names if name.upper() == "INDEX"} | parameters
    elif given:
        roles = _roles_of_design(given, design)
    else:
        roles = {port.name: ((port.name,), _wire_of(port)) for port in port_list(design)}
    wires = {name: wire for name, wire in _wires(roles, given) if name in names}
    has_ours = not (given or submission.block)
    if has_ours and (missing := [name for name in roles if name not in wires]):
        raise InputError(
            f"{entry.name} has no port {missing[0]}. Give it the ports that `perceptron export "
            "--skeleton` writes, or describe its own in a map for `ports`."
        )
    if unknown := [name for name in entry.signature.required if name not in wires | parameters]:
        raise InputError(
            f"It is not clear what {unknown[0]} of {entry.name} is for. Name it in a map for "
            "`ports`, or give it a default."
        )
    toolchain = MyHDLToolchain(entry, wires, parameters, timeout)
    if not has_ours:
        return judge_by_pins(replace(submission, ports=given), job, toolchain, WaveformRequest(vcd))

    def started(vcd: PathLike | None) -> Simulation:
        """Start the child process that simulates a block with the standard ports."""
        setup = toolchain.setup(vcd is not None) | {"design": pickle.dumps(design).hex()}
        return Simulation(partial(child_command, entry, setup), vcd, timeout)

    with started(None) as child:
        verdict, calls = check_dut(LearnerDut(RemoteLearner(design, child)), job, entry.name)
    if WaveformRequest(vcd).is_wanted(verdict, toolchain):
        with started(vcd) as child:
            repeat(calls, LearnerDut(RemoteLearner(design, child)))
    left_out = NotChecked(STALLS, "that testbench is in Verilog and VHDL")
    return replace(verdict, not_checked=(*verdict.not_checked, left_out))


Roles = dict[str, tuple[Sequence[str], Wire]]
"""The roles give, for each key of a port map, the usual names of its ports and their signal."""


def _wire(direction: str, form: Format = FLAG, words: int = 0) -> Wire:
    return Wire(direction, form.bits, form.signed, words)


def _wire_of(port: Port) -> Wire:
    """Describe the MyHDL signal to make for one of this project's standard ports."""
    return Wire("input" if port.is_input else "output", port.bits, port.signed)


def _roles_of_block(kind: str, design: Design) -> Roles:
    """Describe the ports of one part of a perceptron, such as the "update-unit", for MyHDL.

    The result maps each port's purpose, such as "reset", to its usual names and its signal type.
    """
    block = BLOCKS[kind](design)
    roles: Roles = {"clock": (["clk"] if block.is_clocked else [], _wire("input"))}
    roles["reset"] = (), _wire("input")
    for direction, group in (("input", block.inputs), ("output", block.outputs)):
        for role in group:
            words = len(role.names) if role.key in LISTS else 0
            roles[role.key] = role.names, _wire(direction, role.form, words)
    return roles


def _roles_of_design(given: PortMap, design: Design) -> Roles:
    """Describe the ports that a student's whole perceptron may have, for MyHDL.

    The result gives the signal type for each purpose that a port can serve, such as "score".
    """
    x, w, weights = design.input_format, design.weight_format, design.features + 1
    wires = dict.fromkeys(CONTROLS, _wire("input")) | dict.fromkeys(FLAGS, _wire("output"))
    wires |= {
        "target": _wire("input"),
        "prediction": _wire("output"),
        "inputs": _wire("input", x, 0 if given.get("serial") else design.inputs),
        "weights": _wire("output", w, weights),
        "score": _wire("output", design.score_format),
        "load_address": Wire("input", design.index_bits, False),
        "load_data": _wire("input", w, 0 if "load_address" in given else weights),
    }
    return {key: ((), wire) for key, wire in wires.items()}


def _with_lists(given: PortMap | None, entry: EntryPoint) -> PortMap | None:
    """Return the user's port map, `given`, which says what each port is for, or else guess one.

    A guess is made only if the student's MyHDL block takes its weights or inputs as lists, under
    names such as `ws` and `xs`. Otherwise the result is None.
    """
    found = {
        k: name for k, names in LISTS.items() for name in names if name in entry.signature.names
    }
    return given or (PortMap(entry.name, found) if found else None)


def _wires(roles: Roles, given: PortMap | None) -> Iterator[tuple[str, Wire]]:
    """Yield the name of each port of a MyHDL block, with the signal to make for it.

    A port that holds several words under one name gets a list of signals.
    """
    for key, (usual, wire) in roles.items():
        names = given.names(key) if given and key in given else usual
        if values := given and given.get(f"{key}_values"):
            wire = wire._replace(bits=signed_bits(min(values), max(values)), signed=True)
        for name in names:
            base, is_word, _ = name.partition("[")
            is_list = len(names) == 1 and names is not usual
            words = wire.words if is_list else 0
            if is_word:  # such as w[0], which is one word of a list
                words = len(names)
            resets = (
                int(not (given and (name, True) in given.signals(key))) if key == "reset" else None
            )
            yield base, wire._replace(words=words, resets=resets)
    constants = given.get("constants", {}) if given else {}
    for name, value in constants.items():
        yield name, Wire("input", max(1, int(value).bit_length() + (value < 0)), value < 0)
