"""The Mark I as a circuit, its plugboard and its report."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from circuits import assert_lint_clean, code_of, on, run_testbench
from perceptron_machine import (
    InputError,
    Plugboard,
    Samples,
    compare,
    export,
    load,
    load_model,
    load_plugboard,
    mark1,
    plan,
    run,
    save_model,
    save_plugboard,
    write_mark1_report,
)
from perceptron_model.mark1.wiring import random_plugboard
from perceptron_sim.sources import machine_source

BY_HAND = "retina: 1x2\nthreshold: 1\n+r1c1 -r1c2\n-r1c1 +r1c2\n"


@pytest.mark.parametrize(
    ("name", "units"), [("xor", 4), pytest.param("parity", 32, marks=pytest.mark.slow)]
)
def test_association_units_let_the_circuit_learn_what_one_unit_cannot(name, units):
    assert run(name, engine="fixed", max_passes=100).outcome == "cycle"
    result = compare(name, units=units, max_passes=100)
    assert result.same and result.hardware.engine not in ("fixed", "float")
    assert (result.hardware.outcome, result.hardware.errors) == ("converged", 0)


@pytest.mark.slow
@pytest.mark.parametrize("keep", ["last", "best", "average"])
def test_a_small_machine_of_three_classes_under_myhdl(keep):
    rng = np.random.default_rng(0)
    samples = Samples(rng.integers(0, 2, (9, 9)), np.arange(9) % 3, ("a", "b", "c"))
    options = {"retina": "3x3", "units": 6, "connections": 4, "taps": 3, "max_passes": 2}
    result = compare(samples, engine="myhdl", keep=keep, **options)
    assert result.same and result.hardware.corrections > 10
    assert np.abs(result.hardware.weights - result.software.weights).max() <= 1 / 32


@pytest.mark.slow
@pytest.mark.needs("verilator", "make", "c++")
def test_the_historical_machine_learns_its_letters_in_the_verilog(perceptron, tmp_path):
    done = perceptron("mark1", "--engine", "verilator", "--json", "--save", "m.json")
    assert (done.json["outcome"], done.json["inputs"]) == ("converged", 400)
    assert np.shape(done.json["weights"]) == (8, 513)
    assert done.json["test_accuracy"] > 0.95
    design = plan("letters").design
    assert_lint_clean(tmp_path, design)
    assert " * " not in code_of(machine_source(design)["perceptron.v"])


@pytest.mark.exhaustive
@pytest.mark.parametrize(("engine", "lang"), [on("icarus", "verilog"), on("ghdl", "vhdl")])
def test_the_historical_machines_testbench_passes(engine, lang, tmp_path):
    export("letters", tmp_path, lang=lang)
    done = run_testbench(tmp_path, lang)
    assert (done.returncode, done.stdout.splitlines()[-1][:4]) == (0, "PASS")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["fixed", on("verilator", exhaustive=True)])
def test_square_against_circle_on_unseen_pictures(engine):
    result = mark1("shapes", engine=engine, trace=False)
    job = result.job
    assert not {row.tobytes() for row in job.samples.x} & {row.tobytes() for row in job.test.x}
    assert result.test.total > 1900 and result.test.accuracy >= 0.99


def test_a_unit_counts_its_lit_connections():
    board = Plugboard(1, 3, 2, ((1, 2), (1, 2, -3), (1, 1)))
    assert board.respond(np.array([[1.0, 1, 1], [1, 0, 0]])).tolist() == [[1, 0, 1], [0, 0, 1]]


def test_wiring_is_seeded_and_keeps_to_its_patch():
    def reach(board):
        places = [np.divmod(np.abs(unit) - 1, 30) for unit in board.units]
        return max(np.ptp(axis) + 1 for place in places for axis in place)

    board = random_plugboard(20, 30, 200, patch=5)
    assert board == random_plugboard(20, 30, 200) != random_plugboard(20, 30, 200, seed=1)
    assert reach(board) == 5 and reach(random_plugboard(20, 30, 200, patch=0)) > 25
    assert {tuple(np.sign(unit)) for unit in board.units} == {(1, 1, 1, 1, -1, -1, -1, -1)}


def test_a_saved_plugboard_is_the_same_machine(perceptron, tmp_path):
    options = "--engine", "fixed", "--json"
    first = perceptron("mark1", "parity", "--units", 40, "--save-plugboard", "p.txt", *options)
    again = perceptron("mark1", "parity", "--plugboard", "p.txt", *options)
    assert first.json == again.json and len(first.json["weights"]) == 41
    board = random_plugboard(7, 12, 30)
    save_plugboard(board, tmp_path / "p.txt")
    assert load_plugboard(tmp_path / "p.txt") == board


@pytest.mark.parametrize(
    "content",
    [
        BY_HAND.encode(),
        BY_HAND.upper().replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        ("# mine\n" + BY_HAND.replace(" ", "\t").replace("+", "")).encode("utf-16"),
        BY_HAND.replace("c1 ", "c1, ").replace(":", " =").rstrip().encode(),
    ],
)
def test_a_plugboard_typed_by_hand(content, tmp_path):
    (tmp_path / "p.txt").write_bytes(content)
    assert load_plugboard(tmp_path / "p.txt") == Plugboard(1, 2, 1, ((1, -2), (-1, 2)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BY_HAND + "+r2c1", "line 5: +r2c1 is off the retina"),
        (BY_HAND + "r1 c1", "line 5: 'r1' is not a connection"),
        (BY_HAND + "threshold: 2", "line 5: threshold is given twice"),
        (BY_HAND.replace("threshold: 1", ""), "Add a line `threshold: 1`"),
        (BY_HAND.replace("1x2", "1x3"), "samples have 2 inputs|neither a square"),
        ("# perceptron-plugboard 2\n" + BY_HAND, "newer release"),
        ("retina: 1x2\nthreshold: 1", "no association unit"),
    ],
)
def test_a_bad_plugboard_is_refused(text, words, tmp_path):
    (tmp_path / "p.txt").write_text(text)
    with pytest.raises(InputError, match=words.replace("+", r"\+")):
        plan("xor", plugboard=tmp_path / "p.txt")


@pytest.mark.slow
def test_the_report_as_a_page_and_as_a_picture(tmp_path):
    letters = load("letters")
    named = replace(letters, classes=("<script>", "$\\frac$", *letters.classes[2:]))
    result = mark1(named, holdout=0.2, engine="fixed", max_passes=2)
    write_mark1_report(result, tmp_path / "m.html")
    page = (tmp_path / "m.html").read_text()
    assert '<table class="confusion">' in page
    assert "<script>" not in page and "&lt;script&gt;" in page
    write_mark1_report(mark1("xor", units=4, engine="fixed"), tmp_path / "x.png")
    with Image.open(tmp_path / "x.png") as picture:
        assert picture.height > picture.width and np.asarray(picture).std() > 20


def test_patterns_are_repeated_at_every_place_and_survive_a_plugboard_file(tmp_path):
    design = plan("letters", patterns=2, patch=18).design
    board = design.plugboard
    assert (len(board.units), board.connections, design.taps) == (18, 16, 32)
    picture = np.zeros((20, 20))
    picture[:18, :18] = np.random.default_rng(0).integers(0, 2, (18, 18))
    moved = np.roll(picture, (1, 2), axis=(0, 1))
    sums = np.array([picture.ravel(), moved.ravel()]) @ board.matrix
    assert sums[0, :2].tolist() == sums[1, 10:12].tolist() and sums[0, :2].any()
    save_plugboard(board, tmp_path / "wiring.txt")
    assert plan("letters", plugboard=tmp_path / "wiring.txt").design == design


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"patterns": 2, "units": 8}, "Leave one of them out"),
        ({"patterns": 2}, "less than its size"),
        ({"patterns": 65, "patch": 1}, "from 1 to 64"),
        ({"units": 6, "taps": 8}, "several units: 4, 6, 12"),
        ({"units": 6, "taps": 4, "core": "serial"}, "one association unit at a time"),
        ({"memory": "single-port"}, "is for association units"),
    ],
)
def test_wiring_and_memory_that_cannot_be_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        plan("xor", **options)


@pytest.mark.parametrize("options", [{}, {"taps": 4}, {"memory": "single-port"}])
def test_a_saved_model_keeps_its_circuit(options, tmp_path):
    path, result = tmp_path / "model.json", mark1("xor", units=4, engine="fixed", **options)
    save_model(result, path)
    assert json.loads(path.read_text())["version"] == 5
    assert load_model(path).design == result.job.design
    assert plan("xor", model=path).design.taps == result.job.design.taps
    assert plan("xor", model=path, core="serial").design.taps == 2
