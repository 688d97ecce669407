"""Judging a student's MyHDL block in MyHDL's own simulator.

It is not converted to Verilog, as MyHDL's converter gets some right designs wrong. A MyHDL block
does not declare its ports' widths: the caller makes the signals. So they are described here, from
the task or from the port map.
"""

from __future__ import annotations

import json
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple

from perceptron_hdl.ports import port_list
from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import BIPOLAR, Array, signed_bits
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job
from perceptron_sim.engines.simulation import Command, Simulation

from ...judge.blocks import BLOCKS
from ...judge.blocks.block import BlockSpec
from ...judge.blocks.register import INDEX
from ...judge.designs.checks import check_dut, repeat
from ...judge.designs.dut import Dut, Shown
from ...judge.designs.judging import WaveformRequest, judge_by_pins
from ...judge.designs.stalls import STALLS
from ...judge.designs.submission import Submission
from ...judge.ports.port_map import RESULTS, PortMap
from ...judge.timeout import Timeout
from ...judge.user_rtl.sources import Sources
from ...judge.user_rtl.toolchain import DrivenPort, FoundPort, Toolchain
from ...judge.verdict import NotChecked, Verdict
from .child import Setup
from .running import Definition, child_command

CHILD = "-m", f"{__package__}.myhdl_child"
LISTS = "weights", "inputs", "load_data"
"""A port map may give one name for each of these keys. That port then gets a list of signals."""


class Wire(NamedTuple):
    """The signal to make for one port, or the list of so many `words` if that is not 0.

    For a reset, `resets` is its active level.
    """

    is_input: bool
    bits: int = 1
    signed: bool = False
    words: int = 0
    resets: bool | None = None


class MyHDLToolchain(Toolchain):
    """Runs a MyHDL block in a child process, behind the same interface as an HDL simulator."""

    name, programs = "myhdl", ()

    def __init__(self, setup: Setup, sources: Sources, timeout: Timeout) -> None:
        super().__init__(sources, timeout)
        self.setup: Setup = setup | {"parameters": sources.literals()}

    def build_pins(
        self,
        folder: Path,
        drives: Sequence[DrivenPort],
        clock: int,
        watched: Sequence[str],
        vcd: bool,
    ) -> Command:
        pins = {"drives": drives, "clock": clock, "watched": watched, "vcd": vcd}
        return child_command(CHILD, self.setup | pins, folder)

    def _elaborate(self, folder: Path) -> list[FoundPort]:
        return [
            FoundPort(name, "input" if is_input else "output", bits - 1, 0, range(words) or None)
            for name, (is_input, bits, _, words, _) in self.setup["wires"].items()
        ]


class RemoteDut(Simulation, Dut):
    """A MyHDL block with the standard ports, which the child drives as we drive our own circuit."""

    name, batch_size = "myhdl", 50

    def load(self, weights: Array) -> None:
        self._ask(methodcaller("load", weights))

    def read(self, *, sums: bool = False) -> Shown:
        return list(self._ask(methodcaller("read", sums=sums)))

    def present(self, samples: Samples, order: Array, *, learn: bool, idle: int = 0) -> list[Shown]:
        return list(self._ask(methodcaller("present", samples, order, learn=learn)))

    def _ask(self, call: Callable[[Dut], Any]) -> Any:
        result, error = json.loads("".join(self.play(pickle.dumps(call).hex())))
        if error:
            raise CircuitError(error)
        return result


