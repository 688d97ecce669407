"""The kinds of file that figures and pages are written as, known without loading matplotlib."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike

STILL = ("png", "svg", "pdf")
PAGE = ("html", "htm")


def picture_kind(path: PathLike, *, moving: bool = True) -> str:
    return _kind_among(path, (*STILL, "gif") if moving else STILL, "draw")


def page_kind(path: PathLike) -> str:
    return _kind_among(path, PAGE, "write a page as", " For a picture, use `plot`.")


def page_or_picture_kind(path: PathLike) -> str:
    return _kind_among(path, (*PAGE, *STILL), "write a report as")


def _kind_among(path: PathLike, kinds: tuple[str, ...], verb: str, advice: str = "") -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in kinds:
        endings = ", ".join(f".{kind}" for kind in kinds)
        raise InputError(f"Cannot {verb} {path}. End the name with one of: {endings}.{advice}")
    return kind
