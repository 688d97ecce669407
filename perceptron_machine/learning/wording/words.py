"""Small pieces of text that every kind of report shares."""

from __future__ import annotations

from perceptron_model.design import Design
from perceptron_model.errors import plural as plural
from perceptron_model.training.job import Job


def printable(text: str) -> str:
    """Put a user's text on one line, with its control characters spelled out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def describe_design(design: Design, chosen: frozenset[str] = frozenset()) -> str:
    """Say in one line what the circuit is, and mark the settings that were `chosen` for it."""

    def mark(name: str, why: str = "from the data") -> str:
        return f" (chosen {why})" if name in chosen else ""

    lanes = f" with {plural(design.lanes, 'lane')}" if design.core == "folded" else ""
    parts = [
        f"inputs {design.input_format}{mark('input_format')}",
        f"weights {design.weight_format}{mark('weight_format')}",
        f"{design.core} core{lanes}{mark('core', 'for ' + plural(design.features, 'input'))}",
    ]
    if design.plugboard:
        parts.append(plural(design.features, "association unit"))
    if design.memory == "single-port":
        parts.append("weights in single-port RAM")
    if design.responses > 1:
        parts.append(plural(design.responses, "response unit"))
    return ", ".join(parts)


def describe_rule(job: Job) -> str:
    """Say in one line by what rule, and in what order, the job learns."""
    schedule, rule = job.schedule, job.design.rule
    parts = [f"rate {job.rate:g}", f"tie {rule.tie}"]
    if tried := job.validation:
        found = f"{tried.right / tried.held_out:.1%} of {tried.held_out:,} held-out samples right"
        if rule.margin:
            found += f", and {tried.right_without / tried.held_out:.1%} with none"
        parts.append(f"margin {rule.margin:g} (chosen by validation: {found})")
    elif rule.margin:
        parts.append(f"margin {rule.margin:g}")
    if rule.no_bias:
        parts.append("no bias")
    seed = "" if schedule.repeats else f" (seed {schedule.seed})"
    parts.append(f"order {schedule.order}{seed}")
    parts.append(f"at most {plural(schedule.max_passes, 'pass', 'passes')}")
    if job.keep != "last":
        parts.append(f"keep {job.keep}")
    return ", ".join(parts)
