"""Records of training in one form: a name, the fields that they show, and observed steps.

A user's `Table` has that form already. These classes give it to our own traces and to captures.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.formats import Format
from perceptron_model.trace import Trace

from ..captures.capture import Capture
from ..captures.monitor import Monitor
from ..captures.setup import fitted_to_our_ports, options_of
from ..ports.port_map import RESULTS, PortMap
from ..scoreboard import Scoreboard
from ..slips.method import Method, kind_of
from ..steps import ObservedStep, Place, Reading, Values, named_weights, numbered, plain
from ..tables.headings import PLACES
from ..tables.table import Notation, Table
from .task import Task


class TraceRecord:
    """A trace that this program wrote. It states its rule, so it can serve as an answer key."""

    def __init__(self, name: str, trace: Trace) -> None:
        self.name, self.trace, self.fields = name, trace, trace.columns
        self.features, self.units = trace.features, trace.responses
        self.unread: dict[str, str] = {}

    def steps(self, reading: Reading) -> Iterator[ObservedStep]:
        """Yield a step for each row."""

        @lru_cache(maxsize=4096)  # cells recur from row to row
        def value(kind: str, cell: str) -> Any:
            return reading.value(kind, Fraction(cell)) if kind in ("x", "w", "score") else int(cell)

        kinds = list(map(kind_of, self.fields))
        for line, cells in enumerate(self.trace.cells(), len(self.trace.settings) + 3):
            shown = {
                "corrected": 1,
                **dict(zip(self.fields, map(value, kinds, cells), strict=True)),
            }
            number, sample, unit = (shown.pop(field, 1) for field in PLACES)
            step = ObservedStep(Place(f"line {line}"), shown, y=shown["label"], unit=unit - 1)
            if "x1" in shown:
                step = step._replace(x=[plain(shown[f]) for f in numbered("x", 1, self.features)])
            yield step._replace(pass_number=number, sample=sample)


class CaptureRecord:
    """The weights that a capture goes through. It takes from the `key` what it does not state.

    If its port map names the samples, they are replayed by the key's rule on the scoreboard
    `board`, which checks every result. The weights are then the model's, wherever they are kept.
    `failure` tells of a broken handshake. `unread` names the results that no map names.
    """

    def __init__(
        self, capture: Capture, port_map: PortMap, notation: Notation, key: TraceRecord | None
    ) -> None:
        self.name, self.capture, self._map = capture.name, capture, port_map
        self.board: Scoreboard | None = None
        self.failure: str | None = None
        if "weights" not in port_map and "inputs" not in port_map:
            capture.need("w0", "`weights`")
        self._design = design = _design_of(capture, port_map, notation, key)
        self.features, self.units = design.features, design.responses
        self.fields = numbered("w", 0, design.features + 1)[design.no_bias :]
        shown = [result for result in RESULTS if "inputs" not in port_map and capture.find(result)]
        self.unread = dict.fromkeys(shown, "name it, and the inputs, in a map for `ports`")

    def steps(self, reading: Reading) -> Iterator[ObservedStep]:
        """Yield the weights whenever they change, and a step without any at each gap and the end.

        At a gap, that step loads unknown weights. Weights that are not yet reset or loaded are
        passed over. A later reset ends the run.
        """
        form, one = self._design.weight_format, reading.right.one_in("w")
        start = [[form.nearest(Fraction(w) / one) for w in row] for row in reading.start]
        latest: list[Values] = [{} for _ in start]
        has_moved, was_reset, gap = False, False, None
        for step in self._replayed(start):
            if step.is_reset and has_moved:
                break
            was_reset |= step.is_reset
            if None in step.loaded.values() and any(latest):
                latest, was_reset, gap = [{} for _ in start], False, step
            first = named_weights(start[step.unit])
            moved = [w for field, w in step.shown.items() if w != first[field]]
            is_unset = moved and all(isinstance(w, str) or w == 0 for w in moved)
            if not step.shown or step.shown == latest[step.unit] or (is_unset and not any(latest)):
                continue
            if gap:
                yield gap
            shown = {
                field: w if isinstance(w, str) else reading.value("w", Fraction(w, form.one))
                for field, w in step.shown.items()
            }
            yield step._replace(shown=shown, is_reset=was_reset)
            latest[step.unit], has_moved = step.shown, has_moved or bool(moved)
            was_reset, gap = False, None
        if gap:
            yield gap._replace(loaded={})

    def _replayed(self, start: list[list[int]]) -> Iterator[ObservedStep]:
        """Yield the monitor's steps, each with all the weights, up to one that is wrong."""
        steps = Monitor(self.capture, self._map, self._design, start, are_stated=False).steps()
        if "inputs" not in self._map:
            yield from steps
            return
        self.board = board = Scoreboard(Method.of(self._design), start)
        try:
            for step in steps:
                if board.check(step):
                    board.check_all(steps)
                    return
                weights = board.weights[step.unit]
                is_settled = None not in weights and not step.loaded
                shown = named_weights(weights) if is_settled else {}
                yield step._replace(shown=shown, x=None, is_sample=False)
        except CircuitError as error:
            self.failure = str(error)


def _design_of(
    capture: Capture, port_map: PortMap, notation: Notation, key: TraceRecord | None
) -> Design:
    """Return the design of a capture: the key's, in the formats that the user or the file state."""
    settings, names = key.trace.settings if key else {}, len(port_map.names("weights"))
    given: dict[str, Any] = {"inputs": key.features} if key else {}
    for kind, form in ("input", notation.input_format), ("weight", notation.weight_format):
        if stated := form or capture.settings.get(f"{kind}s") or settings.get(f"{kind}-format"):
            given[f"{kind}_format"] = stated
    found = options_of(capture, port_map, given)
    x, w = (Format.parse(found.get(f"{kind}_format", "Q32.0")) for kind in ("input", "weight"))
    design = Design(found["inputs"], x, w, rate=1, responses=key.units if key else 1)
    if key and "inputs" in port_map:
        task = Task.of_trace(key.trace, on_paper=True)
        ways: dict[str, Any] = {k: settings[k] for k in ("rounding", "overflow") if k in settings}
        rate = w.nearest(task.right.arithmetic.rate)
        design = replace(design, rate=rate, **ways, **vars(task.right.rule))
    elif names == design.features * design.responses > 1:  # so w0 is left out
        design = replace(design, no_bias=True)
    return fitted_to_our_ports(capture, design) if port_map.is_ours else design


Record = TraceRecord | Table | CaptureRecord
