"""Reading a saved record of training back into a `Trace`, and checking it for damage."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from itertools import islice

import numpy as np

from perceptron_model.design import MAX_RESPONSES, Design
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array, Format, integer_type
from perceptron_model.trace import Corrections, Presentations, SampleTrace, Trace
from perceptron_model.training.schedule import Schedule

from ...signatures import public
from .table import Row, TraceTable
from .text import TraceText, lines_of, open_trace

BLOCK_VALUES = 1 << 16


@public
def read_trace(path: PathLike) -> Trace:
    """Read back a record of training that the option `--trace` saved to a file.

    Raise `InputError` if the file is cut short, damaged or from a newer version of this program.

    The result's `steps`, each row's position in the run, are exact only if training took the
    samples in the given or the reversed order. Otherwise they just keep the rows in sequence.
    """
    with open_trace(path) as source:
        text = TraceText(source.name, lines_of(source))
        if text.version is None:
            raise InputError(
                f"{path} does not start with '# perceptron-trace'. Only `diff` reads bare tables."
            )
        table = TraceTable(text)
        trace = _empty(table)
        rows, last = iter(table), -1
        while block := list(islice(rows, 1 + BLOCK_VALUES // len(table.weights))):
            part = _corrections(table, trace, block, last)
            trace.append(part)
            last = int(part.steps[-1])
    trace.ending = text.ending
    return trace


def _empty(table: TraceTable) -> Trace:
    """Make a `Trace` without rows, with the same sizes, formats and settings as `table`."""
    features = len(table.weights) - 1
    responses = table.count("response-units", 1)
    if responses > MAX_RESPONSES or (responses > 1) != ("unit" in table.columns):
        raise table.text.error("its response-units do not fit its columns")
    inputs, weights = table.format("input-format"), table.weight_format
    kind = SampleTrace if table.has_every_sample else Trace
    if inputs is None or weights is None:
        return kind(features, responses, None, None, table.settings)
    try:
        scores = Design(features, inputs, weights, rate=1).score_format
    except InputError:
        raise table.text.error("no design has its formats") from None
    return kind(features, responses, scores, weights, table.settings)


def _corrections(table: TraceTable, trace: Trace, rows: list[Row], last: int) -> Corrections:
    """Convert some rows of a trace file into arrays, refusing values that its settings rule out.

    `last` is the position in the run of the row before them.
    """

    def marks(column: str, most: int | None = None) -> Array:
        values = np.array([row.marks.get(column, 1) for row in rows])
        if most and values.max() > most:
            row = rows[int((values > most).argmax())]
            what = f"{column} {row.marks[column]} is past the last, {most}"
            raise table.text.error(what, row.line)
        return values

    def held(value: Decimal | None, form: Format | None, column: str, row: Row) -> float | int:
        """Convert a value to its integer in the fixed-point `form`, or to a float without one."""
        assert value is not None
        if form is None:
            if not np.isfinite(float(value)):
                raise table.text.error(f"{column} is too large for a float", row.line)
            return float(value)
        raw = Fraction(value) * form.one
        if raw.denominator > 1 or not form.low <= raw <= form.high:
            raise table.text.error(f"{column} is {value:.17g}, which {form} cannot hold", row.line)
        return int(raw)

    def array(values: list[float] | list[list[float]], form: Format | None) -> Array:
        return np.array(values, dtype=integer_type(form.bits) if form else np.float64)

    scores, weights = trace.score_format, trace.weight_format
    count = table.count("samples", 10**9)
    passes = marks("pass", min(table.count("max-passes", 10**9), 10**9))
    samples = marks("sample", count)
    order = table.settings.get("order", Schedule.order)
    within = {"given": samples - 1, "reversed": count - samples}.get(order, 0)
    steps = (passes - 1) * min(count, 10**9) + within
    if order not in ("given", "reversed"):
        rank = np.arange(len(rows))
        steps = np.maximum(np.maximum.accumulate(steps - rank), last + 1) + rank
    columns = range(len(table.weights))
    part = Corrections(
        steps,
        passes,
        samples,
        marks("unit", trace.responses) - 1,
        marks("label"),
        array([held(row.score, scores, "score", row) for row in rows], scores),
        array([[held(r.weights[j], weights, f"w{j}", r) for j in columns] for r in rows], weights),
        marks("overflow") == 1,
    )
    if not isinstance(trace, SampleTrace):
        return part
    form = trace.input_format
    x = [[held(xj, form, f"x{j}", row) for j, xj in row.inputs.items()] for row in rows]
    return Presentations(**vars(part), inputs=array(x, form), corrected=marks("corrected") == 1)
