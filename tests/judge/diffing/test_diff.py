"""`diff` on our own traces, on tables that a testbench printed, and on waveforms."""

import gzip
from pathlib import Path

import pytest

from perceptron_machine import Samples, diff, run
from perceptron_sim import tools

# Four dots: pass, sample, score and the new weights.
ROWS = [
    (1, 1, 0, 1, 1, 3),
    (1, 3, 6, 0, -1, 2),
    (2, 3, 0, -1, -3, 1),
    (3, 1, -1, 0, -2, 4),
    (3, 3, 0, -1, -4, 3),
    (4, 2, 0, 0, -2, 6),
    (4, 3, 2, -1, -4, 5),
]


@pytest.fixture
def against(perceptron):
    """Compares some text with the model's trace of the four dots."""
    perceptron("run", "four-dots", "--engine=fixed", "--weight-format=Q8.4", "--trace", "ours.csv")

    def call(text, *options, encoding="utf-8"):
        Path("theirs").write_bytes(text.encode(encoding))
        return perceptron("diff", "ours.csv", "theirs", *options)

    return call


def table(header="pass,sample,score,w0,w1,w2", rows=ROWS, separator=","):
    return "\n".join([header, *(separator.join(map(str, row)) for row in rows)]) + "\n"


def test_an_edited_weight_is_named_with_both_values(against):
    ours = Path("ours.csv").read_text()
    assert against(ours).status == 0
    printed = against(ours.replace("0,-2,4,0", "0,-2,5,0"), "--json")
    assert (printed.status, printed.json["same"]) == (1, False)
    wanted = {"pass": 3, "sample": 1, "correction": 4, "field": "w2", "a": "4", "b": "5"}
    assert printed.json["first_difference"] == wanted


def test_different_arithmetic_is_the_same_if_it_corrects_the_same_samples():
    ours, theirs = (run("movies", engine=engine).trace for engine in ("fixed", "float"))
    result = diff(ours, theirs)
    assert result.same
    assert 0 < result.drift < 0.01
    assert diff(ours, theirs, tolerance=0.01).same
    assert diff(ours, theirs, tolerance=0).first_difference.field == "w4"


@pytest.mark.parametrize("order", ["given", "reversed"])
def test_diff_finds_the_place_that_compare_does(perceptron, order):
    options = "four-dots", "--weight-format=Q3.0", "--overflow=wrap", f"--order={order}"
    wanted = perceptron("compare", *options, "--trace=a.csv", "--json").json["first_difference"]
    perceptron("run", *options, "--engine=float", "--trace=b.csv")
    for pair in ("a.csv", "b.csv"), ("b.csv", "a.csv"):
        found = perceptron("diff", *pair, "--json").json["first_difference"]
        assert (found["pass"], found["sample"]) == (wanted["pass"], wanted["sample"])


@pytest.mark.parametrize(
    "text",
    [
        table(),
        table("W2,W1,Bias,Score,Sample,Epoch", [row[::-1] for row in ROWS]),
        table("pass ; sample ; score ; w[0] ; w[1] ; w[2]", separator=" ;  "),
        table("pass sample score w0 w1 w2", separator="    ").replace("\n", "\r\n\r\n"),
        table("pass\tsample\tscore\tw0\tw1\tw2", [(*r[:5], f"{r[5]},0") for r in ROWS], "\t"),
        "VCD info: dumpfile opened\nMy bench\n" + table() + "tb.v:40: $finish called at 90 (1s)\n",
        table("time,w0,w1,w2", [(9, 0, 0, 0), *[(9, *row[3:]) for row in ROWS for _ in "ab"]]),
        table("sample,corrected,w1", [(r[1], flag, r[4]) for r in ROWS for flag in (1, 0)]),
    ],
)
def test_a_bare_table_as_a_testbench_prints_it(against, text):
    printed = against(text)
    assert (printed.status, "the same 7 corrections" in printed.out) == (0, True)
    assert against(text.replace("-3", "-7")).status == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_trace_that_a_spreadsheet_saved(against, encoding):
    lines = Path("ours.csv").read_text().replace(",", ";").splitlines()
    saved = "".join(f'"{line}";;;;;;;\r\n' if "#" in line else line + "\r\n" for line in lines)
    assert against(saved, encoding=encoding).status == 0
    assert "cut short" in against(saved[: saved.index('"# outcome')], encoding=encoding).err


def test_a_packed_trace(against, perceptron):
    Path("ours.csv.gz").write_bytes(gzip.compress(Path("ours.csv").read_bytes()))
    assert perceptron("diff", "ours.csv", "ours.csv.gz").status == 0


@pytest.mark.parametrize("word", [str, lambda raw: raw % 4096, lambda raw: hex(raw % 4096)])
def test_raw_integers_with_a_given_format(against, word):
    text = table(rows=[(*r[:2], 16 * r[2], *(word(16 * w) for w in r[3:])) for r in ROWS])
    assert "For raw integers, give --weight-format" in against(text).out
    assert against(text, "--weight-format=Q8.4").status == 0
    printed = against(text, "--weight-format=Q8.4", "--input-format=Q3.0")
    assert (printed.status, "score" in printed.out.splitlines()[0]) == (0, True)


