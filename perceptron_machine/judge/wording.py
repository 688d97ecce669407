"""The sentences that tell a user a verdict: on their design, their capture or their table."""

from __future__ import annotations

from perceptron_model.errors import plural
from perceptron_model.files import PathLike

from ..learning.wording.notation import columns, number, printable
from .designs.checks import DATA, NOT_SHOWN, PORTS
from .diffing.result import TraceDiff, TraceDifference
from .slips.worked_solution import aligned
from .verdict import Fault, Verdict

MOST_NAMED = 12


def describe_verdict(
    verdict: Verdict, vcd: PathLike | None = None, *, beside_run: bool = False
) -> str:
    """Say what is wrong with a design, or that it passed, and what was not checked.

    `vcd` is the file that holds a fault's waveform. `beside_run` means that the results of training
    on the data are printed above this text, which then does not repeat them.
    """
    name, checks = printable(verdict.name), [check for check in verdict.checked if check != PORTS]
    if verdict.fault:
        lines = [*_fault_lines(verdict.fault), *filter(None, [verdict.diagnosis])]
    elif beside_run:
        lines = [f"{name} also passed {', '.join(check for check in checks if check != DATA)}."]
    else:
        lines = [f"PASS: {name} is right in {', '.join(checks)}."]
    lines += map(printable, verdict.notes)
    if verdict.fault and vcd is not None:
        lines.append(f"{printable(str(vcd))} ends with the clocks that show this.")
    if verdict.not_checked:
        lines.append("Not checked:")
        lines += _grouped([(part.check, part.reason) for part in verdict.not_checked], "  {}: {}")
    if beside_run and any(part.reason == NOT_SHOWN for part in verdict.not_checked):
        lines.append("What the design does not show is filled in from the bit-exact model.")
    return "\n".join(lines)


def _fault_lines(fault: Fault) -> list[str]:
    """Lay out a fault: its message, the worked solution, and the two values one above the other."""
    rows = [*fault.working.given, *fault.working.steps] if fault.working else []
    if fault.circuit and fault.model and fault.circuit_bits:
        width = max(len(fault.circuit), len(fault.model))
        rows.append(
            (f"{fault.field} is", f"{fault.circuit:>{width}}  in bits {fault.circuit_bits}")
        )
        rows.append(("should be", f"{fault.model:>{width}}  in bits {fault.model_bits}"))
    return [fault.message, "", *aligned(rows), ""] if rows else [fault.message]


def _grouped(parts: list[tuple[str, str]], pattern: str) -> list[str]:
    """Write what was left out and why, by this pattern, in a line for each reason."""
    lines = []
    for reason in dict.fromkeys(reason for _, reason in parts):
        named = [what for what, why in parts if why == reason]
        if len(named) > MOST_NAMED:
            named[MOST_NAMED - 1 : -1] = ["..."]
        lines.append(printable(pattern.format(", ".join(named), reason)))
    return lines


def describe_diff(result: TraceDiff) -> str:
    """Say what was compared in two traces, and whether, where and why they differ."""
    lines = [f"Compared: {', '.join(result.compared) or 'nothing'}."]
    for name in dict.fromkeys(result.names):
        parts = [(part.what, part.reason) for part in result.not_compared if part.trace == name]
        start = f"Not compared in {printable(name)}: "
        lines += (start + line for line in _grouped(parts, "{} ({})."))
    lines += map(printable, result.notes)
    if result.drift:
        drift = number(result.drift)
        lines.append(f"Where the corrections agree, weights differ by up to {drift}.")
    corrections = plural(result.agreed, "correction")
    if result.first_difference:
        lines += _difference_lines(result, result.first_difference)
    elif result.unchecked:
        left = " and ".join(result.unchecked)
        lines.append(f"PARTLY CHECKED: both make the same {corrections}. Not checked: {left}.")
    else:
        lines.append(f"SAME: both make the same {corrections}.")
    return "\n".join(lines)


def _difference_lines(result: TraceDiff, found: TraceDifference) -> list[str]:
    """Lay out a difference: its place, the two values one above the other, and its cause."""
    place = f"correction {found.correction:,}" if found.correction else "the start"
    if found.clock is not None:
        place = f"clock {found.clock:,}"
    elif found.correction == result.agreed and (found.sample or found.correction):
        place = "a row with no correction"
    if found.sample:
        in_pass = f"pass {found.pass_number:,}, " if found.pass_number else ""
        place += f" ({in_pass}sample {found.sample})"
    sides = zip(result.names, found.places, found.phrases, strict=True)
    rows = [[f"{printable(name)}, {where}:", printable(has)] for name, where, has in sides]
    lines = [f"DIFFERENT at {place}, after {plural(result.agreed, 'equal correction')}."]
    lines += (f"  {line}" for line in columns(rows, "<<"))
    for paragraph in result.worked, result.explanation.splitlines():
        lines += ["", *map(printable, paragraph)] if paragraph else []
    return lines
