"""What all figures share: colours, lettering, and saving."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perceptron_model.errors import warn
from perceptron_model.files import PathLike, whole_file
from perceptron_model.formats import Array
from perceptron_model.training.job import Job

from ..wording.notation import input_names
from .names import short_names, side_classes
from .pictures import picture_kind

POSITIVE, NEGATIVE, INK, SECOND, ALERT = "#0b66ad", "#b9480f", "#1d2530", "#b45fe0", "#b3261e"
ARROW, GREY = "#17733f", "#56616e"
BOLD: dict[str, Any] = {"fontweight": "bold", "fontfamily": "sans-serif"}
"""Bold lettering, for our own words only: the font of a user's names may have no bold."""
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a column's name is text, even with dollar signs
    "text.usetex": False,
    "svg.hashsalt": "perceptron",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.handlelength": 1.8,
}
LEGEND_SPACING = {"borderaxespad": 3.8, "columnspacing": 1, "handletextpad": 0.4}
"""The spaces in a legend, in font sizes. The first one clears the axis's ticks and its name."""


@dataclass(frozen=True)
class Lettering:
    """The names of the inputs, classes and data file, shortened to fit a figure.

    `missing` holds the characters in them that no installed font can draw.
    """

    job: Job
    missing: frozenset[str]

    def inputs(self, most: int) -> list[str]:
        return self._shown(input_names(self.job), most)

    def classes(self, most: int) -> list[str]:
        return self._shown(self.job.samples.classes, most)

    def sides(self, response: int) -> tuple[str, str]:
        """Return the legend's names for the positive and negative samples of one perceptron."""
        positive, negative = side_classes(self.classes(24), self.job, response)
        if self.job.design.responses == 1:
            negative = f"class {negative}"
        return f"class {positive}", negative

    def title(self, response: int) -> str:
        """Title one perceptron's plot: "<class> against the rest", or the data file's name."""
        if self.job.design.responses > 1:
            return f"{self.classes(24)[response]} against the rest"
        return self._shown([Path(self.job.samples.source).name], 36)[0]

    def _shown(self, names: Sequence[str], most: int) -> list[str]:
        """Shorten names, and replace any character that no font has by its Unicode number."""
        codes = {ord(c): f"[{ord(c):04X}]" for c in self.missing}
        return short_names([name.translate(codes) for name in names], most)


@contextmanager
def drawing(job: Job, kind: str | None) -> Iterator[Lettering]:
    """Apply our matplotlib style within a `with` block, and yield the names to label with.

    It picks fonts that can draw the data's names. `kind` is the file type, such as "svg".
    """
    samples = job.samples
    families, missing = fonts_for([Path(samples.source).name, *input_names(job), *samples.classes])
    settings: dict[Any, Any] = {"font.family": families}
    if missing and kind == "svg":  # the viewer's fonts will draw the text
        settings, missing = {"svg.fonttype": "none"}, set()
    if missing:
        warn(
            f"No installed font has {' '.join(sorted(missing)[:5])}, so the figure gives such "
            "characters by their Unicode numbers. Install a font that has them (for Chinese, "
            "Japanese and Korean, Noto Sans CJK), or save the figure as .svg."
        )
    with matplotlib.rc_context(STYLE | settings), warnings.catch_warnings():
        if kind == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Lettering(job, frozenset(missing))


def new_figure(width: float, height: float) -> Figure:
    """Make a figure of this size in inches, which lays itself out."""
    return Figure(figsize=(width, height), layout="constrained")


def figure_with_rows(job: Job, rows: int, columns: int) -> tuple[Figure, Array]:
    """Make a figure with a row of plots per class shown. Its title says if some are left out."""
    figure = new_figure(10.5 if columns > 1 else 7, 5.2 * rows)
    if rows < job.design.responses:
        figure.suptitle(f"{rows} of the {job.design.responses} classes", **BOLD)
    return figure, figure.subplots(rows, columns, squeeze=False)


def legend_below(axes: Axes) -> None:
    """Put a legend at a fixed distance under the axes. Long labels get fewer columns."""
    if labels := axes.get_legend_handles_labels()[1]:
        columns = max(1, min(3, 68 // max(map(len, labels))))
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns, **LEGEND_SPACING)


def save(figure: Figure, path: PathLike | None) -> Figure:
    """Save the figure if there is a path. The file has no date, so the same run gives the same
    bytes.
    """
    if path is not None:
        kind = picture_kind(path, moving=False)
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        with whole_file(path) as scratch:
            figure.savefig(scratch, format=kind, dpi=130, metadata=undated, bbox_inches="tight")
    return figure


def fonts_for(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    """Return the font families that these texts need, and the characters that no font has."""
    own = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    families = [own.family_name]
    missing = {c for c in set("".join(texts)) if c.isprintable() and not own.get_char_index(ord(c))}
    if not missing:
        return families, missing
    # matplotlib's cached list would lack a font that was installed after its first use.
    for path in sorted(font_manager.findSystemFonts(), key=_plainest_first):
        try:
            font = font_manager.get_font(path)
        except (OSError, RuntimeError):  # a file that FreeType cannot read
            continue
        found = {c for c in missing if font.get_char_index(ord(c))}
        boxes = "lastresort" in font.family_name.lower().replace(" ", "")
        if found and font.scalable and not boxes:
            font_manager.fontManager.addfont(path)
            families.append(font.family_name)
            missing -= found
        if not missing:
            break
    return families, missing


def _plainest_first(path: str) -> tuple[bool, bool, str]:
    """Return a sort key for a font file that puts plain fonts before bold, italic or serif ones."""
    name = Path(path).name.lower()
    return any(style in name for style in ("bold", "italic", "oblique")), "serif" in name, name
