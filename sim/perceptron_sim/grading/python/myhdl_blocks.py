"""Judging a MyHDL block in MyHDL's own simulator, as its converter gets some right designs wrong.

A block does not declare its ports: the caller makes the signals. So they are made here, from what
the task or the port map says that each is for.
"""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from perceptron_hdl.ports import Port, port_list
from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array, Format, signed_bits
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_model.training.learner import Answers, Learner

from ...engines.own.sources import Parameter, Sources
from ...engines.own.toolchain import Drive, FoundPort, Toolchain
from ...engines.simulation import Command, Simulation
from ...tools.conversation import Allowance
from ..blocks import BLOCKS
from ..blocks.register import INDEX
from ..judging import examine_and_watch, judge_wired
from ..mapping.port_map import PortMap
from ..stalls import STALLS
from ..subject import LearnerSubject, Subject
from ..submission import Submission
from ..verdict import NotChecked, Verdict
from ..wrong_values import FLAG
from .reading import Entry
from .running import child_command

CONTROLS = "clock", "reset", "start", "learn", "first", "last", "load"
FLAGS = "ready", "done", "corrected", "overflow"
LISTS = {"weights": ("weights", "ws", "w"), "inputs": ("xs", "x", "inputs")}
"""What a score unit may call its two lists of signals."""


class Wire(NamedTuple):
    """A signal to make, or a list of so many `words`. A reset has the level at which it `resets`."""

    direction: str
    bits: int
    signed: bool
    words: int = 0
    resets: int | None = None


def judge_myhdl(
    entry: Entry, submission: Submission, job: Job, allowance: Allowance, vcd: PathLike | None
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
    toolchain = MyHDL(entry, wires, parameters, allowance)
    if not has_ours:
        return judge_wired(replace(submission, ports=given), job, toolchain, vcd)

    @contextmanager
    def opened(wave: PathLike | None) -> Iterator[Subject]:
        setup = toolchain.setup(wave is not None) | {"design": pickle.dumps(design).hex()}
        with Simulation(partial(child_command, entry, setup), wave, allowance) as simulation:
            yield LearnerSubject(Remote(design, simulation))

    verdict = examine_and_watch(opened, job, entry.name, vcd)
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
    found = {k: name for k, names in LISTS.items() for name in names if name in entry.signature.names}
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


class MyHDL(Toolchain):
    """`myhdl_child` stands in for the bench of `pins.py`. Nothing is compiled."""

    name, programs = "myhdl", ()

    def __init__(
        self,
        entry: Entry,
        wires: dict[str, Wire],
        parameters: dict[str, Parameter],
        allowance: Allowance,
    ) -> None:
        sources = Sources(entry.path.name, (), "verilog", top=entry.name, parameters=parameters)
        super().__init__(sources, allowance)
        self._entry, self._wires = entry, wires

    def setup(self, vcd: bool) -> dict[str, Any]:
        return {"wires": self._wires, "parameters": self.sources.literals(), "vcd": vcd}

    def build_pins(
        self, folder: Path, drives: Sequence[Drive], clock: int, watched: Sequence[str], vcd: bool
    ) -> Command:
        driven = [(drive.port.name, drive.element, drive.low) for drive in drives]
        setup = self.setup(vcd) | {"drives": driven, "clock": clock, "watched": watched}
        return child_command(self._entry, setup, folder)

    def _elaborate(self, folder: Path) -> list[FoundPort]:
        return [
            FoundPort(name, wire.direction, wire.bits - 1, 0, range(wire.words) or None)
            for name, wire in self._wires.items()
        ]

    def instance(self, ports: Sequence[Port]) -> str:
        raise NotImplementedError("No bench in HDL can hold a MyHDL block.")

    def _compile(self, folder: Path, top: str, bench: str, vcd: bool) -> Command:
        raise NotImplementedError("No bench in HDL can hold a MyHDL block.")


class Remote(Learner):
    """A block with our ports, which the child drives as the `myhdl` engine drives our own."""

    name = "myhdl"

    def __init__(self, design: Design, simulation: Simulation) -> None:
        super().__init__(design)
        self._simulation = simulation
        self.batch_size = max(1, 200 // (design.features * design.responses))

    def load(self, weights: Array) -> None:
        self._ask("load", weights)

    def read(self, *, sums: bool = False) -> Array:
        weights: Array = self._ask("read", sums=sums)
        return weights

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        answers: Answers = self._ask("present", samples, order, learn=learn)
        return answers

    def _ask(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        (seen,) = self._simulation.play(pickle.dumps((method, arguments, keywords)).hex())
        answer = pickle.loads(bytes.fromhex(seen))
        if isinstance(answer, CircuitError):
            raise answer
        return answer
