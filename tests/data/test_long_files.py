"""Rows far down a CSV are cut thousands at a time, and must read just as the first rows do."""

import numpy as np
import pytest

from perceptron_machine import InputError, load

TOP = "a,b,kind\n" + "0.5,2,1\n1.5,3,0\n" * 150
"""The header and 300 rows, so that the next row is row 302."""


def test_every_number_is_the_float_that_python_reads(table):
    values = np.random.default_rng(0).normal(size=500) * 10.0 ** np.arange(-250, 250)
    cells = [form % value for value in values for form in ("%.17g", "%.25e", "%.4f")]
    cells += ["-0", "+.5", "5.", " 7 ", "4.9e-324", "9007199254740993", "1" * 40]
    x = load(table(TOP + "".join(f"{cell},1,0\n" for cell in cells))).x[300:, 0]
    assert x.tobytes() == np.array([float(cell) for cell in cells]).tobytes()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("7,yes,1", 302),
        ('"7", "1","1"', 302),
        ("7,1,1,,", 302),
        ('\n# more\n,,\n"" ,,\n7,1,+1', 306),
        ('7,1,"1\n"', 302),
        ("7,NA,1\n7,1,1", 303),
    ],
)
def test_an_unusual_row_keeps_its_values_and_its_number(text, line, table):
    samples = load(table(f"{TOP}{text}\n8,2,0\n"), missing="drop")
    assert (samples.x[300:].tolist(), samples.targets[300:].tolist()) == ([[7, 1], [8, 2]], [1, 0])
    assert samples.lines[300:].tolist() == [line, 303 + text.count("\n")]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("7,4o,1", r"row 303, column 2 \('b'\): '4o' is not a number"),
        ("7,1_0,1", "row 303, column 2 .*'1_0' is not a number"),
        ("7,1e999,1", "row 303, column 2 .*'1e999' is not a finite number"),
        ("7,NaN,1", r"row 303, column 2 .* is missing \('NaN'\)"),
        ("7,1", "row 303 has 2 cells"),
        ("7,1,1,5", "row 303 has 4 cells"),
        ('7,1,"1', "row 303 opens a quote"),
    ],
)
def test_a_bad_row_is_named(row, said, table):
    with pytest.raises(InputError, match=said):
        load(table(f"{TOP}8,2,0\n{row}\n8,2,0\n"))


def test_a_value_beyond_the_named_columns_is_refused(table):
    with pytest.raises(InputError, match="row 302 has 4 cells"):
        load(table(TOP.replace("\n", ",\n") + "7,1,1,5\n"))


def test_a_point_among_decimal_commas_is_refused(table):
    with pytest.raises(InputError, match=r"row 302, column 1 .*'1.234' it is unclear"):
        load(table(TOP.replace(",", ";").replace(".", ",") + "1.234;1;1\n"))
