"""A user's table of training steps, with a row for each sample or for each correction."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from perceptron_model.design import MAX_RESPONSES, Design
from perceptron_model.errors import InputError
from perceptron_model.formats import Format

from ..slips.method import kind_of
from ..steps import ObservedStep, Place, Reading, named_weights, numbered, plain
from ..words import RADIX_NAMES, Printed, common_length, digits_for, number_in, raw
from .headings import (
    ALLOWED,
    CLOSING,
    FINAL,
    PLACES,
    START,
    TICKS,
    all_columns,
    certain_columns,
    our_names,
    plain_cell,
)
from .numerals import Numerals
from .sheet import Line, Sheet, is_word, trimmed

Cells = dict[str, str]
"""The cells of one row, by their fields."""


@dataclass(frozen=True)
class Notation:
    """How a user says that their numbers are written.

    With a `weight_format`, whole numbers are raw words. `from_zero` means that passes and samples
    are counted from 0.
    """

    weight_format: Format | None = None
    input_format: Format | None = None
    from_zero: bool = False
    radix: int | None = None

    def __post_init__(self) -> None:
        if self.radix not in (None, *RADIX_NAMES):
            raise InputError(f"`radix` must be 2, 10 or 16, not {self.radix}.")


class Table:
    """A table of training steps, printed by a program or filled in by hand.

    A blank weight is unchanged, and a blank pass is the one above. Other blanks are not shown.

    Attributes:
        fields: The values that it has columns for. `headings` has the heading of each.
        rows: The line and the cells of each row. `starts` holds the lines that show the start.
        unread: Each column or line that is not read, with the reason. `notes` says what is assumed.
        messages: The lines that were taken for text, by their numbers.
        by_hand: Whether it has anything that a program would not have printed.
    """

    def __init__(self, sheet: Sheet, notation: Notation) -> None:
        self.name, self._sheet, self._notation = sheet.name, sheet, notation
        self.notes: list[str] = []
        self.is_raw = False
        names = our_names(sheet.headings)
        if twice := [name for name in certain_columns(names) if names.count(name) > 1]:
            raise InputError(f"{self.name} has two columns for {twice[0]}. Keep one.")
        lines, self.messages = self._rows_and_messages(certain_columns(names))
        columns = all_columns(names, [cells for _, cells in lines])
        self.unread = {
            name or f"column {k + 1}": "a trace has no such column"
            for k, name in enumerate(names)
            if k not in columns.values() and (name or any(cells[k] for _, cells in lines))
        }
        self.unread |= {f"line {line}": "text, not a row" for line in self.messages}
        written = [(n, {field: cells[k] for field, k in columns.items()}) for n, cells in lines]
        self.rows = [(n, {f: plain_cell(f, c) for f, c in row.items()}) for n, row in written]
        self.by_hand = self.rows != written or not all(all(row.values()) for _, row in self.rows)
        self.headings = {field: names[k] for field, k in columns.items()}
        self._bias_input = self._take_bias_input()
        self.fields = [field for field in columns if field != "x0"]
        self.weights = [field for field in self.fields if field[0] == "w"]
        if sheet.is_log and not any(all(row.values()) for _, row in self.rows):
            raise InputError(
                f"No line of {self.name} has all its values. Print a step on one line."
            )
        self.starts = self._start_lines()
        self._tidy_rows()

    def _rows_and_messages(self, columns: dict[str, int]) -> tuple[list[Line], dict[int, str]]:
        """Return the lines that are rows, each with all its cells, and the text of the others."""
        sheet, rows, messages = self._sheet, [], {}
        fields, width = {k: field for field, k in columns.items()}, len(sheet.headings)
        weights = sorted(k for k in fields if fields[k][0] == "w")
        for line, written in sheet.lines:
            cells = written
            if sum(map(bool, written)) > 1:
                cells = trimmed([CLOSING.sub("", cell) for cell in written], width)
            title, *values = trimmed(list(cells), 1)
            is_titled = START.fullmatch(title) or FINAL.fullmatch(title)
            if is_titled and len(values) == len(weights) < width - 1:
                placed = {0: title, **dict(zip(weights, values, strict=True))}
                cells = [placed.get(k, "") for k in range(width)]
            elif sheet.separator != " " and len(cells) <= min(weights, default=0):
                cells = cells + [""] * (width - len(cells))  # it ends where its weights would begin
            plainly = [plain_cell(fields.get(k, ""), cell) for k, cell in enumerate(cells)]
            if written == sheet.headings or sheet.is_message(plainly, fields):
                messages[line] = " ".join(written)
            else:
                sheet.check_width(line, cells)
                rows.append((line, cells))
        return rows, messages

    def _take_bias_input(self) -> int:
        """Remove the column x0, and return its value. With -1, w0 is minus the bias."""
        values = {number_in(cell) for _, row in self.rows if (cell := row.pop("x0", ""))}
        if values == {-1}:
            self.notes.append(f"x0 is -1 in {self.name}, so its w0 was read as minus the bias.")
        elif values - {0, 1}:
            raise InputError(f"x0 in {self.name} must be the bias's input: 1 or -1 in every row.")
        return -1 if values == {-1} else 1

    def _start_lines(self) -> set[int]:
        """Return the lines at the top that show weights and name no sample."""
        zeros = sum("0" in (row.get("pass"), row.get("sample")) for _, row in self.rows)
        starts = set()
        for line, row in self.rows:
            # If other rows have a 0 too, the table counts from 0, and this row is a sample.
            is_zero = row.get("sample") == "0" and zeros == 1 and not self._notation.from_zero
            is_named = any(START.fullmatch(row.get(field, "")) for field in ("pass", "sample"))
            weights = [row[field] for field in self.weights]
            has_weights = any(weights) and not any(map(is_word, weights))
            if not has_weights or not (is_named or is_zero or row.get("sample") == ""):
                break
            starts.add(line)
            row |= {field: "" for field in row if field[0] != "w" and field != "unit"}
        return starts

    def _tidy_rows(self) -> None:
        """Fill in the counts that were left blank, and drop the rows that hold no answer."""
        above = {"pass": "0" if self._notation.from_zero else "1", "sample": ""}
        repeated = ["pass", "sample"] if "unit" in self.fields else ["pass"]
        rows = []
        for line, row in self.rows:
            is_heading = [field for field in row if row[field]] == ["pass"]
            for field in repeated:
                if field in row and line not in self.starts:
                    row[field] = above[field] = row[field] or above[field]
            if not is_heading:
                rows.append((line, row))
        self.rows, moved = rows, self._changes(rows)
        # A table that was handed out has more rows than the run needs, and people end theirs by
        # stating the final weights again.
        working = [field for field in ("score", "corrected") if field in self.fields]
        while rows and not moved[rows[-1][0]] and not any(rows[-1][1][f] for f in working):
            if not working and rows[-1][1].get("sample", "0").isdecimal():
                break
            rows.pop()
        # A tick or a cross means yes if the weights change in most of the rows that have it.
        for tick in TICKS & {row.get("corrected") for _, row in rows}:
            marked = [(line, row) for line, row in rows if row["corrected"] == tick]
            is_yes = 2 * sum(moved[line] for line, _ in marked) > len(marked)
            for _, row in marked:
                row["corrected"] = str(int(is_yes)) if self.weights else tick
                self.by_hand = True

    def _changes(self, rows: list[tuple[int, Cells]]) -> dict[int, bool]:
        """Return for each line whether it shows a weight that differs from the one above it."""
        above, moved = dict[tuple[str, str], object](), {}
        for line, row in rows:
            values = {(row.get("unit", ""), f): _value(row[f]) for f in self.weights if row[f]}
            moved[line] = any(above.get(key) != value for key, value in values.items())
            above |= values
        return moved

    def with_notation(self, notation: Notation) -> Table:
        """Return the same table, to be read in another notation."""
        return Table(self._sheet, notation)

    @property
    def features(self) -> int:
        """The number of inputs that its columns show."""
        return max([1, *(int(field[1:]) for field in self.fields if field[0] in "wx")])

    @property
    def units(self) -> int:
        """The number of perceptrons that its rows name."""
        named = (number_in(row.get("unit", "")) or 0 for _, row in self.rows)
        return min(int(max(named, default=0)) + self._notation.from_zero, MAX_RESPONSES) or 1

    def steps(self, reading: Reading) -> Iterator[ObservedStep]:
        """Yield a step for each row. The start weights give one for each perceptron."""
        values = _Values(self, self._sheet, self._notation, reading)
        latest = [{f: named_weights(row)[f] for f in self.weights} for row in reading.start]
        has_no_flag = set(self.fields).isdisjoint([*self.weights, "corrected", "prediction"])
        for line, row in self.rows:
            is_start = line in self.starts
            wanted = [f for f in row if row[f] or (f in PLACES and not is_start)]
            shown = {f: v for f in wanted if (v := values.read(line, f, row[f])) is not None}
            if "w0" in shown and self._bias_input < 0:
                shown["w0"] = values.read(line, "w0", row["w0"], sign=-1)
            number, sample, unit = (shown.pop(field, None) for field in PLACES)
            if (unit or 1) > len(latest):
                raise self._sheet.error(line, f"unit {unit} is past the last, {len(latest)}")
            is_sample = sample is not None or any(field[0] != "w" for field in shown)
            inputs = [plain(shown.get(f)) for f in numbered("x", 1, len(reading.start[0]) - 1)]
            has_all = all(isinstance(xj, int | Fraction) for xj in inputs)
            x = reading.inputs(inputs) if has_all else None
            y = shown["label"] if shown.get("label") in (1, -1) else None
            if has_no_flag and sample:
                shown["corrected"] = True
            for k in range(len(latest)) if is_start and not unit else [(unit or 1) - 1]:
                latest[k] = {field: shown.get(field, w) for field, w in latest[k].items()}
                place = Place(f"line {line}")
                step = ObservedStep(place, shown | latest[k], x, y, unit=k, is_sample=is_sample)
                yield step._replace(pass_number=number, sample=sample, is_reset=is_start)


class _Values:
    """Reads a table's cells as the values of their fields, in the units that `reading` asks for."""

    def __init__(self, table: Table, sheet: Sheet, notation: Notation, reading: Reading) -> None:
        self._sheet, self._notation, self._reading = sheet, notation, reading
        cells = {field: {row[field] for _, row in table.rows} for field in table.fields}
        w = notation.weight_format
        main = table.weights or [field for field in cells if field[0] == "x"]
        bits = w.bits if w else None
        self._numerals = numerals = Numerals(sheet, cells, main, bits, notation.radix)
        x_form, w_form = reading.formats
        if numerals.radix != 10 and not w:
            w = w_form
            if not w or common_length(numerals.words) != digits_for(w.bits, numerals.radix):
                raise InputError(
                    f"{sheet.name} has weights such as {max(numerals.words)[:70]}, which look like "
                    f"raw words in {RADIX_NAMES[numerals.radix]}. Give their `weight_format`, or "
                    "else `radix=10`."
                )
        self._forms: dict[str, Format | None] = {}
        if w and not numerals.has_fractions:
            x = notation.input_format or x_form
            if "score" in cells and not x:
                raise InputError(f"{sheet.name} has raw scores, which need `input_format`.")
            score = x and Design(table.features, x, w, rate=1).score_format
            self._forms, table.is_raw = {"w": w, "x": notation.input_format, "score": score}, True
            note = f"The weights of {sheet.name} were read as {w} in {RADIX_NAMES[numerals.radix]}."
            table.notes = list(dict.fromkeys([*table.notes, note]))
        self._last_place = {kind: self._finest(kind) for kind in ("w", "x", "score")}

    def _finest(self, kind: str) -> int | None:
        """Return the power of ten of the last digit of such values, or None if none is rounded.

        None is if all are whole, or if all lie on the grid of the fixed-point format.
        """
        columns = [cells for f, cells in self._numerals.numbers.items() if kind_of(f) == kind]
        numbers = [n for cells in columns for cell in cells if (n := number_in(cell)) is not None]
        right = self._reading.right
        one = right.one_in(kind) if right.is_fixed_point else None
        if all(map(_is_whole, numbers)) or (
            one and not any(Fraction(n) * one % 1 for n in numbers)
        ):
            return None
        return min(map(_last_place, numbers))

    def read(self, line: int, field: str, cell: str, sign: int = 1) -> Any:
        """Read one cell. A raw input whose format is not given is None."""
        value, kind = self._numerals.read(line, field, cell), kind_of(field)
        if isinstance(value, str) and field not in PLACES:
            return value
        if kind not in self._last_place:
            return self._mark(line, field, cell, value)
        assert not isinstance(value, str)
        if kind in self._forms:
            form, word = self._forms[kind], value if isinstance(value, Printed) else int(value)
            return form and self._reading.value(kind, sign * form.value(raw(word, form)))
        assert isinstance(value, Decimal)
        slack, finest = Fraction(0), self._last_place[kind]
        if finest is not None:  # a 1 among numbers such as 0.25 stands for 1.00
            slack = Fraction(10) ** (finest if _is_whole(value) else _last_place(value)) / 2
        return self._reading.value(kind, sign * Fraction(value), slack)

    def _mark(self, line: int, field: str, cell: str, value: Any) -> Any:
        """Read a count from 1, a label of +1 or -1, a class, the sign of an error, or a flag."""
        value = value.word if isinstance(value, Printed) else value
        if field == "prediction" and len(self._reading.start) > 1:
            return int(value)
        if field in ALLOWED and self._numerals.radix != 10 and value > 1 and _is_all_ones(value):
            value = -1  # as %b or %h prints it
        if field not in PLACES:
            if value not in ALLOWED[field]:
                choices = " or ".join(map(str, ALLOWED[field]))
                raise self._sheet.error(line, f"{field} is {cell[:30]}, not {choices}")
            sign = (value > 0) - (value < 0)
            return {"label": sign or -1, "error": sign}.get(field, value > 0)
        if value == 0 and not self._notation.from_zero:
            raise InputError(
                f"{self._sheet.name}, line {line}: {field} is 0, but a trace counts from 1. "
                "If this one counts from 0, add `from_zero`."
            )
        if isinstance(value, str) or not 0 <= value < 10**12 or value % 1:
            raise self._sheet.error(line, f"{field} is {cell[:30]}, which is not a count")
        return int(value) + self._notation.from_zero


def _value(cell: str) -> Decimal | str:
    """Return the number in a cell, so that 1 equals 1.0, or else its text."""
    number = number_in(cell)
    return cell if number is None else number


def _is_all_ones(word: int | Decimal) -> bool:
    return int(word).bit_count() == int(word).bit_length()


def _last_place(value: Decimal) -> int:
    """Return the power of ten of a number's last written digit: -2 for 0.25."""
    return int(value.as_tuple().exponent)


def _is_whole(value: Decimal) -> bool:
    """Return whether a number is written like 12 or 1e3, and so shows no sign of rounding."""
    return _last_place(value) == 0 or (_last_place(value) > 0 and len(value.as_tuple().digits) == 1)
