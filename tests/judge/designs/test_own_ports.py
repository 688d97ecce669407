"""Designs with ports of their own, judged by a port map."""

import json
import pickle
import tomllib
from pathlib import Path

import pytest

from circuits import on
from perceptron_machine import CircuitError, InputError, compare

pytestmark = pytest.mark.needs("iverilog")

HALVES = {"input_format": "Q3.1", "weight_format": "Q5.1", "rate": 0.5}
WHOLE = {"input_format": "Q4.0", "weight_format": "Q6.0"}
FLAGS = "--input-format=Q4.0", "--weight-format=Q6.0"
THREE = "compare", "four-dots", *FLAGS, "--rtl", "three_files", "--ports", "three_files/ports.toml"
PLAIN = {
    "top": "my_perceptron",
    "clock": "clk",
    "reset": "!rst_n",
    "inputs": ["x1", "x2"],
    "target": "y",
    "start": "train",
    "clocks": 1,
    "weights": ["b", "w1", "w2"],
}
STREAMED = {
    "clock": "clk_i",
    "reset": "rst_i",
    "inputs": "io[3:0]",
    "serial": True,
    "last": "io[7]",
    "learn": "io[6]",
    "target": "io[5:4]",
    "target_values": [-1, 1],
    "start": "valid",
    "ready": "ready",
    "done": "answered",
    "prediction": "answer",
    "prediction_values": [-1, 1],
    "load": "set",
    "load_data": "preset",
    "weights": "packed_weights",
    "packing": "high-first",
    "constants": {"ena": 1},
}
LEARNER = {
    "clock": "Clk",
    "reset": "!nReset",
    "inputs": "X",
    "target": "Positive_Class",
    "start": "Go",
    "weights": "lanes({0..2}).lane.held",
    "score": "net",
    "prediction": "Fires",
    "combinational": ["score", "prediction"],
    "parameters": {"LIMIT": 31},
}


def verdict_of(rtl, ports, **options):
    try:
        return compare("four-dots", rtl=rtl, ports=ports, **options).verdict
    except CircuitError as error:
        return error.verdict


def plain(**changes):
    ports = {key: value for key, value in (PLAIN | changes).items() if value is not None}
    return verdict_of("plain.v", ports, **HALVES)


def test_three_files_with_their_own_names_need_only_a_map(perceptron, designs):
    done = perceptron(*THREE)
    assert done.status == 0
    assert "same 7 corrections" in done.out
    assert "three_files also passed corner values, clocks without a sample." in done.out
    assert "the corrected flag, the overflow flag: not shown by the design" in done.out


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["icarus", on("verilator")])
def test_the_engine_is_honoured_and_gives_the_same_fault(perceptron, designs, engine):
    right = perceptron(*THREE, "--engine", engine, "--json").json
    assert (right["passed"], right["hardware"]["engine"]) == (True, engine)
    assert right["hardware"]["weights"] == [-1, -4, 5]
    left_out = [entry["check"] for entry in right["not_checked"]]
    assert ("unknown bits" in left_out) == (engine == "verilator")

    designs(
        "three_files/datapath.v", "clamp = value > TOP ? TOP :", "clamp = value > TOP ? TOP - 1 :"
    )
    wrong = perceptron(*THREE, "--engine", engine, "--json").json
    assert (wrong["fault"]["circuit"], wrong["fault"]["model"], wrong["mistake"]) == (
        "30",
        "31",
        None,
    )
    assert wrong["diagnosis"].startswith("No known slip")


STALE = (
    "reg signed [5:0] ob, o1, o2;"
    "always @(posedge clk) if (!rst_n) {ob, o1, o2} <= 0;"
    "else if (train) {ob, o1, o2} <= {b, w1, w2};"
    "wire signed [11:0] net = ob * 2 + o1 * x1 + o2 * x2;"
)
SLIPS = [
    ("tie", "net <= 0 :", "net < 0 :"),
    ("wraps", "sum > 31 ? 31 : sum < -32 ? -32 : sum", "sum"),
    ("rounding", "(x + 1) >>> 1", "x >>> 1"),
    ("narrow-score", "[11:0] net", "[7:0] net"),
    ("bias-not-updated", "b <= moved(b, 2);", ""),
    ("reversed-sign", "y ? w + step", "!y ? w + step"),
    ("unsigned-inputs", "w1 * x1 + w2 * x2", "w1 * $signed({1'b0, x1}) + w2 * $signed({1'b0, x2})"),
    ("stale-weights", "wire signed [11:0] net = b * 2 + w1 * x1 + w2 * x2;", STALE),
    ("bias-input-raw", "b * 2 +", "b +"),
    ("always-corrects", "train && wrong", "train"),
    (None, "moved(w2, x2)", "moved(w2, x1)"),
]


