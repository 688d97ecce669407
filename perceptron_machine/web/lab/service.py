"""The questions that the page can ask. One thread answers them in turn, on one circuit."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import msgspec

from perceptron_model.errors import DataWarning, InputError, PerceptronError
from perceptron_model.examples import EXAMPLES, Example
from perceptron_model.training.passes import Progress

from . import runs
from .circuit import Simulator
from .dots import MOST_DOTS, Dots, Name, read_csv
from .downloads import Kind, make_file
from .fields import as_texts, describe_fields, field_of, in_words
from .jobs import Question
from .mark1 import Drawing, Machine

Reply = dict[str, Any]
MOST_WAITING = 16


class Visit(msgspec.Struct):
    key: str = ""


class Upload(msgspec.Struct):
    name: Name
    contents: bytes
    positive: Name | None = None


class Download(msgspec.Struct):
    kind: Kind
    question: Question


class Stale(Exception):
    """The page has asked something newer, or the lab is closing."""


class Lab:
    """The lab's answers to its page.

    `opening` is what the page shows when its address holds no dots. Any user of the computer can
    reach the server, so that is given only to a page whose address has the `key`.
    """

    def __init__(self, opening: Mapping[str, Any] | None = None, key: str = "") -> None:
        self._opening, self._key = opening, key
        self._simulator = Simulator()
        self._machine = Machine(self._simulator)
        self._worker = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._waiting: list[tuple[str, threading.Event]] = []
        self.topics: dict[str, tuple[type, Callable[[Any, Progress], Reply]]] = {
            "setup": (Visit, self._setup),
            "run": (Question, self._run),
            "open": (Upload, self._open),
            "save": (Download, self._save),
            "mark1": (Drawing, self._machine.answer),
        }

    def ask(self, topic: str, body: bytes, page: str = "") -> Reply:
        """Wait for the answer. A question with a `page` makes that page's earlier ones stale."""
        stale = threading.Event()
        with self._lock:
            for earlier, event in self._waiting:
                if page and earlier == page:
                    event.set()
            if len(self._waiting) >= MOST_WAITING:
                return _problem("The lab is busy. Try again in a moment.")
            self._waiting.append((page, stale))
        try:
            return self._worker.submit(self._answer, topic, body, stale).result()
        finally:
            with self._lock:
                self._waiting.remove((page, stale))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            for _page, stale in self._waiting:
                stale.set()
        self._worker.shutdown()

    def _answer(self, topic: str, body: bytes, stale: threading.Event) -> Reply:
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
            if not isinstance(error, InputError):  # the circuit may have stopped halfway
                self._simulator.forget()
            return _problem(str(error))
        notes = (str(found.message) for found in caught if found.category is DataWarning)
        return reply | {"notes": [_message(note) for note in dict.fromkeys(notes)]}

    def _setup(self, visit: Visit, _progress: Progress) -> Reply:
        examples = {
            name: {
                "about": example.about,
                "data": Dots.of(example.samples(name)) if isinstance(example, Example) else None,
                "options": as_texts(example.settings),
            }
            for name, example in EXAMPLES.items()
        }
        return {
            "fields": describe_fields(),
            "examples": examples,
            "opening": self._opening if visit.key == self._key else None,
            "mostDots": MOST_DOTS,
        }

    def _run(self, question: Question, progress: Progress) -> Reply:
        return runs.answer(question, self._simulator, progress)

    def _open(self, upload: Upload, _progress: Progress) -> Reply:
        return read_csv(upload.name, upload.contents, upload.positive)

    def _save(self, download: Download, progress: Progress) -> Reply:
        name, contents = make_file(download.kind, download.question, progress)
        return {"name": name, "contents": contents}


def _decoded(body: bytes, kind: type) -> Any:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"The lab cannot use this: {error}. Choose an example.") from None


def _message(text: str) -> Reply:
    return {"text": in_words(text), "field": field_of(text)}


def _problem(text: str) -> Reply:
    return {"problem": _message(text)}
