"""The branch predictor in examples/, run as a user does and with faults planted in it."""

import bz2
import json
import random
import runpy
import subprocess
import sys

import pytest

from circuits import LINT, planted, write
from perceptron_model.errors import CircuitError, InputError
from perceptron_sim import tools
from support import PUBLIC_DATA, ROOT

FOLDER = ROOT / "examples" / "branch_predictor"
VERILATOR = pytest.mark.needs("verilator", "make", "c++")
pytestmark = pytest.mark.slow


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return runpy.run_path(str(FOLDER / "run.py"))


def counts_of(*arguments):
    command = [sys.executable, FOLDER / "run.py", *arguments, "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def crowded_trace():
    """Yield random branches that keep meeting the same three rows."""
    coin = random.Random(0)
    return ((coin.randrange(3) + 128 * n, coin.random() < 0.7) for n in range(15_000))


@VERILATOR
def test_its_own_trace_takes_a_clock_a_branch_and_beats_gshare():
    counts = counts_of()
    assert counts["clocks"] == counts["branches"] + 3
    assert counts["mispredictions"] < counts["gshare_mispredictions"] / 2


@VERILATOR
def test_the_verilog_is_lint_clean_and_right_when_rows_recur_at_once(example, tmp_path):
    verilog = example["export_verilog"]()
    assert (
        tools.run("verilator", [*LINT, *write(tmp_path, {"p.v": verilog})], tmp_path).stdout == ""
    )
    assert example["measure"](verilog, crowded_trace())["corrections"] > 5_000


@VERILATOR
@pytest.mark.parametrize(
    "same_row",
    [
        "address3 == address2",
        pytest.param("address3 == address1", marks=pytest.mark.exhaustive),
        pytest.param("address4 == address1", marks=pytest.mark.exhaustive),
    ],
)
def test_a_correction_that_is_not_forwarded_is_caught(example, same_row):
    with pytest.raises(CircuitError, match="differs from the model at branch"):
        example["measure"](planted(example["export_verilog"](), same_row, "0"), crowded_trace())


@VERILATOR
@pytest.mark.public_data
@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("fp_1", [1_546_797, 12_828, 27_784, 12_770]),
        pytest.param("int_1", [3_771_697, 351_617, 779_766, 460_107], marks=pytest.mark.exhaustive),
        pytest.param("mm_1", [3_014_850, 57_447, 136_960, 160_795], marks=pytest.mark.exhaustive),
    ],
)
def test_real_programs_give_the_known_counts(name, wanted):
    counts = counts_of(PUBLIC_DATA / "branches" / f"{name}.bz2")
    keys = "branches", "mispredictions", "corrections", "gshare_mispredictions"
    assert [counts[key] for key in keys] == wanted


@pytest.mark.parametrize(
    "content",
    [
        b"0x40fc96 1\n0x10 0\n",
        b"\xef\xbb\xbfMy trace\r\naddress,taken\r\n\r\n40FC96,1\r\n0X10;0",
        bz2.compress(b"40fc96\t1\n10  0\n\n"),
    ],
    ids=["plain", "typed", "packed"],
)
def test_a_trace_is_read_however_it_was_saved(example, content, tmp_path):
    (tmp_path / "trace").write_bytes(content)
    assert list(example["read_trace"](tmp_path / "trace")) == [(0x40FC96, 1), (0x10, 0)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("10 1\n20 T\n", "line 2"),
        ("10 2\n", "line 1"),
        ("10 1\nend\n", "line 2"),
        ("a b\n", "no br"),
    ],
)
def test_a_bad_trace_is_refused_with_its_place(example, text, said, tmp_path):
    (tmp_path / "trace").write_text(text)
    with pytest.raises(InputError, match=said):
        list(example["read_trace"](tmp_path / "trace"))
