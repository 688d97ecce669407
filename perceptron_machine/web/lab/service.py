"""Answers the requests of the lab's page, such as to train or to save a file, one at a time."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from perceptron_model.errors import DataWarning, InputError, PerceptronError
from perceptron_model.examples import EXAMPLES, Example

from ..circuit import RecordingEngine
from .dots import MOST_DOTS, MOST_INPUTS, Dots
from .fields import LABELS, describe_field, example_texts, page_message
from .jobs import Download, Question, make_file
from .mark1 import MOST_LESSONS, Drawing, Mark1
from .runs import Reply, Runs
from .upload import Upload, read_csv

KEPT_CIRCUITS = 8
"""How many circuits are kept running. Building one takes as long as a short run, and the formats
that suit the dots change as a dot is dragged."""


class Visit(msgspec.Struct):
    """A page's first request. `key` is the secret in its URL, which unlocks the user's data."""

    key: str = ""


class Lab:
    """Answers the requests of the lab's page, behind a server or in the browser itself.

    `opening` is the data to show first. Other users of the computer can reach the server, so only a
    page with the secret `key` in its URL is given that data. `topics` has, for each kind of
    request, its type and the function that answers it.
    """

    def __init__(self, opening: Mapping[str, Any] | None = None, key: str = "") -> None:
        self._opening, self._key = opening, key
        self._circuits = lru_cache(KEPT_CIRCUITS)(RecordingEngine)
        self._lock = threading.Lock()
        self.topics: dict[str, tuple[type, Callable[[Any], Reply]]] = {
            "setup": (Visit, self._setup),
            "run": (Question, Runs(self._circuits).answer),
            "open": (Upload, read_csv),
            "save": (Download, make_file),
            "mark1": (Drawing, Mark1(self._circuits).answer),
        }

    def ask(self, topic: str, body: bytes) -> bytes:
        """Return the reply, as JSON, to a request whose kind is `topic` and whose JSON is `body`.

        A reply holds the result and its warnings, or else the problem.
        """
        kind, answer = self.topics[topic]
        with self._lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DataWarning)
            try:
                reply = answer(_decoded(body, kind))
            except PerceptronError as error:
                if not isinstance(error, InputError):  # a circuit may have stopped halfway
                    self._circuits.cache_clear()
                reply = {"problem": page_message(str(error))}
        notes = dict.fromkeys(str(one.message) for one in caught if one.category is DataWarning)
        return msgspec.json.encode({"notes": list(map(page_message, notes))} | reply)

    def _setup(self, visit: Visit) -> Reply:
        """Return what a page needs to start: the fields, the examples and what to show first."""
        examples = {
            name: {
                "about": example.about,
                "data": Dots.of(example.samples(name)) if isinstance(example, Example) else None,
                "options": example_texts(example),
            }
            for name, example in EXAMPLES.items()
        }
        return {
            "fields": [describe_field(name) for name in LABELS],
            "examples": examples,
            "opening": self._opening if visit.key == self._key else None,
            "most": {"dots": MOST_DOTS, "inputs": MOST_INPUTS, "lessons": MOST_LESSONS},
        }


def _decoded(body: bytes, kind: type) -> Any:
    """Return a request's JSON as a question of this type, or refuse it."""
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"The lab cannot use this: {error}. Choose an example.") from None
