"""Figures through matplotlib: the moving line, the weights over time, and the grid of `size`."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from perceptron_model.files import PathLike, whole_file
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from ..signatures import public
from .notation import class_name, equation, input_names
from .pictures import picture_kind
from .sizes import FIGURES, cost_text, figure_text
from .timeline import Timeline, crossing, plane, spread, timeline_of, units_shown
from .verdict import side_name
from .words import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from ..analysis.sizing import Sizing

POSITIVE, NEGATIVE, INK, SECOND, ALERT = "#0b6fb8", "#c8501e", "#1d2530", "#e0a100", "#b3261e"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a column's name is text, even with dollar signs
    "text.usetex": False,
    "svg.hashsalt": "perceptron",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
MOST_UNITS, MOST_WEIGHTS, MOST_POINTS, MOST_LINES = 4, 8, 2_000, 40
STILL_FRAMES, MOVING_FRAMES = 600, 40


@public
def plot(result: Run | Comparison | Sizing, path: PathLike | None = None) -> Figure:
    """Draw a result, and return matplotlib's figure.

    With a `path` it is also saved, as .png, .svg or .pdf. A run or a comparison can move, as .gif.
    """
    kind = None if path is None else picture_kind(path, moving=isinstance(result, Run | Comparison))
    with drawing():
        figure = _still(result) if isinstance(result, Run | Comparison) else _grid(result)
        if path is None:
            return figure
        with whole_file(path) as scratch:
            if kind == "gif" and isinstance(result, Run | Comparison):
                _film(timeline_of(result, units_shown(result, 1)[0], MOVING_FRAMES), scratch)
            else:
                undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
                figure.savefig(scratch, format=kind, dpi=130, metadata=undated.get(str(kind)))
    return figure


@contextmanager
def drawing() -> Iterator[None]:
    import matplotlib

    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def _still(result: Run | Comparison) -> Figure:
    units = units_shown(result, MOST_UNITS)
    figure = new_figure(10, 4.2 * len(units))
    for response, (left, right) in zip(
        units, figure.subplots(len(units), 2, squeeze=False), strict=True
    ):
        timeline = timeline_of(result, response, STILL_FRAMES)
        last, several = len(timeline.steps) - 1, timeline.job.design.responses > 1
        _samples(left, timeline, last)
        what = "the line after each correction" if timeline.planar else "the scores at the end"
        name = (
            class_name(timeline.job, response)
            if several
            else Path(timeline.job.samples.source).name
        )
        left.set_title(f"{short(name)}: {what}")
        _weights(right, timeline, last)
    return figure


def _film(timeline: Timeline, path: Path) -> None:
    from PIL import Image

    figure, images = new_figure(8.4, 3.7), []
    left, right = figure.subplots(1, 2)
    for frame in range(len(timeline.steps)):
        left.clear()
        right.clear()
        _samples(left, timeline, frame, marked=True)
        _weights(right, timeline, frame)
        side = timeline.sides[0]
        place = (
            f"pass {timeline.passes[frame]:,}, sample {timeline.rows[frame] + 1}"
            if frame
            else "start"
        )
        names = [short(name, 10) for name in input_names(timeline.job)]
        left.set_title(place + f":  {equation(side.after[frame], names)}" * timeline.planar)
        figure.savefig(buffer := io.BytesIO(), format="png", dpi=90)
        figure.set_layout_engine("none")  # keep the first frame's layout, so that nothing jumps
        images.append(Image.open(buffer).convert("RGB").quantize(96))
    pace = max(150, min(900, 7_000 // len(images)))
    durations = [pace] * (len(images) - 1) + [2_500]
    images[0].save(path, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)


def short(text: str, most: int = 40) -> str:
    text = printable(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def _samples(axes: Axes, timeline: Timeline, frame: int, *, marked: bool = False) -> None:
    """The points and the lines up to a frame or, above two inputs, each sample's score."""
    points, job, names = timeline.points, timeline.job, input_names(timeline.job)
    if timeline.planar:
        xy, box = plane(points)
        _lines(axes, timeline, frame, box)
        axes.set(xlim=box[:2], ylim=box[2:], xlabel=short(names[0]))
        if len(names) > 1:
            axes.set_ylabel(short(names[1]))
        else:
            axes.set_yticks([])
    else:
        weights = timeline.sides[0].after[frame]
        xy = np.column_stack([np.arange(len(points)) + 1, points.x @ weights[1:] + weights[0]])
        axes.axhline(0, color=INK, linewidth=1.2)
        axes.set(xlabel="sample", ylabel=f"score, {side_name(timeline.sides[0].run).lower()}")
    shown = spread(len(points), MOST_POINTS)
    other = (
        f"class {short(job.samples.classes[0], 20)}" if job.design.responses == 1 else "the rest"
    )
    for label, colour, marker, name in (
        (1, POSITIVE, "o", f"class {short(class_name(job, timeline.response), 20)}"),
        (-1, NEGATIVE, "s", other),
    ):
        x, y = xy[shown[points.labels[shown] == label]].T
        area = 45 if len(shown) <= 60 else 9
        axes.scatter(x, y, area, colour, marker=marker, label=name, zorder=3)
    if marked and frame:
        x, y = xy[timeline.rows[frame]]
        axes.scatter(x, y, s=260, facecolors="none", edgecolors=INK, zorder=4)
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, -0.14),
        ncols=4,
        columnspacing=0.8,
        handletextpad=0.3,
        handlelength=1.6,
    )


