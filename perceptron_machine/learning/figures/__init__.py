"""Draws results as figures, through matplotlib.

matplotlib is slow to load, so the modules that use it are imported only when a figure is asked for.
The modules `names`, `pictures`, `timeline` and `mark1_parts` do not use it, and the HTML reports
share them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from perceptron_model.files import PathLike, whole_file
from perceptron_model.training.run import Run
from perceptron_sim.cosim.compare import Comparison

from ..analysis.separability import Analysis
from ..analysis.sizing import Sizing
from .pictures import picture_kind
from .timeline import runs_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(result: Run | Comparison | Analysis | Sizing, path: PathLike | None = None) -> Figure:
    """Draw a result, and return matplotlib's figure.

    With a `path` it is also saved, as .png, .svg or .pdf. A .gif animates a run or a comparison.
    """
    from matplotlib import rc_context

    from .margin import margin_figure
    from .run import run_figure, write_film
    from .sizes import sizes_figure
    from .style import STYLE, drawing, save

    kind = None if path is None else picture_kind(path, moving=isinstance(result, Run | Comparison))
    if isinstance(result, Run | Comparison):
        with drawing(runs_of(result)[0].job, kind) as names:
            figure = run_figure(result, names)
            if path is None or kind != "gif":
                return save(figure, path)
            with whole_file(path) as scratch:
                write_film(result, names, scratch)
            return figure
    if isinstance(result, Analysis):
        with drawing(result.job, kind) as names:
            return save(margin_figure(result, names), path)
    with rc_context(STYLE):
        return save(sizes_figure(result), path)
