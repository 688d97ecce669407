"""Tests the C that turns readings into raw inputs against Python on every row."""

import csv
import ctypes
import math
import random
import warnings

import pytest

import perceptron_machine as pm
from c_driver import BAD_ARGUMENT, Library
from perceptron_machine.data.cells import Notation
from support import PUBLIC_DATA

pytestmark = pytest.mark.needs("cc")
ODD = 'a "b" \\ */ ??/ %s\t#é'
PETS = [
    ["size", "kind", "legs", "tame", "note", ODD],
    ["0.5", "Grey  Cat", "4", "Yes", "Sleeps all day, DAY and night", ODD],
    ["-2.25", " grey cat", "4.0", "no", "Größe GRÖSSE £5 it’s naïve_2", "other"],
    ["7", "ÉLAN", "2", "y", "", ODD],
    ["1e3", "élan", "?", "FALSE", "n/a", "other"],
    ["3", ODD, "0", "1", "猫 İstanbul ǅ ﬁn 🐈 end", ODD],
    ["4", "NA", "2", "no", "ΣΊΣΥΦΟΣ", "other"],
]


class Reading(ctypes.Structure):
    _fields_ = ("number", ctypes.c_double), ("text", ctypes.c_char_p)


def encoder(folder, data, **options):
    pm.export(data, folder, bus="wishbone", **options)
    library = Library(folder)

    def encode(*cells):
        readings = [Reading(0, c.encode()) if isinstance(c, str) else Reading(c) for c in cells]
        x = (library.input * library.constant("INPUTS"))()
        return library["encode"]((Reading * len(cells))(*readings), x), list(x)

    return library, encode


def assert_every_row_agrees(job, rows, encode):
    """Check that the C encodes each of a file's `rows` into the inputs that the job has."""
    wanted = job.design.port_format.quantize(job.design.port_values(job.samples.x)).tolist()
    for line, inputs in zip(job.samples.lines, wanted, strict=True):
        cells = [rows[line - 1][column.position - 1] for column in job.samples.layout.columns]
        numbers = map(Notation().number, cells)
        status, x = encode(*(c if n is None else n for c, n in zip(cells, numbers, strict=True)))
        assert (status >= 0, x) == (True, inputs), cells


@pytest.mark.parametrize("form", ["Q3.2", pytest.param("UQ20.12", marks=pytest.mark.slow)])
def test_rounding_and_clipping(form, tmp_path, capfd):
    _, encode = encoder(tmp_path, None, inputs=1, input_format=form, weight_format="Q8.0")
    form, rng = pm.Format.parse(form), random.Random(0)
    halves = [
        raw / 2 for end in (form.low, 0, form.high) for raw in range(2 * end - 5, 2 * end + 6)
    ]
    beside = [math.nextafter(raw, side) for raw in halves for side in (-math.inf, math.inf)]
    anywhere = [rng.uniform(form.low, form.high) for _ in range(200)]
    for value in [raw / form.one for raw in (*halves, *beside, *anywhere)] + [1.7e308, -1.7e308]:
        raw = form.nearest(value)
        clipped = min(max(raw, form.low), form.high)
        assert encode(value) == (raw != clipped, [clipped]), value
    assert {encode(bad)[0] for bad in (math.nan, math.inf, "1")} == {BAD_ARGUMENT}
    assert capfd.readouterr().err == ""


def test_readings_are_left_for_the_hardware_to_scale(tmp_path):
    # The dots' offsets are 2 and 2, and both divisors are 1. Q2.0 holds the inputs -2 to 1.
    _, encode = encoder(tmp_path / "chosen", "four-dots", scale="binary")
    assert (encode(3, 1), encode(0, 0)) == ((0, [3, 1]), (0, [0, 0]))
    assert encode(4, 1)[0] == encode(-1, 1)[0] == BAD_ARGUMENT  # the reading, and then the input

    formats = {"reading_format": "UQ3.1", "input_format": "Q2.0"}
    _, encode = encoder(tmp_path / "given", "four-dots", scale="binary", **formats)
    answers = [encode(value, 1) for value in (3, 3.5, 0, -1, 99)]
    assert answers == [(0, [6, 2]), (1, [7, 2]), (0, [0, 2]), (1, [0, 2]), (1, [15, 2])]


@pytest.mark.parametrize(("scale", "between"), [(None, 0), ("standard", 0.5)])
def test_a_bipolar_input_is_the_sign(scale, between, tmp_path):
    _, encode = encoder(tmp_path, "or", input_format="bipolar", scale=scale)
    assert encode(between, between + 1e-9) == encode(-1e300, 1e300) == (0, [-1, 1])


def test_a_format_that_was_chosen_for_the_data_never_clips(tmp_path):
    _, encode = encoder(tmp_path, "four-dots")
    assert encode(3, 1) == (0, [3, 1])
    assert encode(10, 5)[0] == encode(1, -20)[0] == BAD_ARGUMENT


@pytest.mark.slow
@pytest.mark.parametrize("more", [{"words": "note", "buckets": 61}, {"drop": "note"}])
def test_text_columns_and_names(more, tmp_path):
    with (tmp_path / "pets.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(PETS)
    options = {"one_hot": "kind,legs,tame", "missing": "keep", "scale": "standard"}
    job = pm.plan(tmp_path / "pets.csv", **options, **more)
    library, encode = encoder(tmp_path, job)
    assert_every_row_agrees(job, PETS, encode)

    names = (ctypes.c_char_p * 2).in_dll(library.c, "perceptron_class_names")
    assert [name.decode() for name in names] == list(job.samples.classes)
    assert ODD in job.samples.classes
    note = ["a note"] * ("words" in more)
    assert encode(3, "élan", 2, 0, *note)[0] == 0
    assert encode(3, "grey", 3, 0, *note)[0] == 2
    assert encode(3, "e\u0301lan", 2, 0, *note)[0] == BAD_ARGUMENT


@pytest.mark.public_data
@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("wdbc.data", {"label": 2, "drop": 1, "scale": "standard", "input_format": "Q3.4"}),
        (
            "penguins.csv",
            {"label": 1, "one_hot": "island,sex", "missing": "drop", "scale": "minmax"},
        ),
    ],
)
def test_real_files(file, options, tmp_path):
    with warnings.catch_warnings(action="ignore", category=pm.DataWarning):
        job = pm.plan(PUBLIC_DATA / file, max_passes=1, **options)
    rows = list(csv.reader((PUBLIC_DATA / file).read_text().splitlines()))
    assert_every_row_agrees(job, rows, encoder(tmp_path, job)[1])
