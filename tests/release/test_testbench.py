"""A testbench that the release exported passes on today's circuit of the same design.

The release wrote `stored/testbench-CORE` with `perceptron export four-dots --max-passes 3` and the
options below.
"""

import shutil
from pathlib import Path

import pytest

from circuits import CORES, run_testbench
from perceptron_machine import export

pytestmark = [pytest.mark.slow, pytest.mark.needs("iverilog")]
OPTIONS = {"input_format": "Q3.2", "weight_format": "Q5.3", "rate": 0.375}


def run_stored(core, folder, **changes):
    export("four-dots", folder, core=core, **OPTIONS, **changes)
    released = "parallel" if core == "pipelined" else core  # the later core has the same ports
    stored = Path(__file__).with_name("stored") / f"testbench-{released}"
    shutil.copytree(stored, folder, dirs_exist_ok=True)
    return run_testbench(folder)


@pytest.mark.parametrize("core", CORES)
def test_it_passes(core, tmp_path):
    done = run_stored(core, tmp_path)
    assert (done.returncode, done.stdout[:4]) == (0, "PASS")


def test_it_fails_on_another_design(tmp_path):
    assert "FAIL at step" in run_stored("parallel", tmp_path, rounding="floor").stdout
