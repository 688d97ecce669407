"""Saving, loading, predicting and resuming."""

import csv
import io
import json
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from perceptron_machine import (
    DataWarning,
    InputError,
    Samples,
    export,
    load_model,
    predict,
    run,
    save_model,
)
from support import PUBLIC_DATA

MODELS = Path(__file__).parent / "models"
DOTS = "x1,x2,side\n1,3,up\n2,3,up\n2,1,down\n3,1,down\n"
PETS = "size,coat,kind\n30,short,dog\n4,long,cat\n0.5,none,fish\n3,short,cat\n19,long,dog\n"
PETS += "1,none,fish\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dots.csv").write_text(DOTS)
    Path("pets.csv").write_text(PETS)


def tangle(classes):
    """Made-up samples that no line separates, so that every pass corrects."""
    generator = np.random.default_rng(classes)
    x = generator.normal(size=(12, 2)).round(3)
    return Samples(x, np.arange(12) % classes, tuple("abc"[:classes]))


def test_a_model_of_version_1_still_predicts_and_resumes():
    found = predict(MODELS / "version-1.json", "dots.csv")
    assert (found.labels, found.scores.tolist()) == (["down"] * 4, [-1, -4, -6, -9])
    result = run("dots.csv", model=MODELS / "version-1.json", engine="fixed")
    assert (result.passes, result.corrections, result.weights.tolist()) == (5, 7, [-1, -4, 5])


def test_a_model_of_version_2_still_predicts_and_resumes():
    found = predict(MODELS / "version-2.json", "pets.csv")
    assert found.labels == ["dog", "fish", "fish", "cat", "dog", "fish"]
    options = {"one_hot": "coat", "scale": "minmax", "keep": "average", "order": "shuffle"}
    resumed = run("pets.csv", model=MODELS / "version-2.json", engine="fixed")
    assert resumed.summary() == run("pets.csv", engine="fixed", **options).summary()


def test_a_model_with_a_plugboard_still_resumes():
    model = load_model(MODELS / "version-2-plugboard.json")
    options = {"engine": "fixed", "keep": "best"}
    whole = run("parity", plugboard=model.design.plugboard, max_passes=5, **options)
    assert run("parity", model=model, max_passes=3, **options).summary() == whole.summary()


@pytest.mark.parametrize("path", sorted(MODELS.iterdir()), ids=lambda path: path.stem)
def test_loading_and_saving_loses_nothing(path):
    save_model(load_model(path), "again.json")
    stored, again = (json.loads(file.read_text()) for file in (path, Path("again.json")))
    assert again["version"] == 5
    assert again.pop("design").items() >= stored.pop("design").items()
    assert again == stored | {"version": 5, "checksum": again["checksum"]}


def assert_resumes(samples, **options):
    whole = run(samples, max_passes=7, **options)
    part = run(samples, max_passes=2, **options)
    rows = [part.trace.to_numpy()]
    for more in 1, 4:
        save_model(part, "model.json")
        part = run(samples, model="model.json", max_passes=more, engine=options["engine"])
        rows.append(part.trace.to_numpy())
    assert part.summary() == whole.summary()
    assert np.array_equal(np.concatenate(rows), whole.trace.to_numpy())
    return whole


@pytest.mark.parametrize(
    ("engine", "order", "keep", "classes"),
    list(
        product(
            ["fixed", "float"],
            ["given", "reversed", "shuffle", "random"],
            ["last", "best", "average"],
            [2, 3],
        )
    ),
)
def test_resuming_equals_one_unbroken_run(engine, order, keep, classes):
    options = {"seed": 5, "init": "random", "rate": 0.3, "scale": "standard"}
    whole = assert_resumes(tangle(classes), engine=engine, order=order, keep=keep, **options)
    assert whole.passes == 7


@pytest.mark.slow
@pytest.mark.parametrize(("keep", "classes"), [("last", 2), ("average", 3), ("best", 3)])
def test_resuming_on_the_circuit(keep, classes):
    assert_resumes(tangle(classes), engine="myhdl", order="shuffle", keep=keep)


def test_resuming_keeps_outcomes_overflows_and_the_holdout():
    assert assert_resumes("xor", engine="fixed").outcome == "cycle"
    assert assert_resumes("four-dots", engine="fixed").outcome == "converged"
    narrow = {"weight_format": "Q2.3", "overflow": "wrap", "rounding": "floor"}
    assert assert_resumes(tangle(2), engine="fixed", **narrow).overflows
    options = {"holdout": 0.3, "engine": "fixed"}
    first = run(tangle(2), max_passes=2, seed=3, **options)
    whole = run(tangle(2), max_passes=5, seed=3, **options)
    assert run(tangle(2), model=first, max_passes=3, **options).summary() == whole.summary()


def test_other_data_starts_a_new_run_from_the_weights(perceptron):
    Path("new.csv").write_text("Side,X2,x1\nup,3,1\ndown,1,3\n")
    arguments = "run", "new.csv", "--model", MODELS / "version-1.json", "--engine", "fixed"
    assert "a new run from the saved model's weights" in perceptron(*arguments).out
    result = perceptron(*arguments, "--json").json
    assert (result["corrections"], result["weights"]) == (1, [0, -2, 4])
    for option in ["--init", "zeros"], ["--scale", "minmax"], ["--positive", "down"]:
        printed = perceptron(*arguments, *option)
        assert (printed.status, option[0] in printed.err) == (2, True)


