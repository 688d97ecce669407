"""Prints a run, or two side by side, as a textbook would: a table of corrections, then results."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from perceptron_model.errors import plural
from perceptron_model.trace import Corrections, SampleTrace
from perceptron_model.training.job import Job
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from .job import MOST_VALUES
from .notation import class_name, columns, equation, if_scaled, input_names, number, real, vector
from .theory import CommandWith, describe_failures
from .verdict import describe_cause, describe_drift, describe_outcome, side_name, verdict

ALL_ROWS_UP_TO = 30
FIRST_ROWS = 8
TABLE_WEIGHTS = 5
MOST_LINES = 4
MOST_ROWS = 2_000

Place = tuple[int, int, int, int]
"""Where a row of a table stands in its run: the step, response unit, pass and sample."""


def describe_run(run: Run, command: CommandWith | None = None) -> str:
    """Describe a run's corrections, its outcome, its final line, and why it did not converge."""
    trace = run.trace
    table = (
        samples_table(run, trace) if isinstance(trace, SampleTrace) else corrections_table([run])
    )
    return _join([table, _results([run]), describe_failures(run, command)])


def describe_comparison(comparison: Comparison, command: CommandWith | None = None) -> str:
    """Describe a fixed-point run beside a floating-point one, and say whether they differ."""
    runs = [comparison.hardware, comparison.software]
    blocks = [corrections_table(runs), _results(runs), describe_failures(comparison, command)]
    blocks += [describe_cause(comparison), describe_drift(comparison), verdict(comparison)]
    return _join(blocks)


def _join(blocks: Sequence[Sequence[str]]) -> str:
    """Join blocks of lines, with an empty line before each."""
    return "".join("\n" + "\n".join(block) + "\n" for block in blocks if block).removesuffix("\n")


def corrections_table(runs: Sequence[Run]) -> list[str]:
    """Lay out the runs side by side, with a row each time that any of them corrected its weights.

    A long table is cut to its first few rows.
    """
    job = runs[0].job
    sides = [_corrections_by_place(run) for run in runs]
    places = sorted({place for side in sides for place in side})
    if not places:
        return []
    is_long = len(places) > ALL_ROWS_UP_TO
    first_difference = next((p for p in places if not all(p in side for side in sides)), None)
    head = ["|", "score", "action", f"new {if_scaled(job, 'weights')}"] * len(runs)
    rows = {}
    for place in places[:FIRST_ROWS] if is_long else places:
        cells = [cell for side in sides for cell in ("|", *side.get(place, ("", "-", "")))]
        rows[place] = [*cells, "<- first difference" if place == first_difference else ""]
    lines = _table(job, [*head, ""], rows, "<><<" * len(runs) + "<")

    title = ""
    bars = [k for k, character in enumerate(lines[0]) if character == "|"]
    for run, bar in zip(runs, bars, strict=True):
        title = f"{title:{bar}}| {side_name(run)}"
    if is_long:
        total = plural(runs[0].corrections, "correction")
        lines.append(f"... the first {FIRST_ROWS} of {total}. --trace FILE writes them all.")
    return [title, *lines]


def _corrections_by_place(run: Run) -> dict[Place, tuple[str, str, str]]:
    """Write the table cells of a run's first corrections: score, add or subtract, new weights.

    They are keyed by when the correction happened, so that two runs can be lined up.
    """
    head, found = run.head, {}
    for k in range(len(head)):
        score = number(real(head.scores[k], run.score_format), 4)
        weights = vector(real(head.weights[k], run.weight_format), TABLE_WEIGHTS, digits=4)
        found[_place(head, k)] = score, _action(head, k), weights
    return found


def samples_table(run: Run, trace: SampleTrace) -> list[str]:
    """Return the lines of a table that shows each sample as training met it, corrected or not.

    A row has the inputs, the label, the score, the action taken and the weights.
    """
    job = run.job
    head = [if_scaled(job, "inputs"), "label", "score", "action", if_scaled(job, "weights")]
    entries = ((part, k) for part in trace.presentations() for k in range(len(part)))
    rows = {}
    for part, k in islice(entries, MOST_ROWS):
        rows[_place(part, k)] = [
            vector(real(part.inputs[k], trace.input_format), MOST_VALUES),
            f"{part.labels[k]:+d}",
            number(real(part.scores[k], run.score_format)),
            _action(part, k) if part.corrected[k] else "keep",
            vector(real(part.weights[k], run.weight_format), MOST_VALUES),
        ]
    lines = _table(job, head, rows, "<>><<")
    if next(entries, None):
        lines.append(f"... the first {MOST_ROWS:,} rows. --trace FILE writes them all.")
    return lines


def _place(part: Corrections, k: int) -> Place:
    return int(part.steps[k]), int(part.responses[k]), int(part.passes[k]), int(part.samples[k])


def _table(job: Job, head: list[str], rows: dict[Place, list[str]], align: str) -> list[str]:
    """Lay out `rows` under `head`, adding columns in front for the pass, sample and any class."""
    shown = 3 if job.design.responses > 1 else 2
    table = [["pass", "sample", "class"][:shown] + head]
    for (_, response, passes, sample), cells in rows.items():
        table.append([str(passes), str(sample), class_name(job, response)][:shown] + cells)
    return columns(table, ">><"[:shown] + align)


def _action(part: Corrections, k: int) -> str:
    """Say whether correction `k` added or subtracted its sample, and whether it overflowed."""
    action = "add" if part.labels[k] > 0 else "subtract"
    return f"{action}, overflow" if part.overflows[k] else action


def _results(runs: Sequence[Run]) -> list[str]:
    """Describe each run's outcome, and its final weights and line."""
    lines = []
    for run in runs:
        lines.append(f"{side_name(run)}: {describe_outcome(run)}")
        names, weights = input_names(run.job), run.exact_weights
        if len(weights) == 1:
            lines.append(f"  {if_scaled(run.job, 'weights')} {vector(weights[0])}, bias first")
            lines.append(f"  line    {equation(run.job, weights[0], names)}")
        elif len(weights) <= MOST_LINES and not run.job.design.plugboard:
            for response, row in enumerate(weights):
                lines.append(f"  {class_name(run.job, response)}: {equation(run.job, row, names)}")
    return lines
