"""Asking a board for its design, and for what it has learned by itself."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from perceptron_hdl import protocol
from perceptron_hdl.protocol import Command, Identity
from perceptron_model.formats import Array
from perceptron_sim.engines.board import read_values
from perceptron_sim.engines.serial_link import BoardRequest, SerialLink


@dataclass(frozen=True)
class Status:
    """What a board reports: its design, how far its own training has got, and its weights.

    With a front panel, `passes` counts the lessons. A board that only predicts gives no `weights`.
    """

    identity: Identity
    has_panel: bool
    passes: int
    corrections: int
    converged: bool
    weights: Array | None


def board_status(port: str | None, baud: int | None = None) -> Status:
    """Ask the board on a serial port for its design, counters and weights.

    This changes nothing. A board that is training itself goes on between the requests.
    """
    size = protocol.size(protocol.COUNTER_BITS)

    def attempt() -> Status:
        greeting = link.greet()
        identity, design, weights = greeting.identity, greeting.identity.design(), None
        data = link.ask([BoardRequest(Command.COUNTERS, most=2 * size + 1)])
        passes, corrections = (int.from_bytes(data[n : n + size], "little") for n in (0, size))
        if identity.learns:
            weights = np.reshape(read_values(link, design, design.addresses()), design.shape)
        return Status(identity, greeting.has_panel, passes, corrections, bool(data[-1]), weights)

    with closing(SerialLink(port, baud)) as link:
        return link.retry(attempt)


def predictor_options(port: str | None, baud: int | None) -> dict[str, Any]:
    """Return the options with which a board that only predicts was built from its model.

    There are none for a board that learns.
    """
    with closing(SerialLink(port, baud)) as link:
        identity = link.retry(link.greet).identity
    if identity.learns:
        return {}
    formats = {
        name: getattr(identity.arithmetic, name) for name in ("input_format", "weight_format")
    }
    return formats | {"reading_format": identity.reading_format, "tie": identity.rule.tie}
