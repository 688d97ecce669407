"""The `icarus` and `ghdl` engines: exported HDL under a bench that reads a file.

The simulator stays running. For each call we write `steps.txt`, send the length of a pass on
standard input, wait for the line `@done`, and read `seen.txt`.
"""

from __future__ import annotations

import shutil
import subprocess
import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError, ToolError
from perceptron_model.files import PathLike, whole_file
from perceptron_model.formats import Array, to_signed
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from .. import tools
from ..ports import steps
from ..ports.driver import RESULT_PORTS, hang
from ..sources import machine_source
from ..templates import render
from ..tools.limits import check_ending, check_room
from .bench import Bench, Seen
from .user_verilog import Rtl, compile_rtl, rtl_files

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

    @abstractmethod
    def _build(self) -> tuple[str, list[str]]:
        """Compile in the folder, and return the program and arguments that run the bench."""

    def _write(self, files: dict[str, str]) -> list[str]:
        for name, text in files.items():
            (self._folder / name).write_text(text)
        return list(files)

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
        self._play(steps.reset() + steps.loads(self.design, addresses, values))

    def _read(self, addresses: list[int]) -> list[int]:
        return self._play(steps.reads(addresses)).values

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        rows = zip(
            self._inputs(samples)[order].tolist(), samples.targets[order].tolist(), strict=True
        )
        stimulus = (
            step for x, target in rows for step in steps.sample(self.design, x, target, learn)
        )
        return self._answers(self._play(stimulus, order, pass_length))

    def _play(
        self, stimulus: Iterable[steps.Step], order: Array | None = None, pass_length: int = 0
    ) -> Seen:
        (self._folder / "steps.txt").write_text(steps.as_text(self.design, stimulus))
        self._run_steps(pass_length)
        check_room(self._folder)
        seen = Seen()
        for line in (self._folder / "seen.txt").read_text().splitlines():
            kind, *words = line.split()
            if kind == "fail" or "".join(words).strip("01"):
                raise self._fault(kind, words, len(seen.results), order)
            if kind == "result":
                seen.results.append(tuple(int(word, 2) for word in words))
            else:
                seen.values.append(to_signed(int(words[0], 2), self.design.value_bits))
        return seen

    def _fault(
        self, kind: str, words: list[str], results: int, order: Array | None
    ) -> CircuitError:
        """What is wrong in a line of `seen.txt`, which came after so many results."""
        place = ""
        if order is not None:
            reading = kind == "value" or words[0].startswith("weight")
            number = results - 1 if reading and results else results
            place = f" at sample {order[min(number, len(order) - 1)] + 1}"
        why = " ".join(words)
        if kind != "fail":
            ports = RESULT_PORTS if kind == "result" else ("weight_value",)
            port, word = next((p, w) for p, w in zip(ports, words, strict=True) if w.strip("01"))
            shown = f" ({word})"
        elif why.endswith("is X or Z"):
            port, shown = words[0], ""
        elif "stays low" in why:
            return hang(self.design, words[0], place)
        else:
            return CircuitError(f"The circuit breaks the handshake{place}: {why}.")
        return CircuitError(
            f"{port} has unknown bits, X or Z{shown},{place or ' after reset'}. "
            "Reset every register, and drive every output."
        )

    def _run_steps(self, pass_length: int) -> None:
        process = self._process
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(f"{pass_length}\n")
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

    def _build(self) -> tuple[str, list[str]]:
        design = self.design
        registers = not self._rtl and design == design.unit and design.core == "parallel"
        bench = render("bench.v", design, vcd=self._vcd is not None, registers=registers)
        self._write({"bench.v": bench})
        if self._rtl:
            compile_rtl(self._rtl, self._folder, "perceptron_bench", "bench.v")
        else:
            sources = self._write(machine_source(design))
            arguments = ["-o", "compiled", "-s", "perceptron_bench", "bench.v", *sources]
            tools.run("iverilog", arguments, self._folder)
        return "vvp", ["-n", "compiled"]


class GhdlEngine(FileBench):
    name = "ghdl"

    def _build(self) -> tuple[str, list[str]]:
        tools.require("ghdl")
        files = machine_source(self.design, "vhdl") | {
            "bench.vhd": render("bench.vhd", self.design)
        }
        tools.run("ghdl", ["-a", "--std=08", *self._write(files)], self._folder)
        wave = ["--vcd=wave.vcd"] if self._vcd is not None else []
        return "ghdl", [
            "--elab-run",
            "--std=08",
            "perceptron_bench",
            "--ieee-asserts=disable",
            *wave,
        ]
