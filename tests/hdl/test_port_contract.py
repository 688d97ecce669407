"""Checks the port contract and the stated latencies, at the ports of every core and layer."""

from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from circuits import CORES, on, write
from perceptron_hdl.cores.pipelined_queue import queue_depth
from perceptron_hdl.latency import Latencies, latencies
from perceptron_hdl.ports import port_list
from perceptron_machine import Design, Format, Samples
from perceptron_model.formats import to_signed
from perceptron_model.mark1.plugboard import LIGHT, Plugboard
from perceptron_model.training.models import FixedModel
from perceptron_sim import tools
from perceptron_sim.engines.myhdl_engine import myhdl_circuit
from perceptron_sim.ports.beats import beats
from perceptron_sim.sources import machine_source
from perceptron_sim.templates import verilog_range, vhdl_type

TIMEOUT_CLOCKS = 1000
PLUGBOARD = Plugboard(1, 3, 1, ((1, 2, 3), (2, -3, 1)))
SIX_UNITS = Plugboard(1, 3, 1, (*PLUGBOARD.units, (1,), (3, 2), (-1, 3, 3), (2,)))
PATTERNS = Plugboard(1, 6, 1, ((1, -2, 3), (2, 1), (2, -3, 4), (3, 2)))
LAYERS = {
    "bare": {},
    "classes": {"responses": 3},
    "average": {"average": True},
    "start": {"reset_weights": ((1, -2, 3),)},
    "association": {"inputs": 3, "input_format": LIGHT, "plugboard": PLUGBOARD},
    "all": {
        "inputs": 3,
        "input_format": LIGHT,
        "plugboard": PLUGBOARD,
        "responses": 3,
        "average": True,
        "reset_weights": ((1, -2, 3), (0, 1, -1), (-1, 2, 2)),
    },
}


def designs():
    """List the designs to test. Each has an address past its last weight, or past its
    last class.
    """
    plain = Design(2, Format(2, 0), Format(4, 0), 1)
    found = {}
    for core in CORES:
        for name, layers in LAYERS.items():
            if core in ("parallel", "pipelined"):  # they cannot follow association units
                if name == "association":
                    continue
                layers = {k: v for k, v in layers.items() if k not in LAYERS["association"]}
            found[f"{core}-{name}"] = replace(plain, core=core, **layers)
    found["folded-lanes"] = replace(plain, inputs=5, core="folded", lanes=2, average=True)
    sparse = replace(found["folded-association"], responses=3)
    found["sparse-groups"] = replace(sparse, plugboard=SIX_UNITS, taps=9)
    found["sparse-single-port"] = replace(sparse, memory="single-port")
    found["sparse-single-port-all"] = replace(found["folded-all"], memory="single-port", taps=6)
    found["sparse-window"] = replace(sparse, inputs=6, plugboard=PATTERNS, taps=6, responses=1)
    found["sparse-window-all"] = replace(found["sparse-window"], responses=3, memory="single-port")
    return found


DESIGNS = designs()
every_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


