"""Outside programs: missing, racing for the cache, and interrupted."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from circuits import on
from perceptron_sim import tools

COMMAND = [sys.executable, "-m", "perceptron_machine"]


@pytest.mark.parametrize(
    ("engine", "package"), [("icarus", "iverilog"), ("verilator", "verilator")]
)
def test_a_missing_program_gets_the_install_commands(engine, package, perceptron, monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = perceptron("run", "or", "--engine", engine)
    assert done.status == 2
    for way in (f"apt install {package}", "brew install", f"conda-forge {package}"):
        assert way in done.err


def test_ghdl_is_not_sought_where_it_cannot_be_had(perceptron, monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = perceptron("run", "or", "--engine", "ghdl")
    assert done.status == 2
    assert "apt install ghdl" in done.err and "ghdl/releases" in done.err
    assert "conda" not in done.err and "brew" not in done.err


def test_a_failed_build_leaves_nothing_in_the_cache(tmp_path, monkeypatch):
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    monkeypatch.setenv("PERCEPTRON_CACHE", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        tools.cached("kind", ["key"], fail)
    entry = tools.cached("kind", ["key"], lambda folder: (folder / "whole").touch())
    assert [path.name for path in tmp_path.rglob("*") if path.is_file() and not path.suffix] == [
        "whole"
    ]
    assert tools.cached("kind", ["key"], fail) == entry


@pytest.mark.slow
@pytest.mark.needs("verilator", "make", "c++")
def test_two_processes_race_for_one_design(tmp_path):
    cache = tmp_path / "a cache with spaces"
    line = [*COMMAND, "run", "four-dots", "--engine", "verilator", "--json"]
    env = os.environ | {"PERCEPTRON_CACHE": str(cache)}
    racers = [subprocess.Popen(line, env=env, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    for racer in racers:
        assert '"weights": [-1, -4, 5]' in racer.communicate(timeout=200)[0]
    (library,) = cache.rglob("bench.so")
    made = library.stat().st_mtime_ns
    subprocess.run(line, env=env, check=True, capture_output=True)
    assert library.stat().st_mtime_ns == made


@pytest.mark.parametrize(
    ("engine", "child"),
    [on("icarus", "vvp"), on("ghdl", "ghdl"), on("verilator", "cc1plus"), on("myhdl", None)],
)
def test_ctrl_c_leaves_no_child_and_no_file(engine, child, tmp_path):
    work, scratch = tmp_path / "work", tmp_path / "scratch"
    work.mkdir(), scratch.mkdir()
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.integers(-8, 8, (500, 3)), rng.integers(0, 2, 500)])
    np.savetxt(work / "noise.csv", table, "%d", ",")
    (work / "trace.csv").write_text("the last trace")
    outputs = ["--trace", "trace.csv", "--vcd", "wave.vcd", "--save", "model.json"]
    process = psutil.Popen(
        [*COMMAND, "run", "noise.csv", "--engine", engine, "--max-passes", "100000", *outputs],
        cwd=work,
        env=os.environ | {"TMPDIR": str(scratch), "PERCEPTRON_CACHE": str(tmp_path / "cache")},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )

    def under_way():
        if child is None:
            return any(work.rglob("wave.vcd"))
        if engine == "verilator":
            return any(scratch.rglob("*.s")) or any(scratch.rglob("*.o"))
        return any(scratch.rglob("seen.txt"))

    deadline = time.monotonic() + 120
    while not under_way():
        assert time.monotonic() < deadline and process.poll() is None
        time.sleep(0.02)
    children = process.children(recursive=True)
    assert bool(children) == bool(child)
    process.send_signal(signal.SIGINT)
    forecast, *rest = process.communicate(timeout=60)[1].splitlines()
    assert b"This run will take" in forecast
    assert (b"".join(rest), process.returncode) == (b"Interrupted.", 130)
    _, alive = psutil.wait_procs(children, timeout=2)
    assert all(left.status() == psutil.STATUS_ZOMBIE for left in alive)
    assert sorted(path.name for path in work.iterdir()) == ["noise.csv", "trace.csv"]
    assert (work / "trace.csv").read_text() == "the last trace"
    assert list(scratch.iterdir()) == []
