"""The `icarus`, `ghdl` and `netlist` engines: exported HDL under a bench that reads a file.

The simulator stays running. For each call we write `orders.txt`, send a line on standard input,
wait for the line `@done`, and read `seen.txt`.
"""

from __future__ import annotations

import shutil
import subprocess
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, ToolError
from perceptron_model.files import PathLike, whole_file
from perceptron_model.formats import Array, to_signed
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from .. import tools
from ..ports.beats import beats
from ..sources import machine_source
from ..templates import render
from ..tools.limits import check_ending, check_room
from .bench import Bench, Seen
from .user_verilog import Rtl, compile_rtl, rtl_files

RESET, LOAD, READ, BEAT, LAST_BEAT, END_OF_PASS = range(6)
ORDERS = {
    "RESET": RESET,
    "LOAD": LOAD,
    "READ": READ,
    "BEAT": BEAT,
    "LAST_BEAT": LAST_BEAT,
    "END_OF_PASS": END_OF_PASS,
}
RESULT_PORTS = "result_score", "result_prediction", "result_corrected", "result_overflow"
USER_SECONDS = 20.0
"""A user's circuit that takes longer over one call is caught in a loop without a clock."""


class FileBench(Bench):
    _seconds: float | None = None
    """How long one call may take. Only a user's circuit has a limit."""

    def __init__(self, design: Design, vcd: PathLike | None = None) -> None:
        super().__init__(design)
        self.batch_size = max(1, 20_000 // (design.features * design.responses))
        self._vcd = vcd
        with ExitStack() as stack:
            self._folder = stack.enter_context(tools.scratch())
            self._program, arguments = self._build()
            self._process = stack.enter_context(
                tools.started(self._program, arguments, self._folder, stdin=subprocess.PIPE)
            )
            self._stack = stack.pop_all()

    def _build(self) -> tuple[str, list[str]]:
        """Compile in the folder, and return the program and arguments that run the bench."""
        raise NotImplementedError

    def _write(self, files: dict[str, str]) -> list[str]:
        for name, text in files.items():
            (self._folder / name).write_text(text)
        return list(files)

    def _bench(self, template: str, **values: Any) -> str:
        bits = max(self.design.beat_bits, self.design.weight_format.bits)
        self._digits = -(-bits // 4)
        return render(template, self.design, orders=ORDERS, digits=self._digits, **values)

    def close(self) -> None:
        vcd, self._vcd = self._vcd, None
        with self._stack:
            if vcd is not None:
                printed, _ = self._process.communicate("")  # with no more input, the bench ends
                self._check_ending(printed)
                with whole_file(vcd) as scratch:
                    shutil.move(self._folder / "wave.vcd", scratch)

    def __exit__(self, *failure: Any) -> None:
        if failure[0]:
            self._vcd = None
        self.close()

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        mask = (1 << self.design.weight_format.bits) - 1
        loads = [(LOAD, a, value & mask) for a, value in zip(addresses, values, strict=True)]
        self._exchange([(RESET, 0, 0), *loads])

    def _read(self, addresses: list[int]) -> list[int]:
        return self._exchange((READ, address, 0) for address in addresses).values

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        x = self._inputs(samples)

        def orders() -> Iterator[tuple[int, int, int]]:
            for count, index in enumerate(order, 1):
                flags = int(samples.targets[index]) * 2 + learn
                *early, last = beats(self.design, x[index].tolist())
                yield from ((BEAT, flags, beat) for beat in early)
                yield LAST_BEAT, flags, last
                if pass_length and count % pass_length == 0:
                    yield END_OF_PASS, 0, 0

        return self._answers(self._exchange(orders(), order))

    def _exchange(self, orders: Iterable[tuple[int, int, int]], order: Array | None = None) -> Seen:
        with (self._folder / "orders.txt").open("w") as file:
            file.writelines(f"{kind} {a} {word:0{self._digits}x}\n" for kind, a, word in orders)
        self._run_orders()
        check_room(self._folder)
        seen = Seen()
        for line in (self._folder / "seen.txt").read_text().splitlines():
            kind, *words = line.split()
            reading = kind == "value" or words[0].startswith("weight")
            number = len(seen.results) - bool(reading and seen.results)
            place = "" if order is None else f" at sample {order[min(number, len(order) - 1)] + 1}"
            if kind == "hung":
                self._hung(words[0], place)
            names = {"result": RESULT_PORTS, "value": ["weight_value"]}.get(kind, words)
            for name, word in zip(names, words, strict=True):
                if kind == "unknown" or word.strip("01"):
                    shown = "" if kind == "unknown" else f" ({word})"
                    raise CircuitError(
                        f"{name} has unknown bits, X or Z{shown},{place or ' after reset'}. "
                        "Reset every register, and drive every output."
                    )
            if kind == "result":
                seen.results.append(tuple(int(word, 2) for word in words))
            else:
                seen.values.append(to_signed(int(words[0], 2), self.design.value_bits))
        return seen

    def _run_orders(self) -> None:
        process = self._process
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write("1\n")
            process.stdin.flush()
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            process.kill()

        watchdog = threading.Timer(self._seconds or 0, give_up)
        if self._seconds:
            watchdog.start()
        printed: deque[str] = deque(maxlen=5)
        try:
            for line in process.stdout:
                if line.endswith("@done\n"):
                    return
                printed.append(line)
        finally:
            watchdog.cancel()
        if overdue.is_set():
            raise CircuitError(
                f"The circuit hangs: the simulation stood still for {self._seconds:g} seconds. "
                "Look for a combinational loop, or an always block that never waits."
            )
        self._check_ending("".join(printed))
        raise CircuitError(f"The simulation ended in mid-run. {''.join(printed)}".strip())

    def _check_ending(self, printed: str) -> None:
        """Raise `ToolError` if the simulator failed. Only a user's circuit can call `$fatal`."""
        status = self._process.wait()
        check_room(self._folder)
        check_ending(self._program, status, printed)
        if status and not self._seconds:
            raise ToolError(f"{self._program} failed:\n{tools.tail(printed)}")


class IcarusEngine(FileBench):
    """Runs our Verilog or, with `rtl`, a user's module `perceptron` with the same ports."""

    name = "icarus"

    def __init__(self, design: Design, vcd: PathLike | None = None, rtl: Rtl | None = None) -> None:
        tools.require("iverilog")
        self._rtl = [] if rtl is None else rtl_files(rtl)
        super().__init__(design, vcd)
        if rtl is not None:
            self._seconds, self.batch_size = USER_SECONDS, max(1, self.batch_size // 20)

    def _sources(self) -> list[str]:
        """The arguments that give iverilog our circuit."""
        return self._write(machine_source(self.design))

    def _build(self) -> tuple[str, list[str]]:
        design = self.design
        registers = self.name == "icarus" and not self._rtl and design == design.unit
        bench = self._bench(
            "bench.v", vcd=self._vcd is not None, registers=registers and design.core == "parallel"
        )
        self._write({"bench.v": bench})
        if self._rtl:
            compile_rtl(self._rtl, self._folder, "perceptron_bench", "bench.v")
        else:
            arguments = ["-o", "compiled", "-s", "perceptron_bench", "bench.v", *self._sources()]
            tools.run("iverilog", arguments, self._folder)
        return "vvp", ["-n", "compiled"]


class NetlistEngine(IcarusEngine):
    """Runs what Yosys makes of our Verilog for iCE40, DSPs included, on Yosys's cell models."""

    name = "netlist"

    def _sources(self) -> list[str]:
        from ..synthesis.yosys import ice40_cells, synthesize

        self.batch_size = max(1, self.batch_size // 100)
        netlist = synthesize(machine_source(self.design), "perceptron", "ice40") / "netlist.v"
        files = self._write({"netlist.v": netlist.read_text(), "cells.v": ice40_cells()})
        return ["-g2012", "-DNO_ICE40_DEFAULT_ASSIGNMENTS", *files]


class GhdlEngine(FileBench):
    name = "ghdl"

    def _build(self) -> tuple[str, list[str]]:
        tools.require("ghdl")
        files = machine_source(self.design, "vhdl") | {"bench.vhd": self._bench("bench.vhd")}
        tools.run("ghdl", ["-a", "--std=08", *self._write(files)], self._folder)
        wave = ["--vcd=wave.vcd"] if self._vcd is not None else []
        return "ghdl", [
            "--elab-run",
            "--std=08",
            "perceptron_bench",
            "--ieee-asserts=disable",
            *wave,
        ]
