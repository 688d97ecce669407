"""The child process that runs a submission. It talks as a bench does: see `Simulation`.

It imports only the standard library, so that it starts at once. Run as a script, it calls a plain
function. `setup.json` says which.
"""

from __future__ import annotations

import _thread
import json
import numbers
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import util
from pathlib import Path
from typing import Any

FAULT = "@fault"
MOST_LETTERS = 300
WHILE_LOADING = ' This ran as the file was loaded. Put it under `if __name__ == "__main__":`.'

Setup = dict[str, Any]
Answering = Callable[[int, str], str]
"""From a request's number and `steps.txt` to `seen.txt`."""


def serve(opened: Callable[[Any, Setup], Any]) -> None:
    """Load the submission, and answer with what the context manager `opened` makes of it."""
    folder, output = Path.cwd(), os.dup(1)
    requests, setup = os.fdopen(os.dup(0)), json.loads(Path("setup.json").read_text())
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that input() cannot wait
    os.environ.update(MPLBACKEND="Agg", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    path, advice = Path(setup["path"]), ""
    try:
        advice = WHILE_LOADING
        module = _load(path)
        advice = ""
        with opened(getattr(module, setup["name"]), setup) as answer:
            for number in requests:
                seen = answer(int(number), (folder / "steps.txt").read_text())
                (folder / "seen.txt").write_text(seen)
                os.write(output, b"@done\n")
    except BaseException as error:
        os.write(output, f"\n{FAULT} {described(error, path)}{advice}\n".encode(errors="replace"))
    os._exit(0)  # whatever threads it has left running


def _load(path: Path) -> Any:
    sys.argv = [str(path)]
    sys.path.append(str(path.parent))
    spec = util.spec_from_file_location("submission", path)
    assert spec and spec.loader
    sys.modules["submission"] = module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def described(error: BaseException, path: Path) -> str:
    """An exception on one line, with the last place in the submission that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(path.parent)]
    place = Path(own[-1].filename).name if own else path.name
    place += f", line {own[-1].lineno}" if own and own[-1].lineno else ""
    if isinstance(error, KeyboardInterrupt):
        return (
            f"{place}: it was still running when it was stopped. Look for a loop that never ends."
        )
    if isinstance(error, MemoryError):
        return f"{place}: it took more memory than a submission may have."
    said = " ".join(str(error).split())[:MOST_LETTERS].rstrip(".")
    return f"{place}: {type(error).__name__}{': ' * bool(said)}{said}."


class Alarm:
    """Interrupts a call that has had its share of the processor, however busy the computer is."""

    def __init__(self) -> None:
        self._deadline: float | None = None
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=self._watch, daemon=True).start()

    def set(self, seconds: float | None) -> None:
        self._deadline = seconds and time.process_time() + seconds

    def _watch(self) -> None:
        while True:
            time.sleep(0.05)
            if (deadline := self._deadline) and time.process_time() > deadline:
                self._deadline = None
                _thread.interrupt_main()


@contextmanager
def calling(function: Any, setup: Setup) -> Iterator[Answering]:
    """A request has `calls`, each with its arguments by name. The first that raises is the last.

    With `carried`, each call gets the result of the one before as that argument.
    """
    alarm, result = Alarm(), 0

    def answer(_: int, steps: str) -> str:
        nonlocal result
        request, seen = json.loads(steps), list[Any]()
        try:
            for arguments in request["calls"]:
                alarm.set(request["seconds"])
                carried = {request["carried"]: result} if request["carried"] else {}
                seen.append(_call(function, setup, arguments | carried))
                result = seen[-1]["result"]
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            alarm.set(None)
            is_endless = isinstance(error, KeyboardInterrupt | MemoryError)
            seen.append({"error": described(error, Path(setup["path"])), "endless": is_endless})
        alarm.set(None)
        return json.dumps(seen)

    yield answer


def _call(function: Any, setup: Setup, arguments: dict[str, Any]) -> dict[str, Any]:
    """The result, and what is `kept`: the arguments afterwards, and an object's attributes."""
    if setup["arrays"]:
        arguments = {name: _as_arrays(value) for name, value in arguments.items()}
    kept = {name: arguments[name] for name in setup["changed"]}
    if setup["method"]:
        made = function(**{name: arguments[name] for name in setup["constructor"]})
        result = getattr(made, setup["method"])(**{k: arguments[k] for k in setup["parameters"]})
        kept |= vars(made)
    else:
        result = function(**arguments)
    return {"result": _plain(result), "kept": {name: _plain(v) for name, v in kept.items()}}


def _as_arrays(value: Any) -> Any:
    from numpy import array

    match value:
        case [[list(), _], *_]:
            return [(array(x), y) for x, y in value]
        case list():
            return array(value)
    return value


def _plain(value: Any, depth: int = 2) -> Any:
    """Numbers, and lists of them. Anything else is None."""
    if hasattr(value, "ravel"):  # NumPy's arrays, columns among them, and its numbers
        value = value.ravel().tolist() if value.ndim else value.item()
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, list | tuple) and depth:
        return [_plain(part, depth - 1) for part in value]
    return None


if __name__ == "__main__":
    serve(calling)