def _lines(axes: Axes, timeline: Timeline, frame: int, box: Any) -> None:
    history = timeline.sides[0].after
    earlier = spread(frame, MOST_LINES)
    for age, k in enumerate(earlier, 1):
        if (ends := crossing(history[k], box)) is not None:
            axes.plot(*ends, color=INK, alpha=0.08 + 0.25 * age / len(earlier), linewidth=0.9)
    for side, style in zip(timeline.sides, ((INK, "-", 2.6), (SECOND, "--", 1.6)), strict=False):
        ends = crossing(side.after[frame], box)
        x, y = ([], []) if ends is None else ends
        axes.plot(x, y, color=style[0], ls=style[1], lw=style[2], label=side_name(side.run))


def _weights(axes: Axes, timeline: Timeline, frame: int) -> None:
    """Each weight against time: the first side solid, and the second dashed on top of it."""
    job, count = timeline.job, len(timeline.points)
    names = ["bias", *input_names(job)]
    shown = np.sort(np.argsort(-np.abs(timeline.sides[0].after[-1]), kind="stable")[:MOST_WEIGHTS])
    time = np.maximum((timeline.steps + 1) / count, job.first_pass)
    for order, side in enumerate(timeline.sides):
        done = frame == len(time) - 1
        until = np.append(
            time[: frame + 1], max(side.run.passes, time[-1]) if done else time[frame]
        )
        values = side.after[:, shown]
        axes.update_datalim([(time[0], values.min()), (side.run.passes, values.max())])
        for k, j in enumerate(shown):
            style: dict[str, Any] = (
                {"lw": 1.1, "ls": "--"}
                if order
                else {"lw": 3, "alpha": 0.5, "label": f"w{j} ({short(names[j], 12)})"}
            )
            axes.step(
                until, values[[*range(frame + 1), frame], k], where="post", c=f"C{k}", **style
            )
    if timeline.parting is not None and timeline.parting <= frame:
        axes.axvline(time[timeline.parting], color=ALERT, ls=":", label="first difference")
    looks = zip(timeline.sides, ("solid", "dashed"), strict=False)
    title = ", ".join(f"{side_name(side.run)} {look}" for side, look in looks)
    which = "weights" if len(shown) == len(names) else f"the {len(shown)} largest weights"
    axes.set(xlabel="passes done", ylabel=which)
    axes.set_title(title if len(timeline.sides) > 1 else side_name(timeline.sides[0].run))
    axes.autoscale_view()
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=4, columnspacing=0.8)


def _grid(sizing: Sizing) -> Figure:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Rectangle

    grid = sizing.grid
    figure = new_figure(
        max(6.5, 1.2 + len(grid[0]) * (1.7 if sizing.costs else 0.9)), 1.4 + 0.6 * len(grid)
    )
    axes = figure.subplots()
    met = [[float(trial.met) for trial in row] for row in grid]
    colours = ListedColormap(["#f3e3dc", "#bfe0c8"])
    axes.pcolormesh(met, cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=2)
    for y, row in enumerate(grid):
        for x, trial in enumerate(row):
            text = figure_text(sizing, trial) + f"\n{cost_text(sizing, trial)}" * bool(sizing.costs)
            weight = "bold" if trial.met else "normal"
            axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", fontweight=weight)
            if trial == sizing.best:
                axes.add_patch(Rectangle((x, y), 1, 1, fill=False, edgecolor=INK, linewidth=2))
    axes.set_xticks(np.arange(len(grid[0])) + 0.5, [str(t.weight_format) for t in grid[0]])
    axes.set_yticks(np.arange(len(grid)) + 0.5, [str(row[0].input_format) for row in grid])
    axes.set(xlabel="weight format", ylabel="input format")
    axes.invert_yaxis()
    costs = "; cells/RAMs/DSPs below" * bool(sizing.costs)
    axes.set_title(
        f"{FIGURES[sizing.goal]}\ngreen meets the goal; the box has the fewest bits{costs}"
    )
    return figure
