"""Draws the result of `perceptron analyze`: a separating line, or the proof that none exists."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perceptron_model.errors import plural
from perceptron_model.formats import Array
from perceptron_model.theory.bounds import Margin
from perceptron_model.theory.points import Points
from perceptron_model.theory.separation import Certificate

from ..analysis.separability import Analysis
from ..wording.notation import number
from .plane import (
    MOST_NUMBERED,
    cut,
    draw_line,
    draw_positive_side,
    draw_samples,
    number_samples,
    ring,
    set_frame,
)
from .style import (
    ARROW,
    GREY,
    INK,
    NEGATIVE,
    POSITIVE,
    Lettering,
    figure_with_rows,
    legend_below,
)
from .timeline import flat, frame_round

MOST_UNITS = 4
TURN = np.linspace(0, 2 * np.pi, 241)


def margin_figure(analysis: Analysis, names: Lettering) -> Figure:
    """Draw, for each class, the separating line and its margin, or the proof that none exists."""
    units, job = analysis.units[:MOST_UNITS], analysis.job
    planar = job.design.features <= 2
    figure, rows = figure_with_rows(job, len(units), 2 if planar else 1)
    for response, (unit, row) in enumerate(zip(units, rows, strict=True)):
        points, margin, sides = unit.given.points, unit.measured, names.sides(response)
        line = "your line" if unit.line else "the best line"
        if planar:
            box = set_frame(row[0], frame_round(points), names)
            draw_samples(row[0], flat(points), points.labels, sides)
        if margin is None:
            assert unit.given.certificate
            found = "no line separates the samples"
            _multipliers(row[-1], points, unit.given.certificate)
            if planar:
                _contradiction(row[0], points, unit.given.certificate)
        else:
            found = f"{line} does not separate the samples"
            if margin.margin > 0:
                bound = margin.bound_from(job.first_weights[response], job.rate, job.design.margin)
                found = f"{line} allows at most {plural(math.floor(bound), 'correction')}"
            _edge_on(row[-1], points, margin, sides)
            if planar:
                _line_and_margin(row[0], points, margin, line, box)
        if margin and job.weights_scaling:
            row[-1].set_title(f"{row[-1].get_title()}, with scaled inputs")
        below = "" if planar else f"\n{row[0].get_title()}"
        row[0].set_title(f"{names.title(response)}\n{found}{below}")
        for axes in row:
            legend_below(axes)
    return figure


def _line_and_margin(axes: Axes, points: Points, margin: Margin, line: str, box: Array) -> None:
    """Draw a dividing line, dashed lines at its margin, and a circle that holds all the samples.

    `line` is the dividing line's name in the legend, and `box` is the visible area.
    """
    w = np.array(margin.line)
    draw_positive_side(axes, w, box)
    draw_line(axes, w, box, c=INK, lw=2.4, label=line)
    shift = np.eye(len(w))[0] * margin.margin
    edges = [cut(w + sign * shift, box)[1] for sign in (1, -1)]
    if margin.margin > 0 and any(map(len, edges)):
        both = np.vstack([edges[0], [np.nan, np.nan], edges[1]])
        axes.plot(*both.T, c=ARROW, ls="--", lw=1.2, label="scores of ±γ")
    reach = math.sqrt(max(0, margin.radius**2 - points.bias_input))
    axes.plot(reach * np.cos(TURN), reach * np.sin(TURN), c=GREY, ls=":", label="length R")


def _edge_on(axes: Axes, points: Points, margin: Margin, sides: tuple[str, str]) -> None:
    """Draw the samples with the dividing line seen edge on, so margin and radius are to scale.

    This works for any number of inputs. A sample's x is its score under weights of length 1. Its y
    is chosen so that its distance from the origin is its true length.
    """
    gamma, radius = margin.margin, margin.radius
    along = points.signed @ margin.line * points.labels
    lengths = np.linalg.norm(points.signed, axis=1)
    xy = np.column_stack([along, np.sqrt(np.maximum(0, lengths**2 - along**2))])
    draw_samples(axes, xy, points.labels, sides)
    axes.axvline(0, color=INK, linewidth=1.5)
    if gamma > 0:
        axes.axvspan(-gamma, gamma, color=ARROW, alpha=0.2, label=f"margin γ = {number(gamma, 4)}")
    ring(axes, xy[[(along * points.labels).argmin()]], "nearest" if gamma > 0 else "worst")
    axes.plot(radius * np.cos(TURN[:121]), radius * np.sin(TURN[:121]), c=GREY, ls=":")
    longest = np.array([[0, 0], xy[lengths.argmax()]])
    axes.plot(*longest.T, c=GREY, label=f"radius R = {number(radius, 4)}")
    axes.set(aspect="equal", ylim=(0, radius * 1.12), title="The line seen edge on")
    axes.set(xlabel="score, under weights of length 1", ylabel="the rest of the sample's length")


def _contradiction(axes: Axes, points: Points, certificate: Certificate) -> None:
    """Show why no line separates the samples that the proof `certificate` names.

    Those of each class are joined into a shape. The two shapes meet, so no line can part them.
    """
    xy, rows = flat(points), np.array(certificate.samples) - 1
    for label, colour, dashes in (1, POSITIVE, "-"), (-1, NEGATIVE, "--"):
        own = xy[rows[points.labels[rows] == label]]
        axes.plot(*(np.vstack([own, own[:1]]) if len(own) > 2 else own).T, c=colour, ls=dashes)
    ring(axes, xy[rows], "contradict")
    if len(xy) > MOST_NUMBERED:
        number_samples(axes, xy, rows)


def _multipliers(axes: Axes, points: Points, certificate: Certificate) -> None:
    """Draw the proof that no line separates the data, as a bar chart.

    The proof multiplies a few samples by amounts such that the positive and the negative samples
    have the same sum. Each bar shows one sample's amount.
    """
    rows, most = np.array(certificate.samples) - 1, max(certificate.multipliers)
    shares = np.array([amount / most for amount in certificate.multipliers])
    for label, colour, name in (
        (1, POSITIVE, "positive, added"),
        (-1, NEGATIVE, "negative, taken away"),
    ):
        own = np.flatnonzero(points.labels[rows] == label)
        if len(own):
            axes.bar(own, label * shares[own], 0.6, color=colour, label=name)
    named = range(0, len(rows), -(-len(rows) // 12))
    axes.set_xticks(named, [str(rows[k] + 1) for k in named])
    axes.axhline(0, color=INK, linewidth=1)
    axes.set(xlabel="sample", ylabel="multiplier, as a share of the largest")
    axes.set_title("In these amounts the samples cancel,\nso no weights get them all right")
