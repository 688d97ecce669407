"""The Mark I's report: retina, lit association units, dials, learning curve and confusion."""

from __future__ import annotations

import base64
import io
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, whole_file
from perceptron_model.formats import Array
from perceptron_model.mark1.plugboard import Plugboard
from perceptron_model.training.run import Run

from ..signatures import public
from .figures import INK, NEGATIVE, POSITIVE, drawing, new_figure, short
from .html import render_page
from .notation import class_name
from .reading import describe_data
from .words import describe_design, describe_rule, plural

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

MOST_PICTURES, MOST_PANELS, MOST_DIALS = 8, 12, 128
WIDTH = 9.0
Panel = tuple[str, str, float, Callable[[Run, Any], None]]
"""A title, a caption, a height in inches, and what draws it."""


def report_kind(path: PathLike) -> str:
    kind = Path(path).suffix.lower()[1:]
    if kind not in ("html", "png", "svg", "pdf"):
        raise InputError(f"Cannot tell what {path} should be. End it in .html, .png, .svg or .pdf.")
    return kind


@public
def write_mark1_report(run: Run, path: PathLike) -> None:
    """Write a page that works offline, or one picture. The run must have its trace."""
    kind = report_kind(path)
    if run.job.design.plugboard is None or run.trace is None:
        raise InputError("This report needs a run with association units, made with trace=True.")
    panels = list(_panels(run))
    with drawing(), whole_file(path) as scratch:
        if kind == "html":
            scratch.write_text(_page(run, panels), encoding="utf-8")
            return
        heights = [height + 0.3 for _, _, height, _ in panels]
        figure = new_figure(WIDTH, sum(heights))
        parts = figure.subfigures(len(panels), height_ratios=heights, squeeze=False)[:, 0]
        for part, (title, _, _, draw) in zip(parts, panels, strict=True):
            part.suptitle(title, fontweight="bold")
            draw(run, part)
        figure.savefig(scratch, format=kind, dpi=110)


def _page(run: Run, panels: list[Panel]) -> str:
    sections = []
    for title, caption, height, draw in panels:
        figure = new_figure(WIDTH, height)
        draw(run, figure)
        figure.savefig(buffer := io.BytesIO(), format="png", dpi=150)
        sections.append((title, caption, base64.b64encode(buffer.getvalue()).decode()))
    job = run.job
    facts = {"Data": describe_data(job), "Rule": describe_rule(job)}
    facts |= {"Machine": describe_design(job.design), "Engine": run.engine}
    return render_page("mark1.html", run=run, facts=facts, sections=sections, plural=plural)


