"""Translates the expressions of a MyHDL process to plain Python.

The translated code reads each signal from `values`, a list with an integer for every signal.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from myhdl import EnumItemType, SignalType, concat, intbv, modbv

from perceptron_hdl.conversion.internals import enum_number
from perceptron_hdl.wires import Wire

ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.LShift: "<<", ast.RShift: ">>"}
LOGIC = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.And: "and", ast.Or: "or"}
ORDER = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
OPERATORS: dict[Any, str] = ARITHMETIC | LOGIC | ORDER
"""The operators that mean the same on plain integers as on MyHDL's signals."""


class Untranslatable(Exception):
    """The circuit uses something of MyHDL or Python that only MyHDL's own simulator can run."""


@dataclass(frozen=True)
class Word:
    """A translated expression: Python `code` that gives an integer, with its width and range.

    `bits` is the width, or 0 if unknown. The value is at least `low` and less than `high`, which
    are None if unknown. `wraps` says that it wraps round on overflow. If the expression is a
    signal, `slot` is code for its index in the list of signal values.
    """

    code: str
    bits: int = 0
    low: int | None = None
    high: int | None = None
    wraps: bool = False
    slot: str | None = None


def unsigned(code: str, bits: int) -> Word:
    """Return the code as a `Word` that is known to be unsigned, with this many bits."""
    return Word(code, bits, 0, 1 << bits)


def literal(value: object) -> Word:
    """Translate a constant: a bool, an int, or MyHDL's bit vector (`intbv`) or `enum` item."""
    match value:
        case bool():
            return unsigned(str(int(value)), 1)
        case int():
            return Word(f"({value})", 0, value, value + 1)
        case intbv():
            return Word(f"({int(value)})", len(value), value.min, value.max, type(value) is modbv)
        case EnumItemType():
            return Word(str(enum_number(value)))
    raise Untranslatable(type(value).__name__)


class SignalSlots:
    """Numbers a circuit's signals, so that translated code can keep their values in one list.

    It also holds that code's lookup `tables`, such as the contents of a ROM.
    """

    def __init__(self) -> None:
        self.wires: list[Wire] = []
        self.tables: dict[str, Sequence[int]] = {}
        self._slots: dict[int, int] = {}

    def slot(self, wire: Wire) -> int:
        """Return a signal's index in the list of signal values. A new signal gets the next one."""
        if type(wire) is not SignalType:
            raise Untranslatable(type(wire).__name__)
        if id(wire) not in self._slots:
            self._slots[id(wire)] = len(self.wires)
            self.wires.append(wire)
        return self._slots[id(wire)]

    def table(self, entries: Sequence[int]) -> str:
        """Keep a list of numbers for the translated code, and return the name that it has there."""
        name = f"table{len(self.tables)}"
        self.tables[name] = entries
        return name


