"""Draws a grid that shows how training went in each pair of input and weight formats."""

from __future__ import annotations

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..analysis.sizing import Sizing
from ..wording.sizes import FIGURES, cost_text, figure_text
from .style import INK, new_figure


def sizes_figure(sizing: Sizing) -> Figure:
    """Draw the grid of input and weight formats: green if they meet the goal, the best boxed."""
    grid = sizing.grid
    cell_width = 1.7 if sizing.costs else 0.9
    figure = new_figure(max(6.5, 1.2 + len(grid[0]) * cell_width), 1.4 + 0.6 * len(grid))
    axes = figure.subplots()
    met = [[float(trial.met) for trial in row] for row in grid]
    colours = ListedColormap(["#f3e3dc", "#bfe0c8"])
    axes.pcolormesh(met, cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=2)
    for y, row in enumerate(grid):
        for x, trial in enumerate(row):
            text = figure_text(sizing, trial)
            if sizing.costs:
                text += f"\n{cost_text(sizing, trial)}"
            weight = "bold" if trial.met else "normal"
            axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", fontweight=weight)
            if trial == sizing.best:
                axes.add_patch(Rectangle((x, y), 1, 1, fill=False, edgecolor=INK, linewidth=2))
    axes.set_xticks(np.arange(len(grid[0])) + 0.5, [str(t.weight_format) for t in grid[0]])
    axes.set_yticks(np.arange(len(grid)) + 0.5, [str(row[0].input_format) for row in grid])
    axes.set(xlabel="weight format", ylabel="input format")
    axes.invert_yaxis()
    costs = "; cells/RAMs/DSPs below" if sizing.costs else ""
    axes.set_title(
        f"{FIGURES[sizing.goal]}\nbold on green meets the goal; the box has the fewest bits{costs}"
    )
    return figure
