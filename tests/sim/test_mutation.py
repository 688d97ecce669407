"""The exported testbench catches the faults that Yosys plants. benchmarks/faults.py plants more."""

import pytest

import perceptron_machine as pm
from circuits import PIPELINED_RARELY, planted
from mutation import plant_faults
from perceptron_model.errors import CircuitError

pytestmark = [pytest.mark.slow, pytest.mark.needs("iverilog", "yosys")]
OPTIONS = {"input_format": "Q3.2", "weight_format": "Q5.3", "rate": 0.375}


def exported(folder, core):
    files = {p.name: p.read_text() for p in pm.export("four-dots", folder, core=core, **OPTIONS)}
    return files, pm.plan("four-dots", core=core, **OPTIONS).design


@pytest.mark.parametrize("core", PIPELINED_RARELY)
def test_the_testbench_catches_nearly_all_of_a_small_set(core, tmp_path):
    """Any edit of the circuit draws other faults. Of 60, even a testbench at 99% may miss two."""
    faults = plant_faults(*exported(tmp_path, core), count=60)
    assert len(faults.caught) >= 50
    assert len(faults.missed) <= 2, faults.missed


def test_a_testbench_that_checks_no_value_misses_many_and_none_is_excused(tmp_path):
    files, design = exported(tmp_path, "parallel")
    whole = plant_faults(files, design, count=6)
    files["perceptron_tb.v"] = files["perceptron_tb.v"].replace(
        "!== expected_", "!= 'bx & expected_"
    )
    blind = plant_faults(files, design, count=6)
    assert blind.share_caught < whole.share_caught
    assert blind.harmless == whole.harmless


def test_a_testbench_that_always_fails_is_not_credited(tmp_path):
    files, design = exported(tmp_path, "parallel")
    files["perceptron_tb.v"] = planted(files["perceptron_tb.v"], "!== expected_", "=== expected_")
    with pytest.raises(CircuitError, match="no fault planted"):
        plant_faults(files, design, count=1)
