"""Wraps cocotb's bus masters, with random stalls, in the few calls that firmware makes."""

import itertools
import logging

from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiStreamBus, AxiStreamSink, AxiStreamSource
from cocotbext.wishbone.driver import WBOp, WishboneMaster

from perceptron_hdl.bus.registers import BUSY, CLASS, INDEX, MISUSES

WISHBONE_NAMES = {name: name for name in ("cyc", "stb", "we", "adr", "ack")}
WISHBONE_NAMES |= {"datwr": "dat_w", "datrd": "dat_r"}
MOST_POLLS = 3000


def stalls(rng):
    """Yield whether to stall on each clock, in spells of no stalls, some, and many."""
    while True:
        share = rng.choice([0, 0.3, 0.7])
        yield from (rng.random() < share for _ in range(40))


class Host:
    """A processor on a bus. Each bus adds `writes`, back to back where it can, and `read_word`."""

    def __init__(self, dut, registers, rng):
        self.dut, self.map, self.rng = dut, registers, rng
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)

    def offset(self, name):
        return self.map.registers[name].offset

    async def reset(self):
        self.dut.reset.value = 1
        await ClockCycles(self.dut.clk, 1)
        self.dut.reset.value = 0
        await ClockCycles(self.dut.clk, 1)

    async def write(self, name, value):
        register = self.map.registers[name]
        words = [(register.offset + 4 * n, value >> 32 * n) for n in range(register.words)]
        self.rng.shuffle(words)
        await self.writes([(offset, word & 0xFFFFFFFF, 4) for offset, word in words])

    async def read(self, name, signed=False):
        register = self.map.registers[name]
        words = [await self.read_word(register.offset + 4 * n) for n in range(register.words)]
        data = b"".join(word.to_bytes(4, "little") for word in words)
        return int.from_bytes(data, "little", signed=signed)

    async def wait(self):
        for _ in range(MOST_POLLS):
            if not (status := await self.read("STATUS")) & BUSY.mask:
                return status
        raise AssertionError("BUSY never fell")

    async def command(self, command, number=0, index=0):
        await self.write("CONTROL", command | number << CLASS.low | index << INDEX.low)
        return await self.wait()

    async def take_events(self):
        events = await self.read("EVENTS")
        await self.write("EVENTS", events)
        return {event.name for event in self.map.events if events & event.mask}

    async def take_misuses(self):
        return await self.take_events() & {event.name for event in MISUSES}


class WishboneHost(Host):
    def __init__(self, dut, registers, rng):
        super().__init__(dut, registers, rng)
        self.master = WishboneMaster(dut, "wb", dut.clk, signals_dict=WISHBONE_NAMES)

    def _access(self, offset, word=None, size=4):
        idle = self.rng.choice([0, 0, 0, 1, 3])
        return WBOp(offset // 4, word, idle=idle, sel=(1 << size) - 1, acktimeout=4)

    async def writes(self, writes):
        await self.master.send_cycle([self._access(*write) for write in writes])

    async def read_word(self, offset):
        (answer,) = await self.master.send_cycle([self._access(offset)])
        return int(answer.datrd)


class AxiHost(Host):
    def __init__(self, dut, registers, rng):
        super().__init__(dut, registers, rng)
        self.master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.reset)
        writing, reading = self.master.write_if, self.master.read_if
        self.channels = [writing.aw_channel, writing.w_channel, writing.b_channel]
        self.channels += [reading.ar_channel, reading.r_channel]
        if registers.streams:
            ends = (AxiStreamBus.from_prefix(dut, prefix) for prefix in ("s_axis", "m_axis"))
            self.source = AxiStreamSource(next(ends), dut.clk, dut.reset)
            self.sink = AxiStreamSink(next(ends), dut.clk, dut.reset)
            self.channels += [self.source, self.sink]
        self.stall(True)

    def stall(self, randomly):
        for channel in self.channels:
            channel.set_pause_generator(stalls(self.rng) if randomly else itertools.repeat(False))

    async def writes(self, writes):
        events = [
            self.master.init_write(offset, word.to_bytes(4, "little")[:size])
            for offset, word, size in writes
        ]
        for event in events:
            await event.wait()

    async def read_word(self, offset):
        answer = await self.master.read(offset, 4)
        return answer and int.from_bytes(answer.data, "little")  # None if a reset cut it off
