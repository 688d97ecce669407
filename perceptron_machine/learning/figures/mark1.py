"""Draws a run of the Mark I, Rosenblatt's picture-learning perceptron, as one figure.

Its retina is the grid of input pixels. Each association unit is a fixed detector, wired to a few
pixels, and the perceptron learns a weight for each unit.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure, FigureBase

from perceptron_model.formats import Array
from perceptron_model.training.run import Run

from ..wording.notation import number
from .mark1_parts import (
    FULL_TURN,
    corrections_by_pass,
    dials,
    examples,
    has_lines,
    headings,
    unit_lines,
    votes_at,
)
from .plane import draw_samples
from .style import BOLD, INK, NEGATIVE, POSITIVE, Lettering, new_figure

WIDTH = 9.0
PICTURES_ACROSS, PANELS_ACROSS = 4, 4
Panel = tuple[str, float, Callable[[Run, "FigureBase", Lettering], None]]
"""A panel of the figure: its title, its height in inches, and the function that draws it."""


def mark1_figure(run: Run, names: Lettering) -> Figure:
    """Draw a Mark I run as stacked panels: sample pictures, weights, learning and any test."""
    panels = list(_panels(run))
    heights = [height + 0.3 for _, height, _ in panels]
    cells = len(run.test.classes) if run.test else 0
    figure = new_figure(max(WIDTH, 2.5 + 0.3 * cells), sum(heights))
    parts = figure.subfigures(len(panels), height_ratios=heights, squeeze=False)[:, 0]
    for part, (title, _, draw) in zip(parts, panels, strict=True):
        part.suptitle(title, **BOLD)
        draw(run, part, names)
    return figure


def _panels(run: Run) -> Iterator[Panel]:
    """Yield the title, height and drawing function of each panel in a Mark I run's figure."""
    if has_lines(run):
        yield "The lines combined", 3.8, _lines
    rows = math.ceil(len(examples(run)) / PICTURES_ACROSS)
    yield "The retina, and the association units that it lights", 1.4 * rows, _retinas
    weights, full = dials(run)
    some = f"{weights.shape[1]} of {run.job.design.features:,} weights"
    height = 1.4 * math.ceil(len(weights) / PANELS_ACROSS) if len(weights) > 1 else 1.5
    yield f"The dials: {some}, from −{number(full)} on the left to {number(full)}", height, _dials
    yield "Learning", 1.8, _learning
    if run.test:
        size = 1.2 + 0.3 * max(6, len(run.test.classes))
        yield f"The test: {run.test.accuracy:.2%} right", size, _confusion


def _places(figure: FigureBase, count: int, most_across: int) -> list[Axes]:
    """Make a grid of `count` blank axes."""
    across = min(count, most_across)
    places = figure.subplots(math.ceil(count / across), across, squeeze=False).ravel()
    for axes in places:
        axes.axis("off")
    return list(places[:count])


def _square(values: Array) -> Array:
    """Arrange values in a grid that is about square."""
    columns = math.isqrt(len(values) - 1) + 1
    padded = np.pad(values.astype(float), (0, -len(values) % columns), constant_values=np.nan)
    return padded.reshape(-1, columns)


def _retinas(run: Run, figure: FigureBase, names: Lettering) -> None:
    """Draw some training pictures, each beside a grid of the feature detectors that it turns on."""
    shown, classes = examples(run), names.classes(18)
    cells, lamps = ListedColormap(["#f1f2f4", INK]), ListedColormap(["#2b3442", "#ffd24a"])
    for axes, example in zip(_places(figure, len(shown), PICTURES_ACROSS), shown, strict=True):
        for left, grid, colours in (0, example.retina, cells), (1.08, _square(example.lit), lamps):
            high, wide = np.divide(grid.shape, max(grid.shape))
            place = left, left + wide, 1 - high, 1
            axes.imshow(grid, colours, vmin=0, vmax=1, extent=place, interpolation="nearest")
        axes.set(xlim=(0, 2.08), ylim=(0, 1))
        axes.set_title(f"{classes[example.target]}: {example.lit.sum():,} lit", fontsize=9)


