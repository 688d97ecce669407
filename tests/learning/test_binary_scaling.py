"""Planning, saving and advising on `scale='binary'`, and the hint at bipolar inputs."""

from pathlib import Path

import numpy as np
import pytest

import perceptron_machine as pm
from perceptron_machine.learning.analysis.advice import better_options
from sections import inputs as benchmark
from support import PUBLIC_DATA

pytestmark = pytest.mark.filterwarnings("error::perceptron_machine.DataWarning")
SCALED = {"scale": "binary", "engine": "fixed"}


def sensor(rows=120, decimals=0):
    """Make samples of three readings, of which the first two tell the classes apart."""
    random, on = np.random.default_rng(1), np.arange(rows) % 2
    x = random.normal([2100, 610, 3300], [100, 12, 300], (rows, 3)) + np.outer(on, [500, -60, 0])
    return pm.Samples(x.round(decimals), on)


def test_whole_readings_lose_nothing_so_the_circuit_learns_as_floating_point_does():
    found = pm.compare(sensor(), scale="binary", engine="myhdl")
    design = found.hardware.job.design
    assert (str(design.reading_format), design.scaling.divisors) == ("Q13.0", (256, 32, 256))
    assert found.same and found.hardware.outcome == "converged"
    assert found.hardware.weights.tolist() == found.software.weights.tolist()


def test_the_readings_are_fine_enough_for_a_column_that_varies_little():
    x = sensor().x[:, :1] / 1e7 + 100
    found = pm.run(x, sensor().targets, **SCALED)
    assert found.job.design.reading_format.fraction_bits > 20 and found.errors < 3


def test_with_the_sensors_format_given_no_word_of_it_is_clipped():
    design = pm.plan(sensor(), scale="binary", reading_format="UQ12.0").design
    assert design.input_format.holds(design.scaling.apply(np.array([[0.0] * 3, [4095.0] * 3])))


def test_a_given_format_clips_readings_and_the_difference_is_put_down_to_that():
    with pytest.warns(pm.DataWarning, match=r"readings are clipped .* UQ11.0 .* `reading_format`"):
        found = pm.compare(sensor(), reading_format="UQ11.0", **SCALED)
    assert found.summary()["first_difference"]["cause"] == "input-clipping"


def test_a_given_format_rounds_readings_and_the_difference_is_put_down_to_that():
    samples = pm.Samples(sensor().x / 100, sensor().targets)
    found = pm.compare(samples, reading_format="UQ6.0", **SCALED)
    assert found.summary()["first_difference"]["cause"] == "input-rounding"


@pytest.mark.parametrize("options", [{}, {"reading_format": "UQ12.2"}, {"input_format": "bipolar"}])
def test_a_saved_model_predicts_and_goes_on_as_its_run_would(options, tmp_path):
    options, samples = SCALED | {"order": "shuffle", "margin": 40} | options, sensor(decimals=1)
    part = pm.run(samples, max_passes=2, **options)
    pm.save_model(part, tmp_path / "m.json")
    assert pm.load_model(tmp_path / "m.json").design == part.job.design
    assert pm.predict(tmp_path / "m.json", samples).confusion.right == len(samples) - part.errors
    resumed = pm.run(samples, model=tmp_path / "m.json", engine="fixed", max_passes=3)
    assert resumed.summary() == pm.run(samples, max_passes=5, **options).summary()


@pytest.mark.parametrize("engine", ["fixed", "myhdl"])
def test_chosen_formats_grow_for_new_rows_and_a_far_row_spoils_no_other(engine, table):
    model = pm.run(sensor(), **SCALED)
    rows = [[2100.25, 600.5, 3300], [-9000, 20_000, 0], [1e9, 600, 3300], [2350.125, 580, 3000]]
    exact = pm.predict(model, rows, engine="float").scores.tolist()
    assert pm.predict(model, rows, engine=engine).scores == pytest.approx(exact, abs=2e-3, rel=1e-9)
    with pm.stream(table("".join(f"{a},{b},{c}\n" for a, b, c in rows)), model=model) as stream:
        scores = np.concatenate([found.scores for found in stream])
    assert scores == pytest.approx(exact, abs=2e-3, rel=1e-9)


def test_test_rows_widen_the_readings_unless_that_would_lose_the_training_rows():
    train = pm.Samples(sensor().x / 1000, sensor().targets)
    design = pm.plan(train, scale="binary", test=([[70, 0, 0]], [1])).design
    assert design.reading_format.holds(np.array([70.0]))
    with pytest.raises(pm.InputError, match=r"row 1, column 'x3': 1e\+08 is outside .* too coarse"):
        pm.plan(train, scale="binary", test=([[2, 0.6, 1e8]], [1]))


@pytest.mark.parametrize(
    ("data", "options", "said"),
    [
        ("or", {"reading_format": "Q8.0"}, "goes with `scale='binary'`"),
        ("or", {"reading_format": "Q8.0", "scale": "standard"}, "goes with `scale='binary'`"),
        ("or", {"reading_format": "12", "scale": "binary"}, "`reading_format`: '12' is not a"),
        (pm.Samples([[1e12], [0]], [0, 1]), {"scale": "binary"}, "Use `scale='standard'`"),
    ],
)
def test_what_cannot_be_scaled_in_a_circuit_is_refused(data, options, said):
    with pytest.raises(pm.InputError, match=said):
        pm.plan(data, **options)


def test_the_advice_is_binary_scaling_unless_that_does_clearly_worse():
    assert better_options(pm.run(sensor(), engine="fixed", max_passes=9)).options == {
        "scale": "binary"
    }
    # No 32 bits hold both a clock's count and differences of a millionth.
    lopsided = np.column_stack([sensor().x[:, 0] / 1e9, 1e9 + sensor().x[:, 2]])
    advice = better_options(pm.run(lopsided, sensor().targets, engine="float"))
    assert advice.options["scale"] == "binary"  # floating point rounds no reading
    with pytest.warns(pm.DataWarning):
        poor = pm.run(lopsided, sensor().targets, engine="fixed")
    assert better_options(poor).options["scale"] == "standard"


def test_a_run_on_plus_and_minus_one_mentions_bipolar_but_never_chooses_it(perceptron):
    Path("signs.csv").write_text("-1,-1,no\n-1,1,yes\n1,-1,yes\n1,1,yes\n")
    plain = perceptron("run", "signs.csv", "--json")
    assert "--input-format bipolar" in plain.err and plain.json["input_format"] == "Q2.0"
    asked = perceptron("run", "signs.csv", "--input-format", "bipolar", "--json")
    assert "--input-format" not in asked.err + perceptron("run", "or").out
    assert asked.json == plain.json | {"input_format": "bipolar"}


def test_bipolar_warns_of_a_column_that_has_one_sign():
    with pytest.warns(pm.DataWarning, match="keeps only whether a value is above 0"):
        pm.plan("four-dots", input_format="bipolar")


@pytest.mark.slow
@pytest.mark.public_data
@pytest.mark.parametrize("name", benchmark.FILES)
def test_on_real_files_it_is_within_a_point_of_standard_scaling(name):
    binary, standard = (
        benchmark.held_out_percent(PUBLIC_DATA / name, scale, "fixed")
        for scale in ("binary", "standard")
    )
    assert binary > standard - 1
