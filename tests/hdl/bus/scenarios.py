"""The scenarios that cocotb runs in the simulator. Every expected number is the bit-exact
model's.
"""

import os
import pickle
import random
from collections import Counter
from pathlib import Path

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiStreamFrame
from masters import AxiHost, WishboneHost

from perceptron_hdl.bus import registers as reg
from perceptron_hdl.bus.packets import Packets
from perceptron_hdl.bus.registers import BusCommand
from perceptron_hdl.latency import latencies
from perceptron_hdl.predictor import predictor_latencies
from perceptron_model.samples import Samples
from perceptron_model.training.models import FixedModel

MAP = pickle.loads(Path(os.environ["BUS_MAP"]).read_bytes())
DESIGN, PACKETS = MAP.design, Packets(MAP)
CLOCKS = (latencies if MAP.learns else predictor_latencies)(DESIGN)
CLASSES = max(2, DESIGN.responses)
SAMPLES = max(6, min(24, 1500 // CLOCKS.sample))
PERIOD_NS = 10
scenario = cocotb.test(timeout_time=2, timeout_unit="ms")


class Bench:
    """A host, and beside it the model, which is told all that the host asks of the circuit."""

    async def start(self, dut):
        self.rng, self.model = random.Random(repr(MAP)), FixedModel(DESIGN)
        dut.reset.value = 1
        Clock(dut.clk, PERIOD_NS, "ns", impl="gpi").start(start_high=False)
        await ClockCycles(dut.clk, 1)
        self.host = (WishboneHost if MAP.bus == "wishbone" else AxiHost)(dut, MAP, self.rng)
        await self.host.reset()
        self.forget()
        return self, self.host, self.rng

    def forget(self):
        self.model.load(np.broadcast_to(DESIGN.reset_weights or 0, DESIGN.shape))
        self.counts = Counter()

    def value(self, form):
        return self.rng.choice([form.low, form.high, *[self.rng.randint(form.low, form.high)] * 2])

    def sample(self, counts=True):
        """Make a sample. Return its CONTROL word, its inputs' bytes, its result's fields and
        scores.
        """
        rng, form = self.rng, DESIGN.input_format
        x, target = [self.value(form) for _ in range(DESIGN.inputs)], rng.randrange(CLASSES)
        learn = MAP.learns and rng.random() < 0.8
        control = (BusCommand.LEARN if learn else BusCommand.PREDICT) | target << reg.CLASS.low
        inputs = b"".join(v.to_bytes(PACKETS.slot, "little", signed=form.signed) for v in x)
        if not counts:
            return control, inputs, None, None
        row = Samples(form.real(np.array([x])), np.array([target]), tuple(map(str, range(CLASSES))))
        answers = self.model.present(row, np.array([0]), learn=learn)
        corrected, overflows = int(answers.corrected.sum()), int(answers.overflow.sum())
        self.counts.update(SAMPLES=1, CORRECTIONS=corrected, OVERFLOWS=overflows)
        fields = int(DESIGN.predictions(answers.scores)[0]) << reg.PREDICTION.low
        fields |= corrected << reg.CORRECTED.low | (overflows > 0) << reg.OVERFLOW.low
        return control, inputs, fields, answers.scores[0].tolist()

    def packet(self, control, inputs):
        """Return a sample's packet, with random values in the bytes that the circuit must
        ignore.
        """
        head = control.to_bytes(2, "little") + self.rng.randbytes(PACKETS.inputs_offset - 2)
        return head + inputs + self.rng.randbytes(PACKETS.sample_length - len(head + inputs))

    async def receive(self, fields, scores):
        words = b"".join(s.to_bytes(PACKETS.score_length, "little", signed=True) for s in scores)
        wanted = (fields.to_bytes(4, "little") + words).ljust(PACKETS.result_length, b"\0")
        frame = await self.host.sink.recv()
        assert bytes(frame.tdata) == wanted
        return frame.sim_time_start

    async def present(self, count):
        """Samples whose results are checked. In a stream, this gives the time of each."""
        host, samples = self.host, [self.sample() for _ in range(count)]
        if MAP.streams:
            for control, inputs, _, _ in samples:
                host.source.send_nowait(self.packet(control, inputs))
            return [await self.receive(fields, scores) for _, _, fields, scores in samples]
        for control, inputs, fields, scores in samples:
            await host.write("INPUTS", int.from_bytes(inputs, "little"))
            assert await host.command(control) == fields | reg.HAS_RESULT.mask
            unit = self.rng.randrange(DESIGN.responses)
            status = await host.command(BusCommand.READ_SCORE, unit)
            assert status == fields | reg.HAS_RESULT.mask | reg.HAS_VALUE.mask
            assert await host.read("VALUE", signed=True) == scores[unit]

    def places(self, most):
        every = list(np.ndindex(DESIGN.shape)) * MAP.learns
        return every if len(every) <= most else [*self.rng.sample(every, most - 1), every[-1]]

    async def load(self, most):
        for unit, index in self.places(most):
            weights, sums = self.model.read(), self.model.read(sums=True)
            weights[unit, index] = value = self.value(DESIGN.weight_format)
            self.model.load(weights)
            self.model.load_sums(sums)
            await self.host.write("NEW_WEIGHT", value)
            await self.host.command(BusCommand.LOAD_WEIGHT, unit, index)

    async def check_state(self, most=4):
        for unit, index in self.places(most):
            for sums in (False, True)[: 1 + DESIGN.average]:
                command = BusCommand.READ_SUM if sums else BusCommand.READ_WEIGHT
                assert await self.host.command(command, unit, index) & reg.HAS_VALUE.mask
                value = await self.host.read("VALUE", signed=True)
                assert value == self.model.read(sums=sums)[unit, index]
        for name in MAP.registers.keys() & {"SAMPLES", "CORRECTIONS", "OVERFLOWS"}:
            assert await self.host.read(name) == self.counts[name]


@scenario
async def results_are_the_models(dut):
    bench, host, _ = await Bench().start(dut)
    assert await host.read("IDENTITY") == reg.IDENTITY
    assert await host.read("DESIGN") == MAP.design_hash
    if not MAP.streams:  # inputs that were never written are no X
        assert await host.command(BusCommand.PREDICT) & reg.HAS_RESULT.mask
        bench.counts["SAMPLES"] += 1
    await bench.present(SAMPLES // 2)
    await bench.load(8)
    await bench.present(SAMPLES // 2)
    await bench.check_state(12)
    assert await host.take_events() == {"RESULT", *["OVERFLOWED"] * bench.counts["OVERFLOWS"]}
    await host.command(BusCommand.CLEAR_COUNTS)
    bench.counts.clear()
    await bench.check_state(1)
    assert await host.command(BusCommand.RESET) == 0
    bench.forget()
    await bench.present(2)
    await bench.check_state()


@scenario
async def misuse_is_flagged_and_changes_nothing(dut):
    bench, host, _ = await Bench().start(dut)

    async def flags(*names):
        assert await host.wait() & reg.MISUSED.mask
        assert await host.take_misuses() == set(names)

    if "VALUE" in MAP.registers:
        await host.read("VALUE")
        await flags("EMPTY_READ")
    if not MAP.streams:
        assert not await host.command(BusCommand.READ_SCORE) & reg.HAS_VALUE.mask
        await flags("EMPTY_READ")
    await bench.present(2)

    last = MAP.registers.get("INPUTS") or MAP.registers["SAMPLES"]
    past_the_end = [offset for offset in [last.offset + 4 * last.words] if offset < MAP.size]
    for offset in [0x3C, host.offset("STATUS"), *past_the_end]:
        await host.writes([(offset, BusCommand.RESET, 4)])
        await flags("BAD_ADDRESS")
    for offset in (0x3C, host.offset("CONTROL")):
        assert await host.read_word(offset) == 0
        await flags("BAD_ADDRESS")
    await host.writes([(host.offset("CONTROL"), BusCommand.RESET, 3)])
    await flags("PARTIAL_WRITE")

    wrong = [(0,), (BusCommand.RESET + 16,), (BusCommand.LEARN, CLASSES)]
    wrong += [(BusCommand.READ_SCORE, DESIGN.responses), (BusCommand.LOAD_WEIGHT, DESIGN.responses)]
    wrong += [
        (BusCommand.READ_WEIGHT, 0, DESIGN.features + 1),
        (BusCommand.LOAD_WEIGHT, 0, 1 << 15),
    ]
    for command in wrong + [(command,) for command in BusCommand if command not in MAP.commands]:
        status = await host.command(*command)
        assert not status & reg.HAS_VALUE.mask
        assert not (command[0] == BusCommand.LEARN and status & reg.HAS_RESULT.mask)
        await flags("BAD_COMMAND")

    if not MAP.streams and CLOCKS.result >= 30:  # long enough that a second write finds it busy
        if MAP.bus != "wishbone":
            host.stall(False)
        for name in sorted(MAP.registers.keys() & {"CONTROL", "INPUTS", "NEW_WEIGHT"}):
            control, inputs, fields, _ = bench.sample()
            await host.write("INPUTS", int.from_bytes(inputs, "little"))
            second = host.offset(name), BusCommand.CLEAR_COUNTS, 4
            await host.writes([(host.offset("CONTROL"), control, 4), second])
            await flags("BUSY_WRITE")
            assert await host.wait() == fields | reg.HAS_RESULT.mask
        await bench.check_state()
        await host.writes(
            [(host.offset("CONTROL"), word, 4) for word in (control, BusCommand.RESET)]
        )
        assert await host.read("STATUS") == 0
        bench.forget()
    await bench.check_state()


@scenario
async def the_interrupt_is_masked_and_cleared(dut):
    bench, host, _ = await Bench().start(dut)
    await bench.present(1)
    for name, value, level in [
        ("IRQ_ENABLE", reg.BAD_ADDRESS.mask, 0),
        ("IRQ_ENABLE", reg.RESULT.mask, 1),
        ("EVENTS", ~reg.RESULT.mask, 1),
        ("EVENTS", reg.RESULT.mask, 0),
        ("IRQ_ENABLE", -1, 0),
        ("STATUS", 0, 1),
    ]:
        await host.write(name, value)
        assert dut.irq.value == level
    assert await host.read("IRQ_ENABLE") == sum(event.mask for event in MAP.events)


@scenario
async def nothing_hangs(dut):
    """Random accesses and packets, with resets at random clocks. Then all must work as before."""
    bench, host, rng = await Bench().start(dut)

    async def resets():
        for _ in range(6):
            await ClockCycles(dut.clk, rng.randint(2, 60))
            await host.reset()

    async def access():
        offset = rng.choice([host.offset("CONTROL"), rng.randrange(0, MAP.size, 4)])
        word = rng.choice([rng.getrandbits(32), *[rng.randrange(10) | rng.getrandbits(1) << 8] * 3])
        if MAP.streams and rng.random() < 0.3:
            packet = bench.packet(*bench.sample(counts=False)[:2])
            host.source.send_nowait(rng.choice([packet, packet, packet[:-1], packet * 2]))
        if rng.random() < 0.3:
            await host.read_word(offset)
        else:
            await host.writes([(offset, word, rng.choice([1, 4, 4, 4, 4]))])

    resetting = cocotb.start_soon(resets())
    while not resetting.done():
        await access()
    for _ in range(30):
        await access()
    await host.wait()
    if MAP.streams:
        await host.source.wait()
        host.stall(False)
        await ClockCycles(dut.clk, 3 * CLOCKS.sample + CLOCKS.reset + 10)
        host.sink.clear()
    await host.command(BusCommand.RESET)
    await host.take_events()
    bench.forget()
    await bench.present(3)
    await bench.check_state()


@cocotb.skipif(not MAP.streams)
@scenario
async def a_wrong_packet_is_dropped_and_the_next_is_right(dut):
    bench, host, _ = await Bench().start(dut)
    right, width = bench.packet(*bench.sample(counts=False)[:2]), PACKETS.sample_width
    lengths = {1, width, len(right) - width, len(right) - 1, len(right) + 1, len(right) + width}
    lengths |= {2 * len(right), width * reg.power_of_two(PACKETS.sample_transfers) + len(right)}
    wrong = [((right * 4)[:n], "BAD_LENGTH") for n in sorted(lengths - {0, len(right)})]
    wrong += [(AxiStreamFrame(right, tkeep=[0] + [1] * (len(right) - 1)), "BAD_LENGTH")]
    for head in ([BusCommand.RESET, 0], [BusCommand.LEARN, CLASSES]):
        wrong += [(bytes(head) + right[2:], "BAD_COMMAND")]
    for packet, flag in wrong:
        host.source.send_nowait(packet)
        await bench.present(1)
        assert await host.take_misuses() == {flag}
    await bench.check_state()


@cocotb.skipif(not MAP.streams)
@scenario
async def weights_are_read_while_results_are_not_taken(dut):
    bench, host, _ = await Bench().start(dut)
    host.sink.clear_pause_generator()
    host.sink.pause = True
    presenting = cocotb.start_soon(bench.present(6))
    await ClockCycles(dut.clk, CLOCKS.reset + 3 * CLOCKS.sample + 20)
    if MAP.learns:
        assert await host.command(BusCommand.READ_WEIGHT) & reg.HAS_VALUE.mask
    host.sink.pause = False
    await presenting


@cocotb.skipif(not MAP.streams)
@scenario
async def the_stream_has_the_cores_full_rate(dut):
    bench, host, _ = await Bench().start(dut)
    host.stall(False)
    presenting = cocotb.start_soon(bench.present(SAMPLES))
    beats = 0
    while beats < SAMPLES * DESIGN.beats:
        await RisingEdge(dut.clk)
        assert dut.sample_valid.value or not (beats and dut.sample_ready.value), "the core waits"
        beats += bool(dut.sample_valid.value and dut.sample_ready.value)
    steps = cocotb.utils.get_sim_steps(PERIOD_NS, "ns")
    between = np.diff(await presenting) / steps
    cocotb.log.info(f"{between.mean():g} clocks a sample; the core alone takes {CLOCKS.sample}")
    assert between.mean() <= CLOCKS.sample
