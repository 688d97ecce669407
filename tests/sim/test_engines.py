"""Every core on every engine gives the exact answers, and the check beside it can fail."""

from dataclasses import replace
from itertools import product

import pytest
from vcd.reader import TokenKind, tokenize

from circuits import CORES, on, planted, present_corners
from perceptron_machine import CircuitError, Design, Format, run
from perceptron_sim.cosim.scoreboard import Scoreboard
from perceptron_sim.engines import (
    compiled_bench,
    file_bench,
    myhdl_engine,
    netlist,
    open_simulator,
)
from perceptron_sim.sources import machine_source
from support import CASES, assert_gives, case_job

pytestmark = pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")
COMPILED = [on("icarus"), on("verilator"), on("cxxrtl"), on("ghdl")]


def every_case():
    """Verilator and GHDL are slow to build, so on them the cores take the cases in turns."""
    for (n, name), (k, core) in product(enumerate(CASES), enumerate(CORES)):
        rare = core == "pipelined"  # an engine gives it one sample at a time, which shows little
        yield on("myhdl", core, name, slow=core != "parallel", exhaustive=rare and n % 4 != 0)
        yield on("icarus", core, name, exhaustive=rare and n % 4 != 1)
        if rare and n % 4 != 2:
            continue
        yield on("verilator", core, name, exhaustive=n % 6 != k)
        if n % 4 == k:
            yield on("cxxrtl", core, name, exhaustive=n > 0)
        yield on("ghdl", core, name, exhaustive=(n + 3) % 6 != k)


@pytest.mark.parametrize(("engine", "core", "name"), list(every_case()))
def test_the_exact_answers(engine, core, name):
    result = run(case_job(CASES[name], core=core), engine=engine)
    assert result.engine == engine
    assert_gives(result, CASES[name]["hardware"])


@pytest.mark.slow
@pytest.mark.needs("verilator", "make", "c++")
def test_4096_inputs_on_lanes_that_do_not_divide_them():
    design = Design(4096, Format(8, 0), Format(16, 0), 1, core="folded", lanes=3)
    with Scoreboard(open_simulator("verilator", design)) as circuit:
        assert present_corners(circuit) > 20


@pytest.mark.slow
@pytest.mark.needs("yosys")
@pytest.mark.parametrize(
    ("core", "inputs", "lanes", "formats", "score_bits"),
    [
        pytest.param("parallel", 2, 1, ("Q8.0", "Q16.0"), 25, marks=pytest.mark.exhaustive),
        ("parallel", 2, 1, ("Q16.0", "Q16.0"), 33),
        ("parallel", 4, 1, ("Q16.0", "Q16.0"), 34),
        pytest.param("pipelined", 2, 1, ("Q16.0", "Q16.0"), 33, marks=pytest.mark.exhaustive),
        ("folded", 2, 1, ("Q16.0", "Q16.0"), 33),
        ("folded", 5, 2, ("Q16.0", "Q16.0"), 34),
        pytest.param("serial", 2, 1, ("Q4.0", "Q8.0"), 13, marks=pytest.mark.exhaustive),
        ("serial", 2, 1, ("Q16.0", "Q16.0"), 33),
        pytest.param("serial", 4, 1, ("Q16.0", "Q16.0"), 34, marks=pytest.mark.exhaustive),
    ],
)
def test_the_ice40_netlist_matches_at_full_scale(core, inputs, lanes, formats, score_bits):
    design = Design(inputs, *map(Format.parse, formats), 1, core=core, lanes=lanes)
    assert design.score_format.bits == score_bits
    with Scoreboard(open_simulator("netlist", design)) as circuit:
        assert present_corners(circuit) > 100


@pytest.mark.parametrize("engine", [on("myhdl", slow=False), *COMPILED, on("netlist")])
def test_a_faulty_circuit_is_caught_on_every_engine(engine, perceptron, monkeypatch):
    """The circuit is built with the other tie rule, so its ports cannot be echoing a model."""

    def source(design, *lang):
        return machine_source(replace(design, tie="mistake"), *lang)

    machine = myhdl_engine.machine
    monkeypatch.setattr(
        myhdl_engine, "machine", lambda *a: machine(*a[:-1], replace(a[-1], tie="mistake"))
    )
    monkeypatch.setattr(file_bench, "machine_source", source)
    monkeypatch.setattr(compiled_bench, "machine_source", source)
    monkeypatch.setattr(netlist, "machine_source", source)
    formats = "--input-format", "Q4.0", "--weight-format", "Q8.0"
    done = perceptron("compare", "or", "--engine", engine, *formats)
    assert done.status == 3
    assert "at pass 1, sample 1: prediction is 0, and should be 1" in done.err


@pytest.mark.parametrize("engine", [on("icarus"), on("verilator")])
def test_a_circuit_that_never_answers_is_reported(engine, monkeypatch):
    def source(design):
        text = machine_source(design)["perceptron.v"]
        return {"perceptron.v": planted(text, r"result_valid <= 1'b1", "result_valid <= 1'b0")}

    monkeypatch.setattr(file_bench, "machine_source", source)
    monkeypatch.setattr(compiled_bench, "machine_source", source)
    with pytest.raises(CircuitError, match=r"hangs.*result_valid"):
        run("or", engine=engine)


@pytest.mark.parametrize("engine", [on("myhdl", slow=False), *COMPILED, on("netlist")])
def test_a_waveform_has_the_ports_by_name(engine, tmp_path):
    run("four-dots", engine=engine, vcd=tmp_path / "wave.vcd")
    text = (tmp_path / "wave.vcd").read_text()
    for name in ("clk", "sample_valid", "result_score", "result_corrected", "weight_value"):
        assert f" {name}" in text
    assert text.count("\n#") > 40
    assert [path.name for path in tmp_path.iterdir()] == ["wave.vcd"]


@pytest.mark.parametrize("core", CORES)
def test_the_myhdl_waveform_ends_with_the_weights(core, tmp_path):
    result = run("four-dots", engine="myhdl", core=core, vcd=tmp_path / "wave.vcd")
    names, values = {}, {}
    with (tmp_path / "wave.vcd").open("rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.VAR:
                names[token.var.reference] = token.var.id_code
            elif token.kind is TokenKind.CHANGE_VECTOR:
                values[token.data.id_code] = token.data.value
    span = 1 << result.weight_format.bits
    assert [values[names[f"w{j}"]] for j in range(3)] == [-1 % span, -4 % span, 5]