def test_counting_from_zero_is_never_guessed(against):
    text = table(rows=[(p - 1, s - 1, *rest) for p, s, *rest in ROWS])
    assert "add --from-zero" in against(text).err
    assert against(text, "--from-zero").status == 0


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (table(rows=ROWS[:5]), 1, "theirs, its end: next comes nothing"),
        (table(rows=[*ROWS, (5, 1, 0, 0, 0, 0)]), 1, "correction 8 (pass 5, sample 1)"),
        (table().replace("-3", "x"), 1, "line 4: w1 is unknown bits (x)"),
        (table().replace("-3", "-3?"), 2, "line 4: w1 is '-3?', not a number"),
        (table("pass,sample,score,w1,w2,w3"), 2, "has a column w3"),
        (table("a,b,c,d,e,f"), 2, "no row that names a trace's columns"),
        ("", 2, "no row that names"),
    ],
)
def test_what_is_wrong_with_a_table(against, text, status, said):
    printed = against(text)
    assert printed.status == status
    assert said in " ".join((printed.out + printed.err).split())


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        ["--weight-format=Q8.4", "--rate=0.25"],
        ["--core=serial", "--keep=best", "--init=random", "--seed=3"],
        ["--core=folded", "--init=1,2,3"],
    ],
)
def test_our_own_waveform_holds_the_trace(perceptron, options):
    perceptron("run", "four-dots", *options, "--engine=myhdl", "--trace=t.csv", "--vcd=t.vcd")
    perceptron("run", "four-dots", *options, "--order=reversed", "--trace=other.csv")
    assert perceptron("diff", "t.vcd", "t.csv").status == 0
    assert perceptron("diff", "t.vcd", "t.vcd").status == 0
    assert perceptron("diff", "other.csv", "t.vcd").status == 1


@pytest.mark.slow
def test_a_waveform_of_several_classes(tmp_path):
    samples = Samples([[0, 0], [2, 0], [0, 2]], [0, 1, 2], ("a", "b", "c"))
    made = run(samples, engine="myhdl", vcd=tmp_path / "t.vcd")
    result = diff(made.trace, tmp_path / "t.vcd")
    assert (result.same, result.agreed) == (True, made.corrections)


BENCH = """
module tb;
    reg clock = 0;
    reg signed [11:0] b, u, v;
    always #5 clock = !clock;
    initial begin
        $dumpfile("mine.vcd");
        $dumpvars;
        @(posedge clock) {b, u, v} <= 0;
        UPDATES
        #20 $finish;
    end
endmodule
"""


@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(
    ("fault", "found"),
    [
        (("", ""), None),
        (("v <= 64", "v <= 65"), (3, 1, "w2", "4", "4.0625")),
        (("b <= 16;", ";"), (1, 1, "w0", "1", "0")),
    ],
)
def test_a_users_waveform_that_updates_a_weight_a_clock(against, perceptron, fault, found):
    updates = " ".join(
        f"@(posedge clock) {name} <= {16 * weight};"
        for row in ROWS
        for name, weight in zip("buv", row[3:], strict=True)
    )
    Path("tb.v").write_text(BENCH.replace("UPDATES", updates.replace(*fault)))
    tools.run("iverilog", ["-o", "tb", "tb.v"], Path.cwd())
    tools.run("vvp", ["tb"], Path.cwd())
    assert "Give --weights from among 'tb.b'" in perceptron("diff", "ours.csv", "mine.vcd").err
    command = "diff", "ours.csv", "mine.vcd", "--weights=b,tb.u,v"
    assert perceptron(*command).status == (found is not None)  # with no clock, each change counts
    first = perceptron(*command, "--clock=clock", "--json").json["first_difference"]
    assert (first and tuple(first[key] for key in ("pass", "sample", "field", "a", "b"))) == found


@pytest.mark.needs("iverilog")
def test_the_waveform_that_icarus_writes_holds_the_trace(perceptron):
    perceptron("run", "four-dots", "--engine=icarus", "--trace=t.csv", "--vcd=t.vcd")
    assert perceptron("diff", "t.vcd", "t.csv").status == 0


@pytest.mark.parametrize(
    "other", ["parameter 32 ~~ RESET", "parameter 32 ~~ w3", "reg 1 ~~ CLK", "wire 8 ~~ W1"]
)
def test_a_parameter_or_a_name_in_capitals_is_not_taken_for_a_signal(perceptron, other):
    perceptron("run", "four-dots", "--engine=myhdl", "--trace=t.csv", "--vcd=t.vcd")
    wave = Path("t.vcd").read_text()
    Path("t.vcd").write_text(wave.replace("$var", f"$var {other} $end\n$var", 1))
    assert perceptron("diff", "t.vcd", "t.csv").status == 0


@pytest.mark.needs("iverilog")
def test_a_folded_cores_pipeline_registers_are_not_taken_for_its_weights(perceptron):
    options = "--core=folded", "--engine=icarus", "--vcd=f.vcd", "--trace=t.csv"
    assert perceptron("run", "or", *options).status == 0
    printed = perceptron("diff", "f.vcd", "t.csv")
    assert (printed.status, "SAME: both make the same 5 corrections" in printed.out) == (0, True)
