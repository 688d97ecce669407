"""Measures an export's testbench by the faults that it catches.

Yosys's `mutate` makes the faults: one bit at one cell of the circuit is stuck, inverted, or tied to
a neighbour. All of them go into one netlist, where a number picks one, so Icarus compiles once.
A fault that the testbench lets pass is set aside only if it is proven to change no port.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_sim import tools
from perceptron_sim.templates import Templates

NETLIST = (
    "read_verilog perceptron.v; prep -flatten -top perceptron; memory_map; opt -fine -keepdc; "
    "rename perceptron circuit; write_rtlil circuit.il"
)
"""The Yosys steps that flatten the export. With -keepdc, a read past an array's end stays X."""
ZERO_START = "zinit -all"
"""This step starts registers at 0 and not at X, which the logic that picks a fault would spread."""
render = Templates(Path(__file__).with_name("templates")).render

SELECT_BITS = 16
PROOF_SECONDS = 10


@dataclass(frozen=True)
class Faults:
    """The planted faults, sorted by what became of them. Each is the command that plants it.

    `missed` has the faults that passed the testbench, and were not proven `harmless`.
    """

    caught: list[str]
    harmless: list[str]
    missed: list[str]

    @property
    def share_caught(self) -> float:
        return len(self.caught) / (len(self.caught) + len(self.missed))


def plant_faults(files: Mapping[str, str], design: Design, count: int, seed: int = 1) -> Faults:
    """Try `count` faults on a learning circuit's Verilog export, given as its files by name."""
    with tools.scratch(files) as folder:
        _yosys(folder, NETLIST, f"mutate -list {count} -seed {seed} -o faults.ys")
        faults = (folder / "faults.ys").read_text(encoding="utf-8").splitlines()
        _compile(folder, design, faults)
        if not _passes(folder, 0):
            raise CircuitError("The testbench fails with no fault planted, so it measures nothing.")
        passed = [fault for number, fault in enumerate(faults, 1) if _passes(folder, number)]
        harmless = _proven_harmless(folder, design, passed)
    return Faults(
        [fault for fault in faults if fault not in passed],
        harmless,
        [fault for fault in passed if fault not in harmless],
    )


def _yosys(folder: Path, *steps: str) -> str:
    (folder / "steps.ys").write_text("\n".join(steps), encoding="utf-8")
    return tools.run("yosys", ["steps.ys"], folder).stdout


def _compile(folder: Path, design: Design, faults: list[str]) -> None:
    """Compile the testbench with one netlist that holds all of the faults."""
    planted = (f"{fault} -ctrl fault {SELECT_BITS} {n}" for n, fault in enumerate(faults, 1))
    _yosys(folder, "read_rtlil circuit.il", *planted, ZERO_START, "write_verilog -noattr circuit.v")
    (folder / "select.v").write_text(render("select.v", design, select_bits=SELECT_BITS))
    tools.run("iverilog", ["-o", "compiled", "perceptron_tb.v", "select.v", "circuit.v"], folder)


def _passes(folder: Path, number: int) -> bool:
    """Return whether the testbench passes with the fault of this number. Number 0 is none."""
    done = tools.run("vvp", ["-n", "compiled", f"+fault={number}"], folder, check=False)
    return "FAIL at step" not in done.stdout


def _proven_harmless(folder: Path, design: Design, faults: list[str]) -> list[str]:
    """Return the faults that provably change no port of the circuit, on any clock.

    The prover knows one clock only, so a fault in the clock of a register is never among them.
    """
    faults = [fault for fault in faults if "-port CLK" not in fault]
    (folder / "miter.v").write_text(render("miter.v", design))
    steps, proofs = [], []
    for n, fault in enumerate(faults):
        steps += [
            f"design -reset; read_rtlil circuit.il; {fault}",
            "rename circuit faulty; read_rtlil circuit.il; read_verilog miter.v",
            f"hierarchy -top miter; proc; flatten; techmap; {ZERO_START}; dffunmap; setundef -zero",
            f"aigmap; opt_clean; write_aiger {n}.aig",
        ]
        # -j leaves out interpolation, which can overflow the stack of YoWASP's ABC.
        proofs += [f"read {n}.aig; dprove -j -T {PROOF_SECONDS}; write_status {n}.status"]
    # The prover is ABC. Yosys runs it only on a design, which ABC has to hand back at the end.
    script = ["write_blif gate.blif", *proofs, "read_blif gate.blif; strash; map"]
    (folder / "proofs.abc").write_text("\n".join(script) + "\n")
    (folder / "gate.v").write_text("module gate (input a, output y); assign y = ~a; endmodule")
    gate = "design -reset; read_verilog gate.v; techmap"
    _yosys(folder, *steps, gate, "abc -script +source,proofs.abc")
    verdicts = [(folder / f"{n}.status").read_text() for n in range(len(faults))]
    return [fault for fault, said in zip(faults, verdicts, strict=True) if "snl_UNSAT" in said]
