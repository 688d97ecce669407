"""What a release stored still opens whole.

Releases wrote the files in `stored/`, by the runs that the tests below repeat. A file's name gives
the version of its format.
"""

from pathlib import Path

import pytest

import perceptron_machine as pm

STORED = Path(__file__).with_name("stored")
PETS = {"one_hot": "colour", "scale": "minmax", "keep": "average", "order": "shuffle", "seed": 3}
VARIANTS = {"margin": 0.5, "no_bias": True, "tie": "negative"}
RUNS = {
    "1": ("twelve-dots", {"engine": "fixed"}, 3),
    "1-float": ("movies", {"engine": "float", "rate": 0.1}, 2),
    "2": (STORED / "pets.csv", {"engine": "fixed", **PETS}, 2),
    "2-plugboard": ("parity", {"engine": "fixed", "units": 12}, 2),
    "3": ("twelve-dots", {"engine": "fixed", **VARIANTS}, 2),
}
TRACES = {version: RUNS[version] for version in ("1", "1-float", "2", "3")}
TRACES["4"] = "four-dots", {"engine": "fixed", "every_sample": True}, 2
MODELS = RUNS | {"4": ("xor", {"engine": "fixed", "units": 4, "memory": "single-port"}, 2)}


@pytest.mark.parametrize("version", TRACES)
def test_a_trace_opens_whole_and_is_still_what_that_run_writes(version):
    data, options, passes = TRACES[version]
    path = STORED / f"trace-{version}.csv"
    heading, *stored = path.read_text().splitlines()
    assert heading == f"# perceptron-trace {version[0]}"
    today = ["# perceptron-trace 5", *stored]
    assert list(pm.read_trace(path).lines()) == today
    assert list(pm.run(data, max_passes=passes, **options).trace.lines()) == today


@pytest.mark.parametrize("version", MODELS)
def test_a_model_opens_whole_and_its_run_goes_on(version, tmp_path):
    data, options, passes = MODELS[version]
    path = STORED / f"model-{version}.json"
    assert f'"version": {version[0]},' in path.read_text()
    pm.save_model(pm.load_model(path), tmp_path / "again.json")
    pm.save_model(pm.run(data, max_passes=passes, **options), tmp_path / "fresh.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "fresh.json").read_bytes()
    resumed = pm.run(data, model=path, engine=options["engine"], max_passes=2)
    assert resumed.summary() == pm.run(data, max_passes=passes + 2, **options).summary()


def test_a_plugboard_opens_whole_and_its_seed_wires_the_same():
    stored = pm.load_plugboard(STORED / "plugboard-1.txt")
    assert stored == pm.plan("parity", units=12).design.plugboard


def test_an_exercise_opens_whole_and_its_seed_draws_the_same(tmp_path):
    (tmp_path / "exercise.json").write_bytes((STORED / "exercise-1.json").read_bytes())
    book = pm.grade(tmp_path, STORED / "exercise-1-ada.csv")
    assert book.passed and book.missing == ["Grace"]
    again = pm.exercise(tmp_path / "again", names=book.students, seed=7, rate=0.5, init="random")
    assert again.assignments == book.assignments
