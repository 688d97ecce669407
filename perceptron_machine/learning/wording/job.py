"""Describes a planned run: the data that was read, the learning rule, and the circuit.

Every command says this before it starts, so that a misread file cannot pass unseen.
"""

from __future__ import annotations

from collections.abc import Sequence

from perceptron_model.design import Design
from perceptron_model.errors import plural
from perceptron_model.formats import BIPOLAR, is_bipolar
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, exact_weights

from ..planning.circuits import has_data
from .notation import class_name, columns, if_scaled, number, printable, vector

INDENT = "\n" + " " * 9
MOST_UNITS = 4
MOST_VALUES = 8
BIPOLAR_HINT = "all inputs are +1 or -1, so --input-format bipolar would need no multipliers"


def describe_design(design: Design, chosen: frozenset[str] = frozenset()) -> str:
    """Describe the circuit in one line. Settings in `chosen` are marked as automatic choices."""

    def mark(name: str, why: str = "from the data") -> str:
        return f" (chosen {why})" if name in chosen else ""

    lanes = f" with {plural(design.lanes, 'lane')}" if design.core == "folded" else ""
    parts = [
        f"inputs {design.input_format}{mark('input_format')}",
        f"weights {design.weight_format}{mark('weight_format')}",
        f"{design.core} core{lanes}{mark('core', 'for ' + plural(design.features, 'input'))}",
    ]
    if design.scaling:
        parts.insert(0, f"readings {design.reading_format}{mark('reading_format')}")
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


def describe_plan(job: Job) -> list[str]:
    """Return the lines that say what data was read, and by what rule the circuit learns it."""
    if not has_data(job):
        return []
    data = f"Data     {describe_data(job)}"
    return [data, f"Rule     {describe_rule(job)}"] if job.learns else [data]


def describe_circuit(job: Job, fitted: Design | None = None) -> str:
    """Return the line that describes the job's circuit.

    If the design was changed to fit an FPGA board, pass that as `fitted` to describe it instead.
    """
    design = fitted or job.design
    if design.core == job.design.core:
        text = describe_design(design, job.chosen)
    else:
        text = describe_design(design, job.chosen - {"core"})
        text += f"; the {job.design.core} core does not suit this board"
    if design.input_format != BIPOLAR and not design.plugboard and is_bipolar(job.samples.x):
        text += INDENT + BIPOLAR_HINT
    return f"Circuit  {text}"


def describe_data(job: Job) -> str:
    """Say what was read: the rows, inputs and classes, and what was left out."""
    samples = job.samples
    counts = f"{plural(len(samples), 'row')}, {plural(samples.inputs, 'input')}"
    first = f"{printable(samples.source)}: {counts}; {describe_classes(samples.classes)}"
    details = list(samples.notes)
    if samples.scaling:
        details.append(f"scaled ({samples.scaling.method})")
    lines = [first, printable("; ".join(details))]
    if job.past:
        lines.append(f"going on from the saved model, after its pass {job.first_pass:,}")
    elif job.design.reset_weights:
        lines.append("a new run from the saved model's weights")
    return INDENT.join(filter(None, lines))


def describe_classes(classes: Sequence[str]) -> str:
    """Name the classes. Of two, say which is the positive one."""
    names = list(map(printable, classes))
    if len(names) == 2:
        return f"positive {names[1]}, negative {names[0]}"
    return f"{len(names)} classes: {', '.join(names)}"


def describe_start(job: Job, *, on_grid: bool) -> str:
    """Describe the start weights. With `on_grid`, they are rounded to the weight format."""
    rows, weights = job.first_weights, if_scaled(job, "weights")
    if on_grid:
        rows = exact_weights(job.raw_first_weights(), job.design.weight_format)
    if len(set(rows)) == 1:
        each = ", for each class" if len(rows) > 1 else ""
        return f"{weights} {vector(rows[0], MOST_VALUES)}, bias first{each}"
    lines = [f"{class_name(job, k)}: {vector(row, MOST_VALUES)}" for k, row in enumerate(rows)]
    if len(lines) > MOST_UNITS:
        more = plural(len(lines) - MOST_UNITS, "more class", "more classes")
        lines[MOST_UNITS:] = [f"... and {more}"]
    return INDENT.join([f"{weights}, bias first", *lines])


def points_table(samples: Samples) -> list[str]:
    """Return the lines of a text table with a row for each sample: its number, inputs and label."""
    rows = [["sample", *map(printable, samples.names), printable(samples.label)]]
    for k, (x, target) in enumerate(zip(samples.x, samples.targets, strict=True), 1):
        rows.append([str(k), *map(number, x), printable(samples.classes[target])])
    return columns(rows, ">" * len(rows[0]))
