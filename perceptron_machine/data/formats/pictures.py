"""Reads pictures: a folder of images for each class, or IDX files (the MNIST digits' format)."""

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

IMAGE_SUFFIX = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|webp|p[bgp]m)", re.IGNORECASE)
IGNORED = {"thumbs.db", "desktop.ini", "__macosx"}
MAX_PIXELS = 64_000_000


@dataclass(frozen=True)
class ImageSet:
    """A set of pictures, which are read as they are needed.

    `stacks` yields arrays of shape (pictures, rows, columns), with high values where there is ink.
    `labels` is None for unlabelled pictures. `names` holds each picture's file name, or is None if
    they all come from one IDX file.
    """

    source: str
    count: int
    stacks: Iterator[Array]
    labels: list[str] | None
    names: list[str] | None = None


def _is_image(path: Path) -> bool:
    """Tell whether a file's name ends as an image's does, such as in .png."""
    return bool(IMAGE_SUFFIX.fullmatch(path.suffix))


def is_pictures(data: Any) -> bool:
    """Tell whether `data` is the path of a folder, an image or an IDX (MNIST-format) file."""
    if not isinstance(data, str | Path) or not Path(data).exists():
        return False
    return Path(data).is_dir() or _is_image(Path(data)) or is_idx(data)


def is_idx(path: PathLike) -> bool:
    """Tell whether a file, compressed or not, is in IDX, the format of the MNIST digits."""
    if not Path(path).is_file():
        return False
    with open_source(path) as source:
        return source.start(3) == b"\0\0\x08"


def holds_images(folder: Path) -> bool:
    """Tell whether there is an image in the folder, or in a folder inside it."""
    return any(_is_image(path) for at in ("*", "*/*") for path in folder.glob(at))


def files_of(path: Path) -> list[Path]:
    """List the files that are read when pictures are loaded from `path`.

    For a folder, these are its images. For a file, they are the file itself and any MNIST-style
    file of labels beside it.
    """
    if not path.is_dir():
        return [file for file in (path, labels_beside(path)) if file and file.is_file()]
    images = list(path.glob("*/*")) or list(path.glob("*"))
    return [image for image in images if _is_image(image)]


def open_image_set(path: str | Path) -> ImageSet:
    """Open a folder, an image or an IDX file. Only a folder's pictures can come with labels."""
    path = Path(path)
    if path.is_dir():
        return _open_folder(path)
    if _is_image(path):
        return ImageSet(str(path), 1, map(_read_image, [path]), None, [str(path)])
    images = read_idx(path, dimensions=3)
    stacks = (images[first : first + 1024] for first in range(0, len(images), 1024))
    return ImageSet(str(path), len(images), stacks, None)


def _entries(folder: Path) -> list[Path]:
    """List a folder's visible entries in the order that a file manager shows: 2 before 10."""

    def natural(path: Path) -> list[Any]:
        parts = re.split(r"([0-9]+)", path.name.casefold())
        return [[int(part) if n % 2 else part for n, part in enumerate(parts)], path.name]

    shown = (p for p in folder.iterdir() if p.name[0] != "." and p.name.lower() not in IGNORED)
    return sorted(shown, key=natural)


def _open_folder(root: Path) -> ImageSet:
    """Open a folder of loose images, or one that holds a folder of images for each class."""
    classes = [path for path in _entries(root) if path.is_dir()]
    loose = [path for path in _entries(root) if _is_image(path)]
    if classes and loose:
        raise InputError(f"{loose[0]} has no class. Move it into the folder of its class.")
    in_classes = [path for folder in classes for path in _entries(folder)]
    for path in in_classes:
        if not _is_image(path):
            raise InputError(f"{path} is not an image, such as PNG or JPEG. Move it away.")
    for folder in classes or [root]:
        if not any(map(_is_image, _entries(folder))):
            raise InputError(f"{folder} has no images. Each class needs a folder with some.")
    paths = loose or in_classes
    labels = None if loose else [path.parent.name for path in paths]
    return ImageSet(str(root), len(paths), map(_read_image, paths), labels, list(map(str, paths)))


def _read_image(path: Path) -> Array:
    """Read an image as grey levels of shape (1, rows, columns), with high values for ink.

    The border is taken to be the background. If that is light, the image is inverted.
    """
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
    cover = np.ones(1) if alpha is None else np.asarray(alpha) / 255
    if cover.min() < 0.5 < cover.max():
        paper = 0.0 if gray[cover > 0.5].min() > 127 else 255.0  # white ink needs black paper
        gray = gray * cover + paper * (1 - cover)
    border = np.concatenate([gray[0], gray[-1], gray[:, 0], gray[:, -1]])
    light_paper = np.median(border) > (gray.min() + gray.max()) / 2
    return (gray.max() - gray if light_paper else gray)[None]


def labels_beside(images: Path) -> Path | None:
    """Find the file of labels that goes with an MNIST-format file of images, or return None.

    For train-images-idx3-ubyte.gz, that is train-labels-idx1-ubyte in the same folder.
    """

    def plain(name: str) -> str:
        return re.sub(r"\W|_", "", name.lower().removesuffix(".gz"))

    wanted = plain(images.name).replace("images", "labels").replace("idx3", "idx1")
    beside = (path for path in _entries(images.parent) if path.name != images.name)
    return next((p for p in beside if plain(p.name) == wanted != plain(images.name)), None)


def read_idx(path: Path, dimensions: int) -> Array:
    """Read an IDX (MNIST-format) file: images if `dimensions` is 3, or labels if it is 1."""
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
        size = " x ".join(map(str, shape))
        raise InputError(f"{path} should hold {size} bytes, but is empty, cut short or too long.")
    return np.frombuffer(body, np.uint8).reshape(shape)
