"""Small pieces of text that every kind of report shares."""

from __future__ import annotations

from perceptron_model.design import Design
from perceptron_model.training.job import Job


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def printable(text: str) -> str:
    """A user's text on one line, with control characters spelled out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def describe_design(design: Design, chosen: frozenset[str] = frozenset()) -> str:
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
    schedule = job.schedule
    seed = "" if schedule.repeats else f" (seed {schedule.seed})"
    keep = "" if job.keep == "last" else f", keep {job.keep}"
    rule = job.design.rule
    variants = f", margin {rule.margin:g}" * bool(rule.margin) + ", no bias" * rule.no_bias
    if tried := job.validation:
        found = f"{tried.right / tried.held_out:.1%} of {tried.held_out:,} held-out samples right"
        found += f", and {tried.right_without / tried.held_out:.1%} with none" * bool(rule.margin)
        variants = f", margin {rule.margin:g} (chosen by validation: {found})"
        variants += ", no bias" * rule.no_bias
    return (
        f"rate {job.rate:g}, tie {rule.tie}{variants}, order {schedule.order}{seed}, "
        f"at most {plural(schedule.max_passes, 'pass', 'passes')}{keep}"
    )
