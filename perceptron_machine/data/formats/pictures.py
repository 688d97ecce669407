"""Pictures in: a folder of images for each class, or MNIST's IDX files."""

from __future__ import annotations

import math
import re
import struct
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array

from .. import limits
from ..source import open_source

SUFFIXES = {
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".webp",
    ".pbm",
    ".pgm",
    ".ppm",
}
IGNORED = {"thumbs.db", "desktop.ini", "__macosx"}
MAX_PIXELS = 64_000_000


@dataclass(frozen=True)
class ImageSet:
    """`stacks` are arrays of (pictures, rows, columns), bright where there is ink.

    `labels` is None where the pictures have none. `names` are their files, if they have their own.
    """

    source: str
    count: int
    stacks: Iterator[Array]
    labels: list[str] | None
    names: list[str] | None = None


def is_pictures(data: Any) -> bool:
    """Whether this names a folder, an image or an IDX file, rather than a table."""
    if not isinstance(data, str | Path) or not Path(data).exists():
        return False
    if Path(data).is_dir() or Path(data).suffix.lower() in SUFFIXES:
        return True
    return is_idx(data)


def is_idx(path: PathLike) -> bool:
    if not Path(path).is_file():
        return False
    with open_source(path) as source:
        return source.start(3) == b"\0\0\x08"


def holds_images(folder: Path) -> bool:
    """Whether there is an image in the folder, or in a folder of a class inside it."""
    return any(path.suffix.lower() in SUFFIXES for at in ("*", "*/*") for path in folder.glob(at))


def files_of(path: Path) -> list[Path]:
    """What is read for a path: a folder's images, or a file with any IDX labels beside it."""
    if not path.is_dir():
        return [file for file in (path, _labels_beside(path)) if file and file.is_file()]
    images = list(path.glob("*/*")) or list(path.glob("*"))
    return [image for image in images if image.suffix.lower() in SUFFIXES]


def open_image_set(path: str | Path, *, labels_beside: bool = True) -> ImageSet:
    path = Path(path)
    if path.is_dir():
        return _folder(path)
    if path.suffix.lower() in SUFFIXES:
        return ImageSet(str(path), 1, map(_image, [path]), None, [str(path)])
    images = read_idx(path, dimensions=3)
    found = _labels_beside(path) if labels_beside else None
    labels = None if found is None else list(map(str, read_idx(found, dimensions=1).tolist()))
    if labels is not None and len(labels) != len(images):
        raise InputError(
            f"{path} has {len(images):,} images, but {found} has {len(labels):,} labels. "
            "Put the matching labels file beside it."
        )
    stacks = (images[first : first + 1024] for first in range(0, len(images), 1024))
    return ImageSet(str(path), len(images), stacks, labels)


def _entries(folder: Path) -> list[Path]:
    """In the order that a file manager shows: 2 before 10."""

    def natural(path: Path) -> list[Any]:
        parts = re.split(r"([0-9]+)", path.name.casefold())
        return [[int(part) if n % 2 else part for n, part in enumerate(parts)], path.name]

    shown = (p for p in folder.iterdir() if p.name[0] != "." and p.name.lower() not in IGNORED)
    return sorted(shown, key=natural)


def _folder(root: Path) -> ImageSet:
    def images(folder: Path) -> list[Path]:
        return [path for path in _entries(folder) if path.suffix.lower() in SUFFIXES]

    classes, loose = [path for path in _entries(root) if path.is_dir()], images(root)
    if classes and loose:
        raise InputError(f"{loose[0]} has no class. Move it into the folder of its class.")
    for folder in classes:
        for other in _entries(folder):
            if other.suffix.lower() not in SUFFIXES:
                raise InputError(
                    f"{other} is not an image, such as PNG or JPEG. Convert it or move it away, "
                    "so that each class's folder holds only its images."
                )
        if not images(folder):
            raise InputError(f"{folder} has no images. Add some, or remove the folder.")
    paths = loose or [path for folder in classes for path in images(folder)]
    if not paths:
        raise InputError(f"{root} has no images. Give it a folder of images for each class.")
    labels = None if loose else [path.parent.name for path in paths]
    return ImageSet(str(root), len(paths), map(_image, paths), labels, list(map(str, paths)))


def _image(path: Path) -> Array:
    """One picture. Ink is whatever differs from its border, so black on white works too."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(f"it is past the limit of {MAX_PIXELS:,} pixels")
            upright = ImageOps.exif_transpose(image)
            alpha = upright.convert("RGBA").getchannel("A") if image.has_transparency_data else None
            gray = np.asarray(upright.convert("F"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read {path}: {error}. Save it again, or remove it.") from None
    if alpha is not None and (cover := np.asarray(alpha) / 255).min() < 0.5 < cover.max():
        paper = 0.0 if gray[cover > 0.5].min() > 127 else 255.0  # white ink needs black paper
        gray = gray * cover + paper * (1 - cover)
    border = np.concatenate([gray[0], gray[-1], gray[:, 0], gray[:, -1]])
    light_paper = np.median(border) > (gray.min() + gray.max()) / 2
    return (gray.max() - gray if light_paper else gray)[None]


def _labels_beside(images: Path) -> Path | None:
    """The labels of train-images-idx3-ubyte.gz are in train-labels-idx1-ubyte, packed or not."""

    def plain(name: str) -> str:
        return re.sub(r"\W|_", "", name.lower().removesuffix(".gz"))

    wanted = plain(images.name).replace("images", "labels").replace("idx3", "idx1")
    beside = (path for path in _entries(images.parent) if path.name != images.name)
    return next((p for p in beside if plain(p.name) == wanted != plain(images.name)), None)


def read_idx(path: Path, dimensions: int) -> Array:
    with open_source(path) as source:
        header = source.file.read(4 + 4 * dimensions)
        if len(header) < 4 + 4 * dimensions or header[:4] != bytes([0, 0, 8, dimensions]):
            kind, other = ("images", "labels") if dimensions == 3 else ("labels", "images")
            raise InputError(
                f"{path} is not an IDX file of {kind}, a byte each. If it holds the {other}, name "
                "the images file, and keep the labels file beside it."
            )
        shape = struct.unpack(f">{dimensions}I", header[4:])
        limits.check_size(str(path), shape[0], math.prod(shape[1:]))
        body = source.file.read(math.prod(shape) + 1)
    if not body or len(body) != math.prod(shape):
        raise InputError(
            f"{path} should hold {' x '.join(map(str, shape))} bytes, but is empty, cut short or "
            "too long. Fetch it again."
        )
    return np.frombuffer(body, np.uint8).reshape(shape)
