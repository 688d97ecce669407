"""Finding the function, class or MyHDL block to judge, by reading the code and not running it."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from perceptron_model.errors import InputError

from ...judge.blocks import BLOCKS

LEARNS = re.compile(r"train|fit|learn|update|step|correct|perceptron|^pla$", re.IGNORECASE)
ONLY_WATCHES = re.compile(r"test|plot|draw|show|print|predict|accuracy|eval|^tb|_tb$|bench|^main$")
METHODS = "fit", "train", "learn"


@dataclass(frozen=True)
class Signature:
    """The names of a function's parameters, and of those among them that have no default."""

    names: tuple[str, ...] = ()
    required: tuple[str, ...] = ()

    @staticmethod
    def of(function: ast.FunctionDef, *, is_method: bool = False) -> Signature:
        """Read a function's parameters from its syntax tree. A method's `self` is left out."""
        given = function.args
        names = [one.arg for one in (*given.posonlyargs, *given.args)]
        required = names[: len(names) - len(given.defaults)]
        for one, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
            names.append(one.arg)
            if default is None:
                required.append(one.arg)
        first = 1 if is_method else 0
        return Signature(tuple(names[first:]), tuple(required[first:]))


@dataclass(frozen=True)
class EntryPoint:
    """A function, class or MyHDL block in a student's file, which may be the one to judge.

    For a class, `signature` is that of its training `method`, and `constructor` that of `__init__`.
    `imports` holds the packages that its file imports, and `calls` the names that it calls.
    """

    path: Path
    name: str
    signature: Signature
    imports: frozenset[str]
    calls: frozenset[str]
    is_myhdl: bool = False
    method: str | None = None
    constructor: Signature = Signature()


def find_entry(files: Sequence[Path], top: str | None, block: str | None) -> EntryPoint:
    """Find the function, class or MyHDL block to judge in a student's files.

    `top` may name it. Otherwise it is guessed from the names, such as `train`, and helpers that
    another candidate calls are passed over. `block` names the part of a perceptron that was set, if
    only a part was.
    """
    entries, unreadable = list[EntryPoint](), list[InputError]()
    for path in files:
        try:
            entries += _entries_in(path)
        except InputError as error:
            unreadable.append(error)
    usual = BLOCKS[block].module if block else "perceptron"
    circuits = [entry for entry in entries if entry.is_myhdl]
    found = [entry for entry in entries if entry.name == top]
    if top is None or (entries and not found and not circuits):  # `top` may be meant for HDL
        found = [e for e in circuits or entries if e.name == usual and (circuits or block)]
        found = found or _outermost(circuits or _likely(entries, block))
    if len(found) == 1:
        return found[0]
    if unreadable:
        raise unreadable[0]
    place = files[0].name if len(files) == 1 else "The folder"
    if found:
        names = ", ".join(f"{entry.name} in {entry.path.name}" for entry in found)
        raise InputError(f"It is not clear what to judge: {names}. Keep one, or name it in `top`.")
    wanted = top or (usual if block else "train(X, y) or update(w, x, y)")
    raise InputError(f"{place} has no function {wanted}. Define it at the top level of a file.")


def _likely(entries: list[EntryPoint], block: str | None) -> list[EntryPoint]:
    """Narrow down a student's functions and classes to those whose names suggest the task.

    A name should suggest training or, if `block` is given, that part of a perceptron.
    """
    word = re.compile(block.replace("-unit", "").replace("weight-", "")) if block else LEARNS
    working = [entry for entry in entries if not ONLY_WATCHES.search(entry.name.lower())]
    return [entry for entry in working if entry.method or word.search(entry.name)] or working


def _outermost(entries: list[EntryPoint]) -> list[EntryPoint]:
    """Keep the definitions that none of the others calls."""
    called = {name for entry in entries for name in entry.calls - {entry.name}}
    return [entry for entry in entries if entry.name not in called]


def _entries_in(path: Path) -> Iterator[EntryPoint]:
    """Yield the functions, classes and MyHDL blocks in a file that might be judged.

    Of two with the same name, the later counts, as it does in Python.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(path.read_bytes(), path.name)
    except (SyntaxError, ValueError, RecursionError) as error:
        said = f", line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else ""
        raise InputError(f"Python cannot read {path.name}{said}.") from None
    imports = frozenset(_imports(tree))
    defined = {n.name: n for n in tree.body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    for name, node in defined.items():
        inside = list(ast.walk(node))
        calls = frozenset(
            ast.unparse(n.func).rpartition(".")[2] for n in inside if isinstance(n, ast.Call)
        )
        if isinstance(node, ast.ClassDef):
            methods = {n.name: n for n in node.body if isinstance(n, ast.FunctionDef)}
            signatures = {key: Signature.of(n, is_method=True) for key, n in methods.items()}
            method = next((method for method in METHODS if method in methods), None)
            if method:
                constructor = signatures.get("__init__", Signature())
                yield EntryPoint(
                    path, name, signatures[method], imports, calls, False, method, constructor
                )
        elif (signature := Signature.of(node)).names:
            is_block = any(ast.unparse(d) in ("block", "myhdl.block") for d in node.decorator_list)
            if not (is_block and ONLY_WATCHES.search(name.lower())):
                yield EntryPoint(path, name, signature, imports, calls, is_block)


def _imports(tree: ast.Module) -> Iterator[str]:
    """Yield the name of each package that a file imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (node.module or "").partition(".")[0]
