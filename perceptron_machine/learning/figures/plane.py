"""Drawing samples of one or two inputs, and lines among them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from perceptron_model.formats import Array
from perceptron_model.theory.points import Points

from ..wording.notation import number
from .style import ARROW, BOLD, INK, NEGATIVE, POSITIVE, Lettering
from .timeline import flat, spread, suits_equal_axes, visibly_moved

MOST_POINTS, MOST_NUMBERED = 2_000, 30
CORNERS = np.array([[1, 1], [-1, 1], [1, -1], [-1, -1]])


def set_frame(axes: Axes, box: Array, lettering: Lettering) -> Array:
    """Set up a square plot that covers `box`, and return its left, right, bottom and top.

    If the inputs were scaled for learning, the ticks still show the data file's original values.
    """
    names, scaling = lettering.inputs(40), lettering.job.weights_scaling
    middles, spans = box.reshape(2, 2).mean(axis=1), np.diff(box)[::2]
    equal = len(names) == 1 or suits_equal_axes(box)
    if equal:
        spans = np.full(2, spans[: len(names)].max())
    box = np.column_stack([middles - spans / 2, middles + spans / 2]).ravel()
    axes.set(xlim=box[:2], ylim=box[2:], box_aspect=1)
    axes.set_xlabel(names[0])
    if len(names) > 1:
        axes.set_ylabel(names[1])
        if scaling or not equal:
            axes.set_xlabel(f"{names[0]} (the axes differ in scale)")
    else:
        axes.set_yticks([])
    if scaling:
        both = axes.xaxis, axes.yaxis
        for axis, offset, divisor in zip(both, scaling.offsets, scaling.divisors, strict=False):
            _tick_in_file_units(axis, offset, divisor)
    return box


def _tick_in_file_units(axis: Axis, offset: float, divisor: float) -> None:
    """Label an axis with round original values, where it plots (value - offset) / divisor."""
    low, high = np.array(axis.get_view_interval()) * divisor + offset
    rounded = MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(low, high)
    values = [value for value in rounded if low <= value <= high]
    axis.set_ticks([(v - offset) / divisor for v in values], [number(v, 12) for v in values])


def cut(weights: Array, box: Array) -> tuple[Array, Array]:
    """Cut the rectangle `box` along the line where `weights` score 0.

    Return the corners of the part that scores above 0, and the two ends of the line.
    """
    bias, *slopes = np.pad(weights, (0, 3 - len(weights)))
    corners = box[[[0, 2], [1, 2], [1, 3], [0, 3]]]
    scores = bias + corners @ slopes
    region, ends = [], []
    for k in range(-1, 3):
        (p, q), (s, t) = corners[[k, k + 1]], scores[[k, k + 1]]
        if s > 0:
            region.append(p)
        if (s > 0) != (t > 0):
            ends.append(p + (q - p) * s / (s - t))
            region.append(ends[-1])
    return np.reshape(region, (-1, 2)), np.reshape(ends, (-1, 2))


def draw_line(axes: Axes, weights: Array, box: Array, **style: Any) -> bool:
    """Draw the line where `weights` score 0. Return whether it crosses the visible area `box`."""
    ends = cut(weights, box)[1]
    if len(ends):
        axes.plot(*ends.T, **style)
    return bool(len(ends))


def draw_positive_side(axes: Axes, weights: Array, box: Array) -> None:
    """Shade the side that scores above 0, and point into it with the weight vector."""
    region, ends = cut(weights, box)
    if len(region):
        axes.fill(*region.T, color=POSITIVE, alpha=0.1, linewidth=0, label="positive side")
    if len(ends):
        spans = np.diff(box)[::2]
        way = np.pad(weights, (0, 3 - len(weights)))[1:] * spans
        foot = ends.mean(axis=0)
        tip = foot + 0.17 * spans * way / np.hypot(*way)
        head = {"arrowstyle": "-|>", "color": ARROW, "lw": 2, "shrinkA": 0, "mutation_scale": 15}
        axes.annotate("", tuple(tip), tuple(foot), arrowprops=head, annotation_clip=False)
        x, y = foot + 1.15 * (tip - foot)
        axes.text(x, y, "w", color=ARROW, ha="center", va="center", **BOLD)


def draw_samples(
    axes: Axes,
    xy: Array,
    labels: Array,
    names: tuple[str, str],
    *,
    numbered: bool = True,
    keep: Sequence[int] = (),
) -> None:
    """Draw positive samples as discs and negative ones as squares, numbered if they are few.

    Of a very large set only some are drawn, and these always include the rows listed in `keep`.
    """
    shown = spread(len(xy), MOST_POINTS, keep)
    kinds = zip((1, -1), (POSITIVE, NEGATIVE), "os", names, strict=True)
    for label, colour, marker, name in kinds:
        x, y = xy[shown[labels[shown] == label]].T
        area = 45 if len(shown) <= 60 else 10
        axes.scatter(x, y, area, colour, marker=marker, label=name, zorder=3)
    if numbered and len(xy) <= MOST_NUMBERED:
        number_samples(axes, xy, np.arange(len(xy)))


def draw_held(axes: Axes, given: Points, held: Points, label: str) -> None:
    """Draw a cross where rounding moved a sample, from its place in `given` to that in `held`."""
    shown = spread(len(given), MOST_POINTS)
    moved = shown[visibly_moved(given, held)[shown]]
    if len(moved):
        start, end = flat(given)[moved], flat(held)[moved]
        ties = np.stack([start, end, np.full_like(end, np.nan)], axis=1)
        axes.plot(*ties.reshape(-1, 2).T, c=INK, lw=0.6)
        area = 22 if len(shown) <= 60 else 6
        axes.scatter(end[:, 0], end[:, 1], area, INK, marker="x", lw=1.2, label=label, zorder=4)


def number_samples(axes: Axes, xy: Array, rows: Array) -> None:
    """Write the numbers of the samples in `rows` beside their points, on the least crowded side.

    Samples that lie on one spot share a label.
    """
    spots: dict[tuple[float, float], list[str]] = {}
    for row in rows:
        spots.setdefault(tuple(xy[row].round(9)), []).append(str(row + 1))
    reach = (np.ptp(xy, axis=0).max() or 1) * 0.05
    taken, halo = np.array(list(spots)), [withStroke(linewidth=2.5, foreground="white")]
    for spot, numbers in spots.items():
        gaps = np.linalg.norm((spot + reach * CORNERS)[:, None] - taken, axis=2).min(axis=1)
        corner = CORNERS[gaps.round(9).argmax()]
        taken = np.vstack([taken, spot + reach * corner])
        look: dict[str, Any] = {"ha": "center", "va": "center", "path_effects": halo, "zorder": 5}
        axes.annotate(
            ", ".join(numbers), spot, tuple(9 * corner), textcoords="offset points", **look
        )


def ring(axes: Axes, xy: Array, label: str) -> None:
    """Draw a ring around each of these points."""
    axes.scatter(
        xy[:, 0], xy[:, 1], s=170, facecolors="none", edgecolors=INK, zorder=4, label=label
    )
