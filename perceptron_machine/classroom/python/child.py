"""The child process that runs a student's Python.

It reads each request from one file and writes its answer to another, as `Simulation` expects. It
imports only the standard library, so that it starts at once. Run as a script, it calls the plain
function that `setup.json` names.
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
"""A function that answers one request: it takes its number and `steps.txt`, and gives `seen.txt`.
"""


def serve(opened: Callable[[Any, Setup], Any]) -> None:
    """Run the child process: import a student's file, and answer the parent process's requests.

    `opened` takes the student's function or MyHDL block. It is a context manager that yields a
    function which answers one request. Any exception is reported to the parent as a fault.
    """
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
    os._exit(0)  # a normal exit would wait for any threads that the submission left running


def _load(path: Path) -> Any:
    """Import a student's file as a module, with its own folder on the import path."""
    sys.argv = [str(path)]
    sys.path.append(str(path.parent))
    spec = util.spec_from_file_location("submission", path)
    assert spec and spec.loader
    sys.modules["submission"] = module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def described(error: BaseException, path: Path) -> str:
    """Describe an exception on one line, with its place in the student's code."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(path.parent)]
    place = Path(own[-1].filename).name if own else path.name
    if own and own[-1].lineno:
        place += f", line {own[-1].lineno}"
    if isinstance(error, KeyboardInterrupt):
        return (
            f"{place}: it was still running when it was stopped. Look for a loop that never ends."
        )
    if isinstance(error, MemoryError):
        return f"{place}: it took more memory than a submission may have."
    said = " ".join(str(error).split())[:MOST_LETTERS].rstrip(".")
    kind = type(error).__name__
    return f"{place}: {kind}: {said}." if said else f"{place}: {kind}."


class Alarm:
    """A timer that interrupts a call which runs too long.

    It counts processor time, so that a busy computer fails no one.
    """

    def __init__(self) -> None:
        self._deadline: float | None = None
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=self._watch, daemon=True).start()

    def set(self, seconds: float | None) -> None:
        """Interrupt the main thread after so many seconds of processor time, or never for None."""
        self._deadline = seconds and time.process_time() + seconds

    def _watch(self) -> None:
        while True:
            time.sleep(0.05)
            if (deadline := self._deadline) and time.process_time() > deadline:
                self._deadline = None
                _thread.interrupt_main()


@contextmanager
def calling(function: Any, setup: Setup) -> Iterator[Answering]:
    """Yield a function that takes a request in JSON, and calls a student's `function` as it asks.

    A request lists the arguments of several calls. The reply lists their results, up to the first
    call that raises an exception.
    """
    alarm, result = Alarm(), 0

    def answer(_: int, steps: str) -> str:
        nonlocal result
        request, seen = json.loads(steps), list[Any]()
        try:
            for arguments in request["calls"]:
                alarm.set(request["seconds"])
                # If the request names an argument as `carried`, it gets the previous call's result.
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
    """Call a student's function, or make an object of their class and call its method.

    Return a dict of two entries. `result` is what the call returned. `kept` holds the arguments
    that it may have changed, and the object's attributes.
    """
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
    """Turn a list into a NumPy array. In a list of pairs (x, y), each x becomes one."""
    from numpy import array

    match value:
        case [[list(), _], *_]:
            return [(array(x), y) for x, y in value]
        case list():
            return array(value)
    return value


def _plain(value: Any, depth: int = 2) -> Any:
    """Reduce a student's value to numbers and lists of them, for JSON.

    Anything else becomes None.
    """
    if hasattr(value, "ravel"):  # NumPy's arrays, columns among them, and its numbers
        value = value.ravel().tolist() if value.ndim else value.item()
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, list | tuple) and depth:
        return [_plain(part, depth - 1) for part in value]
    return None


if __name__ == "__main__":
    serve(calling)
