"""Whether DATA means a built-in example, or the user's own file or folder of that name."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from perceptron_model.examples import EXAMPLES, Example, Pictures
from perceptron_model.samples import Samples

from ..options import Data
from .formats.pictures import holds_images

PREFIX = "example:"


def find_example(data: object) -> Example | Pictures | None:
    """The example that `data` names, if any.

    The user's own file, or folder of images, comes before an example of the same name. Any other
    folder, such as an export, does not. `example:xor` is always the example, and `./xor` never.
    """
    if not isinstance(data, str) or (data in EXAMPLES and _is_users(data)):
        return None
    return EXAMPLES.get(data.removeprefix(PREFIX))


def example_samples(data: object) -> Samples | None:
    """The samples of the example that `data` names, with a note if it has a namesake."""
    example = find_example(data)
    if example is None:
        return None
    name = str(data).removeprefix(PREFIX)
    samples = example.samples(name)
    if _is_users(name):
        return replace(samples, notes=(f"the built-in example (for your own, give ./{name})",))
    if Path(name).is_dir():
        return replace(samples, notes=(f"the built-in example (./{name} holds no images)",))
    return samples


def namesake_notes(path: object) -> list[str]:
    """For a file or folder that is read: a note if an example has its name."""
    name = str(Path(str(path)))  # without a leading ./
    if name not in EXAMPLES:
        return []
    kind = "folder" if Path(name).is_dir() else "file"
    return [f"your own {kind} (for the built-in example, give {PREFIX}{name})"]


def _is_users(name: str) -> bool:
    path = Path(name)
    return holds_images(path) if path.is_dir() else path.exists()


def resolve(data: Data) -> Data:
    """The samples of a built-in example in place of its name, and an array in place of lists."""
    if isinstance(data, list | tuple):
        return np.array(data, dtype=object)
    return example_samples(data) or data