class Master:
    """A driver of the ports, one transfer at a time. `log` has every port's word on every clock."""

    def __init__(self, design, circuit):
        self.design, self.circuit, self.log = design, circuit, []
        self.model = FixedModel(design)
        self.model.load(np.broadcast_to(design.reset_weights or 0, design.shape))
        self.names = [port.name for port in port_list(design) if port.name != "clk"]
        self.set(reset=1)
        self.tick()
        self.set(reset=0)

    def set(self, **words):
        for port, word in words.items():
            self.circuit[port] = int(word)

    def tick(self):
        self.circuit.settle()
        self.log.append(SimpleNamespace(**{name: self.circuit[name] for name in self.names}))
        self.circuit.clock()

    def until(self, port):
        """Runs through the next clock in which the port is high, and returns its number."""
        for _ in range(TIMEOUT_CLOCKS):
            self.tick()
            if getattr(self.log[-1], port):
                return len(self.log) - 1
        pytest.fail(f"{port} stays low")

    def send(self, x, target, learn=True):
        """Send a sample. Return the clock of its first beat, and the model's answer."""
        self.set(sample_valid=1, sample_target=target, sample_learn=learn)
        clocks = []
        for word in beats(self.design, x):
            self.set(sample_data=word)
            clocks.append(self.until("sample_ready"))
        self.set(sample_valid=0)
        classes = tuple(map(str, range(max(2, self.design.responses))))
        samples = Samples(np.array([x]), np.array([target]), classes)
        return clocks[0], self.model.present(samples, np.arange(1), learn=learn)

    def take_result(self):
        self.set(result_ready=1)
        clock = self.until("result_valid")
        self.set(result_ready=0)
        return clock

    def request(self, address, data=None):
        """Request a load of `data`, or else a read. Return the clock in which it is taken."""
        self.set(weight_valid=1, weight_write=data is not None, weight_address=address)
        self.set(weight_data=(data or 0) % (1 << self.design.weight_format.bits))
        clock = self.until("weight_ready")
        self.set(weight_valid=0)
        return clock

    def read(self, address):
        self.request(address)
        return to_signed(self.log[self.until("weight_done")].weight_value, self.design.value_bits)

    def assert_reads_as_the_model(self):
        for sums in {False, self.design.average}:
            found = [self.read(address) for address in self.design.addresses(sums=sums)]
            assert found == self.model.read(sums=sums).ravel().tolist()

    def assert_result_is(self, clock, wanted):
        bits, seen = self.design.score_format.bits, self.log[clock].result_score
        scores = [seen >> k * bits & (1 << bits) - 1 for k in range(self.design.responses)]
        assert [to_signed(score, bits) for score in scores] == wanted.scores[0].tolist()


@contextmanager
def mastering(design):
    with myhdl_circuit(design) as circuit:
        yield Master(design, circuit)


def points(design, count):
    """Return the same inputs with each class in turn, so that corrections never stop."""
    return [([1] * design.inputs, (n + 1) % max(2, design.responses)) for n in range(count)]


@every_design
def test_requests_are_served_while_a_result_waits(design):
    with mastering(design) as master:
        clocks = latencies(design)  # a core that replays has a queue for results, which is filled
        *first, second = points(design, 1 + (queue_depth(clocks.result) if clocks.replay else 1))
        waiting_results = [master.send(*point)[1] for point in first]
        offered = master.until("result_valid")
        # Nor may the next sample get in ahead of them, and then wait for that result.
        master.set(sample_valid=1, sample_target=second[1])
        master.set(sample_data=beats(design, second[0])[0])
        for _ in range(5):
            master.tick()
        master.assert_reads_as_the_model()
        master.request(design.address(0, 1), -5)
        weights, sums = master.model.read(), master.model.read(sums=True)
        weights[0, 1] = -5
        master.model.load(weights)
        master.model.load_sums(sums)
        master.assert_reads_as_the_model()

        waiting = master.log[offered:]
        payloads = {tuple(v for k, v in vars(c).items() if "result" in k) for c in waiting}
        assert len(payloads) == 1 and not any(clock.sample_ready for clock in waiting)
        master.set(sample_valid=0)
        for wanted in waiting_results:
            master.assert_result_is(master.take_result(), wanted)
        _, wanted = master.send(*second)
        master.assert_result_is(master.take_result(), wanted)
        master.assert_reads_as_the_model()


@every_design
def test_past_the_last_weight_a_read_answers_zero_and_a_load_does_nothing(design):
    real = {*design.addresses(), *design.addresses(sums=design.average)}
    past = sorted(set(range(1 << design.address_bits)) - real)
    assert past
    with mastering(design) as master:
        for address in design.addresses():
            master.request(address, 5)
        master.model.load(np.full(design.shape, 5))
        master.send(*points(design, 1)[0])
        master.take_result()
        for address in past:
            assert master.read(design.address(0, 1, sums=design.average)) != 0
            master.request(address, -3)
            assert master.read(address) == 0
        master.assert_reads_as_the_model()


