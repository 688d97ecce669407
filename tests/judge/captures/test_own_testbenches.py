"""Designs that we cannot drive, right and wrong, judged from their own testbenches' waveforms."""

import shutil
from pathlib import Path

import pytest

from perceptron_sim import tools

pytestmark = pytest.mark.needs("iverilog")
MODEL = "--model=m.json", "--ports=predicts.toml"


@pytest.fixture
def simulate(perceptron):
    """Runs an example's testbench, after a change to its text, and leaves wave.vcd."""
    shutil.copytree(Path(__file__).with_name("examples"), ".", dirs_exist_ok=True)
    formats = "--input-format=Q4.0", "--weight-format=Q8.0"
    perceptron("run", "four-dots", "--engine=fixed", *formats, "--save=m.json", "--trace=key.csv")

    def call(name, old="", new=""):
        text = Path(f"{name}.v").read_text()
        assert old in text
        Path(f"{name}.v").write_text(text.replace(old, new))
        tools.run("iverilog", ["-DBENCH", "-o", "tb", f"{name}.v"], Path.cwd())
        tools.run("vvp", ["tb"], Path.cwd())

    return call


def blamed(found):
    return found["mistake"], found["fault"]["clock"], found["fault"]["signal"]


def test_set_up_words_and_inputs_a_clock_early(perceptron, simulate):
    simulate("set_up")
    printed = perceptron("compare", "--capture=wave.vcd", "--ports=set_up.toml")
    assert (printed.status, "right in 24 samples" in printed.out) == (0, True)
    assert "(prediction, weights)" in printed.out
    stated = "compare", "--capture=wave.vcd", "--ports=set_up.toml", "--json"
    assert perceptron(*stated, "--init=-3,2,1").json["passed"]
    assert perceptron(*stated, "--init=-3,2,2").json["fault"]["signal"] == "tb.dut.wb"


@pytest.mark.parametrize(
    ("name", "old", "new", "wanted"),
    [
        ("set_up", "bias <= bias + sign;", "", ("bias-not-updated", 13, "tb.dut.bias")),
        ("set_up", "if (wrong)", "if (0)", ("never-learns", 13, "tb.dut.bias")),
        ("set_up", "fires <= sum > 0", "fires <= sum <= 0", (None, 9, "tb.dut.fires")),
        ("set_up", "wb + sign * b", "wb + sign * a", (None, 13, "tb.dut.wb")),
        ("trains_itself", "net <= 0 :", "net < 0 :", ("tie", 4, "tb.dut.wrong")),
        ("trains_itself", "net <= w0 + ", "net <= ", ("bias-not-in-score", 7, "tb.dut.net")),
        (
            "trains_itself",
            "if (wrong)",
            "if (wrong && row == 3)",
            ("once-per-pass", 5, "tb.dut.w0"),
        ),
        ("trains_itself", "w1 + sign * x1", "w1 + x1", (None, 11, "tb.dut.w1")),
    ],
)
def test_a_wrong_design_is_caught_at_its_clock(perceptron, simulate, name, old, new, wanted):
    simulate(name, old, new)
    printed = perceptron("compare", "--capture=wave.vcd", f"--ports={name}.toml", "--json")
    assert (printed.status, blamed(printed.json)) == (3, wanted)


def test_a_design_that_trains_itself(perceptron, simulate):
    simulate("trains_itself")
    printed = perceptron("compare", "--capture=wave.vcd", "--ports=trains_itself.toml")
    assert "20 samples and 7 corrections (score, corrected, weights)" in printed.out
    for options in [], ["--ports=trains_itself.toml"]:
        assert (
            "SAME: both make the same 7" in perceptron("diff", "key.csv", "wave.vcd", *options).out
        )


def test_diff_with_a_map_names_the_slip(perceptron, simulate):
    simulate("trains_itself", "net <= w0 + ", "net <= ")
    found = perceptron("diff", "key.csv", "wave.vcd", "--ports=trains_itself.toml", "--json").json
    first = found["first_difference"]
    assert (found["mistake"], first["field"], first["clock"]) == ("bias-not-in-score", "score", 7)


def test_a_design_that_only_predicts_is_watched_and_driven(perceptron, simulate):
    simulate("predicts")
    assert "right in 256 samples" in perceptron("compare", "--capture=wave.vcd", *MODEL).out
    assert perceptron("compare", "four-dots", "--rtl=predicts.v", *MODEL).status == 0
    for source in ["--capture=wave.vcd"], ["four-dots", "--rtl=predicts.v"]:
        printed = perceptron("compare", *source, "--ports=predicts.toml")
        assert (printed.status, "Give its weights as --model" in printed.err) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "slip"),
    [
        ("p1 + p2 - 1 > 0", "p1 + p2 > 0", "bias-not-in-score"),
        ("input signed [3:0] x1, x2", "input [3:0] x1, x2", None),
        ("{out_valid, valid} <= {valid, in_valid}", "out_valid <= in_valid", "stale-prediction"),
    ],
)
def test_a_wrong_predictor_is_caught_both_ways(perceptron, simulate, old, new, slip):
    simulate("predicts", old, new)
    watched = perceptron("compare", "--capture=wave.vcd", *MODEL, "--json").json
    driven = perceptron("compare", "four-dots", "--rtl=predicts.v", *MODEL, "--json").json
    assert (watched["passed"], driven["passed"]) == (False, False)
    assert watched["fault"]["signal"] == "tb.dut.positive"
    assert slip is None or slip in watched["slips"]
