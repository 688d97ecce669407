"""`diff` compares two step-by-step records of training (traces), and finds where they differ."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Any

from perceptron_model.errors import InputError, keyword
from perceptron_model.files import PathLike
from perceptron_model.formats import Format
from perceptron_model.trace import Trace
from perceptron_model.training.job import Job
from perceptron_model.training.run import Run

from ...data.formats.lines import frame_lines, open_lines
from ...data.reading import load_samples
from ...options import Data, InMemory, Option, Radix
from ...signatures import public
from ..captures.capture import Capture
from ..captures.setup import completed_map
from ..ports.port_map import PortMap, Ports, read_port_map
from ..slips.method import as_typed
from ..sources import read_lines, read_source
from ..tables.table import Notation, Table
from ..words import number_in
from .comparing import Comparing, same_arithmetic
from .explaining import CannotFollow, explained
from .records import CaptureRecord, Record, TraceRecord
from .result import TraceDiff
from .solving import Known, task_of
from .task import FLOAT_NOISE

Recorded = PathLike | Trace | Run | InMemory
WeightNames = Annotated[
    str | Sequence[str] | None, Option("A capture's weights, bias first.", "NAME,...", "w0,w1,...")
]
OwnFormat = str | Format | None


@public
def diff(
    a: Recorded,
    b: Recorded,
    *,
    data: Annotated[Data | Job | None, Option("The samples, to name the slip.", "DATA")] = None,
    weight_format: Annotated[OwnFormat, Option("Read weights as raw words.", "Qm.n")] = None,
    input_format: Annotated[OwnFormat, Option("The format of raw inputs.", "Qm.n")] = None,
    from_zero: Annotated[bool, Option("Your table counts passes and samples from 0.")] = False,
    radix: Radix = None,
    ports: Annotated[Ports | None, Option("A port map, for a capture.", "FILE.toml")] = None,
    clock: Annotated[str | None, Option("A capture's clock signal.", default="clk")] = None,
    weights: WeightNames = None,
    tolerance: Annotated[float | None, Option("How closely values must agree.")] = None,
) -> TraceDiff:
    """Compare two step-by-step records of training (traces), and find where they first differ.

    Each is a run, a trace that this program wrote, a table (CSV, xlsx or DataFrame), a log or a
    capture. If a known mistake explains the difference, it is named. That needs the samples: from a
    run, from a trace of every sample, or as `data`.

    Values must agree to the digits written, or to within `tolerance`. Without one, traces that
    state different arithmetic need only correct the same samples in the same passes.
    """
    if tolerance is not None and not 0 <= tolerance < float("inf"):
        raise InputError(f"`tolerance` must be 0 or more, not {tolerance}.")
    form, inputs = (Format.parse(f) if f else None for f in (weight_format, input_format))
    if form and not (form.signed and form.bits <= 64):
        advice = "give Qm.n, of up to 64 bits."
        raise InputError(f"{keyword('weight_format', form)} is no weight's: {advice}")
    notation = Notation(form, inputs, from_zero, radix)
    port_map = PortMap("`weights`") if ports is None else read_port_map(ports)
    names = weights.split(",") if isinstance(weights, str) else weights
    signals = port_map.with_entries(clock=clock, weights=names and list(names))
    if ports is not None:
        signals.check_perceptron()
    with ExitStack() as stack:
        # Only a map makes a capture of a table, so that one command can take both kinds of work.
        opened = [_open(side, notation, signals if ports else port_map, stack) for side in (a, b)]
        is_swapped = _rank_as_key(opened[1][1]) > _rank_as_key(opened[0][1])
        key, other = records_of(opened[::-1] if is_swapped else opened, signals, notation)
        runs = [
            (name, side.job)
            for (name, _), side in zip(opened, (a, b), strict=True)
            if isinstance(side, Run)
        ]
        exact = None if tolerance is None else Fraction(as_typed(tolerance))
        result = judged(key, other, _samples(data, runs), exact)
    given = vars(notation) | {"ports": ports, "clock": clock, "weights": weights}
    result = replace(result, notes=(*result.notes, *_notes(result, key, other, given)))
    if found := result.first_difference:
        result = replace(result, first_difference=found.swapped() if is_swapped else found)
    return replace(result, names=(opened[0][0], opened[1][0]))


def _open(side: Any, notation: Notation, port_map: PortMap, stack: ExitStack) -> tuple[str, Any]:
    """Open a record of training. Return its name, and its `Trace`, `Table` or `Capture`."""
    if isinstance(side, Run):
        if side.trace is None:
            raise InputError("That run has no trace to compare. Run it without `trace=False`.")
        return f"the {side.engine} run", side.trace
    if isinstance(side, Trace):
        return f"the {side.settings.get('engine', 'given')} trace", side
    if hasattr(side, "itertuples"):
        return "the DataFrame", read_lines("the DataFrame", frame_lines(side), notation, port_map)
    if not isinstance(side, str | os.PathLike):
        kind = type(side).__name__
        raise TypeError(f"diff takes files, runs, traces and DataFrames, but not a {kind}.")
    source = stack.enter_context(open_lines(side))
    return source.name, read_source(source, notation, port_map)


def _rank_as_key(source: Trace | Table | Capture) -> tuple[int, int]:
    """Rank a record by how well it serves as the answer key: ours, a full table, and a capture."""
    if isinstance(source, Table):
        return 1, len(source.fields)
    return 2 if isinstance(source, Trace) else 0, 0


def records_of(opened: list[tuple[str, Any]], signals: PortMap, notation: Notation) -> list[Record]:
    """Make records of the key and of the other, and refuse two that cannot be of the same data."""
    records: list[Record] = []
    for name, source in opened:
        if isinstance(source, Capture):
            ours = next((record for record in records if isinstance(record, TraceRecord)), None)
            # Samples can be followed only by the rule of a key, and not through a plugboard or a
            # scaling, which no trace holds.
            settings = ours.trace.settings if ours else {}
            has_layer = "association-units" in settings or "reading-format" in settings
            if has_layer:
                entries = {key: value for key, value in signals.entries.items() if key != "inputs"}
                signals = replace(signals, entries=entries)
            port_map = completed_map(
                source, signals, use_our_ports=ours is not None and not has_layer
            )
            records.append(CaptureRecord(source, port_map, notation, ours))
        else:
            records.append(TraceRecord(name, source) if isinstance(source, Trace) else source)
    key, other = records
    if isinstance(key, TraceRecord) and isinstance(other, Table) and other.features > key.features:
        last = max(other.fields, key=lambda f: int(f[1:]) if f[0] in "wx" else 0)
        raise InputError(
            f"{other.name} has a column {last}, but the weights of {key.name} are w0 (the bias) to "
            f"w{key.features}. Rename the columns."
        )
    if not isinstance(other, Table) and (key.features, key.units) != (other.features, other.units):
        counts = [record.units * (record.features + 1) for record in records]
        raise InputError(
            f"{key.name} has {counts[0]} weights and {other.name} has {counts[1]}, so they are not "
            "runs on the same data. Name two traces of the same inputs."
        )
    return records


def _samples(data: Data | Job | None, runs: list[tuple[str, Job]]) -> Known | None:
    """Return the samples in `data`, or else of the first run."""
    if isinstance(data, Job):
        runs = [(data.samples.source, data)]
    elif data is not None:
        samples = load_samples(data, {})
        return Known(samples.source, samples.x, samples.targets)
    return next((Known.of(name, job) for name, job in runs), None)


def judged(
    key: Record, other: Record, samples: Known | None, tolerance: Fraction | None
) -> TraceDiff:
    """Compare a record with its key and, if they differ, explain why."""
    task, obstacle = task_of(key, other, samples)
    reading = task.reading._replace(tolerance=tolerance)
    strict = reading._replace(noise=0) if isinstance(other, TraceRecord) else reading
    result = Comparing(key, other, task, strict).result()
    if not (found := result.first_difference):
        return result
    if isinstance(other, Table) and other.headings.get(found.field) == "y":
        raise InputError(
            f"The column y of {other.name} may be the target or the output. Name it as one of them."
        )
    try:
        return explained(result, task, obstacle, key, other, reading)
    except CannotFollow as reason:
        return replace(result, diagnosis=f"No slip can be named: {reason}.")


def _notes(result: TraceDiff, key: Record, other: Record, given: dict[str, Any]) -> Iterator[str]:
    """Yield remarks: what was assumed, any rounding, different outcomes, and unused options.

    Such an option is no error, so that one command can mark submissions of every kind.
    """
    used = set[str]()
    for record in key, other:
        if isinstance(record, Table):
            yield from record.notes
            used |= {"weight_format", "from_zero", "radix", "input_format" if record.is_raw else ""}
        elif isinstance(record, CaptureRecord):
            used |= given.keys() - {"from_zero", "radix" if record.capture.usual_clock else ""}
    if isinstance(other, Table) and result.drift > FLOAT_NOISE and same_arithmetic(key, other):
        yield "Some values agree only to the digits written. `tolerance=0` holds them exactly."
    found, is_early = result.first_difference, result.agreed < 2
    if found and is_early and (scale := _scale_between(*found.values)):
        is_weight = found.field[0] == "w" or not given["weight_format"]
        option = "weight_format" if is_weight else "input_format"
        advice = "Check" if given[option] else "For raw integers, give"
        yield f"One {found.field} is {scale} times the other. {advice} `{option}`."
    outcomes = [r.trace.ending.get("outcome") for r in (key, other) if isinstance(r, TraceRecord)]
    if len(set(outcomes)) > 1:
        yield "The outcomes are {} and {}.".format(*outcomes)
    for option in given:
        if given[option] and option not in used:
            yield f"`{option}` had no effect on these two traces."


def _scale_between(a: str, b: str) -> int | None:
    """Return the ratio of two values if it is 4, 8, 16 or so, as it is between two formats."""
    numbers = [Fraction(n) for n in map(number_in, (a, b)) if n]
    if len(numbers) < 2:
        return None
    ratio = max(numbers, key=abs) / min(numbers, key=abs)
    return int(ratio) if ratio >= 4 and ratio % 1 == 0 and int(ratio).bit_count() == 1 else None
