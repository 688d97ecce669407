"""`read_trace`: traces are read back as they were written, and damaged ones are refused."""

from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron_machine import InputError, diff, read_trace, run
from perceptron_machine.judge.wording import describe_diff
from support import CASES, case_job

FIXTURES = Path(__file__).parent
FIRST = (FIXTURES / "version-1.csv").read_text()


@pytest.mark.parametrize("version", [1, 2])
def test_stored_files_read_back_to_the_same_text(version):
    path = FIXTURES / f"version-{version}.csv"
    trace = read_trace(path)
    assert trace.version == 5
    assert list(trace.lines()) == ["# perceptron-trace 5", *path.read_text().splitlines()[1:]]


def test_values_are_in_real_units():
    table = read_trace(FIXTURES / "version-1.csv").to_numpy()
    assert table[-1].tolist() == [4, 3, -1, 1, -0.5, -2, 2.5, 0]


@pytest.mark.parametrize("engine", ["fixed", "float"])
@pytest.mark.parametrize("name", ["four-dots-reversed", "wide", "wrap", "float-is-wrong"])
def test_what_is_written_is_read(tmp_path, name, engine):
    written = run(case_job(CASES[name]), engine=engine).trace
    written.write(tmp_path / "t.csv")
    read = read_trace(tmp_path / "t.csv")
    for column in fields(read.rows()):
        assert np.array_equal(*(getattr(trace.rows(), column.name) for trace in (read, written)))


def test_shuffled_rows_keep_their_sequence(tmp_path):
    run("xor", engine="fixed", order="shuffle").trace.write(tmp_path / "t.csv")
    assert (np.diff(read_trace(tmp_path / "t.csv").rows().steps) > 0).all()


@pytest.mark.slow
def test_a_cut_anywhere_shows(tmp_path):
    for length in range(len(FIRST) - 1):
        (tmp_path / "t.csv").write_text(FIRST[:length])
        with pytest.raises(InputError):
            read_trace(tmp_path / "t.csv")
        with pytest.raises(InputError):
            diff(FIXTURES / "version-1.csv", tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("trace 1", "trace 6", "version 6, and this release reads versions up to 5. Upgrade"),
        ("trace 1", "trace one", "version is not a number"),
        ("# perceptron-trace 1\n", "", "Only `diff` reads bare tables"),
        ("# outcome: converged\n", "", "cut short"),
        ("score,", "", "line 13: the column score is missing"),
        ("1,3,-1,3,", "1,3,-1,", "line 15: the row fills 7 of 8 columns"),
        ("1,3,-1,3,", "1,3,-1,three,", "line 15: score is 'three', not a number"),
        ("1,3,-1,3,", "1,3,-1,nan,", "not a number"),
        ("1,3,-1,3,", "1,3,2,3,", "label is 2, not -1 or 1"),
        ("1,3,-1,3,", "1,9,-1,3,", "sample is 9, not 1 to 4"),
        ("1,3,-1,3,", "3,3,-1,3,", "line 16: the passes go backwards"),
        ("2.5,0\n", "2.51,0\n", "w2 is 2.51, which Q8.4 cannot hold"),
        ("2.5,0\n", "250,0\n", "which Q8.4 cannot hold"),
        ("Q8.4", "Q8", "no design has its input-format and weight-format"),
        ("converged\n", "converged\n5,1,1,0,0,0,0,0\n", "a row follows the outcome"),
        ("converged\n", "converged\n" + FIRST, "a second trace starts here"),
    ],
)
def test_an_edited_file_gets_a_clear_message(tmp_path, old, new, said):
    assert old in FIRST
    (tmp_path / "t.csv").write_text(FIRST.replace(old, new))
    with pytest.raises(InputError) as refused:
        read_trace(tmp_path / "t.csv")
    assert said in str(refused.value)


WAVE = """$comment weights Q8.4 $end $scope module top $end $var wire 1 ! clk $end
$var reg 12 a w0 $end $var reg 12 b w1 [11:0] $end $var real 64 c w2 $end $upscope $end
$enddefinitions $end #0 0! b0 a b0 b r0 c #5 1! b1000 a b1000 b r1.5 c #10 0! #15 1! bx a #20 0!
"""
ORIGINALS = [
    FIRST,
    (FIXTURES / "version-2.csv").read_text(),
    "pass sample corrected w0 w1 w2\n1 1 1 8 8 24\n1 2 0 8 8 24\n",
    "bias,w1,w2\n8,8,24\n",
    WAVE,
]
JUNK = st.text(max_size=4) | st.sampled_from(
    [
        *',;"\n#\0$-. x0',
        "1e999",
        "9" * 30,
        "9" * 5000,
        "\n# init: 1 2\n",
        "\n# init: 1e308 1 1\n",
        "\n# response-units: 99\n",
        "\n# input-format: Q9999.9999\n",
        "\n# weight-format: Q9999.9999\n",
        "unit,",
        "w7",
    ]
)


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(ORIGINALS))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(JUNK) + text[at + draw(st.integers(0, 6)) :]
    return text


@pytest.mark.slow
@settings(max_examples=1_000)
@given(damaged(), st.sampled_from([{}, {"weight_format": "Q8.4", "input_format": "Q4.0"}]))
def test_damaged_text_gives_only_clean_errors(tmp_path, text, options):
    path = tmp_path / "damaged"
    path.write_text(text, encoding="utf-8")
    (tmp_path / "good.vcd").write_text(WAVE)
    with suppress(InputError):
        trace = read_trace(path)
        assert len(trace) == len(trace.to_numpy())
    for other in FIXTURES / "version-1.csv", tmp_path / "good.vcd", path:
        with suppress(InputError):
            result = diff(path, other, **options)
            assert ("SAME" in describe_diff(result)) == (result.same and not result.unchecked)
