"""Designs and captures whose ports take bipolar inputs, or readings that they scale."""

import pytest

import perceptron_machine as pm

pytestmark = pytest.mark.needs("iverilog")
SIGNS = pm.Samples([[-1, -1], [-1, 1], [1, -1], [1, 1]], [0, 0, 0, 1])
BIPOLAR = {"input_format": "bipolar", "weight_format": "Q5.0"}
PORTS = {"clock": "clk", "reset": "rst", "inputs": "x", "target": "y", "start": "go"}
PORTS["weights"] = ["b", "w1", "w2"]


@pytest.mark.parametrize("inputs", ["x", ["x[0]", "x[1]"]])
def test_a_wire_for_each_input_passes_and_so_does_its_capture(designs, inputs):
    ports = PORTS | {"inputs": inputs}
    assert pm.compare(SIGNS, rtl="signs.v", ports=ports, vcd="run.vcd", **BIPOLAR).verdict.passed
    assert pm.compare(capture="run.vcd", ports=ports, input_format="bipolar").passed


def test_a_low_wire_that_counts_as_zero_is_named(designs):
    designs("signs.v", "(x[0] ? w1 : -w1) + (x[1] ? w2 : -w2)", "(x[0] ? w1 : 0) + (x[1] ? w2 : 0)")
    with pytest.raises(pm.CircuitError) as caught:
        pm.compare(SIGNS, rtl="signs.v", ports=PORTS, **BIPOLAR)
    assert caught.value.verdict.mistake == "zero-one-inputs"


@pytest.mark.parametrize("block", ["update-unit", "score-unit"])
def test_our_own_blocks_pass_with_bipolar_inputs(block, tmp_path):
    pm.export(SIGNS, tmp_path, **BIPOLAR)
    top, rtl = f"perceptron_{block.replace('-', '_')}", tmp_path / "perceptron.v"
    assert pm.compare(SIGNS, rtl=rtl, top=top, block=block, **BIPOLAR).passed


def test_a_design_that_scales_is_given_readings(designs):
    # Its offsets are 2 and 2, and each input is the sign of the difference.
    designs("signs.v", "input [1:0] x,", "input [2:0] r1, r2,")
    designs(
        "signs.v", "  wire signed [7:0]", "  wire [1:0] x = {r2 > 2, r1 > 2};\n  wire signed [7:0]"
    )
    options = {"scale": "binary", "reading_format": "UQ3.0", **BIPOLAR}
    options["ports"] = PORTS | {"inputs": ["r1", "r2"]}
    assert pm.compare("four-dots", rtl="signs.v", vcd="run.vcd", **options).verdict.passed
    assert pm.compare("four-dots", capture="run.vcd", **options).passed
    designs("signs.v", "r1 > 2", "r1 >= 2")
    with pytest.raises(pm.CircuitError):
        pm.compare("four-dots", rtl="signs.v", **options)


def test_our_waveforms_state_their_formats(perceptron):
    pm.run(SIGNS, vcd="signs.vcd", **BIPOLAR)
    assert pm.compare(capture="signs.vcd").passed
    trained = pm.run("movies", scale="binary", vcd="scaled.vcd", max_passes=3)
    assert pm.compare("movies", scale="binary", capture="scaled.vcd").passed
    assert pm.diff(trained, "scaled.vcd").same
    with pytest.raises(pm.InputError, match="a circuit that scales its readings"):
        pm.compare(capture="scaled.vcd")
