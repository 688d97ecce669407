"""A run, or two side by side, as a textbook would print them."""

from __future__ import annotations

from collections.abc import Sequence

from perceptron_model.sample_trace import SampleTrace
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from .notation import class_name, columns, equation, if_scaled, input_names, number, real, vector
from .samples import samples_table
from .theory import CommandWith, describe_failure, describe_failures
from .verdict import describe_cause, describe_drift, describe_outcome, side_name, verdict
from .words import plural

ALL_ROWS_UP_TO = 30
FIRST_ROWS = 8
TABLE_WEIGHTS = 5
MOST_LINES = 4


def describe_run(run: Run, command: CommandWith | None = None) -> str:
    """The corrections, the outcome, the final line, and why the run did not converge."""
    every_sample = isinstance(run.trace, SampleTrace)
    table = samples_table(run) if every_sample else corrections_table([run])
    return _join([table, _results([run]), describe_failure(run, command)])


def describe_comparison(comparison: Comparison, command: CommandWith | None = None) -> str:
    """Both sides' corrections and results, any difference with its cause, and the verdict."""
    runs = [comparison.hardware, comparison.software]
    blocks = [corrections_table(runs), _results(runs), describe_failures(comparison, command)]
    blocks += [describe_cause(comparison), describe_drift(comparison), verdict(comparison)]
    return _join(blocks)


def _join(blocks: Sequence[Sequence[str]]) -> str:
    return "".join("\n" + "\n".join(block) + "\n" for block in blocks if block).removesuffix("\n")


def corrections_table(runs: Sequence[Run]) -> list[str]:
    """A row for each presentation that some run corrected: all of them, or a long run's first."""
    several = runs[0].job.design.responses > 1
    sides = [_cells(run) for run in runs]
    places = sorted({place for side in sides for place in side})
    if not places:
        return []
    long = len(places) > ALL_ROWS_UP_TO
    head = ["pass", "sample", *["class"] * several]
    weights = "new " + if_scaled(runs[0].job, "weights")
    rows = [head + ["|", "score", "action", weights] * len(runs) + [""]]
    marked = False
    for place in places[: FIRST_ROWS if long else None]:
        _, response, passes, sample = place
        row = [str(passes), str(sample), *[class_name(runs[0].job, response)] * several]
        for side in sides:
            row += ["|", *side.get(place, ("", "-", ""))]
        first = not marked and not all(place in side for side in sides)
        marked |= first
        rows.append([*row, "<- first difference" * first])
    lines = columns(rows, ">>" + "<" * several + "<><<" * len(runs) + "<")
    title = ""
    bars = [k for k, character in enumerate(lines[0]) if character == "|"]
    for run, bar in zip(runs, bars, strict=True):
        title = f"{title:{bar}}| {side_name(run)}"
    more = f"... the first {FIRST_ROWS} of {plural(runs[0].corrections, 'correction')}."
    return [title, *lines, *[f"{more} --trace FILE writes them all."] * long]


def _cells(run: Run) -> dict[tuple[int, int, int, int], tuple[str, str, str]]:
    head, found = run.head, {}
    for k in range(len(head)):
        weights = [real(raw, run.weight_format) for raw in head.weights[k, : TABLE_WEIGHTS + 1]]
        place = int(head.steps[k]), int(head.responses[k]), int(head.passes[k])
        found[*place, int(head.samples[k])] = (
            number(real(head.scores[k], run.score_format), 4),
            ("add" if head.labels[k] > 0 else "subtract") + ", overflow" * bool(head.overflows[k]),
            vector(weights, TABLE_WEIGHTS, 4),
        )
    return found


def _results(runs: Sequence[Run]) -> list[str]:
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