def _panels(run: Run) -> Iterator[Panel]:
    design = run.job.design
    if design.inputs == 2 and design.responses == 1:
        caption = "Each association unit is a fixed line. Their weighted votes bend the border."
        yield "The lines combined", caption, 4.2, _lines
    caption = (
        "Above, a sample of each class. Below, the association units that the plugboard says it "
        "lights, in order."
    )
    yield "Retina and association units", caption, 2.8, _retinas
    shown = min(design.features, MOST_DIALS)
    caption = (
        f"A panel for each response unit, with {shown} of its {design.features:,} weights. "
        "Straight up is zero; blue turns right for the class, and orange left against it."
    )
    rows = -(-min(design.responses, MOST_PANELS) // 4)
    yield "Weights", caption, 1.5 * rows if design.responses > 1 else 2.2, _dials
    caption = "The corrections that each pass needed."
    caption += " The table counts the test samples." * bool(run.test)
    yield "Learning", caption, 3.6 if run.test else 2.4, _learning


def _board(run: Run) -> Plugboard:
    assert run.job.design.plugboard
    return run.job.design.plugboard


def _grid(values: Array, columns: int) -> Array:
    padded = np.pad(values.astype(float), (0, -len(values) % columns), constant_values=np.nan)
    return padded.reshape(-1, columns)


def _retinas(run: Run, figure: FigureBase) -> None:
    from matplotlib.colors import ListedColormap

    samples, board = run.job.samples, _board(run)
    ranks = [np.flatnonzero(samples.targets == k) for k in range(len(samples.classes))]
    rows = [own[n] for n in range(MOST_PICTURES) for own in ranks if n < len(own)]
    rows = rows[: max(MOST_PICTURES, min(len(ranks), MOST_PANELS))]
    lamps = ListedColormap(["#2b3442", "#ffd24a"])
    for row, (top, bottom) in zip(
        rows, figure.subplots(2, len(rows), squeeze=False).T, strict=True
    ):
        lit = board.respond(samples.x[[row]])[0]
        top.imshow(samples.x[row].reshape(board.height, -1), cmap="gray_r", vmin=0, vmax=1)
        top.set_title(short(samples.classes[samples.targets[row]], 10))
        bottom.imshow(_grid(lit, math.isqrt(len(lit) - 1) + 1), cmap=lamps, vmin=0, vmax=1)
        bottom.set_xlabel(f"{lit.sum()} lit")
        for axes in (top, bottom):
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set_visible(axes is top)


def _dials(run: Run, figure: FigureBase) -> None:
    from matplotlib.collections import EllipseCollection, LineCollection

    weights = np.atleast_2d(run.weights)[:MOST_PANELS, 1 : MOST_DIALS + 1]
    full, across = np.abs(weights).max() or 1.0, min(len(weights), 4)
    panels = figure.subplots(-(-len(weights) // across), across, squeeze=False).ravel()
    columns = min(weights.shape[1], 16 if across > 1 else 32)
    down, right = np.divmod(np.arange(weights.shape[1]), columns)
    centres = np.column_stack([right, -down])
    for axes in panels:
        axes.axis("off")
    for response, (axes, row) in enumerate(zip(panels, weights, strict=False)):
        turn = row / full * np.radians(150)
        tips = centres + 0.44 * np.column_stack([np.sin(turn), np.cos(turn)])
        colours = np.where(row > 0, POSITIVE, np.where(row < 0, NEGATIVE, INK)).tolist()
        faces = EllipseCollection(
            0.9, 0.9, 0, units="xy", offsets=centres, offset_transform=axes.transData
        )
        faces.set(facecolor="#f1f3f5", edgecolor="#9aa3ad", linewidth=0.4)
        axes.add_collection(faces)
        needles = np.stack([centres, tips], axis=1).tolist()
        axes.add_collection(LineCollection(needles, colors=colours, linewidths=1.2))
        axes.set(xlim=(-0.6, columns - 0.4), ylim=(-down[-1] - 0.6, 0.6), aspect="equal")
        axes.set_title(f"{short(class_name(run.job, response), 14)} (full turn ±{full:.3g})")


def _learning(run: Run, figure: FigureBase) -> None:
    from matplotlib.ticker import MaxNLocator

    assert run.trace is not None
    made = np.zeros(run.passes + 1, dtype=np.int64)
    for part in run.trace:
        np.add.at(made, part.passes, 1)
    passes = np.arange(run.job.first_pass + 1, run.passes + 1)
    curve, *rest = figure.subplots(1, 2 if run.test else 1, squeeze=False)[0]
    curve.plot(passes, made[passes], color=POSITIVE, marker="o" if len(passes) < 60 else None)
    curve.set(xlabel="pass", ylabel="corrections", ylim=(0, None))
    for axis in (curve.xaxis, curve.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    if not run.test:
        return
    table, counts = rest[0], run.test.counts
    names = [short(name, 8) for name in run.test.classes]
    table.imshow(counts, cmap="Blues")
    table.set_xticks(range(len(names)), names, rotation=90 * (max(map(len, names)) > 2))
    table.set_yticks(range(len(names)), names)
    table.set(xlabel="predicted", ylabel="true", title=f"test accuracy {run.test.accuracy:.2%}")
    for true, predicted in np.argwhere(counts) if len(names) <= 16 else ():
        count = counts[true, predicted]
        colour = "white" if count > counts.max() / 2 else INK
        table.text(predicted, true, count, ha="center", va="center", color=colour, fontsize=7)


def _lines(run: Run, figure: FigureBase) -> None:
    """The plane between the four pictures of a two-cell retina, as if its cells could be grey."""
    from matplotlib.colors import ListedColormap

    board, samples = _board(run), run.job.samples
    slopes, edge = board.matrix.T, board.threshold - 0.5
    x, y = np.meshgrid(*[np.linspace(-0.4, 1.4, 360)] * 2)
    distinct, which = np.unique(slopes, axis=0, return_inverse=True)
    votes = np.bincount(which.ravel(), run.weights[1:])
    score = run.weights[0] + (np.stack([x, y], axis=-1) @ distinct.T >= edge) @ votes
    left, right = figure.subplots(1, 2)
    right.pcolormesh(x, y, score > 0, cmap=ListedColormap(["#f6dfd3", "#d3e6f5"]), rasterized=True)
    for n, ((a, b), vote) in enumerate(zip(distinct, votes, strict=True)):
        if a or b:
            foot = np.array([a, b]) * edge / (a * a + b * b)
            ends = tuple(foot), (foot[0] - b, foot[1] + a)
            terms = " ".join(f"{k:+g}·x{j}" for j, k in ((1, a), (2, b)) if k).replace("1·", "")
            left.axline(*ends, color=f"C{n}", label=f"{terms} ≥ {board.threshold}: weight {vote:g}")
            right.axline(*ends, color=f"C{n}", linewidth=0.6)
    left.legend(loc="center right", bbox_to_anchor=(-0.18, 0.5))
    titles = "the association units' lines", f"their votes, with the bias {run.weights[0]:g}"
    for axes, title in zip((left, right), titles, strict=True):
        for target, colour, marker in ((1, POSITIVE, "o"), (0, NEGATIVE, "s")):
            axes.scatter(
                *samples.x[samples.targets == target].T, 70, colour, marker=marker, zorder=3
            )
        axes.set(xlim=(-0.4, 1.4), ylim=(-0.4, 1.4), xticks=[0, 1], yticks=[0, 1], aspect="equal")
        axes.set(xlabel="x1", ylabel="x2", title=title)
