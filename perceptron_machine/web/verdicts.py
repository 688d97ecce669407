"""The two verdicts on top of a page: did the circuit learn, and did it agree with floating point?

They are kept apart, as XOR agrees with floating point perfectly and never learns. Only the
headlines are worded here. The sentences under them are those that the commands print.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from perceptron_model.errors import plural
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from ..learning.wording.notation import sample_name
from ..learning.wording.verdict import (
    describe_cause,
    describe_drift,
    describe_match,
    describe_outcome,
    side_name,
)
from .html import in_reading_order

LEARNING, AGREEMENT = "Did it learn?", "Same as float?"


@dataclass(frozen=True)
class PageVerdict:
    """A question and its answer, as a page shows them on a coloured card.

    The `headline` must say in words what the colour of the `severity` says. `details` are lines
    that a page shows on request.
    """

    question: str
    headline: str = ""
    severity: Literal["good", "bad", "plain"] = "plain"
    text: str = ""
    details: list[str] = field(default_factory=list)


def has_learned(run: Run) -> bool:
    """Tell whether a run converged, and the weights that it kept get every sample right."""
    return run.outcome == "converged" and not run.errors


def did_it_learn(*runs: Run) -> PageVerdict:
    """Return the verdict on whether a run learned. A second run, if given, is floating point's."""
    run, learned = runs[0], [has_learned(each) for each in runs]
    outcomes = [_outcome(each) for each in runs]
    text = "\n".join(f"{side_name(each)}: {_outcome(each)}" for each in runs)
    if len(runs) > 1 and outcomes[0] == outcomes[1]:
        text = f"Both: {outcomes[0]}"
    passes = plural(run.passes, "pass", "passes")
    if all(learned):
        headline = f"Yes, after {plural(run.corrections, 'correction')}"
        return PageVerdict(LEARNING, headline, "good", text)
    if learned[0]:
        return PageVerdict(LEARNING, "Yes, but not in floating point", "plain", text)
    if any(learned):
        return PageVerdict(LEARNING, "Only in floating point", "bad", text)
    if not run.errors:
        return PageVerdict(LEARNING, "Every sample is right, but it had not converged", text=text)
    if run.outcome == "cycle":
        return PageVerdict(LEARNING, "No, it goes round in a cycle", "bad", text)
    if 2 * run.errors < len(run.job.samples):
        return PageVerdict(LEARNING, f"Only in part, in {passes}", "plain", text)
    return PageVerdict(LEARNING, f"Not in {passes}", "bad", text)


def _outcome(run: Run) -> str:
    """Return how a run ended and, if it has test samples, how many of them it gets right."""
    text = describe_outcome(run)
    if run.test:
        text += (
            f" It gets {run.test.accuracy:.2%} of {plural(run.test.total, 'test sample')} right."
        )
    return text


def did_they_agree(comparison: Comparison, noun: str = "sample") -> PageVerdict:
    """Return whether the hardware made the same corrections as floating point, and if not, why.

    `noun` is what the page calls a sample.
    """
    run, found = comparison.hardware, comparison.first_difference
    checked = describe_match(comparison)
    if found:
        explanation = list(map(in_reading_order, describe_cause(comparison, noun)))
        *_, cause, remedy = explanation
        sample = in_reading_order(sample_name(run.job, found.sample, noun))
        headline = f"No, they part at pass {found.pass_number:,}, {sample}"
        text = cause if comparison.remedy else cause + remedy
        details = explanation + describe_drift(comparison) + checked
        return PageVerdict(AGREEMENT, headline, "bad", text.strip(), details)
    headline = f"Yes, the same {plural(run.corrections, 'correction')}"
    if run.job.past:
        headline = f"Yes, the same corrections after pass {run.job.first_pass:,}"
    if has_learned(run):
        return PageVerdict(AGREEMENT, headline, "good", " ".join(checked))
    # Agreement is not coloured as good where there was no learning to agree on.
    return PageVerdict(AGREEMENT, headline, text=" ".join(["Agreeing is not learning.", *checked]))