@pytest.mark.parametrize(
    "rows",
    [
        "note,X2 , x1\nhello,3,1\nthere,1,3\n",
        "side;x2;x1\nup;3,0;1\n?;1;3\n",
        "1,3\n3,1\n",
        "1,3,up\n3,1,sideways\n",
    ],
)
def test_predict_finds_the_columns_and_writes_the_users_labels(rows, perceptron):
    perceptron("run", "dots.csv", "--engine", "fixed", "--save", "model.json")
    Path("new.csv").write_text(rows)
    lines = perceptron("predict", "model.json", "new.csv").out.splitlines()
    assert [line.partition(",")[2] for line in lines] == ["prediction,score", "up,10", "down,-8"]


def test_predict_as_a_command(perceptron):
    model = MODELS / "version-2.json"
    printed = perceptron("predict", model, "pets.csv", "--out", "out.csv")
    assert (printed.out, "accuracy 83.33% (5 of 6)" in printed.err) == ("", True)
    assert Path("out.csv").read_text().splitlines()[1].startswith("2,dog,")
    assert perceptron("predict", model, "pets.csv", "--json").json["predictions"][2] == "fish"
    assert (
        "lacks the model's columns 'size', 'coat'" in perceptron("predict", model, "dots.csv").err
    )
    assert perceptron("predict", model, "pets.csv", "--out", "pets.csv").status == 2
    assert Path("pets.csv").read_text() == PETS


def test_predict_warns_of_a_word_that_training_never_saw():
    Path("new.csv").write_text("size,coat\n900,curly\n")
    with pytest.warns(DataWarning) as caught:
        predict(MODELS / "version-2.json", "new.csv")
    (unseen,) = (str(warning.message) for warning in caught)
    assert "'curly' was not in the training data" in unseen


@pytest.mark.filterwarnings("error")
def test_a_chosen_input_format_holds_the_test_rows_too():
    Path("test.csv").write_text("x1,x2,side\n-40,0,up\n1.25,1.25,up\n")
    result = run("dots.csv", test="test.csv", engine="fixed")
    assert (str(result.job.design.input_format), result.test.accuracy) == ("Q7.2", 1)
    assert result.weights.tolist() == [-1, -4, 5]


@pytest.mark.slow
def test_the_circuit_predicts_as_the_model_does():
    model = MODELS / "version-2.json"
    circuit = predict(model, "pets.csv", engine="myhdl")
    assert circuit.summary() == predict(model, "pets.csv").summary()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[-1,-3,1]", "[-1,-3,2]", "was edited after it was saved"),
        ('"version": 1', '"version": 99', "version 99, and this release reads up to 5. Upgrade"),
        ("perceptron-model", "other", "is not a saved model"),
        ('"mistake"', '"sometimes"', r"not a valid model.*design\.tie"),
        ("up", "\udce9", "cut short or damaged"),
    ],
)
def test_an_edited_or_newer_model(old, new, message):
    text = (MODELS / "version-1.json").read_text().replace(old, new)
    Path("model.json").write_text(text, errors="surrogateescape")
    with pytest.raises(InputError, match=message):
        load_model("model.json")


def test_a_model_cut_anywhere():
    text = (MODELS / "version-1.json").read_bytes().rstrip()
    for length in range(0, len(text), 3):
        Path("model.json").write_bytes(text[:length])
        with pytest.raises(InputError, match="cut short"):
            load_model("model.json")


def test_a_model_may_be_laid_out_anew_or_edited_on_purpose():
    content, path = json.loads((MODELS / "version-1.json").read_text()), Path("model.json")
    path.write_text(json.dumps(content, indent=8, sort_keys=True), encoding="utf-16")
    assert load_model(path).past.passes == 2
    path.write_text(json.dumps(content | {"weights": [-1, -4, 5], "checksum": ""}))
    assert predict(path, "dots.csv").confusion.accuracy == 1
    path.write_text(json.dumps(content | {"weights": [0.5, 0, 0], "checksum": ""}))
    with pytest.raises(InputError, match=r"0\.5, which is not a value of Q8\.0"):
        load_model(path)


def test_weights_wider_than_a_float_are_saved_exactly():
    start = f"{2**62 + 1},0,0"
    save_model(run("or", engine="fixed", init=start, weight_format="Q64.0", max_passes=1), "m.json")
    assert load_model("m.json").raw_weights[0, 0] == 2**62