@pytest.mark.parametrize("in_flight", range(1, 9))
def test_a_request_meets_all_samples_in_flight_and_none_that_is_offered_with_it(in_flight):
    design = DESIGNS["pipelined-bare"]
    with mastering(design) as master:
        wanted = [master.send(*point)[1] for point in points(design, in_flight)]
        master.set(sample_valid=1, sample_target=in_flight % 2 == 0, sample_learn=1)
        master.request(1)
        master.set(sample_valid=0)
        assert (
            master.log[master.until("weight_done")].weight_value == master.model.read()[0, 1] % 16
        )
        assert sum(seen.sample_valid and seen.sample_ready for seen in master.log) == in_flight
        for answer in wanted:
            master.assert_result_is(master.take_result(), answer)


def pace(master, count, learn):
    """Return the most clocks to a result and to the next sample, for samples offered back
    to back.
    """
    since = len(master.log)
    master.set(result_ready=1)
    starts = [master.send(*point, learn)[0] for point in points(master.design, count)]
    while sum(seen.result_valid for seen in master.log[since:]) < count:
        master.until("result_valid")
    results = [clock for clock, seen in enumerate(master.log) if seen.result_valid][-count:]
    return int(max(np.subtract(results, starts))), int(max(np.diff(starts)))


def measured(design):
    with mastering(design) as master:
        reset = master.until("sample_ready")
        result, sample = slowest = pace(master, 8, learn=True)
        if design.core == "pipelined" and not design.average:  # its samples overlap
            result, sample = pace(master, 20, learn=False)
        asked = master.request(1)
        read = master.until("weight_done") - asked
        loads = [master.request(address, 0) for address in (0, 1)]
    return Latencies(result, sample, read, loads[1] - loads[0], reset, slowest[1] - sample)


OTHER_SHAPES = {
    "serial-one-input": replace(DESIGNS["serial-start"], inputs=1, reset_weights=((1, 1),)),
    "serial-four-inputs": replace(DESIGNS["serial-average"], inputs=4, reset_weights=((1,) * 5,)),
    "serial-slow-units": replace(
        DESIGNS["serial-association"], plugboard=Plugboard(1, 3, 1, ((1, 2, 3) * 4,) * 3)
    ),
    "folded-taps": replace(DESIGNS["folded-association"], taps=3),
    "sparse-start": replace(DESIGNS["folded-association"], reset_weights=((-1, -1, -1),)),
    "sparse-slow-window": replace(
        DESIGNS["sparse-window"], plugboard=Plugboard(1, 6, 1, ((1,), (2,), (5,), (6,))), taps=2
    ),
}


@pytest.mark.parametrize("name", DESIGNS | OTHER_SHAPES)
def test_the_stated_latencies_are_those_at_the_ports(name):
    design = (DESIGNS | OTHER_SHAPES)[name]
    assert measured(design) == latencies(design)


def test_a_unit_that_is_off_costs_no_clock_of_its_own():
    board = Plugboard(1, 2, 1, ((1,),) * 24 + ((2,),) * 8)
    design = replace(DESIGNS["sparse-groups"], inputs=2, plugboard=board, taps=8)

    def clocks(master, picture):
        start, wanted = master.send(picture, 0, learn=False)
        end = master.take_result()
        master.assert_result_is(end, wanted)
        return end - start

    with mastering(design) as master:
        dark, few, lit = (clocks(master, picture) for picture in ([0, 0], [0, 1], [1, 1]))
    # A group of 8 takes eight clocks if lit. If dark it takes one, which the last shares with w0.
    assert (few - dark, lit - dark) == (8, 3 * 7 + 8)


