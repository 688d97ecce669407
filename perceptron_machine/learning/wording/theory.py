"""Explains in words whether a line separates the data, and why a run did not converge.

A *certificate* is a proof that no line does: a few samples whose demands contradict each other.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from perceptron_model.errors import keyword, plural
from perceptron_model.formats import BIPOLAR
from perceptron_model.theory.bounds import Margin
from perceptron_model.theory.points import Points
from perceptron_model.theory.separation import Certificate
from perceptron_model.training.job import Job
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from ...spelling import as_flags, typed
from ..analysis.advice import Advice, better_options
from ..analysis.diagnosis import Diagnosis, diagnose, exact_steps
from ..analysis.separability import Analysis, Finding, Made, UnitAnalysis
from ..planning.growing import input_formats
from .notation import class_name, columns, equation, input_names, number, signed_sum, vector
from .verdict import side_name

WHOLE_MULTIPLIERS_UP_TO = 100_000
BRIEF_SAMPLES = 4
MOST_ROWS = 70
MOST_TERMS = 6

CommandWith = Callable[[Mapping[str, Any]], str]
"""A function that writes the user's command again, with some options changed."""


def describe_certificate(certificate: Certificate, points: Points) -> list[str]:
    """Write out the proof that no line separates the points.

    Each sample in `certificate` gives an inequality that the weights must meet. Multiplied and
    added up, these contradict each other.
    """
    rows = [sample - 1 for sample in certificate.samples]
    amounts: Sequence[Fraction | int] = certificate.multipliers
    positives = sum(a for a, row in zip(amounts, rows, strict=True) if points.labels[row] > 0)
    whole = max(amounts) <= WHOLE_MULTIPLIERS_UP_TO
    if not whole:
        amounts = [Fraction(amount, positives or max(amounts)) for amount in amounts]
    names = [f"w{j}" for j in range(points.x.shape[1] + 1)]

    def left_side(values: Sequence[Fraction]) -> str:
        return signed_sum(zip((number(v, 10) for v in values), names, strict=True), MOST_TERMS)

    table, total = [], [Fraction(0)] * len(names)
    for row, amount in sorted(zip(rows, amounts, strict=True), key=lambda p: -points.labels[p[0]]):
        values, positive = points.exact(row), points.labels[row] > 0
        if positive:
            total = [t + amount * value for t, value in zip(total, values, strict=True)]
        kind, sign = ("positive", "> 0") if positive else ("negative", "< 0")
        table.append([f"sample {row + 1}", f"is {kind}:", left_side(values), sign])
        table[-1].append(f"  times {number(amount)}")
    lines = columns(table[:MOST_ROWS], "<<><<")
    if len(table) > MOST_ROWS:
        lines.append(f"... and {len(table) - MOST_ROWS:,} more")
    both = left_side(total if whole else [Fraction(number(value)) for value in total])
    rounded = "" if whole else " The multipliers are rounded here, and whole in analyze --json."
    if len({points.labels[row] for row in rows}) == 1:  # as it can be without a bias
        impossible = f"Together that is  0 {'>' if positives else '<'} 0"
        return [*(f"  {line}" for line in lines), f"  {impossible}, which is false.{rounded}"]
    return [
        *(f"  {line}" for line in lines),
        f"  The positive rows add up to  {both} > 0,",
        f"  the negative rows add up to  {both} < 0.",
        f"  No weights do both (checked in exact arithmetic).{rounded}",
    ]


def describe_failures(
    result: Run | Comparison, command: CommandWith | None = None, *, certificate: bool = True
) -> list[str]:
    """Say why a run, or either run of a comparison, did not converge, and what would help.

    Reasons that both runs share are said once. `command` writes the command line to suggest, and
    `certificate` adds the proof where no line separates the data.
    """
    runs = [result] if isinstance(result, Run) else [result.hardware, result.software]
    advice = None if any(run.outcome == "converged" for run in runs) else better_options(runs[0])
    lines, *others = (_reasons(run, advice, certificate) for run in runs)
    if others and others[0] != lines:
        lines = _headed(runs[0], lines) + _headed(runs[1], others[0])
    return [*map(as_flags, lines), *_advised(runs[0], advice, command or typed)]


def failure_in_keywords(run: Run) -> str:
    """Say why a run did not converge, naming options as Python does (`rate=2`), not as flags."""
    advice = better_options(run)
    return "\n".join(_reasons(run, advice) + _advised(run, advice, _keywords))


def _keywords(options: Mapping[str, Any]) -> str:
    """Write options as Python's keywords."""
    return " ".join(keyword(*option) for option in options.items())


def _headed(run: Run, lines: list[str]) -> list[str]:
    """Start the first line by naming the run's circuit or model, such as "Floating point:"."""
    return [f"{side_name(run)}: {lines[0]}", *lines[1:]] if lines else []


