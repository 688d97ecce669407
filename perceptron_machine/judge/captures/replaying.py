"""Replaying what a capture or a log shows on the bit-exact model, to give it a verdict."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError, plural

from ..ports.port_map import PortMap
from ..scoreboard import Scoreboard, WrongStep, in_words
from ..slips.method import Method, Row, kind_of
from ..steps import ObservedStep, Reading, weights_in
from ..tables.table import Table
from ..verdict import Fault, NotChecked, Verdict
from .capture import Capture
from .monitor import Monitor

CHECK = "the capture"
INCOMPLETE = "come before the weights are known, or have no answer"

Steps = Callable[[], Iterator[ObservedStep]]
"""A function that reads a source's steps from its beginning."""


def replay_capture(
    capture: Capture, port_map: PortMap, design: Design, start: Sequence[Row], are_stated: bool
) -> Verdict:
    """Judge the signals of a capture. A reset leaves the weights `start`, `are_stated` or not."""

    def steps() -> Iterator[ObservedStep]:
        return Monitor(capture, port_map, design, start, are_stated).steps()

    is_log = port_map.get("clocks") == 0 and not port_map.is_ours
    wrong, verdict = _replay(capture.name, steps, design, start, is_log and not are_stated)
    if not (wrong and verdict.fault):
        return verdict
    name = wrong.step.signal or port_map.signal_of(wrong.field, wrong.step.unit, design)
    return verdict.blaming(capture.need(name).path, port_map.hints(wrong.field))


def replay_table(table: Table, design: Design, start: Sequence[Row], are_stated: bool) -> Verdict:
    """Judge a log that has a row for each sample, with its inputs."""
    learns = "label" in table.fields

    def steps() -> Iterator[ObservedStep]:
        for step in table.steps(Reading(Method.of(design), start)):
            if step.is_sample and (step.x is None or (learns and step.y is None)):
                raise InputError(f"{table.name}, {step.place.text}: part of the sample is missing.")
            shown = {f: v for f, v in step.shown.items() if kind_of(f) not in ("x", "label")}
            yield step._replace(shown=shown, learn=learns)

    _, verdict = _replay(table.name, steps, design, start, not are_stated)
    left_out = *verdict.not_checked, *(NotChecked(*part) for part in table.unread.items())
    return replace(verdict, not_checked=left_out, notes=(*verdict.notes, *table.notes))


def _replay(
    name: str,
    steps: Steps,
    design: Design,
    start: Sequence[Row],
    may_resume: bool,
) -> tuple[WrongStep | None, Verdict]:
    """Hold a source's steps against the model. Return the first wrong one, and the verdict.

    A log shows only the weights after each sample. If it `may_resume`, and only its first weights
    do not follow from `start`, it is taken to begin in mid-run.
    """
    board, fault = Scoreboard(Method.of(design), start), None
    try:
        board.check_all(steps())
    except CircuitError as error:
        fault = Fault("behaviour", str(error), CHECK)
    slips = board.slips() if board.first else {}
    if board.first and may_resume and not slips and not fault:
        board = _resumed(steps, board.method, start) or board
    formats = f"inputs in {design.input_format} and weights in {design.weight_format}"
    verdict = Verdict(name, "capture", fault, notes=(f"It was judged with {formats}.",))
    if board.first:
        fault = board.fault(design, CHECK, f"at {board.first.step.place.text}")
        verdict = replace(verdict, fault=fault)
        return board.first, verdict.with_slips(slips) if fault.kind == "value" else verdict
    if not (fault or (board.samples and board.checked)):
        lack = f"its samples {INCOMPLETE}" if board.skipped else "it shows no sample"
        advice = "Check its port map, and capture the reset or the weights."
        raise InputError(f"Nothing in {name} can be checked, as {lack}. {advice}")
    counts = f"{plural(board.samples, 'sample')} and {plural(board.corrections, 'correction')}"
    checked = f"{counts} ({', '.join(in_words(board.checked))})"
    if board.skipped:
        skipped = NotChecked(plural(board.skipped, "sample"), f"they {INCOMPLETE}")
        verdict = replace(verdict, not_checked=(skipped,))
    return None, replace(verdict, checked=(checked,))


def _resumed(steps: Steps, method: Method, start: Sequence[Row]) -> Scoreboard | None:
    """Return the scoreboard of a log that is right from its own first weights, if not `start`."""
    head, rest = Scoreboard(method, start), Scoreboard(method, [[None] * len(w) for w in start])
    head.check_all(step._replace(shown=weights_in(step.shown)) for step in islice(steps(), 3))
    rest.check_all(steps())
    return rest if head.first and rest.samples and not rest.first else None
