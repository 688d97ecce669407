"""How a page opens: what was run, whether it learned, and whether the two sides agreed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from perceptron_model.training.job import Job
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from ...learning.figures.names import short_names
from ...learning.wording.verdict import describe_match, describe_outcome, hardware_name, side_name
from ...learning.wording.words import plural

MOST_NAME = 28


@dataclass(frozen=True)
class Answer:
    """`severity` chooses the colour. `word` says the same without it."""

    question: str
    word: str
    severity: Literal["good", "bad", "plain"]
    lines: list[str]


def opening(comparison: Comparison) -> str:
    job = comparison.hardware.job
    names = short_names(job.samples.classes, MOST_NAME)
    task = f"class {names[1]} from class {names[0]}"
    if job.design.responses > 1:
        task = f"{len(names)} classes apart, each against the rest"
    return (
        f"A perceptron was shown {plural(len(job.samples), 'sample')}, to tell {task}. "
        f"It was trained twice: in {hardware_name(comparison)}, whose weights have "
        f"{job.design.weight_format.bits} bits, and in floating point.{_resumed(job)}"
    )


def _resumed(job: Job) -> str:
    return f" Both go on from a run saved after pass {job.first_pass:,}." if job.past else ""


def has_learned(run: Run) -> bool:
    return run.outcome == "converged" and not run.errors


def did_it_learn(*runs: Run) -> Answer:
    """Of two runs, the first is the hardware's."""
    outcomes = [describe_outcome(run) + _tested(run) for run in runs]
    lines = [f"{side_name(run)}: {text}" for run, text in zip(runs, outcomes, strict=True)]
    if len(runs) > 1 and outcomes[0] == outcomes[1]:
        lines = [f"Both: {outcomes[0]}"]
    question, learned = "Did it learn?", [has_learned(run) for run in runs]
    if all(learned):
        return Answer(question, "Yes", "good", lines)
    if learned[0]:
        return Answer(question, "Yes, but not in floating point", "plain", lines)
    if any(learned):
        return Answer(question, "Only in floating point", "bad", lines)
    if not runs[0].errors:
        return Answer(question, "Every sample is right, but it had not converged", "plain", lines)
    if 2 * runs[0].errors < len(runs[0].job.samples) and runs[0].outcome != "cycle":
        return Answer(question, "Only in part", "plain", lines)
    return Answer(question, "No", "bad", lines)


def _tested(run: Run) -> str:
    if not run.test:
        return ""
    return f" It gets {run.test.accuracy:.2%} of {plural(run.test.total, 'test sample')} right."


def did_they_agree(comparison: Comparison) -> Answer:
    """Agreement is shown as good only where there was learning to agree on."""
    run, found, why = comparison.hardware, comparison.first_difference, comparison.explanation
    question = f"Did {hardware_name(comparison)} agree with floating point?"
    checked = describe_match(comparison)
    if found and why:
        place = f"They part at pass {found.pass_number:,}, sample {found.sample}."
        return Answer(question, "No", "bad", [f"{place} Cause: {why.cause}.", *checked])
    same = f"Both make the same {plural(run.corrections, 'correction')}."
    if run.job.past:
        same = f"Both make the same corrections after pass {run.job.first_pass:,}."
    if has_learned(run):
        return Answer(question, "Yes", "good", [same, *checked])
    return Answer(question, "Yes", "plain", [f"{same} Agreeing is not learning.", *checked])
