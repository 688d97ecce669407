"""Prepares pictures for learning, in the manner of Rosenblatt's Mark I perceptron.

Each picture is fitted to the retina, a grid of dark or lit pixels. Association units, if asked for,
are fixed feature detectors on those pixels. The plugboard lists each unit's connections.
"""

from __future__ import annotations

import re

from perceptron_model.errors import InputError, refuse
from perceptron_model.mark1 import wiring
from perceptron_model.mark1.drawing import cell_names
from perceptron_model.mark1.plugboard import Plugboard
from perceptron_model.training.saved_model import SavedModel

from ...data.reading import load_samples
from ...data.retina import Size, fitted, is_own_pictures, labelled_pictures, own_size
from ...options import (
    Data,
    DataOptions,
    FileOptions,
    Options,
    RetinaOptions,
    declared,
    given,
    without,
)
from ..saved.plugboards import load_plugboard, parse_retina

WIRING = "units", "patterns", "patch", "connections", "threshold"
"""The options that shape a random plugboard."""
LAYERS = frozenset({"units", "patterns", "plugboard"})
"""Each of these options asks for an association layer."""


def fit_to_retina(data: Data, options: Options) -> tuple[Data, Options, Plugboard | None]:
    """Turn pictures into rows of dark or lit pixels, and wire any feature detectors asked for.

    Return the data, the options that are not yet used, and the detectors' wiring or None. An
    ordinary table with no detectors comes back as it is.
    """
    pictures, rest = is_own_pictures(data), without(options, RetinaOptions)
    if "units" in options and "patterns" in options:
        raise InputError("`patterns` already sets the number of `units`. Leave one of them out.")
    if LAYERS.isdisjoint(options):
        needless = WIRING if pictures else (*WIRING, "retina")
        refuse(options.keys() & needless, "belongs to association units. Add `units=512`.")
        if not pictures:
            return data, rest, None
    elif "scale" in options:
        raise InputError("Photocells are dark or lit, so `scale` has no use. Leave it out.")
    board, size = _stated_wiring(options)
    reading = given(options, DataOptions)
    table = None if pictures else load_samples(data, reading)
    size = size or own_size(table)
    samples = fitted(table, size) if table else labelled_pictures(data, size, reading)
    test, rest = given(options).get("test"), without(rest, DataOptions)
    if test is not None and samples is table:  # the test rows are read like any table's
        rest |= {name: value for name, value in reading.items() if name in declared(FileOptions)}
    elif test is not None:
        reading.pop("labels", None)  # they are DATA's
        rest["test"] = (
            labelled_pictures(test, size, reading, train=False)
            if is_own_pictures(test)
            else fitted(load_samples(test, reading), size)
        )
    if board is None and not LAYERS.isdisjoint(options):
        asked = {k: int(v) for k, v in given(options).items() if k in (*WIRING, "seed")}
        wire = wiring.shared_plugboard if "patterns" in asked else wiring.random_plugboard
        board = wire(*size, **asked)
    return samples, rest, board


def _stated_wiring(options: Options) -> tuple[Plugboard | None, Size | None]:
    """Read the options `plugboard` (how pixels feed feature detectors) and `retina` (picture size).

    Return the wiring and the (height, width). Either is None if the options do not settle it.
    """
    board, retina = options.get("plugboard"), options.get("retina")
    if board is None:
        return None, None if retina is None else parse_retina(retina, "`retina`")
    for name in (*WIRING, "retina"):
        if name in options:
            raise InputError(f"The plugboard already sets `{name}`. Leave one of them out.")
    board = board if isinstance(board, Plugboard) else load_plugboard(board)
    return board, (board.height, board.width)


def retina_of(model: SavedModel) -> Size | None:
    """Return the height and width of the pictures that a model learned, or None for a table."""
    names = model.layout.input_names
    size = [int(number) for number in re.findall("[0-9]{1,5}", names[-1])]
    if len(size) != 2 or size[0] * size[1] != len(names) or names != cell_names(*size):
        return None
    return size[0], size[1]
