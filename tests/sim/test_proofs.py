"""The proofs pass on every core, and each one fails on a fault planted in the Verilog."""

from dataclasses import replace

import pytest

from circuits import CORES, planted
from perceptron_machine import prove
from perceptron_machine.planning.settings import make_design
from perceptron_sim.formal.claims import core_claims, small_design, step_claim
from perceptron_sim.formal.solver import settle
from perceptron_sim.sources import machine_source

pytestmark = [pytest.mark.needs("yosys"), pytest.mark.slow]
OPTIONS = {"input_format": "Q2.1", "weight_format": "Q3.1", "rate": 1.5}
VARIANT = {"margin": 1, "no_bias": True, "tie": "negative"}


@pytest.mark.parametrize(
    "options",
    [
        {"core": "parallel", "inputs": 3, "overflow": "wrap", "tie": "positive"},
        pytest.param({"core": "folded", "inputs": 4096}, marks=pytest.mark.exhaustive),
        {"core": "folded", "inputs": 7, "lanes": 3, "rounding": "floor"},
        {"core": "serial", "inputs": 2},
        *({"core": core, "inputs": 2} | VARIANT for core in CORES),
        *(
            pytest.param({"core": core, "inputs": 2} | rule, marks=pytest.mark.exhaustive)
            for core in CORES
            for rule in ({"tie": "negative"}, {"margin": 0.1}, {"margin": 1e30, "tie": "positive"})
        ),
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_every_core_is_proved(options):
    result = prove(**OPTIONS, **options)
    assert [(p.name, p.verdict, p.depth is None) for p in result.proofs] == [
        ("update", "proved", True),
        ("weights", "proved", True),
        ("streams", "proved", True),
        ("step", "proved", False),
    ]


@pytest.mark.parametrize(
    ("core", "name", "pattern", "replacement"),
    [
        ("parallel", "update", r"(highest = 4'b011)1", r"\g<1>0"),  # the wrong upper limit
        ("parallel", "weights", r"core_take && sample_learn", "sample_valid && sample_learn"),
        ("parallel", "streams", r"else if \(result_ready\)", "else if (1)"),  # drops a result
        ("folded", "update", r"(update_round_up = )", r"\g<1>0 && "),
        ("folded", "weights", r"core_ctl_pending && ", ""),
        ("folded", "streams", r"\(result_valid && result_ready\)", "(result_valid)"),
        ("serial", "update", r"(lowest = 2'b1)0", r"\g<1>1"),  # the wrong lower limit
        (
            "serial",
            "weights",
            r"core_idle && core_found && weight_valid",
            "core_idle && core_found",
        ),
        ("serial", "streams", r"\(result_valid && result_ready\)", "(result_valid)"),
    ],
)
def test_a_planted_fault_breaks_its_claim(core, name, pattern, replacement):
    narrow = {"input_format": "Q1.0", "weight_format": "Q2.0", "rate": 1}  # for short words
    inputs, options = (1, narrow) if core == "serial" else (2, OPTIONS)
    design = make_design(inputs, options | {"core": core})
    source = planted(machine_source(design)["perceptron.v"], pattern, replacement)
    proof = settle(next(c for c in core_claims(design, source) if c.name == name), 120)
    assert proof.verdict == "false"
    assert f"claim_{name}" in proof.waveform


MARGIN_FAULTS = [
    (r"(positive_threshold = \d+'b0+1)1;", r"\g<1>0;"),  # the margin is a step too narrow
    (r"(>=)( \w+negative_threshold)", r">\2"),  # a tie goes the wrong way
    (r"(core_prediction = ).*;", r"\1core_decision_high_enough;"),  # it heeds the margin
]
BIAS_FAULTS = [
    ("parallel", "weights", r"(w0_zero = 2'b0)0", r"\g<1>1"),
    ("folded", "weights", r"(memory_bias = \d+'b0+)0", r"\g<1>1"),
    ("folded", "weights", r"(bias_x = 2'b0)0", r"\g<1>1"),
    ("serial", "weights", r"core_load && \(!core_ctl_is_bias\)", "core_load"),
    ("serial", "update", r"(bias_x = 2'b0)0", r"\g<1>1"),
]


@pytest.mark.parametrize(
    ("core", "name", "pattern", "replacement"),
    [
        *(
            pytest.param(core, "weights", *fault, marks=[pytest.mark.exhaustive] * (row != column))
            for row, core in enumerate(CORES)
            for column, fault in enumerate(MARGIN_FAULTS)
        ),
        *BIAS_FAULTS,
    ],
)
def test_a_fault_in_the_margin_or_the_bias_breaks_its_claim(core, name, pattern, replacement):
    narrow = {"input_format": "Q1.0", "weight_format": "Q2.0", "rate": 1}
    design = make_design(1, narrow | VARIANT | {"core": core, "margin": 2})
    source = planted(machine_source(design)["perceptron.v"], pattern, replacement)
    proof = settle(next(c for c in core_claims(design, source) if c.name == name), 120)
    assert proof.verdict == "false"


@pytest.mark.parametrize(
    "core", ["parallel", *(pytest.param(core, marks=pytest.mark.exhaustive) for core in CORES[1:])]
)
@pytest.mark.parametrize(
    "left_out", [{"margin": 0}, {"no_bias": False}, {"tie": "mistake"}], ids=str
)
def test_a_circuit_that_leaves_out_an_option_breaks_the_whole_step(core, left_out):
    small = small_design(make_design(2, VARIANT | {"core": core}))
    source = machine_source(replace(small, **left_out))["perceptron.v"]
    assert settle(step_claim(small, source), 120).verdict == "false"


@pytest.mark.parametrize("core", ["parallel", "folded"])
def test_a_dense_rate_is_proved_in_two_steps_and_either_can_fail(core):
    options = {"core": core, "input_format": "Q4.12", "weight_format": "Q9.27", "rate": 0.1}
    design = make_design(1, options)
    source = machine_source(design)["perceptron.v"]
    wrong_term = planted(source, r"(rate_negate_out << )18", r"\g<1>17")
    wrong_limit = planted(source, r"(highest = 36'b01+)1;", r"\g<1>0;")
    verdicts = [
        settle(core_claims(design, text)[0], 120).verdict
        for text in (source, wrong_term, wrong_limit)
    ]
    assert verdicts == ["proved", "false", "false"]


@pytest.mark.parametrize("core", CORES)
def test_a_wrong_score_breaks_the_whole_step(core):
    small = small_design(make_design(2, {"core": core}))
    pattern, replacement = {
        "parallel": (r"\(core_weights\[1\] \* (\w+)\)", r"($unsigned(core_weights[1]) * \1)"),
        "folded": (r"result_score \+ core_term", "result_score - core_term"),
        "serial": (r"(weight_sign <= )", r"\g<1>0 && "),
    }[core]
    source = planted(machine_source(small)["perceptron.v"], pattern, replacement)
    assert settle(step_claim(small, source), 120).verdict == "false"


def test_the_command_writes_a_counterexample(perceptron, tmp_path):
    assert perceptron("export", "four-dots", "--out", "hdl").status == 0
    path = tmp_path / "hdl/perceptron.v"
    path.write_text(planted(path.read_text(), r"else if \(result_ready\)", "else if (1)"))
    done = perceptron("prove", "four-dots", "--rtl", path, "--json")
    assert (done.status, done.json["proved"]) == (1, False)
    assert "result_valid" in (tmp_path / "counterexample-streams.vcd").read_text()

    refused = perceptron("prove", "four-dots", "--rtl", path, "--core", "serial")
    assert refused.status == 2
    assert "not this design's export" in refused.err


def test_every_rtl_file_is_read(perceptron, tmp_path):
    """The edited export leans on a second file, which holds the fault."""
    assert perceptron("export", "four-dots", "--out", "hdl").status == 0
    text = (tmp_path / "hdl/perceptron.v").read_text()
    text = planted(text, r"else if \(result_ready\)", "else if (taken)")
    (tmp_path / "top.v").write_text(
        planted(text, r"(?m)^always", "wire taken;\npart part (result_ready, taken);\nalways")
    )
    for value, status in (("a", 0), ("1", 1)):
        (tmp_path / "part.v").write_text(
            f"module part (input a, output y); assign y = {value}; endmodule"
        )
        assert (
            perceptron("prove", "four-dots", "--rtl", "top.v", "--rtl", "part.v").status == status
        )


def test_options_beside_a_design_are_not_ignored():
    design = make_design(2, OPTIONS)
    with pytest.raises(TypeError, match="nonsense"):
        prove(design, nonsense=1)
    for option in ({"core": "serial"}, {"inputs": 3}, {"rate": 3}, {"order": "shuffle"}):
        with pytest.raises(ValueError, match="taken as it is"):
            prove(design, **option)
    assert prove(design, core="parallel", lanes=None, timeout=0.001, **OPTIONS).design == design


def test_running_out_of_time_is_not_a_proof():
    result = prove(timeout=0.001)
    assert not result.proved
    assert {proof.verdict for proof in result.proofs} == {"timeout"}
