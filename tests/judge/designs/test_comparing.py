"""`compare_design`: a user's design is judged, and its run is set beside the float model's."""

import pytest

from perceptron_machine import CircuitError, InputError, Verdict, export, plan
from perceptron_machine.judge.designs.comparing import compare_design
from perceptron_machine.judge.designs.submission import make_submission

JOB = plan("four-dots", input_format="Q4.0", weight_format="Q8.0")


@pytest.mark.needs("iverilog")
def test_a_right_design_gets_a_comparison_with_its_verdict(designs):
    result = compare_design(JOB, make_submission("student.v"))
    assert (result.same, result.hardware.corrections) == (True, 7)
    assert result.summary()["passed"] and "corner values" in result.verdict.checked


@pytest.mark.needs("iverilog")
def test_a_fault_is_raised_with_its_verdict(designs):
    other_tie = plan("four-dots", input_format="Q4.0", weight_format="Q8.0", tie="positive")
    with pytest.raises(CircuitError) as raised:
        compare_design(other_tie, make_submission("student.v"))
    assert raised.value.verdict.mistake == "tie"


@pytest.mark.needs("iverilog")
def test_a_block_gets_only_a_verdict(designs):
    export(JOB, out="ours")
    result = compare_design(JOB, make_submission("ours/perceptron.v", block="update-unit"))
    assert isinstance(result, Verdict) and result.passed


def test_a_parameter_is_a_name_and_a_value():
    given = make_submission("top.v", parameter=["WIDTH = 8", 'NAME="mine"'])
    assert given.parameters == {"WIDTH": "8", "NAME": "mine"}
    with pytest.raises(InputError, match="needs a name and a value"):
        make_submission("top.v", parameter="WIDTH")
