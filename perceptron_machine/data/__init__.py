"""Users' files in, `Samples` out.

`files` opens any format as a `Table`. `columns` picks the inputs and the label, or `matching` finds
a model's. `encoding` and `classes` turn cells into numbers, and `reading` joins these steps.
"""

from __future__ import annotations

from typing import Any, Protocol, Unpack

from perceptron_model.files import PathLike
from perceptron_model.samples import Samples

from .examples import example_samples, find_example
from .options import DataOptions, FileOptions

__all__ = ["Data", "DataOptions", "FileOptions", "find_example", "load"]


class InMemory(Protocol):
    """A NumPy array or a DataFrame, with a row for each sample."""

    def __array__(self) -> Any: ...


Data = PathLike | Samples | InMemory
"""A file ("-" is standard input), a built-in example's name, or a table that is in memory."""


def load(data: Data, **options: Unpack[DataOptions]) -> Samples:
    """Read labelled samples. The options are the command's, and None means not given."""
    for name in options.keys() - DataOptions.__annotations__.keys():
        raise TypeError(f"There is no option {name!r}.")
    data = resolve(data)
    if isinstance(data, Samples) and all(value is None for value in options.values()):
        return data
    from .reading import read_samples

    return read_samples(data, options)


def resolve(data: Data) -> Data:
    """The samples of a built-in example in place of its name."""
    return example_samples(data) or data
