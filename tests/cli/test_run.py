"""`run` and the frame around every command: keys, files, bad options and start-up."""

import subprocess
import sys

import pytest

import perceptron_machine


def test_json_is_alone_on_standard_output(perceptron):
    done = perceptron("run", "four-dots", "--json")
    wanted = {"engine": "myhdl", "outcome": "converged", "passes": 5, "corrections": 7}
    wanted |= {"weights": [-1, -4, 5], "overflows": 0, "errors": 0, "samples": 4, "inputs": 2}
    assert done.json | wanted == done.json
    assert done.json["input_format"] in done.err and done.json["weight_format"] in done.err
    assert "parallel core (chosen" in done.err


def test_json_keeps_every_digit_of_a_weight(perceptron):
    options = "--weight-format", "Q4.60", "--init", f"1,0,{1 + 2**-52}", "--input-format", "Q3.0"
    done = perceptron("run", "or", "--engine", "fixed", "--json", "--rate", 2**-60, *options)
    assert "0.99999999999999991" in done.out


def test_the_trace_file(perceptron, tmp_path):
    perceptron("run", "four-dots", "--max-passes", 1, "--trace", "t.csv")
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines[:2] == ["# perceptron-trace 5", "# engine: myhdl"]
    assert lines[-4:] == [
        "pass,sample,label,score,w0,w1,w2,overflow",
        "1,1,1,0,1,1,3,0",
        "1,3,-1,6,0,-1,2,0",
        "# outcome: limit",
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--input-format 4.4", "--input-format: '4.4' is not a format"),
        ("--input-format Q30.3", "Inputs take 1 to 32"),
        ("--weight-format UQ8.0", "need a sign"),
        ("--weight-format Q64.1", "2 to 64"),
        ("--weight-format Q8.0 --rate 0.2", "rate rounds to 0"),
        ("--weight-format Q4.0 --init 8,0,0", "w0 = 8 is outside Q4.0"),
        ("--init 1,2", "needs 3"),
        ("--init 1,2,x", "'x' is not a finite number"),
        ("--rate 0", "above 0"),
        ("--rate nan", "finite"),
        ("--max-passes 0", "--max-passes"),
        ("--core serial --lanes 2", "belongs to the folded core"),
        ("--lanes 3", "from 1 to the 2 inputs"),
        ("--engine fixed --vcd w.vcd", "has no waveform"),
        ("--port COM3", "--engine board"),
        ("--engine board --port COM3 --baud 0", "--baud must be 1 or more"),
        ("--trace nowhere/t.csv", "no folder nowhere"),
        ("--trace a.csv --save a.csv", "both name a.csv"),
        ("--plot a.doc", ".png"),
        ("--taps 2", "--units"),
    ],
)
def test_a_bad_option_gets_one_message_and_writes_nothing(options, words, perceptron, tmp_path):
    done = perceptron("run", "four-dots", *options.split())
    assert done.status == 2
    assert words in done.err and done.err.count("Error") == 1
    assert list(tmp_path.iterdir()) == []


def test_a_circuit_past_the_limit_is_refused(perceptron):
    done = perceptron("export", "--inputs", 4097, "--out", "hdl")
    assert done.status == 2 and "at most 4,096 inputs" in done.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("argument", "spared"),
    [("--help", {"numpy", "myhdl"}), ("demo", {"numba", "matplotlib", "pandas", "sklearn"})],
)
def test_start_up_loads_nothing_heavy(argument, spared):
    line = [sys.executable, "-X", "importtime", "-m", "perceptron_machine", argument]
    done = subprocess.run(line, env={"PATH": ""}, capture_output=True, text=True, check=True)
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "click" in loaded and not loaded & spared


def test_every_public_name_exists_and_is_described():
    for name in perceptron_machine.__all__:
        assert getattr(perceptron_machine, name).__doc__, name
    with pytest.raises(TypeError, match="no option 'passes'"):
        perceptron_machine.run("or", passes=3)
