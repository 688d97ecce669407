"""`compare --rtl` on designs that have our ports: right ones, and ones with planted faults."""

from pathlib import Path

import pytest

from circuits import planted
from perceptron_machine import compare
from perceptron_machine.judge.designs import comparing
from perceptron_machine.judge.timeout import Limits

pytestmark = pytest.mark.needs("iverilog")
SOLUTION = Path(__file__).with_name("student.v").read_text()
FORMATS = "--input-format=Q4.0", "--weight-format=Q8.0"


@pytest.fixture
def mark(perceptron):
    def call(old="", new="", *options):
        assert old in SOLUTION
        Path("my perceptron.v").write_text(SOLUTION.replace(old, new))
        return perceptron("compare", "four-dots", *FORMATS, "--rtl", "my perceptron.v", *options)

    return call


def test_a_correct_solution_passes(mark):
    printed = mark()
    assert printed.status == 0
    assert "same 7 corrections" in printed.out
    assert "also passed corner values" in printed.out


@pytest.mark.slow
@pytest.mark.parametrize("core", ["parallel", "folded", "serial"])
def test_our_own_export_passes_and_fails_with_a_fault(perceptron, core):
    assert perceptron("export", "four-dots", "--core", core, "--out", "out").status == 0
    command = "compare", "four-dots", "--core", core, "--rtl", "out/perceptron.v"
    assert perceptron(*command).status == 0
    source = Path("out/perceptron.v")
    source.write_text(planted(source.read_text(), "posedge clk", "negedge reset"))
    assert perceptron(*command).status == 3


@pytest.mark.slow
def test_a_design_need_not_keep_the_stricter_rules_of_our_own_cores(mark):
    """This one serves no request while a result waits, and reads w2 past the last weight."""
    solution = SOLUTION.replace("weight_valid &&", "weight_valid && weight_ready &&")
    solution = solution.replace("weight_ready = 1;", "weight_ready = !result_valid;")
    assert mark(SOLUTION, solution).status == 0


@pytest.mark.parametrize(
    ("old", "new", "place", "fault"),
    [
        ("wa * a", "wa * sample_data[3:0]", "pass 1, sample 4", ("score", "767", "-1")),
        ("score <= 0 :", "score < 0 :", "pass 1, sample 1", ("corrected", "0", "1")),
        ("bias <= limited(sum0);", "", "pass 1, sample 1", ("w0", "0", "1")),
        ("limited = outside(sum) ?", "limited = 0 ?", "corner values", ("w0", "-128", "127")),
        ("= sample_learn && mistake", "= mistake", "learn 0", ("corrected", "1", "0")),
    ],
    ids=["unsigned multiply", "other tie rule", "no bias update", "wrap", "always learns"],
)
def test_a_planted_error_is_named_with_both_values(mark, old, new, place, fault):
    printed = mark(old, new, "--json")
    found = printed.json["fault"]
    assert (printed.status, printed.json["same"]) == (3, False)
    assert (found["field"], found["circuit"], found["model"]) == fault
    assert place in found["place"]
    assert "{} is {}, and should be {}".format(*fault) in printed.err


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        ("{bias, wa, wb} <= 0;", "", 3, "weight_value has unknown bits"),
        ("result_valid <= 1;", "", 3, "hangs at sample 1: result_valid stayed low"),
        ("if (result_ready) result_valid", "result_valid", 3, "a result was withdrawn"),
        ("[12:0] result_score", "[7:0] result_score", 2, "should be an output of 13 bits"),
        ("sample_learn", "learn", 2, "sample_learn is missing"),
        ("input clk,", "input clk, input enable,", 2, "enable is an input that nothing drives"),
        ("module perceptron", "module mine", 2, "has no module `perceptron`"),
        ("assign weight_ready = 1;", "assign weight_ready = ;", 2, "my perceptron.v:43"),
    ],
)
def test_other_faults_are_reported_as_what_they_are(mark, old, new, status, said):
    printed = mark(old, new)
    assert printed.status == status
    assert said in printed.err


HANDSHAKE = "assign weight_ready = 1;"
HELD_RESULT = SOLUTION.replace("output reg result_valid", "output result_valid")
HELD_RESULT = HELD_RESULT.replace("result_valid <=", "full <=").replace("{result_valid", "{full")
HELD_RESULT = HELD_RESULT.replace("!result_valid", "!full").replace(
    "reg signed [7:0] b", "reg full;\nreg signed [7:0] b"
)


