"""The kinds of file that figures and pages are written as, known without loading matplotlib."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

STILL = ("png", "svg", "pdf")
PAGE = ("html", "htm")
PICTURES = (*STILL, "gif", "jpg", "jpeg", "webp", "bmp", "tif", "tiff", "eps")


def picture_kind(path: PathLike, *, moving: bool = True) -> str:
    """Return the kind of picture that a file's ending asks for, or refuse the name."""
    return _kind_among(path, (*STILL, "gif") if moving else STILL, "draw")


def page_kind(path: PathLike) -> str:
    """Refuse a page's name if it ends as a picture's does. Any other name will do."""
    if _ending(path) in PICTURES:
        raise InputError(f"A report is a page, so end {path} in .html. For a picture, use `plot`.")
    return "html"


def page_or_picture_kind(path: PathLike) -> str:
    """Return the kind of page or still picture that a file's ending asks for."""
    return _kind_among(path, (*PAGE, *STILL), "write a report as")


def _kind_among(path: PathLike, kinds: tuple[str, ...], verb: str) -> str:
    """Return a file's ending if it is one of `kinds`. `verb` goes into the refusal."""
    kind = _ending(path)
    if kind not in kinds:
        endings = ", ".join(f".{kind}" for kind in kinds)
        raise InputError(f"Cannot {verb} {path}. End the name with one of: {endings}.")
    return kind


def _ending(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")
