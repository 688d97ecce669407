"""Writes the result of `perceptron size` as text: the narrowest number formats, and nearby ones."""

from __future__ import annotations

from collections.abc import Callable

from perceptron_model.errors import plural

from ...spelling import typed
from ..analysis.sizing import Sizing
from ..analysis.trials import Trial
from .notation import columns, number
from .verdict import describe_outcome, side_name

GOALS = {
    "corrections": "make the same corrections as floating point",
    "converges": "converge",
    "accuracy": "keep floating point's accuracy, within the tolerance",
}
FIGURES = {
    "corrections": "Corrections shared with floating point before the first difference",
    "converges": "Passes to converge",
    "accuracy": "Training accuracy",
}


def figure_text(sizing: Sizing, trial: Trial) -> str:
    """Write the number that shows how training went in one pair of formats, such as "97.5%".

    It is the accuracy, the number of passes, or the number of corrections that matched floating
    point, depending on the goal of the search.
    """
    if trial.figure is None or (sizing.goal == "converges" and not trial.met):
        return "-"
    return f"{trial.figure:.1%}" if sizing.goal == "accuracy" else f"{trial.figure:,.0f}"


def cost_text(sizing: Sizing, trial: Trial) -> str:
    """Write what one pair of formats costs on an FPGA: logic cells/RAMs/multipliers, and MHz."""
    cost = sizing.costs.get((trial.input_format, trial.weight_format))
    return "{logic_cells}/{brams}/{dsps}, {fmax_mhz:.0f} MHz".format(**cost) if cost else "-"


def describe_sizing(sizing: Sizing) -> str:
    """Write the report of `perceptron size`: the formats tried, and the narrowest that work.

    It also names any formats that are proved to converge.
    """
    best, run = sizing.best, sizing.confirmed.hardware

    def cell(trial: Trial) -> str:
        text = figure_text(sizing, trial)
        if trial == best:
            return f"[{text}*]"
        return f"{text}* " if trial.met else f"{text}  "

    lines = [
        "",
        f"{FIGURES[sizing.goal]} (* meets the goal, [ ] is the answer):",
        *_table(sizing, cell),
    ]
    if sizing.costs:
        board = next(iter(sizing.costs.values()))["board"]
        lines += ["", f"Logic cells/RAMs/DSPs and routed speed on {board}:"]
        lines += _table(sizing, lambda trial: cost_text(sizing, trial))
    lines += [
        "",
        f"The fewest bits that {GOALS[sizing.goal]}: {best.bits} in all "
        f"({plural(sizing.tried, 'pair')} tried).",
        f"  {typed(run.job.options_for(best.input_format, best.weight_format))}",
        f"  {side_name(run)} confirms it: {describe_outcome(run)}",
    ]
    if sizing.goal == "accuracy":
        wrong = plural(sizing.confirmed.software.errors, "sample")
        lines.append(f"  Floating point gets {wrong} wrong.")
    if sure := sizing.guarantee:
        beyond = " That is more than a weight's 64." if sure.weight_format.bits > 64 else ""
        lines += [
            "",
            f"For any order, with {sure.input_format} inputs, the mistake bound guarantees "
            f"{sure.weight_format} weights ({sure.weight_format.bits} bits):{beyond}",
            f"  no overflow, and convergence within {number(sure.bound, 4)} corrections.",
        ]
    return "\n".join(lines)


def _table(sizing: Sizing, cell: Callable[[Trial], str]) -> list[str]:
    """Return the lines of a table with a row per input format and a column per weight format.

    `cell` writes the entry for one pair of formats.
    """
    rows = [["inputs \\ weights", *(f"{trial.weight_format}  " for trial in sizing.grid[0])]]
    rows += [[str(row[0].input_format), *map(cell, row)] for row in sizing.grid]
    return [f"  {line}" for line in columns(rows, "<" + ">" * len(sizing.grid[0]))]
