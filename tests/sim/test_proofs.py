"""The proofs pass on every core, and each one fails on a fault planted in the Verilog."""

from dataclasses import replace

import pytest

from circuits import CORES, PIPELINED_RARELY, planted, write
from perceptron_hdl.ports import port_list
from perceptron_machine import prove
from perceptron_machine.learning.planning.settings import make_design
from perceptron_sim import tools
from perceptron_sim.formal.claims import design_claims, small_design, step_claim
from perceptron_sim.formal.solver import settle
from perceptron_sim.sources import machine_source

pytestmark = [pytest.mark.needs("yosys"), pytest.mark.slow]
OPTIONS = {"input_format": "Q2.1", "weight_format": "Q3.1", "rate": 1.5}
NARROW = {"input_format": "Q1.0", "weight_format": "Q2.0", "rate": 1}  # for short words
VARIANT = {"margin": 1, "no_bias": True, "tie": "negative"}


def rarely(*values):
    return pytest.param(*values, marks=pytest.mark.exhaustive)


@pytest.mark.parametrize(
    "options",
    [
        {"core": "parallel", "inputs": 3, "overflow": "wrap", "tie": "positive"},
        rarely({"core": "folded", "inputs": 4096}),
        rarely({"core": "folded", "inputs": 7, "lanes": 3, "rounding": "floor"}),
        rarely({"core": "serial", "inputs": 2}),
        *({"core": core, "inputs": 2} | VARIANT for core in CORES),
        rarely({"core": "pipelined", "inputs": 4}),
        *(
            rarely({"core": core, "inputs": 2} | rule)
            for core in CORES[:3]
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


def settled(design, name, *fault):
    """One claim's proof, with the fault, a pattern and its replacement, planted in the Verilog."""
    source = machine_source(design)["perceptron.v"]
    claims = design_claims(design, planted(source, *fault) if fault else source)
    return settle(next(claim for claim in claims if claim.name == name), 120)


@pytest.mark.parametrize(
    ("core", "name", "pattern", "replacement"),
    [
        ("parallel", "update", r"(HIGHEST = 4'sd)7", r"\g<1>6"),
        ("parallel", "weights", r"take && sample_learn", "sample_valid && sample_learn"),
        ("parallel", "streams", r"else if \(result_ready\)", "else if (1)"),  # drops a result
        ("folded", "update", r"(assign round_up = )", r"\g<1>0 && "),
        ("folded", "weights", r"pending_valid && ", ""),
        ("folded", "streams", r"\(result_valid && result_ready\)", "(result_valid)"),
        ("serial", "update", r"(LOWEST = 2'd)2", r"\g<1>3"),
        ("serial", "weights", r"(load = )weight_valid && ", r"\1"),
        ("serial", "streams", r"\(result_valid && result_ready\)", "(result_valid)"),
        # A request has to wait for the result.
        ("parallel", "streams", r"(weight_ready = )1'b1", r"\1!result_valid"),
        rarely("folded", "streams", r" \|\| \(result_valid && !loading\)", ""),
        rarely("serial", "streams", r"(weight_ready = idle)", r"\1 && !result_valid"),
        # A read past the last weight is not 0.
        ("parallel", "weights", r"reset \|\| !exists", "reset"),
        rarely("folded", "weights", r"phase_clearing \|\| !exists", "phase_clearing"),
        rarely("serial", "weights", r"existed <= exists", "existed <= 1"),
        # The target of a prediction is heeded.
        rarely(
            "parallel",
            "weights",
            r"take && sample_learn",
            "take && (sample_learn || sample_target)",
        ),
    ],
)
def test_a_planted_fault_breaks_its_claim(core, name, pattern, replacement):
    inputs, options = (1 + ("exists" in pattern), NARROW) if core == "serial" else (2, OPTIONS)
    proof = settled(make_design(inputs, options | {"core": core}), name, pattern, replacement)
    assert proof.verdict == "false"
    assert f"claim_{name}" in proof.waveform


@pytest.mark.parametrize(
    ("name", "pattern", "replacement"),
    [
        ("streams", r"room && \(stale == 0\)", "room"),  # a new sample overtakes a stale one
        rarely("weights", r"(\.weight1\()weights\[1\]", r"\1weights[2]"),
        rarely("streams", r"(scored = fresh\[3\]) && !correct", r"\1"),  # a stale score counts
        rarely("streams", r"fresh\[0\] <= fresh\[3\]", "fresh[0] <= 0"),  # a sample is lost
        rarely("streams", r"first_data <= last_data", "first_data <= sample_data"),
        rarely("streams", r"(room = )reserved != \w+", r"\g<1>1"),  # the queue overflows
        rarely("streams", r"&& !verdict_valid", "&& !verdict_valid && !result_valid"),
        rarely("streams", r" && !verdict_valid", ""),  # a request goes ahead of a correction
        rarely("weights", r"(load = weight_valid) && weight_ready", r"\1"),
        rarely("weights", r"(correct <= .*) && mistake", r"\1 && !mistake"),
        rarely("update", r"(w1_x = .*)last_data", r"\1first_data"),
        rarely("update", r"(verdict_overflow = correct) && overflow", r"\1"),
    ],
)
def test_a_fault_in_the_pipelined_core_breaks_its_claim(name, pattern, replacement):
    design = make_design(2, NARROW | {"core": "pipelined"})
    assert settled(design, name, pattern, replacement).verdict == "false"


def test_the_layers_are_proved_beside_their_core():
    design = replace(make_design(2, OPTIONS), responses=3, average=True)
    assert [(p.name, p.verdict, p.depth is None) for p in prove(design).proofs] == [
        *(
            (name, "proved", True)
            for name in ("update", "weights", "streams", "average", "classes")
        ),
        ("step", "proved", False),
    ]


@pytest.mark.parametrize(
    ("name", "inputs", "options"),
    [
        ("average", 2, {"core": "folded"}),
        rarely("average", 1, {"core": "folded"}),
        rarely("average", 4096, {"core": "folded"}),
        rarely("average", 5, {"core": "folded", "lanes": 2}),
        rarely("average", 3, {"core": "serial"}),
        rarely("average", 2, {"core": "pipelined"}),
        rarely("classes", 2, {"core": "pipelined"}),
        rarely("classes", 2, {"core": "folded"}),
        rarely("classes", 3, {"core": "serial"}),
    ],
    ids=str,
)
def test_a_layer_is_proved_around_every_core(name, inputs, options):
    layer = {"average": True} if name == "average" else {"responses": 4}
    design = replace(make_design(inputs, OPTIONS | options), **layer)
    assert settled(design, name).verdict == "proved"


@pytest.mark.parametrize(
    ("core", "name", "pattern", "replacement"),
    [
        ("parallel", "classes", r"(winner = \(\w+ )>", r"\1>="),  # the later of equal scores wins
        rarely("parallel", "classes", r"sample_target == NUMBER", "sample_target >= NUMBER"),
        rarely("parallel", "classes", r"weight_valid && \(selected == NUMBER\)", "weight_valid"),
        rarely(
            "parallel",
            "classes",
            r"(take = sample_valid) && sample_ready;(\s+assign deliver)",
            r"\1;\2",
        ),
        rarely("folded", "classes", r"existed <= \w+", "existed <= exists"),
        ("parallel", "average", r" && progress_learn", ""),  # predictions are summed too
        rarely("parallel", "average", r"total \+ addend", "total - addend"),
        rarely("parallel", "average", r"sweep_clearing <= reset", "sweep_clearing <= 0"),
        rarely("parallel", "average", r"is_sum && exists", "is_sum"),
        rarely("parallel", "average", r"(open_to_requests = idle)", r"\1 && !result_valid"),
        rarely("pipelined", "average", r" && !result_waits", ""),
        rarely("folded", "average", r"\(weight_write \|\| is_sum\)", "is_sum"),  # a load goes first
    ],
)
def test_a_fault_in_a_layer_breaks_its_claim(core, name, pattern, replacement):
    layer = {"average": True} if name == "average" else {"responses": 3}
    design = replace(make_design(2, NARROW | {"core": core}), **layer)
    assert settled(design, name, pattern, replacement).verdict == "false"


MARGIN_FAULTS = [
    (r"(POSITIVE_THRESHOLD = 4'sd)3", r"\g<1>2"),  # the margin is a step too narrow
    (r">= NEGATIVE_THRESHOLD", "> NEGATIVE_THRESHOLD"),  # a tie goes the wrong way
    (r"(assign prediction = ).*;", r"\1high_enough;"),  # it heeds the margin
]
BIAS_FAULTS = [
    ("parallel", "weights", r"(hold\s+value <= )0", r"\g<1>1"),
    rarely("folded", "weights", r"(BIAS = 4'd)0", r"\g<1>1"),
    rarely("folded", "weights", r"x1 <= 0", "x1 <= phase_take ? 0 : 1"),
    rarely("serial", "weights", r"load && !control_is_bias", "load"),
    rarely("serial", "update", r"factor_bit && !is_bias", "factor_bit"),
]


@pytest.mark.parametrize(
    ("core", "name", "pattern", "replacement"),
    [
        *(
            pytest.param(core, "weights", *fault, marks=[pytest.mark.exhaustive] * (row > 0))
            for row, core in enumerate(CORES)
            for fault in MARGIN_FAULTS
        ),
        *BIAS_FAULTS,
    ],
)
def test_a_fault_in_the_margin_or_the_bias_breaks_its_claim(core, name, pattern, replacement):
    design = make_design(1, NARROW | VARIANT | {"core": core, "margin": 2})
    assert settled(design, name, pattern, replacement).verdict == "false"


@pytest.mark.parametrize(
    "core", ["parallel", *(pytest.param(core, marks=pytest.mark.exhaustive) for core in CORES[1:3])]
)
@pytest.mark.parametrize(
    "left_out", [{"margin": 0}, {"no_bias": False}, {"tie": "mistake"}], ids=str
)
def test_a_circuit_that_leaves_out_an_option_breaks_the_whole_step(core, left_out):
    small = small_design(make_design(2, VARIANT | {"core": core}))
    source = machine_source(replace(small, **left_out))["perceptron.v"]
    assert settle(step_claim(small, source), 120).verdict == "false"


@pytest.mark.parametrize("core", ["parallel", rarely("folded")])
def test_a_dense_rate_is_proved_in_two_steps_and_either_can_fail(core):
    options = {"core": core, "input_format": "Q4.12", "weight_format": "Q9.27", "rate": 0.1}
    design = make_design(1, options)
    wrong_term, wrong_limit = (
        (r"(minus_x << )18", r"\g<1>17"),
        (r"(HIGHEST = 36'sd\d+)7", r"\g<1>6"),
    )
    verdicts = [
        settled(design, "update", *fault).verdict for fault in ((), wrong_term, wrong_limit)
    ]
    assert verdicts == ["proved", "false", "false"]


@pytest.mark.exhaustive
def test_the_serial_core_is_proved_with_a_dense_rate():
    assert settled(make_design(2, {"core": "serial", "rate": 0.3}), "update").verdict == "proved"


@pytest.mark.parametrize(
    "fault",
    [
        (r"(RATE = \d+'d)3", r"\g<1>1"),
        rarely((r"partial \+ operand", "partial - operand")),
        rarely((r"(first carry\.\s+carry <= )product_bit", r"\g<1>0")),
    ],
    ids=["rate", "multiplier", "rounding"],
)
def test_either_step_of_the_serial_cores_update_can_fail(fault):
    options = {"core": "serial", "input_format": "Q1.1", "weight_format": "Q2.1", "rate": 1.5}
    assert settled(make_design(1, options), "update", *fault).verdict == "false"


@pytest.mark.parametrize("core", PIPELINED_RARELY)
def test_a_wrong_score_breaks_the_whole_step(core):
    small = small_design(make_design(2, {"core": core}))
    pattern, replacement = {
        "parallel": (r"weight1 \* x1", "$unsigned(weight1) * x1"),
        "pipelined": (r"(assign term2 = ).*;", r"\1term2_product;"),  # a clock early
        "folded": (r"result_score \+ row_sum", "result_score - row_sum"),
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
        planted(text, r"assign take =", "wire taken;\npart part (result_ready, taken);\n\\g<0>")
    )
    for value, status in (("a", 0), ("1", 1)):
        (tmp_path / "part.v").write_text(
            f"module part (input a, output y); assign y = {value}; endmodule"
        )
        assert (
            perceptron("prove", "four-dots", "--rtl", "top.v", "--rtl", "part.v").status == status
        )


def flattened(design, folder):
    """Write the export as one flat module."""
    write(folder, machine_source(design))
    steps = "read_verilog perceptron.v; hierarchy -top perceptron; proc; flatten; opt_clean -purge"
    tools.run("yosys", ["-q", "-p", f"{steps}; write_verilog -noattr flat.v"], folder)
    return folder / "flat.v"


def test_a_flat_export_is_refused(perceptron, tmp_path):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in OPTIONS.items()]
    done = perceptron("prove", *flags, "--rtl", flattened(make_design(2, OPTIONS), tmp_path))
    assert done.status == 2 and "has no module for its core" in done.err


def test_a_large_flat_export_must_be_made_again():
    design = make_design(100, {"core": "folded"})
    ports = [
        f"{'input' if p.is_input else 'output'} [{p.bits - 1}:0] {p.name}"
        for p in port_list(design)
    ]
    with pytest.raises(ValueError, match="export it again"):
        design_claims(design, f"module perceptron({', '.join(ports)}); endmodule")


def test_an_export_of_any_name_is_proved_with_its_layers(tmp_path):
    design = replace(make_design(1, NARROW), responses=2)
    files = write(tmp_path, machine_source(design, name="left"))
    result = prove(design, rtl=[tmp_path / name for name in files])
    assert result.proved and result.proofs[-1].name == "classes"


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