@pytest.mark.parametrize("method", ["minmax", "standard"])
def test_scaling_is_fitted_on_the_training_rows_only_and_saved(method):
    samples = tangle(2)
    result = run(samples, scale=method, holdout=0.34, engine="float")
    job = result.job
    assert sorted([*job.samples.lines, *job.test.lines]) == list(range(1, 13))
    assert np.bincount(job.test.targets).tolist() == [2, 2]
    train, test = samples.x[job.samples.lines - 1], samples.x[job.test.lines - 1]
    offset, divisor = (
        (train.min(0), np.ptp(train, 0)) if method == "minmax" else (train.mean(0), train.std(0))
    )
    assert np.allclose(job.test.x, (test - offset) / divisor)
    save_model(result, "model.json")
    wanted = result.weights[0] + (test - offset) / divisor @ result.weights[1:]
    assert np.allclose(predict("model.json", test).scores, wanted)


@pytest.mark.parametrize("command", ["run", "compare"])
def test_a_test_file_is_reported_for_circuit_and_float_side_by_side(command, perceptron):
    Path("test.csv").write_text("side,x2,x1\nup,3,0\ndown,0,3\ndown,3,1\n")
    printed = perceptron(command, "dots.csv", "--test", "test.csv", "--engine", "myhdl")
    titles, *lines = printed.out.splitlines()[-4:]
    assert titles == "myhdl: accuracy 66.67% (2 of 3)    float: accuracy 66.67% (2 of 3)"
    assert [line.split() for line in lines] == [
        ["true", "\\", "predicted", "down", "up"] * 2,
        ["down", "1", "1"] * 2,
        ["up", "0", "1"] * 2,
    ]


@pytest.mark.slow
@pytest.mark.public_data
def test_iris_has_three_classes_in_run_compare_and_predict(perceptron):
    iris = PUBLIC_DATA / "iris.data"
    options = "--max-passes", 3, "--order", "shuffle", "--keep", "average", "--json"
    compared = perceptron("compare", iris, "--engine", "myhdl", *options).json
    result = perceptron("run", iris, "--engine", "fixed", "--save", "iris.json", *options).json
    assert np.shape(result["weights"]) == (3, 5)
    assert compared["hardware"]["weights"] == result["weights"]
    found = perceptron("predict", "iris.json", iris, "--json").json
    assert set(found["predictions"]) <= {"Iris-setosa", "Iris-versicolor", "Iris-virginica"}
    assert np.trace(found["confusion"]) == 150 - result["errors"] > 90


TRICKY = ["=1+1", "*/ endmodule", "two\nlines"]


def write_tricky(labels):
    with Path("tricky.csv").open("w", newline="") as file:
        rows = [[*5 * np.eye(3)[j % 3], labels[j % len(labels)]] for j in range(6)]
        csv.writer(file).writerows([[*TRICKY, "@SUM(1)"], *rows])


def test_names_stay_text_in_every_csv(perceptron):
    write_tricky(TRICKY)
    perceptron("run", "tricky.csv", "--engine", "fixed", "--save", "m.json", "--trace", "t.csv")
    assert load_model("m.json").layout.input_names == tuple(TRICKY)
    assert not any(word in Path("t.csv").read_text() for word in ("1+1", "endmodule", "lines"))
    for command in ["predict", "m.json"], ["stream", "--model", "m.json"]:
        rows = list(csv.reader(io.StringIO(perceptron(*command, "tricky.csv").out)))
        assert [row[1] for row in rows[1:]] == ["'=1+1", *TRICKY[1:]] * 2


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["verilog", "vhdl"])
def test_names_reach_no_hdl_or_script_and_the_scaling_is_described(lang):
    write_tricky(TRICKY[:2])
    result = run("tricky.csv", scale="minmax", engine="fixed")
    for path in export("tricky.csv", "out", model=result, lang=lang):
        text = path.read_text()
        if path.name == "README.md":
            assert "| 1 | `=1+1` | 0.0 | 5.0 |" in text
            assert "| 3 | `two\\nlines` |" in text
        else:
            assert not any(word in text for word in ("=1+1", "*/ endmodule", "two\nlines")), path


PEEK = """
module peek;
    reg clk = 0, reset = 1;
    reg [1:0] address = 0;
    wire ready, done;
    wire signed [7:0] value;
    perceptron chip (
        .clk(clk), .reset(reset), .sample_valid(1'b0), .result_ready(1'b1),
        .weight_valid(!reset), .weight_ready(ready), .weight_write(1'b0),
        .weight_address(address), .weight_done(done), .weight_value(value)
    );
    always #5 clk = !clk;
    always @(posedge clk) if (!reset) begin
        if (ready) address <= address + 1;
        if (done) $display("%0d", value);
    end
    initial begin #20 reset = 0; #500 $finish; end
endmodule
"""


@pytest.mark.slow
@pytest.mark.needs("iverilog")
def test_an_export_wakes_up_with_the_saved_weights(perceptron):
    perceptron("run", "dots.csv", "--engine", "fixed", "--save", "model.json")
    assert perceptron("export", "--model", "model.json", "--out", "chip").status == 0
    Path("peek.v").write_text(PEEK)
    subprocess.run(["iverilog", "-o", "peek", "peek.v", "chip/perceptron.v"], check=True)
    printed = subprocess.run(["vvp", "-n", "peek"], capture_output=True, text=True, check=True)
    assert printed.stdout.split()[:3] == ["-1", "-4", "5"]