def replay_in_icarus(folder, design, clocks, outputs):
    ports = port_list(design)
    lines = ["module replay;"]
    lines += [f"{'reg' if p.is_input else 'wire'} {verilog_range(p)}{p.name};" for p in ports]
    lines += [f"perceptron dut({', '.join(f'.{p.name}({p.name})' for p in ports)});"]
    lines += ["initial begin #1;"]
    show = f'$display("{" %b" * len(outputs)}", {", ".join(outputs)});'
    for inputs in clocks:
        lines += [f"{port.name} = {port.bits}'b{bits};" for port, bits in inputs.items()]
        lines += [f"clk = 0; #1 {show} clk = 1; #1;"]
    bench = "\n".join(["`timescale 1ns/1ps", *lines, "end endmodule"])
    files = write(folder, machine_source(design) | {"replay.v": bench})
    tools.run("iverilog", ["-o", "replay", *files], folder)
    return tools.run("vvp", ["replay"], folder).stdout


def replay_in_ghdl(folder, design, clocks, outputs):
    ports = port_list(design)
    lines = ["library ieee; use ieee.std_logic_1164.all, ieee.numeric_std.all, std.textio.all;"]
    lines += ["entity replay is end; architecture steps of replay is"]
    lines += [f"signal {port.name}: {vhdl_type(port)};" for port in ports]
    wiring = ", ".join(f"{port.name} => {port.name}" for port in ports)
    words = " & ' ' & ".join(f"to_string({name})" for name in outputs)
    lines += [f"begin dut: entity work.perceptron port map ({wiring});"]
    lines += ["process procedure tick is begin clk <= '0'; wait for 1 ns;"]
    lines += [f"write(output, {words} & LF); clk <= '1'; wait for 1 ns; end; begin"]
    for inputs in clocks:
        for port, bits in inputs.items():
            quote = "'" if port.is_bit else '"'
            lines += [f"{port.name} <= {quote}{bits}{quote};"]
        lines += ["tick;"]
    bench = "\n".join([*lines, "wait; end process; end;"])
    files = write(folder, machine_source(design, "vhdl") | {"replay.vhd": bench})
    tools.run("ghdl", ["-a", "--std=08", *files], folder)
    arguments = ["--elab-run", "--std=08", "replay", "--ieee-asserts=disable"]
    return tools.run("ghdl", arguments, folder).stdout


@pytest.mark.parametrize(
    ("engine", "name"),
    [
        on(engine, name, exhaustive=not name.endswith(("bare", "all")) or name == "pipelined-all")
        for engine in ("icarus", "ghdl")
        for name in DESIGNS
    ],
)
def test_the_target_of_a_prediction_may_be_unknown(engine, name, tmp_path):
    """A run in MyHDL is replayed with X for each such target, and must answer the same."""
    design = DESIGNS[name]
    with mastering(design) as master:
        for x, target in points(design, 2):  # from zero weights, the first score is a tie
            for learn in (False, True, False):
                _, wanted = master.send(x, target, learn)
                master.assert_result_is(master.take_result(), wanted)
        master.assert_reads_as_the_model()

    def bits(port, seen):
        unknown = port.name == "sample_target" and not seen.sample_learn
        return "X" * port.bits if unknown else f"{getattr(seen, port.name):0{port.bits}b}"

    inputs = [port for port in port_list(design) if port.is_input and port.name != "clk"]
    outputs = [port.name for port in port_list(design) if not port.is_input]
    clocks = [{port: bits(port, seen) for port in inputs} for seen in master.log]
    replay = replay_in_icarus if engine == "icarus" else replay_in_ghdl
    lines = replay(tmp_path, design, clocks, outputs).splitlines()
    assert len(lines) == len(clocks)
    for clock, (line, seen) in enumerate(zip(lines[1:], master.log[1:], strict=True), 1):
        for port, found in zip(outputs, line.split(), strict=True):
            idle = port.startswith("result") and port != "result_valid" and not seen.result_valid
            if not (idle or (port == "weight_value" and not seen.weight_done)):
                assert found == f"{getattr(seen, port):0{len(found)}b}", (clock, port)
