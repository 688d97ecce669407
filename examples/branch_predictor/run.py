"""Runs the branch predictor's Verilog on a trace of branches. See README.md beside it."""

import ctypes
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import circuit
import click
import models
import numpy as np

from perceptron_hdl.conversion.convert import convert
from perceptron_machine.data.formats.lines import lines_of, open_lines
from perceptron_model.errors import CircuitError, InputError, PerceptronError
from perceptron_model.files import whole_file
from perceptron_model.formats import Array
from perceptron_sim import tools
from perceptron_sim.tools import verilator

NAME = "branch_predictor"
BRANCH = re.compile(r"(?:0x)?([0-9a-f]{1,16})[\s,;]+([01])", re.IGNORECASE)
MOST_BRANCHES = 100_000_000


def read_trace(path: Path) -> Iterator[models.Branch]:
    """Yield the branches in a file. Lines without a digit, such as a title, may stand on top."""
    count = 0
    with open_lines(path) as source:
        for number, line in enumerate(lines_of(source, "a trace", BRANCH.fullmatch), 1):
            text = line.replace('"', "").strip(" \t\r\n,;")
            if found := BRANCH.fullmatch(text):
                count += 1
                yield int(found[1], 16), int(found[2])
            elif text and (count or re.search("[0-9]", text)):
                raise InputError(
                    f"{path}, line {number}: {text[:40]!r} is not a branch. Write its address in "
                    "hexadecimal, and then 1 if it was taken or else 0."
                )
            if count > MOST_BRANCHES:
                raise InputError(f"{path} has more than {MOST_BRANCHES:,} branches. Split it.")
    if not count:
        raise InputError(f"{path} has no branches.")


def made_up_trace() -> Iterator[models.Branch]:
    """Yield the branches of a small made-up program."""
    coin = random.Random(0)
    for _ in range(4_000):
        first, second = coin.getrandbits(1), coin.getrandbits(1)
        yield from ((0x400, first), (0x404, second))  # no predictor can know these
        yield from ((0x410, turn < 19) for turn in range(20))  # a loop
        yield 0x420, first  # this looks further back than gshare can
        yield 0x424, first and second


def export_verilog() -> str:
    """Convert the predictor, and return its Verilog."""
    with tools.scratch() as folder:
        convert(circuit.top, (), NAME, "verilog", folder)
        return (folder / f"{NAME}.v").read_text(encoding="utf-8")


def simulate(verilog: str, addresses: Array, taken: Array) -> tuple[Array, int]:
    """Run the Verilog in Verilator, and return its two answers, as two rows, and its clocks."""
    bench = Path(__file__).with_name("bench.cpp").read_text(encoding="utf-8")
    run = ctypes.CDLL(str(verilator.build_library({f"{NAME}.v": verilog}, NAME, bench))).run
    run.restype = ctypes.c_int64
    rows = (addresses % 2**circuit.ADDRESS_BITS).astype(np.uint8)
    answers = np.zeros((2, len(taken)), bool)
    clocks = run(ctypes.c_int64(len(taken)), *(array.ctypes for array in (rows, taken, *answers)))
    if clocks < 0:
        raise CircuitError("The circuit did not answer every branch.")
    return answers, clocks


def measure(verilog: str, trace: Iterator[models.Branch]) -> dict[str, int]:
    """Run the circuit on a trace, check each of its answers against the model, and count them."""
    table = np.fromiter(trace, [("address", np.uint64), ("taken", bool)])
    addresses, taken = table["address"].copy(), table["taken"].copy()

    def branches() -> Iterator[models.Branch]:
        return zip(addresses.data, taken.data, strict=True)

    answers, clocks = simulate(verilog, addresses, taken)
    wanted = np.fromiter(models.perceptron(branches()), (bool, 2)).T
    if (wrong := (answers != wanted).any(axis=0)).any():
        raise CircuitError(f"The circuit differs from the model at branch {wrong.argmax() + 1:,}.")
    predicted, corrected = answers
    return {
        "branches": len(taken),
        "mispredictions": int((predicted != taken).sum()),
        "corrections": int(corrected.sum()),
        "gshare_mispredictions": int((np.fromiter(models.gshare(branches()), bool) != taken).sum()),
        "clocks": clocks,
    }


def describe(counts: dict[str, int]) -> Iterator[str]:
    """Yield the lines that give the counts of a run."""
    yield f"{counts['branches']:,} branches in {counts['clocks']:,} clocks, as the model has them"
    for name, key in ("perceptron", "mispredictions"), ("gshare", "gshare_mispredictions"):
        yield f"{name:10} {counts[key]:9,} missed ({counts[key] / counts['branches']:.2%})"
    yield f"The perceptron made {counts['corrections']:,} corrections."


@click.command()
@click.argument("trace", required=False, type=click.Path(path_type=Path))
@click.option("--verilog", "out", type=click.Path(path_type=Path), help="Also write the circuit.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
def main(trace: Path | None, out: Path | None, as_json: bool) -> None:
    """Predict the branches in TRACE or, without it, those of a made-up program.

    TRACE has a line for each branch: its address in hexadecimal, and 1 if it was taken or else 0.
    It may be packed with bzip2.
    """
    try:
        if out and out.suffix != ".v":
            raise InputError("Give --verilog a file that ends in .v.")
        verilog = export_verilog()
        if out:
            with whole_file(out) as scratch:
                scratch.write_text(verilog, encoding="utf-8")
        counts = measure(verilog, read_trace(trace) if trace else made_up_trace())
    except PerceptronError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(error.exit_status)
    click.echo(json.dumps(counts) if as_json else "\n".join(describe(counts)))


if __name__ == "__main__":
    main()
