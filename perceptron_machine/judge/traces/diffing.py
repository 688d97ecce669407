"""`diff` compares two step-by-step records of training (traces), and finds where they differ."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from perceptron_model.design import MAX_RESPONSES
from perceptron_model.errors import InputError, keyword
from perceptron_model.files import PathLike
from perceptron_model.formats import Format
from perceptron_model.trace import Trace
from perceptron_model.training.job import Job
from perceptron_model.training.run import Run

from ...data.reading import load_samples
from ...options import Data, InMemory, Option
from ...signatures import public
from .bare import BareOptions, BareTable
from .by_changes import VcdOptions, diff_by_changes
from .by_samples import diff_by_samples
from .closeness import Closeness
from .hand import HandTable
from .naming import GivenSamples, explained
from .numerals import RADIX_NAMES
from .result import NotCompared, TraceDiff, TraceDifference, value_text
from .sheets import frame_lines
from .table import TraceTable
from .text import TraceText, lines_of, open_trace
from .waves import Wave

CLOCK = "clk"
MOST_LINES_NAMED = 10


WeightNames = Annotated[
    str | Sequence[str] | None, Option("A VCD's weights, bias first.", "NAME,...", "w0,w1,...")
]


@public
def diff(
    a: PathLike | Trace | Run | InMemory,
    b: PathLike | Trace | Run | InMemory,
    *,
    data: Annotated[Data | Job | None, Option("The samples, to name the slip.", "DATA")] = None,
    weight_format: Annotated[
        str | Format | None, Option("Read weights as raw words.", "Qm.n")
    ] = None,
    input_format: Annotated[
        str | Format | None, Option("With it, read raw scores.", "Qm.n")
    ] = None,
    from_zero: Annotated[bool, Option("Your table counts passes and samples from 0.")] = False,
    radix: Annotated[int | None, Option("The base of raw words.", "2|10|16", "as shown")] = None,
    clock: Annotated[str, Option("A VCD's clock signal.")] = CLOCK,
    weights: WeightNames = None,
    tolerance: Annotated[float | None, Option("How closely values must agree.")] = None,
) -> TraceDiff:
    """Compare two step-by-step records of training (traces), and find where they first differ.

    Each is a run, a trace that this program wrote, a table (CSV, xlsx or DataFrame) or a VCD. If a
    known mistake explains the difference, it is named. That needs the samples: from a run, from a
    trace of every sample, or as `data`.

    Values must agree to the digits written, or to within `tolerance`. Without one, traces that
    state different arithmetic need only correct the same samples in the same passes.
    """
    if tolerance is not None and not 0 <= tolerance < float("inf"):
        raise InputError(f"`tolerance` must be 0 or more, not {tolerance}.")
    if radix is not None and radix not in RADIX_NAMES:
        raise InputError(f"`radix` must be 2, 10 or 16, not {radix}.")
    form, inputs = (Format.parse(f) if f else None for f in (weight_format, input_format))
    if form and not (form.signed and form.bits <= 64):
        raise InputError(
            f"{keyword('weight_format', form)} is no weight's: give Qm.n, of up to 64 bits."
        )
    options = BareOptions(form, inputs, from_zero, radix)
    signals = VcdOptions(clock, weights.split(",") if isinstance(weights, str) else weights, form)

    samples = _samples(data, [side for side in (a, b) if isinstance(side, Run)])

    with ExitStack() as stack:
        first, second = _open(a, stack), _open(b, stack)
        x, y = _read(first, options, second), _read(second, options, first)
        closeness = Closeness(x, y, tolerance)
        result = _compare(x, y, signals, closeness)
    if not result.same:
        result = explained(result, x, y, samples, closeness)
    return replace(
        result,
        notes=(*result.notes, *_notes(x, y, closeness), *_unused_options(x, y, options, signals)),
        not_compared=(*result.not_compared, *_unread(x), *_unread(y)),
    )


def _name(run: Run) -> str:
    return f"the {run.engine} run"


def _samples(data: Data | Job | None, runs: Sequence[Run]) -> GivenSamples | None:
    """Return the samples that were given as `data`, or else those of the first run, or None."""
    if isinstance(data, Job):
        return GivenSamples.of(data, data.samples.source)
    if data is not None:
        samples = load_samples(data, {})
        return GivenSamples(samples.source, samples.x, samples.targets.tolist())
    return GivenSamples.of(runs[0].job, _name(runs[0])) if runs else None


def _open(trace: Any, stack: ExitStack) -> TraceTable | TraceText | Wave:
    """Open a record of training: a run, a `Trace`, a DataFrame, or a table or VCD in a file.

    A user's table stays text for now, as reading its numbers may need the other record's settings.
    """
    if isinstance(trace, Run):
        if trace.trace is None:
            raise InputError("That run has no trace to compare. Run it without `trace=False`.")
        return TraceTable(TraceText(_name(trace), trace.trace.lines()))
    if hasattr(trace, "itertuples"):
        return TraceText("the DataFrame", frame_lines(trace))
    if isinstance(trace, Trace):
        return TraceTable(
            TraceText(f"the {trace.settings.get('engine', 'given')} trace", trace.lines())
        )
    if not isinstance(trace, str | os.PathLike):
        raise TypeError(
            f"diff takes files, runs, traces and DataFrames, but not a {type(trace).__name__}."
        )
    source = stack.enter_context(open_trace(trace))
    named_vcd = ".vcd" in Path(source.name.lower()).suffixes[-2:]
    if named_vcd or source.file.peek(256).lstrip().startswith(b"$"):
        return Wave(source.name, source.file)
    text = TraceText(source.name, lines_of(source))
    return TraceTable(text) if text.version else text


def _read(
    source: TraceTable | TraceText | Wave, options: BareOptions, other: object
) -> TraceTable | Wave:
    """Parse a user's table that is still text. Return a parsed table or a waveform unchanged.

    `other` is the record that it will be compared with, which may supply settings that it lacks.
    """
    if not isinstance(source, TraceText):
        return source
    return HandTable(source, options, other if isinstance(other, TraceTable) else None)


def _compare(
    a: TraceTable | Wave, b: TraceTable | Wave, signals: VcdOptions, closeness: Closeness
) -> TraceDiff:
    """Compare two open traces: by their samples if both name them, or else by their weights."""
    if isinstance(a, Wave) or isinstance(b, Wave):
        return diff_by_changes(a, b, signals, closeness)
    _check_shapes(a, b)
    if "sample" in a.columns and "sample" in b.columns:
        result = diff_by_samples(a, b, closeness)
    else:
        result = diff_by_changes(a, b, signals, closeness)
    found = next(_different_starts(a, b, closeness), None)
    return replace(result, agreed=0, first_difference=found) if found else result


def _different_starts(
    a: TraceTable, b: TraceTable, closeness: Closeness
) -> Iterator[TraceDifference]:
    """Yield each start weight in a user's table that differs from the other trace's."""
    if a.is_ours and b.is_ours:
        return
    units = max(a.count("response-units", 1), b.count("response-units", 1))
    for unit in range(1, min(units, MAX_RESPONSES) + 1):
        x, y = a.start_row(unit), b.start_row(unit)
        for j in sorted(a.weights.keys() & b.weights.keys()):
            if x and y and closeness.apart(f"w{j}", x.weights[j], y.weights[j]):
                values = value_text(x.weights[j]), value_text(y.weights[j])
                p, q = (f"line {row.line}" if row.line else "its start" for row in (x, y))
                yield TraceDifference(0, None, None, f"w{j}", values, (p, q))


def _check_shapes(a: TraceTable, b: TraceTable) -> None:
    """Refuse two tables whose columns of weights cannot come from the same data."""
    if a.is_ours and b.is_ours and len(a.weights) != len(b.weights):
        raise InputError(
            f"{a.name} has {len(a.weights)} weights and {b.name} has {len(b.weights)}, so they "
            "are not runs on the same data. Name two traces of the same inputs."
        )
    for ours, theirs in (a, b), (b, a):
        if ours.is_ours and (extra := theirs.weights.keys() - ours.weights.keys()):
            raise InputError(
                f"{theirs.name} has a column w{min(extra)}, but the weights of {ours.name} are w0 "
                f"(the bias) to w{len(ours.weights) - 1}. Rename the columns."
            )


def _unread(source: TraceTable | Wave) -> Iterator[NotCompared]:
    """List the columns and the lines of a trace that were not read, each with the reason."""
    if isinstance(source, TraceTable):
        for column, reason in source.unread.items():
            yield NotCompared(source.name, column, reason)
    if isinstance(source, BareTable) and (lines := source.messages):
        named = ", ".join(map(str, lines[:MOST_LINES_NAMED]))
        if len(lines) > MOST_LINES_NAMED:
            named += f" and {len(lines) - MOST_LINES_NAMED:,} more"
        what = f"lines {named}" if len(lines) > 1 else f"line {named}"
        yield NotCompared(source.name, what, "text, not a row")


def _notes(a: TraceTable | Wave, b: TraceTable | Wave, closeness: Closeness) -> Iterator[str]:
    """Yield remarks on a comparison: what was assumed, any rounding, and different outcomes."""
    for source in a, b:
        if isinstance(source, BareTable):
            yield from source.notes
    if closeness.rounded:
        yield "Some values agree only to the digits written. `tolerance=0` holds them exactly."
    outcomes = [t.text.ending["outcome"] for t in (a, b) if isinstance(t, TraceTable) and t.is_ours]
    if len(set(outcomes)) > 1:
        yield "The outcomes are {} and {}.".format(*outcomes)


def _unused_options(
    a: TraceTable | Wave, b: TraceTable | Wave, options: BareOptions, signals: VcdOptions
) -> Iterator[str]:
    """Yield a note for each option that was given, and that neither trace has a use for.

    Such an option is no error, so that one command can mark submissions of every kind.
    """
    tables = [source for source in (a, b) if isinstance(source, BareTable)]
    waves = [source for source in (a, b) if isinstance(source, Wave)]
    raw_tables = [table for table in tables if table.raw_format]
    for option, given, takers, purpose in (
        ("`weight_format`", options.weight_format, tables or waves, "a bare table or a VCD"),
        ("`input_format`", options.input_format, raw_tables, "a bare table with `weight_format`"),
        ("`from_zero`", options.from_zero, tables, "a bare table"),
        ("`radix`", options.radix, tables, "a bare table"),
        ("`clock`", signals.clock != CLOCK, waves, "a VCD"),
        ("`weights`", signals.weights, waves, "a VCD"),
    ):
        if given and not takers:
            yield f"{option} had no effect: it is for {purpose}."