def _dials(run: Run, figure: FigureBase, names: Lettering) -> None:
    """Draw weights as dials, like the knobs that stored them in Rosenblatt's Mark I perceptron."""
    weights, full = dials(run)
    columns = min(weights.shape[1], 16 if len(weights) > 1 else 32)
    down, right = np.divmod(np.arange(weights.shape[1]), columns)
    centres = np.column_stack([right, -down])
    places, classes = _places(figure, len(weights), PANELS_ACROSS), names.classes(24)
    for axes, row, name in zip(places, weights, classes[-len(weights) :], strict=True):
        turn = row / full * FULL_TURN
        tips = centres + 0.44 * np.column_stack([np.sin(turn), np.cos(turn)])
        colours = np.where(row > 0, POSITIVE, np.where(row < 0, NEGATIVE, "#9aa3ad")).tolist()
        faces = EllipseCollection(
            0.9, 0.9, 0, units="xy", offsets=centres, offset_transform=axes.transData
        )
        faces.set(facecolor="#f1f3f5", edgecolor="#9aa3ad", linewidth=0.4)
        axes.add_collection(faces)
        needles = np.stack([centres, tips], axis=1).tolist()
        axes.add_collection(LineCollection(needles, colors=colours, linewidths=1.2))
        axes.set(xlim=(-0.6, columns - 0.4), ylim=(-down[-1] - 0.6, 0.6), aspect="equal")
        axes.set_title(name, fontsize=9)


def _learning(run: Run, figure: FigureBase, names: Lettering) -> None:
    """Draw the corrections made in each pass."""
    made, axes = corrections_by_pass(run), figure.subplots()
    passes = np.arange(len(made)) + run.job.first_pass + 1
    axes.plot(passes, made, color=POSITIVE, marker="o" if len(made) < 60 else None, clip_on=False)
    axes.set(xlabel="pass", ylabel="corrections", ylim=(0, None))
    axes.locator_params(integer=True, min_n_ticks=1)


def _confusion(run: Run, figure: FigureBase, names: Lettering) -> None:
    """Draw a table that counts the test samples by true class and predicted class."""
    assert run.test
    counts, axes = run.test.counts, figure.subplots()
    columns, rows = headings(names.classes(24))
    axes.imshow(counts, cmap="Blues", vmin=0)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel="its answer", ylabel="true class")
    axes.spines[:].set_visible(True)
    for true, predicted in np.argwhere(counts):
        count = counts[true, predicted]
        colour = "white" if count > counts.max() / 2 else INK
        size = min(9, 27 / len(str(count)))
        axes.text(predicted, true, count, ha="center", va="center", color=colour, fontsize=size)


def _lines(run: Run, figure: FigureBase, names: Lettering) -> None:
    """For a two-pixel input, draw the line at which each feature detector turns on.

    A second plot shades the region in which the detectors' weighted sum says positive.
    """
    samples, lines = run.job.samples, unit_lines(run)
    x, y = np.meshgrid(*[np.linspace(-0.4, 1.4, 360)] * 2)
    score = votes_at(run, x, y)
    left, right = figure.subplots(1, 2)
    right.pcolormesh(x, y, score > 0, cmap=ListedColormap(["#f6dfd3", "#d3e6f5"]), rasterized=True)
    for n, ((bias, a, b), _, words) in enumerate(lines):
        if a or b:
            foot = np.array([a, b]) * -bias / (a * a + b * b)
            ends = tuple(foot), (foot[0] - b, foot[1] + a)
            left.axline(*ends, color=f"C{n}", label=words)
            right.axline(*ends, color=f"C{n}", linewidth=0.6)
    titles = "the association units' lines", f"their votes, with the bias {run.weights[0]:g}"
    for axes, title in zip((left, right), titles, strict=True):
        draw_samples(axes, samples.x, samples.labels(0), names.sides(0), numbered=False)
        axes.set(xlim=(-0.4, 1.4), ylim=(-0.4, 1.4), xticks=[0, 1], yticks=[0, 1], aspect="equal")
        axes.set(xlabel="x1", ylabel="x2", title=title)
    left.legend(loc="center right", bbox_to_anchor=(-0.18, 0.5))
