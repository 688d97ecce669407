"""What the report holds, read from its file. test_report_in_browser.py opens it in Chromium."""

import json
import re
from fractions import Fraction

import numpy as np
import pytest

from perceptron_machine import Samples, analyze, compare, run, save_model, write_report
from perceptron_machine.learning.figures.names import short_names
from perceptron_machine.web.html import in_reading_order
from perceptron_sim.engines.myhdl_engine import MyHDLCircuit


def unit_pages(path):
    return json.loads(re.search('application/json">(.*)</script>', path.read_text())[1])


def test_the_proofs_curves_keep_their_limits(tmp_path):
    write_report(compare("wrong-way", engine="fixed"), tmp_path / "r.html")
    proof = unit_pages(tmp_path / "r.html")[0]["proof"]
    along, length = np.array(proof["along"]), np.array(proof["length"])
    assert len(along) == 8
    assert (np.diff(along) >= proof["margin"] - 1e-4).all()
    assert (np.diff(length**2) <= analyze("wrong-way").radius ** 2 + 1e-3).all()
    assert (along <= length).all()


@pytest.mark.parametrize("core", ["parallel", "pipelined", "serial"])
def test_the_waveform_is_read_from_a_simulated_core(tmp_path, core, monkeypatch):
    result = compare("four-dots", engine="fixed", core=core)
    clocks, tick = [], MyHDLCircuit.clock
    monkeypatch.setattr(MyHDLCircuit, "clock", lambda *given: clocks.append(1) or tick(*given))
    write_report(result, tmp_path / "r.html")
    wave = unit_pages(tmp_path / "r.html")[0]["wave"]
    signals = {signal["name"]: signal["values"] for signal in wave["signals"]}
    answered = signals["result_valid"].index(1)
    assert (signals["result_score"][answered], signals["result_corrected"][answered]) == ("6", 1)
    assert len(clocks) > wave["clocks"][-1]
    if core == "parallel":
        assert signals["w1"] == ["1", "1", "-1", "-1", "-1"]


def test_a_value_is_rounded_once(tmp_path):
    """To five digits and then four, 1.23449 would end in 5."""
    samples = Samples([[1.2344949], [-1]], [1, 0])
    write_report(compare(samples, engine="fixed", input_format="Q2.24"), tmp_path / "r.html")
    for side in unit_pages(tmp_path / "r.html")[0]["sides"]:
        assert Fraction(str(side["weights"][1][1])) == Fraction("1.23449")


def test_a_resumed_run_has_one_count_of_corrections(tmp_path):
    save_model(run("four-dots", max_passes=2), tmp_path / "m.json")
    write_report(compare("four-dots", model=tmp_path / "m.json"), tmp_path / "r.html")
    assert set(
        re.findall(r"(?<!at most )\b(\d+) corrections", (tmp_path / "r.html").read_text())
    ) == {"7"}
    assert [side["made"][-1] for side in unit_pages(tmp_path / "r.html")[0]["sides"]] == [7, 7]


@pytest.mark.parametrize(
    "pattern", ["{} is the start of a long name", "a long name that ends in {}", "a long {} " * 3]
)
def test_names_that_are_cut_keep_what_tells_them_apart(pattern):
    words = "alpha", "beta"
    names = short_names([pattern.replace("{}", word) for word in words], 20)
    assert all(word in name and len(name) <= 20 for word, name in zip(words, names, strict=True))


def test_a_page_may_have_any_name_but_a_pictures(perceptron, tmp_path):
    refused = perceptron("compare", "or", "--report", "x.png")
    assert (refused.status, refused.out, "--plot" in refused.err) == (2, "", True)
    assert perceptron("compare", "or", "--report", "page").status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["page"]


@pytest.mark.parametrize("name", ["גיל האם", "גיל-האם", 'סה"כ', "الوزن"])
def test_a_name_from_the_right_is_marked_once_at_its_end(name):
    marked = in_reading_order(f"{name} - {name} + 4 x")
    assert marked == f"{name}\u200e - {name}\u200e + 4 x" == in_reading_order(marked)
