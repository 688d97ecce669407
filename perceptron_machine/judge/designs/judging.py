"""Judging a submission in HDL: from its files to a `Verdict`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from perceptron_hdl.ports import port_list
from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError, ToolError
from perceptron_model.files import PathLike, check_writable
from perceptron_model.training.job import Job
from perceptron_model.training.passes import train

from ..blocks import BLOCKS, examine_block
from ..blocks.wired import WiredBlock
from ..port_maps.mapped import MappedDesign
from ..port_maps.starter import with_starter_map
from ..timeout import Limits, Timeout
from ..user_rtl import choose_toolchain
from ..user_rtl.our_ports import UserBench
from ..user_rtl.toolchain import Toolchain
from .checks import Run, after_fault, examine
from .dut import LearnerDut
from .history import play_again
from .stalls import STALLS, run_testbench
from .submission import TOP, Submission
from .verdict import NO_SLIP, Fault, NotChecked, Verdict

PORTS = "the ports"
QUICK = Limits()


class Wave(NamedTuple):
    """Where a waveform is wanted, and whether also of a design that is right."""

    path: PathLike | None
    if_right: bool = False

    def begins(self, verdict: Verdict, toolchain: Toolchain) -> bool:
        """It comes of a second run, which may take as long as the first."""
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
    """Judge one submission. It prints nothing, and threads or processes may call it side by side.

    Whatever is wrong with the submission is in the verdict. It raises only for what would stop any
    submission: a simulator that is missing, or a job that no such circuit can do.

    `vcd` gets a waveform that ends at the fault or, without one and `vcd_if_right`, that of the
    data's run.
    """
    job.design.check_circuit()
    job.raw_start()
    if vcd is not None:
        check_writable(vcd)
    if submission.ports and not submission.block:
        MappedDesign.check_design(job.design)
    try:
        toolchain = choose_toolchain(submission.engine, submission.sources(), Timeout(limits))
    except (InputError, OSError) as error:
        return Verdict(submission.name, fault=Fault("build", str(error), PORTS))
    try:
        judging = judge_by_pins if submission.block or submission.ports else _judge_by_our_ports
        verdict = judging(submission, job, toolchain, Wave(vcd, vcd_if_right), run)
    except (InputError, ToolError, OSError) as error:
        fault = Fault("stopped" if isinstance(error, ToolError) else "build", str(error), PORTS)
        return Verdict(submission.name, toolchain.name, fault)
    not_checked = verdict.not_checked
    if not toolchain.shows_unknown_bits:
        not_checked += (NotChecked("unknown bits", f"{toolchain.name} has no X or Z"),)
    return replace(verdict, checked=(PORTS, *verdict.checked), not_checked=not_checked)


def judge_by_pins(
    submission: Submission, job: Job, toolchain: Toolchain, wave: Wave, run: Run = train
) -> Verdict:
    """One block, or a design with a port map. All that is wrong with its ports raises."""
    if submission.block:
        wired = WiredBlock(BLOCKS[submission.block], job.design, toolchain, submission.ports)
        with wired.running(None) as answer:
            verdict, worth_watching = examine_block(wired.block, answer, submission.name)
        if wave.begins(verdict, toolchain):
            with wired.running(wave.path) as answer, suppress(CircuitError):
                answer(worth_watching)
        return replace(verdict, engine=toolchain.name, notes=wired.notes)
    assert submission.ports
    mapped = MappedDesign(job.design, toolchain, submission.ports)
    with mapped.running(None):
        examined = examine(mapped, job, submission.name, run)
    verdict = replace(examined.verdict, notes=mapped.notes(examined.verdict.fault))
    if wave.begins(verdict, toolchain):
        with mapped.running(wave.path), suppress(CircuitError):
            play_again(examined.worth_watching, mapped)
    return verdict


def _judge_by_our_ports(
    submission: Submission, job: Job, toolchain: Toolchain, wave: Wave, run: Run
) -> Verdict:
    design = job.design
    _check_ports(submission, design, toolchain)
    with UserBench(design, toolchain) as bench:
        examined = examine(LearnerDut(bench), job, submission.name, run)
    verdict = examined.verdict
    if verdict.fault:
        verdict = replace(verdict, not_checked=(*verdict.not_checked, after_fault(STALLS)))
    else:
        fault = run_testbench(design, toolchain)
        diagnosis = NO_SLIP if fault and fault.kind == "value" else None
        checked = (*verdict.checked, STALLS)
        verdict = replace(verdict, fault=fault, diagnosis=diagnosis, checked=checked)

    if wave.begins(verdict, toolchain):
        if verdict.fault and verdict.fault.check == STALLS:
            run_testbench(design, toolchain, wave.path)
        else:
            with UserBench(design, toolchain, wave.path) as bench, suppress(CircuitError):
                play_again(examined.worth_watching, LearnerDut(bench))
    return verdict


def _check_ports(submission: Submission, design: Design, toolchain: Toolchain) -> None:
    """Refuse a module that does not have our ports, and offer a map if it has its own."""
    sources, found = toolchain.sources, dict(toolchain.ports)
    faults, missing = [], False
    for port in port_list(design):
        wanted = ("input" if port.is_input else "output"), port.bits
        got = found.pop(port.name, None)
        missing |= got is None
        if got is None or (got.direction, got.bits) != wanted:
            now = "is missing" if got is None else f"is {_kind(got.direction, got.bits)}"
            faults.append(f"{port.name} {now}, and should be {_kind(*wanted)}")
    undriven = [name for name, port in found.items() if port.direction == "input"]
    faults += [f"{name} is an input that nothing drives" for name in undriven]

    if "sample_valid" not in toolchain.ports and "result_valid" not in toolchain.ports:
        message = f"{sources.name} has ports of its own."
        raise InputError(with_starter_map(message, toolchain, design))
    if sources.top != TOP and not submission.named_top:
        raise InputError(
            f"{sources.name} has no module `{TOP}`. Give the top module that name, or add "
            f"`top={sources.top!r}`."
        )
    if faults:
        message = (
            f"{sources.name} has the wrong port list for {design.inputs} inputs in "
            f"{design.input_format}, weights in {design.weight_format} and the {design.core} "
            "core:\n  "
            + "\n  ".join(faults)
            + "\nGive the formats that it was written for, or start from `perceptron export "
            "--skeleton` with these options."
        )
        raise InputError(with_starter_map(message, toolchain, design) if missing else message)


def _kind(direction: str, bits: int) -> str:
    return f"an {direction} of {bits} bit{'s' * (bits != 1)}"
