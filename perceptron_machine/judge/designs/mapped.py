"""Driving a user's whole perceptron, as its port map (a TOML file of its ports' roles) says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.files import PathLike
from perceptron_model.formats import Array
from perceptron_model.samples import Samples

from ..ports.port_map import RESULTS, PortMap
from ..ports.reading import Look, PortReader
from ..ports.wiring import Wiring, offering_a_map
from ..user_rtl.pins import PinBench, PinStep
from ..user_rtl.toolchain import Toolchain
from .dut import Dut, Shown

CONTROLS = "clock", "reset", "start", "learn", "first", "last", "load", "taken"
TIMEOUT_CLOCKS, TIMEOUT_CLOCKS_PER_INPUT = 10_000, 100
STARTER = {
    "clock": "",
    "reset": "! marks active low",
    "inputs": "a list with one for each input, or one packed bus",
    "target": "1 for the positive class",
    "start": "high for one clock with each sample",
    "done": "or clocks = N, until the weights are corrected",
    "weights": 'a list, bias first, of ports or of signals inside such as "core.w1"',
    **dict.fromkeys(RESULTS, ""),
}
"""The keys of a map to start from, each with a comment."""


class MappedDesign(Dut):
    """A user's perceptron, driven through the ports that a TOML file, its port map, names.

    Use it inside `running`. docs/own-hardware.md says what each key of the map does. `notes` holds
    remarks on widths, which may explain a fault.
    """

    _bench: PinBench

    def __init__(self, design: Design, toolchain: Toolchain, port_map: PortMap) -> None:
        self._design, self.name, self.notes = design, toolchain.name, tuple[str, ...]()
        with offering_a_map(toolchain, STARTER):
            port_map.check_perceptron()
            for key in ("clock", "inputs") if "target" in port_map else ("inputs",):
                if key not in port_map:
                    raise port_map.error(f"the key {key} is missing.")
            if port_map.get("clocks") == 0:
                raise port_map.error("clocks = 0 is for a log. Name results in combinational.")
            self._wiring = Wiring(toolchain, port_map)
            self._map = port_map = self._wiring.map
            self._wire()
        self.loads, self.learns = "load" in port_map, "target" in port_map
        self.predicts = "learn" in port_map or not self.learns
        self.idles = "start" in port_map or "first" in port_map
        self.shows = frozenset(key for key in (*RESULTS, "weights") if key in port_map)
        self._clocks = port_map.get("clocks", 1)
        # A slow design gets fewer samples at a time, so that a batch is not taken for a hang.
        work = design.inputs + (self._clocks + port_map.gap) // 4 + (8 if "done" in port_map else 0)
        self.batch_size = max(1, 1_000 // work)

    def _wire(self) -> None:
        """Connect each input and output that the port map names to the testbench."""
        design, given, wiring = self._design, self._map, self._wiring
        self._ports = PortReader(given, design, (*RESULTS, "weights", "ready", "done"))
        self._pin = {key: wiring.pin(key) for key in CONTROLS}
        self._targets = given.get("target_values", (0, 1))
        self._pin["target"] = wiring.pin("target", self._targets)
        self._address = wiring.pin("load_address", (0, design.features))
        words = 1 if given.get("serial") else design.inputs
        self._inputs = wiring.pins("inputs", words, design.port_format)
        if "load" in given:
            words = 1 if "load_address" in given else self._ports.weight_count("load_data")
            self._load_data = wiring.pins("load_data", words, design.weight_format)
        self._until = {key: wiring.until(key, self._ports.signals) for key in ("ready", "done")}
        wiring.check_all_driven()

    @contextmanager
    def running(self, vcd: PathLike | None) -> Iterator[Self]:
        """Start the simulator, and keep it running for the length of a `with` block."""
        with self._wiring.open(self._pin["clock"], self._ports.signals, vcd) as self._bench:
            yield self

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
        row, load = weights[0].tolist(), self._pins(load=1)
        if "load_address" in self._map:
            for j in range(self._design.no_bias, len(row)):
                steps.append(PinStep(load | self._address.put(j) | self._load_data[0].put(row[j])))
        elif self.loads:
            # Pair them from the last, as a design without a bias may have no port for w0.
            words = zip(reversed(self._load_data), reversed(row), strict=False)
            steps.append(PinStep(load | sum(pin.put(w) for pin, w in words)))
        self._bench.run(steps)

    def read(self, *, sums: bool = False) -> Shown:
        if sums or "weights" not in self._map:
            return []
        (look,) = self._bench.run([PinStep(self._rest, 0, look=True)])
        count, form = self._ports.weight_count("weights"), self._design.weight_format
        self.notes = self._wiring.check_width(
            "weights", self._ports.values("weights", look), form, count
        )
        return self._ports.weights("weights", look)

    def present(self, samples: Samples, order: Array, *, learn: bool, idle: int = 0) -> list[Shown]:
        design = self._design
        rows = design.port_format.quantize(design.port_values(samples.x[order])).tolist()
        targets = samples.targets[order].tolist()
        plans = [self._steps(*sample, learn, idle) for sample in zip(rows, targets, strict=True)]
        self._rest = plans[-1][-1].pins
        timeout = TIMEOUT_CLOCKS + TIMEOUT_CLOCKS_PER_INPUT * self._design.inputs
        looks = self._bench.run((step for plan in plans for step in plan), timeout)

        each = sum(step.look for step in plans[0])  # the looks that one sample takes
        beats, seen = len(rows[0]) // len(self._inputs), []
        for n in range(len(looks) // each):
            self._ports.place = f"at sample {order[n] + 1}"
            seen.append(self._shown(looks[n * each + beats - 1 : (n + 1) * each]))
        if len(seen) < len(order):
            key = "ready" if len(looks) % each < beats else "done"
            raise CircuitError(
                f"The circuit hangs at sample {order[len(seen)] + 1}: {key} "
                f"({self._map.names(key)[0]}) did not come in {timeout:,} clocks."
            )
        return seen

    def _pins(self, **values: int) -> int:
        """Return one integer that holds the bits of all the design's control inputs.

        Keywords such as `reset=1` set some of them, and the others are inactive.
        """
        values |= {"target": self._targets[values.get("target", 0)], "taken": 1}
        return self._wiring.constants | sum(
            pin.put(values.get(k, 0)) for k, pin in self._pin.items()
        )

    def _steps(self, x: list[int], target: int, learn: bool, idle: int) -> list[PinStep]:
        """Return the testbench commands for one sample: offer it, wait for its results, and pause.

        The inputs go in all at once, or one at a time. The outputs are read before each such
        transfer, when the results are due, and after any pause.
        """
        lanes, pause, steps = len(self._inputs), self._map.gap + idle, []
        for first in range(0, len(x), lanes):
            data = sum(pin.put(xj) for pin, xj in zip(self._inputs, x[first:], strict=False))
            ends = {"first": first == 0, "last": first + lanes == len(x)}
            offer = self._pins(start=1, target=target, learn=learn, **ends) | data
            steps.append(PinStep(offer, 1, True, self._until["ready"]))
        hold = self._pins(target=target, learn=learn) | data
        if self._clocks > 1:
            steps.append(PinStep(hold, self._clocks - 1))
        steps.append(PinStep(hold, pause, True, self._until["done"]))
        return [*steps, PinStep(hold, 0, True)] if pause else steps

    def _shown(self, looks: Sequence[Look]) -> Shown:
        """Read one sample's outputs from the testbench's printouts of the signals.

        Those are from before its last inputs went in, from when its results were due, and from
        after any pause.
        """
        ports, (early, late) = self._ports, self._map.results
        (shown,) = ports.results(early, looks[0])
        shown |= ports.results(late, looks[1])[0]
        return [shown | ports.weights("weights", looks[-1])[0] if "weights" in self._map else shown]