@pytest.mark.parametrize(
    ("logic", "status"),
    [
        ("assign result_valid = full;", 0),
        ("assign result_valid = full && result_ready;", 3),
        (
            "reg asked; always @(posedge clk) asked <= result_ready || result_valid;"
            "assign result_valid = full && (asked || result_ready);",
            3,
        ),
    ],
    ids=["right", "only while ready", "from ready on"],
)
def test_a_valid_must_not_wait_for_ready(perceptron, logic, status):
    Path("mine.v").write_text(HELD_RESULT.replace(HANDSHAKE, HANDSHAKE + logic))
    printed = perceptron("compare", "four-dots", *FORMATS, "--rtl", "mine.v")
    assert printed.status == status
    assert ("result_ready waits for result_valid" in printed.err) == bool(status)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("wire signed [12:0] score", "wire signed [11:0] score", "is -1921, and should be 2175"),
        ("wb <= limited(sum2)", "wb <= sum2", "w2 is -121, and should be 127"),
        (" || outside(sum1)", "", "overflow is 0, and should be 1"),
        ("(!result_valid || result_ready)", "result_ready", "waits for result_valid"),
        (
            "{result_valid, weight_done} <= 0;",
            "weight_done <= 0; if (result_valid === 1'bx) result_valid <= 0;",
            "a result came for no sample",
        ),
    ],
    ids=[
        "narrow score",
        "one weight wraps",
        "one weight is not flagged",
        "stalls whenever ready is low",
        "a reset keeps the result",
    ],
)
def test_a_fault_that_no_data_shows_is_caught(mark, old, new, said):
    printed = mark(old, new)
    assert printed.status == 3
    assert said in printed.err


def test_what_the_circuit_prints_is_not_the_verdict(mark):
    assert mark("endmodule", 'initial $display("FAIL count: 0");\nendmodule').status == 0


@pytest.fixture
def two_files(perceptron):
    """The top module, and in another folder a module that it uses, with a file to include."""
    Path("top.v").write_text(SOLUTION.replace(HANDSHAKE, "high one (weight_ready);"))
    Path("parts").mkdir()
    Path("parts/level.vh").write_text("`define LEVEL 1\n")
    Path("parts/high.v").write_text(
        '`include "level.vh"\nmodule high (output y); assign y = `LEVEL; endmodule\n'
    )
    return "top.v", "parts/high.v"


def test_every_rtl_file_is_compiled(perceptron, two_files):
    top, part = two_files
    printed = perceptron("compare", "four-dots", *FORMATS, "--rtl", top, "--rtl", part)
    assert (printed.status, f"{top} + {part} also passed" in printed.out) == (0, True)
    formats = {"input_format": "Q4.0", "weight_format": "Q8.0"}
    assert compare("four-dots", rtl=[Path(part), top, f"./{top}"], **formats).same

    alone = perceptron("compare", "four-dots", *FORMATS, "--rtl", top)
    assert (alone.status, "its own --rtl" in alone.err) == (2, True)


@pytest.mark.parametrize("first", ["not Verilog", SOLUTION], ids=["broken", "a second top"])
def test_an_earlier_rtl_file_is_not_passed_over(perceptron, first):
    Path("first.v").write_text(first)
    Path("right.v").write_text(SOLUTION)
    printed = perceptron("compare", "four-dots", *FORMATS, "--rtl", "first.v", "--rtl", "right.v")
    assert (printed.status, "first.v:" in printed.err) == (2, True)


def test_no_rtl_file_is_overwritten(perceptron, two_files):
    top, part = two_files
    printed = perceptron("compare", "or", "--rtl", top, "--rtl", part, "--trace", top)
    assert (printed.status, "would overwrite" in printed.err) == (2, True)


def test_an_empty_list_of_files_does_not_pass_as_our_circuit():
    with pytest.raises(ValueError, match="names no file"):
        compare("or", rtl=[])


@pytest.mark.slow
def test_a_loop_without_a_clock_is_a_hang(mark, monkeypatch):
    monkeypatch.setattr(comparing, "PATIENT", Limits(answer_seconds=1))
    printed = mark("endmodule", "reg spin; initial forever spin = !spin;\nendmodule")
    assert (printed.status, "hangs" in printed.err) == (3, True)


@pytest.mark.slow
def test_a_loop_that_only_stalls_bring_out_is_a_hang(mark, monkeypatch):
    monkeypatch.setattr(comparing, "PATIENT", Limits(answer_seconds=2))
    loop = "reg spin; always @(posedge clk) while (result_valid && !result_ready) spin = !spin;"
    printed = mark("endmodule", f"{loop}\nendmodule")
    assert (printed.status, "hangs" in printed.err) == (3, True)


def test_the_empty_module_has_the_right_ports_and_does_not_pass(perceptron):
    assert perceptron("export", "four-dots", "--skeleton", "--out", "task").status == 0
    assert perceptron("compare", "four-dots", "--rtl", "task/perceptron.v").status == 3


def test_a_missing_file_is_named(perceptron):
    printed = perceptron("compare", "or", "--rtl", "gone.v")
    assert (printed.status, "There is no file gone.v" in printed.err) == (2, True)
