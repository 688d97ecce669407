"""Tests the export of a circuit that only predicts, and feeds it as its README says."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

import perceptron_machine as pm
from circuits import on, planted, run_testbench
from perceptron_model.errors import DataWarning
from perceptron_model.formats import pack
from perceptron_sim import tools
from perceptron_sim.synthesis.yosys import synthesize
from support import PUBLIC_DATA

STORED = Path(__file__).parent.parent / "release" / "stored"
WDBC = PUBLIC_DATA / "wdbc.data"
READING = {"label": 2, "drop": 1, "scale": "standard"}


@pytest.mark.parametrize(
    ("engine", "lang", "version", "data"),
    [
        on("icarus", "verilog", "1-float", ["movies"]),
        on("icarus", "verilog", "2-plugboard", ["parity"]),
        on("ghdl", "vhdl", "2", [STORED / "pets.csv"]),
        on("icarus", "verilog", "1", []),
    ],
)
def test_any_saved_model_is_exported_and_passes(engine, lang, version, data, perceptron, tmp_path):
    model = STORED / f"model-{version}.json"
    options = "--model", model, "--predict-only", "--lang", lang, "--out=."
    done = perceptron("export", *data, *options)
    assert (done.status, "weights are rounded" in done.err) == (0, "float" in version)
    assert run_testbench(tmp_path, lang).stdout.startswith("PASS")
    readme = Path("README.md").read_text()
    assert re.findall(r"\| `(\w+)` \| (?:in|out) ", readme) == [
        *("clk", "reset", "sample_valid", "sample_ready", "sample_data"),
        *("result_valid", "result_ready", "result_score", "result_prediction"),
    ]
    assert "update_unit" not in next(tmp_path.glob("perceptron.v*")).read_text()
    if data:
        predicted = pm.predict(model, data[0], engine="fixed").indices.tolist()
        lines = Path("perceptron_results.txt").read_text().splitlines()
        assert [int(line.split()[1], 16) for line in lines[: len(predicted)]] == predicted


@pytest.mark.slow
@pytest.mark.needs("iverilog")
@pytest.mark.parametrize(
    ("core", "pattern", "fault"),
    [("folded", r"(_words\[1\] = \d+'h)\w+", r"\g<1>0"), ("parallel", ">= 0", "> 1")],
    ids=["a wrong weight", "a wrong threshold"],
)
def test_its_testbench_can_fail(core, pattern, fault, tmp_path):
    model = pm.run("four-dots", engine="fixed")
    pm.export(None, tmp_path, model=model, predict_only=True, core=core)
    source = tmp_path / "perceptron.v"
    source.write_text(planted(source.read_text(), pattern, fault))
    done = run_testbench(tmp_path)
    assert done.returncode and re.search(r"FAIL at step \d+: .* and should be", done.stdout)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--rate=2", "--rate is about learning"),
        ("--overflow=wrap", "--overflow is about learning"),
        ("--keep=average", "--keep is about learning"),
        ("or --max-passes=3", "--max-passes is about learning"),
        ("--skeleton", "Leave out --predict-only"),
        ("--inputs=2", "no --inputs"),
        ("--label=1", "--label needs DATA"),
        ("--units=4", "--units cannot go with --model"),
        ("--weight-format=Q2.0", "more integer bits"),
    ],
)
def test_an_option_that_makes_no_sense_is_refused(options, said, perceptron):
    pm.save_model(pm.run("four-dots", engine="fixed"), "m.json")
    done = perceptron("export", *options.split(), "--model=m.json", "--predict-only", "--out=out")
    assert (done.status, said in done.err, Path("out").exists()) == (2, True, False)


def test_it_needs_a_model(perceptron):
    done = perceptron("export", "or", "--predict-only", "--out=out")
    assert (done.status, "Give --model" in done.err) == (2, True)


@pytest.mark.slow
def test_a_format_need_not_hold_the_rate_that_the_model_learned_at(tmp_path):
    model = pm.run("four-dots", engine="float", rate=0.01, init="-1,-4.1,5")
    with pytest.warns(DataWarning, match="rounded to Q4.0, each by at most 0.1,"):
        pm.export(None, tmp_path, model=model, predict_only=True, weight_format="Q4.0")


def recipe_of(readme):
    """Return the README's function, and each input's offset and divisor from its table."""
    names = {}
    exec(readme.split("```python\n")[1].split("```")[0], names)
    scaling = re.findall(r"(?m)^\| \d+ \| .+ \| (\S+) \| (\S+) \|$", readme)
    return names["to_raw"], [tuple(map(float, pair)) for pair in scaling]


@pytest.mark.slow
def test_the_recipe_rounds_ties_to_even_and_clips(tmp_path):
    pm.export(None, tmp_path, inputs=2, input_format="Q2.2", weight_format="Q6.2")
    to_raw, _ = recipe_of((tmp_path / "README.md").read_text())
    values = 0.125, 0.375, -0.125, -0.375, 0.3, 1.9, -5
    assert list(map(to_raw, values)) == [0, 2, 0, -2, 1, 7, -8]


FEEDER = """module feeder;
    reg clk = 0, reset = 1;
    reg [7:0] inputs [0:569 * 30 - 1];
    integer next = 0;
    wire ready, valid, prediction;
    perceptron dut (.clk(clk), .reset(reset), .sample_valid(next < 569 * 30), .sample_ready(ready),
        .sample_data(inputs[next]), .result_valid(valid), .result_ready(1'b1),
        .result_prediction(prediction));
    always @(posedge clk) begin
        reset <= 0;
        if (!reset && ready) next <= next + 1;
        if (!reset && valid) $write("%b", prediction);
    end
    initial begin
        $readmemh("inputs.txt", inputs);
        repeat (2 * 569 * 40) #5 clk = !clk;
    end
endmodule
"""


@pytest.mark.slow
@pytest.mark.public_data
@pytest.mark.needs("iverilog")
@pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")
def test_the_readmes_recipe_gets_every_prediction_on_wdbc(tmp_path):
    model = pm.run(WDBC, engine="fixed", input_format="Q4.4", **READING)
    pm.export(None, tmp_path, model=model, predict_only=True)
    to_raw, scaling = recipe_of((tmp_path / "README.md").read_text())
    (tmp_path / "perceptron_tb.v").write_text(FEEDER)

    def predictions(recipe):
        words = [
            pack([recipe(float(cell), *pair)], 8)
            for row in csv.reader(WDBC.read_text().splitlines())
            for cell, pair in zip(row[2:], scaling, strict=True)
        ]
        (tmp_path / "inputs.txt").write_text("".join(f"{word:x}\n" for word in words))
        return list(map(int, run_testbench(tmp_path).stdout))

    wanted = pm.predict(model, WDBC).indices.tolist()
    assert predictions(to_raw) == wanted
    assert (
        predictions(lambda value, offset, divisor: int((value - offset) / divisor * 16)) != wanted
    )


@pytest.mark.slow
@pytest.mark.public_data
@pytest.mark.needs("yosys", "nextpnr-ice40")
def test_on_wdbc_it_takes_under_half_the_logic(tmp_path):
    def logic_cells(data, **options):
        pm.export(data, tmp_path, **options)
        source = {"perceptron.v": (tmp_path / "perceptron.v").read_text()}
        shutil.copy(synthesize(source, "perceptron", "ice40") / "netlist.json", tmp_path)
        pack_only = "--up5k --package sg48 --json netlist.json --pack-only --report report.json"
        tools.run("nextpnr-ice40", pack_only.split(), tmp_path)
        use = json.loads((tmp_path / "report.json").read_text())["utilization"]
        return use["ICESTORM_LC"]["used"]

    model = pm.run(WDBC, engine="fixed", **READING)
    assert 0 < logic_cells(None, model=model, predict_only=True) < logic_cells(WDBC, **READING) / 2
