"""Draws a run as a figure or an animation: the dividing line, and the weights over time."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from perceptron_model.formats import Array
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from ..wording.notation import equation, if_scaled
from ..wording.verdict import side_name
from .plane import draw_held, draw_line, draw_positive_side, draw_samples, ring, set_frame
from .style import ALERT, GREY, INK, SECOND, Lettering, figure_with_rows, legend_below, new_figure
from .timeline import Timeline, flat, frame_round, spread, timeline_of, units_shown

MOST_UNITS, MOST_WEIGHTS, MOST_LINES = 4, 8, 12
STILL_FRAMES, MOVING_FRAMES = 600, 40
ENDINGS = {
    "converged": "converged",
    "cycle": "caught in a cycle",
    "limit": "not converged",
}
MARKERS = "os^Dv<>p"


def run_figure(result: Run | Comparison, names: Lettering) -> Figure:
    """Draw a run or a comparison: for each class, the final line and the weights over time."""
    units = units_shown(result, MOST_UNITS)
    figure, rows = figure_with_rows(names.job, len(units), 2)
    for response, (left, right) in zip(units, rows, strict=True):
        timeline = timeline_of(result, response, STILL_FRAMES)
        last, side = len(timeline.steps) - 1, timeline.sides[0]
        ending = ENDINGS[side.run.outcome]
        if side.run.outcome != "converged" and not side.mistakes[-1]:  # other classes went on
            ending = "right in the last pass"
        what = _samples(left, timeline, last, names)
        left.set_title(f"{names.title(response)}: {ending}\n{what}")
        legend_below(left)
        _weights(right, timeline, last, names)
    return figure


def write_film(result: Run | Comparison, names: Lettering, path: Path) -> None:
    """Write a GIF in which the line moves with each correction."""
    timeline = timeline_of(result, units_shown(result, 1)[0], MOVING_FRAMES)
    figure = new_figure(9.4, 5)
    images: list[Image.Image] = []
    left, right = figure.subplots(1, 2)
    # The last frame has the fullest legend. Its layout is kept, so that nothing jumps.
    for frame in reversed(range(len(timeline.steps))):
        left.clear()
        right.clear()
        what, row = _samples(left, timeline, frame, names, ringed=frame > 0), timeline.rows[frame]
        place = f"pass {timeline.passes[frame]:,}, sample {row + 1}" if frame else "the start"
        left.set_title(f"{names.title(timeline.response)}, {place}\n{what}")
        legend_below(left)
        _weights(right, timeline, frame, names)
        figure.savefig(buffer := io.BytesIO(), format="png", dpi=85)
        figure.set_layout_engine("none")
        images.insert(0, Image.open(buffer).convert("RGB").quantize(128))
    pace = max(150, min(900, 7_000 // len(images)))
    durations = [pace] * (len(images) - 1) + [2_500]
    images[0].save(path, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)


def _samples(
    axes: Axes, timeline: Timeline, frame: int, names: Lettering, *, ringed: bool = False
) -> str:
    """Draw the samples and the dividing line at one frame of the run, and return a caption.

    With more than two inputs, each sample's score is plotted instead. `ringed` circles the sample
    that was just corrected.
    """
    points, weights = timeline.points, timeline.sides[0].after[frame]
    held = timeline.seen_by(timeline.sides[0])
    if timeline.planar:
        xy = flat(points)
    else:
        xy = np.column_stack([np.arange(len(points)) + 1, held.x @ weights[1:] + weights[0]])
    in_hand = [timeline.rows[frame]] if ringed else []
    sides = names.sides(timeline.response)
    draw_samples(axes, xy, points.labels, sides, numbered=timeline.planar, keep=in_hand)
    if ringed:
        ring(axes, xy[in_hand], "just corrected")
    if not timeline.planar:
        axes.axhline(0, color=INK, linewidth=1.2)
        axes.set(xlabel="sample", ylabel=f"score, {side_name(timeline.sides[0].run).lower()}")
        axes.locator_params(axis="x", integer=True)
        return "a score above 0 says positive"
    box = set_frame(axes, frame_round(points, held), names)
    draw_held(axes, points, held, f"as held in {timeline.job.design.input_format}")
    seen = _lines(axes, timeline, frame, box)
    if not weights[1:].any():
        return f"no line: every sample scores {weights[0]:g}"
    line = equation(timeline.job, weights, names.inputs(14))
    return line if seen else f"{line}, outside the frame"


def _lines(axes: Axes, timeline: Timeline, frame: int, box: Array) -> bool:
    """Draw the dividing line of each run at this frame, and the first run's earlier lines.

    Return whether the first run's line crosses the visible area `box`.
    """
    history = timeline.sides[0].after
    draw_positive_side(axes, history[frame], box)
    looks = (INK, "-", 2.6), (SECOND, "--", 1.6)
    seen = [
        draw_line(axes, side.after[frame], box, c=c, ls=ls, lw=lw, label=side_name(side.run))
        for side, (c, ls, lw) in zip(timeline.sides, looks, strict=False)
    ]
    earlier, label = spread(frame, MOST_LINES)[::-1], "earlier lines"
    for age, k in enumerate(earlier):
        alpha = 0.5 - 0.35 * age / len(earlier)
        if draw_line(axes, history[k], box, c=GREY, alpha=alpha, lw=0.8, zorder=1, label=label):
            label = ""
    return seen[0]


def _weights(axes: Axes, timeline: Timeline, frame: int, lettering: Lettering) -> None:
    """Plot the weights over time, up to `frame`. In a comparison, the second run is dashed."""
    job, count = timeline.job, len(timeline.points)
    names = ["bias", *lettering.inputs(22)]
    shown = np.sort(np.argsort(-np.abs(timeline.sides[0].after[-1]), kind="stable")[:MOST_WEIGHTS])
    time = np.maximum((timeline.steps + 1) / count, job.first_pass)
    for order, side in enumerate(timeline.sides):
        done = frame == len(time) - 1
        end = max(side.run.passes, time[-1]) if done else time[frame]
        until = np.append(time[: frame + 1], end)
        values = side.after[:, shown]
        axes.update_datalim([(time[0], values.min()), (side.run.passes, values.max())])
        for k, j in enumerate(shown):
            style: dict[str, Any] = {"lw": 1.1, "ls": "--"}
            if not order:
                style = {"lw": 2.5, "alpha": 0.6, "label": f"w{j} ({names[j]})"}
                style |= {"marker": MARKERS[k], "markevery": [-1], "markersize": 7}
            heights = np.append(values[: frame + 1, k], values[frame, k])
            axes.step(until, heights, where="post", c=f"C{k}", **style)
    if timeline.parting is not None and timeline.parting <= frame:
        axes.axvline(time[timeline.parting], color=ALERT, ls=":", label="first difference")
    looks = zip(timeline.sides, ("solid", "dashed"), strict=False)
    who = ", ".join(f"{side_name(side.run)} {look}" for side, look in looks)
    who = who if len(timeline.sides) > 1 else side_name(timeline.sides[0].run)
    which = "The" if len(shown) == len(names) else f"The {len(shown)} largest"
    title = f"{which} {if_scaled(job, 'weights')}\n{who}"
    axes.set(xlabel="passes done", ylabel=if_scaled(job, "weight"), title=title)
    axes.autoscale_view()
    legend_below(axes)