class Expressions:
    """Translates the expressions of one MyHDL process, such as `a + b`, to Python on plain ints.

    `names` holds the globals and closure variables that the process can refer to.
    """

    def __init__(self, names: dict[str, Any], signals: SignalSlots) -> None:
        self.names, self._signals = names, signals
        self.variables: dict[str, Word] = {}
        self.touched: set[int] = set()  # the slots of the signals that were met

    def word(self, node: ast.expr) -> Word:
        """Translate one expression, or raise `Untranslatable`."""
        match node:
            case ast.Constant(value):
                return literal(value)
            case ast.Name(name) if name in self.variables:
                return self.variables[name]
            case ast.Name() | ast.Attribute():
                return self._of(self.lookup(node))
            case ast.Subscript(whole, index) if isinstance(self.lookup(whole), list | tuple):
                return self._entry(self.lookup(whole), index)
            case ast.Subscript(whole, ast.Slice(ast.expr() as above, lowest, None)):
                low = self.number(lowest) if lowest else 0
                bits, word = self.number(above) - low, self.word(whole)
                shifted = f"{word.code} >> {low}" if low else word.code
                part = unsigned(f"({shifted} & {(1 << bits) - 1})", bits)
                return replace(part, wraps=word.wraps)
            case ast.Subscript(whole, index):
                return unsigned(f"({self.word(whole).code} >> {self.word(index).code} & 1)", 1)
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                return Word(self._joined([self.word(left), self.word(right)], op))
            case ast.Compare(left, [op], [right]) if type(op) in OPERATORS:
                return unsigned(self._joined([self.word(left), self.word(right)], op), 1)
            case ast.BoolOp(op, operands):
                words = [self.word(operand) for operand in operands]
                return _one_of(words, self._joined(words, op))
            case ast.IfExp(test, body, other):
                yes, no = self.word(body), self.word(other)
                return _one_of([yes, no], f"({yes.code} if {self.word(test).code} else {no.code})")
            case ast.UnaryOp(ast.Not(), operand):
                return unsigned(f"(not {self.word(operand).code})", 1)
            case ast.UnaryOp(ast.USub(), operand):
                return Word(f"(-{self.word(operand).code})")
            case ast.UnaryOp(ast.Invert(), operand) if (word := self.word(operand)).bits > 1:
                mask = "" if (word.low or 0) < 0 else f" & {(1 << word.bits) - 1}"
                return Word(f"(~{word.code}{mask})")
            case ast.Call(ast.Attribute(operand, "signed"), []):
                return _signed(self.word(operand))
            case ast.Call(function, parts) if self.lookup(function) is concat:
                return _concatenated([self.word(part) for part in parts])
            case ast.Call(function, arguments, keywords) if self.lookup(function) in (intbv, modbv):
                named = {str(keyword.arg): self.number(keyword.value) for keyword in keywords}
                return literal(self.lookup(function)(*map(self.number, arguments), **named))
        raise Untranslatable(ast.unparse(node))

    def number(self, node: ast.expr) -> int:
        """Return the value of a constant expression, which has no signal or variable in it."""
        try:
            return int(eval(self.word(node).code, {}))
        except NameError:
            raise Untranslatable(ast.unparse(node)) from None

    def lookup(self, node: ast.expr) -> Any:
        """Return the object that a name such as `sample.valid` stands for, or None."""
        match node:
            case ast.Name(name) if name not in self.variables:
                return self.names.get(name)
            case ast.Attribute(owner, name) if not isinstance(self.lookup(owner), SignalType):
                return getattr(self.lookup(owner), name, None)
        return None

    def _of(self, thing: object) -> Word:
        """Translate what a name stands for, which is a signal or a constant."""
        if not isinstance(thing, SignalType):
            return literal(thing)
        slot = self._signals.slot(thing)
        self.touched.add(slot)
        return replace(literal(thing.val), code=f"values[{slot}]", slot=str(slot))

    def _entry(self, entries: Sequence[Any], index: ast.expr) -> Word:
        """Translate `entries[index]`, for a list of constants (a ROM) or of signals of one type (a
        RAM).
        """
        at = self.word(index).code
        if all(isinstance(entry, int) for entry in entries):
            return Word(f"{self._signals.table(entries)}[{at}]")
        slots = [self._signals.slot(wire) for wire in entries]
        self.touched.update(slots)
        slot = f"{self._signals.table(slots)}[{at}]"
        return replace(literal(entries[0].val), code=f"values[{slot}]", slot=slot)

    @staticmethod
    def _joined(words: list[Word], operator: ast.AST) -> str:
        """Return the code of the words with the operator between them, in brackets."""
        return "(" + f" {OPERATORS[type(operator)]} ".join(word.code for word in words) + ")"


def _one_of(words: list[Word], code: str) -> Word:
    """Return a `Word` for `code`, an expression whose value is one of `words`.

    It has their width and range if they all agree, and otherwise those are unknown.
    """
    kinds = {(word.bits, word.low, word.high) for word in words}
    return Word(code, *kinds.pop()) if len(kinds) == 1 else Word(code)


def _signed(word: Word) -> Word:
    """Translate MyHDL's `.signed()`, which takes a word's top bit as its sign."""
    if not word.bits:
        raise Untranslatable("signed() of a value whose width is not known")
    sign = 1 << word.bits - 1
    code = word.code if (word.low or 0) < 0 else f"(({word.code} ^ {sign}) - {sign})"
    return Word(code, word.bits, -sign, sign)


def _concatenated(parts: list[Word]) -> Word:
    """Translate MyHDL's `concat`, whose first part takes the highest bits."""
    if not all(part.bits for part in parts) or (parts[0].low or 0) < 0:
        raise Untranslatable("concat() of a value whose width is not known, or that has a sign")
    code = parts[0].code
    for part in parts[1:]:
        code = f"({code} << {part.bits} | {part.code} & {(1 << part.bits) - 1})"
    return unsigned(code, sum(part.bits for part in parts))
