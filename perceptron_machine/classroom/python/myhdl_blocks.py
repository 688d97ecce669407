"""Judging a MyHDL block in MyHDL's own simulator, as its converter gets some right designs wrong.

A block does not declare its ports: the caller makes the signals. So they are made here, from what
the task or the port map says that each is for.
"""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from perceptron_hdl.ports import Port, port_list
from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Format, signed_bits
from perceptron_model.training.job import Job
from perceptron_sim.engines.simulation import Simulation

from ...judge.blocks import BLOCKS
from ...judge.blocks.register import INDEX
from ...judge.designs.checks import examine
from ...judge.designs.dut import LearnerDut
from ...judge.designs.history import play_again
from ...judge.designs.judging import Wave, judge_by_pins
from ...judge.designs.stalls import STALLS
from ...judge.designs.submission import Submission
from ...judge.designs.verdict import NotChecked, Verdict
from ...judge.designs.wrong_values import FLAG
from ...judge.port_maps.port_map import PortMap
from ...judge.timeout import Timeout
from .myhdl_bench import MyHDL, Remote, Wire
from .reading import Entry
from .running import child_command

CONTROLS = "clock", "reset", "start", "learn", "first", "last", "load"
FLAGS = "ready", "done", "corrected", "overflow"
LISTS = {"weights": ("weights", "ws", "w"), "inputs": ("xs", "x", "inputs")}
"""What a score unit may call its two lists of signals."""


def judge_myhdl(
    entry: Entry, submission: Submission, job: Job, timeout: Timeout, vcd: PathLike | None
) -> Verdict:
    design, given, names = job.design, submission.ports, entry.signature.names
    parameters = {**(given.parameters if given else {}), **submission.parameters}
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
    toolchain = MyHDL(entry, wires, parameters, timeout)
    if not has_ours:
        return judge_by_pins(replace(submission, ports=given), job, toolchain, Wave(vcd))

    def started(vcd: PathLike | None) -> Simulation:
        setup = toolchain.setup(vcd is not None) | {"design": pickle.dumps(design).hex()}
        return Simulation(partial(child_command, entry, setup), vcd, timeout)

    with started(None) as child:
        examined = examine(LearnerDut(Remote(design, child)), job, entry.name)
    verdict = examined.verdict
    if Wave(vcd).begins(verdict, toolchain):
        with started(vcd) as child, suppress(CircuitError):
            play_again(examined.worth_watching, LearnerDut(Remote(design, child)))
    left_out = NotChecked(STALLS, "that testbench is in Verilog and VHDL")
    return replace(verdict, not_checked=(*verdict.not_checked, left_out))


Roles = dict[str, tuple[Sequence[str], Wire]]
"""For each key of a map: the names of its ports unless the map renames them, and their signal."""


def _wire(direction: str, form: Format = FLAG, words: int = 0) -> Wire:
    return Wire(direction, form.bits, form.signed, words)


def _wire_of(port: Port) -> Wire:
    return Wire("input" if port.is_input else "output", port.bits, port.signed)


def _roles_of_block(kind: str, design: Design) -> Roles:
    block = BLOCKS[kind](design)
    roles: Roles = {"clock": (["clk"] * block.is_clocked, _wire("input"))}
    roles["reset"] = (), _wire("input")
    for direction, group in (("input", block.inputs), ("output", block.outputs)):
        for role in group:
            words = len(role.names) * (role.key in LISTS)
            roles[role.key] = role.names, _wire(direction, role.form, words)
    return roles


def _roles_of_design(given: PortMap, design: Design) -> Roles:
    x, w, weights = design.input_format, design.weight_format, design.features + 1
    wires = dict.fromkeys(CONTROLS, _wire("input")) | dict.fromkeys(FLAGS, _wire("output"))
    wires |= {
        "target": _wire("input"),
        "prediction": _wire("output"),
        "inputs": _wire("input", x, design.inputs * (not given.get("serial"))),
        "weights": _wire("output", w, weights),
        "score": _wire("output", design.score_format),
        "load_address": Wire("input", design.index_bits, False),
        "load_data": _wire("input", w, weights * ("load_address" not in given)),
    }
    return {key: ((), wire) for key, wire in wires.items()}


def _with_lists(given: PortMap | None, entry: Entry) -> PortMap | None:
    found = {
        k: name for k, names in LISTS.items() for name in names if name in entry.signature.names
    }
    return given or (PortMap(entry.name, found) if found else None)


def _wires(roles: Roles, given: PortMap | None) -> Iterator[tuple[str, Wire]]:
    """One name for several words is a list of signals."""
    for key, (usual, wire) in roles.items():
        names = given.names(key) if given and key in given else usual
        if values := given and given.get(f"{key}_values"):
            wire = wire._replace(bits=signed_bits(min(values), max(values)), signed=True)
        for name in names:
            base, is_word, _ = name.lstrip("!~ ").partition("[")
            is_list = len(names) == 1 and names is not usual
            words = len(names) if is_word else wire.words * is_list
            resets = int(not name.startswith(("!", "~"))) if key == "reset" else None
            yield base, wire._replace(words=words, resets=resets)
    for name, value in given.get("constants", {}).items() if given else ():
        yield name, Wire("input", max(1, int(value).bit_length() + (value < 0)), value < 0)
