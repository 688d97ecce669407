"""Translates the statements of a MyHDL process to lines of Python."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from types import CodeType
from typing import Any

from .expressions import Expressions, SignalSlots, Untranslatable, Word


class Process:
    """One MyHDL process, translated to lines of Python, with the signals it reads and writes."""

    def __init__(self, function: Callable[[], Any], signals: SignalSlots, *, clocked: bool) -> None:
        code = function.__code__
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        names = function.__globals__ | dict(zip(code.co_freevars, cells, strict=True))
        self._reading, self._writing = Expressions(names, signals), Expressions(names, signals)
        self._clocked = clocked
        self.reads, self.writes = self._reading.touched, self._writing.touched
        self.lines = list(self._block(_statements(code)))

    def _block(self, statements: list[ast.stmt]) -> Iterator[str]:
        """Translate a list of statements."""
        for statement in statements:
            yield from self._statement(statement, is_last=statement is statements[-1])

    def _indented(self, statements: list[ast.stmt]) -> list[str]:
        """Translate the statements of one branch of an `if`, and indent them."""
        return [f"    {line}" for line in self._block(statements)] or ["    pass"]

    def _statement(self, statement: ast.stmt, is_last: bool) -> Iterator[str]:
        """Translate one statement. A `for` loop is unrolled, as it is in hardware."""
        reading = self._reading
        match statement:
            case ast.If(test, body, other):
                yield f"if {reading.word(test).code}:"
                yield from self._indented(body)
                yield from ["else:", *self._indented(other)] if other else []
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), limits), body, []):
                for number in range(*map(reading.number, limits)):
                    reading.names[name] = number
                    yield from self._block(body)
            case ast.Assign([target], value):
                yield from self._assignment(target, value)
            # That is how a process that runs only once, to drive a constant, ends.
            case ast.Expr(ast.Yield(ast.Call(ast.Name("delay"), [ast.Constant(0)]))) if is_last:
                pass
            case _:
                raise Untranslatable(ast.unparse(statement))

    def _assignment(self, target: ast.expr, source: ast.expr) -> Iterator[str]:
        """Translate an assignment to a variable or to a signal's `next`, whole or to one bit."""
        variables, value = self._reading.variables, self._reading.word(source)
        match target:
            case ast.Name(name) if not isinstance(source, ast.Name):  # which would be an alias
                is_new_word = value.bits > 1 and value.slot is None
                code = f"variable_{name}"
                variables[name] = replace(value, code=code) if is_new_word else Word(code)
                yield f"{code} = {value.code}"
            case ast.Subscript(ast.Name(name), ast.Slice(None, None, None)) if name in variables:
                yield from _store(variables[name].code, variables[name], value)
            case ast.Subscript(ast.Name(name), index) if name in variables:
                word = variables[name]
                yield from _store(word.code, word, self._with_bit(word.code, index, value))
            case ast.Attribute(signal, "next"):
                word = self._signal(signal)
                yield from _store(self._next(word), word, value)
            case ast.Subscript(ast.Attribute(signal, "next"), index):
                word = self._signal(signal)
                so_far = f"pending.get({word.slot}, {word.code})" if self._clocked else word.code
                yield from _store(self._next(word), word, self._with_bit(so_far, index, value))
            case _:
                raise Untranslatable(ast.unparse(target))

    def _signal(self, node: ast.expr) -> Word:
        """Translate the signal that an assignment writes to."""
        if isinstance(node, ast.Subscript):
            self._reading.word(node.slice)  # a RAM's address is read
        word = self._writing.word(node)
        if word.slot is None:
            raise Untranslatable(ast.unparse(node))
        return word

    def _next(self, signal: Word) -> str:
        """Return the Python code that stands for `signal.next` on the left of an assignment."""
        # A clocked process stores its outputs in the dict `pending`. They take effect only after
        # all clocked processes have run, so every register changes at once.
        return f"pending[{signal.slot}]" if self._clocked else signal.code

    def _with_bit(self, word: str, index: ast.expr, bit: Word) -> Word:
        """Return the code for a word with one of its bits replaced."""
        if (bit.low or 0) < 0 or (bit.high or 0) > 2:
            raise Untranslatable("a word in place of a bit")
        mask = f"(1 << {self._reading.word(index).code})"
        return Word(f"({word} | {mask} if {bit.code} else {word} & ~{mask})")


def _store(place: str, kind: Word, value: Word) -> Iterator[str]:
    """Yield the lines of Python for the assignment `place = value`, with a check of its range.

    `kind` gives the range that `place` can hold. As in MyHDL, a value outside it wraps round or
    raises an error, whichever `kind` says.
    """
    low, high = kind.low, kind.high
    if low is None or high is None or _is_within(value, low, high):
        yield f"{place} = {value.code}"
    elif kind.wraps and low == 0:
        yield f"{place} = {value.code} % {high}"
    elif kind.wraps:
        yield f"{place} = ({value.code} - {low}) % {high - low} + {low}"
    else:
        yield f"{place} = word = {value.code}"
        yield f"if not {low} <= word < {high}: out_of_range(word, {low}, {high})"


def _is_within(value: Word, low: int, high: int) -> bool:
    """Return whether a word is known to lie from `low` up to but not including `high`."""
    if value.low is None or value.high is None:
        return False
    return low <= value.low < value.high <= high


def out_of_range(value: int, low: int, high: int) -> None:
    """Raise the error for a value that its signal cannot hold. Translated code calls this."""
    raise ValueError(f"A signal was given {value}, but holds only {low} to {high - 1}.")


@cache
def _statements(code: CodeType) -> list[ast.stmt]:
    """Parse a function's source, and return the statements of its body."""
    [function] = ast.parse(textwrap.dedent(inspect.getsource(code))).body
    assert isinstance(function, ast.FunctionDef)
    return function.body
