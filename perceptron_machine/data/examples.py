"""Tells whether a name such as `xor` means a built-in example, or the user's own file."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from perceptron_model.examples import EXAMPLES, Example, Pictures

from ..options import Data
from .formats.pictures import holds_images

PREFIX = "example:"


def find_example(data: object) -> Example | Pictures | None:
    """Return the built-in example that `data` names, or None.

    If the user has a file or a folder of images of the same name, that wins and the result is None.
    `example:xor` always means the example, and `./xor` never does.
    """
    if not isinstance(data, str) or (data in EXAMPLES and _is_users(data)):
        return None
    return EXAMPLES.get(data.removeprefix(PREFIX))


def resolve(data: Data) -> Data:
    """Return the samples of the built-in example that `data` names, such as "xor".

    A list or tuple is returned as an array, and any other data unchanged.
    """
    if isinstance(data, list | tuple):
        return np.array(data, dtype=object)
    example = find_example(data)
    if example is None:
        return data
    name = str(data).removeprefix(PREFIX)
    samples = example.samples(name)
    # If a file or folder has the example's name, a note tells the user which one was read.
    if _is_users(name):
        return replace(samples, notes=(f"the built-in example (for your own, give ./{name})",))
    if Path(name).is_dir():
        return replace(samples, notes=(f"the built-in example (./{name} holds no images)",))
    return samples


def namesake_notes(path: object) -> list[str]:
    """Return a note that the user's own file was read, if a built-in example shares its name."""
    name = str(Path(str(path)))  # without a leading ./
    if name not in EXAMPLES:
        return []
    kind = "folder" if Path(name).is_dir() else "file"
    return [f"your own {kind} (for the built-in example, give {PREFIX}{name})"]


def _is_users(name: str) -> bool:
    """Tell whether the user has a file, or a folder of images, of this name."""
    path = Path(name)
    return holds_images(path) if path.is_dir() else path.exists()
