"""Two verdicts, kept apart: whether the circuit learned, and whether it agreed with float.

Each has a headline, a few sentences, and as `details` what the commands print.
"""

from __future__ import annotations

from typing import Any

from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from ...api.analyze import analyze
from ...learning.analysis.diagnosis import Reason, diagnose
from ...learning.analysis.separability import Analysis
from ...learning.wording.notation import input_names, number, vector
from ...learning.wording.theory import describe_analysis
from ...learning.wording.verdict import describe_cause, describe_drift, describe_outcome, verdict
from ...learning.wording.words import plural

LOSSES: dict[Reason, str] = {
    "input-rounding": "rounding the inputs",
    "input-clipping": "clipping the inputs",
    "step-rounding": "rounding the steps",
    "overflow": "overflow",
    "float-rounding": "float's own rounding",
}


def learning(run: Run, pass_starts: list[list[float]], cut_short: bool) -> dict[str, Any]:
    """`pass_starts` are the circuit's weights before each pass, and after the last."""
    analysis = analyze(run.job)
    given, cycle = analysis.units[0].given, _cycle(pass_starts) if run.outcome == "cycle" else None
    sentences = []
    if run.outcome == "converged":
        headline = f"Yes, after {plural(run.corrections, 'correction')}"
        sentences.append(f"Pass {run.passes} needed none.")
    elif cycle:
        headline = "No, it goes round in a cycle"
        sentences.append(
            f"After pass {cycle[1]} the weights are back at "
            f"{vector(pass_starts[cycle[0]], 5, 4)}, where pass {cycle[0] + 1} began."
        )
    else:
        headline = f"Not in {plural(run.passes, 'pass', 'passes')}"
        sentences += ["The lab runs no longer."] * cut_short
    best, proof = given.best, given.certificate
    return {
        "good": run.outcome == "converged",
        "headline": headline,
        "text": " ".join([*sentences, _why(run, analysis)]),
        "details": f"The circuit {describe_outcome(run)}\n{describe_analysis(analysis)}",
        "cycle": cycle,
        "contradiction": proof and [sample - 1 for sample in proof.samples],
        "best": best and {"line": best.line, "margin": best.margin},
    }


def _cycle(pass_starts: list[list[float]]) -> tuple[int, int] | None:
    """After how many passes the weights that come back were first there, and were there again."""
    for again, weights in enumerate(pass_starts):
        if (first := pass_starts.index(weights)) < again:
            return first, again
    return None


def _why(run: Run, analysis: Analysis) -> str:
    unit, labels = analysis.units[0], run.job.samples.labels()
    if proof := unit.given.certificate:
        if run.job.design.plugboard:
            return "Even the units' answers cannot be parted. Try another seed."
        if run.outcome == "converged":
            return "The tie rule lets dots lie on the line. No line has them all off it."
        positive, negative = (
            _span([sample for sample in proof.samples if labels[sample - 1] == y]) for y in (1, -1)
        )
        return f"No line can part them, because {positive} meets {negative}."
    for diagnosis in diagnose(run):
        if diagnosis.reason in LOSSES:
            return f"A line exists, but the circuit loses it to {LOSSES[diagnosis.reason]}."
    assert analysis.margin is not None and analysis.bound is not None
    figures = (
        f"Margin {number(analysis.margin, 3)} and radius {number(analysis.radius, 3)} give a bound "
        f"of {plural(int(analysis.bound), 'correction')}"
    )
    is_exact = unit.hardware.exact and unit.rounded is unit.given
    needs = "" if run.outcome == "converged" else "A line exists, so it needs more passes. "
    return f"{needs}{figures}{'' if is_exact else ' in exact arithmetic'}."


def _span(numbers: list[int]) -> str:
    """All that lies between some dots. A line with them on one side has this on that side too."""
    shape = {1: "dot", 2: "segment", 3: "triangle"}.get(len(numbers), "the hull of")
    return f"{shape} {'–'.join(map(str, sorted(numbers)))}"


def agreement(comparison: Comparison) -> dict[str, Any]:
    found, why = comparison.first_difference, comparison.explanation
    details = "\n".join(
        [*verdict(comparison), *describe_cause(comparison), *describe_drift(comparison)]
    )
    if not (found and why):
        made = plural(comparison.hardware.corrections, "correction")
        return {
            "good": True,
            "headline": f"Yes, the same {made}",
            "text": "Both corrected the same dots in the same passes.",
            "details": details,
            "parting": None,
            "remedy": None,
        }
    job, blame, remedy = comparison.hardware.job, why.blame, comparison.remedy
    text = f"The cause is {LOSSES[why.cause]}"
    if blame:
        if why.cause.startswith("input"):
            what, form = ["", *input_names(job)][blame.weight] + " =", job.design.input_format
        else:
            kind = "sum" if why.cause == "overflow" else "step" if blame.sample else "start"
            what, form = f"w{blame.weight}'s {kind} of", job.design.weight_format
        text += f": {what} {number(blame.wanted)} became {number(blame.got)} in {form}"
    formats = remedy and job.options_for(*remedy)
    return {
        "good": False,
        "headline": f"No, they part at pass {found.pass_number}, dot {found.sample}",
        "text": text + "." + " No wider format that was tried removes it." * (not remedy),
        "details": details,
        "parting": found.step,
        "remedy": formats,
    }
