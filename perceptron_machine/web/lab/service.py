"""Answers the requests of the lab's page, such as to train or to save a file, one at a time."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from typing import Any

import msgspec

from perceptron_model.errors import DataWarning, InputError, PerceptronError
from perceptron_model.examples import EXAMPLES, Example
from perceptron_model.training.passes import Progress

from ..circuit import RecordingEngine
from . import runs
from .dots import MOST_DOTS, Dots, Upload, read_csv
from .fields import LABELS, as_texts, describe_field, page_message
from .jobs import Download, Question, make_file
from .mark1 import Drawing, Mark1

Reply = dict[str, Any]
MOST_WAITING = 16
KEPT_CIRCUITS = 8
"""How many circuits are kept running. Building one takes as long as a short run, and the formats
that suit the dots change as a dot is dragged."""


class Visit(msgspec.Struct):
    """A page's first request. `key` is the secret in its URL, which unlocks the user's data."""

    key: str = ""


class Stale(Exception):
    """Raised to cancel a request, when its page has sent a newer one or the lab is closing."""


class Lab(AbstractContextManager["Lab"]):
    """Answers the requests of the lab's page. It knows nothing of HTTP.

    `opening` is the data to show first. Other users of the computer can reach the server, so only a
    page with the secret `key` in its URL is given that data. `topics` has, for each kind of
    request, its type and the function that answers it.
    """

    def __init__(self, opening: Mapping[str, Any] | None = None, key: str = "") -> None:
        self._opening, self._key = opening, key
        self._circuits = lru_cache(KEPT_CIRCUITS)(RecordingEngine)
        self._worker = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._waiting: dict[threading.Event, str] = {}  # each question's stale flag, and its page
        self.topics: dict[str, tuple[type, Callable[[Any, Progress], Reply]]] = {
            "setup": (Visit, self._setup),
            "run": (Question, partial(runs.answer, self._circuits)),
            "open": (Upload, read_csv),
            "save": (Download, make_file),
            "mark1": (Drawing, Mark1(self._circuits).answer),
        }

    def ask(self, topic: str, body: bytes, page: str = "") -> Reply:
        """Return the reply to a request, whose kind is `topic` and whose JSON is `body`.

        `page` identifies the page that asks. Any of its earlier requests that still wait are
        cancelled.
        """
        stale = threading.Event()
        with self._lock:
            for earlier, its_page in self._waiting.items():
                if page and its_page == page:
                    earlier.set()
            if len(self._waiting) >= MOST_WAITING:
                return {"problem": page_message("The lab is busy. Try again in a moment.")}
            self._waiting[stale] = page
        try:
            return self._worker.submit(self._answer, topic, body, stale).result()
        finally:
            with self._lock:
                del self._waiting[stale]

    def __exit__(self, *_: object) -> None:
        with self._lock:
            for stale in self._waiting:
                stale.set()
        self._worker.shutdown()

    def _answer(self, topic: str, body: bytes, stale: threading.Event) -> Reply:
        """Carry out one request from the page, and return its result and warnings, or its error.

        `topic` is the kind of request, and `body` its JSON. Setting `stale` cancels the work.
        """

        def progress(*_: int) -> None:
            if stale.is_set():
                raise Stale

        kind, answer = self.topics[topic]
        try:
            progress()
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", DataWarning)
                reply = answer(_decoded(body, kind), progress)
        except Stale:
            return {"stale": True}
        except PerceptronError as error:
            if not isinstance(error, InputError):  # a circuit may have stopped halfway
                self._circuits.cache_clear()
            return {"problem": page_message(str(error))}
        notes = (str(found.message) for found in caught if found.category is DataWarning)
        return reply | {"notes": [page_message(note) for note in dict.fromkeys(notes)]}

    def _setup(self, visit: Visit, _progress: Progress) -> Reply:
        """Return what a page needs to start: the fields, the examples and what to show first."""
        examples = {
            name: {
                "about": example.about,
                "data": Dots.of(example.samples(name)) if isinstance(example, Example) else None,
                "options": as_texts(example.settings),
            }
            for name, example in EXAMPLES.items()
        }
        return {
            "fields": [describe_field(name) for name in LABELS],
            "examples": examples,
            "opening": self._opening if visit.key == self._key else None,
            "mostDots": MOST_DOTS,
        }


def _decoded(body: bytes, kind: type) -> Any:
    """Return a request's JSON as a question of this type, or refuse it."""
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"The lab cannot use this: {error}. Choose an example.") from None
