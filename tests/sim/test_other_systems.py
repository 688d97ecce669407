"""A temporary folder with a space in its path, and Windows's ways as Python reports them."""

import errno
import os
import subprocess
import sys

import pytest

from circuits import on
from perceptron_model.errors import CircuitError
from perceptron_sim import tools
from perceptron_sim.engines.simulation import Simulation
from support import ROOT

COMMAND = [sys.executable, "-m", "perceptron_machine"]


@pytest.fixture
def with_spaces(tmp_path):
    """An environment whose temporary folder and cache have spaces in their paths."""
    (tmp_path / "my files").mkdir()
    places = {"TMPDIR": tmp_path / "my files", "PERCEPTRON_CACHE": tmp_path / "my cache"}
    return os.environ | {name: str(path) for name, path in places.items()}


@pytest.mark.parametrize("engine", [on("verilator"), on("cxxrtl"), on("icarus"), on("ghdl")])
def test_an_engine_runs_with_a_space_in_tmpdir(engine, with_spaces):
    line = [*COMMAND, "run", "four-dots", "--engine", engine, "--json"]
    done = subprocess.run(line, env=with_spaces, capture_output=True, text=True)
    assert '"weights": [-1, -4, 5]' in done.stdout, done.stderr


@pytest.mark.parametrize("engine", [on("verilator"), on("icarus")])
def test_a_submission_is_marked_with_a_space_in_tmpdir(engine, with_spaces):
    line = [
        *COMMAND,
        "grade",
        "four-dots",
        ROOT / "tests/judge/designs/student.v",
        "--engine",
        engine,
    ]
    line += ["--input-format=Q4.0", "--weight-format=Q8.0", "--time-limit=600"]
    done = subprocess.run(line, env=with_spaces, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("trust", [[], ["--trust"]])
def test_a_submission_may_print_what_a_code_page_lacks(trust, tmp_path):
    right = (ROOT / "tests/classroom/work/one_sample.py").read_text()
    (tmp_path / "a.py").write_text(f'{right}\nprint("→")\n', encoding="utf-8")
    line = [*COMMAND, "grade", "four-dots", tmp_path / "a.py", *trust]
    done = subprocess.run(line, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0


class DeadPipe:
    """What Windows makes of a pipe to a program that has ended."""

    def write(self, *_):
        raise OSError(errno.EINVAL, "Invalid argument")

    flush = close = write


def test_a_dead_simulator_is_reported_though_its_pipe_raises_einval(monkeypatch):
    monkeypatch.setattr(subprocess.Popen, "__exit__", lambda process, *_: process.stdout.close())
    with Simulation(lambda _: ("python", ["-c", "print('gone')"])) as simulation:
        simulation.process.stdin.close()
        simulation.process.stdin = DeadPipe()
        with pytest.raises(CircuitError, match=r"ended in mid-run\. gone"):
            simulation.play("")
        simulation.finish()


def test_a_waveform_is_not_moved_out_of_a_private_folder(tmp_path):
    """On Windows it would keep that folder's permissions, as here it would keep its mode."""

    def build(folder):
        (folder / "wave.vcd").touch(mode=0o600)
        return "python", ["-c", ""]

    Simulation(build, tmp_path / "wave.vcd").close()
    (tmp_path / "usual").touch()
    assert (tmp_path / "wave.vcd").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_cache_entry_is_not_made_in_a_private_folder(tmp_path, monkeypatch):
    modes = []
    monkeypatch.setenv("PERCEPTRON_CACHE", str(tmp_path))
    entry = tools.cached("kind", ["key"], lambda folder: modes.append(folder.parent.stat().st_mode))
    assert modes == [entry.parent.stat().st_mode]
