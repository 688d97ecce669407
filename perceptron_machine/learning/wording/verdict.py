"""Sentences that say whether the circuit learned as floating point did, and if not, why not."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from perceptron_model.errors import plural
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.cosim.explain import Explanation

from ...spelling import typed
from ..planning.growing import input_formats
from .notation import class_name, columns, if_scaled, input_names, number, sample_name


def side_name(run: Run) -> str:
    """Return a heading for what made a run, such as "Floating point" or "Bit-exact model"."""
    models = {"float": "Floating point", "fixed": "Bit-exact model"}
    return models.get(run.engine, f"Circuit ({run.engine})")


def hardware_name(comparison: Comparison) -> str:
    """Return "the circuit", or "the bit-exact model" if software stood in for the circuit."""
    return "the bit-exact model" if comparison.hardware.engine == "fixed" else "the circuit"


def describe_outcome(run: Run) -> str:
    """Say how a run ended, after how many passes and corrections."""
    made, passes = plural(run.corrections, "correction"), plural(run.passes, "pass", "passes")
    text = {
        "converged": f"converged in pass {run.passes:,}, after {made}",
        "cycle": f"caught in a cycle after {passes} and {made}",
        "limit": f"stopped at the limit of {passes}, after {made}",
    }[run.outcome]
    if run.job.past:
        text += f", {run.job.past.corrections:,} of them in the saved run"
    if run.overflows:
        text += f" ({run.overflows:,} overflowed)"
    if run.errors or run.outcome != "converged":
        kept = {"last": "", "best": " with the best weights", "average": " with the mean weights"}
        text += f"; {run.errors:,} of {len(run.job.samples):,} samples wrong{kept[run.job.keep]}"
    return text + "."


def verdict(comparison: Comparison) -> list[str]:
    """Say that the circuit and floating point made the same corrections, or where they differ."""
    found, why, hardware = comparison.first_difference, comparison.explanation, comparison.hardware
    who, job = hardware_name(comparison), hardware.job
    if found and why:
        lines = [
            f"DIFFERENT: {who} and floating point part at pass {found.pass_number:,}, "
            f"sample {found.sample}. Cause: {why.cause}."
        ]
    else:
        earlier = job.past.corrections if job.past else 0
        made = plural(hardware.corrections - earlier, "correction")
        since = f" after the saved model's pass {job.first_pass:,}" if job.past else ""
        lines = [f"SAME: {who} and floating point make the same {made}{since}."]
    return lines + describe_match(comparison)


def describe_match(comparison: Comparison) -> list[str]:
    """Say that the circuit agreed with the software model of its arithmetic, if a circuit ran."""
    run, job = comparison.hardware, comparison.hardware.job
    if run.engine == "fixed":
        return []
    # A saved run that had converged makes no more passes, and its samples are only scored.
    shown = plural(max(1, run.passes - job.first_pass) * len(job.samples), "sample")
    return [f"The circuit matched the bit-exact model on all {shown} presented."]


def describe_cause(comparison: Comparison, noun: str = "sample") -> list[str]:
    """Explain the first sample on which the circuit and floating point decided differently.

    It gives both scores, what each source of error adds to the gap between them, the input or
    weight most at fault, and formats that would remove the difference. `noun` is what a sample is
    called.
    """
    found, why = comparison.first_difference, comparison.explanation
    if not found or not why:
        return []
    job, who = comparison.hardware.job, hardware_name(comparison)
    unit = f", class {class_name(job, found.response)}" if job.design.responses > 1 else ""
    label = job.samples.labels(found.response)[found.sample - 1]
    acts = ["short of the margin", "clear of it"] if job.design.margin else ["a mistake", "right"]
    if not found.hardware_corrected:
        acts.reverse()
    since = " since the saved run" if job.past else ""
    ours, theirs = _told_apart(found.hardware_score, found.software_score)
    rows = [[cause, f"{float(part):+.6g}"] for cause, part in why.parts.items() if part]
    return [
        f"First difference: pass {found.pass_number:,}, {noun} {found.sample}{unit} "
        f"(label {label:+d}), after {plural(found.agreed, 'shared correction')}{since}.",
        f"  {who.capitalize()} scores {ours}, which is {acts[0]}; "
        f"floating point scores {theirs}, which is {acts[1]}.",
        f"  The gap of {float(sum(why.parts.values())):+.6g} is made of:",
        *(f"    {line}" for line in columns(rows, "<<")),
        f"  Cause: {why.cause}. {_blame(comparison, why, noun)}",
        f"  {_remedy(comparison, why)}",
    ]


def _told_apart(first: Fraction, second: float | Fraction) -> tuple[str, str]:
    """Write two numbers with enough digits that they look different."""
    digits = next((n for n in (6, 9, 12) if number(first, n) != number(second, n)), 17)
    return number(first, digits), number(second, digits)


def _blame(comparison: Comparison, why: Explanation, noun: str) -> str:
    """Name the input or weight that most set the two runs apart, and when its error began."""
    blame, job = why.blame, comparison.hardware.job
    if blame is None:
        return (
            f"Exact arithmetic scores {number(why.exact_score)} and decides as "
            f"{hardware_name(comparison)} did: it is floating point that is off."
        )
    name = ["the bias", *(if_scaled(job, name) for name in input_names(job))][blame.weight]
    wanted, got = _told_apart(blame.wanted, blame.got)
    if why.cause.startswith("input"):
        culprit = f"input {name}"
        formats = " and ".join(map(str, input_formats(job.design).values()))
        event = f"{wanted} became {got} in {formats}"
    else:
        culprit = f"weight w{blame.weight} ({name})"
        what = "step" if blame.sample else "start"
        if why.cause == "overflow":
            what = "sum"
        event = f"a {what} of {wanted} became {got} in {job.design.weight_format}"
    place = "at once"
    if blame.sample:
        place = f"at pass {blame.pass_number:,}, {sample_name(job, blame.sample, noun)}"
    return (
        f"Most to blame is {culprit}, with {float(blame.share):+.6g}. "
        f"That began {place}, where {event}."
    )


def _remedy(comparison: Comparison, why: Explanation) -> str:
    """Name wider formats that make the circuit match floating point, or say none was found."""
    if comparison.remedy:
        options = comparison.hardware.job.options_for(*comparison.remedy)
        return (
            f"Remedy: {typed(options)} removes the difference "
            "(checked over the whole run on the bit-exact model)."
        )
    advice = (
        "With a rate and inputs that binary holds exactly, such as 0.125, float would not round."
        if why.cause == "float-rounding"
        else "`perceptron size --goal accuracy` finds formats that learn as well."
    )
    return f"None of the wider formats tried removes the difference. {advice}"


def describe_drift(comparison: Comparison) -> list[str]:
    """Say how far apart the circuit and floating point ended, in weights and in accuracy."""
    if comparison.same:
        return []
    hardware, software = comparison.hardware, comparison.software
    ours, theirs = np.atleast_2d(hardware.weights), np.atleast_2d(software.weights)
    gaps = np.abs(ours - theirs)
    text = "Afterwards: the final weights are equal all the same"
    if gaps.any():
        index = int(gaps.argmax()) % gaps.shape[1]
        text = f"Afterwards: the final weights differ by up to {number(gaps.max(), 4)} (w{index})"
        if ours.any() and theirs.any():
            a, b = (side.ravel() / math.hypot(*side.ravel()) for side in (ours, theirs))
            angle = math.degrees(2 * math.atan2(math.hypot(*(a - b)), math.hypot(*(a + b))))
            text += f", and point {angle:.3g} degrees apart"
    right = [1 - run.errors / len(run.job.samples) for run in (hardware, software)]
    return [
        f"{text}.",
        f"  Training accuracy is {right[0]:.2%} for {hardware_name(comparison)}, "
        f"and {right[1]:.2%} for floating point.",
    ]
