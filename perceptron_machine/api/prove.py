"""`prove`, which makes formal proofs about the exported Verilog of one design."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Unpack

from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.training.job import Job
from perceptron_sim import tools
from perceptron_sim.formal.claims import design_claims, proved_part, small_design, step_claim
from perceptron_sim.formal.solver import Proof, settle
from perceptron_sim.sources import machine_source

from ..folders import OutputFolder
from ..judge.user_rtl.files import Rtl, rtl_files
from ..learning.planning.circuits import plan_circuit
from ..options import Data, Inputs, Option, Options
from ..signatures import public

DEFAULT_INPUTS = 2


@dataclass(frozen=True)
class Proofs:
    """The outcome of formally verifying a circuit, with a `Proof` for each claim about it."""

    design: Design  # of one perceptron alone, though the proofs cover averaging and classes too
    proofs: tuple[Proof, ...]

    @property
    def proved(self) -> bool:
        """Whether every claim was proved."""
        return all(proof.verdict == "proved" for proof in self.proofs)

    def write_waveforms(self, folder: PathLike, *, force: bool = False) -> list[Path]:
        """Write a VCD waveform into `folder` for each claim that failed, showing how it fails.

        A file that you made or changed is overwritten only with `force`.
        """
        failed = {f"counterexample-{p.name}.vcd": p.waveform for p in self.proofs if p.waveform}
        return OutputFolder(folder, force=force).write(failed) if failed else []

    def summary(self) -> dict[str, Any]:
        """Return each claim and its verdict, as the dict that `perceptron prove --json` prints."""
        fields = "name", "says", "verdict", "depth", "seconds"
        proofs = [{name: getattr(proof, name) for name in fields} for proof in self.proofs]
        return {"proved": self.proved, "core": self.design.core, "proofs": proofs}


@public
def prove(
    data: Data | Job | Design | None = None,
    *,
    inputs: Inputs = None,
    rtl: Annotated[Rtl | None, Option("Check this copy instead.", "FILE", repeats=True)] = None,
    timeout: Annotated[float, Option("The seconds allowed for each claim.")] = 300,
    progress: Callable[[Proof], None] | None = None,
    **options: Unpack[Options],
) -> Proofs:
    """Formally prove claims about the Verilog for `data`, a number of `inputs` or a `Design`.

    `rtl` is a copy of that Verilog to check instead, perhaps edited, in one file or several. One
    proof, which needs a narrower version of the circuit, is then left out.
    """
    if not 0 < timeout <= 10**6:
        raise InputError(f"`timeout` is in seconds, above 0 and up to a million, not {timeout:g}.")
    design = design_to_prove(data, inputs, options)
    tools.require("yosys")
    core, part = design.unit, proved_part(design)
    if rtl is None:
        small = small_design(core)
        claims = design_claims(part, machine_source(part)["perceptron.v"])
        claims.append(step_claim(small, machine_source(small)["perceptron.v"]))
    elif design == part:
        texts = [path.read_text(encoding="utf-8", errors="replace") for path in rtl_files(rtl)]
        claims = design_claims(part, "\n".join(texts))
    else:
        raise InputError(
            "`rtl` takes an export that starts from zero weights, with no association units or "
            "scaling. Leave `rtl` out to prove the rest of this design."
        )
    proofs = []
    for claim in claims:
        proofs.append(settle(claim, timeout))
        if progress:
            progress(proofs[-1])
    return Proofs(core, tuple(proofs))


def design_to_prove(
    data: Data | Job | Design | None, inputs: int | None, options: Options
) -> Design:
    """Return the design to verify. Without data, `inputs` or a model, it has two inputs."""
    if data is None and inputs is None and options.get("model") is None:
        inputs = DEFAULT_INPUTS
    return plan_circuit(data, inputs, options).design
