"""No command overwrites its input, loses what it learned, or ends in a traceback."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import perceptron_machine as pm

COMMAND = [sys.executable, "-m", "perceptron_machine"]
DOTS = "1,3,up\n2,3,up\n2,1,down\n3,1,down\n"


def assert_kept(path, perceptron, *arguments):
    before = Path(path).read_bytes()
    printed = perceptron(*arguments, "--engine=fixed")
    assert (printed.status, "would overwrite" in printed.err) == (2, True)
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize("output", ["--save", "--trace", "--save-plugboard"])
def test_a_plugboard_is_not_overwritten(output, perceptron):
    perceptron("mark1", "xor", "--units=8", "--engine=fixed", "--save-plugboard=p.txt")
    assert_kept("p.txt", perceptron, "mark1", "xor", "--plugboard=p.txt", output, "p.txt")


@pytest.mark.parametrize("command", [["run"], ["stream", "--positive=up"]])
def test_the_file_on_standard_input_is_not_overwritten(command, perceptron, table, monkeypatch):
    with Path(table(DOTS)).open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert_kept("t.csv", perceptron, *command, "-", "--save=t.csv")


def test_labels_and_pictures_are_not_overwritten(perceptron, table):
    Path("y.txt").write_text("1\n0\n")
    assert_kept("y.txt", perceptron, "run", table("1\n2\n"), "--labels=y.txt", "--trace=y.txt")
    for name in "ab":
        Path("pictures", name).mkdir(parents=True)
        Image.new("L", (20, 20)).save(f"pictures/{name}/1.png")
    assert_kept("pictures/a/1.png", perceptron, "mark1", "pictures", "--report=pictures/a/1.png")
    Path("t-images").write_bytes(bytes([0, 0, 8, 3, *[0, 0, 0, 2] * 3, *range(8)]))
    Path("t-labels").write_bytes(bytes([0, 0, 8, 1, 0, 0, 0, 2, 0, 1]))
    assert_kept("t-labels", perceptron, "mark1", "t-images", "--save=t-labels")


@pytest.mark.slow
def test_a_stream_saves_its_model_when_the_terminal_closes(tmp_path):
    arguments = "stream", "--classes=down,up", "--save", tmp_path / "m.json"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*COMMAND, *arguments],
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        **pipes,
    ) as process:
        os.write(process.stdin.fileno(), DOTS.encode())
        assert [process.stdout.readline() for _ in range(5)][-1].startswith(b"4,")
        process.send_signal(signal.SIGHUP)
        assert process.wait(60) == 130
    assert pm.load_model(tmp_path / "m.json").weights.tolist() == [0, -1, 2]


def test_running_out_of_memory_is_one_message(perceptron, monkeypatch):
    def too_large(*_, **__):
        raise MemoryError

    monkeypatch.setattr("numpy.tile", too_large)
    printed = perceptron("run", "twelve-dots", "--engine=fixed", "--order=reversed")
    assert printed.status == 2
    assert printed.err.startswith("Error: Out of memory")


@pytest.mark.slow
def test_a_label_outside_the_consoles_encoding_is_printed(table):
    Path("t.csv").write_text(DOTS.replace("up", "上"), encoding="utf-8")

    def call(*arguments):
        windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run([*COMMAND, *arguments], env=windows, capture_output=True, check=True)

    assert rb"positive \u4e0a" in call("run", "t.csv", "--engine=fixed", "--save=m.json").stdout
    assert "1,上,10" in call("predict", "m.json", "t.csv").stdout.decode()
