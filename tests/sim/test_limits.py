"""A program that lacks room or memory, is killed or is too old: status 2, and one message."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from circuits import on
from perceptron_machine import plan
from perceptron_model.errors import ToolError
from perceptron_sim import tools
from perceptron_sim.engines import open_engine
from perceptron_sim.engines.auto import choose_simulator
from perceptron_sim.engines.forecast import Forecast


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a shell script in a program's place."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(program, script):
        (folder / program).write_text(f"#!/bin/sh\n{script}\n")
        (folder / program).chmod(0o755)

    return install


@pytest.mark.parametrize(
    "engine",
    [on("myhdl"), on("icarus"), on("verilator"), on("ghdl"), on("netlist", exhaustive=True)],
)
def test_a_waveform_that_cannot_grow(engine, perceptron, tmp_path):
    command = ["run", "xor", "--weight-format", "Q8.0", "--engine", engine, "--vcd", "wave.vcd"]
    assert perceptron(*command).status == 0  # which also fills the cache
    before = (tmp_path / "wave.vcd").read_bytes()
    limited = [
        "bash",
        "-c",
        'ulimit -c 0 -f 400; exec "$@"',
        "-",
        sys.executable,
        "-m",
        "perceptron_machine",
    ]
    done = subprocess.run(
        [*limited, *command, "--max-passes", "3000"], capture_output=True, text=True, timeout=100
    )
    (error,) = [line for line in done.stderr.splitlines() if "This run will take" not in line]
    assert done.returncode == 2 and "wave.vcd: File too large" in error
    assert [path.name for path in tmp_path.iterdir()] == ["wave.vcd"]
    assert (tmp_path / "wave.vcd").read_bytes() == before


@pytest.mark.needs("iverilog")
@pytest.mark.parametrize("program", ["iverilog", "vvp"])
@pytest.mark.parametrize("own", [False, True], ids=["ours", "rtl"])
@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("kill -KILL $$", "was killed"),
        ("kill -TERM $$", "ended by a signal"),
        ("echo '  what():  std::bad_alloc'; exit 134", "ran out of memory"),
    ],
)
def test_a_program_that_dies_is_no_fault_of_the_circuit(
    program, own, script, said, stand_in, perceptron
):
    assert perceptron("export", "or", "--out", "out").status == 0
    stand_in(program, script)
    done = perceptron("compare", "or", "--engine", "icarus", *["--rtl", "out/perceptron.v"] * own)
    assert (done.status, len(done.err.splitlines())) == (2, 1)
    assert f"{program} " in done.err and said in done.err


@pytest.mark.needs("iverilog")
def test_a_simulator_killed_under_the_testbench(stand_in, perceptron):
    assert perceptron("export", "or", "--out", "out").status == 0
    stand_in("vvp", f'[ -e perceptron_tb.v ] && kill -KILL $$; exec "{shutil.which("vvp")}" "$@"')
    done = perceptron("compare", "or", "--rtl", "out/perceptron.v")
    assert (done.status, "vvp was killed" in done.err) == (2, True)


@pytest.mark.needs("iverilog")
def test_a_simulator_killed_before_it_has_written_the_waveform(tmp_path):
    engine = open_engine("icarus", plan("or"), vcd=tmp_path / "wave.vcd")
    engine.circuit._simulation.process.send_signal(signal.SIGKILL)
    engine.circuit._simulation.process.wait()
    with pytest.raises(ToolError, match="was killed"):
        engine.close()


def test_a_cut_file_is_noticed_though_its_program_exits_0():
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    careless = "import os; os.write(os.open('netlist.v', os.O_CREAT | os.O_WRONLY), bytes(9 << 20))"
    resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, limits[1]))
    try:
        with (
            pytest.raises(ToolError, match=r"netlist\.v: File too large"),
            tools.scratch() as folder,
        ):
            tools.run("python", ["-c", careless], folder)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.needs("make", "c++")
def test_a_verilator_that_is_too_old_is_passed_over_or_refused(stand_in, perceptron):
    stand_in("verilator", "echo 'Verilator 4.038 2020-07-11 rev v4.036-114-g0cd4a57ad'")
    assert choose_simulator(Forecast(plan("xor", max_passes=1_000_000))) != "verilator"
    done = perceptron("run", "or", "--engine", "verilator")
    assert (done.status, "Verilator 4.038 is too old" in done.err) == (2, True)


@pytest.mark.slow
@pytest.mark.needs("verilator", "make", "c++")
def test_a_compiled_simulator_brings_its_own_cpp_library(tmp_path):
    """Python may have loaded an older one than the compiler's, as it does beside conda-forge's."""
    archive = tools.run("c++", ["-print-file-name=libstdc++.a"], tmp_path).stdout.strip()
    with open_engine("verilator", plan("or")) as engine:
        library = Path(engine.circuit._library._name).read_bytes()
    assert (b"libstdc++.so" in library) != Path(archive).is_absolute()
