"""Checks the file endings of figures and HTML reports, without loading matplotlib."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

STILL = ("png", "svg", "pdf")
PAGE = ("html", "htm")
PICTURES = (*STILL, "gif", "jpg", "jpeg", "webp", "bmp", "tif", "tiff", "eps")


def picture_kind(path: PathLike, *, moving: bool = True) -> str:
    """Return the path's picture type, such as "png", or refuse it. `moving` allows "gif" too."""
    return _kind_among(path, (*STILL, "gif") if moving else STILL, "draw")


def page_kind(path: PathLike) -> str:
    """Return "html" for a report's path, but refuse one with a picture's ending, such as .png."""
    if _ending(path) in PICTURES:
        raise InputError(f"A report is a page, so end {path} in .html. For a picture, use `plot`.")
    return "html"


def page_or_picture_kind(path: PathLike) -> str:
    """Return the path's ending if it is html, htm, png, svg or pdf, and refuse any other."""
    return _kind_among(path, (*PAGE, *STILL), "write a report as")


def _kind_among(path: PathLike, kinds: tuple[str, ...], verb: str) -> str:
    """Return the path's ending if it is one of `kinds`, or raise "Cannot <verb> <path>"."""
    kind = _ending(path)
    if kind not in kinds:
        endings = ", ".join(f".{kind}" for kind in kinds)
        raise InputError(f"Cannot {verb} {path}. End the name with one of: {endings}.")
    return kind


def _ending(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")
