"""The sentences that tell a user the verdict on their own design."""

from __future__ import annotations

from perceptron_model.files import PathLike

from ..learning.wording.notation import printable
from .designs.checks import NOT_SHOWN
from .designs.verdict import Fault, Verdict
from .slips.worked_solution import aligned

BEFORE_THE_RUN_ENDS = 2
"""The number of checks that the table of a run has already reported: the ports and the data."""


def describe_verdict(
    verdict: Verdict, vcd: PathLike | None = None, *, beside_run: bool = False
) -> str:
    """Say what is wrong with a design, or that it passed, and what was not checked.

    `vcd` is the file that holds a fault's waveform. `beside_run` means that the results of training
    on the data are printed above this text, which then does not repeat them.
    """
    if verdict.fault:
        lines = _fault_lines(verdict.fault)
        if verdict.diagnosis:
            lines.append(verdict.diagnosis)
        lines += verdict.notes
        if vcd is not None:
            lines.append(f"{printable(str(vcd))} ends with the clocks that show this.")
    elif beside_run:
        checks = ", ".join(verdict.checked[BEFORE_THE_RUN_ENDS:])
        lines = [f"{printable(verdict.name)} also passed {checks}."]
    else:
        lines = [f"PASS: {printable(verdict.name)} is right in {', '.join(verdict.checked[1:])}."]
    if verdict.not_checked:
        lines.append("Not checked:")
        lines += [f"  {left.check}: {left.reason}" for left in verdict.not_checked]
    if beside_run and any(left.reason == NOT_SHOWN for left in verdict.not_checked):
        lines.append("What the design does not show is filled in from the bit-exact model.")
    return "\n".join(lines)


def _fault_lines(fault: Fault) -> list[str]:
    """Lay out a fault: its message, the worked solution, and the two values one above the other."""
    rows = [*fault.working.given, *fault.working.steps] if fault.working else []
    if fault.circuit and fault.model:
        width = max(len(fault.circuit), len(fault.model))
        rows.append(
            (f"{fault.field} is", f"{fault.circuit:>{width}}  in bits {fault.circuit_bits}")
        )
        rows.append(("should be", f"{fault.model:>{width}}  in bits {fault.model_bits}"))
    if not rows:
        return [fault.message]
    return [fault.message, "", *aligned(rows), ""]
