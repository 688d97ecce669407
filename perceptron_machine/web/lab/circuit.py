"""The circuit on the `myhdl` engine, with its inner signals recorded at each half of a clock."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache

from perceptron_hdl.wires import Block, Wire
from perceptron_model.design import Design
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers
from perceptron_sim.engines.bench import ObservedSteps
from perceptron_sim.engines.myhdl_engine import MyHDLEngine, translated_circuit
from perceptron_sim.ports import steps

PORTS = "sample_valid", "sample_target", "result_valid", "result_corrected"
KEPT_CIRCUITS = 8


@dataclass(frozen=True)
class Probe:
    wire: Wire
    fraction_bits: int = 0


@dataclass
class Recording:
    """`ticks` has a row of signals for each half of a clock, the first half before the edge.

    `ends` says after how many ticks each sample was done with.
    """

    ticks: list[tuple[int, ...]] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)


class Recorder:
    """The ports of a simulation, which adds its ticks to `recording` while there is one."""

    def __init__(self, design: Design) -> None:
        self.circuit = circuit = translated_circuit(design)
        inner = _association_probes if design.plugboard else _core_probes
        self.signals = {name: Probe(circuit.ports[name]) for name in PORTS}
        self.signals |= inner(circuit.top, design)
        self.recording: Recording | None = None

    def __setitem__(self, port: str, word: int) -> None:
        self.circuit[port] = word

    def __getitem__(self, port: str) -> int:
        return self.circuit[port]

    def settle(self) -> None:
        self.circuit.settle()
        self._record()

    def clock(self) -> None:
        self.circuit.clock()
        self._record()

    def _record(self) -> None:
        if self.recording:
            wires = (probe.wire for probe in self.signals.values())
            self.recording.ticks.append(self.circuit.peek(wires))


def _inside(block: Block, function: str) -> Iterator[Block]:
    """Every block within this one that the function of this name made."""
    for sub in getattr(block, "subs", ()):
        if hasattr(sub, "func") and sub.func.__name__ == function:
            yield sub
        yield from _inside(sub, function)


def _core_probes(top: Block, design: Design) -> dict[str, Probe]:
    """The parallel core's datapath: for each weight its input, adder, register and product."""
    (core,), (scoring,) = _inside(top, "parallel_core"), _inside(top, "score_unit")
    of_input, of_weight = design.input_format.fraction_bits, design.weight_format.fraction_bits
    probes = {
        "score": Probe(core.symdict["score"], of_input + of_weight),
        "correct": Probe(core.symdict["correct"]),
    }
    for j, update in enumerate(_inside(core, "update_unit")):
        wires = update.symdict
        probes[f"x{j}"] = Probe(wires["x"], of_input)
        probes[f"w{j}"] = Probe(wires["weight"], of_weight)
        probes[f"step{j}"] = Probe(wires["step"], of_weight)
        probes[f"total{j}"] = Probe(wires["total"], of_weight)
        probes[f"overflow{j}"] = Probe(wires["overflow"])
        if wires["round_up"] is not False:
            probes[f"round_up{j}"] = Probe(wires["round_up"])
        if j:  # the bias has no multiplier
            probes[f"product{j}"] = Probe(scoring.symdict["terms"][j], of_input + of_weight)
    return probes


def _association_probes(top: Block, design: Design) -> dict[str, Probe]:
    """The port on which the association units answer, a few at a time."""
    answers, result = top.symdict["answers"], top.symdict["result"]
    return {
        "sample_ready": Probe(top.symdict["sample"].ready),
        "sample_data": Probe(top.symdict["sample"].data),
        "units_valid": Probe(answers.valid),
        "units_ready": Probe(answers.ready),
        "units_data": Probe(answers.data),
        "result_score": Probe(result.score, design.score_format.fraction_bits),
        "weight_done": Probe(top.symdict["weight"].done),
    }


class Watched(MyHDLEngine):
    """The `myhdl` engine, which also keeps a `recording` of its samples since the last load.

    After a correction it looks at the parallel core's registers, where that engine would spend
    four clocks on reading them. So the core is seen as it runs at full speed, a sample to a clock.
    """

    def __init__(self, design: Design) -> None:
        self._recorder = Recorder(design)
        super().__init__(design)
        self.batch_size = min(self.batch_size, 50)
        self.recording = Recording()

    def _simulate_unwatched(self) -> nullcontext[Recorder]:
        return nullcontext(self._recorder)

    @property
    def signals(self) -> dict[str, Probe]:
        return self._recorder.signals

    def load(self, weights: Array) -> None:
        super().load(weights)
        self.recording = Recording()

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        driver, x, weights = self._driver, self._inputs(samples), []
        driver.results.clear()
        self._recorder.recording = self.recording
        for index in order[: pass_length or None]:
            target = int(samples.targets[index])
            for step in steps.sample(self.design, x[index].tolist(), target, learn):
                driver.begin(step)
            if driver.await_result() and not self._omits:
                weights += self._weights()
            self.recording.ends.append(len(self.recording.ticks))
        self._recorder.recording = None
        driver.finish()
        return self._answers(ObservedSteps(driver.results, weights))

    def _weights(self) -> list[int]:
        if self.design.plugboard:  # they are in RAM
            return self._read(self.design.addresses())
        registers = (self.signals[f"w{j}"].wire for j in range(self.design.inputs + 1))
        return list(self._recorder.circuit.peek(registers))

    def unit_answers(self, first: int, end: int) -> list[tuple[int, int]]:
        """Each association unit's answer between these ticks, and the tick at which it came."""
        found = []
        for tick in range(first, end, 2):
            seen = dict(zip(self.signals, self.recording.ticks[tick], strict=True))
            if seen["units_valid"] and seen["units_ready"]:
                lanes = range(self.design.units_at_once)
                found += [(seen["units_data"] >> lane & 1, tick) for lane in lanes]
        return found


class Simulator:
    """Keeps the last few circuits running, since building one takes as long as a short run.

    One would not do: the formats that suit the dots change as a dot is dragged.
    """

    def __init__(self) -> None:
        self.circuit = lru_cache(KEPT_CIRCUITS)(Watched)

    def forget(self) -> None:
        self.circuit.cache_clear()