@pytest.mark.parametrize(("slip", "old", "new"), SLIPS, ids=[str(slip[0]) for slip in SLIPS])
def test_each_slip_is_named_from_the_weights_alone(designs, slip, old, new):
    designs("plain.v", old, new)
    verdict = plain()
    assert (verdict.passed, verdict.mistake) == (False, slip)


@pytest.mark.parametrize(("slip", "old", "new"), [("right", "", ""), *SLIPS[:3]])
def test_a_prediction_alone_is_enough(designs, slip, old, new):
    designs("plain.v", old, new)
    verdict = plain(weights=None, prediction="fires", combinational=["prediction"])
    assert (verdict.passed, verdict.mistake) == ((True, None) if slip == "right" else (False, slip))
    assert verdict.not_checked[-3].check.startswith("the weights, the score")


def test_two_slips_at_once_are_not_taken_for_the_first(designs):
    """The data's run shows only the tie. The corners that follow show that it is not all."""
    for _, old, new in (SLIPS[0], SLIPS[2]):
        designs("plain.v", old, new)
    verdict = plain()
    assert (verdict.fault.place, verdict.slips) == ("at pass 1, sample 1", ())


def test_a_fault_is_worked_out(perceptron, designs):
    designs("plain.v", *SLIPS[2][1:])
    Path("map.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in PLAIN.items()))
    Path("dots.csv").write_text("-1.5,1,0\n1,1,1\n")
    formats = "--input-format=Q3.1", "--weight-format=Q5.1", "--rate=0.5"
    command = "compare", "dots.csv", *formats, "--rtl", "plain.v", "--ports", "map.toml"
    done = perceptron(*command)
    assert done.status == 3
    said = [" ".join(line.split()) for line in done.err.splitlines()]
    assert said[2:11] == [
        "inputs (-1.5, 1)",
        "label -1",
        "weights before (0, 0, 0)",
        "score 0 + 0 * (-1.5) + 0 * 1 = 0",
        "rule a negative sample is corrected at a score of 0 or more, so this one is corrected",
        "step of w1 0.5 * (-1.5) = -0.75, which rounds to the nearest to -0.5",
        "w1 0 - (-0.5) = 0.5",
        "w1 is 1 in bits 00001.0",
        "should be 0.5 in bits 00000.1",
    ]
    assert "The slip is 'rounding'." in done.err
    found = perceptron(*command, "--json").json
    assert (found["same"], found["mistake"], found["fault"]["field"]) == (False, "rounding", "w1")
    assert found["fault"]["working"]["given"]["inputs"] == "(-1.5, 1)"


def test_the_error_carries_its_verdict_to_another_process(designs):
    designs("plain.v", *SLIPS[0][1:])
    with pytest.raises(CircuitError) as caught:
        compare("four-dots", rtl="plain.v", ports=PLAIN, **HALVES)
    again = pickle.loads(pickle.dumps(caught.value))
    assert (str(again), again.verdict.mistake) == (str(caught.value), "tie")


def test_a_design_that_learns_without_its_start_is_caught(designs):
    designs("plain.v", "train && wrong", "wrong")
    verdict = plain(startup=0)
    assert verdict.fault.check == "clocks without a sample"
    assert plain(start=None, constants={"train": 1}).passed


def test_a_design_with_no_reset_is_powered_on_afresh(designs):
    designs("plain.v", "endmodule", "initial {b, w1, w2} = 0;\nendmodule")
    assert plain(reset=None, constants={"rst_n": 1}).passed


def test_a_falling_clock_and_an_inverted_target(designs):
    designs("plain.v", "posedge", "negedge")
    designs("plain.v", "y ?", "!y ?")
    assert plain(clock="!clk", target="!y").passed
    assert not plain(clock="!clk").passed


def test_a_result_that_is_read_too_late_gets_a_hint(designs):
    verdict = plain(prediction="fires")
    assert 'add combinational = ["prediction"]' in verdict.notes[-1]


def test_a_design_may_wake_up_with_weights(designs):
    designs("plain.v", "{b, w1, w2} <= 0", "{b, w1, w2} <= {6'd2, 6'd0, 6'd3}")
    assert "`init`" in plain().notes[-1]
    assert verdict_of("plain.v", PLAIN, init="1,0,1.5", **HALVES).passed


@pytest.mark.parametrize("engine", ["icarus", on("verilator", exhaustive=True)])
def test_serial_inputs_handshakes_loads_and_packed_buses(designs, engine):
    verdict = verdict_of("streamed.sv", STREAMED, engine=engine, **WHOLE)
    assert verdict.passed
    assert not any("loaded" in left.reason for left in verdict.not_checked)
    designs("streamed.sv", "io[6] && ", "")
    verdict = verdict_of("streamed.sv", STREAMED, engine=engine, **WHOLE)
    assert verdict.mistake == "learns-while-predicting"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "answered <= busy == 1",
            "answered <= 0",
            "hangs at sample 1: done (answered) did not come",
        ),
        ("rest == 2;", "rest == 3;", "hangs at sample 1: ready (ready) did not come"),
        (": -2'sd1", ": 2'sd0", "answer is 0 at sample 1, which is neither -1 nor 1"),
        ("else if (set) {bias, w1, w2} <= preset;", "", "That is the signal packed_weights"),
    ],
)
def test_a_design_that_gives_no_answer(designs, old, new, said):
    designs("streamed.sv", old, new)
    verdict = verdict_of("streamed.sv", STREAMED, **WHOLE)
    assert said in " ".join([verdict.fault.message, *verdict.notes])
    assert (verdict.fault.kind, verdict.mistake) == ("behaviour", None)


