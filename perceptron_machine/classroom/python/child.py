"""The child process that loads a student's Python, and calls their functions.

It reads each request from one file and writes its answer to another, as `Simulation` expects.
Answers are JSON, and never pickles: unpickling one could run the student's code in the parent.
"""

from __future__ import annotations

import _thread
import ast
import inspect
import json
import numbers
import os
import pickle
import re
import signal
import symtable
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

SECONDS_A_CALL, MOST_LETTERS = 3.0, 300
IMPORTS, DEFINITIONS = ast.Import | ast.ImportFrom, ast.FunctionDef | ast.ClassDef
ASSIGNMENTS = ast.Assign | ast.AnnAssign
ADVICE = {
    KeyboardInterrupt: "It was still running, and was stopped. Look for a loop that never ends",
    MemoryError: "It took more memory than a submission may have",
}

Setup = dict[str, Any]
Answering = Callable[[int, str], str]
"""A function that answers one request: it takes its number and `steps.txt`, and gives `seen.txt`.
"""


def serve(opened: Callable[[list[tuple[str, Any]], Setup], Any]) -> None:
    """Load a student's definitions, and answer the parent process's requests.

    `opened` takes the definitions with their names. It is a context manager that yields a function
    which answers one request.
    """
    folder, requests, output = Path.cwd(), os.fdopen(os.dup(0)), os.dup(1)
    for stream in 0, 1, 2:  # so that input() cannot wait, and print() does no harm
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    os.environ.update(MPLBACKEND="Agg", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    setup = pickle.loads(Path("setup.pickle").read_bytes())
    sys.path += setup["folders"]
    try:
        definitions = [found for path in setup["files"] for found in _load(Path(path))]
        definitions += [(name, pickle.loads(given)) for name, given in setup["objects"].items()]
        with opened(definitions, setup) as answer:
            for number in requests:
                seen = answer(int(number), (folder / "steps.txt").read_text())
                (folder / "seen.txt").write_text(seen)
                os.write(output, b"@done\n")
    except BaseException as error:
        os.write(output, described(error, setup).encode(errors="replace"))
    os._exit(0)  # a normal exit would wait for any threads that the submission left running


def _load(path: Path) -> list[tuple[str, Any]]:
    """Run the imports and definitions of a file, and return its functions and classes by name.

    An assignment counts as a definition if it calls nothing, or if a function reads its name. One
    that fails is passed over, as is an import: that shows later, if the name is needed.
    """
    sys.modules[str(path)] = module = ModuleType(str(path))
    module.__file__, statements = str(path), list(_statements(path))
    functions = "\n".join(ast.unparse(s) for _, s in statements if isinstance(s, DEFINITIONS))
    needed = set(_globals_read(symtable.symtable(functions, path.name, "exec")))
    for place, statement in statements:
        names = re.findall(r"\w+", ast.unparse(statement).partition("=")[0])
        calls = any(isinstance(part, ast.Call) for part in ast.walk(statement))
        is_constant = isinstance(statement, ASSIGNMENTS) and (needed & {*names} or not calls)
        if is_constant or isinstance(statement, IMPORTS | DEFINITIONS):
            with suppress(Exception):
                exec(compile(ast.Module([statement], []), place, "exec"), vars(module))
    own = vars(module).items()
    return [(k, v) for k, v in own if callable(v) and getattr(v, "__module__", "") == str(path)]


def _statements(path: Path) -> Iterator[tuple[str, ast.stmt]]:
    """Yield the statements of a script or a notebook, each with the name of its file or cell."""
    if path.suffix.lower() != ".ipynb":
        yield from ((str(path), s) for s in ast.parse(path.read_bytes(), path.name).body)
        return
    for number, cell in enumerate(json.loads(path.read_bytes())["cells"], 1):
        code = re.sub(r"(?m)^( *)(%%?[a-z]|!\w).*", r"\1pass", "".join(cell["source"]))
        if cell["cell_type"] == "code":
            with suppress(SyntaxError):  # a notebook goes on without such a cell
                yield from ((f"{path}, cell {number}", s) for s in ast.parse(code).body)


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    """Yield the global names that some code reads."""
    yield from (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
    for inner in table.get_children():
        yield from _globals_read(inner)


def described(error: BaseException, setup: Setup) -> str:
    """Describe an exception on one line, with its place in the student's code."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith(tuple(setup["files"]))]
    place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""
    said = ADVICE.get(type(error)) or f"{type(error).__name__}: {error}"
    if isinstance(error, NameError):
        said += ". Only definitions are run, and the imports that are installed"
    return f"{place}{' '.join(said.split())[:MOST_LETTERS].rstrip('.')}."


@contextmanager
def calling(definitions: list[tuple[str, Any]], setup: Setup) -> Iterator[Answering]:
    """Yield a function that lists a student's definitions, or calls one as a request asks.

    The reply to a list of calls is their results, and any exception that cut them short.
    """

    def answer(index: int, steps: str) -> str:
        if not steps:
            return json.dumps([_outline(*definition) for definition in definitions])
        request, results = json.loads(steps), list[Any]()
        try:
            for arguments in request["calls"]:
                if results and request["carried"] is not None:
                    (arguments[request["carried"]],) = results[-1][""]
                alarm = threading.Timer(SECONDS_A_CALL, _thread.interrupt_main)
                alarm.start()
                try:
                    results.append(_call(definitions[index][1], arguments, request))
                finally:
                    alarm.cancel()
        except BaseException as error:
            return json.dumps([results, described(error, setup)], default=float)
        return json.dumps([results, None], default=float)

    yield answer


def _outline(name: str, definition: Any) -> dict[str, Any]:
    """Describe a definition, in the fields of a `running.Definition`."""
    parameters = _parameters(definition)
    kind = "block" if type(definition).__module__.startswith("myhdl") else "function"
    if inspect.isclass(definition):
        kind = "class" if hasattr(definition, "fit") else "other"
        fit = _parameters(getattr(definition, "fit", None))
        parameters = fit[1:3] + parameters + fit[3:]
    code = getattr(inspect.unwrap(definition), "__code__", None)
    return {
        "name": name,
        "kind": kind,
        "parameters": [one.name for one in parameters],
        "required": [one.name for one in parameters if one.default is one.empty],
        "uses": code.co_names if code else dir(definition),
    }


def _parameters(function: Any) -> list[inspect.Parameter]:
    """List the parameters of a function or a class that can be given by position."""
    with suppress(TypeError, ValueError):
        found = inspect.signature(function).parameters.values()
        return [one for one in found if one.kind <= one.POSITIONAL_OR_KEYWORD]
    return []


def _call(definition: Any, arguments: list[Any], request: Setup) -> dict[str, list[Any]]:
    """Call a function, or fit an object of a class. Return each list of numbers that comes of it.

    They are the parts of the result or, without one, the first argument. For a class they are also
    the object's attributes or else, if the request has `points`, the predictions for those.
    """
    import numpy as np  # late, as it reads the environment

    def given(value: Any) -> Any:
        return np.array(value) if request["arrays"] and isinstance(value, list) else value

    arguments, parts = list(map(given, arguments)), {}
    if inspect.isclass(definition):
        count = 2 + len(_parameters(definition))
        model: Any = definition(*arguments[2:count])
        result, parts = model.fit(*arguments[:2], *arguments[count:]), vars(model)
        if request["points"]:
            result, parts = list(model.predict(given(request["points"]))), {}
    elif (result := definition(*arguments)) is None:
        result = arguments[0]
    if isinstance(result, tuple) and not all(map(np.isscalar, result)):
        result = {f"part {k}": part for k, part in enumerate(result)}
    found = {}
    for name, part in {**parts, **(result if isinstance(result, dict) else {"": result})}.items():
        with suppress(ValueError):  # its rows differ in length
            row = np.ravel(part).tolist()
            if all(isinstance(value, numbers.Real) for value in row):
                found[str(name)] = row
    return found


if __name__ == "__main__":
    serve(calling)
