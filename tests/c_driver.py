"""An export's C, compiled and called from Python, on its twin or on the Verilog under Icarus."""

import ctypes
import re
import subprocess
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_int64, c_uint32, c_void_p

from perceptron_sim import tools

STRICT = "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Werror"
READ = CFUNCTYPE(c_uint32, c_void_p, c_uint32)
WRITE = CFUNCTYPE(None, c_void_p, c_uint32, c_uint32)
VERILOG = "perceptron.v", "perceptron_wishbone.v"
NO_ANSWER, WRONG_DESIGN, BAD_ARGUMENT, UNSUPPORTED, NO_RESULT, TOO_WIDE = range(-1, -7, -1)

# Takes "we address value" from standard input, and answers with the word read and `irq`.
MASTER = """
module master;
    reg clk = 0, reset = 1, stb = 0, we = 0;
    reg [31:0] address, written, answer;
    wire [31:0] read;
    wire ack, irq;
    always #1 clk = !clk;
    TOP top(.clk(clk), .reset(reset), .wb_cyc(stb), .wb_stb(stb), .wb_we(we), .wb_sel(4'hf),
        .wb_adr(address[31:2]), .wb_dat_w(written), .wb_dat_r(read), .wb_ack(ack), .irq(irq));
    initial begin
        repeat (2) @(negedge clk);
        reset = 0;
        while ($fscanf(32'h8000_0000, "%d %d %d", we, address, written) == 3) begin
            stb = 1;
            @(posedge clk) while (ack !== 1) @(posedge clk);
            answer = we ? 0 : read;
            @(negedge clk) stb = 0;
            repeat (2) @(negedge clk);
            $display("%d %d", answer, irq);
            $fflush;
        end
        $finish;
    end
endmodule
"""


class Bus(ctypes.Structure):
    _fields_ = ("read", READ), ("write", WRITE), ("context", c_void_p)

    @staticmethod
    def of(read, write):
        return Bus(READ(lambda _, *more: read(*more)), WRITE(lambda _, *more: write(*more)))

    def get(self, offset):
        return self.read(self.context, offset)

    def set(self, offset, value):
        self.write(self.context, offset, value)


class Library:
    """All of an export's C. What C leaves undefined is reported on standard error."""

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
        return int(re.search(rf"#define {self.name.upper()}_{name} (\w+?)[uL]?\b", self.header)[1], 0)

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
def verilog_bus(folder, top="perceptron_wishbone", files=VERILOG, origin=0):
    (folder / "master.v").write_text(MASTER.replace("TOP", top))
    tools.run("iverilog", ["-o", "master", "-s", "master", "master.v", *files], folder)
    quiet = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with tools.started("vvp", ["-n", "master"], folder, **quiet) as vvp:

        def access(we, offset, value=0):
            print(we, origin + offset, value, file=vvp.stdin, flush=True)
            answer, bus.level = map(int, vvp.stdout.readline().split())
            return answer

        bus = Bus.of(lambda offset: access(0, offset), lambda *more: access(1, *more))
        bus.irq = lambda: bus.level
        yield bus
