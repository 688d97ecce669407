"""Proves one claim about a circuit, or finds a run that breaks it, with the Yosys tool's solver."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from perceptron_model.errors import ToolError

from .. import tools

Verdict = Literal["proved", "false", "unproved", "timeout"]
RESET_FIRST = "-set-at 1 reset 1 -set-at 1 f_started 0"


@dataclass(frozen=True)
class Claim:
    """A statement about a circuit for the solver to prove, with the settings for proving it.

    Its Verilog has a module `properties`, whose wire `claim_<name>` must always be high.
    """

    name: str
    says: str
    verilog: str = field(repr=False)
    clocks: int
    # An unbounded claim is proved for all time, by induction: if it held for `clocks` clocks, it
    # holds in the next. Any other claim is checked only for the first `clocks` clocks.
    unbounded: bool
    free: tuple[str, ...] = ()  # wires that are cut and may take any value, to ease the solving
    search: int = 0  # if induction fails, the clocks from reset in which to seek a counterexample
    lemma: Claim | None = None  # another claim, to be proved first
    # Wires that are first merged with equal logic in the circuit, and then cut like `free`. If the
    # claim fails that way, it is tried again with them connected.
    shared: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proof:
    """The outcome of trying to prove one claim.

    If the `verdict` is `false`, `waveform` shows a run from reset that breaks the claim. If it is
    `unproved`, neither a proof nor such a run was found. `waveform` then breaks the claim from a
    state that the circuit may never reach.
    """

    name: str
    says: str
    verdict: Verdict
    depth: int | None
    """How many clocks were checked, or None if the proof holds for all time."""
    seconds: float
    waveform: str | None = field(default=None, repr=False)


def settle(claim: Claim, timeout: float) -> Proof:
    """Try to prove a claim within `timeout` seconds, and return the verdict."""
    started, wire, clocks = time.monotonic(), f"claim_{claim.name}", claim.clocks
    if claim.lemma and (first := settle(claim.lemma, timeout)).verdict != "proved":
        return replace(first, name=claim.name)

    def broken(*words: str) -> str | None:
        """Return the waveform of a run that breaks the claim, or None. `words` are solver
        options.
        """
        conditions, deadline = " ".join(words), started + timeout
        waveform = _counterexample(claim, conditions, deadline)
        if waveform and claim.shared:
            return _counterexample(replace(claim, shared=()), conditions, deadline)
        return waveform

    verdict: Verdict = "false"
    try:
        if not claim.unbounded:
            waveform = broken(f"-seq {clocks}")
        # The base: from any state, through a reset. Then the step: from any clocks where it held.
        elif not (waveform := broken(f"-seq {clocks + 1} {RESET_FIRST}")):
            held = (f"-set-at {clock + 1} {wire} 1" for clock in range(clocks))
            waveform = broken(f"-seq {clocks + 1} -prove-skip {clocks} -set f_started 1", *held)
            if waveform:
                verdict = "unproved"
                with suppress(tools.ToolTimeout):
                    if run := broken(f"-seq {claim.search} {RESET_FIRST}"):
                        verdict, waveform = "false", run
        verdict = verdict if waveform else "proved"
    except tools.ToolTimeout:
        verdict, waveform = "timeout", None
    depth = None if claim.unbounded else clocks
    return Proof(claim.name, claim.says, verdict, depth, time.monotonic() - started, waveform)


def _counterexample(claim: Claim, conditions: str, deadline: float) -> str | None:
    """Return the waveform of a run that meets the conditions and breaks the claim, or None."""
    wire = f"claim_{claim.name}"
    kept = [wire, "reset", "f_started"] if claim.unbounded else [wire]
    script = [
        "read_verilog -formal -noblackbox claim.v",
        "hierarchy -check -top properties; proc; flatten; setattr -unset keep",
        *(f"cutpoint w:{name}" for name in claim.free),
        "delete -output",
        *(f"setattr -set keep 1 w:{name}" for name in (*kept, *claim.shared)),
        # The solver would take an X, such as a word past the end of an array, for 0.
        "memory; opt_clean; setundef -undriven -anyseq",
        "opt_expr t:$mul; opt -keepdc -nosdff -nodffe",
        *(f"cutpoint w:{name}" for name in claim.shared),
        "wreduce -keepdc; opt_clean",
        f"tee -o answer.txt sat {conditions} -prove {wire} 1 -show-public -dump_vcd wave.vcd",
    ]
    with tools.scratch({"claim.v": claim.verilog, "claim.ys": "\n".join(script)}) as folder:
        # A misspelt name would be a free wire, and Yosys only warns of that.
        arguments = ["-q", "-e", "implicitly declared|did not match any", "claim.ys"]
        tools.run("yosys", arguments, folder, timeout=max(deadline - time.monotonic(), 0.001))
        answer = (folder / "answer.txt").read_text(errors="replace")
        if "no model found: SUCCESS!" in answer:
            return None
        if "model found: FAIL!" not in answer:
            raise ToolError(f"Yosys gave no verdict:\n{tools.tail(answer)}")
        return (folder / "wave.vcd").read_text()
