import subprocess
import sys
from pathlib import Path

import pytest

from perceptron_model.examples import EXAMPLES
from perceptron_sim.engines.myhdl_engine import MyHDLEngine
from support import PUBLIC_DATA

WRAPPING = "four-dots", "--weight-format=Q3.0", "--overflow=wrap", "--max-passes=6"


def folded(text):
    return " ".join(text.split())


def test_the_table_is_the_textbooks_on_both_sides(perceptron):
    printed = perceptron("compare", "four-dots")
    out = folded(printed.out)
    assert printed.status == 0
    assert "| Circuit (myhdl) | Floating point" in out
    assert "1 3 | 6 subtract (0, -1, 2) | 6 subtract (0, -1, 2) 2 3" in out
    assert out.count("line -1 - 4 x1 + 5 x2 = 0") == 2
    assert "SAME: the circuit and floating point make the same 7 corrections." in out


def test_a_difference_is_marked_and_explained(perceptron):
    printed = perceptron("compare", *WRAPPING)
    out = folded(printed.out)
    assert printed.status == 1
    for said in (
        "3 2 | -16 add (1, 0, -1) | - <- first difference",
        "The circuit scores -16, which is a mistake; floating point scores 8, which is right.",
        "weight w2 (x2), with -24. That began at pass 3, sample 1 (class 1), where a sum of 4 "
        "became -4",
        "Remedy: --input-format Q3.0 --weight-format Q4.0",
        "differ by up to 8 (w2)",
        "50.00% for the circuit, and 100.00% for floating point",
        "DIFFERENT: the circuit and floating point part at pass 3, sample 2. Cause: overflow.",
    ):
        assert said in out


def test_json_is_one_object(perceptron):
    found = perceptron("compare", *WRAPPING, "--json").json
    assert not found["same"]
    assert found["software"]["weights"] == [-1, -4, 5]
    assert found["first_difference"]["parts"]["overflow"] == -24
    assert found["first_difference"]["remedy"] == {"input_format": "Q3.0", "weight_format": "Q4.0"}


def test_a_model_is_never_called_a_circuit(perceptron):
    out = perceptron("compare", "or", "--engine", "fixed").out
    assert "SAME: the bit-exact model" in out
    assert "circuit" not in out


def test_a_long_run_is_summarised(perceptron):
    out = perceptron("compare", "xor", "--max-passes", 500, "--engine", "fixed").out
    assert "the first 8 of 2,000 corrections" in out
    assert len(out.splitlines()) < 40


def test_a_circuit_that_leaves_the_model_exits_with_3(perceptron, monkeypatch):
    honest = MyHDLEngine._read
    monkeypatch.setattr(MyHDLEngine, "_read", lambda *given: [w | 1 for w in honest(*given)])
    printed = perceptron("compare", "or", "--trace", "t.csv")
    assert (printed.status, "w0 is 1, and should be 0" in printed.err) == (3, True)
    assert not Path("t.csv").exists()


@pytest.mark.slow
def test_a_saved_run_goes_on_to_the_same_first_difference(perceptron):
    perceptron("compare", *WRAPPING[:-1], "--max-passes=2", "--save", "m.json")
    command = "compare", "four-dots", "--model=m.json", "--max-passes=6", "--report=r.html"
    found = perceptron(*command, "--json").json["first_difference"]
    assert (found["pass"], found["sample"], found["cause"]) == (3, 2, "overflow")


def test_test_samples_are_scored_for_both(perceptron):
    out = perceptron("compare", "twelve-dots", "--holdout", 0.25).out
    assert "myhdl: accuracy" in out
    assert "float: accuracy" in out


def test_demo_runs_three_circuits(perceptron, monkeypatch):
    found = perceptron("demo", "--json").json
    runs = [found[name]["hardware"] for name in ("or", "four-dots", "xor")]
    assert found["same"]
    assert [(run["engine"], run["outcome"], run["corrections"]) for run in runs] == [
        ("myhdl", "converged", 5),
        ("myhdl", "converged", 7),
        ("myhdl", "cycle", 12),
    ]
    monkeypatch.setitem(EXAMPLES["four-dots"].settings, "weight_format", "Q2.0")
    assert perceptron("demo", "--engine", "fixed").status == 1


@pytest.mark.slow
def test_demo_explains_xor_without_any_heavy_library():
    code = (
        "import atexit, sys; from perceptron_machine.cli import main;"
        "heavy = {'scipy', 'numba', 'pandas', 'matplotlib', 'flint', 'joblib'};"
        "atexit.register(lambda: print('loaded', heavy & set(sys.modules))); main(['demo'])"
    )
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "the negative rows add up to  2 w0 + w1 + w2 < 0" in out
    assert "loaded set()" in out


@pytest.mark.slow
@pytest.mark.public_data
def test_banknote_parts_through_input_rounding_and_the_remedy_holds(perceptron):
    data = PUBLIC_DATA / "data_banknote_authentication.txt"
    command = "compare", data, "--max-passes=20", "--engine=fixed", "--json"
    found = perceptron(*command, "--input-format=Q6.4", "--weight-format=Q10.4").json
    first = found["first_difference"]
    assert (first["pass"], first["sample"], first["cause"]) == (1, 1120, "input-rounding")
    remedy = [f"--{key.replace('_', '-')}={form}" for key, form in first["remedy"].items()]
    assert perceptron(*command, *remedy).status == 0
