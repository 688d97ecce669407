"""Reading labelled samples."""

from __future__ import annotations

from typing import Unpack

from perceptron_model.samples import Samples

from ..data.reading import load_samples
from ..learning.planning.jobs import with_y
from ..options import Data, DataOptions, Labels
from ..signatures import public


@public
def load(data: Data, y: Labels | None = None, **options: Unpack[DataOptions]) -> Samples:
    """Read labelled samples from a file, an example or a table. `y` may hold their labels."""
    return load_samples(data, with_y(options, y))