def _advised(run: Run, advice: Advice | None, command: CommandWith) -> list[str]:
    """Say which change of options did best when tried, with the command that applies it."""
    if advice is None:
        return []
    model, count = "floating-point" if run.engine == "float" else "bit-exact", len(run.job.samples)
    figure = f"{advice.errors:,} of {count:,} samples wrong ({advice.errors / count:.1%})"
    return [
        f"Of the remedies tried on the {model} model, this does best, with {figure}:",
        f"  {command(advice.options)}",
    ]


def _reasons(run: Run, advice: Advice | None, proved: bool = True) -> list[str]:
    """Say why each class's perceptron did not converge.

    With `proved`, add the proof that no line separates the data, if there is a short one.
    """
    found = diagnose(run)
    if run.job.design.responses > 1:
        classes: dict[str, list[str]] = {}
        for diagnosis in found:
            name = class_name(run.job, diagnosis.response)
            classes.setdefault(_reason(run, diagnosis, advice), []).append(name)
        return [f"For {', '.join(names)} against the rest: {why}" for why, names in classes.items()]
    lines = [_reason(run, diagnosis, advice) for diagnosis in found]
    if proved and found and (certificate := found[0].certificate) and (points := found[0].points):
        if len(certificate.samples) <= BRIEF_SAMPLES:
            return lines + describe_certificate(certificate, points)
        count = len(certificate.samples)
        lines.append(f"  {count} samples contradict each other, as `perceptron analyze` shows.")
    return lines


def _reason(run: Run, diagnosis: Diagnosis, advice: Advice | None) -> str:
    """Put one diagnosis into a sentence, with the option that would help."""
    job, design = run.job, run.job.design
    data = "What the association units give" if design.plugboard else "The data"
    origin = " through the origin" if design.no_bias else ""
    more_units = " Try more `units`." if design.plugboard else ""
    lost = f"{data} is separable, but that is lost to"
    if diagnosis.reason == "not-separable" and _tie_may_help(job, diagnosis):
        return (
            f"No line{origin} has every sample strictly on its own side. As {design.tie} samples "
            "may lie on the line, more passes may still converge."
        )
    if diagnosis.reason == "more-passes" and advice:
        return f"{data} is separable, but the run has not found a line that does it."
    if diagnosis.reason == "more-passes":
        text = f"{data} is separable: the run needs more passes. Raise `max_passes`."
        form = run.weight_format
        if form and not exact_steps(job, Points.of(job, diagnosis.response, rounded=True)):
            text += f" Steps are rounded in {form}, so it may need more fraction bits too."
        return text
    formats = " and ".join(map(str, input_formats(design).values()))
    options = " or ".join(f"`{name}`" for name in input_formats(design))
    finer = f"Give {options} more fraction bits."
    if design.input_format == BIPOLAR:
        finer = "Give an `input_format` that keeps more than the sign."
    return {
        "not-separable": f"{data} is not separable: no line{origin} has every sample on its own "
        f"side, so more passes cannot help.{more_units}",
        "input-rounding": f"{lost} rounding: no line separates it in {formats}. {finer}",
        "input-clipping": f"{lost} clipping: no line separates it in {formats}. "
        f"Give {options} more integer bits.",
        "step-rounding": f"{lost} the rounding of steps in {design.weight_format}. "
        "Give `weight_format` more fraction bits, or raise `rate`.",
        "overflow": f"{lost} overflow: {plural(run.overflows, 'correction')} left the range of "
        f"{design.weight_format}. Give `weight_format` more integer bits.",
        "float-rounding": f"{lost} float64's own rounding. Use `scale='standard'`, or "
        "`init='zeros'`.",
        "undecided": "Whether a line separates data of this size takes longer to decide than the "
        "run took. `perceptron analyze` decides it.",
    }[diagnosis.reason]


def _tie_may_help(job: Job, diagnosis: Diagnosis) -> bool:
    """Say whether the run may still converge, although no line strictly separates the samples.

    It may if the learning rule counts a score of exactly 0 as right for one class, and all the
    samples that contradict each other are of that class. They can then lie on the line.
    """
    assert diagnosis.certificate and diagnosis.points
    labels = diagnosis.points.labels[np.array(diagnosis.certificate.samples) - 1]
    return not any(job.design.rule.corrects(y, 0) for y in set(labels.tolist()))


def describe_analysis(analysis: Analysis) -> str:
    """Write the report of `perceptron analyze`, for the samples both before and after rounding."""
    job, lines = analysis.job, []
    for response, unit in enumerate(analysis.units):
        if len(analysis.units) > 1:
            lines += ["", f"== {class_name(job, response)} against the rest =="]
        lines += ["", *_finding("As given", job, response, unit.given)]
        lines.append(f"  {_made('Floating point', unit.software, job)}")
        lines += _own_line(job, unit) + _normalized(job, response, unit)
        title = f"Rounded to {job.design.input_format}"
        if unit.rounded is unit.given:
            lines += ["", f"{title}: no value changes."]
        elif unit.given.certificate and unit.rounded.certificate:
            lines += ["", f"{title}: not separable either."]
        else:
            lines += ["", *_finding(title, job, response, unit.rounded)]
        lines.append(f"  {_made('The bit-exact model', unit.hardware, job)}")
        if unit.rounded.separable and not unit.hardware.exact:
            lines.append(
                f"  The bound does not cover that run: {job.design.weight_format} rounds its "
                "start, rate or steps, or overflows."
            )
    return "\n".join(lines)


