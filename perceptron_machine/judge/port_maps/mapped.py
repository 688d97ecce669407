"""Driving a user's whole perceptron, as its port map (a TOML file of its ports' roles) says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array
from perceptron_model.samples import Samples

from ..designs.dut import Dut, ObservedStep
from ..designs.verdict import Fault
from ..user_rtl.pins import PinBench, PinStep
from ..user_rtl.toolchain import Toolchain
from .port_map import PortMap
from .starter import offering_a_map
from .wiring import WatchedSignal, Wiring

RESULTS = "score", "prediction", "corrected", "overflow"
NEEDS = {
    "ready": "start",
    "first": "serial",
    "last": "serial",
    "load": "load_data",
    "load_data": "load",
    "load_address": "load",
    "reset_clocks": "reset",
    "prediction_values": "prediction",
}
"""Each of these keys of a port map makes sense only together with the key that it maps to."""
TIMEOUT_CLOCKS, TIMEOUT_CLOCKS_PER_INPUT = 10_000, 100


class MappedDesign(Dut):
    """A user's perceptron, driven through the ports that a TOML file, its port map, names.

    Use it inside `running`. docs/own-hardware.md says what each key of the map does.
    """

    _bench: PinBench

    def __init__(self, design: Design, toolchain: Toolchain, port_map: PortMap) -> None:
        self._design, self._map, self.name = design, port_map, toolchain.name
        self._wiring_notes: list[str] = []
        with offering_a_map(toolchain, design):
            self._check_map()
            self._wire(Wiring(toolchain, port_map))
        self.loads, self.predicts = "load" in port_map, "learn" in port_map
        self.idles = "start" in port_map or "first" in port_map
        shown = [key for key in (*RESULTS, "weights") if key in port_map]
        self.shows = frozenset("scores" if key == "score" else key for key in shown)
        self._clocks = port_map.get("clocks", 1)
        self._gap = port_map.get("gap", int(self.idles and "done" in port_map))
        # A slow design gets fewer samples at a time, so that a batch is not taken for a hang.
        work = design.inputs + (self._clocks + self._gap) // 4
        if "done" in port_map:
            work += 8
        self.batch_size = max(1, 1_000 // work)

    @staticmethod
    def check_design(design: Design) -> None:
        """Refuse what a port map cannot describe: over two classes, or a fixed first layer."""
        if design.responses > 1 or design.plugboard:
            raise InputError(
                "`ports` describes one perceptron, for two classes and without association "
                "units. Set one class against the rest with `positive`."
            )

    def _check_map(self) -> None:
        """Refuse a port map that omits a needed port, such as the clock, or names no output."""
        given = self._map
        for key in ("clock", "inputs", "target"):
            if key not in given:
                raise given.error(f"the key {key} is missing.")
        for key, needed in NEEDS.items():
            if key in given and not given.get(needed):
                raise given.error(f"{key} has no use without {needed}.")
        if not any(key in given for key in ("weights", "score", "prediction", "corrected")):
            raise given.error(
                "nothing can be judged. Give weights, score, prediction or corrected."
            )
        for key in given.names("combinational"):
            if key not in RESULTS or key not in given:
                raise given.error(f"combinational takes those of {', '.join(RESULTS)} that it has.")

    def _wire(self, wiring: Wiring) -> None:
        """Connect each input and output that the port map names to the testbench."""
        design, given, self._wiring = self._design, self._map, wiring
        controls = "clock", "reset", "start", "learn", "first", "last", "load"
        self._pin = {key: wiring.pin(key) for key in controls}
        self._targets = given.get("target_values", (0, 1))
        self._pin["target"] = wiring.pin("target", self._targets)
        self._pin["load_address"] = wiring.pin("load_address", (0, design.features))
        words = 1 if given.get("serial") else design.inputs
        self._inputs = wiring.pins("inputs", words, design.input_format)
        self._watch = {key: wiring.watch(key) for key in (*RESULTS, "ready", "done")}
        self._weights: list[WatchedSignal] = []
        if "weights" in given:
            self._weights = wiring.watches("weights", self._count("weights"))
        if "load" in given:
            words = 1 if "load_address" in given else self._count("load_data")
            self._load_data = wiring.pins("load_data", words, design.weight_format)
        wiring.check_all_driven()

    def _count(self, key: str) -> int:
        """Return how many weights the port map's entry `key`, such as "weights", must cover.

        Without a bias, w0 may be left out.
        """
        features = self._design.features
        has_w0 = not self._design.no_bias or len(self._map.names(key)) == features + 1
        return features + 1 if has_w0 else features

    @contextmanager
    def running(self, vcd: PathLike | None) -> Iterator[Self]:
        """Start the simulator, and keep it running for the length of a `with` block."""
        with self._wiring.open(self._pin["clock"], vcd) as self._bench:
            yield self

    def notes(self, fault: Fault | None) -> tuple[str, ...]:
        """Return hints on what in the port map, rather than the design, may have caused a fault."""
        if fault is None or fault.kind != "value":
            return ()
        notes = self._wiring_notes[:1]
        if fault.field in RESULTS and "combinational" not in self._map:
            notes.append(
                f"The {fault.field} was read after the sample's clocks. If it is not held in a "
                f'register, add combinational = ["{fault.field}"] to {self._map.source}.'
            )
        if fault.place == "when read after 0 samples" and not self.loads:
            notes.append("If the design is meant to start from other weights, give `init` them.")
        return tuple(notes)

    # What the checks call

    def load(self, weights: Array) -> None:
        """Reset the design, and load these weights if it has ports for loading them.

        If it has no reset input, the simulation is restarted instead.
        """
        self._rest, steps = self._pins(), []
        if "reset" in self._map:
            steps.append(PinStep(self._pins(reset=1), self._map.get("reset_clocks", 2)))
        else:
            self._bench.restart()
        steps.append(PinStep(self._rest, self._map.get("startup", int(self.idles))))
        row = weights[0].tolist()
        if "load_address" in self._map:
            for j in range(self._design.no_bias, len(row)):
                data = self._load_data[0].put(row[j])
                steps.append(PinStep(self._pins(load=1, load_address=j) | data))
        elif self.loads:
            # Pair them from the last, as a design without a bias may have no port for w0.
            words = zip(reversed(self._load_data), reversed(row), strict=False)
            steps.append(PinStep(self._pins(load=1) | sum(pin.put(w) for pin, w in words)))
        self._bench.run(steps)

    def read(self, *, sums: bool = False) -> list[list[int]] | None:
        if sums or not self._weights:
            return None
        (look,) = self._bench.run([PinStep(self._rest, 0, look=True)])
        form = self._design.weight_format
        notes = [self._wiring.check_width(watch, look, form) for watch in self._weights]
        self._wiring_notes = list(filter(None, notes))
        return self._weights_in(look, "")

    def present(
        self, samples: Samples, order: Array, *, learn: bool, idle: int = 0
    ) -> list[ObservedStep]:
        rows = self._design.input_format.quantize(samples.x[order]).tolist()
        targets = samples.targets[order].tolist()
        plans = [self._steps(*sample, learn, idle) for sample in zip(rows, targets, strict=True)]
        self._rest = plans[-1][-1].pins
        timeout = TIMEOUT_CLOCKS + TIMEOUT_CLOCKS_PER_INPUT * self._design.inputs
        looks = self._bench.run((step for plan in plans for step in plan), timeout)

        each = sum(step.look for step in plans[0])  # the looks that one sample takes
        beats = len(rows[0]) // len(self._inputs)
        seen = []
        for n in range(len(looks) // each):
            from_last_beat = looks[n * each + beats - 1 : (n + 1) * each]
            seen.append(self._seen(from_last_beat, f" at sample {order[n] + 1}"))
        if len(seen) < len(order):
            key = "ready" if len(looks) % each < beats else "done"
            raise CircuitError(
                f"The circuit hangs at sample {order[len(seen)] + 1}: {key} "
                f"({self._map.get(key)}) did not come in {timeout:,} clocks."
            )
        return seen

    # The ports

    def _pins(self, **values: int) -> int:
        """Return one integer that holds the bits of all the design's control inputs.

        Keywords such as `reset=1` set some of them, and the others are inactive.
        """
        values["target"] = self._targets[values.get("target", 0)]
        word = self._wiring.constants
        for key, pin in self._pin.items():
            if pin.bits and (key != "load_address" or key in values):
                word |= pin.put(values.get(key, 0))
        return word

    def _steps(self, x: list[int], target: int, learn: bool, idle: int) -> list[PinStep]:
        """Return the testbench commands for one sample: offer it, wait for its results, and pause.

        The inputs go in all at once, or one at a time. The outputs are read before each such
        transfer, when the results are due, and after any pause.
        """
        ready, done, lanes = self._watch["ready"], self._watch["done"], len(self._inputs)
        steps = []
        for first in range(0, len(x), lanes):
            data = sum(pin.put(xj) for pin, xj in zip(self._inputs, x[first:], strict=False))
            ends = {"first": first == 0, "last": first + lanes == len(x)}
            offer = self._pins(start=1, target=target, learn=learn, **ends) | data
            steps.append(PinStep(offer, 1, True, ready.until if ready else 0))
        hold = self._pins(target=target, learn=learn) | data
        if self._clocks > 1:
            steps.append(PinStep(hold, self._clocks - 1))
        steps.append(PinStep(hold, self._gap + idle, True, done.until if done else 0))
        if self._gap + idle:
            steps.append(PinStep(hold, 0, True))
        return steps

    def _seen(self, looks: Sequence[Sequence[str]], place: str) -> ObservedStep:
        """Read the design's outputs for one sample from the signal values that were printed.

        `looks` holds the testbench's printouts: from before the sample's last inputs went in, from
        when its results were due, and from after any idle clocks. `place` names the sample in error
        messages.
        """
        early = self._map.get("combinational", ())
        values: dict[str, int] = {}
        for key in RESULTS:
            if watch := self._watch[key]:
                look = looks[0 if key in early else 1]
                values[key] = watch.signed(look, place)
                if key == "prediction":
                    values[key] = self._class_of(values[key], watch.bits(look), watch.name, place)
        return ObservedStep(
            [values["score"]] if "score" in values else None,
            values.get("prediction"),
            [bool(values["corrected"])] if "corrected" in values else None,
            self._weights_in(looks[-1], place) if self._weights else None,
            [bool(values["overflow"])] if "overflow" in values else None,
        )

    def _class_of(self, word: int, bits: int, name: str, place: str) -> int:
        """Return the class, 0 or 1, that a value of the prediction port stands for."""
        known = self._map.get("prediction_values", (0, 1))
        for number, value in enumerate(known):
            if (word - value) % 2**bits == 0:
                return number
        raise CircuitError(
            f"{name} is {word}{place}, which is neither {known[0]} nor {known[1]}. If it uses "
            f"other values for the classes, give them as prediction_values in {self._map.source}."
        )

    def _weights_in(self, look: Sequence[str], place: str) -> list[list[int]]:
        """Read the weights from the values of the watched signals. A w0 that is left out is 0."""
        row = [watch.signed(look, place) for watch in self._weights]
        return [[0] * (self._design.features + 1 - len(row)) + row]