@pytest.mark.slow
@pytest.mark.needs("ghdl")
def test_vhdl_with_types_of_its_own_and_weights_deep_inside(designs):
    before = Path("vhdl/cell.vhd").read_bytes()
    assert verdict_of("vhdl", LEARNER, **WHOLE).passed
    assert verdict_of("vhdl", LEARNER | {"weights": "w({0..2})"}, **WHOLE).passed
    assert Path("vhdl/cell.vhd").read_bytes() == before
    for name in ("lanes(0).lane.gone", "lanes(7).lane.held", "whole"):
        with pytest.raises(InputError, match="has no signal"):
            verdict_of("vhdl", LEARNER | {"weights": [name, "w(1)", "w(2)"]}, **WHOLE)
    designs("vhdl/a_top.vhd", "net <= 0", "net < 0")
    assert verdict_of("vhdl", LEARNER, **WHOLE).mistake == "tie"


@pytest.mark.slow
def test_limits_that_no_samples_reach_are_owned_up_to(perceptron, designs):
    wide = "--parameter", "W=16", "--weight-format=Q16.0"
    designs("three_files/datapath.v", "clamp = value > TOP", "clamp = 0 && value > TOP")
    found = perceptron(*(word for word in THREE if word != FLAGS[1]), *wide, "--json").json
    assert found["passed"]
    assert "overflow" in [entry["check"] for entry in found["not_checked"]]


def test_a_map_is_offered(perceptron, designs):
    formats = "--input-format=Q3.1", "--weight-format=Q5.1", "--rate=0.5"
    done = perceptron("compare", "four-dots", *formats, "--rtl", "plain.v")
    assert (done.status, "plain.v has ports of its own" in done.err) == (2, True)
    offered = done.err.partition("\n\n")[2]
    assert tomllib.loads(offered) == {"top": "my_perceptron"}
    assert all(f"# {key} = " in offered for key in PLAIN.keys() - {"top", "clocks"})
    assert "# Its inputs: clk, rst_n, " in offered


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"clok": "clk"}, "no key 'clok'. Did you mean clock"),
        ({"clocks": "3"}, "clocks must be from 0 to"),
        ({"clock": None}, "the key clock is missing"),
        ({"clock": "clck"}, "not an input of my_perceptron. Did you mean clk"),
        ({"start": None}, "nothing drives the input train"),
        ({"inputs": ["x1", "x1"]}, "x1 is driven twice"),
        ({"inputs": ["x1", "x2", "y"]}, "inputs has 3 names, and this data needs 2"),
        ({"inputs": ["x1[2:0]", "x2"]}, "has 3 bits a word, and Q3.1 needs 4"),
        ({"inputs": ["x1[4:1]", "x2"]}, "is not in x1"),
        ({"weights": ["b", "w1", "w9"]}, "has no signal w9"),
        ({"weights": ["b", "w1", "y"]}, "y has 1 bit a word, and Q5.1 needs 6"),
        ({"weights": ["b", "w1", "w2); $finish; ("]}, "not the name of a signal"),
        ({"weights": None}, "nothing can be judged"),
        ({"target_values": [-1, 1]}, "y is too narrow"),
        ({"load": "train"}, "load has no use without load_data"),
        ({"updated": "w1"}, "updated does not apply here"),
        ({"top": "theirs"}, "has no module `theirs`.*It has: my_perceptron"),
        ({"parameters": {"W": 3}}, "has no parameter W"),
    ],
)
def test_a_map_that_cannot_work_is_refused(designs, changes, said):
    with pytest.raises(InputError, match=said):
        plain(**changes)


def test_a_local_parameter_cannot_be_set(designs):
    designs("plain.v", "endmodule", "localparam W = 2;\nendmodule")
    with pytest.raises(InputError, match="has no parameter W"):
        plain(parameters={"W": 3})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_map_as_windows_saves_it(designs, encoding):
    text = "".join(f"{key} = {json.dumps(value)}\r\n" for key, value in PLAIN.items())
    Path("map.toml").write_bytes(text.encode(encoding))
    assert verdict_of("plain.v", "map.toml", **HALVES).passed
