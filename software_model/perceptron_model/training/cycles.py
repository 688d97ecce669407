"""Detects that training goes round in a cycle: the weights are back where some pass began."""

from __future__ import annotations

import hashlib
import tempfile
import weakref
from itertools import pairwise

import numpy as np

from ..formats import Array
from .learner import Answers

DIGEST_BYTES = 16
REMEMBERED_PASSES = 1 << 16
"""How far back a continued run can look for the start of a cycle."""


class PassStarts:
    """Remembers a hash of the weights at the start of each pass, to detect a cycle.

    `earlier` holds the hashes from a run that this one continues. The hashes go to a file, so that
    a million passes take no more memory than one.
    """

    def __init__(self, weights: Array, pass_length: int, earlier: bytes = b"") -> None:
        self._weights, self._pass_length = weights, pass_length
        self._digests = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        self._digests.write(earlier)
        weakref.finalize(self, self._digests.close)

    def note(self, first_step: int, answers: Answers) -> None:
        """Record the weights at the start of each pass that begins within this batch of results.

        `first_step` is how many samples were presented before the batch.
        """
        length, units = answers.corrected.shape
        starts = np.arange(-first_step % self._pass_length, length, self._pass_length)
        marks = np.append(starts, length)
        states = np.repeat(self._weights[None], len(marks), axis=0)
        if units == 1 and len(marks) < 64:  # for few passes, counting is quicker than locating
            ends = pairwise([0, *marks.tolist()])
            made = np.cumsum([np.count_nonzero(answers.corrected[a:b]) for a, b in ends])
            states[made > 0, 0] = answers.weights[made[made > 0] - 1]
        else:
            rows, responses = np.divmod(np.flatnonzero(answers.corrected), units)
            for unit in range(units):
                own = np.flatnonzero(responses == unit)
                made = np.searchsorted(rows[own], marks)
                states[made > 0, unit] = answers.weights[own[made[made > 0] - 1]]
        self._digests.write(b"".join(map(_digest, states[:-1])))
        self._weights = states[-1]

    def have_come_back(self) -> bool:
        """Say whether the present weights are those with which some pass began."""
        self._digests.seek(0)
        return _digest(self._weights) in iter(lambda: self._digests.read(DIGEST_BYTES), b"")

    def recent(self) -> bytes:
        """Return the hashes of the latest passes, so that a continued run can detect a cycle."""
        size = self._digests.seek(0, 2)
        self._digests.seek(max(0, size - REMEMBERED_PASSES * DIGEST_BYTES))
        return self._digests.read()


def _digest(weights: Array) -> bytes:
    return hashlib.blake2b(weights.tobytes(), digest_size=DIGEST_BYTES).digest()
