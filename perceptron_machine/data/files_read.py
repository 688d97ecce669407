"""Which files are read for one path that a user names."""

from __future__ import annotations

from pathlib import Path

from .pictures import SUFFIXES, _labels_beside


def files_of(path: Path) -> list[Path]:
    """The file with any IDX labels beside it, or the images of a folder or of its classes."""
    if not path.is_dir():
        return [file for file in (path, _labels_beside(path)) if file and file.is_file()]
    images = list(path.glob("*/*")) or list(path.glob("*"))
    return [image for image in images if image.suffix.lower() in SUFFIXES]