def judge_myhdl(
    code: Setup, top: Definition, settings: Submission, job: Job, timeout: Timeout, vcd: PathLike
) -> Verdict:
    """Judge the MyHDL block `top`, which is one part of a perceptron or a whole one.

    A whole one needs the standard ports, or a port map that says what its own are for.
    """
    design, ports, names = job.design, settings.ports, top.parameters
    parameters = settings.all_parameters
    if settings.block:
        ports, kinds = _of_block(BLOCKS[settings.block](design), ports or PortMap(top.name), names)
        parameters = {name: INDEX for name in names if name.upper() == "INDEX"} | parameters
        wires = dict(_mapped(ports, kinds))
    elif ports:
        wires = dict(_mapped(ports, _of_design(design, ports)))
    else:
        wires = {p.name: Wire(p.is_input, p.bits, p.signed) for p in port_list(design)}
    unknown = [name for name in top.required if name not in wires | parameters]
    if unknown or (not ports and wires.keys() - names):
        raise InputError(
            f"{top.name} has ports of its own. Give it those that `perceptron export --skeleton` "
            f"writes, or name all of these in a map for `ports`: {', '.join(top.required)}."
        )
    setup = code | {"top": top.number, "wires": {n: wires[n] for n in names if n in wires}}
    sources = Sources(top.name, (), "verilog", top=top.name, parameters=parameters)
    toolchain, wave = MyHDLToolchain(setup, sources, timeout), WaveformRequest(vcd)
    if ports:
        return judge_by_pins(replace(settings, ports=ports), job, toolchain, wave)

    def started(vcd: PathLike | None) -> RemoteDut:
        setup = toolchain.setup | {"design": design, "vcd": vcd is not None}
        return RemoteDut(partial(child_command, CHILD, setup), vcd, timeout)

    with started(None) as dut:
        verdict, calls = check_dut(dut, job, top.name)
    if wave.is_wanted(verdict, toolchain):
        with started(vcd) as dut:
            repeat(calls, dut)
    left_out = NotChecked(STALLS, "that testbench is in Verilog and VHDL")
    return replace(verdict, not_checked=(*verdict.not_checked, left_out))


def _of_block(
    block: BlockSpec, ports: PortMap, names: list[str]
) -> tuple[PortMap, dict[str, Wire]]:
    """Return a block's port map, completed from the `names` of its ports, and each key's signal."""
    usual: dict[str, Any] = {"clock": "clk"} if block.is_clocked else {}
    kinds = {}
    for role in *block.inputs, *block.outputs:
        form = role.form
        kinds[role.key] = Wire(role in block.inputs, form.bits, form.signed, len(role.names))
        if role.key in names or role.names[0] in names:
            usual[role.key] = role.key if role.key in names else list(role.names)
    return replace(ports, entries=usual | dict(ports.entries)), kinds


def _of_design(design: Design, ports: PortMap) -> dict[str, Wire]:
    """Return the signal for each key of a whole perceptron's port map, but for its input bits."""
    x, w, weights = design.port_format, design.weight_format.bits, design.features + 1
    return dict.fromkeys(("ready", "done", *RESULTS), Wire(False)) | {
        "inputs": Wire(
            True, x.bits, x.signed and x != BIPOLAR, 0 if ports.get("serial") else design.inputs
        ),
        "weights": Wire(False, w, True, weights),
        "score": Wire(False, design.score_format.bits, True),
        "load_address": Wire(True, design.index_bits),
        "load_data": Wire(True, w, True, 0 if "load_address" in ports else weights),
    }


def _mapped(ports: PortMap, kinds: dict[str, Wire]) -> Iterator[tuple[str, Wire]]:
    """Yield each port that a map names, with its signal. `kinds` has those of its keys."""
    for key in ports.signal_keys:
        wire, signals = kinds.get(key, Wire(True)), ports.signals(key)
        if values := ports.get(f"{key}_values"):
            wire = wire._replace(bits=signed_bits(min(values), max(values)), signed=True)
        for name, is_inverted in signals:
            base, is_word, _ = name.partition("[")  # such as w[0], which is one word of a list
            words = len(signals) if is_word else 0
            if key in LISTS and len(signals) == 1 and not name[-1].isdigit():
                words = wire.words
            yield (
                base,
                wire._replace(words=words, resets=not is_inverted if key == "reset" else None),
            )
    for name, value in ports.get("constants", {}).items():
        yield name, Wire(True, max(1, int(value).bit_length() + (value < 0)), value < 0)
