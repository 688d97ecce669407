"""Knowing a cycle: the weights have come back to those with which some pass began."""

from __future__ import annotations

import hashlib
import tempfile
import weakref

import numpy as np

from ..formats import Array
from .learner import Answers

DIGEST_BYTES = 16
REMEMBERED_PASSES = 1 << 16
"""How far back a continued run can look for the start of a cycle."""


class PassStarts:
    """A digest of the weights at the start of each pass, after the `earlier` ones.

    The digests go to a file, so that a million passes take no more memory than one.
    """

    def __init__(self, weights: Array, pass_length: int, earlier: bytes = b"") -> None:
        self._weights, self._pass_length = weights, pass_length
        self._digests = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        self._digests.write(earlier)
        weakref.finalize(self, self._digests.close)

    def note(self, first_step: int, answers: Answers) -> None:
        """Follow the weights through the answers to the presentations from `first_step` on."""
        length = len(answers.corrected)
        starts = np.arange(-first_step % self._pass_length, length, self._pass_length)
        if answers.pass_ends is None:
            states = answers.weights_after(np.append(starts, length), self._weights)
        else:
            states = np.concatenate([self._weights[None], answers.pass_ends])
        self._digests.write(b"".join(map(_digest, states[: len(starts)])))
        self._weights = states[-1]

    def have_come_back(self) -> bool:
        self._digests.seek(0)
        return _digest(self._weights) in iter(lambda: self._digests.read(DIGEST_BYTES), b"")

    def recent(self) -> bytes:
        """The digests that a continued run needs."""
        size = self._digests.seek(0, 2)
        self._digests.seek(max(0, size - REMEMBERED_PASSES * DIGEST_BYTES))
        return self._digests.read()


def _digest(weights: Array) -> bytes:
    return hashlib.blake2b(weights.tobytes(), digest_size=DIGEST_BYTES).digest()
