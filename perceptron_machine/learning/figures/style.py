"""What all figures share: colours, lettering, and saving."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from perceptron_model.errors import warn
from perceptron_model.files import PathLike, whole_file
from perceptron_model.training.job import Job

from ..wording.notation import input_names
from .names import short_names, side_classes
from .pictures import picture_kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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
}


@dataclass(frozen=True)
class Lettering:
    """A job's names, shortened for a figure. `missing` are the characters that no font has."""

    job: Job
    missing: frozenset[str]

    @property
    def source(self) -> str:
        return self._shown([Path(self.job.samples.source).name], 36)[0]

    def inputs(self, most: int) -> list[str]:
        return self._shown(input_names(self.job), most)

    def classes(self, most: int) -> list[str]:
        return self._shown(self.job.samples.classes, most)

    def sides(self, response: int) -> tuple[str, str]:
        """Name a response unit's positive and negative samples, for a legend."""
        positive, negative = side_classes(self.classes(24), self.job, response)
        if self.job.design.responses == 1:
            negative = f"class {negative}"
        return f"class {positive}", negative

    def title(self, response: int) -> str:
        several = self.job.design.responses > 1
        return f"{self.classes(24)[response]} against the rest" if several else self.source

    def _shown(self, names: Sequence[str], most: int) -> list[str]:
        """Shorten names, and replace any character that no font has by its Unicode number."""
        codes = {ord(c): f"[{ord(c):04X}]" for c in self.missing}
        return short_names([name.translate(codes) for name in names], most)


@contextmanager
def styled(more: dict[Any, Any] | None = None) -> Iterator[None]:
    """Apply our style to the figures that are made in this block."""
    import matplotlib

    with matplotlib.rc_context(STYLE | (more or {})):
        yield


@contextmanager
def drawing(job: Job, kind: str | None) -> Iterator[Lettering]:
    """Apply our style, with fonts for the job's names, for a file of this kind."""
    samples = job.samples
    families, missing = fonts_for([Path(samples.source).name, *input_names(job), *samples.classes])
    settings: dict[str, Any] = {"font.family": families}
    if missing and kind == "svg":  # the viewer's fonts will draw the text
        settings, missing = {"svg.fonttype": "none"}, set()
    if missing:
        warn(
            f"No installed font has {' '.join(sorted(missing)[:5])}, so the figure gives such "
            "characters by their Unicode numbers. Install a font that has them (for Chinese, "
            "Japanese and Korean, Noto Sans CJK), or save the figure as .svg."
        )
    with styled(settings), warnings.catch_warnings():
        if kind == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Lettering(job, frozenset(missing))


def new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def say_if_some(figure: Figure, shown: int, job: Job) -> None:
    """Say in the title that the figure shows only some of the classes, if so."""
    if shown < job.design.responses:
        figure.suptitle(f"{shown} of the {job.design.responses} classes", **BOLD)


def legend_below(axes: Axes, columns: int = 3) -> None:
    """Put a legend at a fixed distance under the axes. Long labels get fewer columns."""
    from matplotlib.transforms import offset_copy

    handles, labels = axes.get_legend_handles_labels()
    below = offset_copy(axes.transAxes, cast("Figure", axes.figure), y=-30, units="points")
    if not labels:
        return
    axes.legend(
        handles,
        labels,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        ncols=max(1, min(columns, 68 // max(map(len, labels)))),
        columnspacing=1,
        handletextpad=0.4,
        handlelength=1.8,
    )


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
    from matplotlib import font_manager

    own = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    families = [own.family_name]
    missing = {c for c in set("".join(texts)) if c.isprintable() and not own.get_char_index(ord(c))}
    # matplotlib's cached list would lack a font that was installed after its first use.
    for path in sorted(font_manager.findSystemFonts(), key=_plainest_first) if missing else ():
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
    """Sort font files so that upright ones without serifs come first."""
    name = Path(path).name.lower()
    return any(style in name for style in ("bold", "italic", "oblique")), "serif" in name, name
