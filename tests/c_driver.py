"""Compiles an export's C and calls it from Python, on its twin or on the Verilog under Icarus."""

import ctypes
import re
import subprocess
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_int64, c_uint32, c_void_p

from perceptron_sim import tools
from support import ROOT

STRICT = "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Werror"
READ = CFUNCTYPE(c_uint32, c_void_p, c_uint32)
WRITE = CFUNCTYPE(None, c_void_p, c_uint32, c_uint32)
NO_ANSWER, WRONG_DESIGN, BAD_ARGUMENT, UNSUPPORTED, NO_RESULT, TOO_WIDE = range(-1, -7, -1)


class Bus(ctypes.Structure):
    """The driver's `perceptron_bus`, whose two functions may be written in C or in Python."""

    _fields_ = ("read", READ), ("write", WRITE), ("context", c_void_p)

    @staticmethod
    def of(read, write):
        return Bus(READ(lambda _, *more: read(*more)), WRITE(lambda _, *more: write(*more)))

    def get(self, offset):
        return self.read(self.context, offset)

    def set(self, offset, value):
        self.write(self.context, offset, value)


class Library:
    """A shared library of all an export's C. It reports undefined behaviour on standard error."""

    def __init__(self, folder, name="perceptron"):
        self.name, self.header = name, (folder / f"{name}.h").read_text()
        sources = [path.name for path in folder.glob(f"{name}*.c")]
        build = ["-shared", "-fPIC", "-fsanitize=undefined", "-o", f"{name}.so"]
        tools.run("cc", ["-std=c99", *STRICT, *build, *sources], folder)
        self.c = ctypes.CDLL(str(folder / f"{name}.so"))
        unsigned, bits = re.search(rf"typedef (u?)int(\d+)_t {name}_input", self.header).groups()
        self.input = getattr(ctypes, f"c_{unsigned}int{bits}")

    def __getitem__(self, function):
        return getattr(self.c, f"{self.name}_{function}")

    def constant(self, name):
        return int(
            re.search(rf"#define {self.name.upper()}_{name} (\w+?)[uL]?\b", self.header)[1], 0
        )

    def twin(self):
        self["twin_start"].restype = Bus
        state = (c_int64 * 100_000)()
        bus = self["twin_start"](state)
        bus.state, bus.irq = state, lambda: self["twin_irq"](state)
        return bus


class Driver:
    """The driver's functions on one bus, with Python's lists and numbers."""

    def __init__(self, library, bus):
        self.library, self.bus = library, bus

    def __call__(self, function, *arguments):
        return self.library[function](POINTER(Bus)(self.bus), *arguments)

    def inputs(self, x):
        return (self.library.input * len(x))(*map(int, x))

    def learn(self, x, target):
        return self("learn", self.inputs(x), int(target))

    def predict(self, x):
        return self("predict", self.inputs(x))

    def read(self, what, *place):
        value = c_int64()
        status = self(f"read_{what}", *map(int, place), ctypes.byref(value))
        if status == TOO_WIDE:
            words = (c_uint32 * self.library.constant("VALUE_WORDS"))()
            assert self("read_value", words) == 0
            whole = int.from_bytes(bytes(words), "little", signed=True)
            assert not -(2**63) <= whole < 2**63
            return whole
        assert status == 0
        return value.value

    def load(self, weights):
        return self("load_weights", (c_int64 * len(weights))(*map(int, weights)))

    def counts(self):
        counts = (c_uint32 * 3)()
        assert self("read_counts", counts) == 0
        return list(counts)


@contextmanager
def verilog_bus(folder, bus="wishbone", *, top=None, files=(), origin=0):
    """Yield a `Bus` to the export's Verilog, behind tests/bus_master.v. `send` takes a packet."""
    module = f"perceptron_{bus.replace('-', '_')}"
    defines = [f"-DTOP={top or module}", f"-D{bus.replace('-', '_').upper()}"]
    if bus == "axi-stream":
        high = re.findall(r"\[(\d+):0\] +s_axis_tkeep", (folder / f"{module}.v").read_text())[-1]
        defines.append(f"-DBYTES={int(high) + 1}")
    sources = [str(ROOT / "tests" / "bus_master.v"), *(files or ("perceptron.v", f"{module}.v"))]
    tools.run("iverilog", ["-o", "master", "-s", "master", *defines, *sources], folder)
    quiet = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with tools.started("vvp", ["-n", "master"], folder, **quiet) as vvp:

        def ask(action, place, value=0):
            print(f"{action} {place:x} {value:x}", file=vvp.stdin, flush=True)
            answer, level = vvp.stdout.readline().split()
            hardware.irq = lambda: int(level)
            return int(answer, 16)

        def send(packet):
            return ask(2, len(packet), int.from_bytes(packet, "little"))

        hardware = Bus.of(
            lambda at: ask(0, origin + at), lambda at, word: ask(1, origin + at, word)
        )
        hardware.send = send
        yield hardware
