"""The monitor, which follows a design's signals from clock to clock and gives its observed steps.

A port map says which signals those are. Our own ports are one such map, `OUR_PORTS`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.formats import Format

from ..ports.port_map import RESULTS, PortMap
from ..ports.reading import Look, PortReader
from ..slips.method import Row, labels
from ..steps import ObservedStep, Place, loads, readings
from ..verdict import FLAG, unknown_bits
from .capture import Capture

OUR_PORTS: dict[str, Any] = {
    "reset": "reset",
    "start": "sample_valid",
    "ready": "sample_ready",
    "inputs": "sample_data",
    "target": "sample_target",
    "learn": "sample_learn",
    "done": "result_valid",
    "taken": "result_ready",
    **{key: f"result_{key}" for key in RESULTS},
    "load": ["weight_valid", "weight_ready", "weight_write"],
    "load_address": "weight_address",
    "load_data": "weight_data",
    "read": ["weight_valid", "weight_ready", "!weight_write"],
    "read_done": "weight_done",
    "read_data": "weight_value",
}
"""The map of our own ports. It alone has the keys for reading a weight, and `registers`."""
WATCHED = *OUR_PORTS, "first", "last", "weights", "registers"
MOST_WAITING = 10_000


@dataclass
class _Request:
    """A sample, a load or a read. Its `steps` are handed on once it is no longer open.

    A sample's results or weights may come from the clock `due` on. `results` are those last seen.
    A read is of the value `field`.
    """

    steps: list[ObservedStep]
    is_open: bool = False
    due: int = 0
    results: list[dict[str, Any]] | None = None
    field: str = ""


class Monitor:
    """Turns the signals of a capture into observed steps, in the order that the design took them.

    A reset leaves the weights `start`. Unless those `are_stated` by the user, the weights that the
    first sample meets are taken as they are, if they were set up or if no reset was seen.
    """

    def __init__(
        self,
        capture: Capture,
        given: PortMap,
        design: Design,
        start: Sequence[Row],
        are_stated: bool,
    ) -> None:
        self._capture, self._map, self._design = capture, given, design
        self._start, self._are_stated = start, are_stated
        self._unknown = [[None] * len(row) for row in start]
        self._ports = PortReader(given, design, WATCHED)
        self._early, self._late = given.results
        self._clocks, self._gap, self._is_ours = given.get("clocks", 1), given.gap, given.is_ours
        self._lanes = 1 if given.get("serial") else design.inputs
        if given.is_ours:
            self._lanes = (capture.need("sample_data").bits or 0) // design.port_format.bits
        self._waiting = deque[_Request]()
        self._previous: tuple[Place, Look] = Place("its start"), ()
        self._begin(after_reset=False)

    def _begin(self, *, after_reset: bool) -> None:
        """Forget all that was under way."""
        self._scoring, self._reading = deque[_Request](), deque[_Request]()
        self._correcting: _Request | None = None
        self._beats: list[tuple[Look, list[Any]]] = []
        self._weights: list[dict[str, Any]] = []  # as they were last seen
        self._has_begun, self._is_set_up = False, not after_reset
        self._startup = self._map.get("startup", 0) if after_reset else 0
        # In mid-run, our handshakes do not show which result or beat belongs to which sample.
        self._is_in_step = after_reset or "read" not in self._map

    def steps(self) -> Iterator[ObservedStep]:
        """Yield the observed steps. A broken handshake raises `CircuitError`, after them."""
        ports, clock = self._ports, next(iter(self._map.signals("clock")), None)
        only_predicts = "inputs" in self._map and "target" not in self._map
        unknown = self._start if only_predicts else self._unknown
        if not self._is_in_step:
            yield from loads(Place("its start"), unknown, is_reset=False)
        try:
            for place, look in self._capture.clocks(ports.signals, clock):
                if look and not ports.is_high("reset", look):
                    self._follow(place, look)
                    yield from self._hand_on(is_all=False)
                else:
                    yield from self._hand_on(is_all=True)
                    yield from loads(place, self._start if look else unknown, is_reset=bool(look))
                    self._begin(after_reset=bool(look))
        except CircuitError:
            yield from self._hand_on(is_all=True)
            raise

    def _hand_on(self, *, is_all: bool) -> Iterator[ObservedStep]:
        """Yield the steps of the requests in order: up to one that is still open, or else all.

        From a sample that was never answered on, the weights are not known.
        """
        while self._waiting and (is_all or not self._waiting[0].is_open):
            request = self._waiting.popleft()
            if request.is_open and request.due and request.results is None and not self._early:
                yield from loads(request.steps[-1].place, self._unknown, is_reset=False)
            yield from request.steps
        if len(self._waiting) > MOST_WAITING:
            since = self._waiting[0].steps[0].place.text
            raise CircuitError(f"The circuit never answers what it was asked at {since}.")

    def _follow(self, place: Place, look: Look) -> None:
        """Take in one clock."""
        ports = self._ports
        if not self._is_in_step:  # a request for a weight is served only between samples
            self._is_in_step = ports.is_high("read", look) and not ports.is_high("done", look)
            if not self._is_in_step:
                return
        ports.place, self._startup = f"at {place.text}", self._startup - 1
        has_result, is_offered = self._collect(place, look), self._is_offered(look)
        # A sample's own weights are read with its results, which in a log are in its own row.
        if self._is_ours or not (has_result or (is_offered and self._clocks == 0)):
            self._watch_weights(place, look)
        self._follow_weight_port(place, look)
        if is_offered:
            self._take_beat(place, look)
        if self._clocks == 0:  # a result may come in the very clock of its sample
            has_result = has_result or self._collect(place, look)
        if self._is_ours and self._has_begun and not has_result and ports.is_high("done", look):
            raise CircuitError(f"The circuit gives a result for no sample {ports.place}.")
        self._previous = place, look

    def _is_offered(self, look: Look) -> bool:
        """Return whether the design takes a sample, or one of its beats, at this clock."""
        ports, strict = self._ports, self._has_begun
        if "inputs" not in self._map or self._startup >= 0:
            return False
        if "start" not in self._map:
            return not (self._scoring or self._correcting or ports.is_high("load", look))
        return all(ports.is_high(key, look, True, strict) for key in ("start", "ready"))

    def _take_beat(self, place: Place, look: Look) -> None:
        """Take some inputs and, once they are all there, their sample."""
        ports, design = self._ports, self._design
        if ports.is_high("first", look):
            self._beats = []
        elif "first" in self._map and not self._beats:
            return
        count = -(-design.inputs // self._lanes)
        beat = look, ports.words("inputs", look, design.port_format, self._lanes)
        self._beats = beats = [*self._beats, beat][-count:]
        if not ports.is_high("last", look, default=len(beats) == count):
            return
        x, self._beats = [word for _, words in beats for word in words][: design.inputs], []
        asked = beats[0][0] if self._is_ours else look
        learn = "target" in self._map and ports.is_high("learn", asked, True, self._has_begun)
        target = ports.class_in("target", asked) if learn else 0
        unknown = [bits for bits in (*x, target) if isinstance(bits, str)]
        if unknown and self._has_begun:
            raise CircuitError(unknown_bits("The sample", unknown[0], ports.place))
        if not unknown and len(beats) == count:
            self._take_sample(place, look, list(map(round, x)), target, learn)

    def _take_sample(self, place: Place, look: Look, x: Row, target: int, learn: bool) -> None:
        design, steps = self._design, []
        if design.scaling:
            unscaled = design.port_format.real(np.array(x))
            x = design.raw_inputs(design.scaling.apply(unscaled)).tolist()
        if design.plugboard:
            x = design.plugboard.respond(design.input_format.real(np.array([x])))[0].tolist()
        if not self._has_begun and "weights" in self._map and self._clocks:
            if self._is_set_up and not self._are_stated:
                unknown = [0 if design.no_bias else None] + [None] * design.features
                steps = loads(place, [unknown], is_reset=False)
            steps += readings(place, self._ports.weights("weights", look))
        early, self._has_begun = self._ports.results(self._early, look), True
        for unit, y in enumerate(labels(target, design.responses)):
            steps.append(ObservedStep(place, early[unit], x, y if learn else None, learn, unit))
        self._scoring.append(_Request(steps, True, due=(place.clock or 0) + self._clocks))
        self._waiting.append(self._scoring[-1])

    def _collect(self, place: Place, look: Look) -> bool:
        """Note the results and weights that are due. Return whether there was a result."""
        ports, clock = self._ports, place.clock or 0
        is_due = self._scoring and self._scoring[0].due <= clock
        has_result = bool(is_due) and ports.is_high("done", look, True, strict=True)
        if has_result:
            if self._correcting:  # this sample's correction may be in the weights already
                self._finish(self._correcting, *self._previous)
            request, results = self._scoring[0], ports.results(self._late, look)
            if results != request.results:  # they must also stay right while they wait
                request.steps, request.results = request.steps + readings(place, results), results
            if ports.is_high("taken", look, default=True):
                self._correcting, request.due = self._scoring.popleft(), clock + self._gap
        if self._correcting and self._correcting.due <= clock:
            self._finish(self._correcting, place, look)
        return has_result

    def _finish(self, request: _Request, place: Place, look: Look) -> None:
        """Add the corrected weights to a sample whose results have come, and close it."""
        if "weights" in self._map:
            self._weights = self._ports.weights("weights", look)
            request.steps += readings(place, self._weights)
        request.is_open, self._correcting = False, None

    def _watch_weights(self, place: Place, look: Look) -> None:
        """Show the weights if they have changed while no sample is being learned."""
        ports, key = self._ports, "registers" if self._is_ours else "weights"
        if key not in self._map or self._correcting:
            return
        if self._scoring and self._scoring[-1].results is None:
            return
        if "inputs" not in self._map and not all(
            ports.is_high(k, look, True) for k in ("start", "done")
        ):
            return  # the weights alone are shown, and this is not a row that is marked
        before, self._weights = self._weights, ports.weights(key, look)
        changed = self._weights if self._weights != before else []
        if self._is_ours:  # in a waveform of ours, each may only follow the weight port's reads
            pairs = zip(changed, before, strict=False)
            changed = [dict(new.items() - old.items()) for new, old in pairs]
        elif "inputs" in self._map and not self._has_begun:
            self._is_set_up, changed = self._is_set_up or bool(changed and before), []
        if changed:
            self._waiting.append(_Request(readings(place, changed)))

    def _follow_weight_port(self, place: Place, look: Look) -> None:
        """Follow the loads and the reads of the weights."""
        ports, design = self._ports, self._design
        if self._reading and ports.is_high("read_done", look, strict=True):
            read = self._reading.popleft()
            (value,) = ports.words("read_data", look, Format(design.value_bits, 0))
            step = read.steps[0]._replace(place=place, signal=self._map.get("read_data"))
            read.steps, read.is_open = (
                [step._replace(shown={read.field: value})] if read.field else [],
                False,
            )
        is_read = ports.is_high("read", look)
        if not is_read and not ports.is_high("load", look):
            return
        unit, field = self._address(look) if "load_address" in self._map else (0, "")
        step = ObservedStep(place, {}, unit=unit, is_sample=False)
        if is_read:
            self._reading.append(_Request([step], True, field=field))
            self._waiting.append(self._reading[-1])
            return
        if "load_address" not in self._map:
            words = ports.weights("load_data", look)[0]
        else:
            (word,) = ports.words("load_data", look, design.weight_format)
            words = {field: word} if field.startswith("w") else {}
        loaded = {int(f[1:]): None if isinstance(w, str) else w for f, w in words.items()}
        self._waiting.append(_Request([step._replace(loaded=loaded)]))

    def _address(self, look: Look) -> tuple[int, str]:
        """Return the perceptron and the field that an address picks. Past the last, that is ""."""
        design, (address,) = self._design, self._ports.words("load_address", look, FLAG)
        if isinstance(address, str):
            raise CircuitError(unknown_bits("The address", address, self._ports.place))
        high, j = divmod(address, 1 << design.index_bits)
        unit, is_sum = divmod(high, 1 + design.average)
        if unit < design.responses and design.no_bias <= j <= design.features:
            return unit, f"sum of w{j}" if is_sum else f"w{j}"
        return 0, ""
