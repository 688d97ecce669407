"""Judging a submission in HDL: from its files to a `Verdict`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from perceptron_hdl.ports import port_list
from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError, ToolError, plural
from perceptron_model.files import PathLike, check_writable
from perceptron_model.training.job import Job
from perceptron_model.training.passes import train

from ..blocks import BLOCKS, check_block
from ..blocks.wired import WiredBlock
from ..ports.wiring import offering_a_map
from ..timeout import Limits, Timeout
from ..user_rtl import choose_toolchain
from ..user_rtl.our_ports import UserBench
from ..user_rtl.toolchain import Toolchain
from ..verdict import Fault, NotChecked, Verdict
from .checks import PORTS, Run, after_fault, check_dut, repeat
from .dut import LearnerDut
from .mapped import STARTER, MappedDesign
from .stalls import STALLS, run_testbench
from .submission import TOP, Submission

QUICK = Limits()
"""The default time limits, which suit marking many designs."""


class WaveformRequest(NamedTuple):
    """A request for a waveform: its file, and whether it is also wanted of a design that passes."""

    path: PathLike | None
    if_right: bool = False

    def is_wanted(self, verdict: Verdict, toolchain: Toolchain) -> bool:
        """Return whether a design with this verdict should be simulated again for a waveform.

        This also resets the `toolchain`'s timer, so that the second simulation gets the full time.
        """
        toolchain.timeout.used_seconds = 0
        return self.path is not None and (self.if_right or not verdict.passed)


def judge(
    submission: Submission,
    job: Job,
    *,
    limits: Limits = QUICK,
    vcd: PathLike | None = None,
    vcd_if_right: bool = True,
    run: Run = train,
) -> Verdict:
    """Compile and check one design in HDL, and return its verdict.

    `job` holds the samples, the number formats and the learning rule. Whatever is wrong with the
    design goes into the verdict. An exception is raised only for what would stop any design: a
    missing simulator, or a job that no such circuit can do. Nothing is printed, and several threads
    or processes may call this at once.

    `vcd` gets a waveform that ends at the fault. If there is no fault, it gets the run on the data,
    unless `vcd_if_right` is false.
    """
    job.design.check_circuit()
    job.raw_start()  # raises if a start weight does not fit its format
    if vcd is not None:
        check_writable(vcd)
    if submission.ports and not submission.block:
        job.design.check_single("A design with `ports`")
        submission.ports.check_weights(bool(job.raw_start().any()))
    try:
        toolchain = choose_toolchain(submission.engine, submission.sources(), Timeout(limits))
    except (InputError, OSError) as error:
        return Verdict(submission.name, fault=Fault("build", str(error), PORTS))
    try:
        judging = judge_by_pins if submission.block or submission.ports else _judge_by_our_ports
        verdict = judging(submission, job, toolchain, WaveformRequest(vcd, vcd_if_right), run)
    except (InputError, ToolError, OSError) as error:
        fault = Fault("stopped" if isinstance(error, ToolError) else "build", str(error), PORTS)
        return Verdict(submission.name, toolchain.name, fault)
    verdict, not_checked = verdict.stopped_by(toolchain.timeout), verdict.not_checked
    if not toolchain.shows_unknown_bits:
        not_checked += (NotChecked("unknown bits", f"{toolchain.name} has no X or Z"),)
    return replace(verdict, checked=(PORTS, *verdict.checked), not_checked=not_checked)


def judge_by_pins(
    submission: Submission, job: Job, toolchain: Toolchain, wave: WaveformRequest, run: Run = train
) -> Verdict:
    """Judge one block, or a perceptron with its own port names, by driving its ports directly.

    Ports that do not fit raise `InputError`.
    """
    if submission.block:
        wired = WiredBlock(BLOCKS[submission.block], job.design, toolchain, submission.ports)
        with wired.running(None) as answer:
            verdict, cases = check_block(wired.block, answer, submission.name)
        if wave.is_wanted(verdict, toolchain):
            with wired.running(wave.path) as answer, suppress(CircuitError):
                answer(cases)
        return replace(verdict, engine=toolchain.name, notes=wired.notes if verdict.fault else ())
    assert submission.ports
    mapped = MappedDesign(job.design, toolchain, submission.ports)
    with mapped.running(None):
        verdict, calls = check_dut(mapped, job, submission.name, run)
    if wave.is_wanted(verdict, toolchain):
        with mapped.running(wave.path):
            repeat(calls, mapped)
    if not (verdict.fault and (field := verdict.fault.field)):
        return verdict
    notes = [*mapped.notes, *submission.ports.hints(field)]
    if verdict.fault.place == "when read after 0 samples" and not mapped.loads:
        notes.append("If the design is meant to start from other weights, give `init` them.")
        verdict = verdict.doubting("It starts from weights of its own.")
    return verdict.blaming(submission.ports.signal_of(field, 0, job.design), notes)


def _judge_by_our_ports(
    submission: Submission, job: Job, toolchain: Toolchain, wave: WaveformRequest, run: Run
) -> Verdict:
    """Judge a design with the standard ports: sample by sample, then with stalls and resets."""
    design = job.design
    _check_ports(submission, design, toolchain)
    with UserBench(design, toolchain) as bench:
        verdict, calls = check_dut(LearnerDut(bench), job, submission.name, run)
    if verdict.fault:
        verdict = replace(verdict, not_checked=(*verdict.not_checked, after_fault(STALLS)))
    else:
        verdict = run_testbench(design, toolchain, verdict, wave.path)
    is_stalled = verdict.fault and verdict.fault.check == STALLS
    if wave.is_wanted(verdict, toolchain) and not is_stalled:
        with UserBench(design, toolchain, wave.path) as bench:
            repeat(calls, LearnerDut(bench))
    return verdict


def _check_ports(submission: Submission, design: Design, toolchain: Toolchain) -> None:
    """Refuse a module that lacks the standard ports, and suggest a file that maps its own."""
    sources, found = toolchain.sources, dict(toolchain.ports)
    faults = []
    for port in port_list(design):
        wanted = ("input" if port.is_input else "output"), port.bits
        got = found.pop(port.name, None)
        if got is None or (got.direction, got.bits) != wanted:
            now = "is missing" if got is None else f"is {_kind(got.direction, got.bits)}"
            faults.append(f"{port.name} {now}, and should be {_kind(*wanted)}")
    undriven = [name for name, port in found.items() if port.direction == "input"]
    faults += [f"{name} is an input that nothing drives" for name in undriven]

    if "sample_valid" not in toolchain.ports and "result_valid" not in toolchain.ports:
        with offering_a_map(toolchain, STARTER):
            raise InputError(f"{sources.name} has ports of its own.")
    if sources.top != TOP and not submission.named_top:
        raise InputError(
            f"{sources.name} has no module `{TOP}`. Give the top module that name, or add "
            f"`top={sources.top!r}`."
        )
    if faults:
        listing = "\n  ".join(faults)
        raise InputError(
            f"{sources.name} has the wrong port list for {design.inputs} inputs in "
            f"{design.port_format}, weights in {design.weight_format} and the {design.core} "
            f"core:\n  {listing}\n"
            "Give the formats that it was written for, or start from `perceptron export "
            "--skeleton` with these options. For ports of its own, give a map to `ports`."
        )


def _kind(direction: str, bits: int) -> str:
    """Describe a port in words, such as "an input of 4 bits"."""
    return f"an {direction} of {plural(bits, 'bit')}"