def _finding(title: str, job: Job, response: int, finding: Finding) -> list[str]:
    """Say whether a line separates the samples, with its margin or the proof that none does."""
    if finding.certificate:
        count = len(finding.certificate.samples)
        who = "This sample asks" if count == 1 else f"These {count} samples ask"
        return [
            f"{title}: not separable. {who} the impossible of any weights:",
            *describe_certificate(finding.certificate, finding.points),
        ]
    assert finding.best
    thin = "" if finding.best.best else " The margin is too thin to optimise; the best is wider."
    return [f"{title}: separable.{thin}", *_figures(job, response, finding.best)]


def _figures(job: Job, response: int, margin: Margin) -> list[str]:
    """Lay out a separating line, its margin, the data's radius, and the limit on corrections."""
    longest = "the longest sample" if job.design.no_bias else "the longest sample, with its 1"
    rows = [
        ["margin", _short(margin.margin), "the least of label times score"],
        ["radius", _short(margin.radius), longest],
        *_bounds(job, response, margin, "radius^2", "margin", "in any order"),
    ]
    name = "the best line" if margin.best else "the line"
    # What the solver's rounding leaves of a weight of 0 differs from computer to computer.
    weights = vector((round(weight, 14) for weight in margin.line), digits=4)
    said = [f"Scaled to length 1, {name} is {weights}."]
    if job.weights_scaling:
        said = [
            f"In the file's units, {name} is {equation(job, margin.line, input_names(job))}.",
            f"The figures below are for the scaled inputs, and its scaled weights {weights}.",
        ]
    return [f"  {line}" for line in [*said, *columns(rows, "<<<")]]


def _bounds(
    job: Job, response: int, margin: Margin, square: str, name: str, when: str
) -> list[list[str]]:
    """Make table rows for the convergence theorem's limit on the number of corrections.

    The first row assumes zero start weights. If the run starts elsewhere, a second gives its limit.
    `square` and `name` are the formula's words for the squared radius and the margin, and `when` is
    a closing phrase such as "in any order".
    """
    start, theta = job.first_weights[response], job.design.margin
    formula = f"1 / {name}^2" if square == "1" else f"(radius / {name})^2"
    if theta:
        formula = f"({square} + 2 * {theta:g} / rate) / {name}^2"
    meaning = f"{formula} corrections at most, {when}"
    from_zero = number(margin.bound_from([0] * len(start), job.rate, theta), 4)
    if not any(start):
        return [["bound", from_zero, meaning]]
    return [
        ["bound", from_zero, f"{meaning}, from zero"],
        ["bound", number(margin.bound_from(start, job.rate, theta), 4), "from the start weights"],
    ]


def _short(value: float) -> str:
    """Write a margin or a radius with three digits."""
    return f"{value:.3f}" if 0.1 <= abs(value) < 1e6 else f"{value:.3g}"


def _made(who: str, made: Made, job: Job) -> str:
    """Say how many corrections a model made, and whether it converged."""
    limit = plural(job.schedule.max_passes, "pass", "passes")
    end = "and converged" if made.converged else f"and had not converged after {limit}"
    return f"{who} made {plural(made.corrections, 'correction')}, {end}."


def _own_line(job: Job, unit: UnitAnalysis) -> list[str]:
    """Say whether a dividing line that the user gave separates the data. Without one, return []."""
    if unit.line is None:
        return []
    if unit.line.margin > 0:
        return ["", "Your line separates the data.", *_figures(job, 0, unit.line)]
    worst = int((unit.given.points.signed @ unit.line.line).argmin()) + 1
    where = "on the wrong side" if unit.line.margin else "on the line"
    return [
        "",
        f"Your line does not separate the data, so it gives no bound: sample {worst} is {where} "
        f"(margin {_short(unit.line.margin)}).",
    ]


def _normalized(job: Job, response: int, unit: UnitAnalysis) -> list[str]:
    """Give the margin and the limit on corrections with every sample scaled to length 1.

    Some textbooks state the convergence theorem this way. Return no lines if it was not asked for.
    """
    other = unit.normalized
    if other is None:
        return []
    meaning = f"their smallest score under {vector(other.line, digits=4)}"
    rows = [["delta", _short(other.margin), meaning]]
    rows += _bounds(job, response, other, "1", "delta", "on the scaled samples")
    return [
        "",
        "With the negative samples negated, and every sample scaled to length 1:",
        *(f"  {line}" for line in columns(rows, "<<<")),
    ]
